//! What a report needs to know of a discrete trait.

use rand::{RngExt, SeedableRng};

use crate::{
    data::alphabet::Alphabet,
    model::{Connected, Entry, Family, GeneralModel, Model, Slot, Term, TermId},
    sampler::{Operator, Rng, operators::Kind},
};

/// The steps of the chain that finds how many routes the prior expects, which it does to about a part in 300.
const PRIOR_STEPS: usize = 200_000;

/// A discrete trait whose ancestral states can be logged.
#[derive(Clone, Debug)]
pub struct Trait {
    /// Its tag in trees.
    pub name: String,
    /// Its likelihood.
    pub term: TermId,
    /// The names of its states.
    pub states: Vec<String>,
    /// The old and the new state of each rate.
    pub pairs: Vec<(usize, usize)>,
    /// Whether each rate holds for both directions.
    pub symmetric: bool,
    /// One for each rate, or none at all.
    pub indicators: Vec<Slot>,
    /// The share of the rates that a Poisson prior on their number would expect, if nothing else held them.
    pub poisson_share: Option<f64>,
    /// For each number of open routes, the logarithm of its prior weight. Empty unless all indicators are free.
    log_weights: Vec<f64>,
    /// The matrix, if the prior demands that it connects all states.
    connected: Option<GeneralModel>,
}

impl Trait {
    /// A trait whose priors are not known yet.
    pub fn new(name: String, term: TermId, alphabet: &Alphabet, model: &GeneralModel) -> Self {
        Self {
            name,
            term,
            states: alphabet.states().to_vec(),
            pairs: model.routes().collect(),
            symmetric: model.symmetric,
            indicators: model.indicators.clone(),
            poisson_share: None,
            log_weights: Vec::new(),
            connected: None,
        }
    }

    /// Finds the priors on its indicators among the terms of the posterior.
    pub fn find_prior(&mut self, model: &Model, operators: &[Operator]) {
        let indicators: Vec<_> = self.indicators.iter().copied().map(Entry::Value).collect();
        let Some(flips) = operators.iter().find_map(|operator| match &operator.kind {
            Kind::BitFlip(flips) if flips.entries == indicators && operator.weight > 0.0 => Some(flips),
            _ => None,
        }) else {
            return;
        };
        self.log_weights = (0..=indicators.len()).map(|on| flips.log_measure(on)).collect();
        for term in model.target().map(|term| model.term(term)) {
            match term {
                Term::Prior(prior, of) if of.iter().any(|statistic| statistic.is_sum_of(&indicators)) => {
                    let weights = self.log_weights.iter_mut().zip(0..);
                    weights.for_each(|(weight, on)| *weight += prior.log_density(model.state(), f64::from(on)));
                    if let Family::Poisson(mean) = prior.family {
                        self.poisson_share = Some((model.state()[mean] + prior.offset) / indicators.len() as f64);
                    }
                }
                Term::Density(density)
                    if let Some(Connected(matrix)) = density.downcast_ref()
                        && matrix.indicators == self.indicators =>
                {
                    self.connected = Some(matrix.clone());
                }
                Term::TreeLikelihood(_) => {}
                // Under any other prior, the routes need not be alike.
                _ if model.inputs().expand(&term.sources()).0.contains(&self.indicators[0]) => {
                    return self.log_weights.clear();
                }
                _ => {}
            }
        }
    }

    /// The prior probability that any one route is open, from a seeded chain that opens and closes routes at random.
    pub fn prior_inclusion(&self) -> Option<f64> {
        let count = self.log_weights.len().checked_sub(1)?;
        // The open routes stand first.
        let (mut routes, mut is_open, mut on): (Vec<_>, _, _) = ((0..count).collect(), vec![true; count], count);
        let (mut rng, mut sum) = (Rng::seed_from_u64(1), 0);
        for step in 0..100 * count + PRIOR_STEPS {
            let opens: bool = rng.random();
            let (places, next) = if opens { (on..count, on + 1) } else { (0..on, on.wrapping_sub(1)) };
            let is_lost = self.log_weights[on] == f64::NEG_INFINITY && !opens;
            if !places.is_empty()
                && (is_lost || rng.random::<f64>().ln() < self.log_weights[next] - self.log_weights[on])
            {
                let place = rng.random_range(places);
                is_open[routes[place]] = opens;
                if opens || self.connected.as_ref().is_none_or(|matrix| matrix.connects(|route| is_open[route])) {
                    routes.swap(place, on.min(next));
                    on = next;
                } else {
                    is_open[routes[place]] = true;
                }
            }
            sum += if step < 100 * count { 0 } else { on };
        }
        Some(sum as f64 / (PRIOR_STEPS * count) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::State;

    #[test]
    fn the_prior_share_allows_for_the_demand_that_routes_connect() {
        let slots = vec![State::default().add_value(1.0); 6];
        let frequencies = slots[..3].to_vec();
        let matrix =
            GeneralModel { rates: slots.clone(), indicators: slots, frequencies, symmetric: false, normalised: true };
        let term = Model::default().add_term("", Term::Constant(0.0));
        let poisson = [1.0, 2.0, 2.0, 4.0 / 3.0, 2.0 / 3.0, 4.0 / 15.0, 4.0 / 45.0];
        let described = Trait::new(String::new(), term, &Alphabet::binary(), &matrix);
        let described = Trait { log_weights: poisson.map(f64::ln).into(), connected: Some(matrix), ..described };
        // Of the graphs on three states with 3, 4, 5 and 6 arcs, these shares are strongly connected.
        let weights =
            [2.0 / 20.0, 9.0 / 15.0, 1.0, 1.0].into_iter().zip(3..).map(|(share, on)| (on, share * poisson[on]));
        let (sum, total) =
            weights.fold((0.0, 0.0), |(sum, total), (on, weight)| (sum + on as f64 * weight, total + weight));
        assert!((described.prior_inclusion().unwrap() - sum / total / 6.0).abs() < 0.005);
    }
}
