//! A product's integral from a ladder of densities, which rises from one that can be drawn forwards to the product.
//!
//! From level 0 to 1 the trees lose their twins' steering. From 1 to 2 the weights take the place of the references,
//! with soft edges, which the top rung makes hard. Neighbours are compared by Bennett's (1976) acceptance ratio.

mod densities;
mod moves;

use rand::SeedableRng;

use self::densities::{Reference, Softened, coordinates, lift_sizes};
use self::moves::operators;
use super::forward::{Forward, Step};
use super::importance::FREEDOM;
use super::product::{Product, only_slot};
use crate::evidence::Estimate;
use crate::evidence::bridge::{self, Bridge};
use crate::evidence::student::Student;
use crate::model::{Model, Term, TermId};
use crate::sampler::{Chain, Rng, Start};

const GOAL: f64 = 0.03;
const TOP: f64 = 3.0;
const MOST_RUNGS: usize = 100;

/// The overlap below which neighbours get a rung between them. Those below level 1 cost much more than the others.
const LEAST_OVERLAP: [f64; 2] = [0.03, 0.3];

/// A rung's first cycles, after half as many to settle.
const PILOT: usize = 300;

/// The most cycles, times the cost of one in nodes.
const BUDGET: usize = 10_000_000;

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

    /// The bridge to the rung above, and the share of their mass that the two have in common.
    fn bridge(&self, upper: &Self) -> (Bridge, f64) {
        let up = self.log_ratios(upper.level);
        let down: Vec<_> = upper.log_ratios(self.level).iter().map(|ratio| -ratio).collect();
        let bridge = Bridge::new([&up, &down], 1.0);
        let chances: f64 = up.iter().map(|ratio| 1.0 / (1.0 + (bridge.log_ratio - ratio).exp())).sum();
        (bridge, f64::max(2.0 * chances / up.len() as f64, 0.0))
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
        let fit = Student::fit(FREEDOM, points[0].0.len(), &points, None);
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
            let level = if lower.level < 1.0 && upper.level > 1.0 { 1.0 } else { 0.5 * (lower.level + upper.level) };
            if lower.bridge(upper).1 < LEAST_OVERLAP[usize::from(level >= 1.0)] {
                self.insert(above, level, rng);
                above += 2;
            }
            above -= 1;
        }
    }

    /// The log integral, and each rung's part of its error.
    fn estimate(&self) -> (Estimate, Vec<f64>) {
        let (sum, errors) = bridge::join(self.rungs.windows(2).map(|pair| pair[0].bridge(&pair[1]).0));
        (sum + Estimate::exact(self.forward.log_scale()), errors)
    }
}

/// The log integral. Its error can exceed the goal, where that would take too long.
pub(super) fn log_mass(mut product: Product, rng: &mut Rng) -> Estimate {
    lift_sizes(&mut product);
    let mut ladder = Ladder::new(&product, rng);
    ladder.refine(rng);
    let nodes = ladder.forward.nodes() + 20;
    // A twin's density is summed afresh at every move of a node.
    let cost = |level: f64| match level {
        0.0 => nodes / 10,
        ..1.0 => nodes * (1 + nodes / 10),
        _ => nodes,
    };
    loop {
        let (estimate, errors) = ladder.estimate();
        let work: Vec<usize> = ladder.rungs.iter().map(|rung| rung.samples.len() * cost(rung.level)).collect();
        if estimate.error <= GOAL || work.iter().sum::<usize>() >= BUDGET {
            return estimate;
        }
        let worth: Vec<f64> = errors.iter().zip(&work).map(|(error, &work)| error * error / work as f64).collect();
        let best = worth.iter().copied().fold(0.0, f64::max);
        for index in (0..worth.len()).filter(|&index| worth[index] >= 0.25 * best) {
            ladder.extend(index, ladder.rungs[index].samples.len() / 2, rng);
        }
    }
}
