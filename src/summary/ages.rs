//! The summary of MCMCTree's samples: its table, and its tree for FigTree.

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::Sample;
use super::chains::Chains;
use crate::data::lines::FileError;
use crate::data::newick;
use crate::data::species::Species;
use crate::data::tree::{Node, Step};

/// The posterior of a dated species tree.
#[derive(Clone, Debug)]
pub struct Ages<'a> {
    species: &'a Species,
    labels: Vec<String>,
    /// Every column, from the root's age on.
    columns: Vec<Sample>,
}

/// With four decimals, as in MCMCTree, or as many more as give three figures.
fn shown(value: f64) -> String {
    let places = if value == 0.0 { 4.0 } else { (2.0 - value.abs().log10().floor()).clamp(4.0, 20.0) };
    format!("{value:.*}", places as usize)
}

impl<'a> Ages<'a> {
    /// Pools the samples of some chains, without a share of each.
    pub fn read(species: &'a Species, files: &[PathBuf], burn_in: f64) -> Result<Self, FileError> {
        let chains = Chains::read(files, burn_in)?;
        let ages = chains.labels.iter().take_while(|label| label.starts_with("t_n"));
        if !species.tree.internal_nodes().map(Species::column).eq(ages.cloned()) {
            return Err(FileError::new(
                &files[0],
                format!("these are not the ages of the tree in {}", species.path.display()),
            ));
        } else if chains.samples() == 0 {
            return Err(FileError::new(
                &files[0],
                "there is no sample to summarise, since the run has not passed its burn-in",
            ));
        }
        let columns =
            (0..chains.labels.len()).into_par_iter().map(|column| Sample::new(chains.pooled(column))).collect();
        Ok(Self { species, labels: chains.labels, columns })
    }

    /// The age of a node that is no tip.
    pub fn of(&self, node: Node) -> &Sample {
        &self.columns[node - self.species.tree.tip_count()]
    }

    fn write_newick(
        &self,
        out: &mut dyn Write,
        after: impl Fn(Node) -> String,
        prefix: impl Fn(Node) -> String,
    ) -> io::Result<()> {
        let tree = &self.species.tree;
        for step in tree.walk() {
            match step {
                Step::Open(tip) if tree.is_tip(tip) => {
                    write!(out, "{}{}", newick::quote_for_paml(&(prefix(tip) + &tree.taxa()[tip])), after(tip))
                }
                Step::Open(_) => write!(out, "("),
                Step::Between(_) => write!(out, ", "),
                Step::Close(node) => write!(out, "){}", after(node)),
            }?;
        }
        writeln!(out, ";")
    }

    fn write_dated(&self, out: &mut dyn Write) -> io::Result<()> {
        let tree = &self.species.tree;
        let age = |node: Node| if tree.is_tip(node) { 0.0 } else { self.of(node).mean };
        let places = (6.0 - age(tree.root()).log10().floor()).clamp(6.0, 20.0) as usize;
        let after = |node: Node| {
            let bar = (!tree.is_tip(node))
                .then(|| self.of(node).hpd)
                .map(|[low, high]| format!(" [&95%HPD={{{low:.places$}, {high:.places$}}}]"));
            let length = tree.parent(node).map(|parent| format!(": {:.places$}", age(parent) - age(node)));
            bar.unwrap_or_default() + &length.unwrap_or_default()
        };
        self.write_newick(out, after, |_| String::new())
    }

    /// Writes the tree of mean ages, with their intervals.
    pub fn write_tree(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "#NEXUS\nBEGIN TREES;\n\n\tUTREE 1 = ")?;
        self.write_dated(out)?;
        writeln!(out, "\nEND;")
    }

    /// Writes the tree with its nodes' numbers and with their ages, each locus's mean rates if they were logged, and the table.
    pub fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let tree = &self.species.tree;
        writeln!(
            out,
            "Ferine v{}\n\nSpecies tree for FigTree.  Branch lengths = posterior mean times; 95% CIs = labels",
            env!("CARGO_PKG_VERSION")
        )?;
        let number = |node: Node| if tree.is_tip(node) { String::new() } else { format!(" {} ", node + 1) };
        self.write_newick(out, number, |tip| format!("{}_", tip + 1))?;
        writeln!(out)?;
        self.write_dated(out)?;
        let rates: Vec<_> =
            self.labels.iter().zip(&self.columns).filter(|(label, _)| label.starts_with("r_")).collect();
        for (rates, locus) in rates.chunks_exact(tree.node_count() - 1).zip(1..) {
            writeln!(out, "\nrategram locus {locus}:")?;
            let rate = |node: Node| {
                tree.parent(node).map(|_| format!(": {}", shown(rates[node - usize::from(node > tree.root())].1.mean)))
            };
            self.write_newick(out, |node| rate(node).unwrap_or_default(), |_| String::new())?;
        }
        self.write_table(out, self.columns.len())
    }

    /// Writes the means and intervals of the first columns.
    pub fn write_table(&self, out: &mut dyn Write, count: usize) -> io::Result<()> {
        writeln!(out, "\nPosterior mean (95% Equal-tail CI) (95% HPD CI) HPD-CI-width\n")?;
        for ((label, column), node) in self.labels.iter().zip(&self.columns).zip(self.species.tree.root()..).take(count)
        {
            let Sample { mean, hpd: [low, high], .. } = *column;
            let [mean, from, to, width, low, high] =
                [mean, column.quantile(0.025), column.quantile(0.975), high - low, low, high].map(shown);
            let clade = (node < self.species.tree.node_count()).then(|| format!("  {}", self.species.clade(node)));
            writeln!(
                out,
                "{label:10} {mean:>10} ({from:>7}, {to:>7}) ({low:>7}, {high:>7}) {width:>7}{}",
                clade.unwrap_or_default()
            )?;
        }
        Ok(())
    }
}
