//! The sending side of a backup.

use std::io;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tuner_proto::BackupPiece;

use crate::artifacts::Artifacts;
use crate::error::Result;
use crate::files::{Chunks, Files, chunks_of};
use crate::{Error, Reader};

/// A receiver that stalls must not keep artifacts from being removed for ever.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

struct Sender(mpsc::Sender<Result<BackupPiece>>);

/// The pieces of a backup of the folder with `reader` and `artifacts`. The database is copied into `scratch` first.
pub(crate) fn pieces(reader: Reader, artifacts: Artifacts, scratch: Files) -> mpsc::Receiver<Result<BackupPiece>> {
    let (sender, receiver) = mpsc::channel(2);
    tokio::spawn(async move {
        let sender = Sender(sender);
        if let Err(error) = sender.send_all(&reader, &artifacts, &scratch).await {
            let _ = sender.0.send_timeout(Err(error), LONGEST_PAUSE).await;
        }
    });
    receiver
}

impl Sender {
    async fn send_all(&self, reader: &Reader, artifacts: &Artifacts, scratch: &Files) -> Result<()> {
        // Before the copy, so that every artifact that it names is still there.
        let hold = artifacts.files.hold().await?;
        let copy = scratch.scratch_file()?.into_temp_path();
        let named = reader.copy_into(&copy).await?;
        self.send_chunks(chunks_of(tokio::fs::File::open(&copy).await?)).await?;
        drop(copy);
        for digest in named {
            self.send(BackupPiece::Artifact(digest.clone())).await?;
            match artifacts.read(&digest, reader).await {
                // The receiver sees that by the hash.
                Err(Error::NoArtifact(_)) => {}
                chunks => self.send_chunks(chunks?).await?,
            }
        }
        drop(hold);
        Ok(self.send(BackupPiece::End).await?)
    }

    async fn send_chunks(&self, mut chunks: Chunks) -> io::Result<()> {
        while let Some(chunk) = chunks.next().await {
            self.send(BackupPiece::Chunk(chunk?)).await?;
        }
        Ok(())
    }

    async fn send(&self, piece: BackupPiece) -> io::Result<()> {
        self.0.send_timeout(Ok(piece), LONGEST_PAUSE).await.map_err(|_| io::Error::other("the backup was given up"))
    }
}
