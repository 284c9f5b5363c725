//! Partitioning around medoids: Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 2.

use nalgebra::DMatrix;

/// For each point, the rank of its nearest medoid, and its distances from that and from the next.
fn nearest(distances: &DMatrix<f64>, medoids: &[usize]) -> Vec<(usize, f64, f64)> {
    let of_point = |point: usize| {
        medoids.iter().enumerate().fold(
            (0, f64::MAX, f64::MAX),
            |(own, first, second), (rank, &medoid)| match distances[(point, medoid)] {
                distance if distance < first => (rank, distance, first),
                distance => (own, first, second.min(distance)),
            },
        )
    };
    (0..distances.nrows()).map(of_point).collect()
}

/// Each point's cluster. Medoids are added, and then swapped, where they most lower the sum of distances.
pub(super) fn clusters(distances: &DMatrix<f64>, count: usize) -> Vec<usize> {
    let (points, mut medoids) = (0..distances.nrows(), Vec::new());
    loop {
        let near = nearest(distances, &medoids);
        let mut best = (f64::INFINITY, 0, 0);
        let mut losses = vec![0.0; medoids.len()];
        for candidate in points.clone() {
            // One pass gives the sum with the candidate, and what dropping each medoid would add to it.
            losses.fill(0.0);
            let mut sum = 0.0;
            for (&distance, &(own, first, second)) in distances.column(candidate).as_slice().iter().zip(&near) {
                sum += distance.min(first);
                losses.get_mut(own).into_iter().for_each(|loss| *loss += distance.min(second) - distance.min(first));
            }
            let swap = losses.iter().copied().zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
            let (loss, place) = swap.filter(|_| medoids.len() == count).unwrap_or((0.0, medoids.len()));
            if sum + loss < best.0 {
                best = (sum + loss, candidate, place);
            }
        }
        let (sum, candidate, place) = best;
        match medoids.get_mut(place) {
            None => medoids.push(candidate),
            Some(medoid) if sum < (1.0 - 1e-12) * near.iter().map(|it| it.1).sum::<f64>() => *medoid = candidate,
            Some(_) => return near.into_iter().map(|it| it.0).collect(),
        }
    }
}

/// The logarithm of the distances within each of some clusters, over its size, in all.
pub(super) fn log_spread(distances: &DMatrix<f64>, count: usize) -> f64 {
    let (own, mut sums, mut sizes) = (clusters(distances, count), vec![0.0; count], vec![0.0; count]);
    for (point, &cluster) in own.iter().enumerate() {
        sizes[cluster] += 1.0;
        sums[cluster] +=
            (0..point).filter(|&other| own[other] == cluster).map(|other| distances[(other, point)]).sum::<f64>();
    }
    sums.iter().zip(sizes).map(|(sum, size)| sum / f64::max(size, 1.0)).sum::<f64>().max(f64::MIN_POSITIVE).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_mends_the_first_choice() {
        // The first medoid is the middle point, which belongs in neither best pair.
        let places: [f64; 7] = [0.0, 1.0, 2.0, 5.5, 10.0, 11.0, 12.0];
        let distances = DMatrix::from_fn(7, 7, |row, column| (places[row] - places[column]).abs());
        let own = clusters(&distances, 2);
        assert!(own[..4].iter().all(|&it| it == own[0]) && own[4..].iter().all(|&it| it != own[0]));
        assert!((log_spread(&distances, 2) - f64::ln(17.5 / 4.0 + 4.0 / 3.0)).abs() < 1e-12);
    }
}
