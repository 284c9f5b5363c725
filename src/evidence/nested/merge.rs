//! Runs merged by likelihood, which are as good as one run with all their live points (Skilling 2006, section 7).

use rand::RngExt;
use rand::seq::SliceRandom;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::Outcome;
use super::ascent::{Record, log_shell};
use crate::evidence::estimate::{Estimate, effective_size};
use crate::model::{State, log_add};
use crate::sampler::{Packed, Rng};

/// Runs disagree if sound ones would scatter as widely with less than this probability.
const FALSE_ALARM: f64 = 1e-3;

struct Integral {
    log_evidence: Estimate,
    information: f64,
    /// For each run and each of its deaths, the logarithm of the share of the posterior.
    log_shares: Vec<Vec<f64>>,
}

/// The sum over dead points of likelihood times prior mass.
fn integrate(records: &[Record]) -> Integral {
    let mut births: Vec<f64> = records.iter().flat_map(|record| &record.births).copied().collect();
    births.sort_by(f64::total_cmp);
    let places = records.iter().enumerate().flat_map(|(run, record)| (0..record.deaths.len()).map(move |at| (run, at)));
    let mut deaths: Vec<_> = places.map(|(run, at)| (records[run].deaths[at], run, at)).collect();
    deaths.sort_by(|a, b| a.0.total_cmp(&b.0));

    // For each death: the points that were live, the logarithm of its weight, and that of the mass left.
    let (mut steps, mut log_mass, mut total) = (Vec::with_capacity(deaths.len()), 0.0, f64::NEG_INFINITY);
    for (dead, &(log_likelihood, ..)) in deaths.iter().enumerate() {
        let live = (births.partition_point(|&floor| floor < log_likelihood) - dead) as f64;
        let is_last = dead + 1 == deaths.len();
        let log_weight = log_likelihood + log_mass + if is_last { 0.0 } else { log_shell(live) };
        log_mass = if is_last { f64::NEG_INFINITY } else { log_mass - live.recip() };
        total = log_add(total, log_weight);
        steps.push((live, log_weight, log_mass));
    }
    let mut log_shares: Vec<_> = records.iter().map(|record| vec![0.0; record.deaths.len()]).collect();
    let (mut information, mut variance, mut above) = (0.0, 0.0, 0.0);
    for (&(log_likelihood, run, at), &(live, log_weight, log_mass)) in deaths.iter().zip(&steps).rev() {
        // The logarithm of a shrinkage has deviation 1 / live, and scales the evidence in excess of this likelihood.
        variance += ((above - (log_likelihood + log_mass - total).exp()) / live).powi(2);
        let share = (log_weight - total).exp();
        (above, information) = (above + share, information + share * (log_likelihood - total));
        log_shares[run][at] = log_weight - total;
    }
    let log_evidence = Estimate { value: total, error: variance.sqrt() };
    Integral { log_evidence, information: information.max(0.0), log_shares }
}

/// As many equally weighted states as the weighted ones are worth, by systematic resampling, and what they are worth.
fn resample<'r>(records: &'r [Record], log_shares: &[Vec<f64>], rng: &mut Rng) -> (Vec<&'r Packed>, f64) {
    let mut weighted = Vec::new();
    for (record, log_shares) in records.iter().zip(log_shares) {
        for kept in &record.kept {
            let log_chance = (kept.log_weight - record.log_cutoff).min(0.0);
            weighted.push((&kept.state, (log_shares[kept.death] - log_chance).exp()));
        }
    }
    let total: f64 = weighted.iter().map(|pair| pair.1).sum();
    let count = effective_size(weighted.iter().map(|pair| pair.1)).round();
    let (mut samples, mut squares, mut due) = (Vec::new(), 0, rng.random::<f64>());
    for (state, weight) in weighted {
        due += count * weight / total;
        let copies = due as usize;
        samples.extend(std::iter::repeat_n(state, copies));
        (squares, due) = (squares + copies * copies, due.fract());
    }
    samples.shuffle(rng);
    let ess = samples.len().pow(2) as f64 / squares as f64;
    (samples, ess)
}

pub(super) fn outcome(records: Vec<Record>, unpack: impl Fn(&Packed) -> State, rng: &mut Rng) -> Outcome {
    let Integral { mut log_evidence, information, log_shares } = integrate(&records);
    let runs: Vec<_> = records.chunks(1).map(|run| integrate(run).log_evidence).collect();
    let (count, freedom) = (runs.len() as f64, runs.len() as f64 - 1.0);
    let mean = runs.iter().map(|run| run.value).sum::<f64>() / count;
    let scatter = (runs.iter().map(|run| (run.value - mean).powi(2)).sum::<f64>() / freedom / count).sqrt();
    let limit = ChiSquared::new(freedom).expect("there are several runs").inverse_cdf(1.0 - FALSE_ALARM) / freedom;
    // Under a flat likelihood both are rounding errors.
    let runs_disagree = scatter > (log_evidence.error * limit.sqrt()).max(1e-6);
    log_evidence.error = log_evidence.error.max(scatter);
    let (samples, ess) = resample(&records, &log_shares, rng);
    let efforts = || records.iter().map(|record| &record.effort);
    let correlations: Vec<f64> = efforts().flat_map(|effort| &effort.correlations).copied().collect();
    Outcome {
        log_evidence,
        information,
        runs,
        runs_disagree,
        live_points: records.iter().map(|record| record.live_points).sum(),
        replacements: efforts().map(|effort| effort.points).sum(),
        cycles: efforts().map(|effort| effort.all_cycles).sum(),
        correlation: correlations.iter().sum::<f64>() / correlations.len().max(1) as f64,
        samples: samples.into_iter().map(unpack).collect(),
        ess,
        confinement: Default::default(),
    }
}
