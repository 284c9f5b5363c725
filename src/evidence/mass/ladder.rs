//! A product's integral from a ladder of densities, which rises from one that can be drawn forwards to the product.
//!
//! From level 0 to 1 the trees lose their twins' steering. From 1 to 2 the weights take the place of the references,
//! with soft edges, which the top rung makes hard. Neighbours are compared by Bennett's (1976) acceptance ratio.

use nalgebra::DVector;
use rand::SeedableRng;

use super::forward::{Forward, Step};
use super::importance::Student;
use super::least;
use super::numbers::Chart;
use super::product::{Block, Product, only_slot};
use crate::evidence::Estimate;
use crate::model::{Density, Distribution, Entry, Inputs, Model, Source, State, Statistic, Term, TermId};
use crate::sampler::operators::{Boundary, Kind, ScaleMode};
use crate::sampler::{Chain, Operator, Rng, Start, Tuning};

const GOAL: f64 = 0.03;
const TOP: f64 = 3.0;
const MOST_RUNGS: usize = 100;

/// Neighbours get a rung between them unless a swap of their states would be accepted about this often.
const LEAST_OVERLAP: f64 = 0.2;

/// A rung's first cycles, after half as many to settle.
const PILOT: usize = 300;

/// The most cycles, times the cost of one in nodes.
const BUDGET: usize = 20_000_000;

/// A fitted density of the numbers' coordinates.
#[derive(Clone, Debug)]
struct Reference {
    charts: Vec<(Chart, Vec<f64>)>,
    fit: Student,
}

fn coordinates(charts: &[(Chart, Vec<f64>)], state: &State) -> DVector<f64> {
    let places = charts.iter().flat_map(|(chart, origin)| chart.place(state).into_iter().zip(origin));
    DVector::from_vec(places.map(|(place, origin)| place - origin).collect())
}

impl Density for Reference {
    fn sources(&self) -> Vec<Source> {
        self.charts.iter().flat_map(|(chart, _)| chart.slots()).map(Source::Slot).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        let jacobian: f64 = self.charts.iter().map(|(chart, _)| chart.log_jacobian(&inputs.state)).sum();
        self.fit.log_density(&coordinates(&self.charts, &inputs.state)) - jacobian
    }
}

/// A prior on a statistic that, beyond the range seen under the product, falls like a steep power and never to zero.
#[derive(Clone, Debug)]
struct Softened {
    law: Distribution,
    of: Statistic,
    seen: (f64, f64),
}

impl Density for Softened {
    fn sources(&self) -> Vec<Source> {
        Term::Prior(self.law, vec![self.of.clone()]).sources()
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        let (mut sum, (lower, upper)) = (0.0, self.seen);
        self.of.for_each(inputs, &mut |x| {
            let nearest = x.clamp(lower, upper);
            let unit = (0.3 * (upper - lower)).min(nearest.abs()).max(1e-3 * (upper - lower)).max(1e-300);
            sum += self.law.log_density(&inputs.state, nearest) - 20.0 * ((x - nearest).abs() / unit).ln_1p();
        });
        sum
    }
}

/// A state's log densities: the twins' gain, the references, the soft weights and the hard ones.
type Values = [f64; 4];

/// The power of each of those at a level.
fn powers(level: f64) -> Values {
    let share = (level - 1.0).max(0.0);
    if level == TOP { [0.0, 0.0, 0.0, 1.0] } else { [(1.0 - level).max(0.0), 1.0 - share, share, 0.0] }
}

struct Rung {
    level: f64,
    chain: Chain,
    /// Nothing stands for a forward draw outside the state space.
    samples: Vec<Option<Values>>,
}

impl Rung {
    /// For each sample, its log density at another level less that here.
    fn log_ratios(&self, level: f64) -> Vec<f64> {
        let at = |values: &Values, level| -> f64 {
            values.iter().zip(powers(level)).filter(|pair| pair.1 > 0.0).map(|(value, power)| value * power).sum()
        };
        let ratio = |values: &Option<Values>| values.map(|values| at(&values, level) - at(&values, self.level));
        self.samples
            .iter()
            .map(|values| ratio(values).filter(|ratio| ratio.is_finite()).unwrap_or(f64::NEG_INFINITY))
            .collect()
    }
}

