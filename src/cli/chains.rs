//! Running a file's chains and what follows them, as a whole or unit by unit.

use std::{sync::Mutex, time::Instant};

use super::{
    Failure,
    console::{Silent, Terminal},
    goal::Goal,
    health::{self, Files},
    session::{self, Session},
    tell, units,
};
use crate::{
    run::{
        Analysis, Claim, Console, Progress, Run, Store,
        tasks::{self, Job, Share},
    },
    sampler::{Chain, Rng},
};

/// A run toward an ESS is checked each time that it has grown by this part.
const GROWTH_PARTS: u64 = 4;

/// A chain at its valid start.
pub struct Started {
    pub analysis: Analysis,
    pub rng: Rng,
    pub first_state: u64,
    pub comments: Vec<String>,
    /// Its part of the session's.
    pub store: Store,
}

pub fn name(index: usize) -> String {
    format!("chain{}", index + 1)
}

fn length(chain: &Started, goal: &Goal) -> u64 {
    goal.checked_at.unwrap_or(chain.analysis.chain_length)
}

fn has_ended(chain: &Started, goal: &Goal) -> bool {
    Progress::reached(&chain.store) == Some(chain.first_state.saturating_add(length(chain, goal)))
        && (goal.until_ess.is_none() || goal.is_settled)
}

/// The units that are not done: the chains, and then the steps of their first path.
pub fn missing(chains: &[Started], goal: &Goal) -> Result<Vec<Vec<String>>, Failure> {
    let mut stages = vec![Vec::new(); 2];
    for (index, chain) in chains.iter().enumerate() {
        let path = tasks::first_path(&chain.analysis.after, &chain.store);
        let (has_starts, steps) = path.map_or(Ok((true, Vec::new())), |(steps, store)| steps.missing(&store))?;
        stages[0].extend((!has_ended(chain, goal) || !has_starts).then(|| name(index)));
        stages[1].extend(steps.into_iter().map(|step| format!("{}.step{}", name(index), step + 1)));
    }
    Ok(stages)
}

/// Refuses a goal that the chains cannot work toward.
pub fn check_goal(chains: &[Started], session: &Session<Goal>, units: &units::Options) -> Result<(), Failure> {
    let goal = &session.manifest.goal;
    let reached = chains.iter().filter(|_| session.is_resumed).filter_map(|it| Progress::reached(&it.store)).max();
    let reached = reached.unwrap_or(0).saturating_sub(chains[0].first_state);
    let message = match goal.until_ess {
        _ if goal.chain_length.is_some_and(|length| length < reached) => {
            format!("the run has {reached} states already, and --chain-length cannot shorten it")
        }
        Some(_) if !Files::of(&[&chains[0].analysis]).has_trace() => "--until-ess needs a <log> with a file".into(),
        Some(_) if chains.len() > 1 && units.are_used() => {
            "chains in separate units cannot stop together; give --chain-length instead of --until-ess".into()
        }
        _ => return Ok(()),
    };
    Err(Failure::Message(message))
}

/// Runs one unit other than the merge.
pub fn run_unit(unit: &str, mut chains: Vec<Started>, session: &mut Session<Goal>) -> Result<(), Failure> {
    let (own, step) = unit.split_once(".step").map_or((unit, None), |(own, step)| (own, Some(step)));
    let mut chain =
        chains.swap_remove((0..chains.len()).find(|&index| name(index) == own).ok_or(units::unknown(unit))?);
    let count = tasks::first_path(&chain.analysis.after, &chain.store).map_or(0, |path| path.0.powers.len());
    let find = |step: &str| (0..count).find(|index| (index + 1).to_string() == step).ok_or(units::unknown(unit));
    let step = step.map(find).transpose()?;
    session.claim(unit, Claim::Patient)?;
    let Some(step) = step else { return run(vec![chain], session, Share::Starts) };
    if !has_ended(&chain, &session.manifest.goal) {
        return Err(crate::run::Error::Early.into());
    }
    let mut ended = chain.analysis.take_chain(chain.rng.clone());
    Progress::restore(&chain.store, &mut ended)?;
    follow(chain, ended, session, Share::Step(step), &mut Silent)
}

