//! Repeated passes over the same trees, though their files may be growing.

use std::path::{Path, PathBuf};

use super::BurnIn;
use crate::data::lines::FileError;
use crate::data::nexus::{Reader, TreeText};

/// A batch ends at this many bytes of text, or at [`BATCH_TREES`].
const BATCH_BYTES: usize = 4 << 20;
const BATCH_TREES: usize = 1024;

/// The trees of some files, after their burn-in.
pub struct Passes<'a> {
    sources: Vec<Source<'a>>,
    taxa: Vec<String>,
}

struct Source<'a> {
    path: &'a Path,
    burn_in: BurnIn,
    /// At least this many trees are discarded.
    burn_in_trees: usize,
    /// The number of trees, which the first pass fixes.
    total: Option<usize>,
    discarded: usize,
    is_cut: bool,
}

/// A file's first tree, and its taxa.
pub fn first_tree(path: &Path) -> Result<(TreeText, Vec<String>), FileError> {
    let mut reader = Reader::open(path)?;
    let tree = reader.next_text()?.ok_or_else(|| FileError::new(path, "there is no whole tree in this file"))?;
    Ok((tree, reader.taxa().to_vec()))
}

/// Refuses a file whose sorted taxa are not the `expected` ones.
pub fn check_taxa(path: &Path, found: &[String], expected: &[String]) -> Result<(), FileError> {
    let only_in = |these: &[String], those: &[String]| these.iter().find(|x| those.binary_search(x).is_err()).cloned();
    match (only_in(found, expected), only_in(expected, found)) {
        (Some(extra), _) => Err(FileError::new(path, format!("the first file of trees has no taxon `{extra}`"))),
        (_, Some(absent)) => Err(FileError::new(path, format!("this file lacks taxon `{absent}`"))),
        _ => Ok(()),
    }
}

impl<'a> Passes<'a> {
    pub fn open(files: &'a [PathBuf], burn_in: BurnIn, burn_in_trees: usize) -> Result<Self, FileError> {
        let (mut sources, mut taxa) = (Vec::new(), None);
        for path in files {
            if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Err(FileError::new(path, "trees are read twice, so they must be in an ordinary file"));
            }
            let (_, found) = first_tree(path)?;
            check_taxa(path, &found, taxa.get_or_insert_with(|| found.clone()))?;
            let mut source = Source { path, burn_in, burn_in_trees, total: None, discarded: 0, is_cut: false };
            if let BurnIn::Share(share) = burn_in
                && share > 0.0
            {
                source.read(&mut |_| Ok(()))?;
                source.burn_in_trees = burn_in_trees.max(crate::summary::discarded(source.total.unwrap_or(0), share));
            }
            sources.push(source);
        }
        let taxa = taxa.ok_or_else(|| FileError::new(Path::new("trees"), "no file is given"))?;
        Ok(Self { sources, taxa })
    }

    /// Shows the trees to `visit` in order, some at a time, and meanwhile reads the next ones.
    pub fn pass(
        &mut self,
        mut visit: impl FnMut(&[TreeText]) -> Result<(), FileError> + Send,
    ) -> Result<(), FileError> {
        self.sources.iter_mut().try_for_each(|source| source.read(&mut visit))
    }

    /// The taxa's names, sorted.
    pub fn taxa(&self) -> &[String] {
        &self.taxa
    }

    pub fn discarded(&self) -> usize {
        self.sources.iter().map(|source| source.discarded).sum()
    }

    pub fn kept(&self) -> usize {
        self.sources.iter().filter_map(|source| source.total).sum::<usize>() - self.discarded()
    }

    pub fn warnings(&self) -> Vec<String> {
        let cut = self.sources.iter().filter(|source| source.is_cut);
        cut.map(|source| format!("{} ends inside a tree, which is left out", source.path.display())).collect()
    }

    /// The error for trees that differ from one pass to the next.
    pub fn changed(&self) -> FileError {
        FileError::new(self.sources[0].path, CHANGED)
    }
}

const CHANGED: &str = "trees were changed or removed while they were being read";

impl Source<'_> {
    fn read(&mut self, visit: &mut (impl FnMut(&[TreeText]) -> Result<(), FileError> + Send)) -> Result<(), FileError> {
        let mut reader = Reader::open(self.path)?;
        let mut count = 0;
        self.discarded = 0;
        let mut batch = self.next_batch(&mut reader, &mut count)?;
        while !batch.is_empty() {
            let (visited, next) = rayon::join(|| visit(&batch), || self.next_batch(&mut reader, &mut count));
            batch = visited.and(next)?;
        }
        match self.total.replace(count) {
            Some(total) if total != count => return Err(FileError::new(self.path, CHANGED)),
            Some(_) => {}
            None => self.is_cut = reader.ends_inside_a_tree(),
        }
        match count - self.discarded {
            0 => Err(FileError::new(self.path, format!("the burn-in leaves none of the {count} trees"))),
            _ => Ok(()),
        }
    }

    fn next_batch(&mut self, reader: &mut Reader, count: &mut usize) -> Result<Vec<TreeText>, FileError> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES && batch.len() < BATCH_TREES && Some(*count) != self.total {
            let Some(tree) = reader.next_text()? else { break };
            if *count == self.discarded && self.is_burn_in(*count, &tree)? {
                self.discarded += 1;
            } else {
                bytes += tree.newick().len();
                batch.push(tree);
            }
            *count += 1;
        }
        Ok(batch)
    }

    fn is_burn_in(&self, index: usize, tree: &TreeText) -> Result<bool, FileError> {
        let unnamed = "a burn-in in states needs trees named like STATE_1000; give it in trees, with -burninTrees";
        let state = || tree.state().ok_or_else(|| tree.error(0, unnamed));
        Ok(index < self.burn_in_trees || matches!(self.burn_in, BurnIn::States(states @ 1..) if state()? < states))
    }
}
