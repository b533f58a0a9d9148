//! Results, which are on the worker's disk from before they are sent until the oracle has them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tuner_core::work::{Assignment, Report, Step};
use tuner_proto::Error;

use crate::folder::write_durably;
use crate::link::Link;

/// Keeps a request well below the 4 MiB that the oracle accepts.
const METRICS_PER_REQUEST: usize = 5_000;

/// All that the oracle has yet to hear of an attempt that has ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub lease: String,
    pub steps: Vec<Step>,
    pub report: Report,
}

/// A slot's outbox, which holds at most one parcel, since a slot delivers before it asks for work.
#[derive(Debug)]
pub struct Outbox {
    file: PathBuf,
}

impl Outbox {
    pub fn new(folder: &Path) -> Self {
        Self { file: folder.join("result.json") }
    }

    pub async fn put(&self, parcel: &Parcel) -> Result<()> {
        let (file, bytes) = (self.file.clone(), serde_json::to_vec(parcel)?);
        let written = tokio::task::spawn_blocking(move || write_durably(&file, &bytes)).await?;
        written.with_context(|| format!("cannot write {}", self.file.display()))
    }

    /// The parcel that an earlier run left undelivered.
    pub async fn get(&self) -> Result<Option<Parcel>> {
        let read = async {
            match tokio::fs::read(&self.file).await {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => anyhow::Ok(None),
                bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
            }
        };
        read.await.with_context(|| format!("cannot read {}", self.file.display()))
    }

    pub async fn clear(&self) {
        // A parcel that stays is only delivered twice, which is safe.
        let _ = tokio::fs::remove_file(&self.file).await;
    }
}

impl Parcel {
    /// Waits for as long as the oracle is away, and gives the worker's next assignment.
    pub async fn deliver(&self, link: &Link, is_leaving: impl Fn() -> bool) -> Result<Option<Assignment>, Error> {
        let mut unsent = self.steps.as_slice();
        while !unsent.is_empty() {
            let batch;
            (batch, unsent) = unsent.split_at(batch_size(unsent));
            link.persist(|client| client.report_steps(&self.lease, batch)).await?;
        }
        link.persist(|client| client.report_execution(&self.lease, self.report.clone(), is_leaving())).await
    }
}

/// How many of the first steps go in one request.
pub fn batch_size<'a>(steps: impl IntoIterator<Item = &'a Step>) -> usize {
    let mut metrics = 0;
    let has_room = |step: &&Step| {
        let before = metrics;
        metrics += step.metrics.len().max(1);
        before < METRICS_PER_REQUEST
    };
    steps.into_iter().take_while(has_room).count()
}
