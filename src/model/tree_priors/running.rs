//! A sum of terms that are not negative, updated by their changes.

/// A sum that knows when too many of its digits have cancelled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Running {
    pub value: f64,
    /// The largest value since it was summed afresh, which bounds its rounding error.
    peak: f64,
}

impl Running {
    #[inline]
    pub fn new(value: f64) -> Self {
        Self { value, peak: value }
    }

    /// Adds a change, and tells whether the sum is still accurate.
    #[inline]
    #[must_use]
    pub fn add(&mut self, change: f64) -> bool {
        self.value += change;
        self.peak = self.peak.max(self.value);
        self.value >= 1e-3 * self.peak
    }
}
