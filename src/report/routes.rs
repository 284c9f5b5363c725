//! Bayes factors for the rates between a trait's states, from the indicators of a variable selection.

use maud::{Markup, html};

use super::{columns::Log, number::counted};
use crate::run::Trait;

/// The Bayes factor from which Lemey et al. (2009) call a rate well supported.
const SUPPORTED: f64 = 3.0;

/// A pair of states, and how often its rate was in the model.
struct Route<'a> {
    states: [&'a str; 2],
    probability: f64,
}

fn odds(probability: f64) -> f64 {
    probability / (1.0 - probability)
}

/// The posterior odds over the prior odds. A rate that is always in, or never, has only the bound that one more of the
/// `samples` would give.
fn bayes_factor(posterior: f64, prior: f64, samples: usize) -> String {
    let least = 1.0 / (samples + 1) as f64;
    let factor = odds(posterior.clamp(least, 1.0 - least)) / odds(prior);
    let bound = match posterior {
        0.0 => "< ",
        1.0 => "> ",
        _ => "",
    };
    format!("{bound}{factor:.*}", (2.0 - factor.log10().floor()).max(0.0) as usize)
}

/// The table for a trait, given the labels of its indicators if all are logged.
pub fn routes(of: &Trait, labels: Option<Vec<&String>>, logs: &[Log]) -> Markup {
    let columns_in = |log: &Log| {
        let places = log.chains.places();
        labels.as_ref()?.iter().map(|label| places.get(label.as_str()).copied()).collect::<Option<Vec<usize>>>()
    };
    let Some((log, columns)) = logs.iter().find_map(|log| Some((log, columns_in(log)?))) else {
        return html! { p.note { "No log here has all the rate indicators of " code { (of.name) } "." } };
    };
    let route = |(&(from, to), column): (&(usize, usize), usize)| Route {
        states: [&of.states[from], &of.states[to]],
        probability: log.columns[column].statistics.mean,
    };
    let mut routes: Vec<_> = of.pairs.iter().zip(columns).map(route).collect();
    routes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let [prior, customary] =
        [of.prior_inclusion(), of.poisson_share].map(|share| share.filter(|&share| 0.0 < share && share < 1.0));
    let is_supported = |route: &Route| prior.is_none_or(|prior| odds(route.probability) >= SUPPORTED * odds(prior));
    let (supported, others) = routes.split_at(routes.partition_point(is_supported));
    let rows = |routes: &[Route]| {
        html! {
            thead { tr {
                th { "Route" } th { "Posterior probability" }
                @if prior.is_some() { th { "Bayes factor" } }
                @if customary.is_some() { th { "As in SPREAD" } }
            } }
            tbody { @for Route { states: [from, to], probability } in routes { tr {
                td { (from) @if of.symmetric { " ↔ " } @else { " → " } (to) }
                td { (format!("{probability:.3}")) }
                @for prior in prior.into_iter().chain(customary) { td { (bayes_factor(*probability, prior, log.chains.samples())) } }
            } } }
        }
    };
    html! {
        table.numbers {
            caption {
                "How often each rate of " code { (of.name) } " is in the model, from " (log.basis()) ". "
                @if let Some(prior) = prior {
                    "The Bayes factor is the posterior odds over the prior odds, with a prior probability of "
                    (format!("{prior:.3}")) ". " (supported.len()) " of "
                    (counted(routes.len(), "route")) " reach " (SUPPORTED) "."
                } @else {
                    "There are no Bayes factors, which need free indicators with priors on only their number."
                }
                @if let Some(share) = customary {
                    " SPREAD and Lemey et al. (2009) take that probability as " (format!("{share:.3}"))
                    ", from the Poisson prior's mean alone."
                }
            }
            (rows(supported))
        }
        @if !others.is_empty() { details {
            summary { (counted(others.len(), "route")) " with a Bayes factor below " (SUPPORTED) }
            table.numbers { (rows(others)) }
        } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_is_the_ratio_of_odds_or_a_bound() {
        let factors = [0.9, 0.2, 1.0, 0.0].map(|posterior| bayes_factor(posterior, 0.2, 1000));
        assert_eq!(factors, ["36.0", "1.00", "> 4000", "< 0.00400"]);
    }
}
