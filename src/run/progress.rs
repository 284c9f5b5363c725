//! A chain's checkpoints, of which the latest few are kept.

use serde::{Deserialize, Serialize};

use super::{
    Error, Store,
    logs::{Writer, first_short},
    output::Mark,
};
use crate::sampler::{Chain, Packed, Snapshot};

/// The earlier ones serve where a log has lost its end.
const KEPT: usize = 3;

/// A chain at one state, and its logs up to there.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub(super) state: u64,
    pub(super) chain: Snapshot,
    pub(super) early: Option<(u64, Packed)>,
    /// One for each log, unless it goes to the screen or a device.
    pub(super) logs: Vec<Option<Mark>>,
}

fn own(store: &Store) -> Store {
    store.part("state")
}

impl Progress {
    pub(super) fn save(&self, store: &Store) -> Result<(), Error> {
        let store = own(store);
        store.save(&format!("{:020}", self.state), self)?;
        store.names().iter().rev().skip(KEPT).try_for_each(|name| store.remove(name))
    }

    /// The number of the latest saved state.
    pub fn reached(store: &Store) -> Option<u64> {
        own(store).names().last()?.parse().ok()
    }

    /// Takes a chain to the latest saved state, and leaves the logs alone.
    pub fn restore(store: &Store, chain: &mut Chain) -> Result<(), Error> {
        let store = own(store);
        let name = store.names().pop().unwrap_or_default();
        let saved: Self = store.load(&name)?.ok_or_else(|| store.unusable(&name, "it is gone"))?;
        chain.restore(&saved.chain).map_err(|error| store.unusable(&name, error))
    }

    /// Takes a chain to the latest saved state that all its logs cover, and forgets later ones.
    pub(super) fn resume(store: &Store, chain: &mut Chain, writers: &[Writer]) -> Result<Option<Self>, Error> {
        let (store, mut shortfall) = (own(store), None);
        let names = store.names();
        for (index, name) in names.iter().enumerate().rev() {
            let Some(saved) = store.load::<Self>(name)? else { continue };
            let short = first_short(writers, &saved.logs).map_err(|cause| store.unusable(name, cause))?;
            shortfall = short.map(|file| store.unusable(name, format_args!("{} ends before it", file.display())));
            if shortfall.is_none() {
                chain.restore(&saved.chain).map_err(|error| store.unusable(name, error))?;
                names[index + 1..].iter().try_for_each(|later| store.remove(later))?;
                return Ok(Some(saved));
            }
        }
        shortfall.map_or(Ok(None), Err)
    }
}
