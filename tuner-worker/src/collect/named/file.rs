//! One file of `train.metrics.file`, in the format that its extension says.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use encoding_rs::UTF_8;

use super::json;
use super::table::Table;
use crate::collect::collector::Findings;
use crate::collect::record::{Place, Record, Wanted};
use crate::collect::tail::Tail;
use crate::collect::text::{Patterns, TextReader};
use crate::lines::Lines;

const LARGEST_DOCUMENT: u64 = 16 << 20;

/// What shows that a file has changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stamp {
    pub modified: SystemTime,
    length: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}

enum Format {
    Table(Table),
    JsonLines(Lines),
    /// It is read whole at each change.
    Json,
    Text(Box<TextReader>),
}

impl Format {
    fn of(path: &Path, wanted: &Wanted, patterns: &Option<Patterns>) -> Self {
        let extension = path.extension().filter(|_| patterns.is_none()).unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("csv" | "tsv") => Self::Table(Table::default()),
            Some("jsonl" | "ndjson") => Self::JsonLines(Lines::default()),
            Some("json") => Self::Json,
            _ => Self::Text(Box::new(TextReader::new(Place::NamedFile, wanted.clone(), patterns.clone()))),
        }
    }
}

pub struct Followed {
    wanted: Wanted,
    patterns: Option<Patterns>,
    format: Format,
    tail: Tail,
    /// How many rows have been read since its start.
    rows: usize,
    /// As it was when all of it had been read.
    read_as: Option<Stamp>,
    /// It is as it was before the command started.
    is_old: bool,
    has_ended: bool,
}

impl Followed {
    pub fn new(path: &Path, wanted: &Wanted, patterns: &Option<Patterns>) -> Self {
        Self {
            wanted: wanted.clone(),
            patterns: patterns.clone(),
            format: Format::of(path, wanted, patterns),
            tail: Tail::default(),
            rows: 0,
            read_as: None,
            is_old: false,
            has_ended: false,
        }
    }

    /// Goes to the end of what another run left. A table keeps its header, for a logger that appends.
    pub fn pass_over(&mut self, path: &Path, stamp: Stamp) {
        match self.format {
            Format::Table(_) => {
                while let Some((_, _, true)) = self.read(path, stamp, false, &mut Findings::default()) {}
            }
            Format::Json => {}
            _ => while self.tail.read(path).has_more {},
        }
        (self.rows, self.read_as, self.is_old) = (0, Some(stamp), true);
    }

    /// If there may be news: the index of the first row that was read, the rows, and whether there is more.
    pub fn read(
        &mut self,
        path: &Path,
        stamp: Stamp,
        has_exited: bool,
        findings: &mut Findings,
    ) -> Option<(usize, Vec<Record>, bool)> {
        if self.has_ended || self.read_as == Some(stamp) && (self.is_old || !has_exited) {
            return None;
        }
        // A run that gives the same numbers as the last one writes the same bytes.
        if std::mem::take(&mut self.is_old) && self.read_as.is_some_and(|old| old.length == stamp.length) {
            *self = Self::new(path, &self.wanted, &self.patterns);
        }
        let mut records = Vec::new();
        if let Format::Json = self.format {
            (self.read_as, self.has_ended) = (Some(stamp), has_exited);
            match read_document(path, stamp, &self.wanted, findings) {
                Ok(rows) => records = rows,
                Err(problem) if has_exited => findings.warn(format_args!("{} {problem}", path.display())),
                Err(_) => {}
            }
            return Some((0, records, false));
        }
        let growth = self.tail.read(path);
        if growth.is_rewritten {
            (self.format, self.rows) = (Format::of(path, &self.wanted, &self.patterns), 0);
        }
        let is_last = has_exited && !growth.has_more;
        (self.read_as, self.has_ended) = ((!growth.has_more).then_some(stamp), is_last);
        let (bytes, wanted) = (&growth.bytes, &self.wanted);
        match &mut self.format {
            Format::Table(table) => records = table.read(bytes, is_last, wanted, findings),
            Format::Text(reader) => reader.read(bytes, is_last, &mut findings.sightings, |it| records.push(it)),
            Format::JsonLines(lines) => {
                for bytes in [bytes.as_slice(), if is_last { b"\n" } else { b"" }] {
                    lines.feed(bytes, |line| match json::rows(&UTF_8.decode(line).0, wanted, findings) {
                        Ok(rows) => records.extend(rows),
                        Err(problem) => findings.warn(format_args!("a line of {} {problem}", path.display())),
                    });
                }
            }
            Format::Json => {}
        }
        self.rows += records.len();
        Some((self.rows - records.len(), records, growth.has_more))
    }
}

fn read_document(path: &Path, stamp: Stamp, wanted: &Wanted, findings: &mut Findings) -> Result<Vec<Record>, String> {
    if stamp.length > LARGEST_DOCUMENT {
        return Err(format!("has over {LARGEST_DOCUMENT} bytes, so its end is not read; write `.jsonl` instead"));
    }
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    json::rows(&UTF_8.decode(&bytes).0, wanted, findings)
}
