//! The artifacts in an oracle's own folder, each named by its hash.
//!
//! A file is written and synced under `incoming/`, renamed into place, and only then named by a
//! committed row. So a crash can leave a file without a row, which the next start sweeps away, but never
//! a row without its file. Only the writer renames and removes, which keeps the two from racing.

use std::collections::HashSet;
use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};

use std::pin::Pin;

use bytes::Bytes;
use tempfile::NamedTempFile;
use tokio::fs::{self, File};
use tokio_stream::Stream;
use tokio_util::io::ReaderStream;
use tuner_core::Digest;

const CHUNK_BYTES: usize = 256 * 1024;

/// Content on its way out.
pub type Chunks = Pin<Box<dyn Stream<Item = io::Result<Bytes>> + Send>>;

pub fn chunks_of(file: File) -> Chunks {
    Box::pin(ReaderStream::with_capacity(file, CHUNK_BYTES))
}

/// The `artifacts/` folder.
#[derive(Debug, Clone)]
pub struct Files(PathBuf);

impl Files {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.0.join(digest.as_str())
    }

    fn incoming(&self) -> PathBuf {
        self.0.join("incoming")
    }

    /// Makes the folder, and removes the unfinished uploads that a crash left in it.
    pub async fn clear_incoming(&self) -> io::Result<()> {
        if fs::try_exists(self.incoming()).await? {
            fs::remove_dir_all(self.incoming()).await?;
        }
        fs::create_dir_all(self.incoming()).await
    }

    /// The same, and removes the files that are not in `kept`.
    pub async fn sweep(&self, kept: &HashSet<Digest>) -> io::Result<()> {
        self.clear_incoming().await?;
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

    /// Moves a synced scratch file into place. Safe to repeat.
    pub async fn install(&self, scratch: &Path, digest: &Digest) -> io::Result<()> {
        let path = self.path(digest);
        if scratch.exists() || !path.exists() {
            std::fs::rename(scratch, path)?;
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
