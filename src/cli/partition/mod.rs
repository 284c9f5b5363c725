//! `ferine partition`: genes under several partition schemes, and the ages that each gives.

mod comparison;
mod genes;
mod usual;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use clap::{Parser, ValueEnum};
use rand::SeedableRng;

use self::genes::Genes;
use super::{Failure, analysis::read_file, mcmctree, options::Threads, print, refusal, tell};
use crate::{
    data::species::Species,
    fit::{Matrix, SiteKind},
    input::mcmctree::{Control, Data, Dating},
    model::Transform,
    partition::Scheme,
    run::{Destination, check_destinations},
    sampler::Rng,
    summary::ages::Ages,
};

/// The searching schemes compare all pairs of blocks, which beyond this takes days.
const MOST_SEARCHED: usize = 2000;

const CONTROL: &str = "mcmctree.ctl";
const TREE: &str = "species.tree";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Alignments of coding genes, in frame, as FASTA, NEXUS or PHYLIP; a PHYLIP file may hold several
    #[arg(value_name = "GENE", required_unless_present = "noncoding")]
    genes: Vec<PathBuf>,
    /// Alignments without codons, each of which stays whole
    #[arg(long, value_name = "FILE", num_args = 1..)]
    noncoding: Vec<PathBuf>,
    /// The rooted species tree [default: that of --date]
    #[arg(long, value_name = "FILE", required_unless_present = "date")]
    tree: Option<PathBuf>,
    /// Date the tree under every scheme, with the options of this MCMCTree control file or else with usual ones
    #[arg(long, value_name = "FILE.ctl")]
    date: Option<Option<PathBuf>>,
    /// The schemes to use [default: all six]
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', ignore_case = true)]
    schemes: Vec<Scheme>,
    /// Search under GTR with gamma rates, rather than HKY
    #[arg(long)]
    gtr: bool,
    /// The folder to write
    #[arg(short, long, value_name = "FOLDER", default_value = "partitions")]
    output: PathBuf,
    /// Seed the gap statistic and the chains [default: 1, and the control file's]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Replace output files that exist
    #[arg(long)]
    overwrite: bool,
    /// Continue each scheme's chain from its last checkpoint
    #[arg(long, requires = "date")]
    resume: bool,
    /// Run each scheme's chain until it has this effective sample size
    #[arg(long, value_name = "N", requires = "date", value_parser = super::values::ess)]
    until_ess: Option<f64>,
    #[command(flatten)]
    threads: Threads,
}

/// The arguments of one scheme's run.
#[derive(Parser)]
struct Dated {
    #[command(flatten)]
    arguments: mcmctree::Args,
}

fn name(scheme: Scheme) -> String {
    scheme.to_possible_value().expect("no scheme is hidden").get_name().into()
}

pub fn run(args: &Args, typed: &str) -> Result<(), Failure> {
    args.threads.install(|| args.run(typed))
}

impl Args {
    fn run(&self, typed: &str) -> Result<(), Failure> {
        let mut dating = match (&self.date, &self.tree) {
            (None, _) => None,
            (Some(Some(file)), _) => Some(self.template(Control::read(file)?)?),
            (Some(None), Some(tree)) => Some(self.template(Control::parse(tree, usual::control(1.0))?)?),
            (Some(None), None) => {
                return Err(refusal("--date needs a control file, or a calibrated tree after --tree"));
            }
        };
        let species = match &dating {
            Some(dating) => dating.species.clone(),
            None => Species::read(self.tree.as_ref().expect("the parser asks for one of the two"))?,
        };
        let genes = Genes::read(&self.genes, &self.noncoding, &species)?;
        let is_wanted = |scheme: &Scheme| self.schemes.is_empty() || self.schemes.contains(scheme);
        let schemes: Vec<_> = Scheme::value_variants().iter().copied().filter(is_wanted).collect();
        if genes.blocks.len() > MOST_SEARCHED && schemes.iter().any(|scheme| scheme.searches()) {
            let cause = format!(
                "`bic` and `clocks` take at most {MOST_SEARCHED} blocks, and these genes make {}",
                genes.blocks.len()
            );
            return Err(Failure::Message(format!("{cause}; leave them out with --schemes")));
        }
        let kind = SiteKind { matrix: if self.gtr { Matrix::Gtr } else { Matrix::Hky85 }, categories: 4 };
        if let (Some(None), Some(dating)) = (&self.date, &mut dating) {
            let rate = usual::rough_rate(&genes, dating, &kind).ok_or_else(|| {
                refusal("one side of the root has no sequences to suggest a rate; give a control file after --date")
            })?;
            let (text, path) = (usual::control(rate), self.output.join(CONTROL));
            self.write(&self.output, vec![(CONTROL, text.clone().into()), (TREE, read_file(&species.path)?)])?;
            tell(format_args!("The settings are in {}, with a prior mean rate of {rate:.2e}.\n", path.display()));
            dating.control = Control::parse(&path, text)?;
        }
        for &scheme in &schemes {
            let rng = &mut Rng::seed_from_u64(self.seed.unwrap_or(1) as u64);
            let (parts, folder) =
                (scheme.apply(&genes.blocks, &species.tree, &kind, rng), self.output.join(name(scheme)));
            let mut files = vec![("data.phy", genes.alignments(&parts)), ("partitions.tsv", genes.table(&parts))];
            if let Some(dating) = &dating {
                files.extend([(TREE, read_file(&species.path)?), (CONTROL, control(dating, parts.len()).into())]);
            }
            self.write(&folder, files)?;
            print(|out| {
                writeln!(out, "{:14} {:5} in {}", name(scheme), parts.len(), folder.join("data.phy").display())
            })?;
        }
        let Some(dating) = &dating else { return Ok(()) };
        let date = |&scheme: &Scheme| Ok((name(scheme), self.date(&species, scheme, typed)?));
        let ages = schemes.iter().map(date).collect::<Result<Vec<_>, Failure>>()?;
        let table = Destination { path: self.output.join("ages.tsv"), overwrite: true };
        table.write(|out| comparison::write_table(out, dating, &ages))?;
        print(|out| comparison::show(out, dating, &ages))?;
        tell(format_args!("Wrote {}.\n", table.path.display()));
        Ok(())
    }

