//! Cuts a prior that is too wide for any path down to a generous range around the posterior.

use std::collections::BTreeMap;

use super::numbers::NumberLaw;
use super::product::{Block, Factor, Product};
use super::{Variable, log_mass, name_of_mover};
use crate::data::rollback::Verdict;
use crate::evidence::Estimate;
use crate::model::{Model, Slot, TermId};
use crate::sampler::{Chain, Interval, Rng, UnknownSpace, start};

/// The cycles in the pilot's first stretches.
const CYCLES: usize = 300;

/// A prior is wide if it reaches this factor beyond the number's value.
const WIDE: f64 = 1e5;

/// A range reaches at least this factor beyond the pilot's values.
const MARGIN: f64 = 100.0;

/// The numbers whose bounds were narrowed. The log marginal likelihood is that within them, plus `log_share`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confinement {
    /// For each number, the name of its prior, or else of its operator.
    pub names: Vec<String>,
    /// Each number's new bounds.
    pub ranges: Vec<Interval>,
    /// The logarithm of the prior's probability within them.
    pub log_share: Estimate,
    /// The priors whose own far bulk holds more of the posterior than the chain's first region. The chain is now there.
    pub remote: Vec<String>,
}

impl Confinement {
    /// Adds a later confinement of the same chain, whose ranges lie within these.
    pub fn extend(&mut self, later: Self) {
        for (name, range) in later.names.into_iter().zip(later.ranges) {
            if let Some(earlier) = self.ranges.iter_mut().find(|earlier| earlier.slot == range.slot) {
                *earlier = range;
            } else {
                self.names.push(name);
                self.ranges.push(range);
            }
        }
        self.log_share = self.log_share + later.log_share;
        self.remote.extend(later.remote);
    }

    /// A warning for each prior in [`Self::remote`].
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.remote.iter().map(|name| {
            format!("`{name}` outweighs the data: the posterior lies in its bulk, which a chain from the start misses")
        })
    }
}

/// Narrows the bounds in a chain's model where its prior is too wide, after a pilot run of the chain's posterior.
///
/// If no prior is that wide, the chain stays as it is.
pub fn confine(chain: &mut Chain, prior: &[TermId], rng: &mut Rng) -> Result<Confinement, UnknownSpace> {
    narrow(chain, prior, rng, false)
}

/// The same for each number of either sign, such as a growth rate, with a range three times as wide as its pilot's.
///
/// A fast growth leaves a tree so little room that a chain without data cannot cross the prior.
pub fn confine_signed(chain: &mut Chain, prior: &[TermId], rng: &mut Rng) -> Result<Confinement, UnknownSpace> {
    narrow(chain, prior, rng, true)
}

fn narrow(chain: &mut Chain, prior: &[TermId], rng: &mut Rng, signed: bool) -> Result<Confinement, UnknownSpace> {
    let product = Product::new(chain.model(), chain.operators(), prior, &[])?;
    let wide: Vec<_> = product.blocks.values().filter_map(|block| Wide::new(&product, block, signed)).collect();
    let mut confinement = Confinement::default();
    if wide.is_empty() {
        return Ok(confinement);
    }
    let mut level = settle(chain, &product);
    for number in &wide {
        for mut rival in number.rivals(chain, &product) {
            let rival_level = settle(&mut rival, &product);
            let size = |chain: &Chain| chain.model().state()[number.slot];
            if rival_level > level && size(&rival) > WIDE * size(chain) {
                (*chain, level) = (rival, rival_level);
                confinement.remote.push(number.name(chain));
            }
        }
    }
    for (number, (lower, upper)) in wide.iter().zip(pilot(chain, &wide)) {
        let lower = if number.persists_at(chain, lower) { f64::NEG_INFINITY } else { lower };
        let (state, bounds) = (chain.model().state(), number.bounds);
        let (lower, upper) = (lower.max(bounds.0), upper.min(bounds.1));
        if number.law.mass(state, (lower, upper)) < 0.9 * number.law.mass(state, bounds) {
            confinement.names.push(number.name(chain));
            confinement.ranges.push(Interval { slot: number.slot, lower, upper });
        }
    }
    if !confinement.ranges.is_empty() {
        let whole = log_mass(chain.model(), chain.operators(), prior, &[], rng)?;
        for range in &confinement.ranges {
            chain.edit(|model| model.state_mut().restrict(range.slot, range.lower, range.upper));
        }
        confinement.log_share = log_mass(chain.model(), chain.operators(), prior, &[], rng)? - whole;
    }
    Ok(confinement)
}

