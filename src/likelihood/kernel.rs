//! The arithmetic of pruning, written once for every instruction set.
//!
//! A message holds one row for each class; a row holds each category's states in turn. A vector covers the states of
//! one category of nucleotides, or of two, or four cells of other data. The
//! vector's width depends on the model and never on the processor, so sums keep their order.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f64x4, f64x8, prelude::*};

use super::classes::Class;
use super::math;
use super::process::{Category, LANES};
use super::spectrum::Spectrum;
use crate::data::alignment::STATES;

const LINE: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; LINE]);

/// Numbers that start on a cache line.
#[derive(Clone, Debug, Default)]
pub(super) struct Aligned(Vec<Line>);

impl Aligned {
    /// Makes room for at least this many numbers.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        if self.0.len() * LINE < count {
            self.0.resize(count.div_ceil(LINE), Line::zeroed());
        }
    }
}

impl std::ops::Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// The layout of a row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    /// Its entries: categories times states.
    pub width: usize,
    /// Those before a last category of invariant sites. Its entries stay at zero or one, and are never rescaled,
    /// since on a large constant subtree they would hide the others' underflow.
    pub varying: usize,
}

/// Calls a kernel with the widest vector that divides a row, and with the usual row widths as constants.
macro_rules! by_width {
    ($kernel:ident($simd:expr, $row:expr, $($argument:expr),*)) => {
        match $row {
            Row { width: 4, varying: 4 } => $kernel::<S, f64x4<S>>($simd, Row { width: 4, varying: 4 }, $($argument),*),
            Row { width: 16, varying: 16 } => $kernel::<S, f64x8<S>>($simd, Row { width: 16, varying: 16 }, $($argument),*),
            Row { width: 20, varying: 16 } => $kernel::<S, f64x4<S>>($simd, Row { width: 20, varying: 16 }, $($argument),*),
            row if (row.width | row.varying) % 8 == 0 => $kernel::<S, f64x8<S>>($simd, row, $($argument),*),
            row => $kernel::<S, f64x4<S>>($simd, row, $($argument),*),
        }
    };
}

/// Writes each branch's transition probabilities as four rows, one for each diagonal of all categories' matrices.
#[inline(always)]
pub(super) fn transitions<S: Simd>(
    simd: S,
    spectrum: &Spectrum,
    categories: &[Category],
    lengths: impl Iterator<Item = f64>,
    decays: &mut Vec<[f64; STATES - 1]>,
    matrices: &mut [f64],
) {
    decays.clear();
    for length in lengths {
        for category in categories {
            decays.push(spectrum.values.map(|value| value * category.rate * length));
        }
    }
    for decay in decays.as_flattened_mut() {
        *decay = math::exp_m1(*decay);
    }
    let width = categories.len() * STATES;
    for (matrix, decays) in matrices.chunks_exact_mut(STATES * width).zip(decays.chunks_exact(categories.len())) {
        for (category, decay) in decays.iter().enumerate() {
            for diagonal in 0..STATES {
                let mut sum = f64x4::splat(simd, if diagonal == 0 { 1.0 } else { 0.0 });
                for (projection, &decay) in spectrum.projections.iter().zip(decay) {
                    sum = f64x4::load_array(simd, projection[diagonal]).mul_add(decay, sum);
                }
                sum.max(0.0).store_slice(&mut matrix[diagonal * width + category * STATES..][..STATES]);
            }
        }
    }
}

/// Multiplies two children's rows and sends the product up a branch, for each class.
///
/// Returns a number that no row's largest varying entry is below.
#[inline(always)]
pub(super) fn send<S: Simd>(
    simd: S,
    row: Row,
    matrix: &[f64],
    sources: &[[Class; 2]],
    children: [&[f64]; 2],
    message: &mut [f64],
) -> f64 {
    by_width!(send_rows(simd, row, matrix, sources, children, message))
}

#[inline(always)]
fn send_rows<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    Row { width, varying }: Row,
    matrix: &[f64],
    sources: &[[Class; 2]],
    [left, right]: [&[f64]; 2],
    message: &mut [f64],
) -> f64 {
    let matrix = &matrix[..STATES * width];
    let mut floor = V::splat(simd, f64::INFINITY);
    for (source, row) in sources.iter().zip(message.chunks_exact_mut(width)) {
        let (left, right) = (row_of(left, source[0], width), row_of(right, source[1], width));
        let mut largest = V::splat(simd, 0.0);
        for vector in 0..width / V::LEN {
            let at = vector * V::LEN;
            let below = load::<S, V>(simd, left, at) * load::<S, V>(simd, right, at);
            let mut sum = load::<S, V>(simd, matrix, at) * below;
            for diagonal in 1..STATES {
                let turned = V::from_fn(simd, |lane| below[lane ^ diagonal]);
                sum = load::<S, V>(simd, matrix, diagonal * width + at).mul_add(turned, sum);
            }
            sum.store_slice(&mut row[at..at + V::LEN]);
            if at < varying {
                largest = if vector == 0 { sum } else { largest.max(sum) };
            }
        }
        floor = floor.min(largest);
    }
    floor.reduce_min()
}

