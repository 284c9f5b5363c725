//! Making `in.BV`, and noticing when one that Ferine made no longer fits its data.

use std::{ffi::OsString, fs, io::Write, path::Path};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::first_loci;
use crate::{
    cli::{Failure, analysis::read_file, output, tell},
    data::{lines::FileError, patterns::Patterns},
    fit::{SiteKind, fit_lengths, with_data},
    input::mcmctree::{Dating, Evidence},
};

/// All that the expansions follow from.
pub struct Origin<'a> {
    dating: &'a Dating,
    kind: SiteKind,
    loci: Vec<Patterns>,
}

impl<'a> Origin<'a> {
    pub fn read(dating: &'a Dating) -> Result<Self, FileError> {
        let (kind, (file, loci)) = (dating.site_kind()?, dating.loci()?);
        Ok(Self { dating, kind, loci: first_loci(&dating.control, &file, loci)? })
    }

    fn hash(&self) -> u64 {
        let of_locus =
            |locus: &Patterns| (xxh3_64(&locus.rows().concat()), xxh3_64(bytemuck::cast_slice(locus.weights())));
        xxh3_64(
            format!("{:?}", (&self.kind, &self.dating.species.tree, Vec::from_iter(self.loci.iter().map(of_locus))))
                .as_bytes(),
        )
    }

    /// Writes each locus's likeliest branch lengths with their derivatives.
    pub fn expand(&self, file: &Path, overwrite: bool) -> Result<(), Failure> {
        let destination = output::destination(file, overwrite, &self.dating.inputs())?;
        let fit = |(index, patterns)| {
            let cause = || format!("locus {} has data for fewer than three species; use `usedata = 1`", index + 1);
            let (tree, patterns) = with_data(&self.dating.species.tree, patterns)
                .ok_or_else(|| self.dating.control.fault("seqfile", cause()))?;
            Ok(fit_lengths(&tree, &patterns, &self.kind))
        };
        let fits = self.loci.par_iter().enumerate().map(fit).collect::<Result<Vec<_>, FileError>>()?;
        destination.write(|out| fits.iter().try_for_each(|fit| fit.expansion.write(out)))?;
        let sum: f64 = fits.iter().map(|fit| fit.log_likelihood).sum();
        tell(format_args!("Wrote {}, where the log likelihood is {sum:.3}.\n", file.display()));
        Ok(())
    }
}

/// Makes the file if it is missing. A note beside it holds its hash and its origin's, so one from elsewhere is left alone.
pub fn provide(dating: &Dating, file: &Path, overwrite: bool) -> Result<(), Failure> {
    let note = OsString::from_iter([file.as_os_str(), ".origin".as_ref()]);
    let (noted, own_hash) =
        (fs::read_to_string(&note).unwrap_or_default(), || read_file(file).map(|it| format!("{:x} ", xxh3_64(&it))));
    let has_sequences = dating.control.sequence_file.as_ref().is_some_and(|name| dating.find(name).exists());
    if file.exists() && !(has_sequences && noted.starts_with(&own_hash()?)) {
        return Ok(());
    }
    let origin = Origin::read(dating)?;
    if file.exists() && noted.ends_with(&format!(" {:x}\n", origin.hash())) {
        return Ok(());
    } else if file.exists() && !overwrite {
        let cause = "was made from other sequences, another tree or another model; use -overwrite to make it again";
        return Err(Failure::Message(format!("{} {cause}", file.display())));
    }
    // Faults in the options come to light before the long work.
    dating.analysis(&Evidence::None)?;
    origin.expand(file, true)?;
    let text = format!("{}{:x}\n", own_hash()?, origin.hash());
    Ok(output::destination(note.as_ref(), true, &[])?.write(|out| out.write_all(text.as_bytes()))?)
}
