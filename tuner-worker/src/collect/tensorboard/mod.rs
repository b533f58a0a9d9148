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

use self::event::{Event, Scalar};
use self::names::Names;
use self::records::RecordFile;
use super::collector::{BYTES_PER_CALL, Collector, Findings, MOST_RECORDS};
use super::record::{Counter, Position, Record, Wanted};

const WALK_EVERY: Duration = Duration::from_millis(500);
const MOST_FILES: usize = 1024;
const MOST_DEPTH: usize = 16;
/// Values of the objective that arrive together were held back, if they were logged this many seconds apart.
const LATE_SECONDS: f64 = 2.0;

pub struct TensorBoard {
    folder: PathBuf,
    /// A file's name starts with its creation time, so this order reads each run from its start.
    files: BTreeMap<PathBuf, RecordFile>,
    walked: Option<Instant>,
    names: Names,
    objective: String,
    /// If the study counts epochs: the records whose `epoch` has yet to come, as Lightning logs it last.
    without_epoch: Option<Vec<Record>>,
}

impl TensorBoard {
    pub fn new(folder: PathBuf, wanted: &Wanted) -> Self {
        let counts_epochs = wanted.step.as_deref().is_some_and(|name| wanted.counter(name) == Some(Counter::Epoch));
        Self {
            folder,
            files: BTreeMap::new(),
            walked: None,
            names: Names::new(&wanted.objective),
            objective: wanted.objective.clone(),
            without_epoch: counts_epochs.then(Vec::new),
        }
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
        let (mut budget, mut first_time) = (BYTES_PER_CALL, None);
        for (path, file) in &mut self.files {
            let relative = path.strip_prefix(&self.folder).unwrap_or(path);
            let run = relative.parent().map(Path::to_string_lossy).unwrap_or_default();
            file.read_new(path, &mut budget, has_exited, |payload| match payload.and_then(Event::read) {
                Ok(event) => {
                    let time = event.wall_time;
                    let Some(record) = record(event, &run, &mut self.names, findings) else { return };
                    if record.metrics.get(&self.objective).is_some() {
                        findings.has_late_events |= time - *first_time.get_or_insert(time) > LATE_SECONDS;
                    }
                    match &mut self.without_epoch {
                        Some(waiting) => add_epoch(record, waiting, findings),
                        None => findings.records.push(record),
                    }
                }
                Err(problem) => findings.warn(format_args!("the event file {} {problem}", relative.display())),
            });
            if budget == 0 {
                return true;
            }
        }
        findings.records.extend(self.without_epoch.take_if(|_| has_exited).into_iter().flatten());
        false
    }
}

/// Holds the records of a step until its `epoch` comes, or another step.
fn add_epoch(record: Record, waiting: &mut Vec<Record>, findings: &mut Findings) {
    if waiting.last().is_some_and(|last| last.position != record.position || waiting.len() > MOST_RECORDS) {
        findings.records.append(waiting);
    }
    let epoch = record.metrics.get("epoch");
    waiting.push(record);
    if let Some(epoch) = epoch {
        waiting.iter_mut().for_each(|record| _ = record.position.count(Counter::Epoch, epoch, None));
        findings.records.append(waiting);
    }
}

fn is_event_file(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !entry.file_type().is_dir() && name.contains("tfevents") && !name.ends_with(".profile-empty")
}

fn record(event: Event, run: &str, names: &mut Names, findings: &mut Findings) -> Option<Record> {
    let mut record = Record::default();
    // Lightning logs this before any training, so that TensorBoard shows the hyperparameters.
    let is_placeholder = |scalar: &Scalar| event.step == 0 && scalar.tag == "hp_metric" && scalar.number == -1.0;
    for scalar in event.scalars.iter().filter(|scalar| !is_placeholder(scalar)) {
        for name in names.of(run, scalar, findings) {
            record.metrics.insert(name.clone(), scalar.number);
        }
    }
    match event.step.try_into() {
        _ if record.metrics.is_empty() => {}
        Ok(step) => return Some(Record { position: Position::at(step), ..record }),
        Err(_) => findings.warn(format_args!("a TensorBoard event has the step {}", event.step)),
    }
    None
}
