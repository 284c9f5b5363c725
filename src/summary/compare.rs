//! Decides whether two runs sampled the same posterior.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::clades::{Clades, RAREST_KEPT};
use super::column::{Column, Distribution, Estimate, Frequency, ROUNDED_ZERO, Values};
use super::ess::Mixing;
use super::significance::{between_estimates, between_frequencies, credited_ess, threshold};
use super::{Category, Summary, text};

/// Constants may differ by this share, since BEAST's quantile and log-gamma routines are approximate.
const CONSTANT_TOLERANCE: f64 = 1e-6;
/// A column that leaves its median less often than this is judged as the indicator of a rare event.
const RARE_EVENT: f64 = 0.1;
/// A clade is tested if it is at least this frequent in either run.
const RAREST_TESTED: f64 = 0.05;

/// The outcome of comparing two runs. Every pair in it holds the first run's value, then the second's.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The first run's columns, then those that only the second has.
    pub columns: Vec<ColumnFinding>,
    /// The trees, if both runs have them.
    pub topology: Option<TopologyFinding>,
    /// The ancestral states, under the keys that both runs have, the most distant first.
    pub states: Vec<CladeFinding>,
    /// The number of statistical tests made.
    pub tests: usize,
    /// The distance, in Monte Carlo errors, beyond which a test fails.
    pub threshold: f64,
}

/// How one column compares.
#[derive(Clone, Debug)]
pub struct ColumnFinding {
    /// The column's label.
    pub name: String,
    /// What was found.
    pub outcome: Outcome,
}

/// What the comparison of a column can find. A run is named by its index, 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It varies, and was tested.
    Tested {
        /// The test of its mean.
        mean: Test,
        /// The test of its spread, unless it is nearly always at one value.
        spread: Option<Test>,
    },
    /// It is constant in both runs.
    Constant([f64; 2]),
    /// It never moves in this run, from a value that the other run does not favour.
    Stuck(usize),
    /// This run lacks it.
    Missing(usize),
    /// It has text, NaN or infinities in this run only.
    NotFinite(usize),
    /// Both runs have NaN, infinities, or text that is too long or too varied to count.
    NotComparable,
}

/// One statistic in two runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// Its values.
    pub values: [f64; 2],
    /// The effective sample sizes behind them.
    pub ess: [f64; 2],
    /// The second minus the first, in Monte Carlo errors.
    pub distance: f64,
}

/// How two samples of trees compare.
#[derive(Clone, Debug)]
pub enum TopologyFinding {
    /// The runs have different taxa. These are in only one of them.
    OtherTaxa(Vec<String>),
    /// The clades that are neither rare nor certain in both runs, the most distant first.
    Clades(Vec<CladeFinding>),
}

/// How one clade's frequency compares.
#[derive(Clone, Debug)]
pub struct CladeFinding {
    /// Places in the runs' sorted list of taxa.
    pub members: Vec<usize>,
    /// If the test is of the clade with its ancestor in one state, that state as `KEY=VALUE`.
    pub state: Option<String>,
    /// The test. A frequency below [`RAREST_KEPT`] is given as 0.
    pub test: Test,
}

impl Comparison {
    /// Compares two runs, such that two correct ones are called different with a chance of about `false_alarm` at most.
    pub fn new(runs: [&Summary; 2], false_alarm: f64) -> Self {
        let columns = compare_columns(runs);
        let topology = runs[0].topology.as_ref().zip(runs[1].topology.as_ref()).map(|(a, b)| compare_trees([a, b]));
        let mut tests = columns.iter().map(|column| column.outcome.tests().count()).sum();
        let mut states = Vec::new();
        if let (Some(TopologyFinding::Clades(clades)), [Some(a), Some(b)]) = (&topology, runs.map(|run| &run.topology))
        {
            states = compare_states(runs, [a.trees, b.trees]);
            tests += clades.len() + states.len();
        }
        Self { columns, topology, states, tests, threshold: threshold(false_alarm, tests) }
    }

    /// Whether a test's distance is more than chance explains.
    pub fn fails(&self, test: &Test) -> bool {
        test.distance.abs() > self.threshold
    }

    /// Whether a column shows the runs to differ.
    pub fn column_differs(&self, outcome: &Outcome) -> bool {
        match outcome {
            Outcome::Tested { .. } => outcome.tests().any(|test| self.fails(test)),
            Outcome::Constant([a, b]) => (a - b).abs() > ROUNDED_ZERO.max(CONSTANT_TOLERANCE * a.abs().max(b.abs())),
            Outcome::Stuck(_) | Outcome::Missing(_) | Outcome::NotFinite(_) => true,
            Outcome::NotComparable => false,
        }
    }

