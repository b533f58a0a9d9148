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
    /// How many trials the study's budget allows, as the writer saw it.
    pub budget: u32,
    /// How many trials it had.
    trials: u32,
    /// How many more could run at once.
    room: u32,
}

impl Searcher {
    pub fn new(study: StudyId, spec: Arc<StudySpec>) -> Arc<Self> {
        Arc::new(Self { study, spec, cache: Arc::default(), waiters: AtomicUsize::new(0) })
    }

    pub fn add_waiter(self: &Arc<Self>, study: &Study) -> Waiter {
        self.waiters.fetch_add(1, Ordering::Relaxed);
        let trials = study.summary().tally.trials;
        let (budget, room) = (trials.saturating_add(study.trials_left()), study.parallel_trials_left());
        Waiter { searcher: self.clone(), budget, trials, room }
    }

    pub fn waiters(&self) -> usize {
        self.waiters.load(Ordering::Relaxed)
    }
}

impl Waiter {
    /// How many choices the study can take from a search that knows of so many trials.
    pub fn room(&self, known: u32) -> usize {
        let room = self.room.saturating_sub(known.saturating_sub(self.trials));
        // A paused trial needs no place in the budget.
        let may_continue = self.searcher.spec.is_scheduled_by_search();
        (if may_continue { room } else { room.min(self.budget.saturating_sub(known)) }) as usize
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.searcher.waiters.fetch_sub(1, Ordering::Relaxed);
    }
}
