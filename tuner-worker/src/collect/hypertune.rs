//! The file of cloudml-hypertune, which truncates it and writes its latest entries again on each report.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde_json::Value as Json;

use super::collector::{BYTES_PER_CALL, Collector, Findings};
use super::record::{Position, Record, whole};

/// How many entries the library keeps.
const WINDOW: usize = 100;

pub struct Hypertune {
    path: PathBuf,
    seen: Seen,
}

impl Hypertune {
    pub fn new(path: PathBuf) -> Self {
        Self { path, seen: Seen::default() }
    }

    /// The file's last lines. It is small, and a rewrite may keep its size and time, so it is read every time.
    fn read(&self) -> io::Result<Vec<u8>> {
        let before = self.path.metadata()?;
        // Opening a pipe would block.
        if !before.is_file() {
            return Ok(Vec::new());
        }
        let start = before.len().saturating_sub(BYTES_PER_CALL as u64);
        let (file, mut bytes) = (File::open(&self.path)?, vec![0; (before.len() - start) as usize]);
        file.read_exact_at(&mut bytes, start)?;
        let after = file.metadata()?;
        if (after.len(), after.modified()?) != (before.len(), before.modified()?) {
            // Halves of two versions could join into a line that was never written.
            return Ok(Vec::new());
        }
        if start > 0 {
            bytes.drain(..bytes.iter().position(|byte| *byte == b'\n').unwrap_or(bytes.len()));
        }
        Ok(bytes)
    }
}

impl Collector for Hypertune {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        let bytes = self.read().unwrap_or_default();
        let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| has_exited || line.ends_with(b"\n"));
        let mut new = 0;
        for line in lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty() && self.seen.insert(line)) {
            new += 1;
            match read_entry(line) {
                Ok(record) => findings.records.push(record),
                Err(problem) => {
                    findings.warn(format_args!("a hypertune entry {problem}: {}", String::from_utf8_lossy(line)))
                }
            }
        }
        if new == WINDOW {
            findings
                .warn(format_args!("hypertune keeps {WINDOW} reports and all were new, so earlier ones may be lost"));
        }
        self.seen.age();
        false
    }
}

fn read_entry(line: &[u8]) -> Result<Record, &'static str> {
    let Ok(Json::Object(object)) = serde_json::from_slice(line) else { return Err("is no JSON object") };
    let mut record = Record { position: Position::at(0), ..Record::default() };
    for (name, value) in object {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        match name.as_str() {
            "timestamp" | "trial" | "checkpoint_path" => {}
            "global_step" => record.position.step = Some(number.and_then(whole).ok_or("has a bad step")?),
            _ => record.metrics.insert(name, number.ok_or("has a metric that is no number")?),
        }
    }
    Ok(record)
}

/// The lines that were read lately. Each has its own timestamp, so an equal line is the same entry.
///
/// A partial file does not show which entries have left, so a line is forgotten only once many others have passed.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    /// Whether the line is new.
    fn insert(&mut self, line: &[u8]) -> bool {
        let hash = self.hasher.hash_one(line);
        self.recent.insert(hash) && !self.older.contains(&hash)
    }

    fn age(&mut self) {
        if self.recent.len() > 10 * WINDOW {
            self.older = std::mem::take(&mut self.recent);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::SystemTime;

    use super::*;

    const REAL: &str = include_str!("../../fixtures/hypertune.metrics");

    struct Rig {
        file: tempfile::NamedTempFile,
        collector: Hypertune,
        findings: Findings,
    }

    impl Rig {
        fn new() -> Self {
            let file = tempfile::NamedTempFile::new().unwrap();
            Self { collector: Hypertune::new(file.path().to_owned()), file, findings: Findings::default() }
        }

        /// Every rewrite falls in the same tick of the file system's clock.
        fn rewrite(&mut self, text: &str, has_exited: bool) -> Vec<Record> {
            fs::write(self.file.path(), text).unwrap();
            self.file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            self.collector.collect(&mut self.findings, has_exited);
            std::mem::take(&mut self.findings.records)
        }
    }

    fn point(step: u64, name: &str, value: f64) -> Record {
        Record { position: Position::at(step), metrics: [(name, value)].into(), ..Record::default() }
    }

    fn entries(steps: std::ops::Range<u64>) -> String {
        steps.map(|step| format!("{{\"global_step\": \"{step}\", \"loss\": \"1.0\"}}\n")).collect()
    }

    #[test]
    fn a_real_file_gives_each_entry_once_wherever_its_rewrites_are_caught() {
        let mut rig = Rig::new();
        let cuts = (0..=REAL.len()).flat_map(|length| [length, length / 2, 0]);
        let records: Vec<_> = cuts.flat_map(|length| rig.rewrite(&REAL[..length], false)).collect();
        let unnamed = point(2, "training/hptuning/metric", f64::NAN);
        assert_eq!(records, [point(0, "loss", 0.5), point(1, "loss", 1e-5), unnamed]);
        assert_eq!((rig.rewrite(REAL, true), rig.findings.warnings), (vec![], vec![]));
    }

    #[test]
    fn a_rewrite_of_the_same_size_and_time_is_noticed() {
        let mut rig = Rig::new();
        for step in 1..4 {
            assert_eq!(rig.rewrite(&entries(step..step + 1), false), [point(step, "loss", 1.0)]);
        }
    }

    #[test]
    fn a_sliding_window_repeats_nothing_and_old_entries_are_forgotten() {
        let mut rig = Rig::new();
        let windows = (1..=100u64).map(|turn| entries((turn * 50).saturating_sub(100)..turn * 50));
        let steps = windows.flat_map(|text| rig.rewrite(&text, false)).filter_map(|record| record.position.step);
        assert!(steps.eq(0..5000));
        assert!(rig.collector.seen.recent.len() + rig.collector.seen.older.len() < 2500);
        assert!(rig.findings.warnings.is_empty());
        rig.rewrite(&entries(6000..6100), false);
        assert!(rig.findings.warnings[0].contains("may be lost"));
    }

    #[test]
    fn a_bad_entry_costs_one_warning_and_an_omitted_step_is_0() {
        let mut rig = Rig::new();
        let text = "junk\n{\"a\": \"high\"}\n{\"global_step\": \"-1\", \"a\": \"1\"}\n{\"a\": 2}";
        assert_eq!(rig.rewrite(text, false), []);
        assert_eq!(rig.rewrite(text, true), [point(0, "a", 2.0)]);
        assert_eq!(rig.findings.warnings.len(), 3);
    }
}
