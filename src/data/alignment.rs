//! Aligned nucleotide sequences, with each letter held as the set of states that it allows.

/// The number of states: A, C, G and T.
pub const STATES: usize = 4;

/// The states that a letter allows, one bit each.
pub type StateSet = u8;

/// A gap or an unknown letter, which allows every state.
pub const MISSING: StateSet = (1 << STATES) - 1;

/// A letter's place in this list is its set of states.
const LETTERS: &[u8] = b" ACMGRSVTWYHKDBN";

/// The IUPAC letter of a set of states.
pub fn letter(set: StateSet) -> char {
    LETTERS[usize::from(set)].into()
}

/// The states of an IUPAC nucleotide letter in either case, a gap or a question mark.
#[inline]
pub fn nucleotide(letter: u8) -> Option<StateSet> {
    const SETS: [StateSet; 256] = {
        let mut sets = [0; 256];
        let mut set = 1;
        while set < LETTERS.len() {
            sets[LETTERS[set] as usize] = set as StateSet;
            set += 1;
        }
        sets[b'U' as usize] = sets[b'T' as usize];
        sets[b'-' as usize] = MISSING;
        sets[b'?' as usize] = MISSING;
        sets
    };
    let set = SETS[letter.to_ascii_uppercase() as usize];
    (set != 0).then_some(set)
}

/// One sequence for each taxon, all equally long.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// The taxa's names.
    pub taxa: Vec<String>,
    /// The sequences, in the order of the taxa. They can also hold the codes of another alphabet.
    pub rows: Vec<Vec<StateSet>>,
}

impl Alignment {
    /// The number of columns.
    pub fn site_count(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }
}

/// The length that sequences should have: the median, so that the odd one out is blamed even if it comes first.
pub(crate) fn usual_length(lengths: impl Iterator<Item = usize>) -> usize {
    let mut lengths = Vec::from_iter(lengths);
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(0)
}
