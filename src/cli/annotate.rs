//! `ferine annotate`: TreeAnnotator's flags, for one tree that summarises many.

use std::path::PathBuf;

use super::{Failure, options::Threads, output, print, tell, values};
use crate::run::Destination;
use crate::summary::BurnIn;
use crate::summary::annotate::{Heights, Settings, Topology, summarise};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file of trees, then the file to write [default: standard output]; with --output, only files of trees
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file, or with `-` to standard output, and pool the trees of every FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to choose the topology [default: hipstr; mcc with -heights keep or ca]
    #[arg(long = "type", value_name = "TYPE", ignore_case = true)]
    kind: Option<Kind>,
    /// Annotate the first tree of this file instead
    #[arg(long, value_name = "FILE", conflicts_with = "kind")]
    target: Option<PathBuf>,
    /// Where to put the nodes
    #[arg(long, default_value = "mean", ignore_case = true)]
    heights: HeightsFlag,
    /// Discard the trees before this state, or a share of each file such as 10% [default: 0]
    #[arg(long, alias = "burn-in", value_name = "STATES|SHARE")]
    burnin: Option<BurnIn>,
    /// Discard this many trees
    #[arg(long = "burninTrees", value_name = "TREES")]
    burnin_trees: Option<usize>,
    /// Give a clade with a lower posterior probability no other annotation
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = values::probability)]
    limit: f64,
    /// The same for a clade in fewer trees than this
    #[arg(long = "limitCount", value_name = "N", default_value_t = Settings::default().least_count)]
    limit_count: usize,
    /// Treat integer attributes as discrete states
    #[arg(long = "forceDiscrete")]
    force_discrete: bool,
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    threads: Threads,
    #[arg(long = "hpd2D", hide = true)]
    hpd_2d: Option<String>,
    #[arg(long, hide = true)]
    reference: Option<String>,
    #[arg(long, hide = true)]
    metrics: Option<String>,
    #[arg(long, hide = true)]
    ess: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Kind {
    /// The most credible tree that can be put together from sampled splits
    Hipstr,
    /// The same, with the clades that most trees have
    Mrhipstr,
    /// The most credible sampled tree
    Mcc,
    /// Only the clades that most trees have
    Mrc,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum HeightsFlag {
    /// As in the sampled or target tree
    Keep,
    /// The median over the trees that have the clade
    Median,
    /// The mean over the trees that have the clade
    Mean,
    /// The mean height of the clade's common ancestor in all trees
    Ca,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let settings = args.settings().map_err(Failure::Message)?;
    let (inputs, destination) = args.inputs_and_destination()?;
    args.threads.install(|| {
        let tree = summarise(inputs, &settings)?;
        match &destination {
            Some(destination) => destination.write(|out| tree.write(out))?,
            None => print(|mut out| tree.write(&mut out))?,
        }
        let name = match settings.topology {
            Topology::Hipstr => "HIPSTR",
            Topology::MajorityRuleHipstr => "Majority-rule HIPSTR",
            Topology::MaximumCladeCredibility => "Maximum clade credibility",
            Topology::MajorityRule => "Majority-rule consensus",
            Topology::Target(_) => "Target",
        };
        tell(format_args!(
            "Trees: {} after a burn-in of {}. Distinct clades: {}.\n",
            tree.trees, tree.discarded, tree.clades
        ));
        tell(format_args!("{name} tree: log clade credibility {:.4}\n", tree.log_clade_credibility()));
        tree.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}\n")));
        if args.burnin.is_none() && args.burnin_trees.is_none() {
            tell("note: no tree was discarded; give -burnin 10% for a chain from its start, or -burnin 0\n");
        }
        Ok(())
    })
}

impl Args {
    fn settings(&self) -> Result<Settings, String> {
        let unsupported = [
            ("hpd2D", self.hpd_2d.is_some()),
            ("reference", self.reference.is_some()),
            ("metrics", self.metrics.is_some()),
            ("ess", self.ess),
        ];
        if let Some((flag, _)) = unsupported.iter().find(|(_, is_given)| *is_given) {
            return Err(format!("TreeAnnotator's -{flag} is not supported"));
        }
        let heights = match self.heights {
            HeightsFlag::Keep => Heights::Keep,
            HeightsFlag::Median => Heights::Median,
            HeightsFlag::Mean => Heights::Mean,
            HeightsFlag::Ca => Heights::CommonAncestor,
        };
        let topology = match (&self.target, self.kind, heights) {
            (Some(path), ..) => Topology::Target(path.clone()),
            // Without -type, only version 1.10 takes these heights, and it knows no other tree.
            (_, Some(Kind::Mcc), _) | (_, None, Heights::Keep | Heights::CommonAncestor) => {
                Topology::MaximumCladeCredibility
            }
            (.., Heights::Keep) => return Err("-heights keep needs a tree with heights: -type mcc or -target".into()),
            (_, Some(Kind::Hipstr) | None, _) => Topology::Hipstr,
            (_, Some(Kind::Mrhipstr), _) => Topology::MajorityRuleHipstr,
            (_, Some(Kind::Mrc), _) => Topology::MajorityRule,
        };
        let defaults = Settings::default();
        Ok(Settings {
            topology,
            heights,
            burn_in: self.burnin.unwrap_or(defaults.burn_in),
            burn_in_trees: self.burnin_trees.unwrap_or(defaults.burn_in_trees),
            least_posterior: self.limit,
            least_count: self.limit_count,
            integers_are_discrete: self.force_discrete,
        })
    }

    fn inputs_and_destination(&self) -> Result<(&[PathBuf], Option<Destination>), Failure> {
        let (inputs, output) = match (&self.files[..], &self.output) {
            (inputs, Some(output)) => (inputs, Some(output)),
            ([_], None) => (&self.files[..], None),
            ([_, output], None) => (&self.files[..1], Some(output)),
            _ => return Err(Failure::Message("to pool several files of trees, name the output with --output".into())),
        };
        let output = output.filter(|path| path.as_os_str() != "-");
        let read: Vec<_> = inputs.iter().chain(&self.target).cloned().collect();
        Ok((inputs, output.map(|path| output::destination(path, self.overwrite, &read)).transpose()?))
    }
}
