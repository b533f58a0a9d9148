//! The metrics file: a JSON object on each line.

use std::path::PathBuf;

use encoding_rs::UTF_8;
use serde_json::Value as Json;
use tuner_core::quote_non_finite;

use super::collector::{Collector, Findings};
use super::record::{Counter, Record, Wanted, excerpt, whole};
use super::tail::Tail;
use crate::lines::Lines;

pub struct JsonLines {
    path: PathBuf,
    wanted: Wanted,
    tail: Tail,
    lines: Lines,
    /// Once a line has had `step`, one without it is final, whatever else it counts.
    has_steps: bool,
}

impl JsonLines {
    pub fn new(path: PathBuf, wanted: Wanted) -> Self {
        Self { path, wanted, tail: Tail::default(), lines: Lines::default(), has_steps: false }
    }

    fn read_line(&mut self, line: &str, findings: &mut Findings) {
        if line.is_empty() {
            return;
        }
        let Ok(Json::Object(object)) = serde_json::from_str(&quote_non_finite(line)) else {
            return findings.warn(format_args!("a line of the metrics file is no JSON object: {line}"));
        };
        let mut record = Record { line: excerpt(line), ..Record::default() };
        let has_step = self.wanted.step.is_none() && object.get("step").is_some_and(|step| !step.is_null());
        self.has_steps |= has_step;
        for (name, value) in object {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            match (name.as_str(), value, number) {
                (_, Json::Null, _) => {}
                ("step", value, number) if has_step => match number.and_then(whole) {
                    Some(step) => record.position.step = Some(step),
                    None => {
                        return findings.warn(format_args!("a line of the metrics file has the step {value}: {line}"));
                    }
                },
                ("checkpoint", Json::String(name), _) => record.checkpoint = Some(name),
                (_, _, Some(number)) => {
                    let may_count = |counter: &Counter| has_step || !self.has_steps || *counter == Counter::Rank;
                    if let Some(counter) = self.wanted.counter(&name).filter(may_count) {
                        record.position.count(counter, number, None);
                    }
                    record.metrics.insert(name, number);
                }
                (_, value, None) => findings.warn(format_args!("the metric `{name}` is no number: {value}")),
            }
        }
        findings.records.push(record);
    }
}

impl Collector for JsonLines {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        let (growth, mut lines) = (self.tail.read(&self.path), std::mem::take(&mut self.lines));
        if growth.is_rewritten {
            findings.warn("the metrics file was rewritten, which can lose reports; append to it instead");
            lines = Lines::default();
        }
        let last_break: &[u8] = if has_exited && !growth.has_more { b"\n" } else { b"" };
        for bytes in [&growth.bytes, last_break] {
            lines.feed(bytes, |line| self.read_line(UTF_8.decode_with_bom_removal(line).0.trim(), findings));
        }
        self.lines = lines;
        growth.has_more
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::collect::Position;

    fn collector(file: &tempfile::NamedTempFile) -> JsonLines {
        JsonLines::new(file.path().to_owned(), Wanted { objective: "loss".into(), step: None })
    }

    #[test]
    fn a_file_that_is_rewritten_to_the_same_length_is_read_again_with_a_warning() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (mut collector, mut findings) = (collector(&file), Findings::default());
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
        collector(&file).collect(&mut findings, true);
        assert_eq!((findings.records[0].metrics.get("loss"), findings.warnings.len()), (Some(9.0), 0));
    }

    #[test]
    fn a_half_written_line_is_read_later_and_a_bad_one_costs_a_warning() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (mut collector, mut findings) = (collector(&file), Findings::default());
        let mut write = |bytes: &[u8], has_exited| {
            file.write_all(bytes).unwrap();
            collector.collect(&mut findings, has_exited);
            findings.records.iter_mut().for_each(|record| record.line.clear());
            (std::mem::take(&mut findings.records), std::mem::take(&mut findings.warnings).len())
        };
        assert_eq!(write(br#"{"step": 0, "NaN \" loss": NaN, "gain": -Inf"#, false), (vec![], 0));
        let metrics = [("NaN \" loss", f64::NAN), ("gain", f64::NEG_INFINITY)].into();
        let record = Record { position: Position::at(0), metrics, checkpoint: Some("s0".into()), ..Record::default() };
        assert_eq!(
            write(b"inity, \"checkpoint\": \"s0\"}\r\n\xff\x00\n{\"step\": -1, \"a\": 1}\n", false),
            (vec![record], 2)
        );
        let record = Record { metrics: [("f1", 0.5)].into(), ..Record::default() };
        assert_eq!(write(br#"{"f1": "0.5", "note": "fine"}"#, true), (vec![record], 1));
    }
}
