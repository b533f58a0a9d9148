//! What each worker has asked and been answered in the last few seconds, which spares the store some work.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tuner_core::Trial;

use crate::lease::{Lease, StudyId};

/// Forgetting everything this often keeps the memory small.
pub(super) const PERIOD: Duration = Duration::from_secs(2);

/// By the worker's id.
#[derive(Default)]
pub(super) struct Recent {
    since: Option<Instant>,
    pub calls: HashMap<String, Calls>,
}

#[derive(Default)]
pub(super) struct Calls {
    /// The study that the worker's row names.
    pub study: Option<StudyId>,
    /// No request with a higher id has started an attempt. Absent until the store has been asked.
    pub highest_request: Option<String>,
    /// The trial that the report under this lease completed, for a client that follows every report with `EndTrial`.
    pub completed: Option<(Lease, Box<Trial>)>,
}

impl Recent {
    pub fn note_request(&mut self, worker: &str, request: Option<String>) {
        if let Some(calls) = self.calls.get_mut(worker) {
            calls.highest_request = calls.highest_request.take().max(request);
        }
    }

    /// Looking through the few recent workers is quicker than a query.
    pub fn take_completed(&mut self, lease: Lease) -> Option<Trial> {
        let completed = self.calls.values_mut().find_map(|calls| calls.completed.take_if(|(own, _)| *own == lease));
        completed.map(|(_, trial)| *trial)
    }

    /// Forgets everything if it is time to, and says whether it was.
    pub fn expire(&mut self, now: Instant) -> bool {
        let is_due = self.since.is_none_or(|since| now >= since + PERIOD);
        if is_due {
            *self = Self { since: Some(now), calls: HashMap::new() };
        }
        is_due
    }
}
