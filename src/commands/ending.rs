//! What a study's end means to a command that has followed it.

use anyhow::{Result, bail};
use tuner_core::{Overview, StudyState};

use crate::output::hints::Hints;

pub fn has_ended(study: &Overview) -> bool {
    matches!(study.status.state, StudyState::Finished | StudyState::Halted)
}

/// The command's exit status, for a study that has ended.
pub fn exit_status(Overview { spec, status, best, .. }: &Overview, hints: &Hints) -> Result<()> {
    match status.state {
        StudyState::Halted => bail!("the study halted: {}", status.reason.as_deref().unwrap_or_default()),
        _ if best.is_none() => bail!("no trial completed; {} shows why", hints.about("trials", &spec.name)),
        _ => Ok(()),
    }
}
