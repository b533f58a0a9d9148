//! What takes a pass over every trial, and is therefore worked out once for all watchers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;
use tuner_core::StudyState;
use tuner_core::spec::StudySpec;

use crate::error::Result;
use crate::store::{StoredStudy, StudyId};

const STUDIES_KEPT: usize = 16;
/// An outdated value is used until it is this many times as old as it took to make. That bounds its share of a core,
/// however large the study and however many watch it.
const STALENESS_FACTOR: u32 = 10;

struct Entry<T> {
    /// A change in any of these is shown at once.
    study: (StudyId, StudyState, StudySpec),
    revision: i64,
    good_until: Instant,
    value: Arc<T>,
}

/// A value for each of the studies that were last looked at.
pub struct Cache<T>(Mutex<VecDeque<Entry<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    pub async fn get(&self, study: &StoredStudy, make: impl Future<Output = Result<T>>) -> Result<Arc<T>> {
        // Held while it is made, so that a second watcher waits for the same value.
        let mut kept = self.0.lock().await;
        let (key, start) = ((study.id, study.status.state, study.spec.clone()), Instant::now());
        if let Some(entry) = kept.iter().find(|entry| entry.study == key)
            && (entry.revision == study.revision || start < entry.good_until)
        {
            return Ok(entry.value.clone());
        }
        let value = Arc::new(make.await?);
        let good_until = start + start.elapsed() * STALENESS_FACTOR;
        kept.retain(|entry| entry.study.0 != study.id);
        kept.push_front(Entry { study: key, revision: study.revision, good_until, value: value.clone() });
        kept.truncate(STUDIES_KEPT);
        Ok(value)
    }
}
