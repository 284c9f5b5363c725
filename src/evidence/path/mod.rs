//! Paths of power posteriors, and BEAST's estimators on them.
