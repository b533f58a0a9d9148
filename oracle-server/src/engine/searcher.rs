//! A study's cached search, and the workers that wait for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Mutex;
use tuner_core::lifecycle::Study;
use tuner_core::sampler::Search;
use tuner_core::spec::StudySpec;

use crate::lease::StudyId;

/// The search of one study under one spec.
pub(super) struct Searcher {
    pub study: StudyId,
    pub spec: Arc<StudySpec>,
    /// Rebuilt from the stored trials whenever it is absent.
    pub cache: Arc<Mutex<Option<Cache>>>,
    waiters: AtomicUsize,
}

pub(super) struct Cache {
    pub search: Search,
    /// The search has seen every change up to this one.
    pub revision: i64,
    /// The trials of the last round that were made for waiters still in the queue.
    pub spare: usize,
}

/// A worker that needs a new trial. It is counted until it is served or hangs up.
pub(super) struct Waiter {
    pub searcher: Arc<Searcher>,
    /// How many trials the study may have, as the writer saw it.
    pub most_trials: u32,
}

impl Searcher {
    pub fn new(study: StudyId, spec: Arc<StudySpec>) -> Arc<Self> {
        Arc::new(Self { study, spec, cache: Arc::default(), waiters: AtomicUsize::new(0) })
    }

    pub fn add_waiter(self: &Arc<Self>, study: &Study) -> Waiter {
        self.waiters.fetch_add(1, Ordering::Relaxed);
        let more = study.trials_left().min(study.parallel_trials_left());
        Waiter { searcher: self.clone(), most_trials: study.summary().tally.trials.saturating_add(more) }
    }

    pub fn waiters(&self) -> usize {
        self.waiters.load(Ordering::Relaxed)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.searcher.waiters.fetch_sub(1, Ordering::Relaxed);
    }
}
