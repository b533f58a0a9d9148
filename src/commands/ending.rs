//! What a study's end means to a command that has followed it.

use anyhow::{Result, bail};
use tuner_core::command_hints::Hints;
use tuner_core::{Overview, StudyState};

pub fn has_ended(study: &Overview) -> bool {
    matches!(study.status.state, StudyState::Finished | StudyState::Halted)
}

/// The command's exit status, for a study that has ended.
pub fn exit_status(study: &Overview, hints: &Hints) -> Result<()> {
    let Overview { spec, status, best, .. } = study;
    // Without it, a study whose budget went to failures would train nothing more.
    let retry = match status.tally.failed {
        0 => String::new(),
        _ => format!("\nOnce the cause is mended, {} reopens the failed trials", hints.about("retry", &spec.name)),
    };
    match status.state {
        StudyState::Halted => bail!("the study halted: {}{retry}", status.reason.as_deref().unwrap_or_default()),
        _ if best.is_some() => Ok(()),
        _ if status.tally.completed == 0 => {
            bail!("no trial completed; {} shows why{retry}", hints.about("trials", &spec.name))
        }
        _ => bail!("{}; {} shows why", study.why_no_best(), hints.about("trials", &spec.name)),
    }
}