/// As [`send`], for any number of states. `matrices` holds each category's transition probabilities, column by column.
#[inline(always)]
pub(super) fn send_by_columns<S: Simd>(
    simd: S,
    (Row { width, varying }, states): (Row, usize),
    matrices: &[f64],
    sources: &[[Class; 2]],
    [left, right]: [&[f64]; 2],
    message: &mut [f64],
    below: &mut Vec<f64>,
) -> f64 {
    let (stride, mut floor) = (states.next_multiple_of(LANES), f64::INFINITY);
    below.resize(width, 0.0);
    for (source, row) in sources.iter().zip(message.chunks_exact_mut(width)) {
        let children = row_of(left, source[0], width).iter().zip(row_of(right, source[1], width));
        below.iter_mut().zip(children).for_each(|(product, (left, right))| *product = left * right);
        let matrices = matrices.chunks_exact(states * stride);
        for ((cells, below), matrix) in row.chunks_exact_mut(stride).zip(below.chunks_exact(stride)).zip(matrices) {
            combine(simd, &below[..states], matrix, cells);
        }
        let mut largest = f64x4::splat(simd, 0.0);
        for &cells in row[..varying].as_chunks::<LANES>().0 {
            largest = largest.max(f64x4::load_array(simd, cells));
        }
        floor = floor.min(largest.reduce_max());
    }
    floor
}

/// Writes a weighted sum of lists, which stand one after another and fill whole vectors.
#[inline(always)]
pub(super) fn combine<S: Simd>(simd: S, weights: &[f64], lists: &[f64], sum: &mut [f64]) {
    let mut at = 0;
    while at < sum.len() {
        // Several independent sums hide the latency of each.
        at += match (sum.len() - at) / LANES {
            1 => combine_tile::<S, 1>(simd, weights, lists, sum, at),
            2 => combine_tile::<S, 2>(simd, weights, lists, sum, at),
            3 => combine_tile::<S, 3>(simd, weights, lists, sum, at),
            4 => combine_tile::<S, 4>(simd, weights, lists, sum, at),
            5 => combine_tile::<S, 5>(simd, weights, lists, sum, at),
            6 | 7 => combine_tile::<S, 6>(simd, weights, lists, sum, at),
            _ => combine_tile::<S, 8>(simd, weights, lists, sum, at),
        };
    }
}

#[inline(always)]
fn combine_tile<S: Simd, const VECTORS: usize>(
    simd: S,
    weights: &[f64],
    lists: &[f64],
    sum: &mut [f64],
    at: usize,
) -> usize {
    let mut tile = [f64x4::splat(simd, 0.0); VECTORS];
    let mut start = at;
    for &weight in weights {
        // Tips and sparse chains have mostly zeros.
        if weight != 0.0 {
            let list = &lists[start..start + VECTORS * LANES];
            for (index, vector) in tile.iter_mut().enumerate() {
                *vector = load::<S, f64x4<S>>(simd, list, index * LANES).mul_add(weight, *vector);
            }
        }
        start += sum.len();
    }
    for (vector, cells) in tile.iter().zip(sum[at..at + VECTORS * LANES].chunks_exact_mut(LANES)) {
        vector.store_slice(cells);
    }
    VECTORS * LANES
}

/// Writes each pattern's likelihood, from the root's children and the probability of each category and state there.
#[inline(always)]
pub(super) fn close<S: Simd>(
    simd: S,
    row: Row,
    prior: &[f64],
    classes: [&[Class]; 2],
    children: [&[f64]; 2],
    likelihoods: &mut [f64],
) {
    by_width!(close_rows(simd, row, prior, classes, children, likelihoods))
}

#[inline(always)]
fn close_rows<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    Row { width, .. }: Row,
    prior: &[f64],
    classes: [&[Class]; 2],
    [left, right]: [&[f64]; 2],
    likelihoods: &mut [f64],
) {
    let prior = &prior[..width];
    for (likelihood, (&first, &second)) in likelihoods.iter_mut().zip(classes[0].iter().zip(classes[1])) {
        let (left, right) = (row_of(left, first, width), row_of(right, second, width));
        let mut sum = V::splat(simd, 0.0);
        for vector in 0..width / V::LEN {
            let at = vector * V::LEN;
            let below = load::<S, V>(simd, left, at) * load::<S, V>(simd, right, at);
            sum = below.mul_add(load::<S, V>(simd, prior, at), sum);
        }
        *likelihood = sum.reduce_sum();
    }
}

/// Σ weight ln(value), over lists that are padded to whole cache lines. A value that underflows counts as zero.
#[inline(always)]
pub(super) fn weighted_log_sum<S: Simd>(simd: S, values: &[f64], weights: &[f64]) -> f64 {
    let (mut sum, mut smallest) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    for (values, weights) in values.as_chunks::<LINE>().0.iter().zip(weights.as_chunks::<LINE>().0) {
        let mut logs = *values;
        for value in &mut logs {
            *value = math::ln(*value);
        }
        sum += f64x8::load_array(simd, logs) * f64x8::load_array_ref(simd, weights);
        smallest = smallest.min(f64x8::load_array_ref(simd, values));
    }
    if smallest.reduce_min() >= f64::MIN_POSITIVE { sum.reduce_sum() } else { f64::NEG_INFINITY }
}

#[inline(always)]
pub(super) fn row_of(message: &[f64], class: Class, width: usize) -> &[f64] {
    &message[class as usize * width..class as usize * width + width]
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, numbers: &[f64], at: usize) -> V {
    V::from_slice(simd, &numbers[at..at + V::LEN])
}
