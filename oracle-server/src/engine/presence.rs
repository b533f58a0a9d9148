//! Noting which workers are about, for people to see.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tuner_core::lifecycle::Worker;

use super::state::{State, now};
use crate::error::Result;
use crate::store::StudyId;

/// A busy worker's row is written once in this time, not at every call.
const PERIOD: Duration = Duration::from_secs(2);

/// The workers that have been noted in the current period, each with the study that it called about.
#[derive(Default)]
pub(super) struct Presence {
    since: Option<Instant>,
    noted: HashMap<String, Option<StudyId>>,
}

impl State {
    pub(super) async fn see_worker(&mut self, worker: &Worker, study: Option<StudyId>) -> Result<()> {
        if self.presence.since.is_none_or(|since| now() >= since + PERIOD) {
            self.presence = Presence { since: Some(now()), noted: HashMap::new() };
            self.store.forget_old_workers().await?;
        }
        if self.presence.noted.get(&worker.id) != Some(&study) {
            self.presence.noted.insert(worker.id.clone(), study);
            self.store.see_worker(worker, study, self.lease_ttl + PERIOD).await?;
        }
        Ok(())
    }

    pub(super) async fn see_worker_leave(&mut self, worker: &str) -> Result<()> {
        self.presence.noted.remove(worker);
        Ok(self.store.see_worker_leave(worker).await?)
    }
}
