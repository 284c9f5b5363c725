//! How much of a chain's start to leave out.

use std::str::FromStr;

/// The length of a burn-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BurnIn {
    /// A number of states, as BEAST's tools take it.
    States(u64),
    /// A share of the chain, from 0 to below 1.
    Share(f64),
}

impl BurnIn {
    /// How many rows Tracer discards. It counts states from the first row, and rounds down to a row.
    pub(super) fn rows_in_tracer(self, states: &[u64]) -> usize {
        match self {
            Self::Share(share) => share_of_rows(share, states.len(), states.first().copied()),
            Self::States(length) => {
                let within = states.iter().take_while(|state| state.saturating_sub(states[0]) <= length).count();
                let is_beyond_the_end = states.last().is_some_and(|last| last.saturating_sub(states[0]) < length);
                if is_beyond_the_end { within } else { within.saturating_sub(1) }
            }
        }
    }
}

/// The rows in a share of a chain's length. State 0 adds no length, so a tenth of states 0 to 999 is 99 rows.
pub(super) fn share_of_rows(share: f64, rows: usize, first_state: Option<u64>) -> usize {
    super::discarded(rows - usize::from(first_state == Some(0)), share)
}

impl FromStr for BurnIn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share = || match text.strip_suffix('%') {
            Some(percentage) => percentage.parse().map(|percentage: f64| percentage / 100.0),
            None => text.parse(),
        };
        let share = || share().ok().filter(|share| (0.0..1.0).contains(share)).map(Self::Share);
        let burn_in = text.parse().ok().map(Self::States).or_else(share);
        burn_in.ok_or("expected a number of states, such as 100000, or a share, such as 0.1 or 10%")
    }
}
