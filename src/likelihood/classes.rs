//! Patterns that agree on all tips below a node send the same message, which is computed once.
//!
//! Kobert, Stamatakis and Flouri (2017), Systematic Biology 66:205, call them site repeats.

use crate::data::alphabet::{Alphabet, Code};

/// A class's number at one node.
pub(super) type Class = u16;

/// The classes at one node. They are numbered by first appearance, so they depend only on which tips lie below.
#[derive(Clone, Debug, Default)]
pub(super) struct Classes {
    /// Each pattern's class.
    pub of_pattern: Vec<Class>,
    /// Each class's classes at the two children. At a tip, its set of states and the set of all states.
    pub sources: Vec<[Class; 2]>,
    /// For each class, the states that all its tips allow.
    pub allowed: Vec<Code>,
}

impl Classes {
    pub fn of_tip(letters: &[Code], alphabet: &Alphabet) -> Self {
        let mut sources = Vec::new();
        let mut class_of = |&set: &Code| {
            let source = [Class::from(set), Class::from(alphabet.missing())];
            sources.iter().position(|&known| known == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            }) as Class
        };
        let of_pattern = letters.iter().map(&mut class_of).collect();
        Self { of_pattern, allowed: sources.iter().map(|source| source[0] as Code).collect(), sources }
    }
}

/// Finds the distinct pairs of two children's classes.
#[derive(Clone, Debug)]
pub(super) struct Joiner {
    /// An open-addressed table from a pair to its class, without collisions while all possible pairs fit.
    table: Vec<Class>,
}

const VACANT: Class = Class::MAX;

impl Joiner {
    pub fn new(patterns: usize) -> Self {
        assert!(patterns < VACANT as usize);
        Self { table: vec![VACANT; (8 * patterns).next_power_of_two()] }
    }

    pub fn join(&mut self, left: &Classes, right: &Classes, alphabet: &Alphabet, joined: &mut Classes) {
        let Classes { of_pattern, sources, allowed } = joined;
        of_pattern.resize(left.of_pattern.len(), 0);
        sources.clear();
        let pairs = of_pattern.iter_mut().zip(left.of_pattern.iter().zip(&right.of_pattern));
        let stride = right.sources.len();
        let add = |sources: &mut Vec<_>, pair| {
            sources.push(pair);
            (sources.len() - 1) as Class
        };
        if let Some(table) = self.table.get_mut(..left.sources.len() * stride) {
            table.fill(VACANT);
            for (class, (&left, &right)) in pairs {
                let entry = &mut table[left as usize * stride + right as usize];
                if *entry == VACANT {
                    *entry = add(sources, [left, right]);
                }
                *class = *entry;
            }
        } else {
            self.table.fill(VACANT);
            let mask = self.table.len() - 1;
            for (class, (&left, &right)) in pairs {
                let key = u32::from(left) << 16 | u32::from(right);
                let mut place = (key.wrapping_mul(0x9e37_79b1) >> 14) as usize & mask;
                while self.table[place] != VACANT && sources[self.table[place] as usize] != [left, right] {
                    place = (place + 1) & mask;
                }
                if self.table[place] == VACANT {
                    self.table[place] = add(sources, [left, right]);
                }
                *class = self.table[place];
            }
        }
        allowed.clear();
        allowed
            .extend(sources.iter().map(|&[a, b]| alphabet.meet(left.allowed[a as usize], right.allowed[b as usize])));
    }
}
