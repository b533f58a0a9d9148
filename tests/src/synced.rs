//! A record of all that has been synced, which is all that a power cut is sure to leave.
//!
//! Syncing a file saves its content, and syncing a folder saves its names. Neither does the other's part.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

/// Names the folder that holds the record.
pub const VARIABLE: &str = "TEST_SYNCED";

/// Each name in a folder, with its [`key`] and whether it is a folder itself.
pub type Listing = BTreeMap<String, (String, bool)>;

/// The name under which a file or a folder is recorded. Its inode alone may soon be another's.
pub fn key(metadata: &Metadata) -> String {
    let born = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("{}-{}", metadata.ino(), born.unwrap_or_default().as_nanos())
}

pub fn list(folder: &Path) -> io::Result<Listing> {
    let entry = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let metadata = entry.metadata().ok().filter(|it| it.is_file() || it.is_dir())?;
        Some((entry.file_name().into_string().ok()?, (key(&metadata), metadata.is_dir())))
    };
    Ok(fs::read_dir(folder)?.filter_map(entry).collect())
}

pub fn add(record: &Path, file: &File) -> io::Result<()> {
    let (metadata, path) = (file.metadata()?, format!("/proc/self/fd/{}", file.as_raw_fd()));
    let content = if metadata.is_dir() {
        serde_json::to_vec(&list(path.as_ref())?)?
    } else {
        // Only a file that is not open for reading is opened again, since closing that would drop SQLite's locks.
        let mut content = vec![0; metadata.len() as usize];
        file.read_exact_at(&mut content, 0).map(|()| content).or_else(|_| fs::read(path))?
    };
    let partial = record.join("partial");
    fs::write(&partial, content)?;
    fs::rename(partial, record.join(key(&metadata)))
}
