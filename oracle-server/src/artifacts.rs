//! The files of checkpoints, models and data, each named by its hash.
//!
//! A file is written and synced under `incoming/`, renamed into place, and only then named by a
//! committed row. So a crash can leave a file without a row, which the next start sweeps away, but never
//! a row without its file. Only the writer renames and removes, which keeps the two from racing.

use std::collections::HashSet;
use std::fs::TryLockError;
use std::io;
use std::path::PathBuf;

use sha2::{Digest as _, Sha256};
use tempfile::{NamedTempFile, TempPath};
use tokio::fs::{self, File};
use tokio::io::AsyncWriteExt;
use tuner_core::{Artifact, Digest};

/// The `artifacts/` folder.
#[derive(Debug, Clone)]
pub struct Artifacts(PathBuf);

/// An upload in progress. Dropping it removes its file.
#[derive(Debug)]
pub struct Incoming {
    file: File,
    path: TempPath,
    hasher: Sha256,
    bytes: u64,
}

/// A whole upload, synced but not yet in place.
#[derive(Debug)]
pub struct Received {
    pub artifact: Artifact,
    path: TempPath,
}

impl Artifacts {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.0.join(digest.as_str())
    }

    fn incoming(&self) -> PathBuf {
        self.0.join("incoming")
    }

    /// Makes the folder, and removes what a crash left in it: unfinished uploads, and files not in `kept`.
    pub async fn sweep(&self, kept: &HashSet<Digest>) -> io::Result<()> {
        if fs::try_exists(self.incoming()).await? {
            fs::remove_dir_all(self.incoming()).await?;
        }
        fs::create_dir_all(self.incoming()).await?;
        let (mut entries, is_held) = (fs::read_dir(&self.0).await?, self.is_held());
        while !is_held && let Some(entry) = entries.next_entry().await? {
            if entry.file_name().to_string_lossy().parse().is_ok_and(|digest| !kept.contains(&digest)) {
                fs::remove_file(entry.path()).await?;
            }
        }
        File::open(self.0.join("..")).await?.sync_all().await
    }

    /// A file that goes when it is dropped, or else with the next sweep.
    pub fn scratch_file(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().make_in(self.incoming(), |path| std::fs::File::create_new(path))
    }

    pub fn receive(&self) -> io::Result<Incoming> {
        let (file, path) = self.scratch_file()?.into_parts();
        Ok(Incoming { file: file.into(), path, hasher: Sha256::new(), bytes: 0 })
    }

    /// Puts an upload in place, over any copy that is there, which may be damaged. Safe to repeat.
    pub async fn install(&self, received: &Received) -> io::Result<()> {
        let path = self.path(&received.artifact.sha256);
        if received.path.exists() || !path.exists() {
            std::fs::rename(&received.path, path)?;
        }
        File::open(&self.0).await?.sync_all().await
    }

    /// Asks the oracle, which may be another process, to remove nothing for as long as the file is open.
    pub async fn hold(&self) -> io::Result<Option<std::fs::File>> {
        let folder = match File::open(&self.0).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            folder => folder?.into_std().await,
        };
        tokio::task::spawn_blocking(move || folder.lock_shared().map(|()| Some(folder))).await?
    }

    /// Whether a backup holds the files. One that begins later needs none that is unused by now.
    pub fn is_held(&self) -> bool {
        std::fs::File::open(&self.0).is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// The size of all that are in place.
    pub fn bytes(&self) -> u64 {
        let files = std::fs::read_dir(&self.0).into_iter().flatten().filter_map(|entry| entry.ok()?.metadata().ok());
        files.filter(|file| file.is_file()).map(|file| file.len()).sum()
    }

    /// Frees the name at once, and the space, which can take a while, in the background.
    pub fn remove(&self, digest: &Digest) {
        let removed = self.incoming().join(format!("{digest}.{:x}", rand::random::<u64>()));
        // Whatever fails here is left for the next sweep.
        if std::fs::rename(self.path(digest), &removed).is_ok() {
            tokio::task::spawn_blocking(move || std::fs::remove_file(removed));
        }
    }
}

impl Incoming {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub async fn write(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.hasher.update(chunk);
        self.bytes += chunk.len() as u64;
        self.file.write_all(chunk).await
    }

    pub async fn finish(mut self) -> io::Result<Received> {
        // Only the flush reports an error of the last write.
        self.file.flush().await?;
        self.file.sync_all().await?;
        let sha256 = <[u8; 32]>::from(self.hasher.finalize()).into();
        Ok(Received { artifact: Artifact { sha256, bytes: self.bytes }, path: self.path })
    }
}
