//! Applying an edited study file.

use std::sync::Arc;

use super::{Change, Ending, Measured, Study};
use crate::score::Verdict;
use crate::spec::{SpecError, StudySpec};
use crate::{Execution, ExecutionId, ExecutionState, Metrics, RungProgress};

impl Study {
    /// The executions that ended without the objective, whose metrics [`Self::update`] needs.
    pub fn unscored(&self) -> Vec<ExecutionId> {
        self.executions(|execution| execution.state == ExecutionState::Unscored)
    }

    fn executions(&self, wanted: impl Fn(&Execution) -> bool) -> Vec<ExecutionId> {
        let executions = self.open.values().flat_map(|trial| trial.executions.iter().map(|each| (trial.number, each)));
        executions
            .filter(|(_, execution)| wanted(execution))
            .map(|(trial, execution)| ExecutionId { trial, execution: execution.number })
            .collect()
    }

    /// Halts the study under another name, so that a new one can take its own.
    pub fn set_aside(&mut self, name: String) {
        self.summary.halt = Some(format!("set aside for a fresh `{}`", self.spec.name));
        Arc::make_mut(&mut self.spec).name = name;
    }

    /// Takes a new spec and lifts any halt, or refuses and changes nothing.
    ///
    /// `unscored` holds the stored metrics of the [`Self::unscored`] executions, judged by the new objective.
    pub fn update(&mut self, spec: StudySpec, mut unscored: Vec<(ExecutionId, Measured)>) -> Result<(), SpecError> {
        let spec = self.spec.edited(spec, self.summary.tally)?;
        self.lift_halt();
        let old = std::mem::replace(&mut self.spec, Arc::new(spec));
        if old != self.spec {
            self.summary.exhausted = false;
        }
        for trial in self.open.values_mut() {
            self.spec.space.complete(&mut trial.params);
        }
        if old.define_by_run && !self.spec.define_by_run {
            self.complete_open_trials();
        }
        let trains_alike = old.trains_like(&self.spec);
        if !old.resumes_as(&self.spec) {
            let is_unfinished = |state| matches!(state, ExecutionState::Pending | ExecutionState::Running);
            for id in self.executions(|execution| execution.attempts > 0 && is_unfinished(execution.state)) {
                self.edit(id, |execution| (execution.climb, execution.score) = Default::default());
                self.end(id, Ending::HandedBack);
                self.restart(id);
            }
            self.reset_ladder();
        }
        let renamed = old.objective.metric != self.spec.objective.metric;
        // Scores go first: a diverged execution ends its trial, and a missing one halts a study without any.
        unscored.sort_by_key(|(_, measured)| !matches!(measured.verdict, Verdict::Scored { .. }));
        for (id, measured) in unscored {
            // With the name as it was, or no metrics to choose from, only training again can tell. So it is with a
            // command, in whose output the worker finds an objective under more spellings than it has stored.
            let is_misnamed =
                renamed && !self.has_score() && !measured.metrics.is_empty() && self.spec.command().is_none();
            if trains_alike && (measured.verdict != Verdict::Missing || is_misnamed) {
                self.finish(id, "", measured, &[]);
            } else {
                self.restart(id);
            }
        }
        Ok(())
    }

    fn reset_ladder(&mut self) {
        for id in self.executions(|execution| execution.climb != RungProgress::default()) {
            self.edit(id, |execution| execution.climb = RungProgress::default());
        }
        self.restore_marks(&[]);
        self.changes.push(Change::MarksCleared(None));
        // Whether there is a ladder decides which executions are ready.
        self.queue.clear();
        std::mem::take(&mut self.open).into_values().for_each(|trial| self.index(trial));
    }

    fn restart(&mut self, id: ExecutionId) {
        self.edit(id, |execution| {
            execution.state = ExecutionState::Pending;
            (execution.metrics, execution.checkpoint_step) = (Metrics::new(), None);
        });
        self.changes.push(Change::Restarted(id));
    }
}
