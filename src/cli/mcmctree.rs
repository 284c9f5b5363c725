//! `ferine mcmctree`: from a control file to its samples, their summary and the dated tree.

use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rayon::prelude::*;

use super::{Failure, chains, combine, launch, options::RunOptions, print, tell, units};
use crate::{
    data::{expansion::Expansion, lines::FileError},
    fit::fit_lengths,
    input::{
        Source,
        mcmctree::{Control, Data, Dating, Evidence},
    },
    run::{Destination, check_destinations, tasks::is_same_file},
    sampler::Rng,
    summary::ages::{Ages, Marginal},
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
    let folder = file.parent().filter(|_| options.working).unwrap_or(Path::new(""));
    let dating = Dating::new(Control::read(&file)?, folder)?;
    dating.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}\n")));
    options.seed = options.seed.or(dating.control.seed);
    options.session.resume |= dating.control.resumes;
    options.threads.install(|| Job { dating: &dating, options: &options, folder }.run(typed))
}

/// Samples of each age under the prior.
pub fn prior_ages(dating: &Dating) -> Result<Vec<Marginal>, Failure> {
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
    Ok(ages.into_iter().map(Marginal::of).collect())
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
        let (prefix, own) =
            (self.options.prefix.as_deref().unwrap_or_default(), name.file_name().unwrap_or_default().display());
        self.folder.join(name.with_file_name(format!("{prefix}{chain}{own}")))
    }

    fn run(&self, typed: &str) -> Result<(), Failure> {
        let (Dating { control, species, .. }, options) = (self.dating, self.options);
        let mut inputs = vec![control.path.clone(), species.path.clone()];
        if control.data == Data::Expand {
            return self.expand(&combine::destination(
                &self.output("out.BV".as_ref(), ""),
                options.overwrite,
                &inputs,
            )?);
        }
        let label = |index| if options.chains > 1 { format!("{}.", chains::name(index)) } else { String::new() };
        let samples: Vec<_> =
            (0..options.chains.into()).map(|index| self.output(&control.sample_file, &label(index))).collect();
        let units = &options.session.units;
        // A job that goes on replaces the summaries of its earlier samples.
        let goes_on = options.session.resume || units.unit.is_some() || units.plans() || control.only_summarises;
        let overwrite = options.overwrite || goes_on && samples.iter().all(|file| file.exists());
        let results = [&control.summary_file, Path::new("FigTree.tre")]
            .map(|name| Destination { path: self.output(name, ""), overwrite });
        let ends_here = !units.plans() && units.unit.as_ref().is_none_or(|unit| unit == units::MERGE);
        if units.unit.is_none() {
            check_destinations(&results)?;
        }
        let check_apart = |inputs: &[PathBuf]| match inputs
            .iter()
            .chain(&samples)
            .find(|&input| results.iter().any(|it| is_same_file(input, &it.path)))
        {
            Some(file) => {
                Err(Failure::Message(format!("{} would be replaced by a summary; rename `outfile`", file.display())))
            }
            None => Ok(()),
        };
        if control.only_summarises {
            check_apart(&inputs)?;
        } else {
            let mut analysis = match &control.data {
                Data::Exact => {
                    let (file, loci) = self.dating.loci()?;
                    self.dating.analysis(&Evidence::Exact(self.first_loci(inputs.push_mut(file), &loci)?))?
                }
                Data::Approximate(name, transform) => {
                    let file = inputs.push_mut(self.dating.find(name));
                    if !file.exists() {
                        // Faults in the options come to light before the long work.
                        self.dating.analysis(&Evidence::None)?;
                        self.expand(&combine::destination(file, false, &[])?)?;
                    }
                    self.dating.analysis(&Evidence::Approximate(
                        file,
                        self.first_loci(file, &Expansion::read_all(file)?)?,
                        *transform,
                    ))?
                }
                _ => self.dating.analysis(&Evidence::None)?,
            };
            check_apart(&inputs)?;
            analysis.inputs = inputs.split_off(1);
            let source = Source {
                name: control.path.display().to_string(),
                text: control.settings(),
                folder: self.folder.into(),
            };
            launch::carry_out(source, analysis, Default::default(), options, typed)?;
        }
        if ends_here {
            let (ages, [summary, tree]) = (Ages::read(species, &samples, 0.0)?, &results);
            summary.write(|out| ages.write_summary(out))?;
            tree.write(|out| ages.write_tree(out))?;
            print(|out| ages.write_table(out, species.tree.tip_count() - 1))?;
            tell(format_args!("Wrote {} and {}.\n", summary.path.display(), tree.path.display()));
        }
        Ok(())
    }

    /// As many of a file's loci as the control file asks for.
    fn first_loci<'a, T>(&self, file: &Path, loci: &'a [T]) -> Result<&'a [T], FileError> {
        let control = &self.dating.control;
        let counts = control.fault(
            "ndata",
            format!("`ndata` is {}, and the number of loci in {} is {}", control.loci, file.display(), loci.len()),
        );
        if loci.len() > control.loci {
            tell(format_args!("warning: {counts}, so the rest are left out\n"));
        }
        loci.get(..control.loci).ok_or(counts)
    }

    /// Writes each locus's likeliest branch lengths with their derivatives.
    fn expand(&self, destination: &Destination) -> Result<(), Failure> {
        let (kind, (file, loci)) = (self.dating.site_kind()?, self.dating.loci()?);
        let fit = |(index, patterns)| {
            let few = || {
                FileError::new(
                    &file,
                    format!("locus {} has data for fewer than three species; use `usedata = 1`", index + 1),
                )
            };
            let (tree, patterns) = crate::fit::with_data(&self.dating.species.tree, patterns).ok_or_else(few)?;
            Ok(fit_lengths(&tree, &patterns, &kind))
        };
        let fits =
            self.first_loci(&file, &loci)?.par_iter().enumerate().map(fit).collect::<Result<Vec<_>, FileError>>()?;
        destination.write(|out| fits.iter().try_for_each(|fit| fit.expansion.write(out)))?;
        let sum: f64 = fits.iter().map(|fit| fit.log_likelihood).sum();
        tell(format_args!("Wrote {}, where the log likelihood is {sum:.3}.\n", destination.path.display()));
        Ok(())
    }
}
