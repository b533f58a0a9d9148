//! What a command saves in its checkpoint folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tuner_proto::archive;

use super::command::CHECKPOINTS;

pub struct Saved<'a> {
    attempt: &'a Path,
    /// How many checkpoints were moved away.
    pub count: u64,
}

impl<'a> Saved<'a> {
    pub fn new(attempt: &'a Path) -> Self {
        Self { attempt, count: 0 }
    }

    /// Moves a checkpoint out of the command's reach, into a new folder, where it keeps its name.
    pub fn move_away(&mut self, name: &str) -> Result<PathBuf> {
        let checkpoints = self.attempt.join(CHECKPOINTS);
        let source = checkpoints.join(name);
        let is_inside =
            source.starts_with(&checkpoints) && !source.components().any(|part| part == Component::ParentDir);
        let name = source.file_name().filter(|_| is_inside && source != checkpoints);
        let name = name.context("it must be a file or folder within TUNER_CHECKPOINT_DIR")?;
        ensure!(!fs::symlink_metadata(&source)?.is_symlink(), "it is a link, which would break when it is moved");
        let folder = self.attempt.join("saved").join((self.count + 1).to_string());
        fs::create_dir_all(&folder)?;
        fs::rename(&source, folder.join(name)).inspect_err(|_| _ = fs::remove_dir(&folder))?;
        self.count += 1;
        Ok(folder.join(name))
    }

    /// The checkpoint folder, if the command has left any file there.
    pub fn leftovers(&self) -> Option<PathBuf> {
        let folder = self.attempt.join(CHECKPOINTS);
        // A pipe, or a link such as `last.ckpt` to a file that was since deleted, would keep the rest from being packed.
        for entry in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            if !entry.file_type().is_dir() && !entry.path().is_file() {
                let _ = fs::remove_file(entry.path());
            }
        }
        let has_file = archive::walk(&folder).flatten().any(|entry| entry.file_type().is_file());
        has_file.then_some(folder)
    }
}
