//! Following a file that a command appends to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// A short row takes a hundred times its bytes once it is read.
const BYTES_PER_CALL: usize = 128 * 1024;
const KEPT_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub struct Tail {
    position: u64,
    /// The last bytes that were read. If the file no longer has them there, it was rewritten.
    kept: Vec<u8>,
}

/// What a file has gained.
#[derive(Debug, Default)]
pub struct Growth {
    pub bytes: Vec<u8>,
    /// The bytes are from its start, in place of those that were read before.
    pub is_rewritten: bool,
    pub has_more: bool,
}

impl Tail {
    /// A file that cannot be read has gained nothing.
    pub fn read(&mut self, path: &Path) -> Growth {
        self.try_read(path).unwrap_or_default()
    }

    fn try_read(&mut self, path: &Path) -> io::Result<Growth> {
        // Opening a pipe would block.
        if !path.is_file() {
            return Ok(Growth::default());
        }
        let (mut file, mut found, mut bytes) = (File::open(path)?, vec![0; self.kept.len()], Vec::new());
        let is_rewritten =
            file.read_exact_at(&mut found, self.position - self.kept.len() as u64).is_err() || found != self.kept;
        if is_rewritten {
            *self = Self::default();
        }
        file.seek(SeekFrom::Start(self.position))?;
        self.position += file.take(BYTES_PER_CALL as u64).read_to_end(&mut bytes)? as u64;
        self.kept.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        self.kept.drain(..self.kept.len().saturating_sub(KEPT_BYTES));
        Ok(Growth { has_more: bytes.len() == BYTES_PER_CALL, bytes, is_rewritten })
    }
}
