//! A CSV file with a row for each report, as the loggers of Keras, Lightning and YOLO write.

use encoding_rs::UTF_8;

use crate::collect::collector::Findings;
use crate::collect::record::{Counter, Form, Record, Wanted, excerpt};
use crate::collect::text::{name, number};
use crate::lines::Lines;

#[derive(Debug, Default)]
pub struct Table {
    lines: Lines,
    /// A logger that appends may repeat it, or write another.
    header: Vec<String>,
    delimiter: u8,
}

impl Table {
    pub fn read(&mut self, bytes: &[u8], is_last: bool, wanted: &Wanted, findings: &mut Findings) -> Vec<Record> {
        let (mut lines, mut records) = (std::mem::take(&mut self.lines), Vec::new());
        for bytes in [bytes, if is_last { b"\n" } else { b"" }] {
            lines.cut_at(b"\n\r", bytes, |line, _| records.extend(self.row(&UTF_8.decode(line).0, wanted, findings)));
        }
        self.lines = lines;
        records
    }

    fn row(&mut self, line: &str, wanted: &Wanted, findings: &mut Findings) -> Option<Record> {
        let cells = cells(line, self.delimiter);
        if cells.iter().all(|cell| cell.is_empty()) {
            return None;
        }
        let starts_with_digit =
            |cell: &String| cell.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
        let has_number = cells.iter().any(|cell| starts_with_digit(cell) || number::whole_text(cell).is_some());
        if self.header.is_empty() || !has_number {
            self.take_header(line, &wanted.objective);
            return None;
        }
        if cells.len() > self.header.len() && cells[self.header.len()..].iter().any(|cell| !cell.is_empty()) {
            findings.warn(format_args!("a row of `train.metrics.file` has more cells than its header: {line}"));
            return None;
        }
        let mut record = Record { form: Form::Named, line: excerpt(line), ..Record::default() };
        for (name, cell) in self.header.iter().zip(&cells).filter(|(name, _)| !name.is_empty()) {
            match number::whole_text(cell) {
                Some(number) => record.add(name, number, wanted),
                // Keras writes `NA` for an epoch without validation.
                None if *name != wanted.objective || matches!(cell.as_str(), "" | "NA") => {}
                None => _ = findings.sightings.suspects.unreadable.get_or_insert_with(|| excerpt(line)),
            }
        }
        Some(record)
    }

    /// Takes a line without numbers. Once the objective has a column, one that names neither it nor a counter
    /// is a note, or a row of units.
    fn take_header(&mut self, line: &str, objective: &str) {
        let count = |delimiter: &u8| line.bytes().filter(|byte| byte == delimiter).count();
        let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
        let mut header = cells(line, delimiter);
        let has_objective = |header: &[String]| header.iter().any(|name| name == objective);
        if !has_objective(&header)
            && let Some(name) = header.iter_mut().find(|name| name::fit(name, objective) == Some(Form::Named))
        {
            objective.clone_into(name);
        }
        let is_of_counters = header.iter().any(|name| Counter::named(name, None).is_some());
        if has_objective(&header) || is_of_counters || !has_objective(&self.header) {
            (self.header, self.delimiter) = (header, delimiter);
        }
    }
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    // A parser costs more to build than a line to cut.
    if !line.contains('"') {
        return line.split(char::from(delimiter)).map(|cell| cell.trim().to_owned()).collect();
    }
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
    reader
        .records()
        .flatten()
        .flat_map(|row| row.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>())
        .collect()
}
