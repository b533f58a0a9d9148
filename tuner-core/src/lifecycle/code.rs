//! Which snapshot of the code a trial runs.

use super::{Change, Study};
use crate::{ExecutionId, Trial};

impl Study {
    /// Gives an open trial the study's code, unless it has, or confirms, work that other code has done.
    pub(super) fn adopt_code(&mut self, number: u32) {
        let code = self.spec.code_snapshot();
        let is_behind =
            |trial: &&Trial| trial.code.as_ref() != code && !trial.is_bound_to_code() && trial.confirms.is_none();
        let Some(trial) = self.open.get(&number).filter(is_behind) else { return };
        // A trial that is retried may still have checkpoints.
        let tried = trial.executions.iter().filter(|execution| execution.attempts > 0);
        let ids = tried.map(|execution| ExecutionId { trial: number, execution: execution.number });
        self.changes.extend(ids.map(Change::Restarted));
        let code = code.cloned();
        self.edit_trial(number, |trial| {
            trial.code = code;
            Some(())
        });
    }
}
