//! One attempt at an execution, in a fresh child process.

mod courier;
mod output;
mod supervisor;

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use humantime::format_duration;
use tokio::time::timeout;
use tuner_core::work::{Assignment, Report, Step};
use tuner_core::{Failure, FailureKind};
use tuner_train::child::{Event, Job};

use self::courier::Courier;
use self::output::{Lines, Tail};
pub use self::supervisor::GRACE;
use self::supervisor::{Interruption, Listener, supervise};
use crate::outbox::Parcel;
use crate::process::{self, Exit};
use crate::slot::Slot;

pub const TRAINER_NAME: &str = "tuner-train";
/// The first argument, which makes a program train the job in the file that follows.
pub const TRAINER_ROLE: &str = "--role=trainer";

/// Slurm and systemd signal every process of a job, and may reach the child before the worker.
const SIGNAL_SKEW: Duration = Duration::from_secs(1);

/// What is left to do once an attempt's child is gone.
#[derive(Debug)]
pub enum Sequel {
    Deliver(Parcel),
    HandBack,
    /// The lease was refused, for this reason.
    Forget(tuner_proto::Error),
}

pub async fn run(slot: &Slot, assignment: &Assignment) -> Sequel {
    let courier = Courier::default();
    let report = match train(slot, assignment, &courier).await {
        Ok(Ok(report)) => report,
        Ok(Err(sequel)) => return sequel,
        Err(error) => failed(FailureKind::Setup, format!("{error:#}")),
    };
    Sequel::Deliver(Parcel { lease: assignment.lease.clone(), steps: courier.into_unsent(), report })
}

async fn train(slot: &Slot, assignment: &Assignment, courier: &Courier) -> anyhow::Result<Result<Report, Sequel>> {
    let train = assignment.study.train.as_ref().context("the study has no `train`")?;
    let folder = slot.folder.clear_attempt().await.context("cannot remove the files of the last attempt")?;
    let job_file = folder.join("job.json");
    write_job(&job_file, slot, assignment).with_context(|| format!("cannot write {}", job_file.display()))?;

    let mut command = process::command(process::THIS_PROGRAM);
    command.arg(TRAINER_ROLE).arg(job_file);
    command.env("CUDA_VISIBLE_DEVICES", slot.device.visible());
    command.env("RAYON_NUM_THREADS", slot.threads.to_string()).env_remove("CANDLE_NUM_THREADS");
    let interruption = async {
        tokio::select! {
            refusal = courier.run(&slot.link, assignment) => Interruption::Disowned(refusal),
            () = courier.called_off() => Interruption::Decision,
            () = slot.shutdown.cancelled() => Interruption::Shutdown,
        }
    };
    let mut events = Events { courier, lines: Lines::default(), stderr: Tail::default(), report: None };
    let (exit, cause) = supervise(command, train, &mut events, interruption).await.context("cannot start a child")?;

    let tail = events.stderr.text();
    let fail = |kind, what: String| {
        Ok(failed(kind, if tail.is_empty() { what } else { format!("{what}. Its last output:\n{tail}") }))
    };
    Ok(match (events.report, cause) {
        (_, Some(Interruption::Disowned(refusal))) => Err(Sequel::Forget(refusal)),
        (Some(report), _) => Ok(report),
        (None, Some(Interruption::Shutdown)) => Err(Sequel::HandBack),
        (None, Some(Interruption::Decision)) => Ok(Report::default()),
        (None, Some(Interruption::Timeout(limit))) => {
            fail(FailureKind::TimeLimit, format!("training ran past its `timeout` of {}", format_duration(limit)))
        }
        (None, Some(Interruption::Stall(limit))) => fail(
            FailureKind::TimeLimit,
            format!("training showed no progress for its `stall_timeout` of {}", format_duration(limit)),
        ),
        (None, None) if exit.is_by_request() && timeout(SIGNAL_SKEW, slot.shutdown.cancelled()).await.is_ok() => {
            Err(Sequel::HandBack)
        }
        (None, None) => fail(kind_of(&exit, &tail), format!("the training process {exit}")),
    })
}

fn write_job(file: &Path, slot: &Slot, assignment: &Assignment) -> anyhow::Result<()> {
    let job = Job {
        study: (*assignment.study).clone(),
        params: assignment.params.clone(),
        seed: assignment.seed,
        gpu: slot.device.is_gpu(),
    };
    file.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(std::fs::write(file, serde_json::to_vec(&job)?)?)
}

fn failed(kind: FailureKind, message: String) -> Report {
    Report { failure: Some(Failure::new(kind, message)), ..Report::default() }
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

/// Reads the events of a [`tuner_train::Trainable`]'s child.
struct Events<'a> {
    courier: &'a Courier,
    lines: Lines,
    stderr: Tail,
    report: Option<Report>,
}

impl Listener for Events<'_> {
    fn stdout(&mut self, bytes: &[u8]) {
        self.lines.feed(bytes, |line| match serde_json::from_slice(line) {
            Ok(Event::Step { step, metrics }) => self.courier.push(Step { step: Some(step), metrics }),
            Ok(Event::Finished { metrics }) => self.report = Some(Report { metrics, failure: None }),
            Ok(Event::Failed(failure)) => self.report = Some(Report { failure: Some(failure), ..Report::default() }),
            // A user's `main` may print before it hands over.
            Err(_) => self.stderr.feed(line),
        });
    }

    fn stderr(&mut self, bytes: &[u8]) {
        self.stderr.feed(bytes);
    }
}
