//! The models of a test for temporal signal, as XML files that are derived from one with dated tips.
//!
//! Each step edits the text of the step before: the clocks, then the priors, then the dates and the output's names.

mod chain;
mod clocks;
mod dates;
mod editor;
mod priors;

use std::collections::HashMap;

use self::{dates::Sampling, editor::Editor};
use super::{Document, Problem, Source, Span, beast1::Dialect};
use crate::{
    evidence::bets::{ClockKind, Dates, Design, Figure, TreeDesign, Variant, free_rates},
    model::{Clock, LogNormalForm, Model, RateLaw, TermId, TreeId},
    run::Analysis,
    sampler::{Dimensions, Rng},
    summary::root_to_tip::{Regression, regress},
};

const UNFIXABLE: &str = "--undated-rate needs a file that estimates its rate, by operators on that parameter itself";
const SPREAD_IS_A_RATE: &str =
    "--undated-rate would change the unit of this clock's standard deviation, which its prior does not follow";

/// How old the root may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RootBound {
    /// As old as the default rule says.
    Rule,
    /// At most this much older than the last sample.
    Age(f64),
    /// As old as the file allows.
    None,
}

/// The user's choices.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The kinds of clock to derive.
    pub clocks: Vec<ClockKind>,
    /// The bound on the root.
    pub root_bound: RootBound,
    /// The value at which undated models fix their rate; otherwise it keeps its prior.
    pub undated_rate: Option<f64>,
    /// The dialect to read the file in; otherwise its own.
    pub dialect: Option<Dialect>,
}

/// Why the models cannot be derived.
#[derive(Debug)]
pub struct Refusal {
    /// The text that the problems point into.
    pub source: Source,
    /// The problems, of which at least one is an error.
    pub problems: Vec<Problem>,
}

impl Refusal {
    fn new(source: &Source, problems: Vec<Problem>) -> Self {
        Self { source: source.clone(), problems }
    }
}

/// A text and what it means.
pub struct Parsed {
    /// The text.
    pub source: Source,
    /// Its analysis, not yet started.
    pub analysis: Analysis,
    /// Where each term stands.
    pub spans: HashMap<TermId, Span>,
    /// The reader's warnings.
    pub warnings: Vec<Problem>,
}

impl Parsed {
    fn new(source: Source) -> Result<Self, Refusal> {
        let reading = super::read(&source, super::Options::default());
        let Some(mut analysis) = reading.analysis else { return Err(Refusal { source, problems: reading.problems }) };
        let fault = match analysis.lacks_chain {
            true => Some("the file has no <mcmc>, and so no model".to_owned()),
            false => analysis.fit_to_logs().err().map(|error| error.to_string()),
        };
        match fault {
            Some(message) => {
                Err(Refusal { source, problems: vec![Problem::error(analysis.before[0].span.clone(), message)] })
            }
            None => Ok(Self { source, analysis, spans: reading.term_spans, warnings: reading.problems }),
        }
    }
}

/// Edits a text, and returns the result under a name, with what the edit found out.
fn edit<T>(
    source: &Source,
    name: &str,
    change: impl FnOnce(&mut Editor, Dialect) -> Result<T, Problem>,
) -> Result<(Source, T), Refusal> {
    let refusal = |problem| Refusal::new(source, vec![problem]);
    let document = Document::parse(&source.text).map_err(refusal)?;
    if super::beast2::is_dialect_of(&document.root) {
        let message = "a BEAST 2 file cannot be varied; give its alignment and its dates instead";
        return Err(refusal(Problem::error(document.root.span, message)));
    }
    let mut editor = Editor::new(&source.text, &document.root);
    let outcome = change(&mut editor, Dialect::of(&document)).map_err(refusal)?;
    Ok((Source { name: name.to_owned(), text: editor.finish(), folder: source.folder.clone() }, outcome))
}

/// The elements that no variant can be derived from, or no working prior fitted to.
const UNTESTABLE: &str =
    "leafHeight leafHeights continuousBranchRates randomLocalClockModel localClockModel bitFlipOperator";

