//! Fitch's sets of states as bit masks, for counting the changes that a regraft would need.

use std::array::from_fn;
use std::ops::Range;

use crate::data::alignment::{MISSING, STATES, StateSet};
use crate::data::patterns::Patterns;
use crate::data::tree::Node;

const WORDS: usize = 8;
const LINE_SITES: usize = 64 * WORDS;

/// For each state, the sites whose set has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
struct Line([[u64; WORDS]; STATES]);

impl Line {
    /// The sites at which two sets meet.
    #[inline(always)]
    fn meets(&self, other: &Self) -> [u64; WORDS] {
        from_fn(|word| (0..STATES).fold(0, |sites, state| sites | self.0[state][word] & other.0[state][word]))
    }

    /// The intersection at the sites where they meet, and elsewhere this set with those states of the other that `keep` has.
    #[inline(always)]
    fn narrowed(&self, other: &Self, keep: u64) -> Self {
        let (meets, mut narrowed) = (self.meets(other), *self);
        for (own, other) in narrowed.0.iter_mut().zip(&other.0) {
            for word in 0..WORDS {
                own[word] = own[word] & other[word] | !meets[word] & (own[word] | other[word] & keep);
            }
        }
        narrowed
    }

    /// Fitch's rule: the intersection if there is one, else the union.
    #[inline(always)]
    fn join(&self, other: &Self) -> Self {
        self.narrowed(other, u64::MAX)
    }
}

/// Where the changes fall when a subtree joins a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// New changes, on the subtree's own branch.
    pub own: u32,
    /// The branch's changes that must lie above the joint.
    pub above: u32,
    /// Those that must lie below it.
    pub below: u32,
}

/// Numbered rows of sets over the variable sites. The first rows are the tips'; the others start with every state.
///
/// The methods are meant to be inlined into code that is compiled for the processor's instruction set.
#[derive(Clone, Debug)]
pub struct Sets {
    lines: Vec<Line>,
    width: usize,
    /// For each tip, the sites at which it alone differs. They cost the same in every tree, and have no bits.
    private: Vec<u32>,
    sites: usize,
}

impl Sets {
    /// For partitions whose rows are in the order of the tips.
    pub fn new(partitions: &[&Patterns], tips: usize, rows: usize) -> Self {
        let (mut private, mut columns) = (vec![0u32; tips], Vec::new());
        let partitions: Vec<_> = partitions.iter().map(|patterns| patterns.folded()).collect();
        for patterns in &partitions {
            // How many tips rule out each state, and the last of them.
            let mut against = vec![[(0, 0); STATES]; patterns.weights().len()];
            for (tip, row) in patterns.rows().iter().enumerate() {
                for (against, &set) in against.iter_mut().zip(row).filter(|&(_, &set)| set != MISSING) {
                    let ruled_out = (0..STATES).filter(|state| set >> state & 1 == 0);
                    ruled_out.for_each(|state| against[state] = (against[state].0 + 1, tip));
                }
            }
            for (pattern, (against, &weight)) in against.into_iter().zip(patterns.weights()).enumerate() {
                match against.into_iter().min().unwrap_or_default() {
                    (0, _) => {}
                    (1, tip) => private[tip] += weight as u32,
                    _ => columns.extend(std::iter::repeat_n((patterns.rows(), pattern), weight as usize)),
                }
            }
        }
        let width = columns.len().div_ceil(LINE_SITES);
        let mut lines = vec![Line([[u64::MAX; WORDS]; STATES]); rows * width];
        for tip in 0..tips {
            for (site, &(rows, pattern)) in columns.iter().enumerate() {
                let set: StateSet = rows[tip][pattern];
                for (state, words) in lines[tip * width + site / LINE_SITES].0.iter_mut().enumerate() {
                    words[site / 64 % WORDS] &= !(u64::from(!set >> state & 1) << (site % 64));
                }
            }
        }
        Self { lines, width, sites: columns.len() + private.iter().sum::<u32>() as usize, private }
    }

    /// The number of variable sites.
    pub fn variable_sites(&self) -> usize {
        self.sites
    }

    /// The counted cost of one operation on a row, in about nanoseconds.
    pub fn row_work(&self) -> u64 {
        2 + 5 * self.width as u64
    }

    #[inline(always)]
    fn row(&self, row: usize) -> Range<usize> {
        row * self.width..(row + 1) * self.width
    }

    /// Writes Fitch's join of two rows.
    #[inline(always)]
    pub fn join(&mut self, into: usize, [first, second]: [usize; 2]) {
        for (into, (first, second)) in self.row(into).zip(self.row(first).zip(self.row(second))) {
            self.lines[into] = self.lines[first].join(&self.lines[second]);
        }
    }

    /// The changes if a subtree's row joins the branch between the rows from above and from below.
    #[inline(always)]
    pub fn changes(&self, subtree: Node, [above, below]: [usize; 2]) -> Changes {
        let mut counts = [[0u64; WORDS]; 3];
        let [own, upper, lower] = [subtree, above, below].map(|row| &self.lines[self.row(row)]);
        for (own, (upper, lower)) in own.iter().zip(upper.iter().zip(lower)) {
            let (whole, fits) = (upper.meets(lower), own.meets(&upper.join(lower)));
            let (with_upper, with_lower) = (own.meets(upper), own.meets(lower));
            for word in 0..WORDS {
                counts[0][word] += u64::from((!fits[word]).count_ones());
                counts[1][word] += u64::from((!whole[word] & with_lower[word] & !with_upper[word]).count_ones());
                counts[2][word] += u64::from((!whole[word] & with_upper[word] & !with_lower[word]).count_ones());
            }
        }
        let private = |row: usize| self.private.get(row).copied().unwrap_or(0);
        let total = |kind: usize| counts[kind].iter().sum::<u64>() as u32;
        Changes { own: total(0) + private(subtree), above: total(1), below: total(2) + private(below) }
    }

    /// Whether the joint would have the same sequence on either of two branches.
    #[inline(always)]
    pub fn same_joint(&self, subtree: Node, branches: [[usize; 2]; 2]) -> bool {
        let mut same = true;
        for line in 0..self.width {
            let at = |row: usize| &self.lines[row * self.width + line];
            let first = at(branches[0][0]).join(at(branches[0][1])).narrowed(at(subtree), 0);
            same &= first == at(branches[1][0]).join(at(branches[1][1])).narrowed(at(subtree), 0);
        }
        same
    }
}
