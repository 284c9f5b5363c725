//! The default sampler: cycles of cheap moves under a substitution history, and of moves by pruning.

mod budget;
mod coverage;
mod dating;
mod dimensions;
mod groups;
mod memory;
mod tempered;
mod warm_up;

use self::budget::Budget;
use self::coverage::Coverage;
use self::dating::moves_drifting_rates;
pub use self::dimensions::{Apart, Dimensions, Interval, KeptSum, UnknownSpace};
use self::groups::Groups;
pub use self::warm_up::Start;
use super::moves::axis::{Axis, Scratch};
use super::moves::branches::Rates;
use super::moves::dating::Dating;
use super::moves::local::LocalChanges;
use super::moves::nodes::Heights;
use super::moves::polytomy::Polytomies;
use super::moves::routes::Routes;
use super::moves::sizes::Sizes;
use super::moves::tips::Date;
use super::operators::{Kind, Mixture};
use super::regraft::{Regrafts, Survey};
use super::{MoveReport, Operator, Rng, Tally};
use crate::model::{BranchRule, ClockId, Model, TreeId, TreeLikelihood};

/// The counted cost of a proposal apart from pruning, in about nanoseconds.
const PROPOSAL_WORK: u64 = 200;

/// The work of each kind of move in a cycle, over that of drawing a history and pruning afresh after it.
const SWEEP_SHARE: f64 = 1.5;
const REGRAFT_SHARE: f64 = 1.5;
const ROUTES_SHARE: f64 = 0.7;
const MARGINAL_SHARE: f64 = 0.25;
const OPERATOR_SHARE: f64 = 0.15;

/// The moves of the default sampler, and how often each runs.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    /// The file's states that one cycle stands for.
    pub states_per_cycle: u64,
    least_states: u64,
    groups: Groups,
    draw_tally: Tally,
    ridge_tally: Tally,
    rates: Vec<Rates>,
    rates_tally: Tally,
    local_changes: Vec<LocalChanges>,
    heights: Vec<(Heights, Option<Polytomies>)>,
    regrafts: Vec<Regrafts>,
    routes: Vec<Routes>,
    sizes: Vec<Sizes>,
    /// If present, these take the place of histories.
    dating: Option<Dating>,
    /// For tempered targets, each tree's parsimony.
    parsimony: Vec<(TreeId, Survey)>,
    /// The operators whose reach the moves above may lack. They run as often as the file asks.
    kept: Mixture,
    /// The others, which run now and then. They need no history, so they help where one holds the state too tightly.
    covered: Mixture,
    budgets: Budgets,
    /// Until the first cycle, where the state comes from.
    start: Option<Start>,
    cycles: u64,
    /// Since the last lesson: the cycles, those without a history, and the work of drawing and dropping histories.
    window: (u64, u64, u64),
    nodes: u64,
    /// About the power of the likelihood that would make the target as narrow as it is.
    sharpness: f64,
    scratch: Scratch,
}

#[derive(Clone, Debug)]
struct Budgets {
    sweeps: Budget,
    regrafts: Budget,
    routes: Budget,
    marginal: Budget,
    covered: Budget,
    kept: Budget,
}