/// Fails unless the dates can make a difference to the file's model.
fn check(editor: &Editor, analysis: &Analysis) -> Result<(), Problem> {
    let at = |tag, index: usize| editor.all(tag).get(index).unwrap_or(&editor.root).span.clone();
    if analysis.model.likelihoods().flat_map(|data| data.partitions()).all(|(sites, _)| sites.site_count() == 0) {
        return Err(Problem::error(at("mcmc", 0), "this chain samples from the prior, with no sequences to test"));
    }
    let skies = "gmrfSkyGridLikelihood gmrfSkyrideLikelihood skyrideLikelihood generalizedSkyLineLikelihood";
    if let Some(sky) = editor.all(skies).first() {
        return Err(Problem::error(
            sky.span.clone(),
            "a test under a skygrid, a skyride or a skyline is not supported, because its usual prior is improper",
        ));
    }
    if let Some(odd) = editor.all(UNTESTABLE).first() {
        return Err(Problem::error(odd.span.clone(), format!("a test of a file with <{}> is not supported", odd.name)));
    }
    let (inputs, state) = (analysis.model.inputs(), analysis.model.state());
    if state.slots().any(|slot| state.tip_of(slot).is_some()) {
        return Err(Problem::error(at("treeModel", 0), "a test with sampled tip dates is not supported"));
    }
    let is_gamma =
        |id| matches!(&inputs[id], Clock::Relaxed(clock) if matches!(clock.distribution, RateLaw::Gamma(..)));
    if inputs.clocks().any(is_gamma) {
        let message = "a test under a gamma or an exponential clock is not supported";
        return Err(Problem::error(at("discretizedBranchRates", 0), message));
    }
    let space = Dimensions::new(&analysis.model, &analysis.operators);
    let space = space.map_err(|error| Problem::error(at("operators", 0), error.to_string()))?;
    match analysis.model.state().trees().position(|tree| space.trees.iter().all(|&(free, _)| free != tree)) {
        Some(tree) => {
            Err(Problem::error(at("treeModel", tree), "this tree's heights are fixed, and must fit other dates")
                .with_help("add operators that move its root and its inner nodes"))
        }
        None => Ok(()),
    }
}

/// A tree's regression, and the number of substitutions from its root to a typical tip.
fn root_to_tip(model: &Model, tree: TreeId, sampling: &Sampling) -> (Option<Regression>, f64) {
    let likelihoods = model.likelihoods().filter(|likelihood| likelihood.tree == tree);
    let partitions: Vec<_> =
        likelihoods.flat_map(|likelihood| likelihood.partitions()).map(|(sites, _)| sites).collect();
    let today = sampling.last_date + sampling.last_height();
    let dates: Vec<_> = model.state()[tree].tips().iter().map(|tip| today - tip.height).collect();
    let regression = if partitions.is_empty() { None } else { regress(&partitions, &dates) };
    let sites: u64 = partitions.iter().map(|sites| sites.site_count()).sum();
    let distance: f64 = regression.iter().flat_map(|line| &line.tips).map(|tip| tip.distance).sum();
    (regression, sites as f64 * distance / dates.len() as f64)
}

/// A file under each kind of clock, with its priors made fit for a comparison, and still with its own dates.
pub struct Family {
    /// The user's file, without what follows its chain.
    pub original: Parsed,
    /// What all its models have in common.
    pub design: Design,
    sampling: Sampling,
    /// Each kind of clock with its text, and the id of the rate to fix.
    members: Vec<(ClockKind, Source, Option<String>)>,
}

