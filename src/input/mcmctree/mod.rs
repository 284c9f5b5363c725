//! The reader for MCMCTree's control file and the files that it names.

mod build;
mod calibrations;
mod control;

use std::path::{Path, PathBuf};

pub use build::Evidence;
pub use control::{Control, Data};

use crate::data::{alphabet::Alphabet, lines::FileError, patterns::Patterns, sequences::Locus, species::Species};
use crate::fit::{Matrix, SiteKind};
use crate::input::limits::MAX_EXPANDED_SPECIES;
use crate::model::{AminoAcidModel, SoftCalibration};

/// A control file with its calibrated tree.
#[derive(Clone, Debug)]
pub struct Dating {
    /// The options.
    pub control: Control,
    /// The tree.
    pub species: Species,
    /// Each node's calibration.
    pub calibrations: Vec<Option<SoftCalibration>>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The folder that the control file's names are relative to.
    folder: PathBuf,
}

impl Dating {
    /// Reads the tree of a control file, which names files in `folder`.
    pub fn new(control: Control, folder: &Path) -> Result<Self, FileError> {
        let species = Species::read(&control.find(folder, &control.tree_file))?;
        let calibrations = calibrations::of_nodes(&species, &control)?;
        let warnings = calibrations::conflicts(&species, &calibrations)?;
        Ok(Self { control, species, calibrations, warnings, folder: folder.into() })
    }

    /// Where an input is.
    pub fn find(&self, name: &Path) -> PathBuf {
        self.control.find(&self.folder, name)
    }

    /// The files that the user wrote.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let named = self.control.sequence_file.iter().chain(&self.control.rate_file).map(|name| self.find(name));
        named.chain([self.control.path.clone(), self.species.path.clone()]).collect()
    }

    /// The file of sequences, and all its loci in the order of the tree's tips.
    pub fn loci(&self) -> Result<(PathBuf, Vec<Patterns>), FileError> {
        let file = self.find(self.control.sequence_file.as_ref().ok_or_else(|| self.control.lacks("seqfile"))?);
        let alphabet = if self.control.has_amino_acids { Alphabet::amino_acids() } else { Alphabet::nucleotides() };
        let prepare = |locus: &Locus| {
            let locus = match self.control.cleans_data {
                true => &Locus { patterns: locus.patterns.unambiguous(), ..locus.clone() },
                false => locus,
            };
            if self.control.data != Data::Exact && locus.lines.len() > MAX_EXPANDED_SPECIES {
                let cause =
                    format!("the approximate likelihood takes at most {MAX_EXPANDED_SPECIES} species in a locus");
                return Err(FileError::at(&file, locus.line, cause));
            }
            let patterns = self.species.align(locus, &file)?.observed();
            match patterns.site_count() {
                0 => Err(FileError::at(
                    &file,
                    locus.line,
                    "this alignment has no site with data, or none that `cleandata` leaves",
                )),
                _ => Ok(patterns),
            }
        };
        let loci = Locus::read_all(&file, &alphabet)?.iter().map(prepare).collect::<Result<_, _>>()?;
        Ok((file, loci))
    }

    /// The model of each locus's sites.
    pub fn site_kind(&self) -> Result<SiteKind, FileError> {
        let control = &self.control;
        let matrix = match (control.has_amino_acids, control.model) {
            (false, 0) => Matrix::Jc69,
            (false, 1) => Matrix::K80,
            (false, 2) => Matrix::F81,
            (false, 3) => Matrix::F84,
            (false, 4) => Matrix::Hky85,
            (false, 6) if control.data != Data::Exact => Matrix::Tn93,
            (false, 7) if control.data != Data::Exact => Matrix::Gtr,
            (true, 0 | 1) => Matrix::AminoAcids(AminoAcidModel::poisson(), control.model == 1),
            (true, 2 | 3) => {
                let file = self.find(control.rate_file.as_ref().ok_or_else(|| control.lacks("aaRatefile"))?);
                let table = AminoAcidModel::from_paml(&crate::data::lines::read_text(&file)?);
                let fault =
                    || FileError::new(&file, "expected 190 exchange rates and 20 frequencies, as in PAML's wag.dat");
                Matrix::AminoAcids(table.ok_or_else(fault)?, control.model == 3)
            }
            (_, model) => {
                let known = "0 to 4 are, 6 and 7 with the approximate likelihood, and 0 to 3 for amino acids";
                return Err(control.fault("model", format!("`model = {model}` is not supported; {known}")));
            }
        };
        Ok(SiteKind { matrix, categories: control.categories })
    }
}
