//! The size of a population through time.
//!
//! A new model is a variant of [`Curve`], with its columns and its size at a height. The band and the plot follow.

mod steps;

use std::path::PathBuf;

use maud::{Markup, html};
use rayon::prelude::*;

use self::steps::{Ends, Merges, Steps, read_merges};
use super::{
    columns::Log,
    plot::{Frame, WIDTH, figure, line, svg},
    scale::Scale,
    time::{Time, root_heights},
};
use crate::{
    data::lines::FileError,
    model::{Coalescent, Demography, Density, Entry, Grid, Inputs, Skygrid, Skyline, Slot, Spacing},
    summary::convergence::{Chains, shortest_interval},
};

const HEIGHT: f64 = 330.0;
/// A smooth curve is drawn in this many steps.
const STEPS: usize = 60;
/// The band leaves the drawing where it is this many powers of ten from the median, which it would otherwise flatten.
const DECADES: f64 = 4.0;

/// Where a model's number is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// In the column of this name.
    Logged(String),
    /// In the XML file, as no operator moves it.
    Fixed(f64),
    /// Nowhere, as it is sampled and no log has it.
    Unlogged,
}

impl Value {
    /// Each value's samples, unless the log lacks one.
    fn columns(values: &[Self], log: &Chains) -> Option<Vec<Vec<f64>>> {
        let places = log.places();
        let samples = |value: &Self| match value {
            Self::Logged(name) => Some(log.pooled(*places.get(name.as_str())?)),
            Self::Fixed(value) => Some(vec![*value; log.samples()]),
            Self::Unlogged => None,
        };
        values.iter().map(samples).collect()
    }

    fn samples(&self, log: &Chains) -> Option<Vec<f64>> {
        Self::columns(std::slice::from_ref(self), log)?.pop()
    }
}

/// How a population's size depends on time.
#[derive(Clone, Debug, PartialEq)]
enum Curve {
    Constant {
        size: Value,
    },
    /// Exponential growth; logistic with a time at which the size was half of the last; or on top of an ancestral part.
    Growing {
        size: Value,
        growth: Value,
        is_doubling_time: bool,
        half_time: Option<Value>,
        ancestral: Option<Value>,
    },
    Steps(Steps),
}

/// The size in each of some samples, at any height.
struct Sizes {
    count: usize,
    at: Box<dyn Fn(usize, f64) -> f64 + Sync>,
}

impl Curve {
    fn name(&self) -> &'static str {
        match self {
            Self::Constant { .. } => "constant size",
            Self::Growing { ancestral: Some(_), .. } => "expansion growth",
            Self::Growing { half_time: None, .. } => "exponential growth",
            Self::Growing { .. } => "logistic growth",
            Self::Steps(steps) => steps.name,
        }
    }

    fn of(Demography { size, growth, half_time }: Demography, value: impl Fn(Slot) -> Value) -> Self {
        let Some(growth) = growth else { return Self::Constant { size: value(size) } };
        let ((pace, is_doubling_time), ancestral) = (growth.pace(), growth.ancestral().map(&value));
        Self::Growing {
            size: value(size),
            growth: value(pace),
            is_doubling_time,
            half_time: half_time.map(&value),
            ancestral,
        }
    }

    /// The sizes, unless the log lacks a column. The youngest tip has the height `start`.
    fn sizes(&self, log: &Chains, merges: &Merges, start: f64) -> Option<Sizes> {
        let at: Box<dyn Fn(usize, f64) -> f64 + Sync> = match self {
            Self::Steps(steps) => return steps.sizes(log, merges, start),
            Self::Constant { size } => {
                let size = size.samples(log)?;
                Box::new(move |sample, _| size[sample])
            }
            Self::Growing { size, growth, is_doubling_time, half_time, ancestral } => {
                let (size, mut rate) = (size.samples(log)?, growth.samples(log)?);
                if *is_doubling_time {
                    rate.iter_mut().for_each(|time| *time = std::f64::consts::LN_2 / *time);
                }
                if let Some(half_time) = half_time {
                    let half_time = half_time.samples(log)?;
                    Box::new(move |sample, height| {
                        size[sample] / shrinkage(rate[sample], half_time[sample] - start, height - start)
                    })
                } else {
                    let old = ancestral.as_ref().unwrap_or(&Value::Fixed(0.0)).samples(log)?;
                    Box::new(move |sample, height| {
                        size[sample] * (old[sample] + (1.0 - old[sample]) * (rate[sample] * (start - height)).exp())
                    })
                }
            }
        };
        Some(Sizes { count: log.samples(), at })
    }
}

/// N(0) / N(t) = 1 + (exp(r t) - 1) / (exp(r t50) - 1) under logistic growth, in a form that overflows only if it must.
fn shrinkage(rate: f64, half_time: f64, height: f64) -> f64 {
    1.0 + (rate * (height - half_time)).exp() * (-rate * height).exp_m1() / (-rate * half_time).exp_m1()
}

