//! Whether the oracle can store what it is sent.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use tuner_core::hint;

use super::Engine;
use super::signals::WriterStatus;
use crate::Error;
use crate::artifacts::Incoming;
use crate::error::Result;
use crate::metrics::Metrics;

/// A batch that has taken this long counts as hung.
const LONGEST_BATCH: Duration = Duration::from_secs(15);
const PROBE_PAUSE: Duration = Duration::from_secs(4);
/// The database's log may have room for one more page on a disk that is full.
const PROBE_BYTES: usize = 1 << 20;

impl Engine {
    pub fn metrics(&self) -> &Arc<Metrics> {
        &self.signals.metrics
    }

    pub fn writer_status(&self) -> watch::Receiver<WriterStatus> {
        self.signals.status.subscribe()
    }

    /// How long the batch in progress has taken.
    pub fn busy_for(&self) -> Duration {
        let since = self.signals.status.borrow().busy_since;
        since.map_or(Duration::ZERO, |since| self.clock.now().saturating_duration_since(since))
    }

    /// Why the oracle cannot store writes at the moment, if that is so.
    pub fn problem(&self) -> Option<String> {
        let busy = self.busy_for();
        if self.commands.is_closed() || self.shutdown.is_cancelled() {
            Some(Error::ShuttingDown.to_string())
        } else if busy >= LONGEST_BATCH {
            Some(format!("a write has been waiting for the oracle's disk for {}", hint::seconds(busy.as_secs_f64())))
        } else {
            self.signals.status.borrow().failure.as_ref().map(Error::to_string)
        }
    }

    /// A failing oracle may be sent no writes, so this makes its own, to learn when they work again.
    pub async fn probe_after_failures(&self) {
        let mut status = self.writer_status();
        while status.wait_for(|status| status.failure.is_some()).await.is_ok() {
            sleep(PROBE_PAUSE).await;
            if status.borrow().failure.is_some() {
                let _ = self.probe().await;
            }
        }
    }

    async fn probe(&self) -> Result<()> {
        let mut file = Incoming::new(&self.artifacts.files, None)?;
        file.write(&vec![0xa5; PROBE_BYTES]).await?;
        drop(file.finish().await?);
        self.write(|state| Box::pin(async { Ok(state.store.touch().await?) })).await
    }
}
