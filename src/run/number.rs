//! Numbers as BEAST prints them, appended to a reused buffer.

use std::fmt::Write;

/// How a column prints its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NumberFormat {
    /// The shortest text that reads back exactly, in Java's notation: `4.0`, `1.0E-4`.
    #[default]
    Exact,
    /// This many digits after the point.
    DecimalPlaces(usize),
    /// This many digits in all, with an exponent for small and large values.
    SignificantFigures(usize),
}

impl NumberFormat {
    /// Appends `value` to `out`.
    pub fn push(self, out: &mut String, value: f64) {
        match self {
            Self::DecimalPlaces(places) if value.is_finite() => push_fixed(out, value, places),
            Self::SignificantFigures(figures) if value.is_finite() => push_significant(out, value, figures),
            _ => push_exact(out, value),
        }
    }
}

/// Appends `value` as Java's `Double.toString` writes it.
pub fn push_exact(out: &mut String, value: f64) {
    if !value.is_finite() {
        return out.push_str(match value {
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            _ => "NaN",
        });
    }
    let mut buffer = zmij::Buffer::new();
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return out.push_str(buffer.format_finite(value));
    }
    // Java turns to an exponent sooner than zmij does, so the digits are laid out again.
    let text = buffer.format_finite(value.abs());
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().expect("zmij prints an integer exponent");
    let point = mantissa.find('.').unwrap_or(mantissa.len()) as i32;
    let digits = mantissa.trim_start_matches(['0', '.']);
    let first = (mantissa.len() - digits.len()) as i32;
    let rest = digits[1..].trim_end_matches(['0', '.']);
    if value < 0.0 {
        out.push('-');
    }
    out.push_str(&digits[..1]);
    out.push('.');
    out.extend(if rest.is_empty() { "0" } else { rest }.split('.'));
    append(out, format_args!("E{}", exponent + point - first - i32::from(first < point)));
}

/// `value` as Java's `Double.toString` writes it.
pub fn exact(value: f64) -> String {
    let mut out = String::new();
    push_exact(&mut out, value);
    out
}

/// `value` as Java's `%.5g` writes it: five figures, with an exponent below 0.0001 and from 100,000.
pub(super) fn general(value: f64) -> String {
    let scientific = format!("{value:.4e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return exact(value) };
    match exponent.parse::<i32>().expect("an exponent is an integer") {
        exponent @ -4..5 => format!("{value:.*}", (4 - exponent) as usize),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

/// Appends formatted text, which cannot fail on a `String`.
pub(super) fn append(out: &mut String, text: std::fmt::Arguments) {
    out.write_fmt(text).expect("a String accepts any text");
}

fn push_fixed(out: &mut String, value: f64, places: usize) {
    append(out, format_args!("{value:.places$}"));
}

fn push_significant(out: &mut String, value: f64, figures: usize) {
    let places = figures.saturating_sub(1);
    if (0.1..=10f64.powi(places as i32)).contains(&value.abs()) {
        return push_fixed(out, value, places.saturating_sub(value.abs().log10().max(0.0) as usize));
    }
    let start = out.len();
    append(out, format_args!("{value:.places$E}"));
    if places > 0 {
        let exponent = out.rfind('E').unwrap_or(out.len());
        let kept = start + out[start..exponent].trim_end_matches('0').trim_end_matches('.').len();
        out.replace_range(kept..exponent, "");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(format: NumberFormat, value: f64) -> String {
        let mut out = String::new();
        format.push(&mut out, value);
        out
    }

    #[test]
    fn exact_values_look_like_java() {
        let texts = "4.0 -0.0 0.001 1.0E-4 -9.5E-4 1.25E-5 1.0E-7 9999999.0 1.0E7 1.00000005E7 1.2E15 1.0E100 4.9E-300";
        for text in texts.split(' ').chain(["Infinity", "-Infinity", "NaN"]) {
            assert_eq!(shown(NumberFormat::Exact, text.parse().unwrap()), text);
        }
    }

    #[test]
    fn exact_values_read_back_at_every_magnitude() {
        for power in -300..300 {
            let value = std::f64::consts::PI * 10f64.powi(power);
            assert_eq!(shown(NumberFormat::Exact, value).parse(), Ok(value));
        }
    }

    #[test]
    fn rounded_values_look_like_beast() {
        assert_eq!(shown(NumberFormat::DecimalPlaces(4), -3776.123456), "-3776.1235");
        for (value, text) in [(1955.3456, "1955.35"), (0.25, "0.25000"), (0.00125, "1.25E-3"), (2e6, "2E6")] {
            assert_eq!(shown(NumberFormat::SignificantFigures(6), value), text);
        }
    }
}
