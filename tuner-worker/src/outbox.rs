//! Results, which stay on the worker's disk until the oracle has them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tracing::{debug, warn};
use tuner_core::work::{Assignment, LogChunk, Report, SnapshotKind, Step};
use tuner_proto::{Error, archive};

use crate::folder::write_durably;
use crate::link::Link;

/// Keeps a request well below the 4 MiB that the oracle accepts.
const METRICS_PER_REQUEST: usize = 5_000;
/// Long enough for somebody to make room. A model that will never fit must not hold its score back for ever.
const MODEL_PATIENCE: Duration = Duration::from_secs(3600);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A checkpoint or a model that a child has left on this disk.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saved {
    pub kind: SnapshotKind,
    pub step: u64,
    pub path: PathBuf,
}

impl Saved {
    /// Fails only if the lease is refused. A file that cannot be sent is not worth the execution.
    pub async fn upload(&self, link: &Link, lease: &str) -> Result<(), Error> {
        // There will be a later checkpoint, but no later model.
        let patience = if self.kind == SnapshotKind::Model { MODEL_PATIENCE } else { Duration::ZERO };
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            match link.persist(|client| client.upload_snapshot(lease, self.kind, self.step, &self.path)).await {
                Err(refusal @ (Error::Superseded(_) | Error::NotFound(_))) => return Err(refusal),
                Err(error @ Error::NoRoom(_)) if start.elapsed() < patience => {
                    warn!("cannot send the {} yet: {error}", self.kind);
                    tokio::time::sleep(pause).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                    continue;
                }
                Err(error) => warn!("giving up on the {} of step {}: {error}", self.kind, self.step),
                Ok(artifact) => debug!(lease, step = self.step, bytes = artifact.bytes, "{} stored", self.kind),
            }
            return Ok(());
        }
    }

    /// Removes it in the background. Whatever stays goes with the attempt's folder.
    pub fn discard(self) {
        spawn_blocking(move || fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path)));
    }
}

/// All that the oracle has yet to hear of an attempt that has ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Parcel {
    pub lease: String,
    pub steps: Vec<Step>,
    pub log: Option<LogChunk>,
    pub files: Vec<Saved>,
    /// Absent when the attempt is handed back.
    pub report: Option<Report>,
}

/// A slot's outbox, which holds at most one parcel, since a slot delivers before it asks for work.
#[derive(Debug, Clone)]
pub struct Outbox {
    /// The slot's folder. A parcel's files stay where they are in it, and it may move as a whole.
    folder: PathBuf,
}

impl Outbox {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn file(&self) -> PathBuf {
        self.folder.join("outbox.json")
    }

    pub fn is_empty(&self) -> bool {
        !self.file().exists()
    }

    pub async fn put(&self, parcel: &Parcel) -> Result<()> {
        let (outbox, parcel) = (self.clone(), parcel.clone());
        let written = spawn_blocking(move || outbox.write(parcel)).await?;
        written.with_context(|| format!("cannot write {}", self.file().display()))
    }

    fn write(&self, mut parcel: Parcel) -> Result<()> {
        for saved in &mut parcel.files {
            // The result matters more than a file, whose loss the upload reports.
            let _ = sync(&saved.path, &self.folder);
            saved.path = saved.path.strip_prefix(&self.folder).unwrap_or(&saved.path).to_owned();
        }
        Ok(write_durably(&self.file(), &serde_json::to_vec(&parcel)?)?)
    }

    /// The parcel that an earlier run left undelivered.
    pub fn get(&self) -> Result<Option<Parcel>> {
        if self.is_empty() {
            return Ok(None);
        }
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(self.file())?)?);
        let mut parcel: Parcel = read().with_context(|| format!("cannot read {}", self.file().display()))?;
        parcel.files.iter_mut().for_each(|saved| saved.path = self.folder.join(&saved.path));
        Ok(Some(parcel))
    }

    pub fn clear(&self) {
        // A parcel that stays is only delivered twice, which is safe.
        let _ = fs::remove_file(self.file());
    }
}

/// Syncs all that is at `path`, and the folders between it and `root`.
fn sync(path: &Path, root: &Path) -> io::Result<()> {
    archive::walk(path).try_for_each(|entry| File::open(entry?.path())?.sync_all())?;
    path.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(|folder| File::open(folder)?.sync_all())
}

impl Parcel {
    /// Waits for as long as the oracle is away, and gives the worker's next assignment.
    pub async fn deliver(&self, link: &Link, is_leaving: impl Fn() -> bool) -> Result<Option<Assignment>, Error> {
        let (mut unsent, mut log) = (self.steps.as_slice(), self.log.as_ref());
        while !unsent.is_empty() || log.is_some() {
            let batch;
            (batch, unsent) = unsent.split_at(batch_size(unsent));
            link.persist(|client| client.report_steps(&self.lease, batch, log)).await?;
            log = None;
        }
        for saved in &self.files {
            saved.upload(link, &self.lease).await?;
        }
        let next = match &self.report {
            Some(report) => {
                let next =
                    link.persist(|client| client.report_execution(&self.lease, report.clone(), is_leaving())).await?;
                debug!(lease = self.lease, "{} stored", if report.failure.is_some() { "failure" } else { "result" });
                next
            }
            None => None,
        };
        if next.is_none() {
            link.persist(|client| client.end_trial(&self.lease)).await?;
        }
        Ok(next)
    }
}

/// How many of the first steps go in one request.
pub fn batch_size<'a>(steps: impl IntoIterator<Item = &'a Step>) -> usize {
    let mut metrics = 0;
    let has_room = |step: &&Step| {
        let before = metrics;
        metrics += step.metrics.len() + step.erase.len() + 1;
        before < METRICS_PER_REQUEST
    };
    steps.into_iter().take_while(has_room).count()
}
