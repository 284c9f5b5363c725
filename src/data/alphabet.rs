//! The states of a kind of data, and the codes that stand for sets of them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::alignment::{MISSING, STATES, nucleotide};

/// The number of a set of states in its alphabet. For nucleotides it has one bit for each state.
pub type Code = u8;

/// The amino acids, in the order of their states.
pub const AMINO_ACIDS: &str = "ACDEFGHIKLMNPQRSTVWY";

/// More sets of states than a code can tell apart.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a kind of data can have at most 254 states and ambiguity codes together")]
pub struct TooManyCodes;

/// States with names, and a numbered list of sets of them that holds the intersection of any two.
#[derive(Clone, Debug, PartialEq)]
pub struct Alphabet {
    name: String,
    states: Vec<String>,
    sets: Vec<Vec<usize>>,
    meets: Vec<Code>,
    missing: Code,
    spellings: HashMap<String, Code>,
}

impl Alphabet {
    /// `others` spells sets of states, each in rising order. A question mark allows them all, unless it is defined.
    pub fn new(name: &str, states: Vec<String>, others: Vec<(String, Vec<usize>)>) -> Result<Self, TooManyCodes> {
        let all = ("?".to_owned(), (0..states.len()).collect());
        let own = states.iter().enumerate().map(|(state, name)| (name.clone(), vec![state]));
        Self::with_sets(name, states.clone(), vec![Vec::new()], [all].into_iter().chain(own).chain(others))
    }

    fn with_sets(
        name: &str,
        states: Vec<String>,
        mut sets: Vec<Vec<usize>>,
        spelt: impl Iterator<Item = (String, Vec<usize>)>,
    ) -> Result<Self, TooManyCodes> {
        fn code_of(sets: &mut Vec<Vec<usize>>, set: Vec<usize>) -> Result<Code, TooManyCodes> {
            let place = sets.iter().position(|known| *known == set).unwrap_or(sets.len());
            sets.extend((place == sets.len()).then_some(set));
            Code::try_from(place).map_err(|_| TooManyCodes)
        }
        let spellings = spelt.map(|(text, set)| Ok((text, code_of(&mut sets, set)?))).collect::<Result<_, _>>()?;
        let missing = code_of(&mut sets, (0..states.len()).collect())?;
        let (mut meets, mut first) = (vec![0; 1 << (2 * Code::BITS)], 0);
        while first < sets.len() {
            for second in 0..=first {
                let both = sets[first].iter().copied().filter(|state| sets[second].contains(state)).collect();
                let code = code_of(&mut sets, both)?;
                (meets[first << Code::BITS | second], meets[second << Code::BITS | first]) = (code, code);
            }
            first += 1;
        }
        Ok(Self { name: name.into(), states, sets, meets, missing, spellings })
    }

    /// With a letter for each state, and further letters for the states that follow them, in either case.
    fn of_letters(name: &str, states: &str, others: &[(&str, &str)]) -> Arc<Self> {
        let set = |members: &str| members.chars().filter_map(|member| states.find(member)).collect::<Vec<_>>();
        let own = states.chars().map(|letter| (letter, set(&letter.to_string())));
        let others = others.iter().flat_map(|(letters, members)| letters.chars().map(|letter| (letter, set(members))));
        let cases = |(letter, set): (char, Vec<usize>)| {
            [(letter.to_string(), set.clone()), (letter.to_ascii_lowercase().to_string(), set)]
        };
        let spelt = own.chain(others).flat_map(cases).collect();
        Self::new(name, states.chars().map(String::from).collect(), spelt).expect("the codes are few").into()
    }

    /// A, C, G and T, with the IUPAC codes.
    pub fn nucleotides() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Alphabet>> = LazyLock::new(|| {
            let set = |code: Code| (0..STATES).filter(|state| code >> state & 1 == 1).collect::<Vec<_>>();
            let spelt = (0..=u8::MAX).filter_map(|byte| Some((char::from(byte).to_string(), set(nucleotide(byte)?))));
            let (states, sets) = (["A", "C", "G", "T"].map(String::from).into(), (0..=MISSING).map(set).collect());
            Alphabet::with_sets("nucleotide", states, sets, spelt).expect("the codes are few").into()
        });
        SHARED.clone()
    }

    /// The twenty amino acids. A stop, a gap, and the letters J, O, U and X allow them all.
    pub fn amino_acids() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Alphabet>> = LazyLock::new(|| {
            Alphabet::of_letters("amino acid", AMINO_ACIDS, &[("B", "DN"), ("Z", "EQ"), ("JOUX*-", AMINO_ACIDS)])
        });
        SHARED.clone()
    }

    /// Zero and one.
    pub fn binary() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Alphabet>> = LazyLock::new(|| Alphabet::of_letters("binary", "01", &[("-", "01")]));
        SHARED.clone()
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The states' names.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// Each code's states, in rising order.
    pub fn sets(&self) -> &[Vec<usize>] {
        &self.sets
    }

    /// The code that a text spells.
    pub fn code(&self, text: &str) -> Option<Code> {
        self.spellings.get(text).copied()
    }

    /// The code that allows one state alone.
    pub fn code_of_state(&self, state: usize) -> Code {
        self.sets.iter().position(|set| *set == [state]).expect("each state has a code") as Code
    }

    /// The code that allows every state.
    pub fn missing(&self) -> Code {
        self.missing
    }

    /// The one state that a code allows, unless it allows several.
    #[inline]
    pub fn state(&self, code: Code) -> Option<usize> {
        if let [state] = self.sets[usize::from(code)][..] { Some(state) } else { None }
    }

    /// The code of the states that two codes both allow.
    #[inline]
    pub fn meet(&self, first: Code, second: Code) -> Code {
        self.meets[usize::from(first) << Code::BITS | usize::from(second)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nucleotides_code_is_its_set_of_bits() {
        let alphabet = Alphabet::nucleotides();
        assert_eq!((alphabet.code("r"), alphabet.missing(), alphabet.code_of_state(2)), (Some(5), MISSING, 4));
        assert!((0..=MISSING).all(|a| (0..=MISSING).all(|b| alphabet.meet(a, b) == a & b)));
    }

    #[test]
    fn overlapping_codes_have_a_code_in_common() {
        let others = vec![("x".into(), vec![0, 1, 2]), ("y".into(), vec![1, 2, 3])];
        let alphabet = Alphabet::new("", ["a", "b", "c", "d"].map(String::from).into(), others).unwrap();
        let both = alphabet.meet(alphabet.code("x").unwrap(), alphabet.code("y").unwrap());
        assert_eq!(alphabet.sets()[usize::from(both)], [1, 2]);
    }

    #[test]
    fn the_limit_is_as_stated() {
        let with = |count: usize| Alphabet::new("", (0..count).map(|state| state.to_string()).collect(), Vec::new());
        assert!(with(254).is_ok());
        assert_eq!(with(255), Err(TooManyCodes));
    }
}
