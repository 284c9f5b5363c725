//! Keeping the priors proper and the root's age bounded, by rules that are the same for every model.

use std::collections::HashMap;

use super::{
    Parsed, RootBound,
    editor::{Editor, id_of, is, reference, value},
};
use crate::{
    evidence::{
        bets::{Figure, free_rates},
        mass::{Variable, boundless_priors},
    },
    input::Problem,
    model::{Distribution, Entry, Family, Model, Slot, Statistic, Term, TreeId},
    run::Analysis,
    sampler::start::StartingTree,
};

/// The default bound on the root is at least this many sampling windows.
const WINDOWS: f64 = 100.0;
/// The standard deviation of the logarithm in a replacement: 95% lies within a factor of 2,500 of the median.
const SIGMA: f64 = 4.0;
/// A gamma prior of a lower shape stands in for 1/x. At 0.001, half its mass is below the smallest float.
const VAGUE_SHAPE: f64 = 0.1;
/// The share of the sampling window below which a time or a population size under such a prior may not fall.
const FLOOR: f64 = 1e-6;
/// An upper limit beyond this is a way to write infinity.
const NO_LIMIT: f64 = 1e50;
/// A coalescent tree is all but never higher than this many population sizes.
const TALLEST_START: f64 = 20.0;

/// The distribution and each statistic of every prior on single numbers.
fn priors(model: &Model) -> impl Iterator<Item = (&Distribution, &Statistic)> {
    let each = model.target().filter_map(|term| match model.term(term) {
        Term::Prior(distribution, of) => Some(of.iter().map(move |statistic| (distribution, statistic))),
        _ => None,
    });
    each.flatten()
}

/// The range that a prior allows a node, and the tree if that node is a root; nothing if it is not on a node.
fn age_range(statistic: &Statistic, (lower, upper): (f64, f64)) -> Option<(Option<TreeId>, f64, f64)> {
    match *statistic {
        Statistic::Tmrca(_) | Statistic::Stem(_) => Some((None, lower, upper)),
        Statistic::Parameter(ref entries) => match entries[..] {
            [Entry::Root(tree)] => Some((Some(tree), lower, upper)),
            _ => None,
        },
        Statistic::Linear { ref of, factor, offset } => {
            let (first, second) = ((lower - offset) / factor, (upper - offset) / factor);
            age_range(of, (first.min(second), first.max(second)))
        }
        _ => None,
    }
}

/// The upper limit that the model's priors put on a root's height.
pub fn root_limit(model: &Model, tree: TreeId) -> Option<f64> {
    let ranges = priors(model).filter_map(|(prior, of)| age_range(of, prior.support()));
    let limits = ranges.filter(|&(root, _, upper)| root == Some(tree) && upper < NO_LIMIT).map(|range| range.2);
    limits.reduce(f64::min)
}

/// The bound to add, as an age before the last sample, and the reason for it.
///
/// `depth` is the number of substitutions from the root to a tip. A root older than that many windows leaves a
/// lineage less than one substitution within the window, so the bound cuts off no root that the dates could measure.
pub fn root_bound(analysis: &Analysis, choice: RootBound, window: f64, depth: f64) -> (Option<f64>, String) {
    let ranges = priors(&analysis.model).filter_map(|(prior, of)| Some((prior, age_range(of, prior.support())?)));
    let (mut span, mut is_calibrated) = (window, false);
    for (prior, (_, lower, upper)) in ranges {
        span = span.max(lower);
        is_calibrated |= upper < NO_LIMIT || !matches!(prior.family, Family::Uniform(..) | Family::OneOnX);
    }
    let unbounded = |reason| (None, format!("No bound is added to the root's age, {reason}."));
    let (bound, reason) = match choice {
        RootBound::Age(age) => (age, "as asked".to_owned()),
        RootBound::None => return unbounded("as asked"),
        _ if is_calibrated => return unbounded("because the file has its own prior on a node's age"),
        _ if free_rates(&analysis.model, &analysis.operators).contains(&None) => {
            return unbounded("because a fixed rate sets the time scale");
        }
        _ if WINDOWS * span >= depth * window => {
            let of = if span > window { "oldest minimum age" } else { "sampling window" };
            (WINDOWS * span, format!("{WINDOWS} times the {of}"))
        }
        _ => (
            depth.ceil() * window,
            format!("one sampling window for each of {} substitutions from root to tip", depth.ceil()),
        ),
    };
    let bound = if choice == RootBound::Rule { Figure(bound).rounded() } else { bound };
    (Some(bound), format!("The root is at most {} older than the last sample, {reason}.", Figure(bound)))
}

/// Bounds each root at a height, and has a drawn tree start below it, as BEAST needs.
pub fn bound_roots(editor: &mut Editor, analysis: &Analysis, oldest_tip: f64, height: f64) -> Result<(), Problem> {
    for (tree, (_, recipe)) in editor.all("treeModel").into_iter().zip(&analysis.starting_trees) {
        let (root, id) = (reference("treeModel", id_of(tree)?), editor.new_id("boundedRoot"));
        editor.add_prior(&format!(
            r#"<!-- `ferine bets` bounds the root's age, so that an ancient root cannot hide wrong dates -->
<uniformPrior lower="0.0" upper="{height:?}"><tmrcaStatistic id="{id}">{root}</tmrcaStatistic></uniformPrior>"#
        ))?;
        if let StartingTree::Coalescent { demography, .. } = recipe
            && oldest_tip + TALLEST_START * analysis.model.state()[demography.size] > height
            && let Some(start) = editor.child(tree, "coalescentSimulator coalescentTree")
        {
            let attribute = if is(start, "coalescentTree") { "rootHeight" } else { "height" };
            editor.set_attribute(start, attribute, &format!("{:?}", oldest_tip.midpoint(height)));
        }
    }
    Ok(())
}

