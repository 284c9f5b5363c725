//! The Bayesian evaluation of temporal signal.
