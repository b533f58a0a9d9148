//! Making the folder that a program keeps its work in.

use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{InvalidInput, ReadOnlyFilesystem, Unsupported};
use std::path::Path;

/// Makes a folder and its parents, so that a power cut leaves them. Otherwise it may take all that is synced in them.
pub fn create_folder_durably(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    // One that cannot be opened, or whose file system has no syncs, is the system's and was there before.
    for parent in path.canonicalize()?.ancestors().skip(1).flat_map(File::open) {
        match parent.sync_all() {
            Err(error) if matches!(error.kind(), InvalidInput | ReadOnlyFilesystem | Unsupported) => {}
            synced => synced?,
        }
    }
    Ok(())
}
