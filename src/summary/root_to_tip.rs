//! Regression of each tip's distance from the root on its date (Rambaut et al. 2016, Virus Evolution 2:vew007).

mod distances;
mod joining;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::joining::{Branch, place_of_least};
use crate::data::patterns::Patterns;

/// The line through the tips, for the root that fits it best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    /// Substitutions per site and unit of time.
    pub slope: f64,
    /// The date at which the line reaches distance zero, if it rises.
    pub root_date: Option<f64>,
    /// The share of the distances' variance that the line explains.
    pub r_squared: f64,
    /// The tips that have any unambiguous letter, in the order of the rows.
    pub tips: Vec<Tip>,
}

/// One point of the regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    /// The taxon's name.
    pub name: String,
    /// Its date.
    pub date: f64,
    /// Substitutions per site from the root.
    pub distance: f64,
    /// The distance less the line's.
    pub residual: f64,
}

/// The regression for partitions whose rows are in the order of `dates`, which run forwards: negate heights.
///
/// There is none for fewer than three tips, for a single date, or for sequences that do not differ.
pub fn regress(partitions: &[&Patterns], dates: &[f64]) -> Option<Regression> {
    let folded: Vec<_> = partitions.iter().map(|patterns| patterns.folded()).collect();
    let partitions = &folded.iter().map(AsRef::as_ref).collect::<Vec<&Patterns>>();
    let has_data = |&taxon: &usize| partitions.iter().flat_map(|it| &it.rows()[taxon]).any(|set| set.is_power_of_two());
    let taxa: Vec<_> = (0..dates.len()).filter(has_data).collect();
    if taxa.len() < 3 || taxa.iter().all(|&taxon| dates[taxon] == dates[taxa[0]]) {
        return None;
    }
    let mean_date = taxa.iter().map(|&taxon| dates[taxon]).sum::<f64>() / taxa.len() as f64;
    let times: Vec<_> = taxa.iter().map(|&taxon| dates[taxon] - mean_date).collect();
    let branches = joining::join(distances::between(partitions, &taxa));
    if branches.iter().all(|branch| branch.length == 0.0) {
        return None;
    }
    let distances = distances_from(&branches, best_root(&branches, &times));
    let mean = distances[..taxa.len()].iter().sum::<f64>() / taxa.len() as f64;
    let sums = times
        .iter()
        .zip(&distances)
        .fold(Sums::default(), |sums, (&time, distance)| sums.plus(1.0, Sums::tip(time).moved(distance - mean)));
    // A root can leave every tip equally far, but for rounding.
    let is_level = sums.squares <= (1e-9 * mean).powi(2) * sums.count;
    let slope = if is_level { 0.0 } else { sums.products / sums.time_squares };
    let tips = taxa.iter().zip(&times).zip(distances).map(|((&taxon, time), distance)| Tip {
        name: partitions[0].taxa()[taxon].clone(),
        date: dates[taxon],
        distance,
        residual: distance - mean - slope * time,
    });
    Some(Regression {
        slope,
        root_date: (slope > 0.0).then(|| mean_date - mean / slope),
        r_squared: if is_level { 0.0 } else { (slope * sums.products / sums.squares).min(1.0) },
        tips: tips.collect(),
    })
}

/// Sums over some tips of their centred times, and of their distances from one point.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    times: f64,
    time_squares: f64,
    distances: f64,
    squares: f64,
    products: f64,
}

impl Sums {
    fn tip(time: f64) -> Self {
        Self { count: 1.0, times: time, time_squares: time * time, ..Self::default() }
    }

    /// From a point that is further from each tip by `step`.
    fn moved(self, step: f64) -> Self {
        Self {
            distances: self.distances + step * self.count,
            squares: self.squares + step * (2.0 * self.distances + step * self.count),
            products: self.products + step * self.times,
            ..self
        }
    }

    fn plus(self, sign: f64, other: Self) -> Self {
        Self {
            count: self.count + sign * other.count,
            times: self.times + sign * other.times,
            time_squares: self.time_squares + sign * other.time_squares,
            distances: self.distances + sign * other.distances,
            squares: self.squares + sign * other.squares,
            products: self.products + sign * other.products,
        }
    }

    /// The residual sum of squares, if these are all the tips.
    fn residual(self) -> f64 {
        self.squares - self.distances.powi(2) / self.count - self.products.powi(2) / self.time_squares
    }
}

/// The node, and the distance up its branch, of the root with the least residual sum of squares.
fn best_root(branches: &[Branch], times: &[f64]) -> (usize, f64) {
    let mut sums: Vec<_> = times.iter().map(|&time| Sums::tip(time)).collect();
    sums.resize(branches.len() + 1, Sums::default());
    for (node, &Branch { parent, length }) in branches.iter().enumerate() {
        sums[parent] = sums[parent].plus(1.0, sums[node].moved(length));
    }
    // On the way down, each node's sums grow from those of the tips below it to those of all.
    let mut fits = vec![(0.0, 0.0); branches.len()];
    for (node, &Branch { parent, length }) in branches.iter().enumerate().rev() {
        let (below, above) = (sums[node], sums[parent].plus(-1.0, sums[node].moved(length)));
        let at = |share: f64| below.moved(share * length).plus(1.0, above.moved((1.0 - share) * length));
        // Along a branch the residual is a parabola, which three points fix.
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|share| at(share).residual());
        let share = match low - 2.0 * middle + high {
            bend if bend > 0.0 => (0.5 + (low - high) / (4.0 * bend)).clamp(0.0, 1.0),
            _ => f64::from(high < low),
        };
        (fits[node], sums[node]) = ((at(share).residual(), share * length), at(0.0));
    }
    let node = place_of_least(fits.iter().map(|fit| fit.0));
    (node, fits[node].1)
}

/// Each node's distance from the point at `rise` above the node `start`.
fn distances_from(branches: &[Branch], (start, rise): (usize, f64)) -> Vec<f64> {
    let mut distances = vec![f64::NAN; branches.len() + 1];
    let (mut node, mut climbed) = (start, -rise);
    while let Some(branch) = branches.get(node) {
        (node, climbed) = (branch.parent, climbed + branch.length);
        distances[node] = climbed;
    }
    distances[start] = rise;
    for (node, branch) in branches.iter().enumerate().rev() {
        if distances[node].is_nan() {
            distances[node] = distances[branch.parent] + branch.length;
        }
    }
    distances
}
