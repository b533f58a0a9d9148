//! Telling a full disk from a failure of training, and knowing when there is room again.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{FallocateFlags, fallocate, statvfs};

pub const LOOK_EVERY: Duration = Duration::from_millis(500);

const MIB: u64 = 1 << 20;
/// An attempt that had this much, and a tenth of a disk that is now full, has only itself to blame.
const PLENTY: u64 = 1024 * MIB;
const NO_ROOM: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// A disk that had too little room for an attempt.
#[derive(Debug)]
pub struct Shortage {
    folder: PathBuf,
    /// More than the attempt had, so that the next does not just fail in the same place.
    wanted: u64,
}

impl Shortage {
    /// The shortage, if any, behind a failure with this message. The attempt's files must still be in `folder`.
    pub fn behind(message: &str, folder: &Path) -> Option<Self> {
        let (free, total) = space(folder)?;
        let (had, plenty) = if is_full(folder) {
            (size(folder), PLENTY.max(total / 10))
        } else if NO_ROOM.iter().any(|words| message.contains(words)) {
            // The child may have removed what it could not finish, but it may also be speaking of another disk.
            (size(folder) + free, PLENTY)
        } else {
            return None;
        };
        // On a small disk, the slot could otherwise wait for more room than there will ever be.
        (had < plenty.min(total / 2)).then(|| Self { folder: folder.to_owned(), wanted: had + MIB })
    }

    pub fn is_over(&self) -> bool {
        has_room(&self.folder, self.wanted)
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (folder, wanted) = (self.folder.display(), self.wanted.div_ceil(MIB));
        write!(f, "there is no room in {folder}; this slot waits until it can write {wanted} MiB there")
    }
}

pub fn is_full(folder: &Path) -> bool {
    !has_room(folder, MIB)
}

pub fn is_lacking(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
}

fn has_room(folder: &Path, bytes: u64) -> bool {
    // Only trying shows a quota, a lack of inodes or `ulimit -f`.
    let reserve = || {
        let path = folder.join("probe");
        let file = File::create(&path)?;
        fs::remove_file(path)?;
        Ok(fallocate(file, FallocateFlags::empty(), 0, bytes)?)
    };
    space(folder).is_none_or(|(free, _)| free >= bytes) && !reserve().is_err_and(|error| is_lacking(&error))
}

/// The free and the total bytes of a folder's disk, if it tells them.
fn space(folder: &Path) -> Option<(u64, u64)> {
    let disk = statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some((disk.f_bavail.saturating_mul(disk.f_frsize), disk.f_blocks.saturating_mul(disk.f_frsize)))
}

/// The bytes that removing `path` would free.
fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).into_iter().flatten().flatten().map(|entry| size(&entry.path())).sum()
        }
        // Checkpoints share their files as hard links.
        Ok(found) => found.blocks() * 512 / found.nlink().max(1),
        Err(_) => 0,
    }
}