impl Schedule {
    pub fn new(model: &Model, operators: &[Operator], start: Start) -> Self {
        let mut coverage = Coverage::new(model.state(), operators);
        let dating = dating::moves_for(model, &coverage);
        let free_rates = |id| Rates::new(model, id).filter(|rates| coverage.frees(&rates.categories.parameter()));
        let free_changes = |id: ClockId| match model.inputs()[id].rule()? {
            BranchRule::RandomLocal(clock) => Some(LocalChanges::new(clock, coverage.local_flips(clock)?.clone())),
            _ => None,
        };
        let local_changes: Vec<_> = model.inputs().clocks().filter_map(free_changes).collect();
        let rates: Vec<_> = model.inputs().clocks().filter_map(free_rates).collect();
        let heights = coverage.heights.iter().map(|&tree| {
            let free_tips = model.state().tip_heights(tree).filter(|tip| coverage.axes.contains_key(&tip.1));
            let dates = free_tips.map(|(tip, slot)| Date::new(tip, slot)).collect();
            (Heights::new(model, tree, &rates, dates), coverage.topologies.contains(&tree).then(Polytomies::default))
        });
        let regrafts = coverage.topologies.iter().map(|&tree| Regrafts::new(model, tree));
        let scales = |rate| matches!(coverage.axes.get(&rate), Some(Axis::Log(_, 0.0) | Axis::Logit(_)));
        let routes = Routes::all(model, operators, scales);
        let mut sizes: Vec<Sizes> = Vec::new();
        for operator in operators.iter().filter(|operator| operator.weight > 0.0) {
            match &operator.kind {
                Kind::Skygrid(grid) if sizes.iter().all(|known| known.grid != *grid) => {
                    sizes.push(Sizes::new(grid.clone()))
                }
                _ => {}
            }
        }
        let is_kept = |operator @ Operator { kind, .. }: &Operator| match kind {
            Kind::BitFlip(flips) => !routes
                .iter()
                .filter_map(Routes::flips)
                .chain(local_changes.iter().map(|it| &it.flips))
                .any(|own| own == flips),
            _ => !coverage.covers(kind) || (dating.is_none() && moves_drifting_rates(model, operator)),
        };
        let (kept, covered) =
            (Mixture::new(operators, is_kept), Mixture::new(operators, |operator| !is_kept(operator)));
        let nodes = model.state().node_count() as u64;
        // BEAST's autocorrelation times grow with the size of the state space.
        let moving = |&tree: &TreeId| {
            coverage.heights.contains(&tree) || rates.iter().any(|rates| rates.categories.tree == tree)
        };
        let moving_nodes: usize =
            model.state().trees().filter(moving).map(|tree| model.state()[tree].node_count()).sum();
        let states_per_cycle = (3 * moving_nodes.max(coverage.axes.len()) as u64).clamp(20, 1000);
        let heights = heights.collect();
        let regrafts = regrafts.filter(Regrafts::have_guidance).collect();
        let mut passed_over: Vec<_> = routes.iter().flat_map(Routes::rates).collect();
        passed_over.extend(dating.iter().flat_map(|moves| dating::leave_the_rest(moves, model, &mut coverage)));
        let groups = Groups::new(model, &coverage, &passed_over, &sizes);
        Self {
            states_per_cycle,
            least_states: states_per_cycle,
            budgets: Budgets {
                sweeps: Budget::new(3.0),
                regrafts: Budget::new((nodes as f64 / 4.0).min(250.0)),
                routes: Budget::new(2.0),
                marginal: Budget::new(1.0),
                covered: Budget::new(5.0),
                kept: Budget::new(states_per_cycle as f64 * kept.share()),
            },
            groups,
            draw_tally: Tally::default(),
            ridge_tally: Tally::default(),
            heights,
            rates,
            rates_tally: Tally::default(),
            local_changes,
            parsimony: Vec::new(),
            regrafts,
            kept,
            covered,
            routes,
            sizes,
            dating,
            start: Some(start),
            cycles: 0,
            window: (0, 0, 0),
            nodes,
            sharpness: 1.0,
            scratch: Scratch::default(),
        }
    }

    /// Lets a cycle stand for this many states, or under histories for up to twice as many.
    pub fn set_cycle_length(&mut self, states: u64) {
        (self.states_per_cycle, self.least_states) = (states, states);
        self.budgets.kept.set(states as f64 * self.kept.share());
    }

