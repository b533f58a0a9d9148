//! The connection to the oracle. Calls are repeated until the oracle itself answers them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use tuner_proto::{Client, Error, RENEWAL};

type Result<T> = std::result::Result<T, Error>;

/// Jitter keeps a cluster's workers from all returning in the same instant. It can double a pause.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_millis(1500))
    .with_jitter()
    .without_max_times();

/// A client that all of a worker's slots share.
#[derive(Debug, Clone)]
pub struct Link {
    client: Client,
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The id of the first oracle that answered.
    oracle: OnceLock<String>,
    is_replaced: AtomicBool,
    /// Why the latest call went unanswered, so that each cause is logged once, and not by every call.
    outage: Mutex<Option<String>>,
}

impl Link {
    /// Waits for the oracle, makes sure that it lets this worker write, and gives its id.
    pub async fn open(client: Client) -> Result<(Self, String)> {
        let (link, nobody) = (Self { client, state: Arc::default() }, format!("{:032x}", rand::random::<u128>()));
        link.ask(|client| client.release_worker(&nobody)).await?;
        let id = link.ask(|_| link.identify()).await?.to_owned();
        Ok((link, id))
    }

    /// A link whose reports say how many steps of their attempt the oracle has acknowledged.
    pub fn after_steps(&self, count: Option<u64>) -> Self {
        Self { client: self.client.after_steps(count), state: self.state.clone() }
    }

    /// Whether the latest call went unanswered.
    pub fn is_away(&self) -> bool {
        self.outage().is_some()
    }

    /// Whether an oracle with another database has answered. Its refusals say nothing of the first one's leases.
    pub fn is_replaced(&self) -> bool {
        self.state.is_replaced.load(Ordering::Relaxed)
    }

    /// Asks who answers now, which updates [`Self::is_replaced`]. Gives the id of the first oracle.
    pub async fn identify(&self) -> Result<&str> {
        let unavailable = |cause| Error::Unavailable { address: self.client.address().to_string(), cause };
        let id = match self.client.oracle_id().await {
            // The id becomes the name of a folder.
            Ok(id) if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => id,
            Ok(id) => return Err(unavailable(format!("expected a hexadecimal id, found {id:?}"))),
            Err(error @ (Error::Unavailable { .. } | Error::Denied(_))) => return Err(error),
            Err(error) => return Err(unavailable(format!("something else answers there: {error}"))),
        };
        let first = self.state.oracle.get_or_init(|| id.clone());
        self.state.is_replaced.fetch_or(*first != id, Ordering::Relaxed);
        Ok(first)
    }

    /// Makes a call until the oracle answers it. Every call of the interface is safe to repeat.
    ///
    /// A token or a certificate that stops working counts as an outage, since that is no reason to drop a result.
    pub async fn persist<'a, T, F: Future<Output = Result<T>>>(&'a self, call: impl Fn(&'a Client) -> F) -> Result<T> {
        self.repeat(call, |error| matches!(error, Error::Unavailable { .. } | Error::Denied(_))).await
    }

    /// As [`Self::persist`], for a caller with nothing to lose, who gives up when it is denied. One who has been let
    /// in before first waits for a new token or certificate to reach its file.
    pub async fn ask<'a, T, F: Future<Output = Result<T>>>(&'a self, call: impl Fn(&'a Client) -> F) -> Result<T> {
        let (was_let_in, denied_at) = (self.state.oracle.get().is_some(), OnceLock::new());
        let is_outage = |error: &Error| match error {
            Error::Denied(_) => was_let_in && denied_at.get_or_init(Instant::now).elapsed() < RENEWAL,
            error => matches!(error, Error::Unavailable { .. }),
        };
        self.repeat(call, is_outage).await
    }

    async fn repeat<'a, T, F: Future<Output = Result<T>>>(
        &'a self,
        call: impl Fn(&'a Client) -> F,
        is_outage: impl Fn(&Error) -> bool,
    ) -> Result<T> {
        let try_once = || async {
            match call(&self.client).await {
                answer @ (Ok(_) | Err(Error::Unavailable { .. } | Error::Denied(_) | Error::File { .. })) => answer,
                // A proxy can imitate a refusal. So it counts only if the oracle then names itself, and repeats it.
                refusal => {
                    self.identify().await?;
                    if self.is_replaced() { refusal } else { call(&self.client).await }
                }
            }
        };
        let log_new_cause = |error: &Error, _| {
            if self.outage().replace(error.to_string()) != Some(error.to_string()) {
                tracing::warn!("{error}; trying again until it answers");
            }
        };
        let answer = try_once.retry(BACKOFF).when(is_outage).notify(log_new_cause).await;
        if !matches!(answer, Err(Error::Denied(_))) && self.outage().take().is_some() {
            tracing::info!("the oracle answers");
        }
        answer
    }

    fn outage(&self) -> MutexGuard<'_, Option<String>> {
        self.state.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
