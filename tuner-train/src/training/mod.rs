//! The loop that trains an execution: steps, early stopping, checkpoints, and the model at the end.

mod checkpoint_dir;
mod pace;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};
use tuner_core::Metrics;

use self::checkpoint_dir::{CheckpointDir, Position};
use self::pace::Pace;
use crate::protocol::{Event, Job};
use crate::{Context, Generator, Trainable};

/// The worker, as the training loop sees it.
pub trait Worker {
    fn send(&mut self, event: &Event) -> Result<()>;

    /// From now on there is work to lose, so a request to stop must wait for [`wants_stop`](Self::wants_stop).
    fn defer_stop(&mut self) -> Result<()>;

    fn wants_stop(&self) -> bool;
}

/// Trains until the end or a request to stop, and returns the event that says which it was.
pub fn train<T: Trainable>(context: &Context, job: &Job, worker: &mut dyn Worker) -> Result<Event> {
    let mut training = Training {
        model: T::setup(context)?,
        context,
        position: Position::default(),
        states: CheckpointDir::new(&job.folder),
        pace: Pace::new(context.train().checkpoint_every),
    };
    if let Some(checkpoint) = &job.resume {
        training.resume(checkpoint).with_context(|| format!("cannot resume from {}", checkpoint.display()))?;
    }
    worker.defer_stop()?;
    while !training.is_final() {
        let metrics = training.step()?;
        let (step, is_final) = (training.position.step, training.is_final());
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
    states: CheckpointDir<'a>,
    pace: Pace,
}

impl<T: Trainable> Training<'_, T> {
    fn best_step(&self) -> Option<u64> {
        self.position.best_step(self.context.study())
    }

    fn is_final(&self) -> bool {
        self.context.train().max_steps.is_none_or(|last| self.position.step >= last.into())
            || self.position.progress.is_out_of_patience(self.context.study())
    }

    fn is_at_best(&self) -> bool {
        self.best_step() == Some(self.position.step)
    }

    fn resume(&mut self, checkpoint: &Path) -> Result<()> {
        self.position = self.states.restore(checkpoint, self.context.study(), |folder| self.model.load(folder))?;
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
        let kept = self.states.keep_best(step, |folder| self.pace.time_save(|| self.model.save(folder)));
        kept.with_context(|| format!("cannot save step {step}"))
    }

    fn checkpoint(&mut self) -> Result<PathBuf> {
        let is_at_best = self.is_at_best();
        let save = |folder: &Path| self.pace.time_save(|| self.model.save(folder));
        let path = self.states.checkpoint(&self.position, is_at_best, save);
        self.pace.checkpointed();
        path.with_context(|| format!("cannot checkpoint step {}", self.position.step))
    }

    fn finish(mut self) -> Result<Event> {
        let step = self.best_step().unwrap_or(self.position.step);
        if step != self.position.step {
            self.model.load(&self.states.best()).with_context(|| format!("cannot go back to step {step}"))?;
        }
        let metrics = self.model.finish()?;
        metrics.check().map_err(anyhow::Error::msg).context("the final metrics")?;
        let model = self.states.export(|folder| self.model.export(folder)).context("cannot export the model")?;
        Ok(Event::Finished { metrics, model, step })
    }
}
