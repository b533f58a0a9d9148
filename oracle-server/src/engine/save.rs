//! Storing what the rules have changed in memory.

use tuner_core::lifecycle::{AttemptId, Change, StudySummary};
use tuner_core::warning::Sample;
use tuner_core::{ExecutionId, ExecutionState, FailureKind, StudyState, Trial, TrialState};

use super::log;
use super::searcher::Searcher;
use super::signals::Signals;
use super::state::State;
use crate::error::Result;
use crate::store::{StepCount, StudyId};

impl State {
    /// Writes what a study's rules have changed. An attempt that started is tied to `request`.
    pub async fn save(&mut self, id: StudyId, request: Option<&str>) -> Result<()> {
        self.save_changes(id, request).await?;
        // In the same transaction, so that nobody sees a study as finished before its confirmations have.
        if self.confirm_leaders(id).await? { self.save_changes(id, None).await } else { Ok(()) }
    }

    /// Like [`Self::save`], in the middle of a change that may alter the leaders.
    pub(super) async fn save_changes(&mut self, id: StudyId, request: Option<&str>) -> Result<()> {
        let entry = self.entry(id)?;
        let changes = entry.study.take_changes();
        let summary = entry.study.summary();
        // Each claim moves the clock of `max_duration`. If that were news, a waiting worker would keep waking itself.
        if changes.is_empty() && *summary == (StudySummary { elapsed: summary.elapsed, ..entry.saved.clone() }) {
            if summary.elapsed != entry.saved.elapsed {
                self.dirty.insert(id);
            }
            return Ok(());
        }
        let (spec, is_awaited) = (entry.study.spec().clone(), std::mem::take(&mut entry.is_awaited));
        self.has_news |= is_awaited;
        self.dirty.insert(id);
        let mut scored = Vec::new();
        for change in changes {
            log::change(&spec.name, &change);
            match change {
                Change::Trial { before, after } => {
                    if Sample::is_due(&after) && !before.as_deref().is_some_and(Sample::is_due) {
                        scored.push(Trial::clone(&after));
                    }
                    let entry = self.entry(id)?;
                    entry.revision += 1;
                    let revision = entry.revision;
                    let had_ended = before.as_ref().is_some_and(|before| before.state.has_ended());
                    let with_files = (entry.has_snapshots && !had_ended).then(|| after.clone());
                    let (number, parent) = (after.number, after.parent.filter(|_| before.is_none()));
                    self.store.save_trial(id, before.as_deref(), *after, revision);
                    if let Some(parent) = parent {
                        self.store.inherit(id, number, parent).await?;
                    }
                    if let Some((before, after)) = before.zip(with_files) {
                        self.drop_unused_files(id, &before, &after).await?;
                    }
                }
                Change::Started(attempt) => {
                    let started = attempt.id;
                    self.store.start_attempt(id, attempt, request);
                    let trial = self.study(id)?.open_trial(started.execution.trial);
                    let began_blank = started.number == 1 && trial.is_none_or(|trial| trial.parent.is_none());
                    self.entry(id)?.steps.insert(started.execution, StepCount { began_blank, ..StepCount::default() });
                    if !began_blank {
                        self.rewind(id, started).await?;
                    }
                }
                Change::Ended(attempt, outcome) => {
                    let entry = self.entry(id)?;
                    entry.steps.remove(&attempt.id.execution);
                    entry.gangs.remove(&attempt.id.execution);
                    self.ended.push(outcome.kind());
                    self.store.end_attempt(id, attempt, outcome);
                }
                Change::Marked(mark) => self.store.add_mark(id, mark).await?,
                Change::MarksCleared(trial) => self.store.clear_marks(id, trial).await?,
                Change::Restarted(execution) => self.store.drop_checkpoints(id, execution, 0).await?,
            }
        }
        if scored.is_empty() { Ok(()) } else { self.review(id, scored).await }
    }

