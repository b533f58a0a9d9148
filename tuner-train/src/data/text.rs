//! From a file to its text, however it was compressed and encoded.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flate2::read::MultiGzDecoder;
use tuner_core::hint;
use unicode_normalization::UnicodeNormalization;

/// The most that a file may hold, once unpacked.
const MOST_BYTES: u64 = 1 << 30;

/// The openings of files that people mistake for CSV.
const OTHER_FORMATS: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a workbook or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"PAR1\x15", "a Parquet file"),
    (b"SQLite format 3\0", "an SQLite database"),
];

/// A file's text, with every line ending in `\n` alone.
pub struct Text {
    pub content: String,
    pub encoding: &'static str,
}

impl Text {
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = read_file(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => format!("there is no such file; {}", neighbours(path)),
            _ => format!("cannot read it: {error}"),
        })?;
        if bytes.starts_with(b"\x1f\x8b") {
            bytes =
                read_bounded(MultiGzDecoder::new(&bytes[..])).map_err(|error| format!("cannot unpack it: {error}"))?;
        }
        Self::decode(&bytes)
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        if let Some((_, format)) = OTHER_FORMATS.iter().find(|(opening, _)| bytes.starts_with(opening)) {
            return Err(format!("expected CSV, found {format}; save the table as CSV"));
        }
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
        let (content, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
        // Old Windows programs end a file with Ctrl-Z.
        let content = content.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
        let content =
            if content.contains('\r') { content.replace("\r\n", "\n").replace('\r', "\n") } else { content.to_owned() };

        let damage = content.find('\0').or_else(|| is_malformed.then(|| content.find('\u{fffd}'))?);
        if let Some(offset) = damage {
            let line = content[..offset].matches('\n').count() + 1;
            return Err(format!("line {line} is not text in {}; save the table as CSV in UTF-8", encoding.name()));
        }
        // An accent may be part of its letter or follow it, and both look the same.
        let content = if content.is_ascii() { content } else { content.nfc().collect() };
        Ok(Self { content, encoding: encoding.name() })
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever, and every attempt must find the same bytes.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("expected a file, found a folder or a device"));
    }
    read_bounded(File::open(path)?)
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it holds over {} GiB; use a sample of the rows", MOST_BYTES >> 30)));
    }
    Ok(bytes)
}

/// Words on the files that do exist where `missing` was sought.
fn neighbours(missing: &Path) -> String {
    let folder = missing.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let Ok(entries) = fs::read_dir(folder) else {
        return "its folder is missing too, and paths are relative to the study file".to_owned();
    };
    let files = entries.flatten().filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    hint::alternatives(&missing.file_name().unwrap_or_default().to_string_lossy(), "files in its folder", names)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16 every digit and delimiter has a zero byte, always on the same side.
    let zeros = |side| bytes.iter().take(4096).skip(side).step_by(2).filter(|byte| **byte == 0).count();
    let many = bytes.len().min(4096) / 8;
    if zeros(1) > many {
        UTF_16LE
    } else if zeros(0) > many {
        UTF_16BE
    } else if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    }
}
