//! A slot's folder, which holds its id, its outbox and the files of its current attempt.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use tuner_core::Digest;

use crate::process::Strays;

const ATTEMPTS: &str = "attempts";
const SERVER_CODE: &str = "code";

/// A folder that one slot holds locked. So its id survives a restart, and no two slots ever share one.
#[derive(Debug)]
pub struct SlotFolder {
    path: PathBuf,
    id: String,
    strays: Strays,
    _lock: File,
}

impl SlotFolder {
    /// Takes the first `count` free folders under `root`, making them as needed, and then all the other free
    /// ones, whose slots may have left work behind. A process must hold none when it calls this.
    pub fn take(root: &Path, count: usize) -> Result<Vec<Self>> {
        let mut folders = Vec::new();
        for path in (1..).map(|number| root.join(format!("slot-{number}"))) {
            if folders.len() >= count && !path.exists() {
                break;
            }
            folders.extend(Self::lock(path)?);
        }
        Ok(folders)
    }

    fn lock(path: PathBuf) -> Result<Option<Self>> {
        let open = || -> io::Result<_> {
            tuner_process::create_folder_durably(&path)?;
            let lock = File::create(path.join("lock"))?;
            // Unlike `flock`, this ends with the worker even if a child has been forked and has yet to exec.
            match fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive) {
                Ok(()) => Ok(Some((read_or_make_id(&path.join("id"))?, lock))),
                Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
                Err(error) => Err(error.into()),
            }
        };
        let held =
            open().with_context(|| format!("cannot use the folder {}; choose another `--dir`", path.display()))?;
        let Some((id, lock)) = held else { return Ok(None) };
        // With the path in it, the mark differs even from that of a copy of this folder.
        let strays = Strays::new(fs::canonicalize(&path).unwrap_or_else(|_| path.clone()).join(&id).into());
        if path.join(ATTEMPTS).exists() {
            strays.suspect();
        }
        Ok(Some(Self { path, id, strays, _lock: lock }))
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn strays(&self) -> &Strays {
        &self.strays
    }

    /// Where a fork server's copy of a snapshot of code lies.
    pub fn server_code(&self, snapshot: &Digest) -> PathBuf {
        self.path.join(ATTEMPTS).join(SERVER_CODE).join(snapshot.as_str())
    }

    pub async fn clear_server_code(&self) {
        let _ = tokio::fs::remove_dir_all(self.path.join(ATTEMPTS).join(SERVER_CODE)).await;
    }

    /// Removes the files of the last attempt, including those that a result in the outbox names.
    pub async fn clear_attempt(&self) {
        // While there may be strays, the files stay to tell the next worker so.
        if !self.strays.may_remain() {
            let _ = tokio::fs::remove_dir_all(self.path.join(ATTEMPTS)).await;
        }
    }

    /// An empty folder with a name of its own, so that the slow removal of an earlier one cannot touch it.
    pub fn new_attempt(&self) -> io::Result<PathBuf> {
        let attempts = self.path.join(ATTEMPTS);
        let entries = fs::read_dir(&attempts).into_iter().flatten().flatten();
        for earlier in entries.filter(|entry| entry.file_name() != SERVER_CODE) {
            // Removing synced files is slow, so training does not wait. What stays is tried again next time.
            tokio::task::spawn_blocking(move || fs::remove_dir_all(earlier.path()));
        }
        let path = attempts.join(format!("{:08x}", rand::random::<u32>()));
        fs::create_dir_all(&path).map(|()| path)
    }
}

fn read_or_make_id(path: &Path) -> io::Result<String> {
    if let Some(id) = fs::read_to_string(path).ok().and_then(|id| u64::from_str_radix(id.trim(), 16).ok()) {
        return Ok(format!("{id:016x}"));
    }
    let id = format!("{:016x}", rand::random::<u64>());
    write_durably(path, |file| file.write_all(id.as_bytes()))?;
    Ok(id)
}

/// After a crash or a power cut, the file is either whole or absent.
pub fn write_durably(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
    let partial = path.with_file_name("partial");
    let mut file = BufWriter::new(File::create(&partial)?);
    write(&mut file)?;
    file.into_inner()?.sync_all()?;
    fs::rename(&partial, path)?;
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}
