//! Heights as places on a calendar, where the date of the last sample is known.

use super::{
    number,
    plot::Frame,
    scale::{Scale, extent},
};
use crate::summary::convergence::Chains;

/// What the time axis of a drawing shows: dates, or else the time before the last sample.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    /// The date at height zero.
    pub last_date: Option<f64>,
}

impl Time {
    /// The date or the age at a height.
    pub fn of(self, height: f64) -> f64 {
        self.last_date.map_or(height, |last| last - height)
    }

    /// A scale for the dates or ages at some heights, with the past on the left.
    pub fn scale(self, heights: impl IntoIterator<Item = f64>, margin: f64, (left, right): (f64, f64)) -> Scale {
        let ends = if self.last_date.is_some() { (left, right) } else { (right, left) };
        Scale::over(heights.into_iter().map(|height| self.of(height)), margin, ends)
    }

    /// The axis below a frame whose level scale is one of these.
    pub fn axis(self, frame: &Frame) -> maud::Markup {
        let title = if self.last_date.is_some() { "Date" } else { "Time before the last sample" };
        frame.bottom_axis(&frame.x.ticks(55.0), title)
    }

    /// A height and its interval, as dates or ages.
    pub fn in_words(self, height: f64, interval: Option<[f64; 2]>) -> String {
        let ends = interval.and_then(|ends| extent(ends.map(|end| self.of(end)))).map(<[f64; 2]>::from);
        let estimate = number::estimate(self.of(height), ends.unwrap_or_default());
        ends.map_or(estimate.clone(), |ends| format!("{estimate} {}", number::interval(ends)))
    }
}

/// The columns that hold the height of a root, by BEAUti's names.
pub fn root_heights(log: &Chains) -> impl Iterator<Item = usize> {
    (0..log.labels.len()).filter(|&column| log.labels[column].ends_with("rootHeight"))
}

/// The date of the last sample, if a root's date and height add up to the same number in every row.
///
/// They do not where the samples have ages or no dates: `age(root)` then grows with the height.
pub fn last_date_in(log: &Chains) -> Option<f64> {
    let dates = log.pooled(log.labels.iter().position(|label| label.ends_with("age(root)"))?);
    root_heights(log).find_map(|column| {
        let heights = log.pooled(column);
        let (least, most) = extent(dates.iter().zip(&heights).map(|(date, height)| date + height))?;
        let (lowest, highest) = extent(heights)?;
        // Formatted columns are rounded. A sum of zero comes from ages that were negated.
        let slack = 0.01 * (highest - lowest);
        (most - least < slack && least.abs() > slack).then_some(least.midpoint(most))
    })
}
