//! Estimates and counts as text.

/// An estimate, with the digits that resolve a hundredth of its interval. A date or a log density needs many.
pub fn estimate(value: f64, [lower, upper]: [f64; 2]) -> String {
    if !value.is_finite() || value == 0.0 {
        return if value.is_nan() { "–".into() } else { (value + 0.0).to_string() };
    }
    let exponent = |value: f64| value.abs().log10().floor();
    let resolution = if (upper - lower).is_normal() { exponent(upper - lower) - 2.0 } else { exponent(value) - 5.0 };
    let decimals = (exponent(value) - resolution).clamp(2.0, 9.0);
    // An interval's ends share their notation, unless one is tiny.
    if (1e-3..1e7).contains(&value.abs().max(lower.abs()).max(upper.abs())) && value.abs() >= 1e-5 {
        format!("{value:.*}", (decimals - exponent(value)) as usize)
    } else {
        format!("{value:.*e}", decimals as usize)
    }
}

/// An interval in brackets.
pub fn interval(ends: [f64; 2]) -> String {
    format!("[{}, {}]", estimate(ends[0], ends), estimate(ends[1], ends))
}

/// A whole number with commas between its thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A count of things whose plural ends in s.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A share as a percentage, without the noise of binary fractions.
pub fn percent(share: f64) -> String {
    format!("{}%", (1e6 * share).round() / 1e4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_sets_the_digits() {
        assert_eq!(interval([-25_342.579, -25_314.26]), "[-25342.6, -25314.3]");
        assert_eq!(interval([2019.81234, 2020.0456]), "[2019.812, 2020.046]");
        assert_eq!(interval([6.123e-4, 1.0456e-3]), "[0.000612, 0.001046]");
        assert_eq!(interval([6.123e-8, 1.0456e-7]), "[6.12e-8, 1.046e-7]");
        assert_eq!(interval([0.0123456, 812.3]), "[0.0123, 812]");
        assert_eq!(interval([f64::NEG_INFINITY, -0.0]), "[-inf, 0]");
        assert_eq!((counted(1_002_030, "row"), percent(0.07)), ("1,002,030 rows".into(), "7%".into()));
    }
}
