//! How often a kind of move runs in a cycle, from its average counted cost.

/// Counts change only at lessons, which grow ever rarer. They never depend on the clock or on the current state.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Budget {
    per_cycle: f64,
    credit: f64,
    moves: u64,
    work: u64,
}

impl Budget {
    pub fn new(per_cycle: f64) -> Self {
        Self { per_cycle, ..Self::default() }
    }

    /// The number of moves in this cycle. Fractions carry over.
    pub fn take(&mut self) -> u64 {
        self.credit += self.per_cycle;
        let count = self.credit as u64;
        self.credit -= count as f64;
        count
    }

    pub fn record(&mut self, moves: u64, work: u64) {
        self.moves += moves;
        self.work += work;
    }

    pub fn set(&mut self, per_cycle: f64) {
        self.per_cycle = per_cycle;
    }

    /// The average cost of a move, in which those before the last lesson count for little.
    pub fn cost(&self) -> f64 {
        self.work.max(1) as f64 / self.moves.max(1) as f64
    }

    /// Sets the count at which a cycle's moves cost `work`, within limits, and returns what they do cost.
    pub fn learn(&mut self, work: f64, least: f64, most: f64) -> f64 {
        let cost = self.cost();
        if self.moves > 0 {
            self.per_cycle = (work / cost).min(most).max(least);
            (self.moves, self.work) = (1, cost as u64);
        }
        self.per_cycle * cost
    }
}
