//! TensorBoard's event files, anywhere under a folder.

mod event;
mod names;
mod records;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::{DirEntry, WalkDir};

use self::event::Event;
use self::names::Names;
use self::records::RecordFile;
use super::collector::{BYTES_PER_CALL, Collector, Findings, Record};

const WALK_EVERY: Duration = Duration::from_millis(500);
const MOST_FILES: usize = 1024;
const MOST_DEPTH: usize = 16;

pub struct TensorBoard {
    folder: PathBuf,
    /// A file's name starts with its creation time, so this order reads each run from its start.
    files: BTreeMap<PathBuf, RecordFile>,
    walked: Option<Instant>,
    names: Names,
}

impl TensorBoard {
    pub fn new(folder: PathBuf, objective: &str) -> Self {
        Self { folder, files: BTreeMap::new(), walked: None, names: Names::new(objective) }
    }

    fn find_files(&mut self, findings: &mut Findings) {
        // Links to folders are not followed: they may lead in circles, or to the logs of other trials.
        let entries = WalkDir::new(&self.folder).max_depth(MOST_DEPTH + 1).into_iter().flatten();
        for entry in entries.filter(is_event_file) {
            if self.files.len() < MOST_FILES {
                self.files.entry(entry.into_path()).or_default();
            } else if !self.files.contains_key(entry.path()) {
                return findings.warn(format_args!("only {MOST_FILES} of the TensorBoard event files are read"));
            }
        }
    }
}

impl Collector for TensorBoard {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        if has_exited || self.walked.is_none_or(|walked| walked.elapsed() >= WALK_EVERY) {
            self.find_files(findings);
            self.walked = Some(Instant::now());
        }
        let mut budget = BYTES_PER_CALL;
        for (path, file) in &mut self.files {
            let relative = path.strip_prefix(&self.folder).unwrap_or(path);
            let run = relative.parent().map(Path::to_string_lossy).unwrap_or_default();
            file.read_new(path, &mut budget, has_exited, |payload| match payload.and_then(Event::read) {
                Ok(event) => add_record(event, &run, &mut self.names, findings),
                Err(problem) => findings.warn(format_args!("the event file {} {problem}", relative.display())),
            });
            if budget == 0 {
                return true;
            }
        }
        false
    }
}

fn is_event_file(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !entry.file_type().is_dir() && name.contains("tfevents") && !name.ends_with(".profile-empty")
}

fn add_record(event: Event, run: &str, names: &mut Names, findings: &mut Findings) {
    let mut record = Record { step: event.step.try_into().ok(), ..Record::default() };
    for scalar in event.scalars {
        for name in names.of(run, &scalar, findings) {
            record.metrics.insert(name.clone(), scalar.number);
        }
    }
    match record.step {
        _ if record.metrics.is_empty() => {}
        Some(_) => findings.records.push(record),
        None => findings.warn(format_args!("a TensorBoard event has the step {}", event.step)),
    }
}
