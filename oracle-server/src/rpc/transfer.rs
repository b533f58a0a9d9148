//! Streaming artifacts in and out, a chunk at a time.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use rustix::io::Errno;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Status, Streaming};
use tuner_core::work::SnapshotKind;
use tuner_core::{Artifact, Digest, limits};
use tuner_proto::convert::{self, Invalid};
use tuner_proto::v1::upload_artifact_request::Part;
use tuner_proto::v1::{BackupResponse, DownloadArtifactResponse, UploadArtifactRequest};

use crate::Error;
use crate::artifacts::Received;
use crate::engine::Engine;

const LONGEST_SILENCE: Duration = Duration::from_secs(300);

pub(super) type Chunks = Pin<Box<dyn Stream<Item = Result<DownloadArtifactResponse, Status>> + Send>>;

pub(super) type Pieces = Pin<Box<dyn Stream<Item = Result<BackupResponse, Status>> + Send>>;

pub(super) async fn upload(engine: &Engine, mut parts: Streaming<UploadArtifactRequest>) -> Result<Artifact, Status> {
    let (kind, owner) = match next(&mut parts).await? {
        Part::Checkpoint(owner) => (SnapshotKind::Checkpoint, owner),
        Part::Model(owner) => (SnapshotKind::Model, owner),
        Part::Data(_) => {
            let file = receive(engine, parts, limits::PRETRAINED_BYTES).await?;
            let artifact = file.artifact.clone();
            engine.add_data(file).await?;
            return Ok(artifact);
        }
        Part::Chunk(_) | Part::Sha256(_) => return Err(out_of_order()),
    };
    let (lease, step) = (super::fields::lease(&owner.lease, owner.steps_before)?, convert::step(owner.step)?);
    let later_steps = owner.later_steps()?;
    // A dead lease is refused before its bytes are taken.
    engine.check_lease(lease.lease).await?;
    let file = receive(engine, parts, limits::SNAPSHOT_BYTES).await?;
    let artifact = file.artifact.clone();
    if kind == SnapshotKind::Checkpoint && !later_steps.is_empty() {
        engine.hold_checkpoint(lease, step, file, later_steps).await?;
    } else {
        engine.add_snapshot(lease, kind, step, file).await?;
    }
    Ok(artifact)
}

async fn receive(engine: &Engine, mut parts: Streaming<UploadArtifactRequest>, limit: u64) -> Result<Received, Status> {
    let mut file = engine.artifacts.receive().map_err(Error::from)?;
    let limit = limit.min(file.limit());
    let expected = loop {
        match next(&mut parts).await? {
            Part::Chunk(chunk) if file.bytes() + chunk.len() as u64 > limit => {
                return Err(Invalid::new("chunk", format!("such an artifact may have {} MiB", limit >> 20)).into());
            }
            Part::Chunk(chunk) => file.write(&chunk).await?,
            Part::Sha256(text) => break convert::digest(&text)?,
            Part::Checkpoint(_) | Part::Model(_) | Part::Data(_) => return Err(out_of_order()),
        }
    };
    let file = file.finish().await?;
    if file.artifact.sha256 != expected {
        return Err(Invalid::new(
            "sha256",
            format!("expected {expected}, but the chunks give {}", file.artifact.sha256),
        )
        .into());
    }
    Ok(file)
}

async fn next(parts: &mut Streaming<UploadArtifactRequest>) -> Result<Part, Status> {
    let silent = |_| Status::deadline_exceeded(format!("the upload was silent for {LONGEST_SILENCE:?}"));
    let message = tokio::time::timeout(LONGEST_SILENCE, parts.message()).await.map_err(silent)??;
    message.and_then(|message| message.part).ok_or_else(out_of_order)
}

fn out_of_order() -> Status {
    Invalid::new("part", "expected `checkpoint`, `model` or `data`, then the chunks, and last `sha256`").into()
}

pub(super) async fn download(engine: &Engine, digest: Digest) -> Result<Chunks, Status> {
    let chunks = engine.artifacts.read(&digest, &engine.reader).await.map_err(|error| match error {
        Error::Disk(error) => unreadable(&error),
        error => error.into(),
    })?;
    Ok(Box::pin(
        chunks.map(|chunk| chunk.map(|chunk| DownloadArtifactResponse { chunk }).map_err(|error| unreadable(&error))),
    ))
}

pub(super) fn backup(engine: &Engine) -> Pieces {
    let pieces = crate::backup::pieces(engine.reader.clone(), engine.artifacts.clone(), engine.artifacts.files.clone());
    Box::pin(ReceiverStream::new(pieces).map(|piece| Ok(piece?.into())))
}

fn unreadable(error: &io::Error) -> Status {
    let message = format!("the oracle cannot read an artifact: {error}");
    tracing::error!("{message}");
    match Errno::from_io_error(error) {
        // A passing shortage is no reason to give a checkpoint up, nor is trouble with a bucket, which has no number.
        Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM) | None => Status::unavailable(message),
        _ => Status::data_loss(message),
    }
}
