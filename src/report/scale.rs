//! Axes: where a value falls, and which values get a label.

/// A linear map from values to a drawing's coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The lowest value.
    pub low: f64,
    /// The highest.
    pub high: f64,
    /// Where the lowest value falls.
    pub from: f64,
    /// Where the highest does.
    pub to: f64,
}

/// A labelled coordinate.
pub type Tick = (f64, String);

/// The least and the greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
}

impl Scale {
    /// Spreads the finite values between two coordinates, and leaves `margin` times their range free at each end.
    pub fn over(values: impl IntoIterator<Item = f64>, margin: f64, (from, to): (f64, f64)) -> Self {
        let (low, high) = extent(values).unwrap_or_default();
        let pad = if high > low { margin * high - margin * low } else { (1e-3 * low.abs()).max(0.5) };
        Self { low: (low - pad).max(f64::MIN), high: (high + pad).min(f64::MAX), from, to }
    }

    /// The coordinate of a value, to a tenth. Values off the scale stop at its ends.
    pub fn at(&self, value: f64) -> f64 {
        // Halves cannot overflow.
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        tenths(self.from + share * (self.to - self.from))
    }

    /// Multiples of 1, 2 or 5 times a power of ten, at least `spacing` apart on the drawing.
    fn round_values(&self, spacing: f64, least_step: f64) -> (Vec<f64>, f64) {
        let most = (self.to - self.from).abs() / spacing;
        let least_step = least_step.max(self.high / most - self.low / most);
        let power = 10f64.powf(least_step.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least_step).unwrap_or(10.0);
        let first = (self.low / step - 1e-9).ceil();
        // Adding the count also turns -0 into 0.
        let values = (0..=most as usize).map(|count| (first + count as f64) * step);
        let mut values: Vec<_> =
            values.filter(|&value| value.is_finite() && value - self.high <= 1e-9 * step).collect();
        values.dedup();
        (values, step)
    }

    /// Round values, with just the digits that tell them apart.
    pub fn ticks(&self, spacing: f64) -> Vec<Tick> {
        let (values, step) = self.round_values(spacing, 0.0);
        let exponent = |value: f64| (value.abs().log10() + 1e-9).floor();
        let is_plain = (1e-3..1e6).contains(&self.low.abs().max(self.high.abs()));
        let label = |value: f64| match value {
            0.0 => "0".into(),
            _ if is_plain => format!("{value:.*}", -exponent(step) as usize),
            _ => format!("{value:.*e}", (exponent(value) - exponent(step)) as usize),
        };
        values.into_iter().map(|value| (self.at(value), label(value))).collect()
    }

    /// Round numbers of states, in thousands, millions or billions.
    pub fn count_ticks(&self, spacing: f64) -> Vec<Tick> {
        let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (unit, suffix) = units.into_iter().find(|&(unit, _)| self.high >= unit).unwrap_or((1.0, ""));
        let label = |value: f64| if value == 0.0 { "0".into() } else { format!("{}{suffix}", value.round() / unit) };
        self.round_values(spacing, 1.0).0.into_iter().map(|value| (self.at(value), label(value))).collect()
    }

    /// The ticks for a scale of decimal logarithms, labelled with the numbers themselves.
    pub fn power_ticks(&self, spacing: f64) -> Vec<Tick> {
        let decade = (self.to - self.from).abs() / (self.high - self.low);
        let leading: &[f64] = match decade / spacing {
            12.0.. => &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0],
            3.0.. => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let decades = Self { low: self.low.floor(), ..*self }.round_values(spacing / 2.0, 1.0).0;
        let numbers = decades.into_iter().flat_map(|power| leading.iter().map(move |digit| (digit, power)));
        let tick = |(digit, power): (&f64, f64)| {
            let (place, text) = (power + digit.log10(), format!("{digit}e{power}"));
            let plain = text.parse::<f64>().ok().filter(|_| (-3.0..6.0).contains(&power));
            (self.low..=self.high).contains(&place).then(|| (self.at(place), plain.map_or(text, |it| it.to_string())))
        };
        let ticks: Vec<_> = numbers.filter_map(tick).collect();
        if ticks.len() > 1 {
            return ticks;
        }
        // Over so narrow a range, round numbers are about evenly spaced.
        let linear = Self { low: 10f64.powf(self.low), high: 10f64.powf(self.high), ..*self };
        let places = linear.round_values(spacing, 0.0).0.into_iter().map(|value| self.at(value.log10()));
        places.zip(linear.ticks(spacing).into_iter().map(|tick| tick.1)).collect()
    }
}

/// A coordinate as precise as a printer needs.
pub fn tenths(coordinate: f64) -> f64 {
    (10.0 * coordinate).round() / 10.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ends: [f64; 2], ticks: fn(&Scale, f64) -> Vec<Tick>) -> String {
        let ticks = ticks(&Scale::over(ends, 0.0, (0.0, 200.0)), 40.0);
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn labels_are_round_and_distinct() {
        assert_eq!(labels([-0.31, 0.45], Scale::ticks), "-0.2 0 0.2 0.4");
        assert_eq!(labels([-25_342.6, -25_314.0], Scale::ticks), "-25340 -25330 -25320");
        assert_eq!(labels([7.9e-4, 9.9e-4], Scale::ticks), "8.0e-4 8.5e-4 9.0e-4 9.5e-4");
        assert_eq!(labels([1e6, 3e6], Scale::count_ticks), "1M 1.5M 2M 2.5M 3M");
        assert_eq!(labels([-1.2, 2.1], Scale::power_ticks), "0.1 1 10 100");
        assert_eq!(labels([0.9, 2.1], Scale::power_ticks), "10 20 50 100");
    }

    #[test]
    fn any_range_gives_coordinates_on_the_drawing() {
        for ends in [[3.0, 3.0], [f64::MIN, f64::MAX], [0.0, 5e-324], [1.0, 1.0 + 2e-16], [f64::NAN, f64::INFINITY]] {
            let scale = Scale::over(ends, 0.05, (0.0, 200.0));
            let ticks = [scale.ticks(40.0), scale.count_ticks(40.0), scale.power_ticks(40.0)].concat();
            let mut places = ticks.iter().map(|tick| tick.0).chain(ends.map(|value| scale.at(value)));
            assert!(ticks.len() < 30 && places.all(|place| (0.0..=200.0).contains(&place)), "{ends:?}");
        }
    }

    #[test]
    fn a_narrow_range_of_powers_has_labels() {
        let ticks = Scale { low: 100.6f64.log10(), high: 146f64.log10(), from: 0.0, to: 200.0 }.power_ticks(40.0);
        assert!(ticks.len() > 1 && ticks.iter().any(|tick| tick.1 == "120"), "{ticks:?}");
    }
}
