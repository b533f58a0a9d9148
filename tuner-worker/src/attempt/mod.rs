//! One attempt at an execution, in a fresh child process.

mod courier;
mod output;
mod supervisor;
pub mod trainer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use humantime::format_duration;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use tuner_core::spec::StudySpec;
use tuner_core::work::{Assignment, Report, SnapshotKind};
use tuner_core::{Failure, FailureKind};
use tuner_proto::Error;

use self::courier::Courier;
pub use self::courier::keep_alive;
use self::supervisor::{Interruption, supervise};
use crate::outbox::{Parcel, Saved};
use crate::process::Exit;
use crate::slot::Slot;

/// Slurm and systemd signal every process of a job, and may reach the child before the worker.
const SIGNAL_SKEW: Duration = Duration::from_secs(1);

/// An attempt with all that its child needs on this disk.
struct Prepared<'a> {
    slot: &'a Slot,
    assignment: &'a Assignment,
    /// With this node's paths to its data.
    study: StudySpec,
    folder: PathBuf,
    resume: Option<Saved>,
}

/// What a child said of its own end.
enum Told {
    /// With the model, if there is one.
    Result(Report, Option<Saved>),
    Interrupted,
}

/// Trains until the child is gone, and gives what is left to tell the oracle, unless it has refused the lease.
pub async fn run(slot: &Slot, assignment: &Assignment) -> Result<Parcel, Error> {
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
    let (mut report, model) = match told {
        Ok(Told::Result(report, model)) => (Some(report), model),
        Ok(Told::Interrupted) => (None, None),
        Err(error) => match error.downcast() {
            Ok(refusal @ (Error::Superseded(_) | Error::NotFound(_))) => return Err(refusal),
            Ok(error) => (Some(Failure::new(FailureKind::Setup, error.to_string()).into()), None),
            Err(error) => (Some(Failure::new(FailureKind::Setup, format!("{error:#}")).into()), None),
        },
    };
    let mut backlog = courier.into_backlog();
    let file = match report.as_mut().map(|report| &mut report.failure) {
        Some(None) => model.filter(|_| assignment.study.keep_models > 0),
        Some(Some(Failure { kind: FailureKind::Setup, message })) => {
            *message += &format!(" (on {})", slot.request.worker.host);
            None
        }
        // The next attempt goes on from the last step that was saved, and not just the last that was sent.
        Some(Some(_)) | None => backlog.latest_checkpoint(),
    };
    Ok(Parcel {
        lease: assignment.lease.clone(),
        steps: backlog.steps.into(),
        files: file.into_iter().collect(),
        report,
    })
}

async fn train(slot: &Slot, assignment: &Assignment, courier: &Courier, disowned: &CancellationToken) -> Result<Told> {
    let mut interruption = std::pin::pin!(async {
        tokio::select! {
            () = disowned.cancelled() => Interruption::Disowned,
            () = courier.called_off() => Interruption::Decision,
            () = slot.shutdown.cancelled() => Interruption::Shutdown,
        }
    });
    let prepared = tokio::select! {
        biased;
        _ = &mut interruption => return Ok(Told::Interrupted),
        prepared = prepare(slot, assignment) => prepared?,
    };
    let limits = prepared.study.train.as_ref().context("the study has no `train`")?;
    let mut command =
        trainer::command(&prepared).with_context(|| format!("cannot write in {}", prepared.folder.display()))?;
    command.env("CUDA_VISIBLE_DEVICES", slot.device.visible());
    let mut events = trainer::Events::new(courier);
    let (exit, cause) = supervise(command, limits, &mut events, interruption).await.context("cannot start a child")?;

    let tail = events.stderr.text();
    let fail = |kind, what: String| {
        let message = if tail.is_empty() { what } else { format!("{what}. Its last output:\n{tail}") };
        Told::Result(Failure::new(kind, message).into(), None)
    };
    Ok(match (events.told, cause) {
        (Some(result @ Told::Result(..)), _) => result,
        (_, Some(Interruption::Shutdown | Interruption::Disowned)) => Told::Interrupted,
        (_, Some(Interruption::Decision)) => Told::Result(Report::default(), None),
        (_, Some(Interruption::Timeout(limit))) => {
            fail(FailureKind::TimeLimit, format!("training ran past its `timeout` of {}", format_duration(limit)))
        }
        (_, Some(Interruption::Stall(limit))) => fail(
            FailureKind::TimeLimit,
            format!("training showed no progress for its `stall_timeout` of {}", format_duration(limit)),
        ),
        (told, None) => match told.is_some() || exit.is_by_request() {
            true if timeout(SIGNAL_SKEW, slot.shutdown.cancelled()).await.is_ok() => Told::Interrupted,
            true => fail(FailureKind::Crash, "something other than the worker told the training process to end".into()),
            false => fail(kind_of(&exit, &tail), format!("the training process {exit}")),
        },
    })
}

async fn prepare<'a>(slot: &'a Slot, assignment: &'a Assignment) -> Result<Prepared<'a>> {
    let folder = slot.folder.new_attempt().await.context("cannot make a folder for the attempt")?;
    let mut study = (*assignment.study).clone();
    if let Some(train) = &mut study.train {
        slot.site.data.provide(train, &slot.site.link, &folder.join("download")).await?;
    }
    let resume = fetch_checkpoint(slot, assignment, &folder.join("resume")).await?;
    Ok(Prepared { slot, assignment, study, folder, resume })
}

/// Fetches the latest checkpoint that is sound.
async fn fetch_checkpoint(slot: &Slot, assignment: &Assignment, folder: &Path) -> Result<Option<Saved>, Error> {
    let (link, mut candidate) = (&slot.site.link, assignment.resume.clone());
    while let Some(snapshot) = candidate {
        let step = snapshot.step;
        match link.persist(|client| client.download(&snapshot.artifact, folder)).await {
            Err(Error::Damaged(cause)) => {
                warn!("the checkpoint of step {step} is damaged, so training goes back to an earlier state: {cause}");
                candidate = link.persist(|client| client.discard_checkpoint(&assignment.lease, step)).await?;
            }
            path => {
                info!("resuming after step {step}");
                return Ok(Some(Saved { kind: SnapshotKind::Checkpoint, step, path: path? }));
            }
        }
    }
    Ok(None)
}

fn kind_of(exit: &Exit, output: &str) -> FailureKind {
    match exit {
        Exit::OutOfMemory => FailureKind::OutOfMemory,
        Exit::Unstarted(_) => FailureKind::Setup,
        // This is all that Rust's allocator says before it aborts.
        _ if output.contains("memory allocation of") => FailureKind::OutOfMemory,
        _ => FailureKind::Crash,
    }
}
