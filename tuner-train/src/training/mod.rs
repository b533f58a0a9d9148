//! The loop that trains an execution: steps, early stopping, checkpoints, and the model at the end.

mod pace;
mod shelf;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use tuner_core::spec::{ScoredStep, StudySpec};
use tuner_core::{Metrics, Progress};

use self::pace::Pace;
use self::shelf::Shelf;
use crate::child::{Event, Job};
use crate::{Context, Generator, Trainable};

/// The loop's side of the worker.
pub trait Worker {
    fn send(&mut self, event: &Event) -> Result<()>;

    /// From now on there is work to lose, so a request to stop must wait for [`wants_stop`](Self::wants_stop).
    fn defer_stop(&mut self) -> Result<()>;

    fn wants_stop(&self) -> bool;
}

/// How far an execution has come.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Position {
    step: u64,
    progress: Progress,
}

impl Position {
    /// The step whose state outlasts later ones. Without any, the last state is the one that counts.
    fn best_step(&self, study: &StudySpec) -> Option<u64> {
        self.progress.scored_step.filter(|_| study.objective.score == ScoredStep::Best)
    }

    fn is_final(&self, context: &Context) -> bool {
        context.train().max_steps.is_none_or(|last| self.step >= last.into())
            || self.progress.is_out_of_patience(context.study())
    }
}

/// Trains until the end or a request to stop, and returns the event that says which it was.
pub fn train<T: Trainable>(context: &Context, job: &Job, worker: &mut dyn Worker) -> Result<Event> {
    let mut training = Training {
        model: T::setup(context)?,
        context,
        position: Position::default(),
        shelf: Shelf::new(&job.folder),
        pace: Pace::new(context.train().checkpoint_every),
    };
    if let Some(checkpoint) = &job.resume {
        training.resume(checkpoint).with_context(|| format!("cannot resume from {}", checkpoint.display()))?;
    }
    worker.defer_stop()?;
    while !training.position.is_final(context) {
        let metrics = training.step()?;
        let (step, is_final) = (training.position.step, training.position.is_final(context));
        worker.send(&Event::Step { step, metrics })?;
        if !is_final && training.is_at_best() {
            training.keep_best()?;
        }
        let is_paused =
            !is_final && job.pause_at.is_some_and(|rung| training.position.progress.last_step >= Some(rung));
        let wants_stop = is_paused || worker.wants_stop();
        if wants_stop || (!is_final && training.pace.is_due(step)) {
            worker.send(&Event::Checkpoint { step, path: training.checkpoint()? })?;
        }
        if wants_stop && !is_final {
            return Ok(if is_paused { Event::Paused } else { Event::Interrupted });
        }
    }
    training.finish()
}

struct Training<'a, T> {
    model: T,
    context: &'a Context,
    position: Position,
    shelf: Shelf<'a>,
    pace: Pace,
}

impl<T: Trainable> Training<'_, T> {
    fn best_step(&self) -> Option<u64> {
        self.position.best_step(self.context.study())
    }

    fn is_at_best(&self) -> bool {
        self.best_step() == Some(self.position.step)
    }

    fn resume(&mut self, checkpoint: &Path) -> Result<()> {
        self.position = self.shelf.restore(checkpoint, self.context.study(), |folder| self.model.load(folder))?;
        Ok(())
    }

    fn step(&mut self) -> Result<Metrics> {
        let (study, step) = (self.context.study(), self.position.step + 1);
        if self.context.device().is_cuda() {
            // A GPU's generator cannot be saved. Seeded for each step, it need not be.
            self.context.device().set_seed(Generator::new(step << 32 | u64::from(self.context.seed())).bits())?;
        }
        let start = Instant::now();
        let metrics = self.model.step()?;
        self.pace.trained(start.elapsed());
        metrics.check().map_err(anyhow::Error::msg).with_context(|| format!("the metrics of step {step}"))?;
        self.position.step = step;
        if let Some(value) = metrics.get(&study.objective.metric) {
            self.position.progress.observe(study, step, value);
        }
        Ok(metrics)
    }

    fn keep_best(&mut self) -> Result<()> {
        let step = self.position.step;
        let kept = self.shelf.keep_best(step, |folder| self.pace.time_save(|| self.model.save(folder)));
        kept.with_context(|| format!("cannot save step {step}"))
    }

    fn checkpoint(&mut self) -> Result<PathBuf> {
        let is_at_best = self.is_at_best();
        let save = |folder: &Path| self.pace.time_save(|| self.model.save(folder));
        let path = self.shelf.checkpoint(&self.position, is_at_best, save);
        self.pace.checkpointed();
        path.with_context(|| format!("cannot checkpoint step {}", self.position.step))
    }

    fn finish(mut self) -> Result<Event> {
        let step = self.best_step().unwrap_or(self.position.step);
        if step != self.position.step {
            self.model.load(&self.shelf.best()).with_context(|| format!("cannot go back to step {step}"))?;
        }
        let metrics = self.model.finish()?;
        metrics.check().map_err(anyhow::Error::msg).context("the final metrics")?;
        let model = self.shelf.export(|folder| self.model.export(folder)).context("cannot export the model")?;
        Ok(Event::Finished { metrics, model, step })
    }
}
