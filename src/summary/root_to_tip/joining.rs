//! Neighbour joining (Saitou and Nei 1987, Molecular Biology and Evolution 4:406), which assumes no clock.

/// The way from a node towards an arbitrary top.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Branch {
    pub(super) parent: usize,
    pub(super) length: f64,
}

/// A branch for each node but the last, from a lower triangle of distances. Tips come first, and parents after children.
pub(super) fn join(mut rows: Vec<Vec<f64>>) -> Vec<Branch> {
    let tips = rows.len();
    let (mut nodes, mut branches) = (Vec::from_iter(0..tips), vec![Branch::default(); 2 * tips - 2]);
    let between = |rows: &[Vec<f64>], a: usize, b: usize| if a == b { 0.0 } else { rows[a.max(b)][a.min(b)] };
    let mut sums: Vec<f64> = (0..tips).map(|a| (0..tips).map(|b| between(&rows, a, b)).sum()).collect();
    for parent in tips..2 * tips - 1 {
        let means: Vec<_> = sums.iter().map(|sum| sum / (rows.len() - 2).max(1) as f64).collect();
        let (a, b) = neighbours(&rows, &means);
        // A negative length is given to the other branch, which keeps the pair's distance.
        let (apart, whole) = (rows[a][b], rows[a][b].max(0.0));
        let length = ((apart + means[a] - means[b]) / 2.0).clamp(0.0, whole);
        branches[nodes[a]] = Branch { parent, length };
        branches[nodes[b]] = Branch { parent, length: whole - length };
        // The parent takes the place of `b`, and the last node that of `a`.
        (nodes[b], sums[b]) = (parent, 0.0);
        for other in (0..rows.len()).filter(|&other| other != a && other != b) {
            let both = between(&rows, a, other) + between(&rows, b, other);
            let distance = (both - apart) / 2.0;
            rows[b.max(other)][b.min(other)] = distance;
            sums[other] += distance - both;
            sums[b] += distance;
        }
        nodes.swap_remove(a);
        sums.swap_remove(a);
        let last = rows.pop().unwrap_or_default();
        for (other, &distance) in last.iter().enumerate().filter(|&(other, _)| other != a && a < last.len()) {
            rows[a.max(other)][a.min(other)] = distance;
        }
    }
    branches
}

/// The pair with the least distance less both means, the later one first.
fn neighbours(rows: &[Vec<f64>], means: &[f64]) -> (usize, usize) {
    const LANES: usize = 8;
    // The search takes nearly all the time. Independent minima, without their places, let it use vectors.
    let least = |row: &[f64]| {
        let (chunks, rest) = row.as_chunks::<LANES>();
        let mut lanes = [f64::INFINITY; LANES];
        for (distances, means) in chunks.iter().zip(means.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                let value = distances[lane] - means[lane];
                lanes[lane] = if value < lanes[lane] { value } else { lanes[lane] };
            }
        }
        let rest = rest.iter().zip(&means[row.len() - rest.len()..]).map(|(distance, mean)| distance - mean);
        rest.chain(lanes).fold(f64::INFINITY, f64::min)
    };
    let a = place_of_least(rows.iter().zip(means).map(|(row, mean)| least(row) - mean));
    (a, place_of_least(rows[a].iter().zip(means).map(|(distance, mean)| distance - mean)))
}

pub(super) fn place_of_least(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}