    /// Drops whatever an execution did after its latest checkpoint, from which `attempt` goes on.
    pub async fn rewind(&mut self, study: StudyId, attempt: AttemptId) -> Result<()> {
        let (spec, id) = (self.study(study)?.spec().clone(), attempt.execution);
        self.store.release_held_steps(study, id).await?;
        let step = self.store.latest_checkpoint(study, id).await?.map(|latest| latest.step);
        self.store.clear_metrics(study, id, step, &spec.objective).await?;
        self.store.set_resumed_from(study, attempt, step).await?;
        Ok(self.store.drop_model(study, id).await?)
    }

    /// Drops the files that a change to a trial has made useless.
    async fn drop_unused_files(&mut self, study: StudyId, before: &Trial, after: &Trial) -> Result<()> {
        let spec = self.study(study)?.spec().clone();
        let changed = before.executions.iter().zip(&after.executions).filter(|(old, new)| old.state != new.state);
        for (_, execution) in changed {
            let id = ExecutionId { trial: after.number, execution: execution.number };
            if execution.state == ExecutionState::Completed {
                self.store.settle_model(study, id, &spec.objective).await?;
            } else if execution.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Diverged) {
                // Its weights may no longer be finite, so a retry starts over.
                self.store.drop_checkpoints(study, id, 0).await?;
            }
        }
        match after.state {
            TrialState::Completed => self.store.keep_best_models(study, &spec).await?,
            TrialState::Pruned => self.store.drop_files(study, after.number).await?,
            TrialState::Failed => self.store.keep_failed_files(study, spec.failed_trial_bytes()).await?,
            TrialState::Pending | TrialState::Running | TrialState::Paused => {}
        }
        Ok(())
    }

    /// Goes on with the studies that have more paused trials to prune than one write should take.
    pub async fn prune_paused(&mut self) -> Result<()> {
        let pruning = self.studies.iter().find(|(_, entry)| entry.study.is_pruning());
        let Some((&id, _)) = pruning else { return Ok(()) };
        self.study(id)?.prune_paused();
        self.dirty.insert(id);
        self.save(id, None).await
    }

    /// Writes a study's new spec, and starts its search anew.
    pub async fn save_spec(&mut self, id: StudyId) -> Result<()> {
        let entry = self.entry(id)?;
        let spec = entry.study.spec().clone();
        entry.searcher = Searcher::new(id, spec.clone());
        self.names.retain(|_, known| *known != id);
        self.names.insert(spec.name.clone(), id);
        self.has_news = true;
        self.dirty.insert(id);
        self.store.save_spec(id, &spec).await?;
        self.store.set_data(id, spec.stored_data()).await?;
        self.store.keep_failed_files(id, spec.failed_trial_bytes()).await?;
        self.save(id, None).await
    }

    pub async fn commit(&mut self, signals: &Signals) -> Result<()> {
        let times = self.store.take_times().await?;
        for &(id, time) in &times {
            if let Some(entry) = self.studies.get_mut(&id) {
                entry.study.count_time(time);
            }
        }
        for id in self.dirty.drain() {
            if let Some(entry) = self.studies.get_mut(&id) {
                log::status(&entry.study);
                self.store.save_summary(id, &entry.study, entry.revision).await?;
                entry.saved.clone_from(entry.study.summary());
                if matches!(entry.study.status().state, StudyState::Finished | StudyState::Halted) {
                    entry.shrink();
                }
            }
        }
        if self.store.commit().await? {
            signals.committed.send_replace(());
            signals.status.send_if_modified(|status| status.failure.take().is_some());
            signals.metrics.attempts_ended(self.ended.drain(..), times.iter().map(|(_, time)| *time));
            // The batch stands, whatever happens here.
            self.artifacts.remove_unused(&mut self.store).await;
        }
        if std::mem::take(&mut self.has_news) {
            signals.work.send_replace(());
        }
        Ok(())
    }
}