/// A number whose prior reaches far beyond its present value, or lies mostly at sizes near nothing.
struct Wide {
    slot: Slot,
    bounds: (f64, f64),
    law: NumberLaw,
    term: Option<TermId>,
    margin: f64,
}

impl Wide {
    fn new(product: &Product, block: &Block, signed: bool) -> Option<Self> {
        let &Block::Number(slot) = block else { return None };
        let (state, bounds) = (product.model.state(), product.bounds(slot));
        let own = |factor: &Factor| Some((NumberLaw::of(&factor.term, slot, state)?, Some(factor.origin)));
        let flat = || Some((NumberLaw::flat(slot, state)?, product.flat.get(&slot).copied()));
        let (law, term) = product.readers(Variable::Number(slot)).find_map(own).or_else(flat)?;
        let [low, median, high] = [-2.5, 0.0, 2.5].map(|score| law.quantile(state, bounds, score));
        let size = if bounds.0 >= 0.0 && state[slot] > 0.0 { state[slot] } else { state[slot].abs().max(1.0) };
        let is_wide = high.max(-low) > WIDE * size || bounds.0 >= 0.0 && median - bounds.0 < 1e-12 * size;
        let (is_chosen, margin) = if signed { (bounds.0 < 0.0, 1.0) } else { (is_wide, MARGIN) };
        (is_chosen && matches!(law, NumberLaw::Prior(_))).then_some(Self { slot, bounds, law, term, margin })
    }

    /// Copies of a chain in which the number has leapt to its prior's median, if that is far above. Likelihoods level
    /// off out there, and the prior's mass can make up for their loss. A duration takes the trees along, once with the
    /// rates and once without.
    fn rivals(&self, chain: &mut Chain, product: &Product) -> Vec<Chain> {
        let state = chain.model().state();
        let factor = self.law.quantile(state, self.bounds, 0.0) / state[self.slot];
        let is_free = |slot: &Slot| product.blocks.contains_key(&Variable::Number(*slot));
        let powers: BTreeMap<_, _> = chain.model().time_powers().filter(|pair| is_free(&pair.0)).collect();
        let is_duration = powers.get(&self.slot) == Some(&1.0);
        let leap = |model: &mut Model, with_rates: bool| {
            let state = model.state_mut();
            let others = powers.iter().filter(|pair| with_rates && *pair.0 != self.slot);
            for (&slot, &power) in others.chain([(&self.slot, &1.0)]) {
                state.set_value(slot, state[slot] * factor.powf(power));
            }
            for block in product.blocks.values().filter(|_| is_duration) {
                let &Block::Tree(id, _) = block else { continue };
                state[id].internal_nodes().for_each(|node| state.set_height(id, node, state[id].height(node) * factor));
            }
            start::check(model).is_ok()
        };
        let manners = [true, false].into_iter().filter(|&with_rates| factor > WIDE && (is_duration || !with_rates));
        let rival = |with_rates| {
            let mut rival = chain.fork();
            rival.retune(1.0);
            rival.edit(|model| leap(model, with_rates)).then_some(rival)
        };
        manners.filter_map(rival).collect()
    }

