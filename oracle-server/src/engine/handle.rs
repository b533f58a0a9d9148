//! The oracle's behaviour, between the RPCs above and the store below.

mod claim;
mod deadlines;
mod growth;
mod health;
mod log;
mod recent;
mod report;
mod search;
#[cfg(test)]
mod simulation;
mod snapshots;
mod state;
mod steering;
mod studies;
mod writer;

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use self::state::State;
pub use self::steering::Steering;
pub use self::studies::Put;
use self::writer::{BoxFuture, Command, Signals};
use crate::artifacts::Artifacts;
use crate::error::Result;
use crate::store::Store;
use crate::{Error, Reader};

const QUEUED_COMMANDS: usize = 4096;

/// The monotonic clock by which leases expire.
pub type Clock = fn() -> std::time::Instant;

/// A handle to the oracle's state. Clones share it.
#[derive(Debug, Clone)]
pub struct Engine {
    pub reader: Reader,
    pub artifacts: Artifacts,
    pub oracle_id: String,
    /// Ends the calls that wait.
    pub shutdown: CancellationToken,
    commands: mpsc::Sender<Command>,
    signals: Signals,
}

impl Engine {
    /// Starts the writer, which ends when the last handle is dropped.
    pub async fn start(
        store: Store,
        reader: Reader,
        artifacts: Artifacts,
        lease_ttl: Duration,
        clock: Clock,
        shutdown: CancellationToken,
    ) -> Result<(Self, JoinHandle<Result<()>>)> {
        let state = State::new(store, artifacts.clone(), lease_ttl, clock).await?;
        let (commands, queue) = mpsc::channel(QUEUED_COMMANDS);
        let engine = Self {
            reader,
            artifacts,
            oracle_id: state.oracle_id.clone(),
            shutdown,
            commands,
            signals: Signals::default(),
        };
        let writer = tokio::spawn(writer::run(state, queue, engine.signals.clone()));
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
    async fn write<T, F>(&self, write: F) -> Result<T>
    where
        T: Send + 'static,
        F: for<'a> FnOnce(&'a mut State) -> BoxFuture<'a, Result<T>> + Send + 'static,
    {
        let (command, answer) = Command::new(write);
        self.commands.send(command).await.map_err(|_| Error::ShuttingDown)?;
        answer.await.map_err(|_| Error::ShuttingDown)?
    }
}
