//! Tree priors against exact values.

mod skygrid;
