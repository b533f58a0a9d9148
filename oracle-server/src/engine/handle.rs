//! Making the writer, and sending it commands.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::signals::Signals;
use super::state::State;
use super::writer::{self, BoxFuture, Command};
use crate::artifacts::Artifacts;
use crate::error::Result;
use crate::store::Store;
use crate::{Clock, Error, Reader};

const QUEUED_COMMANDS: usize = 4096;
/// Further ones wait outside the queue, so that heartbeats pass a crowd that asks for work.
const QUEUED_CLAIMS: usize = 64;

/// A handle to the oracle's state. Clones share it.
#[derive(Debug, Clone)]
pub struct Engine {
    pub reader: Reader,
    pub artifacts: Artifacts,
    pub oracle_id: String,
    pub clock: Clock,
    /// Ends the calls that wait.
    pub shutdown: CancellationToken,
    /// Whether a study may have `on_end`.
    pub takes_on_end: bool,
    pub(super) commands: mpsc::Sender<Box<dyn Command>>,
    pub(super) claims: Arc<Semaphore>,
    pub(super) signals: Signals,
}

impl Engine {
    /// Also gives the writer, which hands the store back when the last handle is dropped. On SQLite it blocks the
    /// thread that runs it.
    pub async fn start(
        store: Store,
        reader: Reader,
        artifacts: Artifacts,
        lease_ttl: Duration,
        clock: Clock,
        shutdown: CancellationToken,
    ) -> Result<(Self, impl Future<Output = Store> + Send + 'static)> {
        let state = State::new(store, artifacts.clone(), lease_ttl, clock.clone()).await?;
        let (commands, queue) = mpsc::channel(QUEUED_COMMANDS);
        let engine = Self {
            reader,
            artifacts,
            oracle_id: state.oracle_id.clone(),
            clock,
            shutdown,
            takes_on_end: false,
            commands,
            claims: Semaphore::new(QUEUED_CLAIMS).into(),
            signals: Signals::default(),
        };
        let writer = writer::run(state, queue, engine.signals.clone());
        Ok((engine, writer))
    }

    /// Changes after every commit.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.signals.committed.subscribe()
    }

    pub async fn writer_gone(&self) {
        self.commands.closed().await;
    }

    /// Runs `write` in the writer's next batch, and gives its answer once that is on disk.
    pub(super) async fn write<T, F>(&self, write: F) -> Result<T>
    where
        T: Send + 'static,
        F: for<'a> FnOnce(&'a mut State) -> BoxFuture<'a, Result<T>> + Clone + Send + 'static,
    {
        let (command, answer) = writer::command(write);
        self.commands.send(command).await.map_err(|_| Error::ShuttingDown)?;
        answer.await.map_err(|_| Error::ShuttingDown)?
    }
}
