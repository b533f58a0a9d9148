//! What the last few seconds have seen, which spares the store some work.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use tuner_core::Trial;
use tuner_core::lifecycle::Worker;
use tuner_core::work::Request;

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
    /// For some workers, the highest request id that has started an attempt.
    requests: HashMap<String, Option<String>>,
    /// Trials by the lease whose report completed them, for the `EndTrial` that follows.
    pub completed: HashMap<Lease, Trial>,
}

impl Recent {
    /// Notes a request that has started an attempt.
    pub fn note_request(&mut self, request: &Request) {
        if let Some(highest) = self.requests.get_mut(&request.worker.id).filter(|highest| **highest < request.id) {
            highest.clone_from(&request.id);
        }
    }
}

impl State {
    /// A worker whose request ids rise is spared the search for a first answer.
    pub(super) async fn may_be_repeat(&mut self, worker: &str, request: &str) -> Result<bool> {
        let highest = match self.recent.requests.entry(worker.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.store.highest_request(worker).await?),
        };
        Ok(highest.as_deref() >= Some(request))
    }

    /// Notes that a worker is about, for people to see.
    pub(super) async fn see_worker(&mut self, worker: &Worker, study: Option<StudyId>) -> Result<()> {
        let now = self.now();
        if self.recent.since.is_none_or(|since| now >= since + PERIOD) {
            self.recent = Recent { since: Some(now), ..Recent::default() };
            self.store.forget_old_workers().await?;
        }
        if self.recent.workers.get(&worker.id) != Some(&study) {
            self.recent.workers.insert(worker.id.clone(), study);
            self.store.see_worker(worker, study, self.lease_ttl + PERIOD);
        }
        Ok(())
    }

    pub(super) async fn see_worker_leave(&mut self, worker: &str) -> Result<()> {
        self.recent.workers.remove(worker);
        Ok(self.store.see_worker_leave(worker).await?)
    }
}
