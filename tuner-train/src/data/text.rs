//! From a file's bytes to the text of a table.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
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
        let named = label.map(Data::encoding_named).transpose()?;
        let known = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(named);
        let (encoding, mut warning) = (known.unwrap_or_else(|| guess_encoding(bytes)), None);
        if known.is_none() && encoding != UTF_8 {
            if encoding.is_ascii_compatible() {
                check_unmixed(bytes, encoding)?;
            }
            let name = encoding.name();
            warning =
                Some(format!("it is not UTF-8, and {name} is a guess; name its encoding in `train.data.encoding`"));
        }
        let content = decode_strictly(bytes, encoding)?;
        // An accent may be part of its letter or follow it, and both look the same.
        let content = if content.is_ascii() { content } else { content.nfc().collect() };
        Ok(Self { content, encoding: encoding.name(), warning })
    }
}

fn decode_strictly(bytes: &[u8], encoding: &'static Encoding) -> Result<String, String> {
    let (content, _, is_malformed) = encoding.decode(bytes);
    // Old Windows programs end a file with Ctrl-Z.
    let content = content.trim_end_matches('\x1a');
    let content =
        if content.contains('\r') { content.replace("\r\n", "\n").replace('\r', "\n") } else { content.to_owned() };
    match content.find('\0').or_else(|| is_malformed.then(|| content.find('\u{fffd}'))?) {
        Some(offset) => Err(format!(
            "line {} is not text in {}; save the table as CSV in UTF-8 or, if all of it is in one other encoding, \
             such as `utf-16le`, name that in `train.data.encoding`",
            content[..offset].matches('\n').count() + 1,
            encoding.name()
        )),
        None => Ok(content),
    }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector knows no UTF-16, which release 0.1.0 read without a BOM.
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => return UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => return UTF_16BE,
        _ => {}
    }
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// Refuses a file that is partly UTF-8, which any `guess` would garble. A line with few bytes beyond ASCII may be UTF-8
/// by chance. One with more hardly is, nor one that then spells letters of the guessed code page.
fn check_unmixed(bytes: &[u8], guess: &'static Encoding) -> Result<(), String> {
    let beyond_ascii = || lines(bytes).filter(|line| !line.is_ascii());
    let mut utf8 = beyond_ascii().filter_map(|line| str::from_utf8(line).ok());
    let is_long = |line: &&str| line.bytes().filter(|byte| !byte.is_ascii()).count() >= 6;
    let (all, long) = (beyond_ascii().count(), utf8.clone().filter(is_long).count());
    let is_much_utf8 = 5 * utf8.clone().count() >= 4 * all || 5 * long >= all;
    if is_much_utf8 || (guess.is_single_byte() && utf8.any(|line| matches!(guess.encode(line), (.., false)))) {
        decode_strictly(bytes, UTF_8)?;
    }
    Ok(())
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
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