    /// The control file, whose faults come to light before any long work.
    fn template(&self, mut control: Control) -> Result<Dating, Failure> {
        if let Some(tree) = &self.tree {
            control.tree_file = tree.clone();
        }
        if control.has_amino_acids || control.only_summarises || control.data == Data::None {
            return Err(Failure::Message(format!(
                "{} must ask for a run on nucleotides, to compare schemes",
                control.path.display()
            )));
        }
        let dating = Dating::new(control, Path::new(""))?;
        dating.site_kind()?;
        dating.analysis(&crate::input::mcmctree::Evidence::None)?;
        Ok(dating)
    }

    /// Writes the files that are not there already.
    fn write(&self, folder: &Path, mut files: Vec<(&str, Vec<u8>)>) -> Result<(), Failure> {
        let failed = |path: &Path, error| Failure::Message(format!("cannot write {}: {error}", path.display()));
        fs::create_dir_all(folder).map_err(|error| failed(folder, error))?;
        files.retain(|(name, content)| !fs::read(folder.join(name)).is_ok_and(|old| old == *content));
        let destinations: Vec<_> =
            files.iter().map(|(name, _)| Destination { path: folder.join(name), overwrite: self.overwrite }).collect();
        check_destinations(&destinations)?;
        Ok(destinations
            .iter()
            .zip(&files)
            .try_for_each(|(file, (_, content))| file.write(|out| out.write_all(content)))?)
    }

    fn date<'a>(&self, species: &'a Species, scheme: Scheme, typed: &str) -> Result<Ages<'a>, Failure> {
        let folder = self.output.join(name(scheme));
        tell(format_args!("\nDating under the scheme `{}`.\n", name(scheme)));
        let mut arguments = Dated::parse_from(["mcmctree", "--working"]).arguments;
        arguments.file = folder.join(CONTROL);
        let run = &mut arguments.run;
        (run.seed, run.overwrite, run.session.resume) = (self.seed, self.overwrite, self.resume);
        (run.until_ess, run.threads) = (self.until_ess, self.threads);
        mcmctree::run(arguments, typed)?;
        Ok(Ages::read(species, &[folder.join("mcmc.txt")], 0.0)?)
    }
}

/// The user's control file, for the files in a scheme's folder.
fn control(dating: &Dating, partitions: usize) -> String {
    let data = match dating.control.data {
        Data::Exact => "1",
        Data::Approximate(_, Transform::None) => "2 in.BV 0",
        Data::Approximate(_, Transform::Root) => "2 in.BV 1",
        Data::Approximate(_, Transform::Log) => "2 in.BV 2",
        _ => "2 in.BV",
    };
    let files = [("seqfile", "data.phy"), ("treefile", TREE), ("mcmcfile", "mcmc.txt"), ("outfile", "out.txt")];
    let values = files
        .map(|(key, name)| (key, name.to_owned()))
        .into_iter()
        .chain([("ndata", partitions.to_string()), ("usedata", data.into())]);
    dating.control.edited(&values.collect::<Vec<_>>())
}
