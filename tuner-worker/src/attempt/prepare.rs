//! Fetching all that an attempt's child needs to this node.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::{info, warn};
use tuner_core::Progress;
use tuner_core::spec::StudySpec;
use tuner_core::work::{Assignment, Resume};
use tuner_proto::Error;

use crate::link::Link;
use crate::outbox::LocalSnapshot;
use crate::slot::Slot;

/// An attempt whose data and checkpoint are on this disk.
pub struct Prepared<'a> {
    pub slot: &'a Slot,
    pub assignment: &'a Assignment,
    /// With this node's paths to its data.
    pub study: StudySpec,
    pub folder: PathBuf,
    pub resume: Option<LocalSnapshot>,
    pub progress: Progress,
}

pub async fn prepare<'a>(slot: &'a Slot, assignment: &'a Assignment) -> Result<Prepared<'a>> {
    let folder = slot.folder.new_attempt().context("cannot make a folder for the attempt")?;
    let mut study = (*assignment.study).clone();
    if let Some(train) = &mut study.train {
        slot.data.provide(train, &slot.link, &folder.join("download")).await?;
    }
    let (resume, progress) = fetch_checkpoint(&slot.link, assignment, &folder.join("resume")).await?.unzip();
    Ok(Prepared { slot, assignment, study, folder, resume, progress: progress.unwrap_or_default() })
}

/// Fetches the latest checkpoint that is not damaged.
async fn fetch_checkpoint(
    link: &Link,
    assignment: &Assignment,
    folder: &Path,
) -> Result<Option<(LocalSnapshot, Progress)>, Error> {
    let mut candidate = assignment.resume.clone();
    while let Some(Resume { checkpoint, progress }) = candidate {
        let step = checkpoint.step;
        match link.persist(|client| client.download(&checkpoint.artifact, folder)).await {
            Err(Error::Damaged(cause)) if !link.is_replaced() => {
                warn!("the checkpoint of step {step} is damaged, so training goes back to an earlier state: {cause}");
                candidate = link.persist(|client| client.discard_checkpoint(&assignment.lease, step)).await?;
            }
            path => {
                info!("resuming after step {step}");
                return Ok(Some((LocalSnapshot::checkpoint(step, path?), progress)));
            }
        }
    }
    Ok(None)
}
