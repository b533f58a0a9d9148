//! Telling a full disk from a failure of training, and knowing when there is space again.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use walkdir::WalkDir;

pub const CHECK_EVERY: Duration = Duration::from_millis(500);

const MIB: u64 = 1 << 20;
/// An attempt that fills this much, and a tenth of the disk, counts as a crash and not as a shortage.
const PLENTY: u64 = 1024 * MIB;
const DISK_FULL: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// A disk that had too little space for an attempt.
#[derive(Debug)]
pub struct Shortage {
    folder: PathBuf,
    /// More than the attempt had, so that the next does not just fail in the same place.
    wanted: u64,
}

impl Shortage {
    /// The shortage, if any, that caused a failure with this message. The attempt's files must still be in `folder`.
    pub fn causing(message: &str, folder: &Path) -> Option<Self> {
        let (free, total) = space(folder)?;
        let (had, plenty) = if is_full(folder) {
            (size(folder), PLENTY.max(total / 10))
        } else if DISK_FULL.iter().any(|words| message.contains(words)) {
            // The child may have removed what it could not finish, but its message may also be about another disk.
            (size(folder) + free, PLENTY)
        } else {
            return None;
        };
        // On a small disk, the slot could otherwise wait for more space than there will ever be.
        (had < plenty.min(total / 2)).then(|| Self { folder: folder.to_owned(), wanted: had + MIB })
    }

    /// Waits until there is enough space.
    pub async fn end(&self) {
        while !can_write(&self.folder, self.wanted) {
            tokio::time::sleep(CHECK_EVERY).await;
        }
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (folder, wanted) = (self.folder.display(), self.wanted.div_ceil(MIB));
        write!(f, "there is no room in {folder}; this slot waits until it can write {wanted} MiB there")
    }
}

pub fn is_full(folder: &Path) -> bool {
    !can_write(folder, MIB)
}

pub fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
}

fn can_write(folder: &Path, bytes: u64) -> bool {
    // Quotas, a lack of inodes and `ulimit -f` show only when a file is really made.
    let reserve = || {
        let path = folder.join("probe");
        let file = File::create(&path)?;
        fs::remove_file(path)?;
        Ok(fallocate(file, FallocateFlags::empty(), 0, bytes)?)
    };
    space(folder).is_none_or(|(free, _)| free >= bytes) && !reserve().is_err_and(|error| is_out_of_space(&error))
}

/// The free and the total bytes of a folder's disk, if it tells them.
fn space(folder: &Path) -> Option<(u64, u64)> {
    let disk = statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some((disk.f_bavail.saturating_mul(disk.f_frsize), disk.f_blocks.saturating_mul(disk.f_frsize)))
}

/// The bytes that removing `path` would free.
fn size(path: &Path) -> u64 {
    let files = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    // Checkpoints share their files as hard links.
    files.filter(|file| !file.is_dir()).map(|file| file.blocks() * 512 / file.nlink().max(1)).sum()
}
