//! Fetching all that an attempt's child needs to this node.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tracing::{info, warn};
use tuner_core::Progress;
use tuner_core::spec::{Command, Data, Program, StudySpec, Train};
use tuner_core::work::{Assignment, Resume};
use tuner_proto::Error;

use super::code::CodeCopy;
use crate::link::Link;
use crate::outbox::LocalSnapshot;
use crate::slot::Slot;

/// An attempt whose code, data and checkpoint are on this disk.
pub struct Prepared<'a> {
    pub slot: &'a Slot,
    pub assignment: &'a Assignment,
    /// With this node's paths to its data, and to the folder in which its command runs.
    pub study: StudySpec,
    pub code: Option<CodeCopy>,
    /// The command as a fork server runs it, if that has a copy of the code for itself.
    pub server: Option<Command>,
    pub folder: PathBuf,
    pub resume: Option<LocalSnapshot>,
    pub progress: Progress,
}

/// The members of a gang must all go on from one checkpoint, so none may go back to an earlier one by itself.
#[derive(Debug, thiserror::Error)]
#[error("the checkpoint to go on from is damaged")]
pub struct DamagedInGang;

pub async fn prepare<'a>(slot: &'a Slot, assignment: &'a Assignment) -> Result<Prepared<'a>> {
    // The oracle should not have offered anything else, but this check must not depend on the oracle.
    slot.settings.check_allowed(&assignment.study)?;
    let folder = slot.folder.new_attempt().context("cannot make a folder for the attempt")?;
    let mut study = (*assignment.study).clone();
    if let Some(train) = study.train.as_mut().filter(|_| assignment.is_follower()) {
        // The first member keeps to them for the whole gang, and a follower may well print nothing.
        (train.timeout, train.stall_timeout) = (None, Duration::MAX);
    }
    let (code, server) = match &mut study.train {
        Some(train) => provide(slot, train, &folder).await?,
        None => (None, None),
    };
    let (resume, progress) = fetch_checkpoint(&slot.link, assignment, &folder.join("resume")).await?.unzip();
    Ok(Prepared { slot, assignment, study, code, server, folder, resume, progress: progress.unwrap_or_default() })
}

/// Points `train` at this node's data and code. Gives the attempt's copy of that, and [`Prepared::server`].
async fn provide(slot: &Slot, train: &mut Train, folder: &Path) -> Result<(Option<CodeCopy>, Option<Command>)> {
    let mut data_as_written = train.data.clone();
    slot.data.provide(train, &slot.link, &folder.join("download")).await?;
    let Program::Command(command) = &mut train.program else { return Ok((None, None)) };
    let Some((code, pinned)) = train.code.as_ref().and_then(|code| Some((code, code.pinned.as_ref()?))) else {
        command.workdir = slot.settings.workdir.clone().or(command.workdir.take());
        return Ok((None, None));
    };
    let (mut server, mut server_copy) = (command.forks.then(|| command.clone()), None);
    if let Some(server) = &mut server {
        // It outlives this attempt's folder, and goes on importing from its copy.
        let root = slot.folder.server_code(&pinned.snapshot.artifact.sha256);
        if !root.exists() {
            slot.fork_server.stop(slot.folder.strays()).await;
            slot.folder.clear_server_code().await;
        }
        server_copy = Some(CodeCopy::new(slot, code, pinned, server, root, folder).await?);
    }
    let copy = CodeCopy::new(slot, code, pinned, command, folder.join("code"), folder).await?;
    // A script may open its data by the relative path that it has always had.
    let provided = train.data.iter_mut().flat_map(Data::files_mut);
    for ((_, path), (_, source)) in data_as_written.iter_mut().flat_map(Data::files_mut).zip(provided) {
        server_copy.iter().chain([&copy]).try_for_each(|copy| copy.link(path, source))?;
    }
    Ok((Some(copy), server))
}

/// Fetches the latest checkpoint that is not damaged.
async fn fetch_checkpoint(
    link: &Link,
    assignment: &Assignment,
    folder: &Path,
) -> Result<Option<(LocalSnapshot, Progress)>> {
    let mut candidate = assignment.resume.clone();
    while let Some(Resume { checkpoint, progress }) = candidate {
        let step = checkpoint.step;
        match link.persist(|client| client.download(&checkpoint.artifact, folder)).await {
            Err(Error::Damaged(cause)) if !link.is_replaced() => {
                warn!("the checkpoint of step {step} is damaged, so training goes back to an earlier state: {cause}");
                ensure!(!assignment.is_follower(), DamagedInGang);
                candidate = link.persist(|client| client.discard_checkpoint(&assignment.lease, step)).await?;
                ensure!(assignment.gang.is_none(), DamagedInGang);
            }
            path => {
                info!("resuming after step {step}");
                return Ok(Some((LocalSnapshot::checkpoint(step, path?), progress)));
            }
        }
    }
    Ok(None)
}
