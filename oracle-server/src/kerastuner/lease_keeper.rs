//! Keeping the leases of workers that send no heartbeats.
//!
//! A lease is only ever left to expire here, never ended. So a worker that was wrongly taken for dead
//! still delivers its result, unless another has taken the trial by then.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::engine::Engine;
use crate::lease::Lease;

/// gRPC closes a connection once it has had no call for 30 minutes. One that closes sooner has lost its worker.
const NOT_YET_IDLE: Duration = Duration::from_secs(25 * 60);
/// Rounds per TTL, which bounds how late a closed connection is noticed.
const ROUNDS: u32 = 4;

/// When a connection closed, which is the only sign of death that a worker gives. Each request carries that of its own.
pub(crate) type ClosedAt = Arc<OnceLock<Instant>>;

/// How long a lease lasts.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Timeouts {
    /// From the worker's last call.
    pub silence: Duration,
    /// From its death.
    pub lease_ttl: Duration,
}

struct LastCall {
    /// In real time, as is `closed_at`, since the worker's idle timer runs on while the oracle is frozen.
    at: Instant,
    closed_at: ClosedAt,
    /// On the engine's clock, which does not count that time.
    deadline: Instant,
}

impl LastCall {
    fn worker_is_dead(&self) -> bool {
        self.closed_at.get().is_some_and(|closed| closed.duration_since(self.at) < NOT_YET_IDLE)
    }
}

pub(crate) struct LeaseKeeper {
    engine: Engine,
    timeouts: Timeouts,
    calls: Mutex<HashMap<Lease, LastCall>>,
}

impl LeaseKeeper {
    pub fn new(engine: Engine, timeouts: Timeouts) -> Self {
        Self { engine, timeouts, calls: Mutex::default() }
    }

    /// Notes a call from the holder of a lease.
    pub async fn renew(&self, lease: Lease, closed_at: ClosedAt) {
        let deadline = self.engine.clock.now() + self.timeouts.silence;
        self.calls.lock().await.insert(lease, LastCall { at: Instant::now(), closed_at, deadline });
        self.set_deadlines(vec![(lease, deadline)]).await;
    }

    /// Repeats every deadline until shutdown, since connections close, and the engine forgets after a failed commit.
    pub async fn run(&self) {
        let pause = || tokio::time::sleep(self.timeouts.lease_ttl / ROUNDS);
        while self.engine.shutdown.run_until_cancelled(pause()).await.is_some() {
            let (mut deadlines, after_ttl) = (Vec::new(), self.engine.clock.now() + self.timeouts.lease_ttl);
            for (lease, call) in self.calls.lock().await.iter_mut() {
                if call.worker_is_dead() {
                    call.deadline = call.deadline.min(after_ttl);
                }
                deadlines.push((*lease, call.deadline));
            }
            self.set_deadlines(deadlines).await;
        }
    }

    /// The engine logs a failure, and the next round tries again.
    async fn set_deadlines(&self, deadlines: Vec<(Lease, Instant)>) {
        for ended in self.engine.set_deadlines(deadlines).await.unwrap_or_default() {
            self.calls.lock().await.remove(&ended);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_connection_that_closes_before_it_is_idle_means_death() {
        let at = Instant::now();
        let is_dead = |minutes: Option<u64>| {
            let closed_at = minutes.map_or_else(OnceLock::new, |after| (at + Duration::from_mins(after)).into());
            LastCall { at, closed_at: closed_at.into(), deadline: at }.worker_is_dead()
        };
        assert_eq!([None, Some(10), Some(30)].map(is_dead), [false, true, false]);
    }
}
