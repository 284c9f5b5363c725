//! Writes a new analysis as a commented BEAST XML file, with BEAUti's ids and proper priors.

mod chains;
mod model;
mod options;
mod sites;

use std::{collections::HashSet, fmt::Write};

pub use options::{ChainOptions, Clock, Codons, Estimator, ModelOptions, Substitution, TreePrior};
use quick_xml::escape::escape;

use self::model::{Model, Scale};
use crate::data::{
    lines::FileError,
    sampling::{Sampling, Time},
    sequences::{Record, Sequences},
};

/// An alignment with a model that suits it.
pub struct Template<'a> {
    sequences: &'a Sequences,
    sampling: Option<&'a Sampling>,
    model: &'a ModelOptions,
    scale: Scale,
}

impl<'a> Template<'a> {
    /// Refuses data that the model cannot describe, or that BEAST cannot run.
    pub fn new(
        sequences: &'a Sequences,
        sampling: Option<&'a Sampling>,
        model: &'a ModelOptions,
    ) -> Result<Self, FileError> {
        let (Sequences { path, records, .. }, span) = (sequences, sampling.map_or(0.0, Sampling::span));
        if let Some(Record { name, line, .. }) =
            records.iter().find(|it| it.name.contains('"') && it.name.contains('\''))
        {
            return Err(FileError::at(path, *line, format!("BEAST refuses `{name}`, which has both kinds of quote")));
        }
        let cause = if records.len() < 3 {
            "a tree needs at least three sequences"
        } else if model.codons.is_some() && sequences.site_count() < 3 {
            "--codons needs at least three sites"
        } else if matches!(model.tree_prior, TreePrior::Yule | TreePrior::BirthDeath) && span > 0.0 {
            "the Yule and birth-death priors are for tips of one date; choose a coalescent, or add --no-dates"
        } else {
            // Identical sequences count as if one letter among them differed.
            let diversity = sequences.diversity().max(2.0 / (sequences.site_count() * records.len()) as f64);
            return Ok(Self { sequences, sampling, model, scale: Scale::new(span, diversity, model.rate) });
        };
        Err(FileError::new(path, cause))
    }

    /// The model and its time scale, in words.
    pub fn summary(&self) -> String {
        format!("{}.\n{}", self.model.summary(), self.scale.account)
    }

    /// The file's text. The logs' file names start with `name`.
    pub fn xml(&self, chain: &ChainOptions, name: &str) -> String {
        let Sequences { records, .. } = self.sequences;
        let ids = Ids(records.iter().map(|record| record.name.as_str()).collect());
        let model = Model::new(self.model, &self.scale, self.sequences.site_count());
        let mut xml = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!--
  {summary}

  Written by `ferine new` for {count} sequences of {sites} sites. Ferine and BEAST 1.10 or later run it.
  Every prior is proper. Those on times are centred on T and wide: replace them if you know better.
-->
<beast version="1.10.4">

  <taxa id="{id}">
"#,
            summary = self.summary().replace('\n', "\n  "),
            count = records.len(),
            sites = self.sequences.site_count(),
            id = ids.free("taxa"),
        );
        for (taxon, record) in records.iter().enumerate() {
            let name = escape(&record.name);
            xml += &match self.sampling {
                Some(sampling) => dated_taxon(&name, sampling.times[taxon], sampling.ages),
                None => format!("    <taxon id=\"{name}\"/>\n"),
            };
        }
        xml += &format!("  </taxa>\n\n  <alignment id=\"{}\" dataType=\"nucleotide\">\n", ids.free("alignment"));
        for Record { name, letters, .. } in records {
            let _ =
                writeln!(xml, "    <sequence><taxon idref=\"{}\"/>\n      {letters}\n    </sequence>", escape(name));
        }
        xml += "  </alignment>\n";
        xml += &ids.apply(&(model.elements.clone() + &chains::write(&model, chain, &escape(name), &ids)));
        xml + "</beast>\n"
    }
}

fn dated_taxon(name: &str, Time { value, width }: Time, ages: bool) -> String {
    let direction = if ages { "backwards" } else { "forwards" };
    let taxon =
        format!(r#"    <taxon id="{name}"><date value="{value:?}" direction="{direction}" units="years"/></taxon>"#);
    if width == 0.0 {
        return taxon + "\n";
    }
    // BEAST counts `uncertainty` from `value` onwards, and leaves an unsampled tip at `value`. No date has both right.
    let start = value - width / 2.0;
    format!(
        "{taxon}\n      <!-- A midpoint. With a sampled leafHeight, write value=\"{start:.6}\" uncertainty=\"{width:.6}\". -->\n"
    )
}

/// The taxa's names, which are ids too, so that no other element can have them.
struct Ids<'a>(HashSet<&'a str>);

impl Ids<'_> {
    /// `id`, with as many underscores after it as set it apart from every taxon.
    fn free(&self, id: &str) -> String {
        let mut id = id.to_owned();
        while self.0.contains(id.as_str()) {
            id.push('_');
        }
        id
    }

    /// Frees every id in some markup, and every reference to one.
    fn apply(&self, markup: &str) -> String {
        let pieces: Vec<_> = markup.split('"').collect();
        let is_id = |before: &str| {
            [" id=", " idref=", " label=", " parameterColumn="].iter().any(|name| before.ends_with(name))
        };
        let rest = pieces.windows(2).map(|pair| if is_id(pair[0]) { self.free(pair[1]) } else { pair[1].to_owned() });
        [pieces[0].to_owned()].into_iter().chain(rest).collect::<Vec<_>>().join("\"")
    }
}
