//! The orders of the sorted lists that are being read page by page, so that each is sorted only once.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tuner_core::query::TrialQuery;

use crate::lease::StudyId;

const MOST_KEPT: usize = 4;
/// A reader who comes back later gets a fresh order.
const LIFETIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub(super) struct Orders(Mutex<Vec<Kept>>);

#[derive(Debug)]
struct Kept {
    study: StudyId,
    /// The page that was read last.
    page: TrialQuery,
    read_at: Instant,
    numbers: Vec<u32>,
}

impl Orders {
    /// The numbers of a whole list, if `page` goes on from the one that was read last.
    pub fn take(&self, study: StudyId, page: &TrialQuery) -> Option<Vec<u32>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|kept| kept.read_at.elapsed() < LIFETIME);
        let index = all.iter().position(|Kept { study: own, page: last, .. }| {
            (*own, &last.states, &last.conditions, &last.order) == (study, &page.states, &page.conditions, &page.order)
                && (1..=last.limit).contains(&page.offset.saturating_sub(last.offset))
        })?;
        Some(all.remove(index).numbers)
    }

    pub fn keep(&self, study: StudyId, page: TrialQuery, numbers: Vec<u32>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.insert(0, Kept { study, page, read_at: Instant::now(), numbers });
        all.truncate(MOST_KEPT);
    }
}
