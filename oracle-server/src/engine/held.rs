//! Keeping a checkpoint that a paused execution made after its rung.
//!
//! Whether one arrives depends on timing and on crashes, so no score, curve or decision may see it or its steps. They
//! count only once the execution goes on, which would otherwise train the same steps again.

use std::sync::Arc;

use tuner_core::activity::OutcomeKind;
use tuner_core::work::{Decision, SnapshotKind, Step};
use tuner_core::{ExecutionId, Ruling, Snapshot};

use super::Engine;
use super::state::State;
use crate::Error;
use crate::artifacts::Received;
use crate::error::Result;
use crate::lease::{CountedLease, StudyId};

impl Engine {
    /// `steps` are those between the pause and `step`.
    pub async fn hold_checkpoint(
        &self,
        lease: CountedLease,
        step: u64,
        file: Received,
        steps: Vec<Step>,
    ) -> Result<()> {
        let file = Arc::new(file);
        self.write(move |state| Box::pin(state.hold_checkpoint(lease, step, file, steps))).await
    }
}

impl State {
    async fn hold_checkpoint(
        &mut self,
        counted: CountedLease,
        step: u64,
        file: Arc<Received>,
        mut steps: Vec<Step>,
    ) -> Result<()> {
        let (study, id) = (counted.lease.study, counted.lease.execution());
        match self.renew(counted.lease).await? {
            Some(OutcomeKind::Paused) => return Err(Error::Superseded),
            Some(_) => return Ok(()),
            None => {}
        }
        let spec = self.study(study)?.spec().clone();
        let Some(Ruling { step: paused_at, decision: Decision::Pause }) = self.study(study)?.ruling(id) else {
            return Ok(());
        };
        let is_between = |other: u64| paused_at < other && other <= step;
        // The execution would pass that rung without being judged there.
        if step <= paused_at || spec.rung_steps().any(is_between) {
            return Ok(());
        }
        self.check_for_gap(counted).await?;
        steps.retain(|each| each.step.is_none_or(is_between));
        self.artifacts.install(&file, &mut self.store).await?;
        let snapshot = Snapshot { step, artifact: file.artifact.clone() };
        self.store.add_snapshot(study, id, SnapshotKind::Checkpoint, &snapshot, &spec.objective).await?;
        self.store.hold_steps(study, id, step, &steps).await?;
        self.entry(study)?.has_snapshots = true;
        Ok(())
    }

    /// Tells the rules of the checkpoint that an attempt goes on from, if it was held back from them until now.
    pub(super) async fn note_released(&mut self, study: StudyId, id: ExecutionId, step: u64) -> Result<()> {
        let rules = self.study(study)?;
        let mut executions = rules.open_trial(id.trial).into_iter().flat_map(|trial| &trial.executions);
        if !executions.any(|each| each.number == id.execution && each.checkpoint_step < Some(step)) {
            return Ok(());
        }
        rules.checkpointed(id, step);
        self.save(study, None).await
    }
}
