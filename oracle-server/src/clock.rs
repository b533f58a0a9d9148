//! The clock by which leases expire.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The monotonic clock, less the time in which the oracle could not hear its workers. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Clock(Arc<Mutex<Setting>>);

#[derive(Debug, Default)]
struct Setting {
    skipped: Duration,
    stopped_at: Option<Instant>,
}

impl Clock {
    /// A clock for tests, which moves only by [`Self::advance`].
    pub fn stopped() -> Self {
        Self(Arc::new(Mutex::new(Setting { stopped_at: Some(Instant::now()), ..Setting::default() })))
    }

    pub fn advance(&self, time: Duration) {
        self.setting().stopped_at.iter_mut().for_each(|now| *now += time);
    }

    pub fn now(&self) -> Instant {
        let setting = self.setting();
        setting.stopped_at.unwrap_or_else(|| Instant::now() - setting.skipped)
    }

    /// Leaves out some of the real time that has just passed.
    pub(crate) fn skip(&self, time: Duration) {
        self.setting().skipped += time;
    }

    fn setting(&self) -> MutexGuard<'_, Setting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
