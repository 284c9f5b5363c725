//! `ferine simulate`: a tree, its rates and its sequences, with the truth behind them.

mod given;
mod options;
mod trees;

use std::{
    ffi::OsString,
    io::{self, Write},
};

use rand::SeedableRng;
use serde_json::json;

pub use self::options::Args;
use self::{options::Scenario, trees::Drawn};
use super::Failure;
use crate::{
    data::{alignment::Alignment, newick},
    run::{Destination, check_destinations},
    sampler::Rng,
    simulate::{Rates, Sites},
};

/// The most letters in an alignment, each of which takes a byte of memory.
const MAX_LETTERS: u64 = 2_000_000_000;

pub fn run(args: &Args) -> Result<(), Failure> {
    let files = [".fasta", ".dates.tsv", ".nwk", ".substitutions.nwk", ".json"].map(|ending| Destination {
        path: OsString::from_iter([args.stem.as_os_str(), ending.as_ref()]).into(),
        overwrite: args.overwrite,
    });
    check_destinations(&files)?;
    let seed = args.seed.unwrap_or_else(|| jiff::Timestamp::now().as_microsecond());
    let rng = &mut Rng::seed_from_u64(seed as u64);
    let (rates, sites) = models(args);

    let Drawn { tree, ages, model } = trees::draw(args, rng)?;
    let (tips, root_height) = (tree.tip_count(), tree.height(tree.root()));
    if tips as u64 * sites.count as u64 > MAX_LETTERS {
        let cause = format!("{tips} tips by {} sites are more than the limit of {MAX_LETTERS} letters", sites.count);
        return Err(Failure::Message(cause));
    }
    let dates = dates(args.last_date, &ages);
    let names = tree.taxa().iter().zip(&dates).map(|(name, date)| format!("{name}|{date}")).collect();
    let tree = tree.renamed(names);
    let lengths = rates.draw_lengths(&tree, rng);
    let substitutions: f64 = lengths.iter().sum();
    if !substitutions.is_finite() {
        return Err(Failure::Message("the tree's branches are too long to calculate with".into()));
    }
    let alignment = sites.draw(&tree, &lengths, rng);
    let variable = variable_sites(&alignment);
    let truth = json!({
        "seed": seed, "isochronous": args.isochronous, "last_date": args.last_date,
        "tree": model, "rates": rates, "sites": sites,
        "tips": tips, "root_height": root_height, "tree_length": tree.length(),
        "mean_rate": substitutions / tree.length(), "variable_sites": variable,
    });

    let [fasta, table, time_tree, substitution_tree, json] = &files;
    fasta.write(|out| write_fasta(out, &alignment))?;
    table.write(|out| {
        writeln!(out, "name\tdate")?;
        tree.taxa().iter().zip(&dates).try_for_each(|(name, date)| writeln!(out, "{name}\t{date}"))
    })?;
    time_tree.write(|out| newick::write(out, &tree, |node| tree.duration(node)))?;
    substitution_tree.write(|out| newick::write(out, &tree, |node| lengths[node]))?;
    json.write(|out| writeln!(out, "{truth:#}"))?;
    let mut out = io::stdout().lock();
    writeln!(out, "Simulated {tips} tips and {} sites, of which {variable} vary, with seed {seed}.", sites.count)?;
    Ok(writeln!(out, "Wrote {}.", files.map(|file| file.path.display().to_string()).join(", "))?)
}

fn models(args: &Args) -> (Rates, Sites) {
    let options = &args.sequences;
    let preset_rate = if matches!(args.scenario, Scenario::Ii | Scenario::Iv) { 1e-5 } else { 5e-3 };
    let sites = Sites {
        count: options.sites as usize,
        exchanges: options.gtr.unwrap_or([1.0, options.kappa, 1.0, 1.0, options.kappa, 1.0]),
        frequencies: options.frequencies.map(|frequency| frequency / options.frequencies.iter().sum::<f64>()),
        gamma_shape: options.gamma_shape,
        gamma_categories: options.gamma_categories.into(),
    };
    (Rates { mean: options.rate.unwrap_or(preset_rate), sigma: options.sigma }, sites)
}

/// Decimal dates, to within a millionth of the time that they span.
fn dates(last_date: f64, ages: &[f64]) -> Vec<String> {
    let span = ages.iter().copied().fold(0.0, f64::max);
    let places = if span > 0.0 { (6.0 - span.log10()).ceil().clamp(1.0, 15.0) as usize } else { 6 };
    ages.iter().map(|age| format!("{:.places$}", last_date - age)).collect()
}

fn variable_sites(alignment: &Alignment) -> usize {
    let mut seen = vec![0; alignment.site_count()];
    alignment.rows.iter().for_each(|row| seen.iter_mut().zip(row).for_each(|(seen, state)| *seen |= state));
    seen.iter().filter(|states| !u8::is_power_of_two(**states)).count()
}

fn write_fasta(out: &mut impl Write, alignment: &Alignment) -> io::Result<()> {
    alignment.taxa.iter().zip(&alignment.rows).try_for_each(|(name, row)| {
        writeln!(
            out,
            ">{name}\n{}",
            row.iter().map(|&states| char::from(b"ACGT"[states.ilog2() as usize])).collect::<String>()
        )
    })
}
