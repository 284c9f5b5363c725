//! Edits to the chain: its priors, its operators, its output and what follows it.

use super::editor::{Editor, Tag, is, value};
use crate::input::{Problem, beast1::Dialect};

const SUMS: &str = "joint posterior prior likelihood compoundLikelihood";

/// Each element that names an output file, with the attribute and the file's usual extension.
const OUTPUTS: [(&str, &str, &str); 4] = [
    ("log", "fileName", "log"),
    ("logTree", "fileName", "trees"),
    ("logCheckpoint", "fileName", "chkpt"),
    ("mcmc", "operatorAnalysis", "ops"),
];

impl<'d> Editor<'d> {
    fn chain_part(&self, names: &str) -> Result<Tag<'d>, Problem> {
        let chain = self.child(self.root, "mcmc").unwrap_or(self.root);
        let lack = || Problem::error(chain.span.clone(), format!("<mcmc> needs one of these to add to: {names}"));
        self.child(chain, names).ok_or_else(lack)
    }

    pub fn add_prior(&mut self, markup: &str) -> Result<(), Problem> {
        let target = self.chain_part(SUMS)?;
        self.append(self.child(target, "prior").unwrap_or(target), markup);
        Ok(())
    }

    pub fn add_operators(&mut self, markup: &str) -> Result<(), Problem> {
        self.append(self.chain_part("operators")?, markup);
        Ok(())
    }

    /// Adds columns to the first trace log that has a file.
    pub fn add_columns(&mut self, markup: &str) {
        if let Some(log) = self.all("log").into_iter().find(|log| value(log, "fileName").is_some()) {
            self.append(log, markup);
        }
    }
}

/// Drops all that follows the chain, which is marginal-likelihood blocks and analyses of logs, but for the timer.
///
/// The file is made to declare the dialect that it is read in, and the encoding that it is written in.
pub fn isolate(editor: &mut Editor, dialect: Option<Dialect>) {
    let root = editor.root;
    let later = root.children.iter().skip_while(|child| !is(child, "mcmc")).skip(1);
    let is_timer = |element: Tag| is(element, "report") && element.children.iter().all(|child| is(child, "property"));
    later.filter(|child| !is_timer(child) && !is(child, "mcmc")).for_each(|child| editor.remove(child));
    if let Some(dialect) = dialect {
        editor.set_attribute(root, "version", if dialect == Dialect::V1_8 { "1.8.4" } else { "1.10.4" });
    }
    if let Some(end) = editor.declaration().filter(|text| text.contains("encoding")).map(str::len) {
        editor.splice(0..end, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    }
}

/// Calls every output file after `name`.
pub fn rename_output(editor: &mut Editor, name: &str) {
    for (tag, attribute, extension) in OUTPUTS {
        let writers = editor.all(tag).into_iter().filter(|element| value(element, attribute).is_some());
        for (element, number) in writers.zip(1..) {
            let file = if number == 1 { format!("{name}.{extension}") } else { format!("{name}.{number}.{extension}") };
            editor.set_attribute(element, attribute, &file);
        }
    }
}
