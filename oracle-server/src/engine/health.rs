//! Whether the oracle can store what it is sent, which the writer's latest batch decides.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use crate::error::Result;
use crate::metrics::Metrics;

/// Longer than a worker waits between tries, so that real writes decide whenever there are any.
const PROBE_PAUSE: Duration = Duration::from_secs(4);
/// The database's log may have room for one more page on a disk that is full.
const PROBE_BYTES: usize = 1 << 20;

impl Engine {
    pub fn metrics(&self) -> &Arc<Metrics> {
        &self.signals.metrics
    }

    pub fn is_serving(&self) -> bool {
        !(*self.signals.failing.borrow() || self.commands.is_closed() || self.shutdown.is_cancelled())
    }

    /// Completes when a batch has failed.
    pub async fn failure(&self) {
        let _ = self.signals.failing.subscribe().wait_for(|is_failing| *is_failing).await;
    }

    /// Completes when a batch is stored again. A failing oracle may be sent none, so this makes its own.
    pub async fn recovery(&self) {
        let mut failing = self.signals.failing.subscribe();
        while *failing.borrow_and_update() {
            if tokio::time::timeout(PROBE_PAUSE, failing.changed()).await.is_err() {
                let _ = self.probe().await;
            }
        }
    }

    async fn probe(&self) -> Result<()> {
        let mut file = self.artifacts.receive()?;
        file.write(&vec![0xa5; PROBE_BYTES]).await?;
        drop(file.finish().await?);
        self.write(|state| Box::pin(async { Ok(state.store.touch().await?) })).await
    }
}
