//! Simulated trees, rates and sequences. Each is drawn given the one before, and knows nothing else of it.

pub mod birth_death;
pub mod coalescent;
mod codons;
mod rates;
mod sequences;

pub use codons::Codons;
pub use rates::Rates;
pub use sequences::Sites;

use crate::data::tree::Tip;

/// Tips at these heights, named `t1`, `t2` and so on.
pub fn numbered_tips(heights: impl IntoIterator<Item = f64>) -> Vec<Tip> {
    heights.into_iter().zip(1..).map(|(height, number)| Tip { name: format!("t{number}"), height }).collect()
}