/// Two neighbours' ratio of integrals, and each of their samples' probability of having come from the other.
struct Bridge {
    log_ratio: f64,
    sides: [Vec<f64>; 2],
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Bridge {
    fn new(lower: &Rung, upper: &Rung) -> Self {
        let (up, down) = (lower.log_ratios(upper.level), upper.log_ratios(lower.level));
        let chances =
            |ratios: &[f64], shift: f64| ratios.iter().map(|ratio| 1.0 / (1.0 + (shift - ratio).exp())).collect();
        let sides = |log_ratio: f64| -> [Vec<f64>; 2] { [chances(&up, log_ratio), chances(&down, -log_ratio)] };
        let log_ratio = least(-1e6, 1e6, |log_ratio| sides(log_ratio).map(|side| mean(&side)).is_sorted());
        Self { log_ratio, sides: sides(log_ratio) }
    }

    fn overlap(&self) -> f64 {
        2.0 * mean(&self.sides[0])
    }
}

struct Ladder {
    forward: Forward,
    fit: Student,
    followed: Vec<TermId>,
    /// The terms behind each of the [`Values`].
    groups: [Vec<TermId>; 4],
    /// From the bottom up.
    rungs: Vec<Rung>,
}

impl Ladder {
    /// Runs a pilot of the product, fits the references to it, and sets up the ends.
    fn new(product: &Product, rng: &mut Rng) -> Self {
        let forward = Forward::new(product, false);
        let add = |model: &mut Model, terms: Vec<Term>| {
            terms.into_iter().map(|term| model.add_term("", term)).collect::<Vec<_>>()
        };
        let mut model = forward.model.clone();
        let (followed, hard) = (add(&mut model, forward.followed.clone()), add(&mut model, forward.weights.clone()));
        model.set_target(&[&followed[..], &hard].concat());
        model.reset();
        let operators = product.blocks.values().flat_map(|block| operators(block, model.state())).collect();
        let mut chain = Chain::new(model, operators, Rng::from_rng(rng)).with_own_moves(Start::Loaded);

        let chart = |step: &Step| {
            if let Step::Chart(chart, origin) = step { Some((chart.clone(), origin.clone())) } else { None }
        };
        let charts: Vec<_> = forward.steps.iter().filter_map(chart).collect();
        let soften = |term: &Term| match term {
            Term::Prior(law, of) if only_slot(of).is_none() => {
                Ok(Softened { law: *law, of: of[0].clone(), seen: (f64::MAX, f64::MIN) })
            }
            _ => Err(()),
        };
        let mut softened: Vec<_> = forward.weights.iter().map(soften).collect();
        let mut points = Vec::new();
        (0..2 * PILOT).for_each(|_| chain.cycle());
        for _ in 0..3 * PILOT {
            chain.cycle();
            points.push((coordinates(&charts, chain.model().state()), 1.0));
            for Softened { of, seen, .. } in softened.iter_mut().flatten() {
                of.for_each(chain.model().inputs(), &mut |x| *seen = (seen.0.min(x), seen.1.max(x)));
            }
        }
        let fit = Student::fit(&points, None);
        let reference = Term::density(Reference { charts, fit: fit.clone() });
        let groups = chain.edit(|model| {
            let twins = forward.twins().filter(|twin| twin.clades.constrain()).cloned().map(Term::density).collect();
            let references = forward.stand_ins.iter().cloned().chain([reference]).collect();
            let soft = softened
                .into_iter()
                .zip(&hard)
                .map(|(soft, &hard)| soft.map_or(hard, |soft| model.add_term("", Term::density(soft))))
                .collect();
            [add(model, twins), add(model, references), soft, hard]
        });
        let mut ladder =
            Self { forward, fit, followed, groups, rungs: vec![Rung { level: TOP, chain, samples: vec![] }] };
        ladder.extend(0, PILOT, rng);
        [2.0, 0.0].into_iter().for_each(|level| ladder.insert(0, level, rng));
        ladder
    }

    /// Adds a rung, whose chain starts from that of the one above.
    fn insert(&mut self, index: usize, level: f64, rng: &mut Rng) {
        let mut chain = self.rungs[index].chain.fork();
        let groups = self.groups.iter().zip(powers(level)).chain([(&self.followed, 1.0)]).filter(|pair| pair.1 > 0.0);
        chain.edit(|model| {
            model.set_powers(groups.flat_map(|(terms, power)| terms.iter().map(move |&term| (term, power))))
        });
        chain.retune(0.0);
        (0..if level > 0.0 { PILOT / 2 } else { 0 }).for_each(|_| chain.cycle());
        self.rungs.insert(index, Rung { level, chain, samples: Vec::new() });
        self.extend(index, PILOT, rng);
    }

    fn extend(&mut self, index: usize, count: usize, rng: &mut Rng) {
        let (Rung { level, chain, samples }, charted) = (&mut self.rungs[index], self.forward.charted_slots());
        for _ in 0..count {
            let mut is_valid = true;
            if *level > 0.0 {
                chain.cycle();
            } else {
                let point = self.fit.draw(rng);
                is_valid = chain.edit(|model| self.forward.draw(model.state_mut(), point.as_slice(), rng)).is_some()
                    && charted.iter().all(|&slot| chain.model().state().is_within_bounds(slot));
            }
            samples.push(is_valid.then(|| self.groups.each_ref().map(|terms| chain.model().log_density(terms))));
        }
    }

