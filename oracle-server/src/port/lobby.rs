//! Bounds on connections, such that those who never show a token cannot crowd out those who do.
//!
//! A connection is a stranger until a request on it has passed the guard. When there are too many strangers, the
//! oldest is closed. The others count towards the cap, and one that finds it reached is told so.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tokio_util::sync::CancellationToken;

use crate::access::{Refusal, Right};

const MOST_STRANGERS: usize = 4096;
/// How long a connection may take over its handshake and its first request that passes.
const GREETING: Duration = Duration::from_secs(30);

pub(super) struct Lobby {
    most_known: usize,
    most_strangers: usize,
    census: Mutex<Census>,
}

#[derive(Default)]
struct Census {
    arrivals: u64,
    known: usize,
    /// By order of arrival, each with what closes it.
    strangers: BTreeMap<u64, CancellationToken>,
}

/// A connection's place, until this is dropped.
pub(super) struct Ticket {
    lobby: Arc<Lobby>,
    number: u64,
    closing: CancellationToken,
    has_passed: AtomicBool,
    is_known: AtomicBool,
}

impl Lobby {
    /// Leaves an eighth of the process's files to the database and the artifacts.
    pub fn new(cap: usize) -> Arc<Self> {
        let files = getrlimit(Resource::Nofile).current.and_then(|files| usize::try_from(files).ok());
        let eighth = files.unwrap_or(usize::MAX) / 8;
        let (most_known, most_strangers) = (cap.min(eighth * 6), eighth.clamp(1, MOST_STRANGERS));
        if most_known < cap {
            tracing::info!("the limit on open files allows {most_known} connections");
        }
        Arc::new(Self { most_known, most_strangers, census: Mutex::default() })
    }

    pub fn enter(self: &Arc<Self>, closing: CancellationToken) -> Ticket {
        let mut census = self.census();
        if census.strangers.len() >= self.most_strangers
            && let Some((_, oldest)) = census.strangers.pop_first()
        {
            oldest.cancel();
        }
        census.arrivals += 1;
        let number = census.arrivals;
        census.strangers.insert(number, closing.clone());
        Ticket { lobby: self.clone(), number, closing, has_passed: false.into(), is_known: false.into() }
    }

    fn census(&self) -> MutexGuard<'_, Census> {
        self.census.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    /// Notes a request that the guard has let pass. Even at the cap, a health probe is answered, and so is a transfer:
    /// it comes on a connection of its own, from a worker that has its place and could not go on without.
    pub fn pass(&self, right: Right, is_transfer: bool) -> Result<(), Refusal> {
        if self.is_known.load(Relaxed) {
            return Ok(());
        }
        let mut census = self.lobby.census();
        if right > Right::Probe && !self.is_known.load(Relaxed) {
            if census.known < self.lobby.most_known {
                census.known += 1;
                census.strangers.remove(&self.number);
                self.is_known.store(true, Relaxed);
            } else if !is_transfer {
                return Err(Refusal::Full);
            }
        }
        self.has_passed.store(true, Relaxed);
        Ok(())
    }

    /// Completes when the connection should close.
    pub async fn expired(&self) {
        if tokio::time::timeout(GREETING, self.closing.cancelled()).await.is_err() && self.has_passed.load(Relaxed) {
            self.closing.cancelled().await;
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut census = self.lobby.census();
        census.strangers.remove(&self.number);
        census.known -= usize::from(*self.is_known.get_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strangers_push_out_only_older_strangers() {
        let lobby = Arc::new(Lobby { most_known: 1, most_strangers: 2, census: Mutex::default() });
        let enter = || lobby.enter(CancellationToken::new());
        let known = enter();
        known.pass(Right::Write, false).unwrap();
        let strangers = [enter(), enter(), enter()];
        assert_eq!(strangers.each_ref().map(|ticket| ticket.closing.is_cancelled()), [true, false, false]);
        assert!(!known.closing.is_cancelled());

        assert_eq!(strangers[2].pass(Right::Read, false), Err(Refusal::Full));
        assert_eq!(strangers[2].pass(Right::Probe, false), Ok(()));
        drop(known);
        assert_eq!(strangers[2].pass(Right::Read, false), Ok(()));
    }
}
