//! Each column's trace, and its density beside it on the same scale.

use maud::{Markup, html};
use rayon::prelude::*;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::{
    columns::Log,
    plot::{Frame, figure, line, svg},
    scale::{Scale, extent, tenths},
};

const SIZE: (f64, f64) = (440.0, 128.0);
const TRACE: (f64, f64) = (62.0, 362.0);
const DENSITY: (f64, f64) = (372.0, 436.0);
const VALUES: (f64, f64) = (106.0, 6.0);

/// A trace is cut into at most this many stretches.
const STRETCHES: usize = 100;
/// A density is known at this many levels.
const LEVELS: usize = 101;
/// The number of colours that the style sheet has for chains.
const COLOURS: usize = 8;

fn colour(chain: usize) -> String {
    format!("chain{}", chain % COLOURS)
}

/// The rows of each stretch's lowest and highest finite value, in order. Thinning would lose the spikes.
fn extremes(values: &[f64]) -> Vec<usize> {
    let length = values.len().div_ceil(STRETCHES).max(1);
    let of_stretch = |start: usize| {
        let rows = (start..values.len().min(start + length)).filter(|&row| values[row].is_finite());
        let order = |first: &usize, second: &usize| values[*first].total_cmp(&values[*second]);
        rows.clone().min_by(order).into_iter().chain(rows.max_by(order))
    };
    let mut rows: Vec<_> = (0..values.len()).step_by(length).flat_map(of_stretch).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// A Gaussian kernel estimate at each level of the drawing from the lowest sample to the highest.
///
/// Its width is by Silverman's (1986) rule. It is mirrored at both ends, so that it does not sag at a bound.
fn density(places: &[f64]) -> Vec<(f64, f64)> {
    let Some((low, high)) = extent(places.iter().copied()) else { return Vec::new() };
    let last = (((high - low) / (VALUES.0 - VALUES.1) * LEVELS as f64) as usize).max(1);
    let step = (high - low).max(1.0) / last as f64;
    let mut shares = vec![0.0; last + 1];
    places.iter().for_each(|place| shares[((place - low) / step).round() as usize] += 1.0 / places.len() as f64);
    let spread = (Data::new(places.to_vec()).interquartile_range() / 1.34).min(places.population_std_dev());
    let width = (0.9 * spread * (places.len() as f64).powf(-0.2)).max(step);
    let kernel: Vec<_> = (0..=2 * last).map(|gap| (-0.5 * (gap as f64 * step / width).powi(2)).exp() / width).collect();
    let at = |level: usize| {
        let images =
            |from: usize| kernel[level.abs_diff(from)] + kernel[level + from] + kernel[2 * last - level - from];
        shares.iter().enumerate().map(|(from, share)| share * images(from)).sum()
    };
    (0..=last).map(|level| (low + step * level as f64, at(level))).collect()
}

fn card(log: &Log, index: usize, states: Scale) -> Markup {
    let (column, kept) = (&log.columns[index], log.chains.kept(index));
    let frame = Frame { x: states, y: Scale::over(kept.iter().flat_map(|chain| chain.iter().copied()), 0.03, VALUES) };
    let traces = log.chains.chains.iter().zip(&kept).map(|(chain, values)| {
        line(extremes(values).into_iter().map(|row| frame.at(chain.states[chain.discarded + row] as f64, values[row])))
    });
    let places = |values: &[f64]| -> Vec<_> {
        values.iter().filter(|value| value.is_finite()).map(|&value| frame.y.at(value)).collect()
    };
    let densities: Vec<_> = kept.iter().map(|values| density(&places(values))).collect();
    let across = Scale::over(densities.iter().flatten().map(|point| point.1).chain([0.0]), 0.0, DENSITY);
    let outline = |curve: &[(f64, f64)]| {
        let foot = |end: Option<&(f64, f64)>| end.map(|&(place, _)| (place, 0.0));
        let points = foot(curve.first()).into_iter().chain(curve.iter().copied()).chain(foot(curve.last()));
        line(points.map(|(place, density)| (across.at(density), tenths(place))))
    };
    let [lower, upper] = column.statistics.hpd.map(|end| frame.y.at(end));
    let drawing = html! {
        rect.hpd x=(TRACE.0) y=(upper) width=(DENSITY.1 - TRACE.0) height=(tenths(lower - upper)) {}
        (frame.left_axis(&frame.y.ticks(17.0), ""))
        (frame.bottom_axis(&frame.x.count_ticks(40.0), ""))
        @for (chain, (trace, curve)) in traces.zip(&densities).enumerate() {
            g class=(colour(chain)) { path.trace d=(trace) {} path.density d=(outline(curve)) {} }
        }
        path.median d={ "M" (TRACE.0) "," (frame.y.at(column.statistics.median)) "H" (DENSITY.1) } {}
    };
    let label = &column.diagnosis.label;
    let unseen = kept.iter().flat_map(|chain| chain.iter()).filter(|value| !value.is_finite()).count();
    html! {
        div.card id=(column.anchor) {
            h4 {
                span { (label) }
                small { @if unseen > 0 { (unseen) " not finite · " } "ESS " (column.ess()) }
            }
            (svg(&format!("The trace and the density of {label}"), SIZE, drawing))
        }
    }
}

/// The plots of all columns that vary.
pub fn traces(log: &Log) -> Markup {
    let kept = log.chains.chains.iter().flat_map(|chain| &chain.states[chain.discarded..]);
    let states = Scale::over(kept.map(|&state| state as f64), 0.0, TRACE);
    let plotted = (0..log.columns.len()).into_par_iter().filter(|&index| log.columns[index].is_plotted());
    let cards: Vec<_> = plotted.map(|index| card(log, index, states)).collect();
    let drawing = html! {
        p.legend { @for (chain, file) in log.files.iter().enumerate() {
            span { i class={ "swatch " (colour(chain)) } {} (file.display()) }
        } }
        div.cards { @for card in &cards { (card) } }
    };
    let caption = html! {
        "Each column that varies, against the state's number, and its density at the right, from " (log.basis()) ". \
        The band is the 95% HPD interval and the dashed line the median. A trace joins the lowest and highest samples \
        of up to " (STRETCHES) " stretches. Densities are Gaussian kernel estimates."
    };
    html! { @if !cards.is_empty() { div.long { (figure(drawing, caption)) } } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_trace_keeps_its_spikes() {
        let mut values = vec![1.0; 100_000];
        (values[777], values[778], values[99_999]) = (9.0, -9.0, f64::INFINITY);
        let rows = extremes(&values);
        assert!(rows.len() <= 2 * STRETCHES && rows.contains(&777) && rows.contains(&778) && !rows.contains(&99_999));
    }

    #[test]
    fn a_flat_density_stays_flat_up_to_its_bounds() {
        let places: Vec<_> = (0..10_000).map(|rank| 10.0 + f64::from(rank) / 125.0).collect();
        let expected = std::f64::consts::TAU.sqrt() / 80.0;
        assert!(density(&places).iter().all(|(_, height)| (height / expected - 1.0).abs() < 0.02));
    }
}
