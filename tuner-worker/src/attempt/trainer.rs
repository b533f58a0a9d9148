//! The child that trains a [`tuner_train::Trainable`]: this program, run again.

use anyhow::{Context, Result};
use tokio::process::Command;
use tuner_core::spec::Objective;
use tuner_core::work::{Report, SnapshotKind, Step};
use tuner_train::child::{Event, Job};

use super::courier::Courier;
use super::output::{Output, visible};
use super::supervisor::{Listener, Wish};
use super::{Prepared, Told};
use crate::outbox::Saved;
use crate::process;

pub const NAME: &str = "tuner-train";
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
    let mut command = process::command(process::THIS_PROGRAM);
    command.arg(ROLE).arg(file);
    // It would override the limit on threads in some of candle's operations.
    command.env_remove("CANDLE_NUM_THREADS");
    process::default_env(&mut command, "RAYON_NUM_THREADS", prepared.slot.threads);
    Ok(command)
}

/// Reads the child's events.
pub(super) struct Events<'a> {
    courier: &'a Courier,
    objective: &'a Objective,
    output: Output<'a>,
    told: Option<Told>,
}

impl<'a> Events<'a> {
    pub fn new(prepared: &'a Prepared<'a>, courier: &'a Courier) -> Self {
        Self { courier, objective: &prepared.study.objective, output: Output::new(courier), told: None }
    }
}

impl Listener for Events<'_> {
    fn stdout(&mut self, line: &[u8]) {
        match serde_json::from_slice(line) {
            Ok(Event::Step { step, metrics }) => {
                self.courier.step(Step { step: Some(step), metrics, ..Step::default() }, self.objective);
            }
            // Each holds the best step too, so the latest is all that is needed.
            Ok(Event::Checkpoint { step, path }) => {
                self.courier.checkpoint(Saved { kind: SnapshotKind::Checkpoint, step, path }, false);
            }
            Ok(Event::Finished { metrics, model, step }) => {
                let model = Saved { kind: SnapshotKind::Model, step, path: model };
                self.told = Some(Told::Result(Report { metrics, failure: None }, Some(model)));
            }
            Ok(Event::Failed(failure)) => self.told = Some(Told::Result(failure.into(), None)),
            Ok(Event::Paused) => self.told = Some(Told::Paused),
            Ok(Event::Interrupted) => self.told = Some(Told::Interrupted),
            // A user's `main` may print before it hands over.
            Err(_) => self.output.stdout(&visible(line)),
        }
    }

    fn stderr(&mut self, line: &[u8]) {
        self.output.stderr(&visible(line));
    }

    fn look_around(&mut self, _: bool) -> bool {
        false
    }

    fn wish(&self) -> Wish {
        if self.told.is_some() { Wish::Exit } else { Wish::GoOn }
    }

    fn conclude(&mut self, _: bool) -> (Option<Told>, String) {
        (self.told.take(), self.output.tail())
    }
}
