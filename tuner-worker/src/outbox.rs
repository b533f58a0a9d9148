//! Results, which stay on the worker's disk until the oracle has them.
//!
//! A slot's outbox is one file in its folder. It holds at most one result, since a slot delivers before it asks for work.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};
use tuner_core::work::{Assignment, Decision, LogChunk, Report, SnapshotKind, Step};
use tuner_core::{Failure, FailureKind};
use tuner_proto::{Error, archive};

use crate::folder::{SlotFolder, write_durably};
use crate::link::Link;
use crate::step_queue::{StepQueue, next_batch};

const FILE: &str = "outbox.json";
/// An hour lets somebody free space on the oracle. A model that will never fit must not hold its score back for ever.
const MODEL_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(30))
    .with_total_delay(Some(Duration::from_secs(3600)))
    .without_max_times();

/// A checkpoint or a model on this disk.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LocalSnapshot {
    pub kind: SnapshotKind,
    pub step: u64,
    pub path: PathBuf,
    /// A folder that was made to hold it, and is removed with it.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
    /// For a checkpoint from after a pause, the steps between the two.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

impl LocalSnapshot {
    pub fn checkpoint(step: u64, path: PathBuf) -> Self {
        Self { kind: SnapshotKind::Checkpoint, step, path, folder: None, steps: Vec::new() }
    }

    pub fn model(step: u64, path: PathBuf) -> Self {
        Self { kind: SnapshotKind::Model, ..Self::checkpoint(step, path) }
    }

    /// Fails only if the lease is refused. Losing a file is better than losing the execution.
    pub async fn upload(&self, link: &Link, lease: &str) -> Result<(), Error> {
        let Self { kind, step, path, steps, .. } = self;
        let upload = || link.persist(|client| client.upload_snapshot_after(steps, lease, *kind, *step, path));
        // There will be a later checkpoint, but no later model.
        let should_wait = |error: &Error| self.kind == SnapshotKind::Model && matches!(error, Error::NoRoom(_));
        let log = |error: &Error, _| warn!("cannot send the model yet: {error}");
        match upload.retry(MODEL_BACKOFF).when(should_wait).notify(log).await {
            Err(refusal @ (Error::Superseded(_) | Error::NotFound(_))) => return Err(refusal),
            Err(error) if link.is_replaced() => return Err(error),
            Err(error) => warn!("giving up on the {} of step {}: {error}", self.kind, self.step),
            Ok(artifact) => debug!(lease, step = self.step, bytes = artifact.bytes, "{} stored", self.kind),
        }
        Ok(())
    }

    /// Removes it in the background. If that fails, it goes later with the attempt's folder.
    pub fn discard(self) {
        let path = self.folder.unwrap_or(self.path);
        spawn_blocking(move || fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)));
    }
}

/// All that the oracle has yet to hear of an attempt that has ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PendingResult {
    pub lease: String,
    /// How many steps the oracle acknowledged before these. Release 0.1.0 did not store it.
    pub steps_before: Option<u64>,
    pub steps: Arc<StepQueue>,
    /// The start of the output, if its middle was dropped.
    pub log_start: Option<LogChunk>,
    pub log: Option<LogChunk>,
    pub files: Vec<LocalSnapshot>,
    /// Absent when the attempt is handed back, as it also is after a pause without warnings.
    pub report: Option<Report>,
    #[serde(default)]
    pub has_paused: bool,
}

impl PendingResult {
    /// Waits for as long as the oracle is away, and gives the worker's next assignment.
    pub async fn deliver(&self, link: &Link, is_leaving: impl Fn() -> bool) -> Result<Option<Assignment>, Error> {
        let lease = self.lease.as_str();
        let after = |sent: usize| link.after_steps(self.steps_before.map(|before| before.saturating_add(sent as u64)));
        let mut logs = self.log_start.iter().chain(&self.log);
        let (mut steps, mut sent, mut log, mut decision) = (self.steps.iter(), 0, logs.next(), None);
        // After a pause the scheduler's decision is needed, even if there is nothing left to send.
        while sent < self.steps.len() || log.is_some() || (self.has_paused && decision.is_none()) {
            let batch = &next_batch(&mut steps);
            decision = Some(after(sent).persist(|client| client.report_steps(lease, batch, log)).await?);
            (sent, log) = (sent + batch.len(), logs.next());
        }
        let link = after(sent);
        for file in &self.files {
            file.upload(&link, lease).await?;
        }
        // Handing this back would spend no retry, so it could repeat for ever.
        let wrong_pause = (self.has_paused && decision == Some(Decision::Continue))
            .then(|| Failure::new(FailureKind::Crash, "it paused at a step where the scheduler did not").into());
        let Some(report) = wrong_pause.as_ref().or(self.report.as_ref()) else {
            return link.persist(|client| client.end_trial(lease)).await.map(|_| None);
        };
        let next = link.persist(|client| client.report_execution(lease, report.clone(), is_leaving())).await?;
        debug!(lease, "{} stored", if report.failure.is_some() { "failure" } else { "result" });
        Ok(next)
    }
}

pub fn is_empty(folder: &SlotFolder) -> bool {
    !folder.path().join(FILE).exists()
}

/// The result's files stay where they are. Their paths are stored relative to the folder, which may be moved.
///
/// It gives up between two syncs once the oracle has `stored` the result.
pub async fn put(folder: &SlotFolder, result: &PendingResult, stored: &CancellationToken) -> Result<()> {
    let (root, mut result, stored) = (folder.path().to_owned(), result.clone(), stored.clone());
    let write = move || {
        for file in &mut result.files {
            for path in to_sync(&file.path, &root).take_while(|_| !stored.is_cancelled()) {
                // The result matters more than a file, whose loss the upload reports.
                let _ = File::open(path).and_then(|file| file.sync_all());
            }
            file.path = file.path.strip_prefix(&root).unwrap_or(&file.path).to_owned();
        }
        if stored.is_cancelled() {
            return Ok(());
        }
        write_durably(&root.join(FILE), |file| Ok(serde_json::to_writer(file, &result)?))
    };
    spawn_blocking(write).await?.with_context(|| format!("cannot write {}", folder.path().join(FILE).display()))
}

/// The result that an earlier run left undelivered.
pub fn get(folder: &SlotFolder) -> Result<Option<PendingResult>> {
    if is_empty(folder) {
        return Ok(None);
    }
    let path = folder.path().join(FILE);
    let read = || anyhow::Ok(serde_json::from_reader(BufReader::new(File::open(&path)?))?);
    let mut result: PendingResult = read().with_context(|| format!("cannot read {}", path.display()))?;
    result.files.iter_mut().for_each(|file| file.path = folder.path().join(&file.path));
    Ok(Some(result))
}

pub fn clear(folder: &SlotFolder) {
    // A result that stays is only delivered twice, which is safe.
    let _ = fs::remove_file(folder.path().join(FILE));
}

/// All that is at `path`, and the folders between it and `root`.
fn to_sync(path: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    // Opening a named pipe would wait for ever.
    let within =
        archive::walk(path).flatten().filter(|entry| entry.file_type().is_file() || entry.file_type().is_dir());
    let above = path.ancestors().skip(1).take_while(move |folder| *folder != root);
    within.map(|entry| entry.into_path()).chain(above.map(Path::to_owned))
}
