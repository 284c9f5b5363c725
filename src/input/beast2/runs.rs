//! The chain, nested sampling and path sampling.

use std::{num::NonZeroU64, path::Path as FilePath};

use super::{Node, Read, Reader, clocks::has_branch_values, operators::operated};
use crate::{
    evidence::path::{Path, Scheme},
    input::{Positive, Problem, limits::MAX_STEPS},
    model::{Entry, Term, TermId},
    run::{
        Columns, Destination, Layout, Quantity, Trace,
        tasks::{Burnin, Extract, Steps, Summary, Task, Work},
    },
    sampler::{Space, operators::Kind},
};

/// The rows that each step of a path logs.
const ROWS_PER_STEP: u64 = 1000;

impl Reader {
    pub(super) fn run(&mut self, root: Node) -> Read<()> {
        let run =
            root.maybe_child("run")?.ok_or_else(|| root.error("the file has no <run>, so there is nothing to run"))?;
        self.operated = operated(root);
        // These own their parameters, so they come before any other use of those.
        for clock in root.graph.nodes().filter(|&node| has_branch_values(node)) {
            self.clock(clock)?;
        }
        if run.class() != "PathSampler" {
            return self.chain(run).map(drop);
        }
        let target = self.chain(run.child("mcmc")?.of_class("MCMC")?)?;
        self.path(run, target)
    }

    /// Reads all that a chain needs, and gives its target.
    fn chain(&mut self, node: Node) -> Read<Vec<TermId>> {
        match node.class() {
            "MCMC" => {}
            "NS" | "MultiThreadedNS" => {
                node.skip("subChainLength epsilon stopFactor minSteps autoSubChainLength paramCountFactor threads");
                self.analysis.live_points = Some(node.or("particleCount", 1)?);
            }
            _ => return Err(node.is_not("a run")),
        }
        node.skip("state storeEvery numInitializationAttempts");
        self.analysis.chain_length = node.optional("chainLength")?.ok_or_else(|| node.missing("`chainLength`"))?;
        self.analysis.unlogged = node.or("preBurnin", 0)?;
        let posterior = node.child("distribution")?;
        let mut target = match node.or("sampleFromPrior", false)? | self.from_prior {
            true => self.compound(posterior.of_class("CompoundDistribution")?, true)?,
            false => self.density(posterior)?,
        };
        let before = target.len();
        target.retain(|term| !self.implied.contains(term));
        if before - target.len() != self.rates.len() {
            return Err(posterior.missing("the prior on the rates of each relaxed clock"));
        }
        self.analysis.model.set_target(&target);
        for start in node.children("init")? {
            self.tree(start.maybe_child("initial")?.unwrap_or(start))?;
        }
        self.schedule(node)?;
        self.check_sums(&target)?;
        self.check_rates(node)?;
        node.children("logger")?.into_iter().try_for_each(|logger| self.logger(logger))?;
        Ok(target)
    }

    fn schedule(&mut self, node: Node) -> Read<()> {
        let (mut holders, mut operators) = (vec![node], Vec::new());
        let mut seen = std::collections::HashSet::new();
        while let Some(holder) = holders.pop() {
            operators.extend(holder.children("operator")?);
            let inner = [holder.children("operatorschedule")?, holder.children("subschedule")?].concat();
            for schedule in inner.into_iter().filter(|schedule| seen.insert(schedule.index)) {
                // These share out the steps, which changes no posterior.
                let shares = "autoOptimize autoOptimizeDelay transform weight weightIsPercentage operatorPattern detailedRejection";
                schedule.of_class("OperatorSchedule")?.skip(shares);
                holders.push(schedule);
            }
        }
        operators.into_iter().try_for_each(|operator| self.operator(operator))?;
        let moves = self.analysis.operators.iter().any(|operator| operator.weight > 0.0);
        moves.then_some(()).ok_or_else(|| node.missing("an operator with a weight above zero"))
    }

    /// Quantiles stand for rates only if each rate can move on its own.
    fn check_rates(&self, node: Node) -> Read<()> {
        let space = Space::new(self.analysis.model.state(), &self.analysis.operators);
        let is_free =
            |rates| matches!(self.parameters[rates][0], Entry::Branch(values, _) if space.moves_slot(values.slot(0)));
        let held = self.rates.keys().filter(|rates| !is_free(rates)).min();
        held.map_or(Ok(()), |&rates| Err(node.graph.node(rates).missing("an operator that moves each rate on its own")))
    }

    /// Off its simplex, BEAST 2's Dirichlet formula is no distribution.
    fn check_sums(&self, target: &[TermId]) -> Read<()> {
        let (model, operators) = (&self.analysis.model, self.analysis.operators.iter());
        let others = operators.filter(|it| !matches!(it.kind, Kind::DeltaExchange(..) | Kind::Swap(..)));
        let space = Space::new(model.state(), &Vec::from_iter(others.cloned()));
        let leaves = |&&term: &&TermId| matches!(model.term(term), Term::Dirichlet { values, .. } if values.iter().any(|&it| space.moves_slot(it)));
        target.iter().find(leaves).map_or(Ok(()), |term| {
            let message = "a Dirichlet prior needs operators that keep the sum of its values";
            Err(Problem::error(self.term_spans[term].clone(), message))
        })
    }

    /// The burn-in runs as the chain. Each step follows in this process, so the inputs about scripts have no use.
    fn path(&mut self, node: Node, source: Vec<TermId>) -> Read<()> {
        node.skip("hosts deleteOldLogs");
        node.only("doNotRun", "false")?;
        node.only("posterior2prior", "true")?;
        let (count, alpha) = (node.count("nrOfSteps", 2..=MAX_STEPS, 8)?, node.or("alpha", Positive(0.3))?.0);
        let states: u64 = node.or("chainLength", 100_000)?;
        let burnin = (u128::from(states) * node.count("burnInPercentage", 0..=99, 50)? as u128 / 100) as u64;
        (self.analysis.chain_length, self.analysis.unlogged) = (node.or("preBurnin", 100_000)?, 0);
        let model = &self.analysis.model;
        let prior: Vec<_> = source.iter().copied().filter(|&term| !model.term(term).is_likelihood()).collect();
        let (power, offset) = (self.state().add_value(1.0), self.state().add_value(0.0));
        let path = Path { source, destination: prior.clone(), prior, power, offset };
        let file = FilePath::new(node.text("rootdir")?.unwrap_or_default()).join("likelihood.log");
        let labels = ["likelihood", "posterior", "prior", "beta", "powerPosterior"];
        let trace = Trace {
            destination: Some(Destination { path: file.clone(), overwrite: false }),
            every: NonZeroU64::new(((states - burnin) / ROWS_PER_STEP).max(1)),
            title: None,
            columns: vec![Columns::new(labels.map(String::from).into(), Quantity::Path(path.clone()))],
            layout: Layout::Beast2,
        };
        let steps = Steps {
            path,
            powers: Scheme::BetaQuantile(alpha).powers(count - 1),
            length: states - burnin,
            burnin,
            prerun: 0,
            operators: None,
            reports_operators: false,
            traces: vec![trace],
            tree_logs: Vec::new(),
        };
        let labels = ["beta", "likelihood"].map(|label| (label.into(), node.span())).into();
        let extract = Extract { files: vec![file], labels, burnin: Burnin::Exactly(0) };
        self.describe(node, format_args!("{count} steps of {states} states"));
        let works = [Work::Steps(steps), Work::Summary(extract, Summary::SteppingStones, None)];
        self.analysis.after.extend(works.map(|work| Task { span: node.span(), work }));
        Ok(())
    }
}
