//! Numbers for people to read.

use std::fmt;

/// A number to three significant figures, with an exponent if it is very small or very large.
#[derive(Clone, Copy, Debug)]
pub struct Figure(pub f64);

impl Figure {
    /// The number as it is printed.
    pub fn rounded(self) -> f64 {
        format!("{:.2e}", self.0).parse().unwrap_or(self.0)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.rounded() {
            value if value == 0.0 || (0.01..1e7).contains(&value.abs()) => write!(out, "{value}"),
            value => write!(out, "{value:e}"),
        }
    }
}
