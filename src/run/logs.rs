//! A chain's trace and tree logs, open for writing.

use std::{num::NonZeroU64, path::Path};

use super::{
    Console, Destination, Error, Layout, Trace, TreeLog,
    output::{Mark, RecordFile},
    trees::TreeWriter,
};
use crate::model::Model;

/// The files of those logs that have one.
pub fn destinations<'a>(traces: &'a [Trace], tree_logs: &'a [TreeLog]) -> impl Iterator<Item = &'a Destination> {
    traces.iter().map(|trace| &trace.destination).chain(tree_logs.iter().map(|log| &log.destination)).flatten()
}

/// Turns states into the records of one log.
#[derive(Clone, Debug)]
pub enum Writer {
    Trace(Trace),
    Trees(TreeWriter),
}

impl Writer {
    pub fn all(traces: &[Trace], tree_logs: &[TreeLog], model: &Model) -> Vec<Self> {
        let trees = tree_logs.iter().map(|log| Self::Trees(TreeWriter::new(log.clone(), model)));
        traces.iter().cloned().map(Self::Trace).chain(trees).collect()
    }

    pub fn every(&self) -> Option<NonZeroU64> {
        match self {
            Self::Trace(trace) => trace.every,
            Self::Trees(writer) => writer.log.every,
        }
    }

    /// The first state from this one on that has a record.
    pub fn due_from(&self, state: u64) -> Option<u64> {
        let multiple = |state: u64| state.checked_next_multiple_of(self.every()?.get());
        match *self {
            Self::Trace(Trace { layout: Layout::Mcmctree(burn_in), .. }) if state <= burn_in + 1 => Some(burn_in + 1),
            Self::Trace(Trace { layout: Layout::Mcmctree(burn_in), .. }) => {
                multiple(state - burn_in)?.checked_add(burn_in)
            }
            _ => multiple(state),
        }
    }

    pub fn destination(&self) -> Option<&Destination> {
        match self {
            Self::Trace(trace) => trace.destination.as_ref(),
            Self::Trees(writer) => writer.log.destination.as_ref(),
        }
    }

    fn closing(&self) -> &'static str {
        match self {
            Self::Trace(_) => "",
            Self::Trees(writer) => writer.closing(),
        }
    }

    /// Appends a state's record, if one is due. A row on the screen ends with `remark`.
    pub fn push(&self, out: &mut String, state: u64, model: &Model, remark: impl FnOnce() -> String) {
        if self.due_from(state) == Some(state) {
            self.push_record(out, state, model, remark);
        }
    }

    /// The same, due or not.
    pub fn push_record(&self, out: &mut String, state: u64, model: &Model, remark: impl FnOnce() -> String) {
        match self {
            Self::Trees(writer) => writer.push_tree(out, state, model),
            Self::Trace(trace) => {
                trace.push_cells(out, state, model);
                out.extend(trace.destination.is_none().then(remark));
                out.push('\n');
            }
        }
    }
}

/// The first of some logs' files that ends before its mark. It is an error if one has other content.
pub fn first_short<'w>(writers: &'w [Writer], marks: &[Option<Mark>]) -> Result<Option<&'w Path>, String> {
    let mut short = None;
    for (file, mark) in writers.iter().zip(marks).filter_map(|(writer, mark)| writer.destination().zip(*mark)) {
        short = short.or((!mark.is_in(&file.path)?).then_some(&*file.path));
    }
    Ok(short)
}

pub fn is_due(every: Option<NonZeroU64>, state: u64) -> bool {
    every.is_some_and(|every| state % every == 0)
}

/// The first multiple of `every` after a state.
pub fn next_due(every: NonZeroU64, state: u64) -> u64 {
    state.saturating_add(every.get() - state % every)
}

/// Logs, each with its file unless it goes to the screen.
#[derive(Default)]
pub struct Logs {
    pub writers: Vec<Writer>,
    files: Vec<Option<RecordFile>>,
    /// Lines that wait for the console.
    pub screen: String,
}

impl Logs {
    /// Adds a log, which continues its file from a mark or replaces it. `comments` head a trace.
    pub fn open(
        &mut self,
        writer: Writer,
        model: &Model,
        comments: &[String],
        mark: Option<Mark>,
    ) -> Result<(), Error> {
        let open = |destination: &Destination| RecordFile::open(&destination.path, writer.closing(), mark);
        self.files.push(writer.destination().map(open).transpose()?);
        self.writers.push(writer);
        match self.log(self.writers.len() - 1) {
            _ if mark.is_some() => {}
            (Writer::Trace(trace), out) => trace.push_header(out, comments),
            (Writer::Trees(writer), out) => writer.push_header(out, model),
        }
        Ok(())
    }

    /// One log's writer, and where its next record goes.
    pub fn log(&mut self, index: usize) -> (&Writer, &mut String) {
        (&self.writers[index], self.files[index].as_mut().map_or(&mut self.screen, |file| &mut file.pending))
    }

    /// The most bytes that wait for one file.
    pub fn backlog(&self) -> usize {
        self.files.iter().flatten().map(|file| file.pending.len()).max().unwrap_or(0)
    }

    pub fn write_files(&mut self) -> Result<(), Error> {
        self.files.iter_mut().flatten().try_for_each(RecordFile::flush)
    }

    /// Puts the files on the disk, and marks the end of each.
    pub fn secure(&mut self) -> Result<Vec<Option<Mark>>, Error> {
        self.files.iter_mut().map(|file| file.as_mut().map_or(Ok(None), RecordFile::secure)).collect()
    }

    pub fn flush(&mut self, console: &mut dyn Console) -> Result<(), Error> {
        self.write_files()?;
        console.print(&self.screen).map_err(Error::Console)?;
        self.screen.clear();
        Ok(())
    }

    /// Ends the logs on the screen. Those in files are closed at every flush.
    pub fn close(&mut self) {
        self.screen.extend(self.writers.iter().filter(|writer| writer.destination().is_none()).map(Writer::closing));
    }
}
