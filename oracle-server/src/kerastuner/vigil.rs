//! Keeping the leases of workers that send no heartbeats.
//!
//! A lease is only ever left to expire here, never ended. So a worker that was wrongly given up
//! still delivers its result, unless another has taken the trial by then.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::connection::Connection;
use crate::engine::Engine;
use crate::error::Result;
use crate::lease::Lease;

/// gRPC closes a connection once it has had no call for 30 minutes. One that closes sooner has lost its worker.
const NOT_YET_IDLE: Duration = Duration::from_secs(25 * 60);
/// Rounds per TTL, so that a closed connection is noticed before the grace for it is over.
const ROUNDS: u32 = 4;

/// How long a lease lasts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patience {
    /// From the worker's last call.
    pub silence: Duration,
    /// From its death.
    pub lease_ttl: Duration,
}

impl Patience {
    fn deadline(self, heard: Instant, closed: Option<Instant>) -> Instant {
        let limit = heard + self.silence;
        let died = closed.filter(|closed| closed.duration_since(heard) < NOT_YET_IDLE);
        died.map_or(limit, |died| limit.min(died + self.lease_ttl))
    }
}

struct LastCall {
    at: Instant,
    connection: Connection,
}

pub(super) struct Vigil {
    engine: Engine,
    patience: Patience,
    calls: Mutex<HashMap<Lease, LastCall>>,
}

impl Vigil {
    pub fn new(engine: Engine, patience: Patience) -> Self {
        Self { engine, patience, calls: Mutex::default() }
    }

    /// Starts the silence of a lease's worker anew.
    pub async fn heard(&self, lease: Lease, connection: Connection) {
        let at = Instant::now();
        self.calls.lock().await.insert(lease, LastCall { at, connection });
        // If the engine cannot be told now, the next round tells it.
        let _ = self.extend(vec![(lease, self.patience.deadline(at, None))]).await;
    }

    /// Tells the engine every deadline, over and over: connections close, and it forgets after a failed commit.
    pub async fn keep(&self) {
        loop {
            tokio::time::sleep(self.patience.lease_ttl / ROUNDS).await;
            let deadline = |call: &LastCall| self.patience.deadline(call.at, call.connection.closed_at());
            let deadlines = self.calls.lock().await.iter().map(|(lease, call)| (*lease, deadline(call))).collect();
            // The engine logs its own failures.
            let _ = self.extend(deadlines).await;
        }
    }

    async fn extend(&self, deadlines: Vec<(Lease, Instant)>) -> Result<()> {
        for ended in self.engine.set_deadlines(deadlines).await? {
            self.calls.lock().await.remove(&ended);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn only_a_connection_that_closes_before_it_is_idle_means_death() {
        let patience = Patience { silence: 600 * MINUTE, lease_ttl: MINUTE };
        let heard = Instant::now();
        let lasts = |closed: Option<u32>| patience.deadline(heard, closed.map(|after| heard + after * MINUTE)) - heard;
        assert_eq!(lasts(None), 600 * MINUTE);
        assert_eq!(lasts(Some(10)), 11 * MINUTE);
        assert_eq!(lasts(Some(30)), 600 * MINUTE);
    }
}
