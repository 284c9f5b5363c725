//! The files of a run, what its XML file says of them, and the sections that they make.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use maud::{Markup, html};

use super::{
    Fossils, Section,
    columns::Log,
    glance::glance,
    population::{self, Population, Value},
    routes::routes,
    time::{Time, last_date_in},
    traces::traces,
    tree::tree,
};
use crate::{
    data::lines::FileError,
    model::{Entry, Statistic, Term},
    run::{Analysis, Quantity},
    sampler::Space,
    summary::{
        BurnIn,
        ages::Ages,
        annotate::{Heights, Settings, SummaryTree, summarise},
        convergence::clades,
    },
};

/// One or more chains of the same analysis.
#[derive(Debug, Default)]
pub struct Run<'a> {
    /// The analysis, if its XML file is at hand. Otherwise the models are known by their columns' names.
    pub analysis: Option<&'a Analysis>,
    /// For each of the analysis's logs, a file from each chain.
    pub logs: Vec<Vec<PathBuf>>,
    /// The same for its trees.
    pub trees: Vec<Vec<PathBuf>>,
    /// The share of each file to discard.
    pub burn_in: f64,
    /// What the reader should know about the choice of files.
    pub notes: Vec<String>,
    /// The calibrations, if the first log holds MCMCTree's samples.
    pub fossils: Option<Fossils<'a>>,
}

/// The labels under which an analysis logs its parameters and its roots' heights.
struct Labels<'a> {
    analysis: &'a Analysis,
    space: Space,
    of: HashMap<Entry, &'a String>,
}

impl<'a> Labels<'a> {
    fn new(analysis: &'a Analysis) -> Self {
        let mut of = HashMap::new();
        for columns in analysis.traces.iter().filter(|log| log.destination.is_some()).flat_map(|log| &log.columns) {
            if let Quantity::Statistic(Statistic::Parameter(entries)) = &columns.quantity {
                of.extend(entries.iter().copied().zip(&columns.labels));
            }
        }
        Self { analysis, space: Space::new(analysis.model.state(), &analysis.operators), of }
    }

    fn find(&self, entry: Entry) -> Value {
        match (self.of.get(&entry), entry) {
            (Some(label), _) => Value::Logged(label.to_string()),
            (_, Entry::Value(slot)) if !self.space.moves_slot(slot) => Value::Fixed(self.analysis.model.state()[slot]),
            _ => Value::Unlogged,
        }
    }

    /// The labels of the parameters that an operator moves.
    fn sampled(&self) -> Vec<String> {
        let moving = self.analysis.model.state().slots().filter(|&slot| self.space.moves_slot(slot));
        moving.filter_map(|slot| Some(self.of.get(&Entry::Value(slot))?.to_string())).collect()
    }

    /// A table for each trait whose rates have indicators.
    fn routes(&self, logs: &[Log]) -> Markup {
        html! { @for of in self.analysis.traits.iter().filter(|of| !of.indicators.is_empty()) {
            (routes(of, of.indicators.iter().map(|&slot| self.of.get(&Entry::Value(slot)).copied()).collect(), logs))
        } }
    }

    fn populations(&self) -> Vec<Population> {
        let model = &self.analysis.model;
        let population = |term| {
            let Term::Density(density) = model.term(term) else { return None };
            Population::of(model.name(term), &**density, model.inputs(), |entry| self.find(entry))
        };
        model.target().filter_map(population).collect()
    }
}

impl Run<'_> {
    /// Every file that is read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.logs.iter().chain(&self.trees).flatten()
    }

    /// The height of a tree's youngest tip, which is zero unless another tree of the analysis has a younger one.
    fn last_height(&self, tree: &SummaryTree, file: &Path) -> Result<f64, FileError> {
        let Some(state) = self.analysis.map(|analysis| analysis.model.state()) else { return Ok(0.0) };
        let tips = state.trees().flat_map(|tree| state[tree].tips());
        let heights: HashMap<_, _> = tips.map(|tip| (tip.name, tip.height)).collect();
        tree.nodes.iter().filter_map(|node| node.taxon.as_ref()).try_fold(f64::INFINITY, |least, name| {
            let stranger = || FileError::new(file, format!("the taxon `{name}` is in no tree of the XML file"));
            Ok(least.min(*heights.get(name).ok_or_else(stranger)?))
        })
    }

    pub(super) fn sections(&self) -> Result<Vec<Section>, FileError> {
        let logs = self.logs.iter().enumerate().map(|(number, files)| Log::read(number, files, self.burn_in));
        let logs = logs.collect::<Result<Vec<_>, _>>()?;
        let burn_in = BurnIn::Share(self.burn_in);
        let settings = Settings { burn_in, heights: Heights::CommonAncestor, ..Settings::default() };
        let last_date =
            self.analysis.map_or_else(|| logs.iter().find_map(|log| last_date_in(&log.chains)), |it| it.last_date);
        let (mut figures, mut diagnoses, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        for files in &self.trees {
            let summary = summarise(files, &settings)?;
            let last_height = self.last_height(&summary, &files[0])?;
            let time = Time { last_date: last_date.map(|date| date - last_height) };
            figures.push(tree(&summary, &files[0].display().to_string(), files.len(), self.burn_in, time));
            roots.push(summary.nodes[0].height + last_height);
            diagnoses.push(clades(files, self.burn_in)?);
        }
        let mut calibrations = Markup::default();
        if let Some((fossils, files)) = self.fossils.as_ref().zip(self.logs.first()) {
            let ages = Ages::read(fossils.species, files, self.burn_in)?;
            figures.push(super::tree::of_species(fossils.species, &ages));
            calibrations = fossils.section(&ages);
        }
        let labels = self.analysis.map(Labels::new);
        let named = || logs.iter().flat_map(|log| Population::named_in(&log.chains)).collect();
        let populations = labels.as_ref().map_or_else(named, Labels::populations);
        let only_root = roots.first().copied().filter(|_| roots.len() == 1 && populations.len() == 1);
        let sampled = labels.as_ref().map(Labels::sampled).unwrap_or_default();
        let convergence = html! {
            @for note in &self.notes { p.note { (note) } }
            (glance(&logs, &diagnoses, &sampled))
        };
        let sizes = html! {
            @for population in &populations { (population.figure(&logs, &self.trees, only_root, Time { last_date })?) }
            @for log in logs.iter().filter(|_| labels.is_none()) { (population::unsupported(&log.chains)) }
        };
        Ok(vec![
            Section { title: "Convergence", body: convergence },
            Section { title: "Tree", body: html! { @for figure in &figures { (figure) } } },
            Section { title: "Calibrations", body: calibrations },
            Section { title: "Population size", body: sizes },
            Section { title: "Routes", body: labels.map(|labels| labels.routes(&logs)).unwrap_or_default() },
            Section { title: "Estimates", body: html! { @for log in &logs { (log.table()) } } },
            Section { title: "Traces", body: html! { @for log in &logs { (traces(log)) } } },
            Section { title: "Model and files", body: self.sources() },
        ])
    }

    fn sources(&self) -> Markup {
        html! { ul {
            @for line in self.analysis.iter().flat_map(|analysis| &analysis.description) { li { (line) } }
            li { "Files: " @for (index, file) in self.files().enumerate() {
                @if index > 0 { ", " } code { (file.display()) }
            } }
        } }
    }
}