    /// How many columns, clades and ancestral states differ. Different taxa count once.
    pub fn differences(&self) -> usize {
        let columns = self.columns.iter().filter(|column| self.column_differs(&column.outcome)).count();
        match &self.topology {
            None => columns,
            Some(TopologyFinding::OtherTaxa(_)) => columns + 1,
            Some(TopologyFinding::Clades(clades)) => {
                columns + clades.iter().chain(&self.states).filter(|c| self.fails(&c.test)).count()
            }
        }
    }
}

impl Outcome {
    fn tests(&self) -> impl Iterator<Item = &Test> {
        let tests = match self {
            Self::Tested { mean, spread } => [Some(mean), spread.as_ref()],
            _ => [None, None],
        };
        tests.into_iter().flatten()
    }
}

impl Test {
    fn of_estimates(estimates: [Estimate; 2]) -> Self {
        let (values, ess) = (estimates.map(|of| of.value), estimates.map(|of| of.mixing.ess));
        Self { values, ess, distance: between_estimates(estimates) }
    }
}

/// Pairs columns by name. BEAST can log one name twice, and repeats pair up in order.
fn compare_columns([a, b]: [&Summary; 2]) -> Vec<ColumnFinding> {
    let mut unpaired: HashMap<&str, VecDeque<&Column>> = HashMap::new();
    for column in &b.columns {
        unpaired.entry(&column.name).or_default().push_back(column);
    }
    let mut take = |name: &str| unpaired.get_mut(name).and_then(VecDeque::pop_front);
    let mut findings = Vec::new();
    for column in &a.columns {
        let outcome = match (&column.values, take(&column.name).map(|other| &other.values)) {
            (Values::Text(ours), Some(Values::Text(theirs))) => {
                findings.extend(compare_text(&column.name, [ours, theirs], [a.rows, b.rows]));
                continue;
            }
            (values, Some(other)) => compare_values([values, other], [a.rows, b.rows]),
            (_, None) => Outcome::Missing(1),
        };
        findings.push(ColumnFinding { name: column.name.clone(), outcome });
    }
    let extra = b.columns.iter().filter_map(|column| take(&column.name));
    findings.extend(extra.map(|column| ColumnFinding { name: column.name.clone(), outcome: Outcome::Missing(0) }));
    findings
}

/// A finding for each value that is frequent enough to test.
fn compare_text(name: &str, runs: [&Vec<Category>; 2], rows: [usize; 2]) -> Vec<ColumnFinding> {
    let tests = compare_shares(runs.map(|run| run.iter().map(|it| (&it.value, it.frequency)).collect()), rows);
    let finding = |value, outcome| ColumnFinding { name: text::label(name, value), outcome };
    match (&runs[0][..], tests.is_empty()) {
        ([only], true) if only.frequency.share == 1.0 => vec![finding(&only.value, Outcome::Constant([1.0; 2]))],
        (_, true) => vec![ColumnFinding { name: name.into(), outcome: Outcome::NotComparable }],
        _ => tests.into_iter().map(|(value, mean)| finding(value, Outcome::Tested { mean, spread: None })).collect(),
    }
}

fn compare_values(values: [&Values; 2], rows: [usize; 2]) -> Outcome {
    use Values::{Constant, NotFinite, Text, Varying};
    let never = Frequency { share: 0.0, ess: None };
    let is_rare = |of: &Distribution| of.off_median.share < RARE_EVENT;
    let rare_event = |means, frequencies: [Frequency; 2]| {
        let ess = credited_ess(frequencies, rows);
        let distance = between_frequencies(frequencies.map(|of| of.share), ess);
        let [a, b]: [f64; 2] = means;
        Outcome::Tested { mean: Test { values: means, ess, distance: distance.copysign(b - a) }, spread: None }
    };
    match values {
        [NotFinite | Text(_), NotFinite | Text(_)] => Outcome::NotComparable,
        [NotFinite | Text(_), _] => Outcome::NotFinite(0),
        [_, NotFinite | Text(_)] => Outcome::NotFinite(1),
        [&Constant(a), &Constant(b)] => Outcome::Constant([a, b]),
        [&Constant(a), Varying(b)] if a == b.median && b.off_median.share <= 0.5 => {
            rare_event([a, b.mean.value], [never, b.off_median])
        }
        [Varying(a), &Constant(b)] if b == a.median && a.off_median.share <= 0.5 => {
            rare_event([a.mean.value, b], [a.off_median, never])
        }
        [Constant(_), Varying(_)] => Outcome::Stuck(0),
        [Varying(_), Constant(_)] => Outcome::Stuck(1),
        [Varying(a), Varying(b)] if a.median == b.median && (is_rare(a) || is_rare(b)) => {
            rare_event([a.mean.value, b.mean.value], [a.off_median, b.off_median])
        }
        [Varying(a), Varying(b)] => Outcome::Tested {
            mean: Test::of_estimates([a.mean, b.mean]),
            spread: cautious_spread(a).zip(cautious_spread(b)).map(|(a, b)| Test::of_estimates([a, b])),
        },
    }
}

