//! BEAST's flags for loading and saving state files.

use std::path::Path;

use super::{Failure, options::RunOptions, tell};
use crate::{
    input::beast2,
    run::{
        Analysis, Checkpoints, StateFile,
        state::{self, SavedState},
    },
    sampler::start,
};

/// BEAST's quantiles are approximate, so its log densities differ from exact ones by up to this share.
const DENSITY_TOLERANCE: f64 = 1e-6;

/// The state files that the flags ask for, of a chain that ends at `last_state`.
pub fn requested(options: &RunOptions, last_state: u64) -> Option<Checkpoints> {
    let file = options.save_state.clone().map(StateFile::Fixed).or(options.save_stem.clone().map(StateFile::Numbered));
    match (options.save_every, options.save_at) {
        (None, None) => Some(Checkpoints { every: None, at: Some(last_state), file: file? }),
        (every, at) => Some(Checkpoints { every, at, file: file.unwrap_or(StateFile::Numbered("beast_state".into())) }),
    }
}

/// Puts the state whose text was read from `path` into an analysis.
pub fn load(path: &Path, text: &str, options: &RunOptions, analysis: &mut Analysis) -> Result<SavedState, Failure> {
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
