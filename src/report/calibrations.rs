//! Each fossil calibration beside the prior that it leads to and the posterior, and the table of all ages.

use maud::{Markup, html};

use super::{
    number::{estimate, interval},
    plot::{Frame, figure, line, svg},
    scale::Scale,
};
use crate::{
    data::{species::Species, tree::Node},
    model::SoftCalibration,
    summary::{Sample, ages::Ages},
};

const SIZE: (f64, f64) = (440.0, 150.0);
const BINS: usize = 48;
const POINTS: usize = 400;
const CURVES: [(&str, &str); 3] = [("chain6", "Calibration"), ("chain1", "Effective prior"), ("chain0", "Posterior")];

/// A dated species tree's calibrations.
#[derive(Debug)]
pub struct Fossils<'a> {
    /// The tree.
    pub species: &'a Species,
    /// Each node's calibration.
    pub calibrations: &'a [Option<SoftCalibration>],
    /// The age of each node that is no tip, from a chain without data.
    pub prior: Vec<Sample>,
}

/// All but the thinnest tails.
fn range(age: &Sample) -> [f64; 2] {
    [age.quantile(0.002), age.quantile(0.998)]
}

/// The outline of a histogram, through the middles of its bins.
fn outline(age: &Sample) -> Vec<(f64, f64)> {
    let [from, to] = range(age);
    let width = ((to - from) / BINS as f64).max(f64::MIN_POSITIVE);
    let bin = |index: usize| {
        let start = from + width * index as f64;
        (start + 0.5 * width, (1.0 - age.outside([start, start + width])) / width)
    };
    [(from, 0.0)].into_iter().chain((0..BINS).map(bin)).chain([(to, 0.0)]).collect()
}

impl Fossils<'_> {
    fn prior(&self, node: Node) -> &Sample {
        &self.prior[node - self.species.tree.tip_count()]
    }

    fn card(&self, node: Node, calibration: &SoftCalibration, posterior: &Sample) -> Markup {
        let bounds = calibration.bounds().into_iter().flatten().map(|bound| bound.age);
        let x = Scale::over(bounds.chain(range(self.prior(node))).chain(range(posterior)), 0.04, (14.0, SIZE.0 - 14.0));
        let ages =
            (0..=POINTS).map(|step| x.low + (x.high - x.low) * step as f64 / POINTS as f64).filter(|&age| age > 0.0);
        let curves = [
            ages.map(|age| (age, calibration.log_density(age).exp())).collect(),
            outline(self.prior(node)),
            outline(posterior),
        ];
        let frame =
            Frame { x, y: Scale::over(curves.iter().flatten().map(|point| point.1), 0.0, (SIZE.1 - 22.0, 6.0)) };
        let drawing = html! {
            (frame.bottom_axis(&frame.x.ticks(55.0), ""))
            @for (index, (curve, (colour, _))) in curves.iter().zip(CURVES).enumerate() {
                g class=(colour) { path class=(if index == 0 { "median" } else { "density" }) d=(line(curve.iter().map(|&(x, y)| frame.at(x, y)))) {} }
            }
        };
        let clade = self.species.clade(node);
        html! { div.card {
            h4 { span { (clade) } small { (Species::column(node)) } }
            (svg(&format!("The calibration, the prior and the posterior of the age of {clade}"), SIZE, drawing))
        } }
    }

    pub(super) fn section(&self, ages: &Ages) -> Markup {
        let nodes = || self.species.tree.internal_nodes();
        let drawing = html! {
            p.legend { @for (colour, name) in CURVES { span { i class={ "swatch " (colour) } {} (name) } } }
            div.cards { @for node in nodes() {
                @if let Some(calibration) = &self.calibrations[node] { (self.card(node, calibration, ages.of(node))) }
            } }
        };
        let caption = html! {
            "The density of each calibrated age. The effective prior is what a chain samples without data. It departs \
            from the calibration because a clade must be younger than those that hold it."
        };
        html! {
            div.long { (figure(drawing, caption)) }
            table.numbers {
                caption { "Mean ages with their 95% HPD intervals. A clade goes by two of its species." }
                tr { th { "Clade" } th { "Column" } th { "Effective prior" } th { "Posterior" } }
                @for node in nodes() { tr {
                    td { (self.species.clade(node)) } td { (Species::column(node)) }
                    @for age in [self.prior(node), ages.of(node)] { td { (estimate(age.mean, age.hpd)) " " (interval(age.hpd)) } }
                } }
            }
        }
    }
}
