//! The one task that writes: it runs all waiting commands in one transaction, commits, and only then replies.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, oneshot, watch};

use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::sqlite_error::is_damage;

/// Bounds how long the first command of a batch waits for its reply.
const LARGEST_BATCH: usize = 256;

pub(super) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Sends a command's answer, given the result of the commit.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;

type Run = Box<dyn for<'a> FnOnce(Result<&'a mut State>) -> BoxFuture<'a, (Reply, Result<()>)> + Send>;

/// A write. Running it gives its reply, and any error of the store, which spoils the batch.
pub(super) struct Command(Run);

impl Command {
    pub fn new<T, F>(write: F) -> (Self, oneshot::Receiver<Result<T>>)
    where
        T: Send + 'static,
        F: for<'a> FnOnce(&'a mut State) -> BoxFuture<'a, Result<T>> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let run: Run = Box::new(|state| {
            Box::pin(async move {
                let answer = async { write(state?).await }.await;
                // A refusal comes before any change, so it leaves the batch sound.
                let health = match &answer {
                    Err(error @ Error::Store(_)) => Err(error.clone()),
                    _ => Ok(()),
                };
                let reply: Reply = Box::new(move |committed| drop(sender.send(committed.and(answer))));
                (reply, health)
            })
        });
        (Self(run), receiver)
    }
}

/// What the writer announces after a commit.
#[derive(Debug, Clone, Default)]
pub(super) struct Signals {
    /// Something was stored.
    pub committed: watch::Sender<()>,
    /// A worker that was told to wait may now get another answer.
    pub work: watch::Sender<()>,
    /// Whether the latest batch that wrote anything has failed.
    pub failing: watch::Sender<bool>,
    pub metrics: Arc<Metrics>,
}

/// Runs until every sender is gone.
pub(super) async fn run(mut state: State, mut commands: mpsc::Receiver<Command>, signals: Signals) -> Result<()> {
    let mut batch = Vec::new();
    let mut health = Ok(());
    while commands.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
        let start = Instant::now();
        // Damage is final, since any further write could spread it.
        if health.as_ref().is_err_and(|error| !matches!(error, Error::Store(cause) if is_damage(cause))) {
            // Memory went ahead of the disk when the last batch failed.
            health = state.load().await;
        }
        let mut replies = Vec::with_capacity(batch.len());
        for Command(run) in batch.drain(..) {
            let reply;
            (reply, health) = run(health.map(|()| &mut state)).await;
            replies.push(reply);
        }
        if health.is_ok() {
            health = state.commit(&signals).await;
        }
        if let Err(error) = &health {
            tracing::error!("{error}; {} requests were refused, and can be sent again", replies.len());
            state.store.roll_back().await;
            signals.failing.send_replace(true);
        }
        signals.metrics.batch_ended(replies.len(), start.elapsed(), health.is_ok());
        for reply in replies {
            reply(health.clone());
        }
    }
    Ok(state.store.close().await?)
}
