//! One attempt at an execution, in a fresh child process.

mod backlog;
mod code;
mod command;
mod early_exit;
mod ending;
mod gang;
mod output;
mod prepare;
mod reports;
mod saved;
mod sources;
mod supervisor;
mod traceback;
#[cfg(feature = "models")]
pub mod trainer;
mod training;
mod unsent_log;
mod uploader;

use tokio_util::sync::CancellationToken;
use tracing::info;
use tuner_core::FailureKind;
use tuner_core::work::{Assignment, Report};
use tuner_proto::Error;

use self::ending::Ending;
use self::gang::Gang;
use self::supervisor::Finals;
pub use self::training::Obstacle;
use self::training::{Trained, Training};
use self::uploader::Uploader;
use crate::outbox::PendingResult;
use crate::slot::Slot;

/// Trains until the child is gone, and gives what is left to tell the oracle, unless it has refused the lease.
pub async fn run(slot: &Slot, assignment: &Assignment) -> Result<(PendingResult, Option<Obstacle>), Error> {
    let adjusted = slot.settings.stand_in.as_ref().map(|stand_in| stand_in.adjust(assignment));
    let assignment = adjusted.as_ref().unwrap_or(assignment);
    let (uploader, gang) = (&Uploader::new(&slot.link, assignment), &Gang::new(slot, assignment));
    let lease_lost = &CancellationToken::new();
    let mut training = std::pin::pin!(async {
        let trained = gang.during(Training { slot, assignment, uploader, gang, lease_lost }.run()).await;
        Trained { ending: gang.conclude(trained.ending, uploader).await, ..trained }
    });
    let Trained { mut ending, finals, shared_gpu, obstacle } = tokio::select! {
        trained = &mut training => trained,
        refusal = uploader.run() => {
            lease_lost.cancel();
            // The slot is not free until the child is gone.
            training.await;
            return Err(refusal);
        }
    };
    // With its checkpoints, the next attempt goes on from the last step that was saved, and not the last that was sent.
    let mut result = uploader.take_unsent();
    let Finals { metrics, model, after_pause, warnings, unclear, .. } = finals;
    result.files.extend(after_pause);
    // The oracle shows them to the user, once for the whole study.
    warnings.iter().for_each(|warning| info!("warning: {warning}"));
    // A pause would rest on the doubtful number.
    if unclear.is_some() && ending == Ending::Paused {
        ending = Ending::Finished;
    }
    match ending {
        Ending::Finished => {
            if uploader.stopped().is_cancelled() || unclear.is_some() || assignment.study.keep_models == 0 {
                result.files.clear();
            } else if let Some(model) = model {
                result.files = vec![model];
            }
            result.report = Some(Report { metrics, warnings, unclear, ..Report::default() });
        }
        Ending::Failed(mut failure) => {
            // That of a gang names each member's host.
            if failure.kind == FailureKind::Setup && assignment.gang.is_none() {
                failure.message += &format!(" (on {})", slot.request.worker.host);
                result.files.clear();
            }
            result.report = Some(Report { warnings, shared_gpu, ..failure.into() });
        }
        Ending::Paused => {
            info!("pausing at a rung");
            result.has_paused = true;
            result.report = (!warnings.is_empty()).then(|| Report { warnings, ..Report::default() });
        }
        Ending::HandedBack | Ending::Unfit(_) => info!("handing the attempt back"),
    }
    Ok((result, obstacle))
}

/// Runs the command as a member of a gang other than the first. It has nothing to keep, and so no use for the outbox.
pub async fn follow(slot: &Slot, assignment: &Assignment, out_of_time: impl Future<Output = ()>) -> Option<Obstacle> {
    let adjusted = slot.settings.stand_in.as_ref().map(|stand_in| stand_in.adjust(assignment));
    let assignment = adjusted.as_ref().unwrap_or(assignment);
    let (uploader, gang) = (&Uploader::new(&slot.link, assignment), &Gang::new(slot, assignment));
    let training = Training { slot, assignment, uploader, gang, lease_lost: &CancellationToken::new() };
    let Trained { ending, obstacle, .. } = gang.during(training.run()).await;
    tokio::select! {
        () = gang.report(&ending, uploader) => {}
        () = out_of_time => {}
    }
    obstacle
}
