//! The oracle's folder, and the lock that keeps a second oracle out of it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tuner_core::Digest;
use tuner_proto::{Address, Token, Trust};

use crate::StartError;
use crate::files::Files;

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

    pub(crate) fn database_log(&self) -> PathBuf {
        self.0.join("oracle.db-wal")
    }

    /// What the database is called while a backup is being written into this folder.
    pub(crate) fn unfinished_backup(&self) -> PathBuf {
        self.0.join("oracle.db.unfinished")
    }

    pub(crate) fn artifacts_path(&self) -> PathBuf {
        self.0.join("artifacts")
    }

    pub(crate) fn files(&self) -> Files {
        Files::new(self.artifacts_path())
    }

    /// The file of an artifact, for a reader of the folder.
    pub fn artifact(&self, digest: &Digest) -> PathBuf {
        self.files().path(digest)
    }

    fn lock_file(&self) -> PathBuf {
        self.0.join("oracle.lock")
    }

    pub(crate) fn token_file(&self) -> PathBuf {
        self.0.join("oracle.token")
    }

    fn certificate_file(&self) -> PathBuf {
        self.0.join("oracle.der")
    }

    fn server_file(&self) -> PathBuf {
        self.0.join("oracle.server")
    }

    /// The PostgreSQL database that the folder's oracle uses instead of one in the folder.
    pub(crate) fn server(&self) -> Option<String> {
        fs::read_to_string(self.server_file()).ok().map(|name| name.trim().to_owned())
    }

    /// Keeps an oracle that is started without `--database` from beginning anew here.
    pub(crate) fn set_server(&self, name: &str) -> io::Result<()> {
        fs::write(self.server_file(), format!("{name}\n"))
    }

    /// Commands that are given the folder would read its own database, and take that for the oracle's.
    pub(crate) fn check_has_no_database(&self) -> Result<(), StartError> {
        if self.database().exists() { Err(StartError::TwoDatabases { path: self.0.clone() }) } else { Ok(()) }
    }

    /// How to reach the oracle that is running in this folder, if there is one.
    pub fn running_oracle(&self) -> Option<Address> {
        let file = File::open(self.lock_file()).ok()?;
        let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let address: Address = is_held.then(|| io::read_to_string(file).ok()?.parse().ok())??;
        // Its certificate need not name the address at which this machine reaches it.
        let trust = fs::read(self.certificate_file()).ok().map(Trust::exactly);
        Some(address.with_token(Token::read(self.token_file()).ok()).with_trust(trust))
    }

    /// Tells commands that are given the folder how to reach its oracle. The owner's token goes into a file that
    /// only this user can read, who could write to the database anyway.
    pub(crate) fn publish(
        &self,
        lock: &mut Lock,
        mut address: SocketAddr,
        token: Option<&Token>,
        certificate: Option<&[u8]>,
    ) -> io::Result<()> {
        let _ = (fs::remove_file(self.token_file()), fs::remove_file(self.certificate_file()));
        if let Some(token) = token {
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(self.token_file())?;
            file.write_all(token.reveal().as_bytes())?;
        }
        if let Some(certificate) = certificate {
            self.publish_certificate(certificate)?;
        }
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let scheme = if certificate.is_some() { "https://" } else { "" };
        lock.0.write_all(format!("{scheme}{address}\n").as_bytes())
    }

    pub(crate) fn publish_certificate(&self, certificate: &[u8]) -> io::Result<()> {
        fs::write(self.certificate_file(), certificate)
    }

    pub(crate) async fn lock(&self) -> Result<Lock, StartError> {
        let unusable = |source| StartError::Folder { path: self.0.clone(), source };
        tuner_process::create_folder_durably(&self.0).map_err(unusable)?;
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
