//! Divides Yule's prior by its marginal density of some clades' ages, so that their calibrations take its place.
//!
//! Heled and Drummond (2012), Systematic Biology 61:138, and (2015), 64:369. The constant factors are BEAST's.

use statrs::function::factorial::ln_factorial;

use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::Tree;
use crate::likelihood::math::log_power;
use crate::model::{CladeId, Density, Inputs, Slot, Source, TreeId, log_sum};

/// Beyond this age times the birth rate, the correction and Yule's density cancel to nothing but their rounding.
const OLDEST: f64 = 1e9;

/// Which marginal density is divided out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marginal {
    /// That over all trees with the clades.
    Exact,
    /// One that treats the clades as independent.
    Approximate,
    /// That over the trees with the same ranked topology.
    Ranked,
}

/// Why some calibrated clades have no correction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CalibrationError {
    /// Two of them cannot both be clades, or are the same.
    #[error("two calibrated sets of taxa are equal, or overlap without one holding the other")]
    Overlap,
    /// A stem among several points.
    #[error("the exact correction can calibrate a clade's parent only if that is the only point")]
    Stem,
    /// The stem of the whole tree.
    #[error("the clade of all taxa has no parent to calibrate")]
    AboveRoot,
}

#[derive(Clone, Debug)]
struct Point {
    clade: CladeId,
    /// Whether the age is that of the clade's parent.
    is_stem: bool,
    tips: usize,
    /// The place of the smallest calibrated clade around it.
    around: Option<usize>,
}

/// The reciprocal of that marginal density.
#[derive(Clone, Debug)]
pub struct YuleCorrection {
    tree: TreeId,
    rate: Slot,
    marginal: Marginal,
    /// Smaller clades first.
    points: Vec<Point>,
    /// The points' ages times the birth rate, and the log marginal density of those products.
    latest: Saved<(Vec<f64>, f64)>,
    ages: Vec<f64>,
}

impl YuleCorrection {
    /// The correction at a birth rate, for one clade or more, each with whether its parent is meant.
    pub fn new(
        inputs: &Inputs,
        rate: Slot,
        marginal: Marginal,
        mut clades: Vec<(CladeId, bool)>,
    ) -> Result<Self, CalibrationError> {
        clades.sort_by_key(|&(clade, _)| inputs[clade].tips().len());
        let (tree, mut points) = (inputs[clades[0].0].tree, Vec::new());
        for (place, &(clade, is_stem)) in clades.iter().enumerate() {
            let (tips, mut around) = (inputs[clade].tips(), None);
            for (other, larger) in clades.iter().map(|pair| inputs[pair.0].tips()).enumerate().skip(place + 1) {
                match tips.iter().filter(|tip| larger.binary_search(tip).is_ok()).count() {
                    0 => {}
                    shared if shared == tips.len() && shared < larger.len() => _ = around.get_or_insert(other),
                    _ => return Err(CalibrationError::Overlap),
                }
            }
            if is_stem && tips.len() == inputs.state[tree].tip_count() {
                return Err(CalibrationError::AboveRoot);
            } else if is_stem && marginal == Marginal::Exact && clades.len() > 1 {
                return Err(CalibrationError::Stem);
            }
            points.push(Point { clade, is_stem, tips: tips.len(), around });
        }
        Ok(Self { tree, rate, marginal, points, latest: Saved::default(), ages: Vec::new() })
    }

    /// The points directly inside one, or inside none.
    fn within(&self, place: Option<usize>) -> impl Iterator<Item = (&Point, f64)> {
        self.points.iter().zip(self.ages.iter().copied()).filter(move |pair| pair.0.around == place)
    }

    fn exact(&self, tips: usize) -> f64 {
        // The age of the largest clade counts once more for the join above it.
        let decay = |point: &Point, age: f64| if point.tips < tips && !point.is_stem { 3.0 * age } else { 2.0 * age };
        match (&self.points[..], &self.ages[..]) {
            ([point], &[age]) => {
                log_power(born(0.0, age), (point.tips + usize::from(point.is_stem) - 2) as f64) - decay(point, age)
            }
            ([inner, outer], &[young, old]) if inner.around.is_some() => {
                // The other m tips join on either side of the inner clade's age. This is the sum over their numbers.
                let (m, all, late) =
                    ((outer.tips - inner.tips) as f64, born(0.0, old), born(young, old) / born(0.0, old));
                let orders = 1.0 + 2.0 * (m - 1.0) * late + 0.5 * (m - 1.0) * (m - 2.0) * late * late;
                log_power(born(0.0, young), inner.tips as f64 - 2.0) + (m - 1.0) * all.ln() + orders.ln()
                    - young
                    - decay(outer, old)
            }
            _ => {
                let oldest = self.ages.iter().copied().fold(0.0, f64::max);
                let clades = self.points.iter().zip(&self.ages).enumerate();
                let clades = clades.map(|(place, (point, &age))| self.joins(Some(place), point.tips, age) - age);
                let has_root = self.points.last().is_some_and(|point| point.tips == tips);
                ln_factorial(tips as u64)
                    + clades.sum::<f64>()
                    + if has_root { -oldest } else { self.joins(None, tips, 0.0) }
            }
        }
    }

