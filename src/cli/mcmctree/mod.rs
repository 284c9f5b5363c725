//! `ferine mcmctree`: from a control file to its samples, their summary and the dated tree.

mod expansions;

use std::path::{Path, PathBuf};

use rand::SeedableRng;

use self::expansions::Origin;
use super::{Failure, launch, options::RunOptions, output, print, tell};
use crate::{
    data::{expansion::Expansion, lines::FileError},
    input::{
        Source,
        mcmctree::{Control, Data, Dating, Evidence},
    },
    run::{Analysis, Destination, check_destinations, is_same_file, prefixed},
    sampler::Rng,
    summary::{Sample, ages::Ages},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// MCMCTree's control file
    #[arg(value_name = "FILE.ctl", default_value = "mcmctree.ctl")]
    pub file: PathBuf,
    #[command(flatten)]
    pub run: RunOptions,
}

pub fn run(Args { file, run: mut options }: Args, typed: &str) -> Result<(), Failure> {
    if options.nested.nested_sampling {
        return Err(Failure::Message("--nested-sampling is not supported with a control file".into()));
    }
    let folder = output::folder_of(&file, options.working);
    let dating = Dating::new(Control::read(&file)?, folder)?;
    dating.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}\n")));
    options.seed = options.seed.or(dating.control.seed);
    options.session.resume |= dating.control.resumes;
    options.threads.install(|| Job { dating: &dating, options: &options, folder }.run(typed))
}

/// Samples of each age under the prior.
pub fn prior_ages(dating: &Dating) -> Result<Vec<Sample>, Failure> {
    // The sweeps times the species.
    const WORK: usize = 1_000_000;
    let (mut analysis, mut rng, shape) = (dating.prior_on_ages()?, Rng::seed_from_u64(1), &dating.species.tree);
    analysis.initialise(&mut rng).map_err(|error| FileError::new(&dating.species.path, error))?;
    let (tree, mut chain) = (analysis.starting_trees[0].0, analysis.take_chain(rng));
    let (mut ages, count) = (vec![Vec::new(); shape.tip_count() - 1], (WORK / shape.tip_count()).clamp(2000, 100_000));
    (0..count / 10).for_each(|_| chain.cycle());
    for _ in 0..count {
        chain.cycle();
        ages.iter_mut()
            .zip(shape.internal_nodes())
            .for_each(|(ages, node)| ages.push(chain.model().state()[tree].height(node)));
    }
    Ok(ages.into_iter().map(Sample::new).collect())
}

struct Job<'a> {
    dating: &'a Dating,
    options: &'a RunOptions,
    /// Where its outputs go.
    folder: &'a Path,
}

impl Job<'_> {
    /// Where a file goes, with a chain's label before its name.
    fn output(&self, name: &Path, chain: &str) -> PathBuf {
        self.folder.join(prefixed(name, &format!("{}{chain}", self.options.prefix())))
    }

    fn run(&self, typed: &str) -> Result<(), Failure> {
        let (Dating { control, species, .. }, options) = (self.dating, self.options);
        if control.data == Data::Expand {
            return Origin::read(self.dating)?.expand(&self.output("out.BV".as_ref(), ""), options.overwrite);
        }

        let samples: Vec<_> =
            (0..options.chains.into()).map(|index| self.output(&control.sample_file, &options.label(index))).collect();
        let units = &options.session.units;
        // A job that goes on replaces the summaries of its earlier samples.
        let goes_on = options.session.resume || units.are_used() || control.only_summarises;
        let overwrite = options.overwrite || goes_on && samples.iter().all(|file| file.exists());
        let results = [&control.summary_file, Path::new("FigTree.tre")]
            .map(|name| Destination { path: self.output(name, ""), overwrite });
        let mut files = self.dating.inputs();
        files.extend(if let Data::Approximate(name, _) = &control.data { Some(self.dating.find(name)) } else { None });
        for output in samples.iter().chain(results.iter().map(|result| &result.path)) {
            if files.iter().any(|file| is_same_file(file, output)) {
                return Err(Failure::Message(format!(
                    "{} has another use already; rename this output",
                    output.display()
                )));
            }
            files.push(output.clone());
        }
        if units.unit.is_none() {
            check_destinations(&results)?;
        }
        if !control.only_summarises {
            let analysis = self.analysis()?;
            analysis.description.iter().for_each(|line| tell(format_args!("{line}\n")));
            let source = Source {
                name: control.path.display().to_string(),
                text: control.settings(),
                folder: self.folder.into(),
            };
            launch::carry_out(source, analysis, Default::default(), options, typed)?;
        }
        if units.concludes() {
            let (ages, [summary, tree]) = (Ages::read(species, &samples, 0.0)?, &results);
            summary.write(|out| ages.write_summary(out))?;
            tree.write(|out| ages.write_tree(out))?;
            print(|out| ages.write_table(out, species.tree.tip_count() - 1))?;
            tell(format_args!("Wrote {} and {}.\n", summary.path.display(), tree.path.display()));
        }
        Ok(())
    }

    fn analysis(&self) -> Result<Analysis, Failure> {
        let (dating @ Dating { control, .. }, mut data) = (self.dating, None);
        let mut analysis = match &control.data {
            Data::Exact => {
                let (file, loci) = dating.loci()?;
                dating.analysis(&Evidence::Exact(&first_loci(control, data.insert(file), loci)?))?
            }
            Data::Approximate(name, transform) => {
                let file = data.insert(dating.find(name));
                expansions::provide(dating, file, self.options.overwrite)?;
                dating.analysis(&Evidence::Approximate(
                    file,
                    &first_loci(control, file, Expansion::read_all(file)?)?,
                    *transform,
                ))?
            }
            _ => dating.analysis(&Evidence::None)?,
        };
        analysis.description.push(format!("data: {}", data.as_deref().unwrap_or("none".as_ref()).display()));
        analysis.inputs = data.into_iter().chain([dating.species.path.clone()]).collect();
        Ok(analysis)
    }
}

/// As many of a file's loci as the control file asks for.
fn first_loci<T>(control: &Control, file: &Path, mut loci: Vec<T>) -> Result<Vec<T>, FileError> {
    let counts = format!("`ndata` is {}, and the number of loci in {} is {}", control.loci, file.display(), loci.len());
    if loci.len() < control.loci {
        return Err(control.fault("ndata", counts));
    } else if loci.drain(control.loci..).len() > 0 {
        tell(format_args!("warning: {counts}, so the rest are left out\n"));
    }
    Ok(loci)
}
