//! What the writer tells the rest of the oracle.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;

use crate::Error;
use crate::metrics::Metrics;

#[derive(Debug, Clone, Default)]
pub(super) struct Signals {
    /// Something was stored.
    pub committed: watch::Sender<()>,
    /// A worker that was told to wait may now get another answer.
    pub work: watch::Sender<()>,
    /// The `on_end` of some study may be due.
    pub ended: watch::Sender<()>,
    pub status: watch::Sender<WriterStatus>,
    pub metrics: Arc<Metrics>,
}

#[derive(Debug, Default)]
pub struct WriterStatus {
    /// When the batch in progress began.
    pub(super) busy_since: Option<Instant>,
    /// Why the latest batch that wrote anything has failed.
    pub(super) failure: Option<Error>,
}

impl WriterStatus {
    pub fn is_idle_and_sound(&self) -> bool {
        self.busy_since.is_none() && self.failure.is_none()
    }
}
