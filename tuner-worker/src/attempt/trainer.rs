//! The child that trains a [`tuner_train::Trainable`]: this program, run again.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tokio::process::Command;
use tuner_core::work::Step;
use tuner_train::Models;
use tuner_train::child::{Event, Job};

use super::ending::Ending;
use super::prepare::Prepared;
use super::supervisor::{Finals, Listener};
use super::uploader::Uploader;
use crate::outbox::LocalSnapshot;
use crate::process::{self, Piped, keeper};
use crate::slot::Slot;

/// The first argument, which makes a program train the job in a file. That follows, or is named on stdin.
pub const ROLE: &str = "--role=trainer";

pub fn main(models: &Models, job_file: Option<OsString>) -> ExitCode {
    let _ = rustix::thread::set_name(c"tuner-train");
    match job_file.map_or_else(wait_for_job, |file| Ok(file.into())) {
        Ok(file) => tuner_train::child::run(models, &file),
        Err(error) => {
            eprintln!("cannot read the worker's request: {error}");
            ExitCode::FAILURE
        }
    }
}

fn wait_for_job() -> io::Result<PathBuf> {
    let request = io::stdin().lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(serde_json::from_str(&request)?)
}

/// Writes the job, and gives what hands it to a child.
pub(super) fn start<'a>(prepared: &'a Prepared<'_>) -> Result<impl Future<Output = io::Result<Piped>> + 'a> {
    let Prepared { slot, assignment, folder, .. } = prepared;
    let job = Job {
        study: prepared.study.clone(),
        params: assignment.params.clone(),
        seed: assignment.seed,
        gpu: slot.device.is_gpu(),
        folder: folder.join("child"),
        resume: prepared.resume.as_ref().map(|resume| resume.path.clone()),
        pause_at: assignment.pause_at,
    };
    let (file, json) = (folder.join("job.json"), serde_json::to_vec(&job)?);
    let written = std::fs::create_dir(&job.folder).and_then(|()| std::fs::write(&file, json));
    written.with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(async move { slot.fork_server.fork(command(slot, assignment.attempt), &file, slot.folder.strays()).await })
}

/// Starting a child and its keeper takes as long as delivering a result does, so the two overlap.
pub(super) async fn start_next(slot: &Slot) {
    if !slot.shutdown.is_cancelled() && !slot.folder.strays().may_remain() {
        slot.fork_server.start_ahead(command(slot, 1), slot.folder.strays()).await;
    }
}

fn command(slot: &Slot, attempt: u32) -> Command {
    let mut command = process::server_command(keeper::THIS_PROGRAM);
    command.arg(ROLE).env("TUNER_ATTEMPT", attempt.to_string()).env("CUDA_VISIBLE_DEVICES", slot.device.visible());
    // It would override the limit on threads in some of candle's operations.
    command.env_remove("CANDLE_NUM_THREADS");
    process::default_env(&mut command, "RAYON_NUM_THREADS", slot.threads);
    command
}

/// Reads the child's events.
pub(super) struct Events<'a> {
    uploader: &'a Uploader<'a>,
    ending: Option<Ending>,
    finals: Finals,
}

impl<'a> Events<'a> {
    pub fn new(uploader: &'a Uploader<'a>) -> Self {
        Self { uploader, ending: None, finals: Finals::default() }
    }
}

impl Listener for Events<'_> {
    fn read_message(&mut self, line: &[u8]) -> bool {
        // A user's `main` may print before it hands over.
        let Ok(event) = serde_json::from_slice(line) else { return false };
        match event {
            Event::Step { step, metrics } => _ = self.uploader.step(Step { step: Some(step), metrics, erase: vec![] }),
            // Each holds the best step too, so the latest is all that is needed.
            Event::Checkpoint { step, path } => self.uploader.checkpoint(LocalSnapshot::checkpoint(step, path), false),
            Event::Finished { metrics, model, step } => {
                let model = Some(LocalSnapshot::model(step, model));
                (self.ending, self.finals) = (Some(Ending::Finished), Finals { metrics, model, ..Finals::default() });
            }
            Event::Failed(failure) => self.ending = Some(Ending::Failed(failure)),
            Event::Unfit(problem) => self.ending = Some(Ending::Unfit(problem)),
            Event::Paused => self.ending = Some(Ending::Paused),
            Event::Interrupted => self.ending = Some(Ending::HandedBack),
        }
        true
    }

    fn ending(&self, _: bool) -> Option<Ending> {
        self.ending.clone()
    }

    fn take_finals(&mut self) -> Finals {
        std::mem::take(&mut self.finals)
    }
}
