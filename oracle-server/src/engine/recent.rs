//! What the last few seconds have seen, which spares the store some work.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tuner_core::Trial;
use tuner_core::lifecycle::Worker;

use super::state::State;
use crate::error::Result;
use crate::lease::Lease;
use crate::store::StudyId;

/// Forgetting everything this often keeps the memory small.
const PERIOD: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Recent {
    since: Option<Instant>,
    /// The workers whose rows are up to date, each with the study that it called about.
    workers: HashMap<String, Option<StudyId>>,
    /// Trials by the lease whose report completed them, for the `EndTrial` that follows.
    pub completed: HashMap<Lease, Trial>,
}

impl State {
    /// Notes that a worker is about, for people to see.
    pub(super) async fn see_worker(&mut self, worker: &Worker, study: Option<StudyId>) -> Result<()> {
        let now = self.now();
        if self.recent.since.is_none_or(|since| now >= since + PERIOD) {
            self.recent = Recent { since: Some(now), ..Recent::default() };
            self.store.forget_old_workers().await?;
        }
        if self.recent.workers.get(&worker.id) != Some(&study) {
            self.recent.workers.insert(worker.id.clone(), study);
            self.store.see_worker(worker, study, self.lease_ttl + PERIOD).await?;
        }
        Ok(())
    }

    pub(super) async fn see_worker_leave(&mut self, worker: &str) -> Result<()> {
        self.recent.workers.remove(worker);
        Ok(self.store.see_worker_leave(worker).await?)
    }
}
