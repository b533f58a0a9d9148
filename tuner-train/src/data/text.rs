//! From a file's bytes to its text, however it was encoded.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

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
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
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