    /// Runs each kind of move its number of times. Each preserves the posterior, so their sequence does.
    pub fn cycle(&mut self, model: &mut Model, operators: &mut [Operator], rng: &mut Rng) {
        if let Some(start) = self.start.take() {
            self.warm_up(start, model, rng);
        }
        if self.dating.is_some() {
            return self.cycle_dating(model, operators, rng);
        }
        let (tempered, before) = (model.is_tempered(), model.work());
        if tempered {
            self.sweep_by_pruning(model, rng);
            self.window.2 += self.sweep_work();
        } else {
            let sweeps = self.budgets.sweeps.take();
            self.window.1 += u64::from(!self.under_history(model, sweeps, rng));
            self.budgets.sweeps.record(sweeps, sweeps * self.sweep_work());
        }
        self.window = (self.window.0 + 1, self.window.1, self.window.2 + model.work() - before);

        let turns = self.budgets.regrafts.take();
        for regrafts in &mut self.regrafts {
            let before = model.work() + regrafts.work();
            regrafts.run(model, &self.rates, turns, rng);
            self.budgets.regrafts.record(0, model.work() + regrafts.work() - before + turns * PROPOSAL_WORK);
        }
        self.budgets.regrafts.record(turns, 0);
        let turns = self.budgets.routes.take();
        self.budgets.routes.record(turns, 0);
        for routes in &mut self.routes {
            let before = model.work() + routes.work();
            (0..turns).for_each(|_| routes.step(model, rng));
            self.budgets.routes.record(0, model.work() + routes.work() - before);
        }
        let mut spend = |budget: &mut Budget, run: &mut dyn FnMut(u64, &mut Model)| {
            let (count, before) = (budget.take(), model.work());
            run(count, model);
            budget.record(count, model.work() - before + count * (PROPOSAL_WORK + self.nodes));
        };
        spend(&mut self.budgets.marginal, &mut |count, model| {
            self.groups.marginal.run(count, model, &[], rng, &mut self.scratch)
        });
        spend(&mut self.budgets.covered, &mut |count, model| self.covered.run(count, operators, model, rng));
        self.groups.roots.run(3 * self.groups.roots.len(), model, &[], rng, &mut self.scratch);
        self.kept.run(self.budgets.kept.take(), operators, model, rng);

        self.groups.all_sets().for_each(|set| set.observe(model.state()));
        self.cycles += 1;
        if self.cycles.is_power_of_two() {
            if tempered { self.learn_tempered() } else { self.learn() }
        }
    }

    /// Draws a history, makes the cheap moves, and drops it. Without a history, the state stays as it is.
    fn under_history(&mut self, model: &mut Model, sweeps: u64, rng: &mut Rng) -> bool {
        self.draw_tally.begin();
        let drawn = model.draw_histories(rng);
        self.draw_tally.record(drawn);
        if !drawn {
            return false;
        }
        self.read_histories(model);
        let Groups { times, substitution, categories, ridge, .. } = &mut self.groups;
        substitution.run(2 * substitution.len(), model, &[], rng, &mut self.scratch);
        for _ in 0..sweeps {
            for (heights, polytomies) in &mut self.heights {
                polytomies.iter_mut().for_each(|polytomies| polytomies.sweep(model, heights.tree, rng));
                heights.sweep(model, &self.rates, rng);
            }
            self.rates.iter().for_each(|rates| rates.sweep(model, &mut self.rates_tally, rng));
            self.local_changes.iter_mut().for_each(|changes| changes.sweep(model, rng));
            self.sizes.iter_mut().for_each(|sizes| sizes.sweep(model, rng, &mut self.scratch));
            times.run(times.len(), model, &self.rates, rng, &mut self.scratch);
            ridge
                .iter_mut()
                .for_each(|ridge| ridge.step(model, &self.rates, &mut self.ridge_tally, rng, &mut self.scratch));
        }
        if categories.len() > 0 {
            model.sum_out_categories();
            categories.run(2 * categories.len(), model, &[], rng, &mut self.scratch);
        }
        model.drop_histories();
        true
    }

    fn read_histories(&mut self, model: &Model) {
        let count = |changes: &mut [f64], wanted: &dyn Fn(&TreeLikelihood) -> bool| {
            changes.fill(0.0);
            for likelihood in model.likelihoods().filter(|likelihood| wanted(likelihood)) {
                changes.iter_mut().zip(likelihood.changes()).for_each(|(sum, changes)| *sum += changes);
            }
        };
        self.rates
            .iter_mut()
            .for_each(|rates| count(&mut rates.changes, &|likelihood| likelihood.clock == rates.clock));
        for (heights, polytomies) in &mut self.heights {
            count(&mut heights.changes, &|likelihood| likelihood.tree == heights.tree);
            polytomies.iter_mut().for_each(|polytomies| polytomies.find(model, heights.tree, &heights.changes));
        }
    }

