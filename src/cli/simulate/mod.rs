//! `ferine simulate`: a tree, its rates and its sequences, with the truth behind them.

mod genes;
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
use self::{genes::Gene, trees::Drawn};
use super::Failure;
use crate::{
    data::{
        alignment::{Alignment, letter},
        newick,
    },
    run::{Destination, check_destinations},
    sampler::Rng,
};

/// The most letters in all alignments, each of which takes a byte of memory.
const MAX_LETTERS: u64 = 2_000_000_000;

pub fn run(args: &Args) -> Result<(), Failure> {
    let file = |ending: &str| Destination {
        path: OsString::from_iter([args.stem.as_os_str(), ending.as_ref()]).into(),
        overwrite: args.overwrite,
    };
    let of_genes = |count: u32| {
        (1..=count).map(|gene| file(&format!(".gene{gene:0width$}.fasta", width = count.to_string().len()))).collect()
    };
    let (fastas, files) = (
        args.genes.genes.map_or(vec![file(".fasta")], of_genes),
        [".dates.tsv", ".nwk", ".substitutions.nwk", ".json"].map(file),
    );
    check_destinations(fastas.iter().chain(&files))?;
    let seed = args.seed.unwrap_or_else(|| jiff::Timestamp::now().as_microsecond());
    let rng = &mut Rng::seed_from_u64(seed as u64);
    let (rates, models) = genes::models(args)?;

    let Drawn { tree, ages, model } = trees::draw(args, rng)?;
    let (tips, root_height, sites) =
        (tree.tip_count(), tree.height(tree.root()), models[0].sites() as u64 * fastas.len() as u64);
    if sites.saturating_mul(tips as u64) > MAX_LETTERS {
        let cause = format!("{tips} tips by {sites} sites are more than the limit of {MAX_LETTERS} letters");
        return Err(Failure::Message(cause));
    }
    let dates = dates(args.last_date, &ages);
    let name = |(name, date): (&String, _)| if args.plain_names { name.clone() } else { format!("{name}|{date}") };
    let names = tree.taxa().iter().zip(&dates).map(name).collect();
    let tree = tree.renamed(names);
    let draw = |gene: usize| {
        let rates = args.genes.gene_shape.map_or(rates, |shape| rates.of_gene(shape, rng));
        Gene::draw(&tree, rates, &models[gene * models.len() / fastas.len()], rng)
    };
    let genes = (0..fastas.len()).map(draw).collect::<Result<Vec<_>, _>>()?;
    let variable: usize = genes.iter().map(|gene| gene.variable_sites).sum();
    let mut truth = json!({
        "seed": seed, "isochronous": args.isochronous, "last_date": args.last_date,
        "tree": model, "rates": rates, "sites": models[0],
        "tips": tips, "root_height": root_height, "tree_length": tree.length(),
        "mean_rate": genes.iter().map(|gene| gene.mean_rate).sum::<f64>() / genes.len() as f64, "variable_sites": variable,
    });
    if args.genes.genes.is_some() {
        truth["genes"] = json!(genes);
    }

    let [table, time_tree, substitution_tree, json] = &files;
    fastas.iter().zip(&genes).try_for_each(|(fasta, gene)| fasta.write(|out| write_fasta(out, &gene.alignment)))?;
    table.write(|out| {
        writeln!(out, "name\tdate")?;
        tree.taxa().iter().zip(&dates).try_for_each(|(name, date)| writeln!(out, "{name}\t{date}"))
    })?;
    time_tree.write(|out| newick::write(out, &tree, |node| tree.duration(node)))?;
    substitution_tree
        .write(|out| genes.iter().try_for_each(|gene| newick::write(out, &tree, |node| gene.lengths[node])))?;
    json.write(|out| writeln!(out, "{truth:#}"))?;
    let more = if fastas.len() > 1 { format!(" and {} more genes", fastas.len() - 1) } else { String::new() };
    let others = files.map(|file| file.path.display().to_string()).join(", ");
    Ok(super::print(|out| {
        writeln!(out, "Simulated {tips} tips and {sites} sites, of which {variable} vary, with seed {seed}.")?;
        writeln!(out, "Wrote {}{more}, {others}.", fastas[0].path.display())
    })?)
}

/// Decimal dates, to within a millionth of the time that they span.
fn dates(last_date: f64, ages: &[f64]) -> Vec<String> {
    let span = ages.iter().copied().fold(0.0, f64::max);
    let places = if span > 0.0 { (6.0 - span.log10()).ceil().clamp(1.0, 15.0) as usize } else { 6 };
    ages.iter().map(|age| format!("{:.places$}", last_date - age)).collect()
}

fn write_fasta(out: &mut impl Write, alignment: &Alignment) -> io::Result<()> {
    alignment.taxa.iter().zip(&alignment.rows).try_for_each(|(name, row)| {
        writeln!(out, ">{name}\n{}", row.iter().map(|&states| letter(states)).collect::<String>())
    })
}
