//! From a file and its flags to chains at a valid start.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Failure,
    analysis::{define, judge, no_start, read, read_file},
    chains::{self, Goal, Started},
    console::Terminal,
    health::Files,
    options::{Operators, RunOptions},
    session::{Identity, Request, Session},
    tell, units,
};
use crate::{
    input::{Source, Span, beast2},
    model::TermId,
    run::{
        Analysis, Checkpoints, Progress, StateFile, check_destinations,
        state::{self, SavedState},
        tasks::{self, Level, Share, Task},
    },
    sampler::{Rng, start},
};

/// BEAST's quantiles are approximate, so its log densities differ from exact ones by up to this share.
const DENSITY_TOLERANCE: f64 = 1e-6;

/// A file that has been read, with the flags for it.
struct Launch<'a> {
    source: Source,
    /// The other files that it names, each with its content.
    inputs: Vec<(PathBuf, Vec<u8>)>,
    spans: HashMap<TermId, Span>,
    options: &'a RunOptions,
    /// Where its outputs go.
    folder: &'a Path,
}

/// Runs the analysis in `source`, which was read from `folder`. `typed` is the command line, for the logs.
pub fn run(source: Source, folder: Option<&Path>, mut options: RunOptions, typed: &str) -> Result<(), Failure> {
    options.threads.install(|| {
        if options.seed.is_none() && source.text.contains("$(seed)") {
            let flags = &options.session;
            if flags.resume || flags.units.plans() || flags.units.unit.is_some() {
                return Err(Failure::Message(format!("{} names its files by the seed; give -seed", source.name)));
            }
            options.seed = Some(jiff::Timestamp::now().as_millisecond());
        }
        let folder = folder.filter(|_| options.working).unwrap_or(Path::new(""));
        let source = define(Source { folder: folder.into(), ..source }, &options.reading, options.seed)?;
        let (analysis, spans) = read(&source, &options.reading)?;
        if let Some(points) = analysis.live_points {
            options.nested.take_from_file(points, options.chain_length.is_some() || options.until_ess.is_some());
        }
        if analysis.is_beast2 {
            let logs = analysis.log_files().chain(analysis.after.iter().flat_map(Task::log_files));
            for parent in logs.filter_map(|log| log.path.parent()).map(|parent| folder.join(parent)) {
                std::fs::create_dir_all(&parent)
                    .map_err(|error| Failure::Message(format!("cannot make {}: {error}", parent.display())))?;
            }
        }
        carry_out(source, analysis, spans, &options, typed)
    })
}

/// Runs an analysis that has been read. Its outputs go into the source's folder.
pub fn carry_out(
    source: Source,
    analysis: Analysis,
    spans: HashMap<TermId, Span>,
    options: &RunOptions,
    typed: &str,
) -> Result<(), Failure> {
    let inputs =
        analysis.inputs.iter().map(|path| Ok((path.clone(), read_file(path)?))).collect::<Result<_, Failure>>()?;
    Launch { folder: &source.folder.clone(), source, inputs, spans, options }.run(analysis, typed)
}

