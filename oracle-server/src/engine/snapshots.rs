//! Taking checkpoints, models and data, and resuming from checkpoints.

use std::sync::Arc;

use tuner_core::activity::OutcomeKind;
use tuner_core::work::{Resume, SnapshotKind};
use tuner_core::{ExecutionId, Progress, Ruling, Snapshot};

use super::Engine;
use super::state::State;
use crate::artifacts::Received;
use crate::error::Result;
use crate::lease::{CountedLease, Lease};
use crate::store::StudyId;

impl Engine {
    pub async fn add_snapshot(&self, lease: CountedLease, kind: SnapshotKind, step: u64, file: Received) -> Result<()> {
        let file = Arc::new(file);
        self.write(move |state| Box::pin(state.add_snapshot(lease, kind, step, file))).await
    }

    /// Keeps data until a study names it or, failing that, until the oracle next starts.
    pub async fn add_data(&self, file: Received) -> Result<()> {
        let file = Arc::new(file);
        self.write(|state| Box::pin(async move { state.artifacts.install(&file, &mut state.store).await })).await
    }

    pub async fn discard_checkpoint(&self, lease: Lease, step: u64) -> Result<Option<Resume>> {
        self.write(move |state| Box::pin(state.discard_checkpoint(lease, step))).await
    }
}

impl State {
    async fn add_snapshot(
        &mut self,
        counted: CountedLease,
        kind: SnapshotKind,
        step: u64,
        file: Arc<Received>,
    ) -> Result<()> {
        let lease = counted.lease;
        let is_overruled = |ruling: Ruling| step > ruling.step || kind == SnapshotKind::Model;
        match self.renew(lease).await? {
            // A pause also takes effect when its lease expires. A checkpoint that comes later must not pass for stored.
            Some(OutcomeKind::Paused) => return Err(crate::Error::Superseded),
            Some(_) => return Ok(()),
            None => {}
        }
        if self.study(lease.study)?.ruling(lease.execution()).is_some_and(is_overruled) {
            return Ok(());
        }
        self.check_for_gap(counted).await?;
        let snapshot = Snapshot { step, artifact: file.artifact.clone() };
        self.artifacts.install(&file, &mut self.store).await?;
        let spec = self.study(lease.study)?.spec().clone();
        self.store.add_snapshot(lease.study, lease.execution(), kind, &snapshot, &spec.objective).await?;
        let entry = self.entry(lease.study)?;
        entry.has_snapshots = true;
        if kind == SnapshotKind::Checkpoint {
            entry.study.checkpointed(lease.execution(), step);
            self.store.see_attempt_save(lease.study, lease.attempt).await?;
        }
        self.save(lease.study, None).await
    }

    async fn discard_checkpoint(&mut self, lease: Lease, step: u64) -> Result<Option<Resume>> {
        if self.renew(lease).await?.is_some() {
            return Err(crate::Error::Superseded);
        }
        let (study, id) = (lease.study, lease.execution());
        if self.store.latest_checkpoint(study, id).await?.is_some_and(|latest| latest.step == step) {
            let name = &self.study(study)?.spec().name;
            tracing::warn!(
                study = name,
                trial = id.trial,
                execution = id.execution,
                step,
                "discarding a damaged checkpoint"
            );
            self.store.drop_checkpoints(study, id, step).await?;
            self.rewind(study, lease.attempt).await?;
        }
        self.resume(study, id).await
    }

    /// Where an attempt at an execution that has just been rewound goes on from.
    pub(super) async fn resume(&mut self, study: StudyId, id: ExecutionId) -> Result<Option<Resume>> {
        let Some(checkpoint) = self.store.latest_checkpoint(study, id).await? else { return Ok(None) };
        self.note_released(study, id, checkpoint.step).await?;
        let spec = self.study(study)?.spec().clone();
        let curve = self.store.curve(study, id, &spec.objective.metric).await?;
        Ok(Some(Resume { checkpoint, progress: Progress::of(&spec, &curve) }))
    }
}