/// A proper prior for a number with this power of time, in words and as an element's name and attributes.
///
/// `scale` is a typical age of the root.
fn replacement(power: f64, is_clock: bool, is_positive: bool, scale: f64) -> (String, &'static str, String) {
    let typical = scale.powf(power);
    if is_positive {
        // Roots tend to be from 0.00001 to 1 substitution per site deep.
        let median = Figure(if is_clock { 0.003 * typical } else { typical });
        let attributes = format!(r#"mean="{:.3}" stdev="{SIGMA:?}" meanInRealSpace="false""#, median.rounded().ln());
        (format!("lognormal with median {median} and sigma {SIGMA}"), "logNormalPrior", attributes)
    } else {
        let spread = Figure(10.0 * typical);
        (format!("Laplace with mean 0 and scale {spread}"), "laplacePrior", format!(r#"mean="0.0" scale="{spread}""#))
    }
}

/// Gives each number with an improper prior a proper one, and a floor to those with a nearly improper one.
pub fn make_proper(
    editor: &mut Editor,
    base: &Parsed,
    window: f64,
    bound: Option<f64>,
) -> Result<Vec<String>, Problem> {
    let Analysis { model, operators, names, .. } = &base.analysis;
    let fault = |message: String| Problem::error(editor.root.span.clone(), message);
    let improper = boundless_priors(model, operators, &model.target().collect::<Vec<_>>());
    let improper = improper.map_err(|error| fault(error.to_string()))?;
    let named = names.parameters.iter().rev();
    // A plain parameter is listed before the compounds that hold it.
    let ids: HashMap<Slot, _> = named.flat_map(|(id, slots)| slots.iter().map(move |&slot| (slot, id))).collect();
    let rates = free_rates(model, operators);
    let powers: HashMap<_, _> = model.time_powers().chain(rates.iter().flatten().map(|&rate| (rate, -1.0))).collect();
    let scale = (window * bound.unwrap_or(WINDOWS * window)).sqrt();
    let (mut notes, mut done) = (Vec::new(), Vec::new());
    for fault in improper {
        let span = fault.term.and_then(|term| base.spans.get(&term));
        let slot = match fault.variable {
            Variable::Tree(_) if bound.is_some() => continue,
            Variable::Tree(_) => None,
            Variable::Number(slot) => Some(slot),
        };
        let Some((slot, &id)) = slot.and_then(|slot| Some((slot, ids.get(&slot)?))) else {
            let message = format!("no marginal likelihood exists, because {}", fault.cause(model, "the tree"));
            return Err(Problem::error(span.unwrap_or(&editor.root.span).clone(), message).with_help(fault.remedy));
        };
        if done.contains(&id) {
            continue;
        }
        done.push(id);
        // A flat prior stays, since all that it says is its range.
        let of_slot = || priors(model).filter(|(_, of)| acts_on(of, slot)).map(|(prior, _)| prior);
        let lower = of_slot().map(|prior| prior.support().0).fold(model.state().bounds(Entry::Value(slot)).0, f64::max);
        let old =
            editor.all("oneOnXPrior jeffreysPrior gammaPrior").into_iter().find(|prior| Some(&prior.span) == span);
        let is_positive = lower >= 0.0 || old.is_some();
        let power = powers.get(&slot).copied().unwrap_or(0.0);
        let (words, tag, attributes) = replacement(power, rates.contains(&Some(slot)), is_positive, scale);
        let target =
            old.and_then(|old| old.children.iter().find(|child| value(child, "idref") == Some(id)).or(Some(old)));
        target.into_iter().for_each(|target| editor.remove(target));
        let prior = format!("<{tag} {attributes}>{}</{tag}>", reference("parameter", id));
        editor.add_prior(&format!("<!-- `ferine bets` replaced an improper prior -->\n{prior}"))?;
        notes.push(format!("The prior on {id} was improper, and is now {words}."));
    }
    for (&slot, &id) in names.parameters.iter().filter_map(|(_, slots)| ids.get_key_value(slots.first()?)) {
        let (state, floor) = (model.state(), Figure(FLOOR * window));
        let is_vague =
            |prior: &Distribution| matches!(prior.family, Family::Gamma(shape, _) if state[shape] < VAGUE_SHAPE);
        if powers.get(&slot) == Some(&1.0)
            && !done.contains(&id)
            && state.bounds(Entry::Value(slot)).0 < floor.rounded()
            && priors(model).any(|(prior, of)| acts_on(of, slot) && is_vague(prior))
            && let Some(parameter) = editor.definition(id)
        {
            done.push(id);
            editor.set_attribute(parameter, "lower", &floor.to_string());
            if state[slot] <= floor.rounded() {
                editor.set_attribute(parameter, "value", &Figure(2.0 * floor.0).to_string());
            }
            notes.push(format!("The gamma prior on {id} has nearly all its mass at zero, and now starts at {floor}."));
        }
    }
    Ok(notes)
}

fn acts_on(statistic: &Statistic, slot: Slot) -> bool {
    matches!(statistic, Statistic::Parameter(entries) if entries.contains(&Entry::Value(slot)))
}
