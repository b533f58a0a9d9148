//! The connection to the oracle, and patience with it.

use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tuner_proto::{Client, Error};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A client that all of a worker's slots share.
#[derive(Debug, Clone)]
pub struct Link {
    client: Client,
    /// Why the latest call went unanswered, so that an outage is logged once, and not by every call.
    outage: Arc<Mutex<Option<Discriminant<Error>>>>,
}

impl Link {
    pub fn new(client: Client) -> Self {
        Self { client, outage: Arc::default() }
    }

    /// Whether the latest call went unanswered.
    pub fn is_away(&self) -> bool {
        self.outage().is_some()
    }

    /// Waits for the oracle, makes sure that it lets this worker write, and gives its id.
    pub async fn enter(&self) -> Result<String, Error> {
        let nobody = format!("{:032x}", rand::random::<u128>());
        self.ask(|client| client.release_worker(&nobody)).await?;
        self.ask(|client| client.oracle_id()).await
    }

    /// Makes a call until the oracle answers it. Every call of the interface is safe to repeat.
    ///
    /// A token or a certificate that stops working counts as an outage, since that is no reason to drop a result.
    pub async fn persist<'a, T, F>(&'a self, call: impl Fn(&'a Client) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        self.repeat(call, |error| matches!(error, Error::Unavailable { .. } | Error::Denied(_))).await
    }

    /// As [`Self::persist`], for a caller with nothing to lose, who gives up when it is denied.
    pub async fn ask<'a, T, F>(&'a self, call: impl Fn(&'a Client) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        self.repeat(call, |error| matches!(error, Error::Unavailable { .. })).await
    }

    async fn repeat<'a, T, F>(
        &'a self,
        call: impl Fn(&'a Client) -> F,
        is_outage: fn(&Error) -> bool,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut pause = FIRST_PAUSE;
        loop {
            match call(&self.client).await {
                Err(error) if is_outage(&error) => {
                    if self.outage().replace(discriminant(&error)) != Some(discriminant(&error)) {
                        tracing::warn!("{error}; trying again until it answers");
                    }
                    // Jitter keeps a cluster's workers from all returning in the same instant.
                    tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
                denied @ Err(Error::Denied(_)) => return denied,
                answer => {
                    if self.outage().take().is_some() {
                        tracing::info!("the oracle answers");
                    }
                    return answer;
                }
            }
        }
    }

    fn outage(&self) -> MutexGuard<'_, Option<Discriminant<Error>>> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