    /// Whether the posterior of the number's logarithm has levelled off at a small value, rather than vanished.
    fn persists_at(&self, chain: &mut Chain, value: f64) -> bool {
        let size = |value: f64| (value - self.bounds.0).ln();
        let probe = |model: &mut Model| {
            let present = model.state()[self.slot];
            let [high, low] = [value, self.bounds.0 + (value - self.bounds.0) / MARGIN].map(|value| {
                model.state_mut().set_value(self.slot, value);
                let change = model.evaluate() + size(value) - size(present);
                model.finish(Verdict::Reject);
                change
            });
            low > -15.0 && low > high - 1.0
        };
        self.bounds.0 >= 0.0 && chain.edit(probe)
    }

    fn name(&self, chain: &Chain) -> String {
        let operator = || name_of_mover(chain.model().state(), chain.operators(), self.slot);
        self.term.map_or_else(operator, |term| chain.model().name(term)).to_owned()
    }

    /// A range around some values, wider on each side by a factor, or for sizes by their own span if that is more.
    fn around(&self, values: &[f64], margin: f64) -> (f64, f64) {
        let (least, most) = values.iter().fold((f64::MAX, f64::MIN), |(least, most), &x| (least.min(x), most.max(x)));
        if self.bounds.0 < 0.0 {
            return (least - margin * (most - least), most + margin * (most - least));
        }
        let (origin, factor) = (self.bounds.0, margin.max((most - self.bounds.0) / (least - self.bounds.0)));
        (origin + (least - origin) / factor, origin + (most - origin) * factor)
    }
}

/// Runs a burn-in, and returns the mean log posterior of the logarithms of the numbers and of the gaps between nodes.
/// Regions of the posterior are about equally wide in those, so this ranks them by their mass.
fn settle(chain: &mut Chain, product: &Product) -> f64 {
    (0..CYCLES / 2).for_each(|_| chain.cycle());
    let level = |_| {
        chain.cycle();
        let state = chain.model().state();
        let log_size = |block: &Block| match *block {
            Block::Number(slot) => state[slot].abs().max(f64::MIN_POSITIVE).ln(),
            Block::Tree(id, _) => {
                state[id].internal_nodes().map(|node| (state[id].height(node) - state[id].floor(node)).ln()).sum()
            }
            _ => 0.0,
        };
        chain.model().log_posterior() + product.blocks.values().map(log_size).sum::<f64>()
    };
    (0..CYCLES / 2).map(level).sum::<f64>() / (CYCLES / 2) as f64
}

/// Runs the posterior until a stretch of it stays near the one before, and returns a range around both for each number.
/// One that has not come to rest keeps its bounds.
fn pilot(chain: &mut Chain, wide: &[Wide]) -> Vec<(f64, f64)> {
    let mut stretch = |cycles: usize| {
        let mut series = vec![Vec::new(); wide.len()];
        for _ in 0..cycles {
            chain.cycle();
            series.iter_mut().zip(wide).for_each(|(values, number)| values.push(chain.model().state()[number.slot]));
        }
        series
    };
    let (mut before, mut ranges) = (stretch(CYCLES), Vec::new());
    for doublings in 0..4 {
        let after = stretch(CYCLES << doublings);
        let range = |((number, before), after): ((&Wide, &Vec<f64>), &Vec<f64>)| {
            let near = |some: &[f64], others: &[f64]| {
                let (lower, upper) = number.around(some, number.margin.sqrt());
                others.iter().all(|x| lower < *x && *x < upper)
            };
            // Beyond the margin above lies next to none of the posterior, but most of a flat prior.
            let all = [&before[..], after].concat();
            let (most, (lower, upper)) =
                (all.iter().copied().fold(f64::MIN, f64::max), number.around(&all, number.margin));
            let upper = if number.bounds.0 < 0.0 { upper } else { number.around(&[most], MARGIN).1 };
            (near(before, after) && near(after, before)).then_some((lower, upper))
        };
        ranges = wide.iter().zip(&before).zip(&after).map(range).collect();
        if ranges.iter().all(Option::is_some) {
            break;
        }
        before = after;
    }
    ranges.into_iter().zip(wide).map(|(range, number)| range.unwrap_or(number.bounds)).collect()
}
