//! Leases that last longer than the TTL, for workers that cannot send heartbeats.

use tokio::time::Instant;

use super::Engine;
use super::state::State;
use crate::error::Result;
use crate::lease::Lease;

impl Engine {
    /// Sets when each lease expires, until it is next renewed or reloaded. Gives those that are no longer live.
    pub async fn set_deadlines(&self, deadlines: Vec<(Lease, Instant)>) -> Result<Vec<Lease>> {
        self.write(|state| Box::pin(async { Ok(state.set_deadlines(deadlines)) })).await
    }
}

impl State {
    fn set_deadlines(&mut self, deadlines: Vec<(Lease, Instant)>) -> Vec<Lease> {
        let (mut ended, now) = (Vec::new(), self.now());
        for (lease, deadline) in deadlines {
            match self.study(lease.study) {
                Ok(study) if study.live(lease.attempt).is_some_and(|attempt| attempt.secret == lease.secret) => {
                    study.renew_until(lease.execution(), now, deadline.into_std());
                }
                _ => ended.push(lease),
            }
        }
        ended
    }
}
