//! Applying an edited study file.

use std::sync::Arc;

use super::{Change, Ending, Measured, Study};
use crate::score::Verdict;
use crate::spec::{SpecError, StudySpec, Train};
use crate::{
    Execution, ExecutionId, ExecutionState, Metrics, Params, RungProgress, Trial, TrialState, Value, halt, seed,
};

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
        self.summary.halt = Some(halt::for_fresh(&self.spec.name));
        // This halt is no end to tell anybody of.
        let spec = Arc::make_mut(&mut self.spec);
        (spec.name, spec.on_end) = (name, Vec::new());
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
        if let Some(top) = old.top_raised_by(&self.spec) {
            self.keep_top(top);
        }
        if !self.spec.define_by_run {
            self.fit_open_trials(old.define_by_run);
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

    /// Takes it that the command of `new` trains the same as the stored one, or refuses `new` and changes nothing.
    pub fn accept_command(&mut self, new: &StudySpec) -> Result<(), SpecError> {
        let spec = self.spec.with_command_of(new);
        spec.edited(new.clone(), self.summary.tally)?;
        self.spec = Arc::new(spec);
        Ok(())
    }

    /// Leaves the old last step to the open trials whose work so far is bound to it.
    fn keep_top(&mut self, top: u32) {
        let depends_on_top = self.spec.train.as_ref().is_some_and(Train::depends_on_max_steps);
        let is_bound = |trial: &&Trial| {
            let states = || trial.executions.iter().map(|execution| execution.state);
            states().any(|state| matches!(state, ExecutionState::Running | ExecutionState::Completed))
                || (depends_on_top && trial.is_bound_to_code())
        };
        for trial in Vec::from_iter(self.open.values().filter(is_bound).cloned()) {
            self.amend(trial, |trial| trial.max_steps = trial.max_steps.or(Some(top)));
        }
    }

    /// Draws anew the values that no longer fit the space, in the open trials that have no work to lose. At the end
    /// of `define_by_run` none is sure to be a whole point.
    fn fit_open_trials(&mut self, were_defined: bool) {
        let spec = self.spec.clone();
        let Ok(rules) = spec.rules() else { return };
        let admitted =
            |(name, value): (&String, &Value)| Some((name.clone(), spec.space.get(name)?.domain.admit(value).ok()?));
        let is_unfit = |trial: &&Trial| {
            let is_repeat = trial.confirms.is_some() || trial.executions.iter().any(|it| it.climb.is_finalist);
            were_defined || !(spec.space.holds(&trial.params) || trial.is_bound_to_code() || is_repeat)
        };
        for number in Vec::from_iter(self.open.values().filter(is_unfit).map(|trial| trial.number)) {
            self.edit_trial(number, |trial| {
                let mut rng = seed::for_sampling(spec.seed, number);
                let mut complete = |kept| rules.complete(&spec.space, &kept, &mut rng).ok();
                trial.params =
                    complete(trial.params.iter().filter_map(admitted).collect()).or_else(|| complete(Params::new()))?;
                Some(())
            });
        }
    }

    /// The paused trials whose points the space no longer holds. Members stay, since their copies move into it.
    pub fn paused_outside_space(&self) -> Vec<u32> {
        let keeps_all = self.spec.define_by_run || self.spec.is_population_based();
        let is_outside = |trial: &&Trial| !keeps_all && !self.spec.space.holds(&trial.params);
        let paused = self.open.values().filter(|trial| trial.state == TrialState::Paused);
        paused.filter(is_outside).map(|trial| trial.number).collect()
    }

    /// Judges a stored trial by the objectives and constraints as they are now, with the `metrics` of each of its
    /// executions. The caller then restores the marks and [the best score](Self::restore_best).
    pub fn regrade(&mut self, trial: Trial, metrics: Vec<Metrics>) {
        let spec = self.spec.clone();
        self.amend(trial, |trial| {
            trial.executions.iter_mut().zip(metrics).for_each(|(execution, metrics)| execution.metrics = metrics);
            spec.grade(trial);
        });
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
