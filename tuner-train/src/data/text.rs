//! From a file's bytes to the text of a table.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use tuner_core::spec::Data;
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

/// The bytes that the detector sees, after any opening in ASCII.
const SAMPLE_BYTES: usize = 256 << 10;
/// A row or a cell takes far more memory than its bytes, so a small archive could otherwise fill any machine.
const MOST_LINES: usize = 10_000_000;
const LONGEST_LINE: usize = 16 << 20;

/// A file's text, with every line ending in `\n` alone.
pub struct Text {
    pub content: String,
    pub encoding: &'static str,
    /// Says that the encoding is a guess.
    pub warning: Option<String>,
}

impl Text {
    pub fn decode(bytes: &[u8], label: Option<&str>) -> Result<Self, String> {
        if let Some((_, format)) = OTHER_FORMATS.iter().find(|(opening, _)| bytes.starts_with(opening)) {
            return Err(format!("expected CSV, found {format}; save the table as CSV"));
        }
        check_lines(bytes)?;
        let known = label.map(Data::encoding_named).transpose()?.or(Encoding::for_bom(bytes).map(|(it, _)| it));
        let (content, encoding, is_malformed) = known.unwrap_or_else(|| guess_encoding(bytes)).decode(bytes);
        // Old Windows programs end a file with Ctrl-Z.
        let content = content.trim_end_matches('\x1a');
        let content =
            if content.contains('\r') { content.replace("\r\n", "\n").replace('\r', "\n") } else { content.to_owned() };

        let name = encoding.name();
        if let Some(offset) = content.find('\0').or_else(|| is_malformed.then(|| content.find('\u{fffd}'))?) {
            return Err(format!(
                "line {} is not text in {name}; save the table as CSV in UTF-8 or, if all of it is in one other \
                 encoding, such as `utf-16le`, name that in `train.data.encoding`",
                content[..offset].matches('\n').count() + 1
            ));
        }
        let warning = (known.is_none() && encoding != UTF_8).then(|| {
            format!("the table is not UTF-8, and {name} is a guess; name its encoding in `train.data.encoding`")
        });
        // An accent may be part of its letter or follow it, and both look the same.
        let content = if content.is_ascii() { content } else { content.nfc().collect() };
        Ok(Self { content, encoding: name, warning })
    }
}

/// The detector is not asked about UTF-8 with a few other lines, since it would name an encoding that fits neither.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let beyond_ascii = || lines(bytes).filter(|line| !line.is_ascii());
    if 2 * beyond_ascii().filter(|line| str::from_utf8(line).is_err()).count() <= beyond_ascii().count() {
        return UTF_8;
    }
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| matches!(byte, b'\n' | b'\r'))
}

/// Comes before decoding, which makes copies. A file may end its lines in `\n`, in `\r` or in both.
fn check_lines(bytes: &[u8]) -> Result<(), String> {
    if b"\n\r".iter().any(|end| bytes.iter().filter(|byte| *byte == end).nth(MOST_LINES).is_some()) {
        return Err(format!("it has over {MOST_LINES} lines; use a sample of the rows"));
    }
    if lines(bytes).any(|line| line.len() > LONGEST_LINE) {
        return Err(format!("it has a line of over {} MiB; expected one row of a table a line", LONGEST_LINE >> 20));
    }
    Ok(())
}
