//! Moving files and folders to and from the oracle, never more than a few chunks at a time.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use prost::Message;
use tokio::sync::{mpsc, watch};
use tokio::task::spawn_blocking;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::io::{StreamReader, SyncIoBridge};
use tonic::Status;
use tuner_core::work::{Resume, SnapshotKind, Step};
use tuner_core::{Artifact, KeptModel};

use super::{Client, Error, Result};
use crate::archive::{self, UnpackError};
use crate::convert::required;
use crate::v1::upload_artifact_request::{Data, Owner, Part};
use crate::v1::{self, UploadArtifactRequest};

const CHUNKS_IN_FLIGHT: usize = 4;
/// A transfer may take any time, as long as it moves. Syncing a large file is its longest pause.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

impl Client {
    pub async fn upload_snapshot(&self, lease: &str, kind: SnapshotKind, step: u64, path: &Path) -> Result<Artifact> {
        self.upload_snapshot_after(&[], lease, kind, step, path).await
    }

    /// As [`Self::upload_snapshot`], with the `steps` that lead from a pause to a later checkpoint.
    #[doc(hidden)]
    pub async fn upload_snapshot_after(
        &self,
        steps: &[Step],
        lease: &str,
        kind: SnapshotKind,
        step: u64,
        path: &Path,
    ) -> Result<Artifact> {
        let steps = v1::StepList { steps: steps.iter().cloned().map(Into::into).collect() };
        let owner = Owner {
            lease: lease.to_owned(),
            step: step.cast_signed(),
            steps_before: self.steps_before,
            steps_after_pause: steps.encode_to_vec().into(),
        };
        let purpose = match kind {
            SnapshotKind::Checkpoint => Part::Checkpoint(owner),
            SnapshotKind::Model => Part::Model(owner),
        };
        let name = path.file_name().unwrap_or(kind.as_str().as_ref()).to_owned();
        self.upload(purpose, path, move |path, pipe| archive::pack(path, &name, pipe)).await
    }

    pub async fn upload_data(&self, path: &Path) -> Result<Artifact> {
        self.upload(Part::Data(Data {}), path, |path, pipe| archive::pack(path, archive::DATA.as_ref(), pipe)).await
    }

    /// Sends code or data that is already packed.
    pub async fn upload_archive(&self, file: &Path) -> Result<Artifact> {
        self.upload(Part::Data(Data {}), file, |file, pipe| archive::copy(File::open(file)?, pipe)).await
    }

    async fn upload(
        &self,
        purpose: Part,
        path: &Path,
        pack: impl FnOnce(&Path, &mut Pipe) -> io::Result<Artifact> + Send + 'static,
    ) -> Result<Artifact> {
        let (parts, stream) = mpsc::channel(CHUNKS_IN_FLIGHT);
        let (moved, mut movement) = watch::channel(());
        let mut pipe = Pipe { parts, moved: moved.clone() };
        let source = path.to_owned();
        let packer = spawn_blocking(move || {
            pipe.send(purpose)?;
            let artifact = pack(&source, &mut pipe)?;
            pipe.send(Part::Sha256(artifact.sha256.to_string()))
        });
        let mut grpc = self.apart().grpc();
        let stalled = async { while tokio::time::timeout(LONGEST_PAUSE, movement.changed()).await.is_ok() {} };
        let answer = tokio::select! {
            answer = grpc.upload_artifact(ReceiverStream::new(stream)) => answer,
            () = stalled => Err(Status::deadline_exceeded("the upload stalled")),
        };
        match answer.map_err(|status| Error::new(&self.address, &status)) {
            Ok(response) => Ok(required("artifact", response.into_inner().artifact)?),
            // The oracle refuses an upload that breaks off, and only this side knows why it did.
            Err(refusal @ Error::Refused(_)) => match packer.await {
                Ok(Err(cause)) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::file(path, cause)),
                _ => Err(refusal),
            },
            Err(error) => Err(error),
        }
    }

    /// Unpacks an artifact into `folder`, in place of whatever is there, and gives the path of its top entry.
    pub async fn download(&self, artifact: &Artifact, folder: &Path) -> Result<PathBuf> {
        self.receive(artifact, folder, |input, expected, folder| {
            let _ = fs::remove_dir_all(folder);
            fs::create_dir_all(folder)?;
            archive::unpack(input, expected, folder)
        })
        .await
    }

    /// Writes an artifact to `file` as it is, without unpacking it.
    pub async fn download_archive(&self, artifact: &Artifact, file: &Path) -> Result<()> {
        self.receive(artifact, file, |input, expected, file| archive::copy_checked(input, expected, file)).await
    }

    async fn receive<T: Send + 'static>(
        &self,
        artifact: &Artifact,
        path: &Path,
        write: fn(&mut dyn Read, &Artifact, &Path) -> std::result::Result<T, UnpackError>,
    ) -> Result<T> {
        let (request, mut grpc) =
            (v1::DownloadArtifactRequest { sha256: artifact.sha256.to_string() }, self.apart().grpc());
        let mut stream = match self.call(grpc.download_artifact(request)).await {
            Err(Error::NotFound(cause)) => return Err(Error::Damaged(cause)),
            stream => stream?,
        };
        let (chunks, queue) = mpsc::channel::<io::Result<_>>(CHUNKS_IN_FLIGHT);
        let mut reader = SyncIoBridge::new(StreamReader::new(ReceiverStream::new(queue)));
        let (expected, target) = (artifact.clone(), path.to_owned());
        let unpacker = spawn_blocking(move || write(&mut reader, &expected, &target));
        let received = async move {
            while let Some(message) = self.within(LONGEST_PAUSE, stream.message()).await? {
                if chunks.send(Ok(message.chunk)).await.is_err() {
                    break;
                }
            }
            Result::Ok(())
        };
        // Even after an error the unpacker must end first, or it would write into the next try.
        let (received, unpacked) = tokio::join!(received, unpacker);
        received?;
        unpacked.map_err(|panic| Error::file(path, io::Error::other(panic)))?.map_err(|error| match error {
            UnpackError::Damaged => Error::Damaged(error.to_string()),
            UnpackError::Io(cause) => Error::file(path, cause),
        })
    }

    /// Gives the checkpoint to resume from instead, if there is one.
    pub async fn discard_checkpoint(&self, lease: &str, step: u64) -> Result<Option<Resume>> {
        let request = v1::DiscardCheckpointRequest { lease: lease.to_owned(), step: step.cast_signed() };
        Ok(self.call(self.grpc().discard_checkpoint(request)).await?.resume.map(TryInto::try_into).transpose()?)
    }

    pub async fn model(&self, study: &str, trial: Option<u32>, execution: Option<u32>) -> Result<KeptModel> {
        let (study, trial, execution) = (study.to_owned(), trial.unwrap_or(0), execution.unwrap_or(0));
        let found = self.call(self.grpc().get_model(v1::GetModelRequest { study, trial, execution })).await?;
        let (trial, snapshot) = (required("trial", found.trial)?, required("model", found.model)?);
        Ok(KeptModel { trial, execution: found.execution, snapshot })
    }
}

/// Turns the packer's writes into the messages of an upload.
struct Pipe {
    parts: mpsc::Sender<UploadArtifactRequest>,
    moved: watch::Sender<()>,
}

impl Pipe {
    fn send(&self, part: Part) -> io::Result<()> {
        self.moved.send_replace(());
        self.parts
            .blocking_send(UploadArtifactRequest { part: Some(part) })
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(archive::CHUNK_BYTES)];
        self.send(Part::Chunk(chunk.to_vec().into())).map(|()| chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
