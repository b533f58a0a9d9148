//! What a person can do to a live study.

use std::sync::Arc;

use super::Study;
use crate::spec::SpecError;
use crate::{ExecutionState, Metrics, Params, RungProgress, Setbacks, StudyState, Trial, TrialState};

impl Study {
    /// While a study is paused, running attempts go on and no others begin.
    pub fn set_paused(&mut self, is_paused: bool) {
        (self.summary.is_paused, self.last_tick) = (is_paused, None);
    }

    pub fn add_points(&mut self, points: Vec<Params>) -> Result<(), SpecError> {
        self.spec = Arc::new(self.spec.with_points(points)?);
        self.summary.exhausted = false;
        Ok(())
    }

    /// Takes it that whatever halted the study, or made it dismiss a worker, has been mended.
    pub(super) fn lift_halt(&mut self) {
        self.workers.clear_dismissals();
        // Time spent halted or finished does not count.
        if self.status().state != StudyState::Running {
            self.last_tick = None;
        }
        if self.summary.halt.take().is_some() {
            self.summary.failure_streak = 0;
        }
    }

    /// Reopens a failed trial with fresh retries, and lifts any halt. Its finished executions stand,
    /// and the others go on from their checkpoints. With none finished, it starts over if the code has changed.
    pub fn retry(&mut self, before: Trial) {
        if before.state != TrialState::Failed {
            return;
        }
        self.lift_halt();
        self.summary.tally.failed -= 1;
        self.summary.failure_streak = 0;
        let mut trial = Trial { state: TrialState::Pending, message: None, ..before.clone() };
        for execution in trial.executions.iter_mut().filter(|execution| execution.state != ExecutionState::Completed) {
            (execution.state, execution.failure, execution.metrics) = (ExecutionState::Pending, None, Metrics::new());
            (execution.setbacks, execution.climb, execution.checkpoint_step) =
                (Setbacks::default(), RungProgress::default(), None);
        }
        let number = trial.number;
        self.put(Some(before), trial);
        self.adopt_code(number);
    }
}
