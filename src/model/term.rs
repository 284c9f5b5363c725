//! The densities that a posterior is the product of.

use statrs::function::gamma::ln_gamma;

use super::ctmc_scale;
use super::density::Density;
use super::distribution::Distribution;
use super::graph::{Inputs, Source};
use super::state::{Slot, TreeId};
use super::statistic::{Statistic, fold};
use super::tree_likelihood::TreeLikelihood;
use crate::data::rollback::Verdict;
use crate::likelihood::math::log_power;

/// One factor of a posterior.
#[derive(Clone, Debug)]
pub enum Term {
    /// A log density that never changes.
    Constant(f64),
    /// Each number of the statistics follows the distribution, independently.
    Prior(Distribution, Vec<Statistic>),
    /// The Dirichlet density of the values over their sum, divided by that sum once for each value, as in BEAST.
    Dirichlet {
        /// The values.
        values: Vec<Slot>,
        /// One for each value.
        concentrations: Vec<f64>,
        /// What the values must add up to.
        sum: f64,
    },
    /// The reference prior for rates on a tree.
    CtmcScale(Vec<Slot>, TreeId),
    /// One if no number of the statistics is zero, else zero.
    Constraint(Vec<Statistic>),
    /// A tree prior, or any other density with a type of its own.
    Density(Box<dyn Density>),
    /// Sequences on a tree.
    TreeLikelihood(TreeLikelihood),
}

impl Term {
    /// The term for a density.
    pub fn density(density: impl Density) -> Self {
        Self::Density(Box::new(density))
    }

    /// What it reads.
    pub fn sources(&self) -> Vec<Source> {
        match self {
            Self::Constant(_) => vec![],
            Self::Prior(distribution, of) => of
                .iter()
                .flat_map(Statistic::sources)
                .chain(distribution.slots().into_iter().map(Source::Slot))
                .collect(),
            Self::Dirichlet { values, .. } => values.iter().copied().map(Source::Slot).collect(),
            Self::CtmcScale(rates, tree) => Source::on_tree(*tree, rates.iter().copied()),
            Self::Constraint(of) => of.iter().flat_map(Statistic::sources).collect(),
            Self::Density(density) => density.sources(),
            Self::TreeLikelihood(likelihood) => likelihood.sources(),
        }
    }

    /// Whether it stands for data.
    #[inline]
    pub fn is_likelihood(&self) -> bool {
        matches!(self, Self::TreeLikelihood(_)) || matches!(self, Self::Density(density) if density.is_likelihood())
    }

    /// The slots of its own that have a unit of time, each with its power.
    pub(super) fn time_powers(&self, inputs: &Inputs) -> Vec<(Slot, f64)> {
        match self {
            Self::Density(density) => density.time_powers(),
            Self::TreeLikelihood(likelihood) => inputs[likelihood.clock].time_powers().collect(),
            _ => vec![],
        }
    }

    /// The log density, once in a proposal. Unless `afresh`, caches from before the proposal are used.
    #[inline]
    pub(super) fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let state = &inputs.state;
        match self {
            Self::Constant(value) => *value,
            Self::Prior(distribution, of) => fold(of, inputs, 0.0, |sum, x| sum + distribution.log_density(state, x)),
            Self::Dirichlet { values, concentrations, sum } => {
                // Exchanges keep the sum only up to rounding.
                if (values.iter().map(|&slot| state[slot]).sum::<f64>() / *sum - 1.0).abs() > 1e-8 {
                    return f64::NEG_INFINITY;
                }
                let share = |(&slot, &alpha): (&Slot, &f64)| match alpha {
                    _ if state[slot] < 0.0 => f64::NEG_INFINITY,
                    1.0 => 0.0,
                    _ => log_power(state[slot] / *sum, alpha - 1.0) - ln_gamma(alpha),
                };
                let shares: f64 = values.iter().zip(concentrations.iter()).map(share).sum();
                ln_gamma(concentrations.iter().sum()) + shares - values.len() as f64 * sum.ln()
            }
            Self::CtmcScale(rates, tree) => {
                let length = state[*tree].length();
                rates.iter().map(|&rate| ctmc_scale::log_density(state[rate], length)).sum()
            }
            Self::Constraint(of) => fold(of, inputs, 0.0, |sum, x| if x == 0.0 { f64::NEG_INFINITY } else { sum }),
            Self::Density(density) => density.evaluate(inputs, afresh),
            Self::TreeLikelihood(likelihood) => likelihood.evaluate(inputs, afresh),
        }
    }

    #[inline]
    pub(super) fn finish(&mut self, verdict: Verdict) {
        match self {
            Self::Density(density) => density.finish(verdict),
            Self::TreeLikelihood(likelihood) => likelihood.finish(verdict),
            _ => {}
        }
    }
}
