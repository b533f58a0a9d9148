//! The oracle's folder, and the lock that keeps a second oracle out of it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tuner_core::Digest;

use crate::StartError;
use crate::artifacts::Artifacts;

/// A killed oracle keeps its lock until the kernel has cleared it away.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(20);

/// The folder in which an oracle keeps everything.
#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("oracle.db")
    }

    pub(crate) fn artifacts(&self) -> Artifacts {
        Artifacts::new(self.0.join("artifacts"))
    }

    /// The file of an artifact, for a reader of the folder.
    pub fn artifact(&self, digest: &Digest) -> PathBuf {
        self.artifacts().path(digest)
    }

    fn lock_file(&self) -> PathBuf {
        self.0.join("oracle.lock")
    }

    /// Where the oracle that is running in this folder listens, if there is one.
    pub fn running_oracle(&self) -> Option<SocketAddr> {
        let file = File::open(self.lock_file()).ok()?;
        let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        is_held.then(|| io::read_to_string(file).ok()?.trim().parse().ok()).flatten()
    }

    pub(crate) async fn lock(&self) -> Result<Lock, StartError> {
        let unusable = |source| StartError::Folder { path: self.0.clone(), source };
        fs::create_dir_all(&self.0).map_err(unusable)?;
        let file = File::options().create(true).append(true).open(self.lock_file()).map_err(unusable)?;
        let deadline = tokio::time::Instant::now() + LOCK_PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return file.set_len(0).map(|()| Lock(file)).map_err(unusable),
                Err(TryLockError::Error(source)) => return Err(unusable(source)),
                Err(TryLockError::WouldBlock) if tokio::time::Instant::now() < deadline => {
                    tokio::time::sleep(LOCK_RETRY).await;
                }
                Err(TryLockError::WouldBlock) => return Err(StartError::Locked { path: self.0.clone() }),
            }
        }
    }
}

/// Ownership of a folder, until this is dropped or the process ends.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Tells commands that are given the folder where to reach its oracle.
    pub fn publish(&mut self, mut address: SocketAddr) -> io::Result<()> {
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        io::Write::write_all(&mut self.0, format!("{address}\n").as_bytes())
    }
}
