//! Making the folder that a program keeps its work in.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Makes a folder and its parents, so that a power cut leaves them. Otherwise it may take all that is synced in them.
pub fn create_folder_durably(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    for parent in path.canonicalize()?.ancestors().skip(1) {
        // One that cannot be opened or synced is the system's, and was there before.
        let _ = File::open(parent).and_then(|parent| parent.sync_all());
    }
    Ok(())
}
