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
    chains::{self, Started},
    console::Terminal,
    goal::Goal,
    options::{Operators, RunOptions},
    session::{Identity, Request, Session},
    states, tell, units,
};
use crate::{
    input::{Source, Span},
    model::TermId,
    run::{
        Analysis, check_destinations, is_same_file,
        tasks::{self, Level, Share, Task},
    },
    sampler::Rng,
};

/// A file that has been read, with the flags for it.
struct Launch<'a> {
    source: Source,
    /// The other files that it names, each with its content.
    inputs: Vec<(PathBuf, Vec<u8>)>,
    spans: HashMap<TermId, Span>,
    options: &'a RunOptions,
}

/// Runs the analysis in `source`, which was read from `folder`. `typed` is the command line, for the logs.
pub fn run(source: Source, folder: Option<&Path>, mut options: RunOptions, typed: &str) -> Result<(), Failure> {
    options.threads.install(|| {
        if options.seed.is_none() && source.text.contains("$(seed)") {
            if options.session.resume || options.session.units.are_used() {
                return Err(Failure::Message(format!("{} names its files by the seed; give -seed", source.name)));
            }
            options.seed = Some(jiff::Timestamp::now().as_millisecond());
        }
        let folder = folder.filter(|_| options.working).unwrap_or(Path::new(""));
        let source = define(Source { folder: folder.into(), ..source }, &options.reading, options.seed)?;
        let (analysis, spans) = read(&source, &options.reading)?;
        if let Some(points) = analysis.live_points {
            let wants_chain = options.sets_goal();
            options.nested.take_from_file(points, wants_chain);
        }
        if analysis.is_beast2 {
            for parent in analysis.all_log_files().filter_map(|log| log.path.parent()).map(|parent| folder.join(parent))
            {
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
    Launch { source, inputs, spans, options }.run(analysis, typed)
}

impl Launch<'_> {
    fn run(self, mut analysis: Analysis, typed: &str) -> Result<(), Failure> {
        let options = self.options;
        if analysis.lacks_chain {
            if options.nested.nested_sampling {
                let message = format!("{} has no <mcmc>, whose model nested sampling needs", self.source.name);
                return Err(Failure::Message(message));
            }
            analysis.redirect(&self.source.folder, self.options.prefix(), options.overwrite);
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
        let is_new_goal = session.aim(options, &analysis)?;
        let analyses = vec![analysis; usize::from(options.chains)].into_iter().enumerate();
        let mut chains = analyses.map(|(index, it)| self.start(it, index, &session)).collect::<Result<Vec<_>, _>>()?;
        chains::check_goal(&chains, &session, &options.session.units)?;
        if options.session.units.concludes() {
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

    /// It goes by the first log, so that runs which share their outputs share it too.
    fn checkpoint_folder(&self, analysis: &Analysis) -> Option<PathBuf> {
        let first = analysis.all_log_files().map(|log| log.path.clone()).find(|path| path.is_file() || !path.exists());
        let first = first.or(tasks::first_path(&analysis.after, &Default::default()).map(|_| "ferine.log".into()))?;
        let kind = if self.options.chains > 1 { ".chains" } else { "" };
        let name = format!("{}{}{kind}.checkpoint", self.options.prefix(), first.file_stem()?.to_string_lossy());
        Some(self.source.folder.join(first.with_file_name(name)))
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
        let label = options.label(index);
        analysis.label(&label);
        analysis.redirect(&self.source.folder, self.options.prefix(), options.overwrite || manifest.goal.has_tasks);
        if index == 0 {
            judge(&self.source, &self.spans, analysis.check_before(), &[])?;
        }
        analysis.fit_to_logs()?;

        // Runs with neighbouring seeds must share no chain.
        let seed =
            if index == 0 { manifest.seed } else { xxh3_64_with_seed(label.as_bytes(), manifest.seed as u64) as i64 };
        let (mut rng, mut first_state) = (Rng::seed_from_u64(seed as u64), 0);
        if let Some((path, text)) = options.load_state.as_ref().zip(manifest.goal.loaded_state.as_ref()) {
            let saved = states::load(path, text, options, &mut analysis)?;
            first_state = saved.state;
            rng = saved.rng().filter(|_| options.seed.is_none() && index == 0).unwrap_or(rng);
        } else {
            analysis.initialise(&mut rng).map_err(|error| no_start(&self.source, &self.spans, &error))?;
        }
        analysis.checkpoints.extend(states::requested(options, first_state.saturating_add(analysis.chain_length)));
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
}

fn summarise(tasks: &[Task], is_resumed: bool, mut rng: Rng) -> Result<(), Failure> {
    Ok(tasks.iter().try_for_each(|task| tasks::summarise(task, is_resumed, &mut rng, &mut Terminal::new()))?)
}

/// Shows that a new job can write its files, and would destroy no unfinished one.
fn check_outputs(chains: &[Started], session: &Session<Goal>) -> Result<(), Failure> {
    let last_state = |chain: &Started| chain.first_state.saturating_add(chain.analysis.chain_length);
    let files: Vec<_> = chains.iter().flat_map(|chain| chain.analysis.chain_files(last_state(chain))).collect();
    let mut inputs = chains.iter().flat_map(|chain| &chain.analysis.inputs);
    if let Some(input) = inputs.find(|input| files.iter().any(|file| is_same_file(input, &file.path))) {
        return Err(Failure::Message(format!("{} is both an input and an output; rename the output", input.display())));
    }
    let logs = chains.iter().flat_map(|chain| chain.analysis.log_files());
    session.check_displacing(files.first().map(|file| &*file.path), logs)?;
    Ok(check_destinations(&files)?)
}
