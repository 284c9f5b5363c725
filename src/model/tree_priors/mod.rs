//! Densities of time trees, and the priors that only they use.

mod birth_death;
mod calibration;
mod coalescent;
mod demography;
mod events;
mod exponential_product;
mod gamma_chain;
mod grid;
mod kernel;
mod running;
mod scope;
mod serial;
mod skygrid;
mod skyline;

pub use birth_death::{BirthDeath, BirthDeathScaling};
pub use calibration::{CalibrationError, Marginal, YuleCorrection};
pub use coalescent::Coalescent;
pub use demography::{Curve, Demography, Growth};
pub(super) use events::Intervals;
pub use exponential_product::ExponentialProduct;
pub use gamma_chain::GammaChain;
pub use grid::{Epoch, Grid, Smoothing, Spacing};
pub use kernel::AgeKernel;
pub use scope::Scope;
pub use serial::{SerialBirthDeath, SerialProcess, SerialRates};
pub use skygrid::Skygrid;
pub use skyline::Skyline;
