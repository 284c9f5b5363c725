//! Cuts a prior that is too wide for any path down to a generous range around the posterior.

use super::numbers::NumberLaw;
use super::product::{Block, Factor, Product};
use super::{Variable, log_mass};
use crate::evidence::Estimate;
use crate::model::{Slot, TermId};
use crate::sampler::{Chain, Interval, Operator, Rng, Space, UnknownSpace};

/// The cycles in the pilot's first stretches.
const CYCLES: usize = 300;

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
}

/// Narrows the bounds in a chain's model where its prior is too wide, after a pilot run of the chain's posterior.
///
/// If no prior is that wide, the chain stays as it is.
pub fn confine(chain: &mut Chain, prior: &[TermId], rng: &mut Rng) -> Result<Confinement, UnknownSpace> {
    let product = Product::new(chain.model(), chain.operators(), prior, &[])?;
    let wide: Vec<_> = product.blocks.values().filter_map(|block| Wide::new(&product, block)).collect();
    let mut confinement = Confinement::default();
    if wide.is_empty() {
        return Ok(confinement);
    }
    for (number, (lower, upper)) in wide.iter().zip(pilot(chain, &wide)) {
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
}

impl Wide {
    fn new(product: &Product, block: &Block) -> Option<Self> {
        let &Block::Number(slot) = block else { return None };
        let (state, bounds) = (product.model.state(), product.bounds(slot));
        let own = |factor: &Factor| Some((NumberLaw::of(&factor.term, slot, state)?, Some(factor.origin)));
        let flat = || Some((NumberLaw::flat(slot, state)?, product.flat.get(&slot).copied()));
        let (law, term) = product.readers(Variable::Number(slot)).find_map(own).or_else(flat)?;
        let [low, median, high] = [-2.5, 0.0, 2.5].map(|score| law.quantile(state, bounds, score));
        let size = if bounds.0 >= 0.0 && state[slot] > 0.0 { state[slot] } else { state[slot].abs().max(1.0) };
        let is_wide = high.max(-low) > 1e5 * size || bounds.0 >= 0.0 && median - bounds.0 < 1e-12 * size;
        (is_wide && matches!(law, NumberLaw::Prior(_))).then_some(Self { slot, bounds, law, term })
    }

    fn name(&self, chain: &Chain) -> String {
        let moves = |operator: &&Operator| {
            Space::new(chain.model().state(), std::slice::from_ref(operator)).moves_slot(self.slot)
        };
        let operator = || chain.operators().iter().find(moves).map_or("", |operator| &operator.name);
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
    stretch(CYCLES);
    let (mut before, mut ranges) = (stretch(CYCLES), Vec::new());
    for doublings in 0..4 {
        let after = stretch(CYCLES << doublings);
        let range = |((number, before), after): ((&Wide, &Vec<f64>), &Vec<f64>)| {
            let near = |some: &[f64], others: &[f64]| {
                let (lower, upper) = number.around(some, MARGIN.sqrt());
                others.iter().all(|x| lower < *x && *x < upper)
            };
            (near(before, after) && near(after, before)).then(|| number.around(&[&before[..], after].concat(), MARGIN))
        };
        ranges = wide.iter().zip(&before).zip(&after).map(range).collect();
        if ranges.iter().all(Option::is_some) {
            break;
        }
        before = after;
    }
    ranges.into_iter().zip(wide).map(|(range, number)| range.unwrap_or(number.bounds)).collect()
}
