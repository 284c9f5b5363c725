//! The size of a population through time.
//!
//! A new model is a variant of [`Curve`], with its columns and its size at a height. The band and the plot follow.

use maud::{Markup, html};
use rayon::prelude::*;

use super::{
    columns::Log,
    plot::{Frame, WIDTH, figure, line, svg},
    scale::Scale,
    time::{Time, root_heights},
};
use crate::{
    model::{Coalescent, Entry, Slot},
    summary::convergence::{Chains, shortest_interval},
};

const HEIGHT: f64 = 330.0;
/// The curve is drawn in this many steps.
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
    fn samples(&self, log: &Chains) -> Option<Vec<f64>> {
        match self {
            Self::Logged(name) => Some(log.pooled(log.labels.iter().position(|label| label == name)?)),
            Self::Fixed(value) => Some(vec![*value; log.samples()]),
            Self::Unlogged => None,
        }
    }
}

/// How a population's size depends on time.
#[derive(Clone, Debug, PartialEq)]
enum Curve {
    Constant {
        size: Value,
    },
    /// Exponential growth, or logistic growth if there is a time at which the size was half of the last.
    Growing {
        size: Value,
        growth: Value,
        is_doubling_time: bool,
        half_time: Option<Value>,
        ancestral: Option<Value>,
    },
}

/// The size in the sample of some number, at some height.
type Sizes = Box<dyn Fn(usize, f64) -> f64 + Sync>;

impl Curve {
    fn name(&self) -> &'static str {
        match self {
            Self::Constant { .. } => "constant size",
            Self::Growing { ancestral: Some(_), .. } => "expansion growth",
            Self::Growing { half_time: None, .. } => "exponential growth",
            Self::Growing { .. } => "logistic growth",
        }
    }

    /// The sizes, unless the log lacks a column.
    fn sizes(&self, log: &Chains) -> Option<Sizes> {
        match self {
            Self::Constant { size } => {
                let size = size.samples(log)?;
                Some(Box::new(move |sample, _| size[sample]))
            }
            Self::Growing { size, growth, is_doubling_time, half_time, ancestral } => {
                let (size, mut rate) = (size.samples(log)?, growth.samples(log)?);
                if *is_doubling_time {
                    rate.iter_mut().for_each(|time| *time = std::f64::consts::LN_2 / *time);
                }
                let Some(half_time) = half_time else {
                    let old = ancestral.as_ref().unwrap_or(&Value::Fixed(0.0)).samples(log)?;
                    return Some(Box::new(move |sample, height| {
                        size[sample] * (old[sample] + (1.0 - old[sample]) * (-rate[sample] * height).exp())
                    }));
                };
                let half_time = half_time.samples(log)?;
                Some(Box::new(move |sample, height| size[sample] / shrinkage(rate[sample], half_time[sample], height)))
            }
        }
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
}

impl Population {
    /// The population of a tree prior, given where each of the model's numbers is found.
    pub fn of(name: &str, Coalescent { tree, demography, .. }: &Coalescent, find: impl Fn(Entry) -> Value) -> Self {
        let value = |slot: Slot| find(Entry::Value(slot));
        let (size, half_time) = (value(demography.size), demography.half_time.map(value));
        let curve = match demography.growth {
            None => Curve::Constant { size },
            Some(growth) => {
                let ((pace, is_doubling_time), ancestral) = (growth.pace(), growth.ancestral().map(value));
                Curve::Growing { size, growth: value(pace), is_doubling_time, half_time, ancestral }
            }
        };
        Self { name: name.to_owned(), curve, root: find(Entry::Root(*tree)) }
    }

    /// The populations whose columns have BEAUti's names, after any partition's.
    pub fn named_in(log: &Chains) -> Vec<Self> {
        let population = |label: &String| {
            let stem = label.strip_suffix(".popSize")?;
            let (partition, model) = stem.split_at(stem.rfind('.').map_or(0, |dot| dot + 1));
            let column = |ending| Some(format!("{stem}.{ending}")).filter(|name| log.labels.contains(name));
            let logged = |name: Option<String>| name.map_or(Value::Unlogged, Value::Logged);
            let size = Value::Logged(label.clone());
            let curve = match model {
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
            Some(Self { name: stem.to_owned(), curve, root })
        };
        log.labels.iter().filter_map(population).collect()
    }

    /// The plot, or the reason why there is none. It ends at `tree_root` if no log has the root's height.
    pub fn figure(&self, logs: &[Log], tree_root: Option<f64>, time: Time) -> Markup {
        let missing =
            |what| html! { p.note { "The population of " code { (self.name) } " is not drawn: " (what) "." } };
        let Some((log, sizes)) = logs.iter().find_map(|log| Some((log, self.curve.sizes(&log.chains)?))) else {
            return missing("no log has all its parameters");
        };
        let logged_root = logs.iter().find_map(|log| self.root.samples(&log.chains)).map(|roots| spread(roots)[1]);
        let Some(root) = logged_root.or(tree_root).filter(|root| root.is_normal()) else {
            return missing("neither a log nor a file of trees gives the root's height");
        };
        let at_step = |step| {
            let height = root * step as f64 / STEPS as f64;
            (height, spread((0..log.chains.samples()).map(|sample| sizes(sample, height)).collect()).map(f64::log10))
        };
        let band: Vec<_> = (0..=STEPS).into_par_iter().map(at_step).collect();
        let caption = html! {
            "Effective population size times generation time under " (self.curve.name()) " (" code { (self.name) }
            "), on a logarithmic scale, back to the root's " @if logged_root.is_some() { "median " } "age. The line is \
            the median and the band the 95% HPD interval at each time, from " (log.basis()) "."
        };
        figure(plot(&band, time), caption)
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

/// Names the models of population size that a log has and that cannot be drawn.
pub fn unsupported(log: &Chains) -> Markup {
    let is_logged = |model: &&str| log.labels.iter().any(|label| label.contains(&format!("{model}.")));
    html! { @for model in ["skyline", "skyride", "skygrid"].into_iter().filter(is_logged) {
        p.note { "The log has a model of population size that the report cannot draw: " (model) "." }
    } }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::{Demography, Growth, State},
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
            let sizes = Population::named_in(&log)[0].curve.sizes(&log).unwrap();
            let intensity = |height| Demography { size, growth, half_time }.intensity(&state, height);
            for height in [0.0, 3.0, 8.0] {
                let slope = (intensity(height + 1e-5) - intensity(height - 1e-5)) / 2e-5;
                assert!((sizes(0, height) * slope - 1.0).abs() < 1e-7, "{labels} at {height}");
            }
        }
    }
}