    /// Splits the gaps across which neighbours overlap too little, from the top down.
    fn refine(&mut self, rng: &mut Rng) {
        let mut above = self.rungs.len() - 2;
        while above > 0 && self.rungs.len() < MOST_RUNGS {
            let (lower, upper) = (&self.rungs[above - 1], &self.rungs[above]);
            if Bridge::new(lower, upper).overlap() < LEAST_OVERLAP {
                let is_flat = upper.level <= 1.0 && self.groups[0].is_empty();
                let level =
                    if lower.level < 1.0 && upper.level > 1.0 { 1.0 } else { 0.5 * (lower.level + upper.level) };
                if !is_flat {
                    self.insert(above, level, rng);
                    above += 2;
                }
            }
            above -= 1;
        }
    }

    /// The log integral, and each rung's part of its variance. A rung's two bridges share its samples.
    fn estimate(&self) -> (Estimate, Vec<f64>) {
        let bridges: Vec<_> = self.rungs.windows(2).map(|pair| Bridge::new(&pair[0], &pair[1])).collect();
        let variance = |(index, rung): (usize, &Rung)| {
            let mut influence = vec![0.0; rung.samples.len()];
            for (bridge, side, sign) in [(index, 0, 1.0), (index.wrapping_sub(1), 1, -1.0)] {
                let Some(chances) = bridges.get(bridge).map(|bridge| &bridge.sides[side]) else { continue };
                let unit = sign / mean(chances);
                influence.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += unit * chance);
            }
            if influence.iter().all(|value| value.is_finite()) {
                Estimate::mean(&influence).error.powi(2)
            } else {
                f64::INFINITY
            }
        };
        let variances: Vec<f64> = self.rungs.iter().enumerate().map(variance).collect();
        let value = self.forward.log_scale() + bridges.iter().map(|bridge| bridge.log_ratio).sum::<f64>();
        (Estimate { value, error: variances.iter().sum::<f64>().sqrt() }, variances)
    }
}

/// Operators that free a block.
fn operators(block: &Block, state: &State) -> Vec<Operator> {
    const ANYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
    let kinds = match *block {
        Block::Number(slot) => match (Entry::Value(slot), state.bounds(Entry::Value(slot)).0) {
            (entry, lower) if (0.0..state[slot]).contains(&lower) => vec![Kind::Scale(vec![entry], ScaleMode::One)],
            (entry, _) => vec![Kind::RandomWalk(vec![entry], Boundary::Reject)],
        },
        Block::Sum(ref sum) => {
            let (entries, weights) = sum.members.iter().map(|&(slot, weight)| (Entry::Value(slot), weight)).unzip();
            vec![Kind::DeltaExchange(entries, weights)]
        }
        Block::Tree(id, _) if state[id].tip_count() == 2 => vec![Kind::Scale(vec![Entry::Root(id)], ScaleMode::One)],
        Block::Tree(id, true) => vec![Kind::SubtreeLeap(id), Kind::NarrowExchange(id), Kind::FixedHeightRegraft(id)],
        Block::Tree(id, false) => {
            vec![
                Kind::Scale(vec![Entry::Root(id)], ScaleMode::One),
                Kind::Uniform(state.heights(id, true, false), ANYWHERE),
            ]
        }
        Block::Categories(values, _) => vec![Kind::UniformInteger(values.parameter(), ANYWHERE, 1)],
    };
    kinds.into_iter().map(|kind| Operator::new("", 1.0, kind, Some(Tuning::new(0.5, Some(Tuning::TARGET))))).collect()
}

/// The log integral. Its error can exceed the goal, where that would take too long.
pub(super) fn log_mass(product: &Product, rng: &mut Rng) -> Estimate {
    let mut ladder = Ladder::new(product, rng);
    ladder.refine(rng);
    let nodes = ladder.forward.nodes() + 20;
    // A twin's density is summed afresh at every move of a node.
    let cost = |level: f64| match level {
        0.0 => nodes / 10,
        ..1.0 => nodes * (1 + nodes / 10),
        _ => nodes,
    };
    loop {
        let (estimate, variances) = ladder.estimate();
        let work: Vec<usize> = ladder.rungs.iter().map(|rung| rung.samples.len() * cost(rung.level)).collect();
        if estimate.error <= GOAL || work.iter().sum::<usize>() >= BUDGET {
            return estimate;
        }
        let worth: Vec<f64> = variances.iter().zip(&work).map(|(variance, &work)| variance / work as f64).collect();
        let best = worth.iter().copied().fold(0.0, f64::max);
        for index in (0..worth.len()).filter(|&index| worth[index] >= 0.25 * best) {
            ladder.extend(index, ladder.rungs[index].samples.len() / 2, rng);
        }
    }
}
