//! The child that trains a [`tuner_train::Trainable`]: this program, run again.

use anyhow::{Context, Result};
use tokio::process::Command;
use tuner_core::work::Step;
use tuner_train::child::{Event, Job};

use super::ending::Ending;
use super::prepare::Prepared;
use super::supervisor::{Finals, Listener};
use super::uploader::Uploader;
use crate::outbox::LocalSnapshot;
use crate::process::{self, keeper};

/// The first argument, which makes a program train the job in the file that follows.
pub const ROLE: &str = "--role=trainer";

pub(super) fn command(prepared: &Prepared<'_>) -> Result<Command> {
    let job = Job {
        study: prepared.study.clone(),
        params: prepared.assignment.params.clone(),
        seed: prepared.assignment.seed,
        gpu: prepared.slot.device.is_gpu(),
        folder: prepared.folder.join("child"),
        resume: prepared.resume.as_ref().map(|resume| resume.path.clone()),
        pause_at: prepared.assignment.pause_at,
    };
    let (file, json) = (prepared.folder.join("job.json"), serde_json::to_vec(&job)?);
    let written = std::fs::create_dir(&job.folder).and_then(|()| std::fs::write(&file, json));
    written.with_context(|| format!("cannot write in {}", prepared.folder.display()))?;
    let mut command = process::command(keeper::THIS_PROGRAM);
    command.arg(ROLE).arg(file);
    // It would override the limit on threads in some of candle's operations.
    command.env_remove("CANDLE_NUM_THREADS");
    process::default_env(&mut command, "RAYON_NUM_THREADS", prepared.slot.threads);
    Ok(command)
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
