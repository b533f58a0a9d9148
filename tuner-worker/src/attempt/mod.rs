//! One attempt at an execution, in a fresh child process.

mod backlog;
mod command;
mod courier;
mod ledger;
mod output;
mod supervisor;
pub mod trainer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use humantime::format_duration;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use tuner_core::spec::{Program, StudySpec};
use tuner_core::work::{Assignment, Report, Resume, SnapshotKind};
use tuner_core::{Failure, FailureKind, Progress};
use tuner_proto::Error;

use self::command::Reports;
use self::courier::Courier;
pub use self::courier::keep_alive;
use self::supervisor::{Interruption, Listener, supervise};
use self::trainer::Events;
use crate::outbox::{Parcel, Saved};
use crate::process::{Ended, Exit};
use crate::room::Shortage;
use crate::slot::Slot;

/// Slurm and systemd signal every process of a job, and may reach the child before the worker.
const SIGNAL_SKEW: Duration = Duration::from_secs(1);

/// The last words of Rust's allocator, Python, PyTorch, TensorFlow and JAX.
const OUT_OF_MEMORY: [&str; 5] =
    ["memory allocation of", "MemoryError", "out of memory", "ResourceExhaustedError", "RESOURCE_EXHAUSTED"];

/// An attempt with all that its child needs on this disk.
struct Prepared<'a> {
    slot: &'a Slot,
    assignment: &'a Assignment,
    /// With this node's paths to its data.
    study: StudySpec,
    folder: PathBuf,
    resume: Option<Saved>,
    progress: Progress,
}

/// What a child said of its own end.
enum Told {
    /// With the model, if there is one.
    Result(Report, Option<Saved>),
    Interrupted,
    /// It has reached the step at which the scheduler pauses it.
    Paused,
}

/// Trains until the child is gone, and gives what is left to tell the oracle, unless it has refused the lease.
/// An attempt that failed for lack of room on this disk is handed back, since the trial is not to blame.
pub async fn run(slot: &Slot, assignment: &Assignment) -> Result<(Parcel, Option<Shortage>), Error> {
    let (courier, disowned) = (Courier::default(), CancellationToken::new());
    let told = {
        let mut training = std::pin::pin!(train(slot, assignment, &courier, &disowned));
        tokio::select! {
            told = &mut training => told,
            refusal = courier.run(&slot.site.link, assignment) => {
                disowned.cancel();
                // The slot is not free until the child is gone.
                let _ = training.await;
                return Err(refusal);
            }
        }
    };
    let told =
        told.unwrap_or_else(|error| Told::Result(Failure::new(FailureKind::Setup, format!("{error:#}")).into(), None));
    let mut shortage = None;
    let (mut report, model) = match told {
        Told::Result(report, model) => {
            if let Some(Failure { message, .. }) = &report.failure {
                warn!("{message}");
                shortage = Shortage::behind(message, slot.folder.path());
                shortage.iter().for_each(|shortage| courier.log(&format!("tuner: {message}\ntuner: {shortage}")));
            }
            (shortage.is_none().then_some(report), model)
        }
        Told::Interrupted => {
            info!("handing the attempt back");
            (None, None)
        }
        Told::Paused => {
            info!("pausing at a rung");
            // The oracle's own ruling overrides this. Without one, a hand-back could repeat for ever.
            (Some(Failure::new(FailureKind::Crash, "it paused at a step where the scheduler did not").into()), None)
        }
    };
    let is_pruned = courier.stopped().is_cancelled();
    let backlog = courier.into_backlog();
    let log = backlog.next_log();
    let (steps, checkpoints) = backlog.into_rest();
    let files = match report.as_mut().map(|report| &mut report.failure) {
        Some(None) if is_pruned || assignment.study.keep_models == 0 => Vec::new(),
        Some(None) => model.map_or(checkpoints, |model| vec![model]),
        Some(Some(Failure { kind: FailureKind::Setup, message })) => {
            *message += &format!(" (on {})", slot.request.worker.host);
            Vec::new()
        }
        // The next attempt goes on from the last step that was saved, and not just the last that was sent.
        Some(Some(_)) | None => checkpoints,
    };
    Ok((Parcel { lease: assignment.lease.clone(), steps, log, files, report }, shortage))
}