impl Family {
    /// Derives all but the dates.
    pub fn new(source: &Source, settings: &Settings) -> Result<Self, Refusal> {
        let isolate = |editor: &mut Editor, _| {
            chain::isolate(editor, settings.dialect);
            Ok(())
        };
        let original = Parsed::new(edit(source, &source.name, isolate)?.0)?;
        let Parsed { source, analysis, .. } = &original;
        let (_, sampling) = edit(source, "", |editor, _| {
            let sampling = Sampling::new(editor, analysis.model.state())?;
            check(editor, analysis)?;
            match settings.root_bound {
                RootBound::Age(age) if age <= sampling.window => Err(Problem::error(
                    editor.all("treeModel")[0].span.clone(),
                    format!("--root-bound {age} is within the sampling window of {}", Figure(sampling.window)),
                )
                .with_help("it is an age, counted back from the last sample")),
                _ if settings.undated_rate.is_some()
                    && settings.clocks.contains(&ClockKind::Relaxed)
                    && spread_is_a_rate(analysis) =>
                {
                    Err(Problem::error(editor.all("discretizedBranchRates")[0].span.clone(), SPREAD_IS_A_RATE)
                        .with_help("give the file with a strict clock; the relaxed one that is added suits any unit"))
                }
                _ => Ok(sampling),
            }
        })?;
        let (window, last_height) = (sampling.window, sampling.last_height());
        let lines = analysis.names.trees.iter().map(|(_, tree)| root_to_tip(&analysis.model, *tree, &sampling));
        let (lines, depths): (Vec<_>, Vec<_>) = lines.unzip();
        let depth = depths.into_iter().fold(0.0, f64::max);
        let (bound, reason) = priors::root_bound(analysis, settings.root_bound, window, depth);
        let trees = analysis.names.trees.iter().zip(lines).map(|((name, tree), root_to_tip)| {
            let own = priors::root_limit(&analysis.model, *tree).map(|height| height - last_height);
            TreeDesign { name: name.clone(), root_bound: own.into_iter().chain(bound).reduce(f64::min), root_to_tip }
        });
        let (undated_rate, last_date) = (settings.undated_rate, sampling.last_date);
        let mut design = Design { window, last_date, trees: trees.collect(), undated_rate, priors: vec![reason] };

        let mut members = Vec::new();
        for &kind in &settings.clocks {
            let name = format!("{} (as derived)", source.name);
            let clocked = Parsed::new(with_clock(source, &name, kind, &mut design.priors)?)?;
            let (text, notes) = edit(&clocked.source, &name, |editor, _| {
                let notes = priors::make_proper(editor, &clocked, window, bound)?;
                if let Some(bound) = bound {
                    priors::bound_roots(editor, &clocked.analysis, last_height + window, last_height + bound)?;
                }
                Ok(notes)
            })?;
            let fresh: Vec<_> = notes.into_iter().filter(|note| !design.priors.contains(note)).collect();
            design.priors.extend(fresh);
            members.push((kind, text, first_rate(&clocked.analysis)));
        }
        Ok(Self { original, design, sampling, members })
    }

    /// One model's file, read back. Its clock is among the settings', and `rng` permutes its dates.
    pub fn derive(&self, variant: Variant, rng: &mut Rng) -> Result<Parsed, Refusal> {
        let (_, source, rate) = self.members.iter().find(|member| member.0 == variant.clock).expect("it was asked for");
        let fixed = self.design.undated_rate.filter(|_| variant.dates == Dates::None);
        let (source, ()) = edit(source, &format!("{variant}.xml"), |editor, _| {
            match variant.dates {
                Dates::Real => {}
                Dates::None => self.sampling.level(editor),
                Dates::Permuted(_) => self.sampling.permute(editor, rng),
            }
            rate.iter().zip(fixed).for_each(|(rate, fixed)| clocks::fix(editor, rate, fixed));
            chain::rename_output(editor, &variant.to_string());
            let start = editor.root.extent.start;
            editor.splice(start..start, format!("<!-- The model {variant}, derived by `ferine bets` -->\n"));
            Ok(())
        })?;
        let model = Parsed::new(source)?;
        if fixed.is_some() {
            // The operators that went with the rate may have been the only ones on the tree.
            edit(&model.source, "", |editor, _| match first_rate(&model.analysis) == *rate {
                true => Err(Problem::error(editor.root.span.clone(), UNFIXABLE)),
                false => check(editor, &model.analysis),
            })?;
        }
        Ok(model)
    }
}

fn with_clock(source: &Source, name: &str, kind: ClockKind, notes: &mut Vec<String>) -> Result<Source, Refusal> {
    if kind == ClockKind::Strict {
        return Ok(edit(source, name, clocks::tighten)?.0);
    }
    let (explicit, ()) = edit(source, &source.name, |editor, _| clocks::make_explicit(editor))?;
    let (relaxed, is_added) = edit(&explicit, name, |editor, _| clocks::relax(editor))?;
    let note = "The added relaxed clock's coefficient of variation is exponential with mean 1.";
    notes.extend(is_added.then(|| note.to_owned()));
    Ok(relaxed)
}

/// The id of the first rate that the file estimates.
fn first_rate(analysis: &Analysis) -> Option<String> {
    let rate = free_rates(&analysis.model, &analysis.operators).into_iter().flatten().next()?;
    analysis.names.parameters.iter().find(|(_, slots)| slots[..] == [rate]).map(|(id, _)| id.clone())
}

/// Whether a relaxed clock has its standard deviation in the unit of its rates.
fn spread_is_a_rate(Analysis { model, .. }: &Analysis) -> bool {
    let is_real = |id| matches!(&model.inputs()[id], Clock::Relaxed(clock) if matches!(clock.distribution, RateLaw::LogNormal(law) if law.form == LogNormalForm::MeanStdev));
    model.likelihoods().map(|likelihood| likelihood.clock).any(is_real)
}