/// A coalescent model in the terms of a log.
#[derive(Clone, Debug)]
pub struct Population {
    name: String,
    curve: Curve,
    /// The height of its tree's root.
    root: Value,
    /// The height of its youngest tip.
    start: f64,
    /// The sorted taxa of its tree, if they are known.
    taxa: Option<Vec<String>>,
}

impl Population {
    /// The population of a tree prior that has one, given where each of the model's numbers is found.
    pub fn of(name: &str, prior: &dyn Density, inputs: &Inputs, find: impl Fn(Entry) -> Value) -> Option<Self> {
        let value = |slot: Slot| find(Entry::Value(slot));
        let values = |slots: &[Slot]| slots.iter().copied().map(value).collect();
        let (id, clade, curve) = if let Some(prior) = prior.downcast_ref::<Coalescent>() {
            (prior.tree, prior.scope.include, Curve::of(prior.demography, value))
        } else if let Some(prior) = prior.downcast_ref::<Skyline>() {
            (prior.tree, None, Curve::Steps(Steps::skyline(values(&prior.sizes), values(&prior.groups))))
        } else {
            let Grid { trees, log_sizes, spacing, .. } = &prior.downcast_ref::<Skygrid>()?.grid;
            let steps = match spacing {
                Spacing::Even(cut_off) => Steps::skygrid(values(log_sizes), Ends::Even(value(*cut_off))),
                Spacing::Points(points) => Steps::skygrid(values(log_sizes), Ends::Points(values(points))),
                Spacing::Coalescences(_) => Steps::skyride(values(log_sizes)),
            };
            (trees[0], None, Curve::Steps(steps))
        };
        let tree = &inputs.state[id];
        let tips = clade.map_or_else(|| (0..tree.tip_count()).collect(), |clade| inputs[clade].tips().to_vec());
        let start = tips.into_iter().map(|tip| tree.height(tip)).fold(f64::INFINITY, f64::min);
        let mut taxa = tree.taxa().to_vec();
        taxa.sort_unstable();
        let root = if clade.is_some() { Value::Unlogged } else { find(Entry::Root(id)) };
        Some(Self { name: name.to_owned(), curve, root, start, taxa: Some(taxa) })
    }

    /// The populations whose columns have BEAUti's names, after any partition's.
    pub fn named_in(log: &Chains) -> Vec<Self> {
        let population = |label: &String| {
            let steps = Steps::named(label, log);
            let stem = steps.as_ref().map(|named| named.0).or(label.strip_suffix(".popSize"))?;
            let (partition, model) = stem.split_at(stem.rfind('.').map_or(0, |dot| dot + 1));
            let column = |ending| Some(format!("{stem}.{ending}")).filter(|name| log.labels.contains(name));
            let logged = |name: Option<String>| name.map_or(Value::Unlogged, Value::Logged);
            let size = Value::Logged(label.clone());
            let curve = match model {
                _ if let Some((_, steps)) = steps => Curve::Steps(steps),
                "constant" => Curve::Constant { size },
                "exponential" | "logistic" | "expansion" => Curve::Growing {
                    size,
                    growth: logged(column("growthRate").or(column("doublingTime"))),
                    is_doubling_time: column("growthRate").is_none(),
                    half_time: (model == "logistic").then(|| logged(column("t50"))),
                    ancestral: (model == "expansion").then(|| logged(column("ancestralProportion"))),
                },
                _ => return None,
            };
            let roots: Vec<_> = root_heights(log).map(|column| &log.labels[column]).collect();
            let own: Vec<_> = roots.iter().filter(|root| roots.len() == 1 || root.starts_with(partition)).collect();
            let root = logged(own.first().filter(|_| own.len() == 1).map(|root| root.to_string()));
            Some(Self { name: stem.to_owned(), curve, root, start: 0.0, taxa: None })
        };
        log.labels.iter().filter_map(population).collect()
    }

    /// Its trees' coalescences, if it needs none or they are in just one log of trees.
    fn merges(&self, logs: &[Log], trees: &[Vec<PathBuf>]) -> Result<Option<Merges>, FileError> {
        let Curve::Steps(steps) = &self.curve else { return Ok(Some(Merges::new())) };
        let Some(count) = logs.iter().find_map(|log| steps.merge_count(&log.chains)) else {
            return Ok(Some(Merges::new()));
        };
        read_merges(trees, |taxa| self.taxa.as_ref().map_or(taxa.len().wrapping_sub(1) == count, |own| own == taxa))
    }