/// A run that lingers on one side of a distribution has a small spread that seems to mix well. So the spread is
/// credited with no better mixing than the mean.
fn cautious_spread(of: &Distribution) -> Option<Estimate> {
    let (spread, mean) = (of.spread?, of.mean.mixing);
    let mixing = Mixing { ess: spread.mixing.ess.min(mean.ess), freedom: spread.mixing.freedom.min(mean.freedom) };
    Some(Estimate { mixing, ..spread })
}

fn compare_trees(runs: [&Clades; 2]) -> TopologyFinding {
    if runs[0].taxa != runs[1].taxa {
        let taxa = &runs.map(|run| run.taxa.iter().collect::<HashSet<_>>());
        let only_in = |run: usize| runs[run].taxa.iter().filter(move |taxon| !taxa[1 - run].contains(taxon));
        return TopologyFinding::OtherTaxa(only_in(0).chain(only_in(1)).cloned().collect());
    }
    let shares = runs.map(|run| run.clades.iter().map(|clade| (&clade.members, clade.frequency)).collect());
    let tests = compare_shares(shares, runs.map(|run| run.trees)).into_iter();
    let findings = tests.map(|(members, test)| CladeFinding { members: members.clone(), state: None, test });
    TopologyFinding::Clades(most_distant_first(findings.collect()))
}

fn compare_states(runs: [&Summary; 2], trees: [usize; 2]) -> Vec<CladeFinding> {
    let keys = runs.map(|run| run.states.iter().map(|state| &state.key).collect::<HashSet<_>>());
    let shares = runs.map(|run| {
        let shared = run.states.iter().filter(|state| keys.iter().all(|keys| keys.contains(&state.key)));
        shared.map(|it| ((&it.clade.members, text::label(&it.key, &it.value)), it.clade.frequency)).collect()
    });
    let tests = compare_shares(shares, trees).into_iter();
    let findings =
        tests.map(|((members, state), test)| CladeFinding { members: members.clone(), state: Some(state), test });
    most_distant_first(findings.collect())
}

fn most_distant_first(mut findings: Vec<CladeFinding>) -> Vec<CladeFinding> {
    findings.sort_by(|a, b| b.test.distance.abs().total_cmp(&a.test.distance.abs()));
    findings
}

/// Pairs the frequencies of the things that two runs saw in their `samples`, and tests them as clades.
fn compare_shares<Thing: Ord>(runs: [Vec<(Thing, Frequency)>; 2], samples: [usize; 2]) -> Vec<(Thing, Test)> {
    let typical_ess = [0, 1].map(|run| median_ess(runs[run].iter().map(|&(_, frequency)| frequency), samples[run]));
    let mut paired = BTreeMap::new();
    for (run, seen) in runs.into_iter().enumerate() {
        for (thing, frequency) in seen {
            paired.entry(thing).or_insert([Frequency { share: 0.0, ess: None }; 2])[run] = frequency;
        }
    }
    let test = |(thing, frequencies)| Some((thing, compare_clade(frequencies, samples, typical_ess)?));
    paired.into_iter().filter_map(test).collect()
}

/// Tests a clade, unless it is rare or certain in both runs. `typical_ess` is each run's [`median_ess`].
pub(super) fn compare_clade(frequencies: [Frequency; 2], trees: [usize; 2], typical_ess: [f64; 2]) -> Option<Test> {
    let values = frequencies.map(|of| of.share);
    if values[0].max(values[1]) < RAREST_TESTED || values == [1.0; 2] {
        return None;
    }
    let mut ess = credited_ess(frequencies, trees);
    // A clade that is slow in one run, among that run's clades, is taken to be as slow in the other. A short run
    // can stay on one island of trees, and look well mixed there.
    for run in [0, 1] {
        let slowness = frequencies[1 - run].ess.map(|other| other / typical_ess[1 - run]);
        ess[run] = ess[run].min(slowness.unwrap_or(1.0) * typical_ess[run]).max(1.0);
    }
    // A clade that a summary leaves out gets the benefit of the doubt.
    Some(Test { values, ess, distance: between_frequencies(values.map(|share| share.max(RAREST_KEPT)), ess) })
}

/// The median ESS of a run's uncertain clades, or its number of trees if it has none.
pub(super) fn median_ess(clades: impl Iterator<Item = Frequency>, trees: usize) -> f64 {
    let mut sizes: Vec<f64> = clades.filter_map(|frequency| frequency.ess).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(trees as f64)
}
