//! Keeping up with changes in which trials are ranked, and confirming the leaders.

use tuner_core::spec::{SpecError, StudySpec};
use tuner_core::{ExecutionId, ExecutionState, hint};

use super::searcher::Searcher;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

const TRIALS_PER_READ: u32 = 1_000;

impl State {
    /// Refuses a new objective or constraint that no trial has reported, since none would be ranked any more.
    pub(super) async fn check_new_metrics(&mut self, id: StudyId, new: &StudySpec) -> Result<()> {
        let study = self.study(id)?;
        let (old, has_completed) = (study.spec().clone(), study.summary().tally.completed > 0);
        let added = Vec::from_iter(new.further_metrics().filter(|name| old.further_metrics().all(|old| old != *name)));
        if added.is_empty() || !has_completed {
            return Ok(());
        }
        let reported = self.store.metric_names(id).await?;
        let Some(name) = added.into_iter().find(|name| reported.iter().all(|known| known != name)) else {
            return Ok(());
        };
        let key = if new.constraints.contains_key(name) { "constraints" } else { "objectives" };
        let problem =
            format!("no trial has reported `{name}`; {}", hint::alternatives(name, "reported metrics", reported));
        Err(Error::BadChange(SpecError::new([key], problem)))
    }

    /// Judges every completed trial again, after a change of the objectives or the constraints.
    pub(super) async fn regrade(&mut self, id: StudyId) -> Result<()> {
        let study = self.study(id)?;
        let (spec, count) = (study.spec().clone(), study.summary().tally.trials);
        for after in (0..count).step_by(TRIALS_PER_READ as usize) {
            for trial in self.store.trials_after(id, &spec.space, after, TRIALS_PER_READ).await? {
                let mut all = Vec::new();
                for execution in &trial.executions {
                    let mut metrics = execution.metrics.clone();
                    if execution.state == ExecutionState::Completed {
                        let key = ExecutionId { trial: trial.number, execution: execution.number };
                        self.store.add_latest(id, key, spec.further_metrics(), &mut metrics).await?;
                    }
                    all.push(metrics);
                }
                self.study(id)?.regrade(trial, all);
            }
            self.save_changes(id, None).await?;
        }
        Ok(())
    }

    /// Reads again all that a study holds of its ended trials. Its changes must have been saved.
    pub(super) async fn rerank(&mut self, id: StudyId) -> Result<()> {
        let spec = self.study(id)?.spec().clone();
        let (best, marks) = (self.store.leaders(id, &spec, 1).await?.pop(), self.store.marks(id).await?);
        let entry = self.entry(id)?;
        entry.study.restore_best(best.and_then(|best| best.score));
        entry.study.restore_marks(&marks);
        entry.searcher = Searcher::new(id, spec);
        Ok(())
    }

    /// Adds the confirmations that a finished study lacks, and says whether there were any.
    pub(super) async fn confirm_leaders(&mut self, id: StudyId) -> Result<bool> {
        let study = self.study(id)?;
        let Some(top) = study.leaders_to_confirm() else { return Ok(false) };
        let (spec, mut has_added) = (study.spec().clone(), false);
        for leader in self.store.leaders(id, &spec, top).await? {
            if !self.store.is_confirmed(id, leader.number).await? {
                self.study(id)?.confirm(leader);
                has_added = true;
            }
        }
        self.has_news |= has_added;
        Ok(has_added)
    }
}
