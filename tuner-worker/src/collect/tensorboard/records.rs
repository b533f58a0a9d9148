//! The framing of an event file. A record is a length, its checksum, a payload and its checksum.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const HEADER: u64 = 12;
const FOOTER: u64 = 4;
/// Longer records are passed over unread. The limit allows for TF1's merged summaries, where scalars lie among images.
pub const LONGEST_PAYLOAD: u64 = 4 * 1024 * 1024;

/// A payload, or words that say what is wrong with its file.
pub type Payload<'a> = Result<&'a [u8], &'static str>;

/// How far a file has been read.
#[derive(Default)]
pub struct RecordFile {
    inode: u64,
    /// The file's length when it was last looked at.
    length: u64,
    /// Where the next record starts, which is past the end while a long one is being written.
    offset: u64,
    has_ended: bool,
}

impl RecordFile {
    /// Gives each new whole record to `take`, until `budget` bytes are spent.
    pub fn read_new(&mut self, path: &Path, budget: &mut usize, has_exited: bool, mut take: impl FnMut(Payload<'_>)) {
        let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else { return };
        if metadata.ino() != self.inode || metadata.len() < self.length {
            // It was replaced instead of appended to.
            *self = Self { inode: metadata.ino(), ..Self::default() };
        }
        self.length = metadata.len();
        if self.has_ended || self.offset == self.length {
            return;
        }
        // After an error the offset is still that of a record, so the next call tries again.
        let is_exhausted = self.read_records(path, budget, &mut take).is_ok() && *budget > 0;
        if has_exited && is_exhausted && !self.has_ended && self.offset != self.length {
            self.has_ended = true;
            take(Err("ends within a record"));
        }
    }

    fn read_records(&mut self, path: &Path, budget: &mut usize, take: &mut impl FnMut(Payload<'_>)) -> io::Result<()> {
        let (mut reader, mut payload) = (BufReader::new(File::open(path)?), Vec::new());
        reader.seek(SeekFrom::Start(self.offset.min(self.length)))?;
        while *budget > 0 && self.offset.saturating_add(HEADER) <= self.length {
            let length = read_array(&mut reader)?;
            if read_array(&mut reader)? != checksum(&length) {
                // Nothing says where the next record starts.
                self.has_ended = true;
                take(Err("has a damaged length, so the rest of it is not read"));
                break;
            }
            let length = u64::from_le_bytes(length);
            let end = (self.offset + HEADER + FOOTER).saturating_add(length);
            let cost = if length > LONGEST_PAYLOAD {
                reader.seek(SeekFrom::Start(end.min(self.length)))?;
                reader.capacity()
            } else if end <= self.length {
                payload.resize(length as usize, 0);
                reader.read_exact(&mut payload)?;
                let is_whole = read_array(&mut reader)? == checksum(&payload);
                take(if is_whole { Ok(&payload) } else { Err("has a damaged record") });
                (end - self.offset) as usize
            } else {
                break;
            };
            (self.offset, *budget) = (end, budget.saturating_sub(cost));
        }
        Ok(())
    }
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// CRC-32C, masked as TensorFlow does it.
pub fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}
