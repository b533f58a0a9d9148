//! A program with a disk of its own, which loses what was not synced when its power is cut.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::synced::{self, Listing};
use crate::support::{Process, Rig};

pub struct Machine<'a> {
    rig: &'a Rig,
    line: String,
    pub disk: PathBuf,
    record: PathBuf,
    pub process: Option<Process>,
}

impl<'a> Machine<'a> {
    /// Its program is given a `--dir` on the disk, whose parents it has to make too.
    pub fn new(rig: &'a Rig, name: &str, program: &str) -> Self {
        let (disk, record) = (rig.path(name), rig.path(&format!("{name}-synced")));
        [&disk, &record].into_iter().try_for_each(fs::create_dir).unwrap();
        Self { rig, line: format!("{program} --dir {name}/var/tuner"), disk, record, process: None }
    }

    pub fn boot(&mut self) -> &Process {
        let mut command = self.rig.command(&self.line);
        command.env(synced::VARIABLE, &self.record).env("TUNER_LOG", "info,tuner_worker::outbox=debug");
        self.process.insert(self.rig.spawn(&mut command))
    }

    /// Whether a folder was last synced with this name in it.
    pub fn has_synced(&self, folder: &Path, name: &str) -> bool {
        self.synced_listing(&synced::key(&folder.metadata().unwrap())).contains_key(name)
    }

    /// Kills the program. Each file and each folder goes back to its last sync, unless it `was_written_back`.
    pub fn cut_power(&mut self, mut was_written_back: impl FnMut() -> bool) {
        self.process = None;
        let (key, before) = (synced::key(&self.disk.metadata().unwrap()), tempfile::tempdir_in(self.rig.path("")));
        let before = before.as_ref().unwrap().path().join("disk");
        fs::rename(&self.disk, &before).unwrap();
        self.restore_folder(&key, Some(&before), &self.disk, &mut was_written_back);
    }

    fn synced_listing(&self, key: &str) -> Listing {
        fs::read(self.record.join(key)).map_or_else(|_| Listing::new(), |json| serde_json::from_slice(&json).unwrap())
    }

    /// `before` is the folder as it was at the cut, if it still had the name under which it was synced.
    fn restore_folder(&self, key: &str, before: Option<&Path>, target: &Path, was_written: &mut dyn FnMut() -> bool) {
        let latest = before.and_then(|before| synced::list(before).ok());
        let listing = latest.clone().filter(|_| was_written()).unwrap_or_else(|| self.synced_listing(key));
        fs::create_dir(target).unwrap();
        for (name, entry @ (key, is_folder)) in &listing {
            let is_still_there = latest.as_ref().is_some_and(|latest| latest.get(name) == Some(entry));
            let (before, target) = (before.filter(|_| is_still_there).map(|it| it.join(name)), target.join(name));
            if *is_folder {
                self.restore_folder(key, before.as_deref(), &target, was_written);
            } else {
                let source = before.filter(|_| was_written()).unwrap_or_else(|| self.record.join(key));
                fs::write(&target, fs::read(source).unwrap_or_default()).unwrap();
                self.keep(&target);
            }
        }
        self.keep(target);
    }

    /// What has survived one cut survives the next.
    fn keep(&self, path: &Path) {
        synced::add(&self.record, &File::open(path).unwrap()).unwrap();
    }
}
