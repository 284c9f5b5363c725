//! Densities of time trees.

mod birth_death;
mod coalescent;
mod exponential_product;
mod skygrid;

pub use birth_death::{BirthDeath, BirthDeathScaling};
pub(super) use coalescent::Intervals;
pub use coalescent::{Coalescent, Demography, Growth};
pub use exponential_product::ExponentialProduct;
pub use skygrid::{Epoch, Grid, Skygrid};
