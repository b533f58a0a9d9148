//! Copying a live oracle as it was at one moment, into a folder with a SQLite database and its own artifacts.
//!
//! The source keeps the oracle from removing artifacts, copies the database in one transaction, and then sends that
//! copy and the artifacts that it names. The pieces are the same whether they come from a folder or over gRPC.

mod source;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use tuner_core::Digest;
use tuner_proto::{BackupPiece, Client};

pub(crate) use self::source::pieces;
use crate::artifacts::Artifacts;
use crate::{Error, Folder, Reader};

/// Why a backup failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BackupError {
    #[error("{0} is in use; a backup needs a new or an empty folder")]
    Occupied(PathBuf),
    #[error("cannot write the backup in {path}")]
    Write { path: PathBuf, source: io::Error },
    #[error("the backup broke off before its end")]
    BrokeOff,
    #[error(transparent)]
    Folder(#[from] Error),
    #[error(transparent)]
    Oracle(#[from] tuner_proto::Error),
}

/// What a finished backup holds.
#[derive(Debug, Default, serde::Serialize)]
pub struct BackupSummary {
    pub artifacts: u64,
    pub bytes: u64,
    /// The artifacts that were missing or damaged in the oracle's own folder, and are left out.
    pub damaged: Vec<Digest>,
}

/// A backup that is being written. Its database gets its real name last, so an unfinished one opens nowhere.
#[derive(Debug)]
pub struct Backup {
    folder: Folder,
    database: File,
    /// The artifact that is arriving.
    artifact: Option<(Digest, File, Sha256)>,
    summary: BackupSummary,
}

impl Backup {
    /// Begins in a folder that is new, empty, or holds a backup that did not finish.
    pub async fn begin(destination: &Path) -> Result<Self, BackupError> {
        let folder = Folder::new(destination);
        let begin = async {
            if destination.is_file() {
                return Ok(None);
            }
            tuner_process::create_folder_durably(destination)?;
            let is_retry = folder.unfinished_backup().exists() && !folder.database().exists();
            let is_used = |entry: io::Result<fs::DirEntry>| !entry.is_ok_and(|it| it.file_name() == "lost+found");
            if !is_retry && fs::read_dir(destination)?.any(is_used) {
                return Ok(None);
            }
            let database = File::options().create(true).append(true).open(folder.unfinished_backup())?;
            if matches!(database.try_lock(), Err(fs::TryLockError::WouldBlock)) {
                return Ok(None);
            }
            database.set_len(0)?;
            // What an earlier try has left.
            folder.files().sweep(&HashSet::new()).await?;
            Ok(Some(database))
        };
        let database = begin.await.map_err(|source| BackupError::Write { path: destination.to_owned(), source })?;
        let database = database.ok_or_else(|| BackupError::Occupied(destination.to_owned()))?;
        Ok(Self { folder, database, artifact: None, summary: BackupSummary::default() })
    }

    /// Copies the folder that `reader` reads, whether or not an oracle is running there.
    pub async fn of_folder(self, reader: &Reader, folder: &Folder) -> Result<BackupSummary, BackupError> {
        let mut pieces = pieces(reader.clone(), Artifacts::find(folder, reader).await?, self.folder.files());
        self.receive(async || Ok(pieces.recv().await.transpose()?)).await
    }

    pub async fn of_oracle(self, client: &Client) -> Result<BackupSummary, BackupError> {
        let mut pieces = client.backup().await?;
        self.receive(async || Ok(pieces.next().await?)).await
    }

    async fn receive(
        mut self,
        mut next: impl AsyncFnMut() -> Result<Option<BackupPiece>, BackupError>,
    ) -> Result<BackupSummary, BackupError> {
        loop {
            let piece = next().await?.ok_or(BackupError::BrokeOff)?;
            self.write(&piece).map_err(|source| BackupError::Write { path: self.folder.path().to_owned(), source })?;
            if piece == BackupPiece::End {
                return Ok(std::mem::take(&mut self.summary));
            }
        }
    }

    fn write(&mut self, piece: &BackupPiece) -> io::Result<()> {
        match piece {
            BackupPiece::Chunk(chunk) => {
                self.summary.bytes += chunk.len() as u64;
                let Some((_, file, hasher)) = &mut self.artifact else { return self.database.write_all(chunk) };
                hasher.update(chunk);
                file.write_all(chunk)
            }
            BackupPiece::Artifact(digest) => {
                self.end_artifact()?;
                self.artifact = Some((digest.clone(), File::create(self.folder.artifact(digest))?, Sha256::new()));
                Ok(())
            }
            BackupPiece::End => {
                self.end_artifact()?;
                File::open(self.folder.artifacts_path())?.sync_all()?;
                self.database.sync_all()?;
                fs::rename(self.folder.unfinished_backup(), self.folder.database())?;
                File::open(self.folder.path())?.sync_all()
            }
        }
    }

    fn end_artifact(&mut self) -> io::Result<()> {
        let Some((digest, file, hasher)) = self.artifact.take() else { return Ok(()) };
        if Digest::from(<[u8; 32]>::from(hasher.finalize())) == digest {
            self.summary.artifacts += 1;
            return file.sync_all();
        }
        // One bad checkpoint must not keep everything else from being saved.
        fs::remove_file(self.folder.artifact(&digest))?;
        self.summary.damaged.push(digest);
        Ok(())
    }
}

impl Drop for Backup {
    /// Closing is not enough while a process that is being spawned has a copy of the file.
    fn drop(&mut self) {
        let _ = self.database.unlock();
    }
}