    /// The plot, or the reason why there is none. It ends at `tree_root` if no log has the root's height.
    pub fn figure(
        &self,
        logs: &[Log],
        trees: &[Vec<PathBuf>],
        tree_root: Option<f64>,
        time: Time,
    ) -> Result<Markup, FileError> {
        let missing =
            |what| Ok(html! { p.note { "The population of " code { (self.name) } " is not drawn: " (what) "." } });
        let Some(merges) = self.merges(logs, trees)? else {
            return missing("it needs its trees, and exactly one log of trees with its taxa");
        };
        let sizes_in = |log: &Log| self.curve.sizes(&log.chains, &merges, self.start);
        let Some((log, sizes)) = logs.iter().find_map(|log| Some((log, sizes_in(log)?))) else {
            return missing("no log has all its parameters");
        };
        if sizes.count == 0 {
            return missing("no row of the log has a tree of the same state");
        }
        let logged_root = logs.iter().find_map(|log| self.root.samples(&log.chains)).map(|roots| spread(roots)[1]);
        let Some(root) = logged_root.or(tree_root).filter(|root| (root - self.start).is_normal()) else {
            return missing("neither a log nor a file of trees gives the root's height");
        };
        let steps = if let Curve::Steps(_) = self.curve { 5 * STEPS } else { STEPS };
        let at_step = |step| {
            let height = self.start + (root - self.start) * step as f64 / steps as f64;
            (height, spread((0..sizes.count).map(|sample| (sizes.at)(sample, height)).collect()).map(f64::log10))
        };
        let band: Vec<_> = (0..=steps).into_par_iter().map(at_step).collect();
        let caption = html! {
            "Effective population size times generation time under " (self.curve.name()) " (" code { (self.name) }
            "), on a logarithmic scale, back to the root's " @if logged_root.is_some() { "median " } "age. The line is \
            the median and the band the 95% HPD interval at each time, from "
            @if sizes.count < log.chains.samples() { "the " (sizes.count) " with a tree among " } (log.basis()) "."
        };
        Ok(figure(plot(&band, time), caption))
    }
}

/// The lower end of the 95% HPD interval, the median and the upper end.
fn spread(mut samples: Vec<f64>) -> [f64; 3] {
    samples.sort_unstable_by(f64::total_cmp);
    let [lower, upper] = shortest_interval(&samples, 0.95);
    [lower, samples[(samples.len() - 1) / 2], upper]
}

/// Draws the decimal logarithms of the sizes at some heights.
fn plot(band: &[(f64, [f64; 3])], time: Time) -> Markup {
    let near = |&(_, sizes): &(f64, [f64; 3])| sizes.map(|size| size.max(sizes[1] - DECADES).min(sizes[1] + DECADES));
    let frame = Frame {
        x: time.scale(band.iter().map(|point| point.0), 0.0, (70.0, WIDTH - 20.0)),
        y: Scale::over(band.iter().flat_map(near), 0.15, (HEIGHT - 42.0, 8.0)),
    };
    let curve = |which: usize| band.iter().map(move |(height, sizes)| frame.at(time.of(*height), sizes[which]));
    let drawing = html! {
        (time.axis(&frame))
        (frame.left_axis(&frame.y.power_ticks(30.0), "Population size × generation time"))
        path.band d=(line(curve(0).chain(curve(2).rev()))) {}
        path.fit d=(line(curve(1))) {}
    };
    svg("Population size through time", (WIDTH, HEIGHT), drawing)
}

/// Names the models of population size of which a log has only some columns.
pub fn unsupported(log: &Chains) -> Markup {
    let drawn = Population::named_in(log);
    let is_partial = |model: &&str| {
        log.labels.iter().any(|label| label.contains(&format!("{model}.")))
            && !drawn.iter().any(|population| population.name.ends_with(model))
    };
    html! { @for model in ["skyline", "skyride", "skygrid"].into_iter().filter(is_partial) {
        p.note { "For lack of some columns, the log has a model of population size that the report cannot draw: " (model) "." }
    } }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::{Growth, State},
        summary::convergence::Chain,
    };

    #[test]
    fn sizes_are_those_that_the_coalescent_integrates() {
        let mut state = State::default();
        let values = [40.0, 0.7, 0.3];
        let [size, growth, t50] = values.map(|value| state.add_value(value));
        let expansion = Growth::Expansion { pace: growth, is_doubling_time: false, ancestral: t50 };
        for (labels, growth, half_time) in [
            ("constant.popSize x y", None, None),
            ("a.exponential.popSize a.exponential.growthRate y", Some(Growth::Rate(growth)), None),
            ("exponential.popSize exponential.doublingTime y", Some(Growth::DoublingTime(growth)), None),
            ("logistic.popSize logistic.growthRate logistic.t50", Some(Growth::Rate(growth)), Some(t50)),
            ("expansion.popSize expansion.growthRate expansion.ancestralProportion", Some(expansion), None),
        ] {
            let chain = Chain { states: vec![0], columns: values.map(|value| vec![value]).into(), discarded: 0 };
            let log = Chains { labels: labels.split(' ').map(str::to_owned).collect(), chains: vec![chain] };
            let sizes = Population::named_in(&log)[0].curve.sizes(&log, &Merges::new(), 0.0).unwrap().at;
            let intensity =
                |height| Demography { size, growth, half_time }.curve(&state, 0.0).intensity(height) / state[size];
            for height in [0.0, 3.0, 8.0] {
                let slope = (intensity(height + 1e-5) - intensity(height - 1e-5)) / 2e-5;
                assert!((sizes(0, height) * slope - 1.0).abs() < 1e-7, "{labels} at {height}");
            }
        }
    }
}
