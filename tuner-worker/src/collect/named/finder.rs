//! Finding the files that match a path with wildcards, and giving each of their rows once.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::file::{Followed, Stamp};
use crate::collect::collector::{Collector, Findings, MOST_RECORDS};
use crate::collect::record::{Record, Wanted};
use crate::collect::text::Patterns;

const MOST_FILES: usize = 1024;
const MOST_ROWS: usize = 1_000_000;
/// A search that takes long, or a large document that is read whole, is repeated this much more rarely.
const REST_PER_WORK: u32 = 10;

pub struct NamedFiles {
    /// A pattern for `glob`.
    path: String,
    wanted: Wanted,
    patterns: Option<Patterns>,
    files: BTreeMap<PathBuf, Followed>,
    /// A hash of each row so far. A logger that rewrites its file, or writes a new one for each checkpoint, begins
    /// with the same rows.
    rows: Vec<u64>,
    rests_until: Option<Instant>,
    has_changed: bool,
}

impl NamedFiles {
    /// Call this before the command starts: what the files hold by then is from other runs, and is passed over.
    pub fn new(folder: &Path, path: &str, wanted: Wanted, patterns: Option<Patterns>) -> Self {
        let whole = folder.join(path);
        // Only `*` is a wildcard, since a parameter's value in the path may have brackets.
        let path = glob::Pattern::escape(&whole.to_string_lossy()).replace("[*]", "*");
        let (files, rows) = (BTreeMap::new(), Vec::new());
        let mut named = Self { path, wanted, patterns, files, rows, rests_until: None, has_changed: false };
        for (stamp, path) in named.find() {
            let mut file = Followed::new(&path, &named.wanted, &named.patterns);
            file.pass_over(&path, stamp);
            named.files.insert(path, file);
        }
        named
    }

    #[cfg(test)]
    pub fn end_rest(&mut self) {
        self.rests_until = None;
    }

    /// The newest matches, from the oldest of them.
    fn find(&self) -> Vec<(Stamp, PathBuf)> {
        let paths = glob::glob(&self.path).into_iter().flatten().flatten();
        let mut found: Vec<_> = paths.filter_map(|path| Some((Stamp::of(&path)?, path))).collect();
        // Of two from the same instant, `checkpoint-9` goes before `checkpoint-10`.
        found.sort_by_key(|(stamp, path)| (stamp.modified, path.as_os_str().len()));
        found.split_off(found.len().saturating_sub(MOST_FILES))
    }
}

impl Collector for NamedFiles {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        let started = Instant::now();
        if !has_exited && self.rests_until.is_some_and(|end| started < end) {
            return false;
        }
        let found = self.find();
        self.files.retain(|known, _| found.iter().any(|(_, path)| path == known));
        for (stamp, path) in found {
            let file = self.files.entry(path.clone());
            let file = file.or_insert_with(|| Followed::new(&path, &self.wanted, &self.patterns));
            let Some((first, records, has_more)) = file.read(&path, stamp, has_exited, findings) else { continue };
            self.has_changed = true;
            let new = (first..).zip(records).filter(|(index, record)| is_new(&mut self.rows, *index, record));
            findings.records.extend(new.map(|(_, record)| record));
            if has_more || findings.records.len() > MOST_RECORDS {
                return true;
            }
        }
        if has_exited && !self.has_changed {
            findings.warn(format_args!("the command wrote nothing to {}, which `train.metrics.file` names", self.path));
        }
        self.rests_until = Some(Instant::now() + (started.elapsed() * REST_PER_WORK).min(Duration::from_secs(30)));
        false
    }
}

/// Whether a row differs from the one that was read at its index, if any was.
fn is_new(rows: &mut Vec<u64>, index: usize, record: &Record) -> bool {
    let mut hasher = DefaultHasher::new();
    let (fold, epoch, step) = record.position.order();
    (fold, epoch.map(f64::to_bits), step).hash(&mut hasher);
    record.metrics.iter().for_each(|(name, value)| (name, value.to_bits()).hash(&mut hasher));
    let hash = hasher.finish();
    if rows.get(index) == Some(&hash) {
        return false;
    }
    rows.truncate(index);
    if index == rows.len() && index < MOST_ROWS {
        rows.push(hash);
    }
    true
}