impl Launch<'_> {
    fn run(self, mut analysis: Analysis, typed: &str) -> Result<(), Failure> {
        let options = self.options;
        if analysis.lacks_chain {
            if options.nested.nested_sampling {
                let message = format!("{} has no <mcmc>, whose model nested sampling needs", self.source.name);
                return Err(Failure::Message(message));
            }
            analysis.redirect(self.folder, self.prefix(), options.overwrite);
            judge(&self.source, &self.spans, analysis.check_before(), &[])?;
            analysis.fit_to_logs()?;
            let seed = options.seed.unwrap_or(jiff::Timestamp::now().as_microsecond());
            return summarise(&analysis.before, false, Rng::seed_from_u64(seed as u64));
        }
        let mut session = Session::<Goal>::find(Request {
            options: &options.session,
            folder: self.checkpoint_folder(&analysis),
            identity: self.identity(),
            seed: options.seed,
            overwrite: options.overwrite,
            typed,
        })?;
        let is_new_goal =
            self.update_goal(&mut session, analysis.chain_length)? || self.extend(&mut session, &analysis);
        let analyses = vec![analysis; usize::from(options.chains)].into_iter().enumerate();
        let mut chains = analyses.map(|(index, it)| self.start(it, index, &session)).collect::<Result<Vec<_>, _>>()?;
        self.check_goal(&chains, &session)?;
        if options.session.units.unit.as_ref().is_none_or(|unit| unit == units::MERGE) && !options.session.units.plans()
        {
            summarise(&chains[0].analysis.before, session.is_resumed, chains[0].rng.clone())?;
        }
        // The text can be hundreds of megabytes, and nothing quotes it from here on.
        drop(self.source);
        if options.nested.nested_sampling {
            return super::nested::run(chains.remove(0), options, &mut session).map_err(|it| session.explain(it));
        }
        session.manifest.goal.has_tasks |= !chains[0].analysis.after.is_empty();
        if !session.is_resumed {
            check_outputs(&chains, &session)?;
        } else if is_new_goal {
            session.claim_whole()?;
            chains.iter().try_for_each(|chain| tasks::forget(&chain.store))?;
            session.manifest.is_finished = false;
            session.save()?;
        }
        session.begin()?;
        let units = &options.session.units;
        match units.unit.as_deref() {
            None if units.plans() => {
                let stages = chains::missing(&chains, &session.manifest.goal)?;
                units::hand_out(units, stages, session.store.folder().expect("a plan has a folder"))
            }
            None | Some(units::MERGE) => chains::run(chains, &mut session, Share::All),
            Some(unit) => chains::run_unit(unit, chains, &mut session),
        }
        .map_err(|failure| session.explain(failure))
    }

    fn prefix(&self) -> &str {
        self.options.prefix.as_deref().unwrap_or_default()
    }

    /// It goes by the first log, so that runs which share their outputs share it too.
    fn checkpoint_folder(&self, analysis: &Analysis) -> Option<PathBuf> {
        let logs = analysis.log_files().chain(analysis.after.iter().flat_map(Task::log_files));
        let first = logs.map(|log| log.path.clone()).find(|path| path.is_file() || !path.exists());
        let first = first.or(tasks::first_path(&analysis.after, &Default::default()).map(|_| "ferine.log".into()))?;
        let kind = if self.options.chains > 1 { ".chains" } else { "" };
        let name = format!("{}{}{kind}.checkpoint", self.prefix(), first.file_stem()?.to_string_lossy());
        Some(self.folder.join(first.with_file_name(name)))
    }

    fn identity(&self) -> Identity {
        let (mut identity, options) = (Identity::default(), self.options);
        identity.input("analysis", &self.source.name, self.source.text.as_bytes());
        for (path, content) in &self.inputs {
            identity.input(
                &format!("input {}", path.file_name().unwrap_or_default().display()),
                path.display(),
                content,
            );
        }
        identity.flag("-load_state", options.load_state.as_ref().map(|_| "FILE"));
        identity.flag("--chains", Some(options.chains).filter(|&count| count > 1));
        identity.flag("--operators", (options.operators == Operators::AsWritten).then_some("as-written"));
        identity.dialect(&options.reading);
        identity.flag("--nested-sampling", options.nested.nested_sampling.then_some(""));
        identity.flag("--live-points", options.nested.live_points);
        identity.flag("--cycles", options.nested.cycles);
        identity.flag("-adaptation_off", options.adaptation_off.then_some(""));
        identity.flag("-adaptation_target", options.adaptation_target);
        identity
    }

    /// Sets the goal that the flags ask for, and tells whether that is a new one.
    fn update_goal(&self, session: &mut Session<Goal>, file_length: u64) -> Result<bool, Failure> {
        let (RunOptions { chain_length, until_ess, session: flags, load_state, .. }, goal) =
            (self.options, &mut session.manifest.goal);
        if !session.is_resumed {
            let text = |bytes: Vec<u8>| encoding_rs::UTF_8.decode(&bytes).0.into_owned();
            goal.loaded_state = load_state.as_deref().map(read_file).transpose()?.map(text);
        } else {
            let aim = |length: Option<u64>, ess: Option<f64>| (length.or(ess.is_none().then_some(file_length)), ess);
            let keeps_its_own = flags.resume && (*chain_length, *until_ess) == (None, None);
            if keeps_its_own
                || flags.units.unit.is_some()
                || aim(*chain_length, *until_ess) == aim(goal.chain_length, goal.until_ess)
            {
                return Ok(false);
            } else if !flags.resume {
                let cause = "this job was started with another --chain-length or --until-ess";
                return Err(Failure::Message(format!(
                    "{cause}; add --resume to go on with it, or -overwrite to start again"
                )));
            }
        }
        (goal.chain_length, goal.until_ess, goal.checked_at, goal.is_settled) =
            (*chain_length, *until_ess, None, false);
        Ok(true)
    }

    /// As in BEAST 2, `-resume` runs a finished chain for the file's length again.
    fn extend(&self, session: &mut Session<Goal>, analysis: &Analysis) -> bool {
        let (RunOptions { chain_length, until_ess, session: flags, .. }, manifest) =
            (self.options, &mut session.manifest);
        let is_plain = analysis.is_beast2 && analysis.after.is_empty() && manifest.goal.until_ess.is_none();
        let is_bare = (*chain_length, *until_ess) == (None, None) && flags.units.unit.is_none() && !flags.units.plans();
        let extends =
            is_plain && is_bare && flags.resume && manifest.is_finished && !self.options.nested.nested_sampling;
        if extends {
            let so_far = manifest.goal.chain_length.unwrap_or(analysis.chain_length);
            manifest.goal.chain_length = Some(so_far.saturating_add(analysis.chain_length));
        }
        extends
    }

    /// Lets the flags override the file, and finds one chain's start. A resumed chain then leaves it for its checkpoint.
    fn start(&self, mut analysis: Analysis, index: usize, session: &Session<Goal>) -> Result<Started, Failure> {
        let (options, manifest) = (self.options, &session.manifest);
        analysis.as_written |= options.operators == Operators::AsWritten;
        analysis.is_loaded = options.load_state.is_some();
        if analysis.is_loaded {
            analysis.unlogged = 0;
        }
        if let Some(length) = manifest.goal.chain_length {
            analysis.shorten_steps(length);
            analysis.set_chain_length(length);
        }
        if options.adaptation_off || options.adaptation_target.is_some() {
            analysis.set_acceptance_target(options.adaptation_target.filter(|_| !options.adaptation_off));
        }
        let label = if options.chains > 1 { format!("{}.", chains::name(index)) } else { String::new() };
        analysis.label(&label);
        analysis.redirect(self.folder, self.prefix(), options.overwrite || manifest.goal.has_tasks);
        if index == 0 {
            judge(&self.source, &self.spans, analysis.check_before(), &[])?;
        }
        analysis.fit_to_logs()?;

        // Runs with neighbouring seeds must share no chain.
        let seed =
            if index == 0 { manifest.seed } else { xxh3_64_with_seed(label.as_bytes(), manifest.seed as u64) as i64 };
        let (mut rng, mut first_state) = (Rng::seed_from_u64(seed as u64), 0);
        if let Some((path, text)) = options.load_state.as_ref().zip(manifest.goal.loaded_state.as_ref()) {
            let saved = load(path, text, options, &mut analysis)?;
            first_state = saved.state;
            rng = saved.rng().filter(|_| options.seed.is_none() && index == 0).unwrap_or(rng);
        } else {
            analysis.initialise(&mut rng).map_err(|error| no_start(&self.source, &self.spans, &error))?;
        }
        analysis.checkpoints.extend(requested_states(options, first_state.saturating_add(analysis.chain_length)));
        self.check_sequel(&mut analysis, first_state, index, session)?;
        let comments = vec![
            format!("Ferine v{}", env!("CARGO_PKG_VERSION")),
            format!("Generated {} [seed={seed}]", manifest.date),
            manifest.typed.clone(),
        ];
        Ok(Started { analysis, rng, first_state, comments, store: session.store.part(&chains::name(index)) })
    }

    /// Judges the tasks that follow a chain, and drops them if they do not apply.
    fn check_sequel(
        &self,
        analysis: &mut Analysis,
        first_state: u64,
        index: usize,
        session: &Session<Goal>,
    ) -> Result<(), Failure> {
        let excused = self.options.allow_improper.then_some(Level::Improper);
        let judge = |findings, excused: &[Level]| judge(&self.source, &self.spans, findings, excused);
        let is_nested = self.options.nested.nested_sampling;
        if is_nested {
            judge(analysis.check_nested(), excused.as_slice())?;
        }
        let mut findings = if is_nested { Vec::new() } else { analysis.check_after(first_state) };
        // A trial of a few states is no fault of the file.
        let is_trial =
            session.manifest.goal.chain_length.is_some() && findings.iter().any(|it| it.level == Level::TooShort);
        findings.retain(|finding| match finding.level {
            Level::Error => true,
            Level::Output => !(is_trial || session.is_resumed && session.manifest.goal.has_tasks),
            _ => !is_trial && index == 0,
        });
        judge(findings, excused.as_slice())?;
        if (is_nested || is_trial) && !std::mem::take(&mut analysis.after).is_empty() && index == 0 {
            let reason =
                if is_nested { "nested sampling takes their place" } else { "--chain-length leaves them too few rows" };
            tell(format_args!(
                "warning: the marginal-likelihood blocks after the chain are skipped, because {reason}\n"
            ));
        }
        Ok(())
    }

    fn check_goal(&self, chains: &[Started], session: &Session<Goal>) -> Result<(), Failure> {
        let (goal, units) = (&session.manifest.goal, &self.options.session.units);
        let reached = chains.iter().filter(|_| session.is_resumed).filter_map(|it| Progress::reached(&it.store)).max();
        let reached = reached.unwrap_or(0).saturating_sub(chains[0].first_state);
        let message = match goal.until_ess {
            _ if goal.chain_length.is_some_and(|length| length < reached) => {
                format!("the run has {reached} states already, and --chain-length cannot shorten it")
            }
            Some(_) if !Files::of(&[&chains[0].analysis]).has_trace() => "--until-ess needs a <log> with a file".into(),
            Some(_) if chains.len() > 1 && (units.plans() || units.unit.is_some()) => {
                "chains in separate units cannot stop together; give --chain-length instead of --until-ess".into()
            }
            _ => return Ok(()),
        };
        Err(Failure::Message(message))
    }
}

