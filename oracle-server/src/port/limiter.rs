//! Limits on connections, such that clients without a token cannot crowd out those with one.
//!
//! A connection is *pending* until a request on it has passed the guard, and *admitted* from then on. When too many
//! are pending, the oldest is closed. When too many are admitted, the requests of further ones are refused.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tokio_util::sync::CancellationToken;

use crate::access::{Refusal, Right};

const MOST_PENDING: usize = 4096;
/// How long a connection may take over its handshake and its first request that is served.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct ConnectionLimiter {
    most_admitted: usize,
    most_pending: usize,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    last_id: u64,
    admitted: HashSet<u64>,
    /// By order of arrival, each with the token that closes it.
    pending: BTreeMap<u64, CancellationToken>,
}

/// Counts a connection, until this is dropped.
pub(super) struct Permit {
    limiter: Arc<ConnectionLimiter>,
    id: u64,
    close: CancellationToken,
    was_served: AtomicBool,
}

impl ConnectionLimiter {
    /// Leaves an eighth of the process's files to the database and the artifacts.
    pub fn new(cap: usize) -> Arc<Self> {
        let files = getrlimit(Resource::Nofile).current.and_then(|files| usize::try_from(files).ok());
        let eighth = files.unwrap_or(usize::MAX) / 8;
        let (most_admitted, most_pending) = (cap.min(eighth * 6), eighth.clamp(1, MOST_PENDING));
        if most_admitted < cap {
            tracing::info!("the limit on open files allows {most_admitted} connections");
        }
        Arc::new(Self { most_admitted, most_pending, open: Mutex::default() })
    }

    pub fn accept(self: &Arc<Self>, close: CancellationToken) -> Permit {
        let mut open = self.open();
        if open.pending.len() >= self.most_pending
            && let Some((_, oldest)) = open.pending.pop_first()
        {
            oldest.cancel();
        }
        open.last_id += 1;
        let id = open.last_id;
        open.pending.insert(id, close.clone());
        Permit { limiter: self.clone(), id, close, was_served: false.into() }
    }

    fn open(&self) -> MutexGuard<'_, Open> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Permit {
    /// Decides on a request that the guard has let pass. A health probe, or a request with priority, is served even at
    /// the limit, and its connection stays pending.
    pub fn admit(&self, right: Right, has_priority: bool) -> Result<(), Refusal> {
        let mut open = self.limiter.open();
        if right > Right::Probe && !open.admitted.contains(&self.id) {
            if open.admitted.len() < self.limiter.most_admitted {
                open.admitted.insert(self.id);
                open.pending.remove(&self.id);
            } else if !has_priority {
                return Err(Refusal::Full);
            }
        }
        self.was_served.store(true, Relaxed);
        Ok(())
    }

    /// Completes when the connection should close.
    pub async fn revoked(&self) {
        let timed_out = tokio::time::timeout(FIRST_REQUEST_TIMEOUT, self.close.cancelled()).await.is_err();
        if timed_out && self.was_served.load(Relaxed) {
            self.close.cancelled().await;
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut open = self.limiter.open();
        open.pending.remove(&self.id);
        open.admitted.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_connection_closes_only_the_oldest_pending_one() {
        let limiter = Arc::new(ConnectionLimiter { most_admitted: 1, most_pending: 2, open: Mutex::default() });
        let accept = || limiter.accept(CancellationToken::new());
        let admitted = accept();
        admitted.admit(Right::Write, false).unwrap();
        let pending = [accept(), accept(), accept()];
        assert_eq!(pending.each_ref().map(|permit| permit.close.is_cancelled()), [true, false, false]);
        assert!(!admitted.close.is_cancelled());

        assert_eq!(pending[2].admit(Right::Read, false), Err(Refusal::Full));
        assert_eq!(pending[2].admit(Right::Probe, false), Ok(()));
        drop(admitted);
        assert_eq!(pending[2].admit(Right::Read, false), Ok(()));
    }
}
