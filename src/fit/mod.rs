//! Maximum likelihood on a tree of fixed shape: branch lengths with their derivatives, and models of sites.

mod ascent;
mod lengths;
mod linked;
mod sites;

pub use lengths::{Fitted, fit_lengths, with_data};
pub use linked::Linked;
pub use sites::{Matrix, SiteKind, SiteSlots};