fn summarise(tasks: &[Task], is_resumed: bool, mut rng: Rng) -> Result<(), Failure> {
    Ok(tasks.iter().try_for_each(|task| tasks::summarise(task, is_resumed, &mut rng, &mut Terminal::new(0)))?)
}

/// Shows that a new job can write its files, and would destroy no unfinished one.
fn check_outputs(chains: &[Started], session: &Session<Goal>) -> Result<(), Failure> {
    let last_state = |chain: &Started| chain.first_state.saturating_add(chain.analysis.chain_length);
    let files: Vec<_> = chains.iter().flat_map(|chain| chain.analysis.chain_files(last_state(chain))).collect();
    let mut inputs = chains.iter().flat_map(|chain| &chain.analysis.inputs);
    if let Some(input) = inputs.find(|input| files.iter().any(|file| tasks::is_same_file(input, &file.path))) {
        return Err(Failure::Message(format!("{} is both an input and an output; rename the output", input.display())));
    }
    let logs = chains.iter().flat_map(|chain| chain.analysis.log_files());
    session.check_displacing(files.first().map(|file| &*file.path), logs)?;
    Ok(check_destinations(&files)?)
}

fn requested_states(options: &RunOptions, last_state: u64) -> Option<Checkpoints> {
    let file = options.save_state.clone().map(StateFile::Fixed).or(options.save_stem.clone().map(StateFile::Numbered));
    match (options.save_every, options.save_at) {
        (None, None) => Some(Checkpoints { every: None, at: Some(last_state), file: file? }),
        (every, at) => Some(Checkpoints { every, at, file: file.unwrap_or(StateFile::Numbered("beast_state".into())) }),
    }
}

fn load(path: &Path, text: &str, options: &RunOptions, analysis: &mut Analysis) -> Result<SavedState, Failure> {
    let refusal = |cause: &dyn std::fmt::Display| Failure::Message(format!("cannot load {}: {cause}", path.display()));
    let saved: SavedState = match text.contains(beast2::STATE_ROOT) {
        true => beast2::saved_state(text, analysis).map_err(|error| refusal(&error))?,
        false => text.parse().map_err(|error| refusal(&error))?,
    };
    for name in state::restore(analysis, &saved).map_err(|error| refusal(&error))? {
        tell(format_args!("warning: `{name}` is fixed, and takes its value from {} instead\n", path.display()));
    }
    start::check(&mut analysis.model).map_err(|error| refusal(&error))?;
    let joint = analysis.model.log_posterior();
    let agrees = (joint - saved.joint).abs() <= options.threshold.unwrap_or(DENSITY_TOLERANCE * (1.0 + joint.abs()));
    if !agrees && !saved.joint.is_nan() && !options.force_resume {
        return Err(refusal(&format_args!(
            "it was saved with the log density {}, and this model gives {joint}; use -force_resume to load it anyway",
            saved.joint
        )));
    }
    Ok(saved)
}
