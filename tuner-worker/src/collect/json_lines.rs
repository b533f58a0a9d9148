//! The metrics file: a JSON object on each line.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use encoding_rs::UTF_8;
use serde_json::Value as Json;

use super::collector::{BYTES_PER_CALL, Collector, Findings, Record, step};
use crate::lines::Lines;

const TAIL_BYTES: usize = 1024;

pub struct JsonLines {
    path: PathBuf,
    position: u64,
    /// The last bytes that were read. If the file no longer has them there, it was rewritten.
    tail: Vec<u8>,
    lines: Lines,
}

impl JsonLines {
    pub fn new(path: PathBuf) -> Self {
        Self { path, position: 0, tail: Vec::new(), lines: Lines::default() }
    }

    fn read_new(&mut self, findings: &mut Findings) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // Opening a pipe would block.
        if !self.path.is_file() {
            return Ok(bytes);
        }
        let (mut file, mut tail) = (File::open(&self.path)?, vec![0; self.tail.len()]);
        if file.read_exact_at(&mut tail, self.position - self.tail.len() as u64).is_err() || tail != self.tail {
            findings.warn("the metrics file was rewritten, which can lose reports; append to it instead");
            (self.position, self.tail, self.lines) = (0, Vec::new(), Lines::default());
        }
        file.seek(SeekFrom::Start(self.position))?;
        self.position += file.take(BYTES_PER_CALL as u64).read_to_end(&mut bytes)? as u64;
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        Ok(bytes)
    }
}

impl Collector for JsonLines {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        let bytes = self.read_new(findings).unwrap_or_default();
        let has_more = bytes.len() == BYTES_PER_CALL;
        let last_break: &[u8] = if has_exited && !has_more { b"\n" } else { b"" };
        for bytes in [&bytes, last_break] {
            self.lines.feed(bytes, |line| read_line(UTF_8.decode_with_bom_removal(line).0.trim(), findings));
        }
        has_more
    }
}

fn read_line(line: &str, findings: &mut Findings) {
    if line.is_empty() {
        return;
    }
    let Ok(Json::Object(object)) = serde_json::from_str(&quote_non_finite(line)) else {
        return findings.warn(format_args!("a line of the metrics file is no JSON object: {line}"));
    };
    let mut record = Record::default();
    for (name, value) in object {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        match (name.as_str(), value, number) {
            (_, Json::Null, _) => {}
            ("step", value, number) => match number.and_then(step) {
                Some(step) => record.step = Some(step),
                None => return findings.warn(format_args!("a line of the metrics file has the step {value}: {line}")),
            },
            ("checkpoint", Json::String(name), _) => record.checkpoint = Some(name),
            (_, _, Some(number)) => record.metrics.insert(name, number),
            (_, value, None) => findings.warn(format_args!("the metric `{name}` is no number: {value}")),
        }
    }
    findings.records.push(record);
}

/// Python writes `NaN` and `Infinity` bare, which is not JSON.
fn quote_non_finite(line: &str) -> String {
    let (mut quoted, mut rest) = (String::with_capacity(line.len()), line);
    let (mut in_string, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        match ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && rest.starts_with(word)) {
            Some(word) => {
                quoted.extend(["\"", word, "\""]);
                rest = &rest[word.len()..];
            }
            None => {
                in_string ^= character == '"' && !is_escaped;
                is_escaped = character == '\\' && !is_escaped;
                quoted.push(character);
                rest = &rest[character.len_utf8()..];
            }
        }
    }
    quoted
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_is_rewritten_to_the_same_length_is_read_again_with_a_warning() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (mut collector, mut findings) = (JsonLines::new(file.path().to_owned()), Findings::default());
        for line in ["{\"loss\": 9}\n", "{\"loss\": 1}\n"] {
            std::fs::write(&file, line).unwrap();
            collector.collect(&mut findings, false);
        }
        assert_eq!((findings.records[1].metrics.get("loss"), findings.warnings.len()), (Some(1.0), 1));
    }

    #[test]
    fn a_byte_order_mark_is_no_part_of_the_first_line() {
        let (file, mut findings) = (tempfile::NamedTempFile::new().unwrap(), Findings::default());
        std::fs::write(&file, "\u{feff}{\"loss\": 9}\n").unwrap();
        JsonLines::new(file.path().to_owned()).collect(&mut findings, true);
        assert_eq!((findings.records[0].metrics.get("loss"), findings.warnings.len()), (Some(9.0), 0));
    }

    #[test]
    fn a_half_written_line_is_read_later_and_a_bad_one_costs_a_warning() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (mut collector, mut findings) = (JsonLines::new(file.path().to_owned()), Findings::default());
        let mut write = |bytes: &[u8], has_exited| {
            file.write_all(bytes).unwrap();
            collector.collect(&mut findings, has_exited);
            (std::mem::take(&mut findings.records), std::mem::take(&mut findings.warnings).len())
        };
        assert_eq!(write(br#"{"step": 0, "NaN \" loss": NaN, "gain": -Inf"#, false), (vec![], 0));
        let metrics = [("NaN \" loss", f64::NAN), ("gain", f64::NEG_INFINITY)].into();
        let record = Record { step: Some(0), metrics, checkpoint: Some("s0".into()) };
        assert_eq!(
            write(b"inity, \"checkpoint\": \"s0\"}\r\n\xff\x00\n{\"step\": -1, \"a\": 1}\n", false),
            (vec![record], 2)
        );
        let record = Record { metrics: [("f1", 0.5)].into(), ..Record::default() };
        assert_eq!(write(br#"{"f1": "0.5", "note": "fine"}"#, true), (vec![record], 1));
    }
}
