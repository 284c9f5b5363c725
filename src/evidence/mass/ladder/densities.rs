//! The densities that the ladder adds to a product's own.

use nalgebra::DVector;

use crate::evidence::chart::Chart;
use crate::evidence::mass::Variable;
use crate::evidence::mass::product::{Factor, Product, only_slot};
use crate::evidence::student::Student;
use crate::model::{Coalescent, Density, Distribution, Inputs, Slot, Source, State, Statistic, Term};

/// A fitted density of the numbers' coordinates.
#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub charts: Vec<(Chart, Vec<f64>)>,
    pub fit: Student,
}

/// The numbers' coordinates, each counted from its origin.
pub(super) fn coordinates(charts: &[(Chart, Vec<f64>)], state: &State) -> DVector<f64> {
    let places = charts.iter().flat_map(|(chart, origin)| chart.place(state).zip(origin));
    DVector::from_vec(places.map(|(place, origin)| place - origin).collect())
}

impl Density for Reference {
    fn sources(&self) -> Vec<Source> {
        self.charts.iter().flat_map(|(chart, _)| chart.slots()).map(Source::Slot).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        let jacobian: f64 = self.charts.iter().map(|(chart, _)| chart.log_jacobian(&inputs.state)).sum();
        self.fit.log_density(&coordinates(&self.charts, &inputs.state)) - jacobian
    }
}

/// A prior on a statistic that, beyond the range seen under the product, falls like a steep power and never to zero.
#[derive(Clone, Debug)]
pub(super) struct Softened {
    pub law: Distribution,
    pub of: Statistic,
    pub seen: (f64, f64),
}

impl Density for Softened {
    fn sources(&self) -> Vec<Source> {
        Term::Prior(self.law, vec![self.of.clone()]).sources()
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        let (mut sum, (lower, upper)) = (0.0, self.seen);
        self.of.for_each(inputs, &mut |x| {
            let nearest = x.clamp(lower, upper);
            let unit = (0.3 * (upper - lower)).min(nearest.abs()).max(1e-3 * (upper - lower)).max(1e-300);
            sum += self.law.log_density(&inputs.state, nearest) - 20.0 * ((x - nearest).abs() / unit).ln_1p();
        });
        sum
    }
}

/// The factor by which a prior gains its mass below a floor, spread as floor / x^2 above it.
#[derive(Clone, Debug)]
struct Lifted {
    law: Distribution,
    slot: Slot,
    floor: f64,
}

impl Density for Lifted {
    fn sources(&self) -> Vec<Source> {
        self.law.slots().into_iter().chain([self.slot]).map(Source::Slot).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, _: bool) -> f64 {
        let lifted = self.law.mass(state, 0.0, self.floor) * self.floor / state[self.slot].powi(2);
        (lifted / self.law.log_density(state, state[self.slot]).exp()).ln_1p()
    }
}

/// Moves the prior mass of vanishing population sizes up to sizes whose trees a chain can hold. Both give the same
/// trees, as far as any weight can tell.
pub(super) fn lift_sizes(product: &mut Product) {
    for factor in product.factors.clone() {
        let Term::Prior(law, of) = &factor.term else { continue };
        let Some(slot) = only_slot(of).filter(|&slot| product.bounds(slot).0 == 0.0) else { continue };
        let is_size = |reader: &Factor| match &reader.term {
            Term::Density(density) => {
                density.downcast_ref::<Coalescent>().is_some_and(|prior| prior.demography.size == slot)
            }
            _ => false,
        };
        let (state, floor) = (product.model.state(), 1e-9 * product.model.state()[slot]);
        if product.readers(Variable::Number(slot)).any(is_size) && (1e-6..=1.0).contains(&law.mass(state, 0.0, floor)) {
            product.model.state_mut().restrict(slot, floor, f64::INFINITY);
            product.factors.push(Factor { term: Term::density(Lifted { law: *law, slot, floor }), ..factor });
        }
    }
}
