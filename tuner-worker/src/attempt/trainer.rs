//! The child that trains a [`tuner_train::Trainable`]: this program, run again.

use std::io;

use tokio::process::Command;
use tuner_core::work::{Report, SnapshotKind, Step};
use tuner_train::child::{Event, Job};

use super::courier::Courier;
use super::output::{Lines, Tail};
use super::supervisor::Listener;
use super::{Prepared, Told};
use crate::outbox::Saved;
use crate::process;

pub const NAME: &str = "tuner-train";
/// The first argument, which makes a program train the job in the file that follows.
pub const ROLE: &str = "--role=trainer";

pub(super) fn command(prepared: &Prepared<'_>) -> io::Result<Command> {
    let job = Job {
        study: prepared.study.clone(),
        params: prepared.assignment.params.clone(),
        seed: prepared.assignment.seed,
        gpu: prepared.slot.device.is_gpu(),
        folder: prepared.folder.join("child"),
        resume: prepared.resume.as_ref().map(|resume| resume.path.clone()),
        checkpoint_at: Vec::new(),
    };
    std::fs::create_dir(&job.folder)?;
    let file = prepared.folder.join("job.json");
    std::fs::write(&file, serde_json::to_vec(&job)?)?;
    let mut command = process::command(process::THIS_PROGRAM);
    command.arg(ROLE).arg(file);
    command.env("RAYON_NUM_THREADS", prepared.slot.threads.to_string()).env_remove("CANDLE_NUM_THREADS");
    Ok(command)
}

/// Reads the child's events.
pub(super) struct Events<'a> {
    courier: &'a Courier,
    lines: Lines,
    pub stderr: Tail,
    pub told: Option<Told>,
}

impl<'a> Events<'a> {
    pub fn new(courier: &'a Courier) -> Self {
        Self { courier, lines: Lines::default(), stderr: Tail::default(), told: None }
    }
}

impl Listener for Events<'_> {
    fn stdout(&mut self, bytes: &[u8]) {
        self.lines.feed(bytes, |line| match serde_json::from_slice(line) {
            Ok(Event::Step { step, metrics }) => self.courier.step(Step { step: Some(step), metrics }),
            Ok(Event::Checkpoint { step, path }) => {
                self.courier.checkpoint(Saved { kind: SnapshotKind::Checkpoint, step, path });
            }
            Ok(Event::Finished { metrics, model, step }) => {
                let model = Saved { kind: SnapshotKind::Model, step, path: model };
                self.told = Some(Told::Result(Report { metrics, failure: None }, Some(model)));
            }
            Ok(Event::Failed(failure)) => self.told = Some(Told::Result(failure.into(), None)),
            Ok(Event::Interrupted) => self.told = Some(Told::Interrupted),
            // A user's `main` may print before it hands over.
            Err(_) => self.stderr.feed(line),
        });
    }

    fn stderr(&mut self, bytes: &[u8]) {
        self.stderr.feed(bytes);
    }

    fn has_heard_all(&self) -> bool {
        self.told.is_some()
    }
}
