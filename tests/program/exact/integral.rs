//! Quasi-Monte Carlo integration over all trees of a few tips, and over some positive numbers.

use super::Case;

const POINTS: u32 = 40_000;

/// What the likelihood reads besides the tree.
pub struct Point {
    pub rate: f64,
    pub frequencies: [f64; 4],
}

/// A tree. Its joins are numbered after the tips, in order of height.
#[derive(Clone)]
pub struct Genealogy {
    heights: Vec<f64>,
    joins: Vec<[usize; 2]>,
}

/// Every order in which some lineages can join. The first join gets the number `next`.
fn orders(lineages: &[usize], next: usize) -> Vec<Vec<[usize; 2]>> {
    let mut all = if lineages.len() == 1 { vec![vec![]] } else { vec![] };
    for (place, &left) in lineages.iter().enumerate() {
        for &right in &lineages[place + 1..] {
            let rest: Vec<_> =
                lineages.iter().copied().filter(|&node| node != left && node != right).chain([next]).collect();
            all.extend(orders(&rest, next + 1).into_iter().map(|order| [vec![[left, right]], order].concat()));
        }
    }
    all
}

impl Genealogy {
    fn tips(&self) -> usize {
        self.joins.len() + 1
    }

    /// Each branch's ends.
    fn branches(&self) -> impl Iterator<Item = (f64, f64)> {
        let tops = self.joins.iter().zip(&self.heights[self.tips()..]);
        tops.flat_map(|(children, &top)| children.map(|child| (self.heights[child], top)))
    }

    /// The height at which the first two tips join, if they form a clade.
    pub fn first_pair(&self) -> Option<f64> {
        self.joins.iter().position(|join| *join == [0, 1]).map(|join| self.heights[self.tips() + join])
    }

    /// Each two branches could have joined for as long as they were side by side.
    pub fn coalescent(&self, size: f64, growth: f64) -> f64 {
        let intensity = |time: f64| if growth == 0.0 { time } else { (growth * time).exp_m1() / growth } / size;
        let mut log: f64 = self.heights[self.tips()..].iter().map(|height| growth * height - size.ln()).sum();
        for (index, first) in self.branches().enumerate() {
            for (from, to) in
                self.branches().skip(index + 1).map(|second| (first.0.max(second.0), first.1.min(second.1)))
            {
                log -= if from < to { intensity(to) - intensity(from) } else { 0.0 };
            }
        }
        // An intensity that overflows leaves no density.
        log.exp().max(0.0)
    }

    pub fn yule(&self, birth: f64) -> f64 {
        birth.powi(self.joins.len() as i32) * (-birth * self.branches().map(|(from, to)| to - from).sum::<f64>()).exp()
    }

    /// Under F81, a branch keeps a state, or else draws a new one from the frequencies.
    fn likelihood(&self, columns: &[(&str, usize)], Point { rate, frequencies }: &Point) -> f64 {
        let pace = rate / (1.0 - frequencies.iter().map(|share| share * share).sum::<f64>());
        let kept: Vec<_> = self.branches().map(|(from, to)| (-pace * (to - from)).exp()).collect();
        let mean = |below: [f64; 4]| below.iter().zip(frequencies).map(|(chance, share)| chance * share).sum::<f64>();
        let site = |column: &str| {
            let mut below = [[1.0; 4]; 7];
            column
                .bytes()
                .zip(&mut below)
                .for_each(|(letter, tip)| *tip = b"ACGT".map(|state| f64::from(state == letter)));
            for (branch, &child) in self.joins.as_flattened().iter().enumerate() {
                let (own, drawn) = (below[child], (1.0 - kept[branch]) * mean(below[child]));
                (0..4).for_each(|state| below[self.tips() + branch / 2][state] *= kept[branch] * own[state] + drawn);
            }
            mean(below[self.heights.len() - 1])
        };
        columns.iter().map(|&(column, count)| site(column).powi(count as i32)).product()
    }
}

/// A coordinate of a point of Halton's sequence.
fn halton(index: u32, base: u32) -> f64 {
    if index == 0 { 0.0 } else { (f64::from(index % base) + halton(index / base, base)) / f64::from(base) }
}

pub fn log_marginal_likelihood(case: &Case) -> f64 {
    let (tips, mut joint, mut prior) = (case.heights.len(), 0.0, 0.0);
    for joins in orders(&(0..tips).collect::<Vec<_>>(), tips) {
        let mut tree = Genealogy { heights: case.heights.to_vec(), joins };
        for index in 1..=POINTS {
            let (mut bases, mut volume) = ([2, 3, 5, 7, 11, 13].into_iter(), 1.0 / f64::from(POINTS));
            let mut next = || {
                let share = halton(index, bases.next().unwrap());
                volume /= (1.0 - share).powi(2);
                share / (1.0 - share)
            };
            tree.heights.truncate(tips);
            let mut height = 0.0;
            for &[left, right] in &tree.joins {
                height = tree.heights[left].max(tree.heights[right]).max(height) + next();
                tree.heights.push(height);
            }
            let mut point = Point { rate: 0.1, frequencies: [0.25; 4] };
            let density = (case.density)(&mut point, &tree, &mut next);
            prior += volume * density;
            joint += if density > 0.0 { volume * density * tree.likelihood(case.columns, &point) } else { 0.0 };
        }
    }
    joint.ln() - case.mass.unwrap_or(prior).ln()
}