async fn train(slot: &Slot, assignment: &Assignment, courier: &Courier, disowned: &CancellationToken) -> Result<Told> {
    let mut interruption = std::pin::pin!(async {
        tokio::select! {
            () = disowned.cancelled() => Interruption::Disowned,
            () = courier.stopped().cancelled() => Interruption::Decision,
            () = slot.shutdown.cancelled() => Interruption::Shutdown,
        }
    });
    let prepared = tokio::select! {
        biased;
        _ = &mut interruption => return Ok(Told::Interrupted),
        prepared = prepare(slot, assignment) => prepared?,
    };
    let train = prepared.study.train.as_ref().context("the study has no `train`")?;
    let (mut child, mut listener, name): (_, Box<dyn Listener>, _) = match &train.program {
        Program::Model(_) => {
            (trainer::command(&prepared)?, Box::new(Events::new(&prepared, courier)), "the training process".to_owned())
        }
        Program::Command(spec) => {
            // The oracle has been told as much, but a worker takes nobody's word for this.
            ensure!(slot.site.commands.allow(spec), "this worker is not allowed to run that command");
            let name = format!("`{}`", spec.words.first().map_or("", String::as_str));
            (command::command(&prepared, spec)?, Box::new(Reports::new(&prepared, courier)), name)
        }
    };
    child.env("CUDA_VISIBLE_DEVICES", slot.device.visible()).env("TUNER_ATTEMPT", assignment.attempt.to_string());
    let watched = supervise(child, slot.folder.mark(), train, &mut *listener, || courier.steps_so_far(), interruption);
    let (Ended { exit, was_signalled }, mut cause) = watched.await.context("cannot start a child")?;

    let was_told_to_end = was_signalled || exit.is_by_request();
    if cause.is_none() && was_told_to_end && timeout(SIGNAL_SKEW, slot.shutdown.cancelled()).await.is_ok() {
        cause = Some(Interruption::Shutdown);
    }
    let has_finished = matches!((&cause, &exit), (Some(Interruption::Decision), _) | (None, Exit::Code(0)));
    let (told, tail) = listener.conclude(has_finished);
    let (kind, what) = match (told, cause) {
        (Some(result @ Told::Result(..)), _) => return Ok(result),
        (_, Some(Interruption::Shutdown | Interruption::Disowned)) => return Ok(Told::Interrupted),
        (Some(Told::Paused), _) => return Ok(Told::Paused),
        (_, Some(Interruption::Decision)) => return Ok(Told::Result(Report::default(), None)),
        (_, Some(Interruption::Timeout(limit))) => {
            (FailureKind::TimeLimit, format!("ran past its `timeout` of {}", format_duration(limit)))
        }
        (_, Some(Interruption::Stall(limit))) => (
            FailureKind::TimeLimit,
            format!("showed no progress for its `stall_timeout` of {}", format_duration(limit)),
        ),
        (Some(Told::Interrupted), None) => (FailureKind::Crash, "was told to end, but not by the worker".to_owned()),
        (None, None) => (kind_of(&exit, &tail), exit.to_string()),
    };
    let message =
        if tail.is_empty() { format!("{name} {what}") } else { format!("{name} {what}. Its last output:\n{tail}") };
    Ok(Told::Result(Failure::new(kind, message).into(), None))
}

async fn prepare<'a>(slot: &'a Slot, assignment: &'a Assignment) -> Result<Prepared<'a>> {
    let folder = slot.folder.new_attempt().context("cannot make a folder for the attempt")?;
    let mut study = (*assignment.study).clone();
    if let Some(train) = &mut study.train {
        slot.site.data.provide(train, &slot.site.link, &folder.join("download")).await?;
    }
    let (resume, progress) = fetch_checkpoint(slot, assignment, &folder.join("resume")).await?.unzip();
    Ok(Prepared { slot, assignment, study, folder, resume, progress: progress.unwrap_or_default() })
}

/// Fetches the latest checkpoint that is sound.
async fn fetch_checkpoint(
    slot: &Slot,
    assignment: &Assignment,
    folder: &Path,
) -> Result<Option<(Saved, Progress)>, Error> {
    let (link, mut candidate) = (&slot.site.link, assignment.resume.clone());
    while let Some(Resume { checkpoint: snapshot, progress }) = candidate {
        let step = snapshot.step;
        match link.persist(|client| client.download(&snapshot.artifact, folder)).await {
            Err(Error::Damaged(cause)) => {
                warn!("the checkpoint of step {step} is damaged, so training goes back to an earlier state: {cause}");
                candidate = link.persist(|client| client.discard_checkpoint(&assignment.lease, step)).await?;
            }
            path => {
                info!("resuming after step {step}");
                return Ok(Some((Saved { kind: SnapshotKind::Checkpoint, step, path: path? }, progress)));
            }
        }
    }
    Ok(None)
}

fn kind_of(exit: &Exit, output: &str) -> FailureKind {
    match exit {
        Exit::OutOfMemory => FailureKind::OutOfMemory,
        Exit::Unstarted(_) => FailureKind::Setup,
        _ if OUT_OF_MEMORY.iter().any(|words| output.contains(words)) => FailureKind::OutOfMemory,
        _ => FailureKind::Crash,
    }
}
