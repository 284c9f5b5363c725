//! The time tree that the options ask for, and the ages that its tips are said to have.

use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::{
    given,
    options::{Ages, Args, MAX_TIPS, Scenario},
};
use crate::{
    cli::{Failure, refusal},
    data::tree::{Node, Tree},
    model::{Demography, Growth, State},
    sampler::Rng,
    simulate::{
        birth_death::{BirthDeath, Interval},
        coalescent::Clades,
        numbered_tips,
    },
};

/// The number of tips in each of the paper's five clades.
const CLUSTER_SIZE: usize = 20;

pub struct Drawn {
    pub tree: Tree,
    /// The tips' stated ages, which are false if the tree is isochronous.
    pub ages: Vec<f64>,
    /// The model behind the tree.
    pub model: Value,
}

fn tip_heights(tree: &Tree) -> Vec<f64> {
    (0..tree.tip_count()).map(|tip| tree.height(tip)).collect()
}

pub fn draw(args: &Args, rng: &mut Rng) -> Result<Drawn, Failure> {
    let options = &args.coalescent;
    if let Some(path) = &args.tree {
        let tree = given::read(path)?;
        Ok(Drawn { ages: tip_heights(&tree), tree, model: json!({ "file": path.to_string_lossy() }) })
    } else if !options.samples.is_empty() || !options.clade.is_empty() {
        draw_coalescent(args, &options.clade, (1.0, 0.0), rng)
    } else if args.scenario == Scenario::Clustered {
        draw_clusters(args, rng)
    } else if options.population.or(options.growth).is_some() {
        Err(refusal("a coalescent tree needs tips: give --samples or --clade"))
    } else if args.isochronous {
        draw_isochronous(args, rng)
    } else {
        let process = birth_death(args, args.birth_death.rho.unwrap_or(0.0))?;
        let tree = draw_birth_death(&process, rng)?;
        Ok(Drawn { ages: tip_heights(&tree), tree, model: json!({ "birth_death": process }) })
    }
}

fn birth_death(args: &Args, rho: f64) -> Result<BirthDeath, Failure> {
    let options = &args.birth_death;
    let [spans, death, sampling]: [&[f64]; 3] = match args.scenario {
        Scenario::Iii | Scenario::Iv => [&[4.5, 0.5], &[1.0, 0.1], &[0.0, 0.9]],
        Scenario::I | Scenario::Ii | Scenario::Clustered => [&[5.0], &[0.5], &[0.5]],
    };
    let spans = options.intervals.as_deref().unwrap_or(spans);
    let rates = |flag: &str, given: &Option<Vec<f64>>, preset| match given.as_deref().unwrap_or(preset) {
        &[rate] => Ok(vec![rate; spans.len()]),
        rates if rates.len() == spans.len() => Ok(rates.to_vec()),
        rates => Err(refusal(format!("--{flag} has {} values, and --intervals has {}", rates.len(), spans.len()))),
    };
    let birth = rates("birth", &options.birth, &[1.5])?;
    let (death, sampling) = (rates("death", &options.death, death)?, rates("sampling", &options.sampling, sampling)?);
    let mut end = 0.0;
    let interval = |index: usize| {
        end += spans[index];
        Interval { end, birth: birth[index], death: death[index], sampling: sampling[index] }
    };
    Ok(BirthDeath { intervals: (0..spans.len()).map(interval).collect(), rho, tips: options.tips.unwrap_or((90, 110)) })
}

fn draw_birth_death(process: &BirthDeath, rng: &mut Rng) -> Result<Tree, Failure> {
    process.draw(rng).map_err(|error| refusal(format!("{error}; change the rates, --intervals or --tips")))
}

/// Sampling through time counts as death, and the false ages come from the process that has it.
fn draw_isochronous(args: &Args, rng: &mut Rng) -> Result<Drawn, Failure> {
    let serial = birth_death(args, 0.0)?;
    let unseen =
        |interval: &Interval| Interval { death: interval.death + interval.sampling, sampling: 0.0, ..*interval };
    let (intervals, rho) = (serial.intervals.iter().map(unseen).collect(), args.birth_death.rho.unwrap_or(0.5));
    let process = BirthDeath { intervals, rho, ..serial };
    let tree = draw_birth_death(&process, rng)?;
    // With these bounds one sample has an age for every tip.
    let count = tree.tip_count();
    let serial = BirthDeath { tips: (count, count + serial.tips.1 - serial.tips.0), ..serial };
    let mut ages = tip_heights(&draw_birth_death(&serial, rng)?);
    ages.shuffle(rng);
    ages.truncate(count);
    let model = json!({ "birth_death": process, "false_dates": { "birth_death": serial } });
    Ok(Drawn { tree, ages: from_youngest(ages), model })
}

/// The clades' ages are the extremes and the quartiles of a birth-death sample's.
fn draw_clusters(args: &Args, rng: &mut Rng) -> Result<Drawn, Failure> {
    let process = birth_death(args, args.birth_death.rho.unwrap_or(0.0))?;
    let ages = tip_heights(&draw_birth_death(&process, rng)?);
    let quartiles = (0..=4).map(|quarter| ages[(ages.len() - 1) * quarter / 4]);
    let clades: Vec<_> = quartiles.map(|age| Ages(vec![(CLUSTER_SIZE, age, age)])).collect();
    // N = I / 2λ (Volz et al. 2009, Genetics 183:1421), with the expected I = exp(0.5 × 5) lineages at the end.
    draw_coalescent(args, &clades, (2.5f64.exp() / 3.0, 0.5), rng)
}

fn from_youngest(ages: Vec<f64>) -> Vec<f64> {
    let youngest = ages.iter().copied().fold(f64::INFINITY, f64::min);
    ages.into_iter().map(|age| age - youngest).collect()
}

fn draw_coalescent(args: &Args, clades: &[Ages], preset: (f64, f64), rng: &mut Rng) -> Result<Drawn, Failure> {
    let options = &args.coalescent;
    let groups = || clades.iter().chain(&options.samples);
    let count: usize = groups().flat_map(|group| &group.0).map(|batch| batch.0).sum();
    if !(2..=MAX_TIPS).contains(&count) {
        return Err(refusal(format!("a tree has from 2 to {MAX_TIPS} tips, not {count}")));
    }
    let (mut ages, mut members) = (Vec::new(), Vec::<Vec<Node>>::new());
    for group in groups() {
        let first = ages.len();
        for &(count, youngest, oldest) in &group.0 {
            ages.extend((0..count).map(|tip| youngest + (oldest - youngest) * tip as f64 / (count - 1).max(1) as f64));
        }
        members.push((first..ages.len()).collect());
    }
    members.truncate(clades.len());
    let ages = from_youngest(ages);
    let tips = numbered_tips(ages.iter().map(|&age| if args.isochronous { 0.0 } else { age }));
    let (population, growth) = (options.population.unwrap_or(preset.0), options.growth.unwrap_or(preset.1));
    let mut state = State::default();
    let (size, rate) = (state.add_value(population), state.add_value(growth));
    let demography = Demography { size, growth: Some(Growth::Rate(rate)), half_time: None };
    let tree = Clades::new(count, &members).map_err(refusal)?.coalesce(&tips, &demography, &state, rng);
    let tree = tree.ok_or_else(|| refusal("the population's size overflows at these ages"))?;
    let names: Vec<Vec<_>> = members.iter().map(|clade| clade.iter().map(|&tip| &tips[tip].name).collect()).collect();
    let model = json!({ "coalescent": { "population": population, "growth": growth, "clades": names } });
    Ok(Drawn { tree, ages, model })
}
