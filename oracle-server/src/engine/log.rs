//! The oracle's log of what happens to studies.

use tracing::{debug, info, warn};
use tuner_core::lifecycle::{Attempt, Change, Outcome, Study};
use tuner_core::{ExecutionId, StudyState};

pub(super) fn change(study: &str, change: &Change) {
    match change {
        Change::Trial { after, .. } if after.state.has_ended() => {
            info!(study, trial = after.number, score = after.score, "trial {}", after.state);
        }
        Change::Trial { .. } | Change::Restarted(_) | Change::Marked(_) | Change::MarksCleared(_) => {}
        Change::Started(attempt) => {
            let ExecutionId { trial, execution } = attempt.id.execution;
            debug!(study, trial, execution, attempt = attempt.id.number, worker = attempt.worker.id, "attempt started");
        }
        Change::Ended(Attempt { id, .. }, outcome) => {
            let (ExecutionId { trial, execution }, attempt) = (id.execution, id.number);
            match outcome {
                Outcome::Completed | Outcome::Paused | Outcome::Pruned => {
                    debug!(study, trial, execution, attempt, ?outcome, "attempt ended")
                }
                Outcome::HandedBack => info!(study, trial, execution, attempt, "attempt handed back"),
                Outcome::Lost => warn!(study, trial, execution, attempt, "worker lost"),
                Outcome::Failed(failure) => {
                    let (kind, cause) = (failure.kind.as_str(), failure.message.as_str());
                    warn!(study, trial, execution, attempt, kind, cause, "attempt failed");
                }
            }
        }
    }
}

pub(super) fn status(study: &Study) {
    let (status, study) = (study.status(), study.spec().name.as_str());
    match status.state {
        StudyState::Running | StudyState::Paused => {}
        StudyState::Finished => info!(study, reason = status.reason, "study finished"),
        StudyState::Halted => warn!(study, reason = status.reason, "study halted"),
    }
}
