//! The published rate matrices of amino acids.
//!
//! Each table has a line with its source, one with the frequencies, and then the exchange rates of each amino acid with
//! those after it, all in the order of [`AMINO_ACIDS`].

use super::SubstitutionModel;
use crate::data::alphabet::AMINO_ACIDS;
use crate::likelihood::{Generator, pairs};
use crate::model::{Slot, State};

macro_rules! tables {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("amino_acids/", $name, ".txt")))),*] };
}

/// Each matrix's name and table.
pub const AMINO_ACID_TABLES: [(&str, &str); 15] = tables!(
    "blosum62" "cpREV" "dayhoff" "FLU" "JTT" "LG" "mtDeu" "mtInv" "mtMam" "mtMet" "mtPro" "mtREV" "mtVer" "ThreeDi" "WAG"
);

/// Fixed exchange rates, with the frequencies that were published with them or with others.
#[derive(Clone, Debug)]
pub struct AminoAcidModel {
    exchanges: Vec<f64>,
    published: Vec<f64>,
    frequencies: Option<Vec<Slot>>,
}

impl AminoAcidModel {
    /// From one of [`AMINO_ACID_TABLES`].
    pub fn new(table: &str, frequencies: Option<Vec<Slot>>) -> Self {
        let numbers = table.lines().skip(1).flat_map(str::split_whitespace);
        let mut published: Vec<f64> = numbers.map(|number| number.parse().expect("a table holds numbers")).collect();
        let exchanges = published.split_off(AMINO_ACIDS.len());
        let sum: f64 = published.iter().sum();
        Self { exchanges, published: published.iter().map(|share| share / sum).collect(), frequencies }
    }

    /// With all rates and frequencies equal.
    pub fn poisson() -> Self {
        let states = AMINO_ACIDS.len();
        Self {
            exchanges: vec![1.0; pairs(states).count()],
            published: vec![1.0 / states as f64; states],
            frequencies: None,
        }
    }

    /// From a file of PAML's, which starts with the lower triangle of the exchange rates and then the frequencies.
    pub fn from_paml(text: &str) -> Option<Self> {
        const ORDER: &str = "ARNDCQEGHILKMFPSTWYV";
        let number = |word: &str| {
            word.trim_end_matches([',', ';']).parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number))
        };
        let numbers: Vec<f64> = text.split_whitespace().map_while(number).collect();
        let (triangle, rest) = numbers.split_at_checked(pairs(ORDER.len()).count())?;
        let places: Vec<_> = AMINO_ACIDS.chars().filter_map(|acid| ORDER.find(acid)).collect();
        let exchange = |(first, second): (usize, usize)| {
            let (row, column) = (places[first].max(places[second]), places[first].min(places[second]));
            triangle[row * (row - 1) / 2 + column]
        };
        let sum: f64 = rest.get(..ORDER.len())?.iter().sum();
        let published = places.iter().map(|&place| rest[place] / sum).collect();
        (sum > 0.0 && triangle.iter().any(|&rate| rate > 0.0)).then(|| Self {
            exchanges: pairs(ORDER.len()).map(exchange).collect(),
            published,
            frequencies: None,
        })
    }

    /// With these frequencies, if any are given, in place of its own.
    pub fn with(self, frequencies: Option<Vec<Slot>>) -> Self {
        Self { frequencies, ..self }
    }
}

impl SubstitutionModel for AminoAcidModel {
    fn slots(&self) -> Vec<Slot> {
        self.frequencies.clone().unwrap_or_default()
    }

    fn generator(&self, state: &State) -> Generator {
        let frequency = |index: usize| self.frequencies.as_ref().map_or(self.published[index], |own| state[own[index]]);
        Generator::reversible(self.exchanges.iter().copied(), (0..AMINO_ACIDS.len()).map(frequency))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_is_whole() {
        for (name, table) in AMINO_ACID_TABLES {
            let model = AminoAcidModel::new(table, None);
            assert_eq!(model.exchanges.len(), 190, "{name}");
            assert!(
                model.exchanges.iter().all(|&rate| rate >= 0.0) && model.published.iter().all(|&share| share > 0.0)
            );
        }
    }
}
