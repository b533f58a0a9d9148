//! The connection to the oracle, and patience with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tuner_proto::{Client, Error};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A client that all of a worker's slots share.
#[derive(Debug, Clone)]
pub struct Link {
    client: Client,
    /// So that an outage is logged once, and not by every call.
    is_away: Arc<AtomicBool>,
    /// A token that stops working is an outage too, and no reason to drop a result.
    was_admitted: Arc<AtomicBool>,
}

impl Link {
    pub fn new(client: Client) -> Self {
        Self { client, is_away: Arc::default(), was_admitted: Arc::default() }
    }

    /// Whether the latest call went unanswered.
    pub fn is_away(&self) -> bool {
        self.is_away.load(Ordering::Relaxed)
    }

    /// Makes a call until the oracle answers it. Every call of the interface is safe to repeat.
    pub async fn persist<'a, T, F>(&'a self, call: impl Fn(&'a Client) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut pause = FIRST_PAUSE;
        loop {
            match call(&self.client).await {
                Err(error @ Error::Denied(_)) if !self.was_admitted.load(Ordering::Relaxed) => return Err(error),
                Err(error @ (Error::Unavailable { .. } | Error::Denied(_))) => {
                    if !self.is_away.swap(true, Ordering::Relaxed) {
                        tracing::warn!("{error}; trying again until it answers");
                    }
                    // Jitter keeps a cluster's workers from all returning in the same instant.
                    tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
                answer => {
                    self.was_admitted.store(true, Ordering::Relaxed);
                    if self.is_away.swap(false, Ordering::Relaxed) {
                        tracing::info!("the oracle answers");
                    }
                    return answer;
                }
            }
        }
    }
}
