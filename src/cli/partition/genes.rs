//! Gene alignments as blocks, and partitions of them as files.

use std::{collections::HashSet, fmt::Write, path::PathBuf};

use crate::{
    data::{
        alignment::{MISSING, letter},
        alphabet::Alphabet,
        lines::FileError,
        sequences::{Locus, phylip},
        species::Species,
    },
    partition::{Block, Positions, pooled},
};

pub struct Genes {
    names: Vec<String>,
    pub blocks: Vec<Block>,
}

impl Genes {
    pub fn read(coding: &[PathBuf], noncoding: &[PathBuf], species: &Species) -> Result<Self, FileError> {
        let (mut genes, mut seen) = (Self { names: Vec::new(), blocks: Vec::new() }, HashSet::new());
        for (file, has_codons) in
            coding.iter().map(|file| (file, true)).chain(noncoding.iter().map(|file| (file, false)))
        {
            let loci = Locus::read_all(file, &Alphabet::nucleotides())?;
            if !seen.insert(file.canonicalize().map_err(|error| FileError::new(file, error))?) {
                return Err(FileError::new(file, "this file is given twice"));
            }
            for (locus, number) in loci.iter().zip(1..) {
                let stem = file.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
                genes.names.push(if loci.len() > 1 { format!("{stem}.{number}") } else { stem });
                genes
                    .add(&species.align(locus, file)?, has_codons)
                    .map_err(|cause| FileError::at(file, locus.line, cause))?;
            }
        }
        Ok(genes)
    }

    fn add(&mut self, whole: &crate::data::patterns::Patterns, has_codons: bool) -> Result<(), String> {
        let sites = whole.sites().len();
        let parts = match has_codons {
            true if sites == 0 => {
                return Err("patterns have no codon positions; give this file after --noncoding".into());
            }
            true if !sites.is_multiple_of(3) => {
                return Err(format!("{sites} sites are no whole codons; trim the gene, or give it after --noncoding"));
            }
            true => vec![
                (Positions::FirstTwo, whole.of_sites(|site| site % 3 < 2)),
                (Positions::Third, whole.of_sites(|site| site % 3 == 2)),
            ],
            false => vec![(Positions::All, whole.clone())],
        };
        for (positions, patterns) in parts {
            if patterns.have_data().into_iter().filter(|&has_data| has_data).count() < 3 {
                return Err("this gene has data for fewer than three species; leave it out".into());
            }
            self.blocks.push(Block { gene: self.names.len() - 1, positions, patterns: patterns.observed() });
        }
        Ok(())
    }

    /// Each partition as a PHYLIP alignment of the species that it has.
    pub fn alignments(&self, parts: &[Vec<usize>]) -> Vec<u8> {
        let mut out = Vec::new();
        for members in parts {
            let all = pooled(&self.blocks, members);
            let has_order = all.sites().len() as u64 == all.site_count();
            let columns = if has_order { all.sites().to_vec() } else { Vec::from_iter(0..all.weights().len() as u32) };
            let spelt = |row: &[u8]| {
                columns
                    .iter()
                    .map(|&at| row[at as usize])
                    .map(|code| if code == MISSING { '?' } else { letter(code) })
                    .collect()
            };
            let rows = all.taxa().iter().zip(all.rows()).zip(all.have_data()).filter(|(_, has_data)| *has_data);
            let rows: Vec<_> = rows.map(|((name, row), _)| (&name[..], spelt(row))).collect();
            phylip::write(&mut out, &rows, (!has_order).then(|| all.weights())).expect("memory takes any bytes");
        }
        out
    }

    /// A row for each block, with its partition.
    pub fn table(&self, parts: &[Vec<usize>]) -> Vec<u8> {
        let mut out = String::from("partition\tgene\tpositions\tsites\n");
        for (members, number) in parts.iter().zip(1..) {
            for Block { gene, positions, patterns } in members.iter().map(|&member| &self.blocks[member]) {
                let positions = match positions {
                    Positions::FirstTwo => "1+2",
                    Positions::Third => "3",
                    Positions::All => "all",
                };
                _ = writeln!(out, "{number}\t{}\t{positions}\t{}", self.names[*gene], patterns.site_count());
            }
        }
        out.into()
    }
}
