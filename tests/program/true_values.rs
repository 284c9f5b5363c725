//! true_values