    /// The counted cost of a sweep, in about nanoseconds.
    fn sweep_work(&self) -> u64 {
        let for_each_node = 150 + 200 * self.rates.len() as u64;
        // Under a random local clock, any move rescales every branch.
        let rescaling = 40 * self.nodes * self.nodes * self.local_changes.len() as u64;
        rescaling
            + self.sizes.iter().map(Sizes::work).sum::<u64>()
            + self.nodes * for_each_node
            + (self.groups.times.len() + 1) * (PROPOSAL_WORK + self.nodes * for_each_node / 10)
    }

    /// Shares out the work of a cycle, up to counts beyond which more moves of a kind gain little.
    fn learn(&mut self) {
        let (cycles, failures, work) = std::mem::take(&mut self.window);
        let (base, budgets) = (work as f64 / cycles as f64, &mut self.budgets);
        let effort = self.regrafts.iter_mut().map(Regrafts::learn).fold(1.0, f64::max);
        let most_regrafts = 2.0 * effort * self.nodes as f64;
        let most_marginal = 2.0 * self.groups.marginal.len() as f64;
        let total = base
            + budgets.sweeps.learn(SWEEP_SHARE * base, 4.0, 12.0)
            + budgets.regrafts.learn(REGRAFT_SHARE * effort * base, 1.0, most_regrafts)
            + budgets.routes.learn(ROUTES_SHARE * base, 2.0, 10.0)
            + budgets.marginal.learn(MARGINAL_SHARE * base, 0.05, most_marginal);
        // Where the file's operators are cheap beside a cycle, it stands for up to twice as many states.
        let least = self.least_states;
        self.states_per_cycle = ((3.0 * total / budgets.covered.cost()) as u64).clamp(least, 2 * least);
        let states = self.states_per_cycle as f64;
        budgets.kept.set(states * self.kept.share());
        // Where histories fail, the file's operators do all the work.
        let fewest = if 2 * failures > cycles { states * self.covered.share() } else { 1.0 };
        budgets.covered.learn(OPERATOR_SHARE * base, fewest, states / 4.0);
        self.groups.all_sets().for_each(|set| set.learn());
    }

    /// What each kind of move has done.
    pub fn reports(&self, tempered: bool) -> Vec<MoveReport> {
        let report = |name: &str, tuning, tally| MoveReport {
            name: if tempered || self.dating.is_some() { name.replace("history", "pruning") } else { name.into() },
            tuning,
            tally,
        };
        let mut reports = vec![report("history: draw", None, self.draw_tally)];
        for (heights, polytomies) in &self.heights {
            reports.push(report("history: node heights", None, heights.inner_tally));
            reports.push(report("history: root height", Some(heights.root_tuning.size), heights.root_tally));
            reports.push(report("history: tip dates", None, heights.date_tally));
            reports.extend(polytomies.iter().map(|moves| report("history: regraft in a polytomy", None, moves.tally)));
        }
        reports.extend(self.local_changes.iter().map(|moves| report("history: local rate changes", None, moves.tally)));
        for [blocks, singles] in self.sizes.iter().map(|sizes| sizes.tallies) {
            reports.push(report("history: all population sizes", None, blocks));
            reports.push(report("history: one population size", None, singles));
        }
        let Groups { times, substitution, categories, marginal, roots, ridge, .. } = &self.groups;
        reports.extend([
            report("history: branch rates", None, self.rates_tally),
            report("history: unit of time", ridge.as_ref().map(|ridge| ridge.tuning.size), self.ridge_tally),
            report("history: tree scale, clock and priors", None, times.tally),
            report("history: substitution model", None, substitution.tally),
            report("history: rates among sites", None, categories.tally),
            report("pruning: root height", None, roots.tally),
            report("pruning: site model and tree length", None, marginal.tally),
        ]);
        reports.extend(self.regrafts.iter().map(|regrafts| report("pruning: guided regraft", None, regrafts.tally)));
        reports.extend(self.routes.iter().map(|routes| report("pruning: rate matrix", None, routes.tally)));
        reports.extend(self.dating.iter().flat_map(Dating::tallies).map(|(name, tally)| report(name, None, tally)));
        reports.retain(|report| report.tally.count() > 0);
        reports
    }
}

#[cfg(test)]
mod tests;