    /// The log integral over all ways in which the members of a clade of some age, or those of the whole tree, can join.
    ///
    /// Each entry of `ways` is for a number of lineages, and includes their choices of pairs down to one lineage.
    fn joins(&self, place: Option<usize>, tips: usize, age: f64) -> f64 {
        let mut inner: Vec<_> = self.within(place).collect();
        inner.sort_by(|a, b| a.1.total_cmp(&b.1));
        let log_pairs = |count: usize| ((count * count.saturating_sub(1) / 2).max(1) as f64).ln();
        let spread = |joins: usize, mass: f64| log_power(mass, joins as f64) - ln_factorial(joins as u64);
        let loose = tips - inner.iter().map(|pair| pair.0.tips).sum::<usize>();
        let (mut ways, mut now) = (vec![(loose, (2..=loose).map(log_pairs).sum::<f64>())], 0.0);
        for (_, arrival) in inner {
            let most = ways[ways.len() - 1].0;
            let spreads: Vec<_> = (0..=most).map(|joins| spread(joins, born(now, arrival))).collect();
            let left = |left: usize| {
                let sum = log_sum(ways.iter().filter(|way| way.0 >= left).map(|way| way.1 + spreads[way.0 - left]));
                (left + 1, sum + log_pairs(left + 1))
            };
            (ways, now) = ((most.min(1)..=most).map(left).collect(), arrival);
        }
        log_sum(ways.iter().filter(|way| way.0 >= 2).map(|&(count, way)| match place {
            Some(_) => way + spread(count - 2, born(now, age)),
            // The root's height counts twice in Yule's density.
            None => way + spread(count, (-now).exp()),
        }))
    }

    fn approximate(&self) -> f64 {
        let (mut sum, mut oldest) = (0.0, (0.0, false));
        for (place, (point, &age)) in self.points.iter().zip(&self.ages).enumerate() {
            let nodes = |point: &Point| (point.tips + usize::from(point.is_stem)) as f64 - 1.0;
            let free = nodes(point) - 1.0 - self.within(Some(place)).map(|pair| nodes(pair.0)).sum::<f64>();
            sum += log_power(born(0.0, age), free.max(0.0)) - age;
            if age > oldest.0 {
                oldest = (age, point.is_stem);
            }
        }
        if oldest.1 { sum } else { sum - oldest.0 }
    }

    fn ranked(&self, tree: &Tree, rate: f64) -> f64 {
        let (mut ages, mut counts) = (self.ages.clone(), vec![0; self.ages.len() + 1]);
        ages.sort_by(f64::total_cmp);
        for age in tree.internal_nodes().map(|node| rate * tree.height(node)) {
            let level = ages.partition_point(|&limit| limit < age);
            counts[level] += u64::from(ages.get(level) != Some(&age));
        }
        let (mut sum, mut now, above) = (0.0, 0.0, counts[ages.len()] + 1);
        for (age, count) in ages.into_iter().zip(counts) {
            sum += log_power(born(now, age), count as f64) - ln_factorial(count) - age;
            now = age;
        }
        sum - above as f64 * now - ln_factorial(above)
    }
}

/// The probability that a unit exponential age lies between two others.
fn born(young: f64, old: f64) -> f64 {
    -(-young).exp() * (young - old).exp_m1()
}

impl Density for YuleCorrection {
    fn sources(&self) -> Vec<Source> {
        let clades = self.points.iter().map(|point| Source::Clade(point.clade));
        clades.chain(Source::on_tree(self.tree, [self.rate])).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (tree, rate) = (&inputs.state[self.tree], inputs.state[self.rate]);
        if !self.points.iter().all(|point| inputs[point.clade].is_monophyletic()) {
            return f64::NEG_INFINITY;
        }
        self.ages.clear();
        let nodes = self.points.iter().map(|point| inputs[point.clade].node(&inputs.state, point.is_stem));
        self.ages.extend(nodes.map(|node| rate * tree.height(node)));
        if self.ages.iter().any(|&age| age > OLDEST) {
            return f64::NEG_INFINITY;
        }
        let log_marginal = match self.marginal {
            Marginal::Ranked => self.ranked(tree, rate),
            _ if !afresh && self.latest.0 == self.ages => self.latest.1,
            marginal => {
                let value = if marginal == Marginal::Exact { self.exact(tree.tip_count()) } else { self.approximate() };
                let latest = self.latest.overwrite();
                latest.0.clone_from(&self.ages);
                latest.1 = value;
                value
            }
        };
        -log_marginal - self.points.len() as f64 * rate.ln()
    }

    fn finish(&mut self, verdict: Verdict) {
        self.latest.finish(verdict);
    }
}