/// Runs the chains to their goal, and then a share of their tasks.
pub fn run(mut chains: Vec<Started>, session: &mut Session<Goal>, share: Share) -> Result<(), Failure> {
    let files = Files::of(&chains.iter().map(|chain| &chain.analysis).collect::<Vec<_>>());
    let every = chains[0].analysis.traces.iter().find_map(|trace| trace.destination.as_ref().and(trace.every));
    let every = every.map_or(1, |every| every.get());
    let goal = &mut session.manifest.goal;
    let (wanted, longest) = (goal.until_ess, goal.chain_length.unwrap_or(u64::MAX));
    let open = |chain: &mut Started| {
        let Started { analysis, rng, first_state, comments, store } = chain;
        Run::open(analysis, rng.clone(), *first_state, comments, store.clone())
    };
    let mut runs = chains.iter_mut().map(open).collect::<Result<Vec<_>, _>>()?;
    let first_state = chains[0].first_state;
    let reached = runs.iter().map(|run| run.state() - first_state).max().unwrap_or(0);
    if runs.iter().any(|run| run.state() > first_state) {
        tell(format_args!("Continuing from state {}.\n", first_state + reached));
    }
    if let Some(ess) = wanted {
        let rows = (1.2 * ess / runs.len() as f64).max(100.0) as u64;
        goal.checked_at.get_or_insert(rows.saturating_mul(every).max(reached).min(longest));
    }

    let (terminal, started) = (Mutex::new(Terminal::new()), Instant::now());
    let (states, health) = loop {
        let states = length(&chains[0], &session.manifest.goal);
        session::run_all(&session.store, runs.iter_mut().enumerate(), |(index, run)| {
            let last_state = first_state.saturating_add(states);
            match index {
                0 => run.advance_to(last_state, &mut *terminal.lock().expect("one chain holds it")),
                _ => run.advance_to(last_state, &mut Silent),
            }
            .map_err(Failure::from)
        })?;
        let health = files.assess(wanted);
        if wanted.is_none() || session.manifest.goal.is_settled {
            break (states, health);
        }
        let (health, goal) = (health?, &mut session.manifest.goal);
        if health.has_converged() || states >= longest {
            goal.is_settled = true;
            session.save()?;
            break (states, Ok(health));
        }
        goal.checked_at = Some(states.saturating_add((states / GROWTH_PARTS).next_multiple_of(every)).min(longest));
        session.save()?;
        terminal.lock().expect("no chain holds it").note(&format!("After {states} states: {}.", health.brief()));
    };
    let (mut terminal, seconds) = (terminal.into_inner().expect("no chain holds it"), started.elapsed().as_secs_f64());

    let mut unmoved: Vec<_> = runs.iter().flat_map(Run::unmoved).collect();
    unmoved.sort();
    unmoved.dedup();
    let (count, has_tasks) = (runs.len(), !chains[0].analysis.after.is_empty());
    for (index, (run, chain)) in runs.into_iter().zip(chains).enumerate() {
        let ended = if index == 0 { run.finish(&mut terminal) } else { run.finish(&mut Silent) }?;
        if has_tasks && count > 1 {
            terminal.print(&format!("\nChain {}\n", index + 1))?;
        }
        follow(chain, ended, session, share, &mut terminal)?;
    }
    drop(terminal);
    let each = if count > 1 { format!("{count} chains of ") } else { String::new() };
    tell(format_args!("Ran {each}{states} states in {seconds:.2} seconds, with seed {}.\n", session.manifest.seed));
    if has_tasks && share == Share::All {
        let more = started.elapsed().as_secs_f64() - seconds;
        tell(format_args!("The marginal likelihood took {more:.2} seconds more.\n"));
    }
    match health {
        Ok(health) if files.has_trace() => tell(health),
        Ok(_) => {}
        Err(error) => tell(format_args!("warning: convergence was not checked: {error}\n")),
    }
    if !unmoved.is_empty() {
        tell(format_args!(
            "warning: never moved, although the file's operators should: {}\n",
            health::some_of(unmoved)
        ));
    }
    if share == Share::All { session.finish() } else { Ok(()) }
}

/// Carries out a share of the tasks after a chain.
fn follow(
    mut chain: Started,
    ended: Chain,
    session: &Session<Goal>,
    share: Share,
    console: &mut dyn Console,
) -> Result<(), Failure> {
    chain.analysis.set_chain_length(length(&chain, &session.manifest.goal));
    let Started { analysis, comments, store, .. } = &chain;
    let job = Job { share, as_written: analysis.as_written, is_resumed: session.is_resumed, comments, store };
    Ok(tasks::carry_out(&analysis.after, ended, job, console)?)
}
