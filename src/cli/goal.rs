//! How far a job's chains are to go, which a later command may change.

use serde::{Deserialize, Serialize};

use super::{Failure, analysis::read_file, options::RunOptions, refusal, session::Session};
use crate::run::Analysis;

/// How far the chains are to go, and from where.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Goal {
    pub chain_length: Option<u64>,
    pub until_ess: Option<f64>,
    /// With an ESS to reach, the length at the next check, or at the last if that is `settled`.
    pub checked_at: Option<u64>,
    pub is_settled: bool,
    /// Whether the tasks after the chain run, which makes their files the job's own.
    pub has_tasks: bool,
    /// The text of the state file that it started from, which the run itself may replace.
    pub loaded_state: Option<String>,
}

impl Session<Goal> {
    /// Sets the goal that the flags ask for, and tells whether that is a new one.
    pub fn aim(&mut self, options: &RunOptions, analysis: &Analysis) -> Result<bool, Failure> {
        let (RunOptions { chain_length, until_ess, session: flags, load_state, .. }, goal) =
            (options, &mut self.manifest.goal);
        let aim =
            |length: Option<u64>, ess: Option<f64>| (length.or(ess.is_none().then_some(analysis.chain_length)), ess);
        if !self.is_resumed {
            let text = |bytes: Vec<u8>| encoding_rs::UTF_8.decode(&bytes).0.into_owned();
            goal.loaded_state = load_state.as_deref().map(read_file).transpose()?.map(text);
        } else if flags.resume && !options.sets_goal() {
            return Ok(self.extend(options, analysis));
        } else if flags.units.unit.is_some() || aim(*chain_length, *until_ess) == aim(goal.chain_length, goal.until_ess)
        {
            return Ok(false);
        } else if !flags.resume {
            let cause = "this job was started with another --chain-length or --until-ess";
            return Err(refusal(format!("{cause}; add --resume to go on with it, or -overwrite to start again")));
        }
        (goal.chain_length, goal.until_ess, goal.checked_at, goal.is_settled) =
            (*chain_length, *until_ess, None, false);
        Ok(true)
    }

    /// As in BEAST 2, a bare `-resume` runs a finished chain for the file's length again. Tells whether it does.
    fn extend(&mut self, options: &RunOptions, analysis: &Analysis) -> bool {
        let goal = &mut self.manifest.goal;
        let is_plain = analysis.is_beast2 && analysis.after.is_empty() && goal.until_ess.is_none();
        let is_bare = !options.session.units.are_used() && !options.nested.nested_sampling;
        let extends = is_plain && is_bare && self.manifest.is_finished;
        if extends {
            let so_far = goal.chain_length.unwrap_or(analysis.chain_length);
            goal.chain_length = Some(so_far.saturating_add(analysis.chain_length));
        }
        extends
    }
}
