//! From a file's bytes to its text, however it was encoded.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;

/// The openings of files that people mistake for CSV.
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a workbook or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"PAR1\x15", "a Parquet file"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"version https://git-lfs", "a Git LFS pointer"),
    (b"<!DOCTYPE", "a web page"),
    (b"<!doctype", "a web page"),
];

/// The bytes from which the encoding is told, after any opening in ASCII.
const SAMPLE_BYTES: usize = 256 << 10;
/// A row or a cell takes far more memory than its bytes, so a small archive could otherwise fill any machine.
const MOST_LINES: usize = 10_000_000;
const LONGEST_LINE: usize = 16 << 20;

/// A file's text, with every line ending in `\n` alone.
pub struct Text {
    pub content: String,
    pub encoding: &'static str,
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        if let Some((_, format)) = OTHER_FORMATS.iter().find(|(opening, _)| bytes.starts_with(opening)) {
            return Err(format!("expected CSV, found {format}; save the table as CSV"));
        }
        check_lines(bytes)?;
        // A byte order mark overrules the guess.
        let (content, encoding, is_malformed) = guess_encoding(bytes).decode(bytes);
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

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => return UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => return UTF_16BE,
        _ => {}
    }
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Allow);
    // In a file pieced together from both, this guess would make two labels of `Köln` and `KÃ¶ln`.
    let is_accented_utf8 = |line: &[u8]| line.contains(&0xc3) && str::from_utf8(line).is_ok();
    if guess == WINDOWS_1252 && sample.split(|byte| *byte == b'\n').any(is_accented_utf8) { UTF_8 } else { guess }
}

/// Comes before decoding, which makes copies. A file may end its lines in `\n`, in `\r` or in both.
fn check_lines(bytes: &[u8]) -> Result<(), String> {
    if b"\n\r".iter().any(|end| bytes.iter().filter(|byte| *byte == end).nth(MOST_LINES).is_some()) {
        return Err(format!("it has over {MOST_LINES} lines; use a sample of the rows"));
    }
    if bytes.split(|byte| matches!(byte, b'\n' | b'\r')).any(|line| line.len() > LONGEST_LINE) {
        return Err(format!("it has a line of over {} MiB; expected one row of a table a line", LONGEST_LINE >> 20));
    }
    Ok(())
}
