//! Attribute values as typed data, and their limits.

use super::{Attribute, Problem, limits::MAX_WEIGHT};

/// The range of a number that cannot be negative.
pub const NOT_NEGATIVE: (f64, f64) = (0.0, f64::INFINITY);
/// The range of a proportion.
pub const UNIT: (f64, f64) = (0.0, 1.0);
/// No restriction.
pub const ANY: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// A type that an attribute's text can hold.
pub trait FromText: Sized {
    /// What the text must look like, to finish "… must be".
    const EXPECTED: &'static str;

    /// Reads text that has no space around it.
    fn from_text(text: &str) -> Option<Self>;
}

impl Attribute<'_> {
    /// The value as a `T`.
    pub fn parse<T: FromText>(&self) -> Result<T, Problem> {
        T::from_text(self.value.trim()).ok_or_else(|| {
            let problem = self.error(format!("`{}` must be {}", self.name, T::EXPECTED));
            match self.value.contains(',') {
                true => problem.with_help("write decimals with a point, and separate values with spaces"),
                false => problem,
            }
        })
    }

    /// A fault in this attribute.
    pub fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.span.clone(), message)
    }
}

impl FromText for f64 {
    const EXPECTED: &'static str = "a number";

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok().filter(|value: &f64| !value.is_nan())
    }
}

impl FromText for u64 {
    const EXPECTED: &'static str = "a whole number, not negative";

    fn from_text(text: &str) -> Option<Self> {
        /// Up to here, a double holds every whole number.
        const EXACT: f64 = (1u64 << 53) as f64;
        let whole = |value: &f64| value.fract() == 0.0 && (0.0..=EXACT).contains(value);
        text.parse().ok().or_else(|| f64::from_text(text).filter(whole).map(|value| value as u64))
    }
}

impl FromText for usize {
    const EXPECTED: &'static str = u64::EXPECTED;

    fn from_text(text: &str) -> Option<Self> {
        u64::from_text(text)?.try_into().ok()
    }
}

impl FromText for bool {
    const EXPECTED: &'static str = "`true` or `false`";

    fn from_text(text: &str) -> Option<Self> {
        text.to_ascii_lowercase().parse().ok()
    }
}

impl FromText for Vec<f64> {
    const EXPECTED: &'static str = "one or more numbers";

    fn from_text(text: &str) -> Option<Self> {
        text.split_whitespace().map(f64::from_text).collect::<Option<Self>>().filter(|values| !values.is_empty())
    }
}

/// A finite number.
#[derive(Clone, Copy, Debug)]
pub struct Finite(pub f64);

impl FromText for Finite {
    const EXPECTED: &'static str = "a finite number";

    fn from_text(text: &str) -> Option<Self> {
        f64::from_text(text).filter(|value| value.is_finite()).map(Self)
    }
}

/// A finite number above zero.
#[derive(Clone, Copy, Debug)]
pub struct Positive(pub f64);

impl FromText for Positive {
    const EXPECTED: &'static str = "a number above zero";

    fn from_text(text: &str) -> Option<Self> {
        Finite::from_text(text).filter(|value| value.0 > 0.0).map(|value| Self(value.0))
    }
}

/// An operator's weight.
#[derive(Clone, Copy, Debug)]
pub struct Weight(pub f64);

impl FromText for Weight {
    const EXPECTED: &'static str = "from 0 to 1e100";

    fn from_text(text: &str) -> Option<Self> {
        f64::from_text(text).filter(|value| (0.0..=MAX_WEIGHT).contains(value)).map(Self)
    }
}
