//! The states that an attempt keeps in its folder.
//!
//! ```text
//! best/                  the state of the best step so far
//! checkpoint-7/          belongs to the worker once it is announced
//!   position.json
//!   last/                the state of step 7
//!   best/                only if an earlier step was better
//! model/                 what `export` wrote
//! ```
//!
//! No file changes once it is written, so folders share them as hard links. Nothing is synced: the
//! worker and the oracle see to durability.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use tuner_core::Progress;
use tuner_core::spec::{ScoredStep, StudySpec};

const POSITION: &str = "position.json";
const LAST: &str = "last";
const BEST: &str = "best";

/// How far an execution has come.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    pub step: u64,
    pub progress: Progress,
}

impl Position {
    /// The step whose state must be kept while later ones train. Without one, the last state becomes the model.
    pub fn best_step(&self, study: &StudySpec) -> Option<u64> {
        self.progress.scored_step.filter(|_| study.objective.score == ScoredStep::Best)
    }
}

pub struct CheckpointDir<'a> {
    folder: &'a Path,
    /// The step whose state is in `best/`.
    kept: Option<u64>,
}

impl<'a> CheckpointDir<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, kept: None }
    }

    pub fn best(&self) -> PathBuf {
        self.folder.join(BEST)
    }

    pub fn keep_best(&mut self, step: u64, save: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.kept = Some(step);
        save(&empty(self.best())?)
    }

    pub fn checkpoint(
        &self,
        position: &Position,
        is_best: bool,
        save: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let checkpoint = empty(self.folder.join(format!("checkpoint-{}", position.step)))?;
        fs::write(checkpoint.join(POSITION), serde_json::to_vec(position)?)?;
        let last = empty(checkpoint.join(LAST))?;
        if self.kept == Some(position.step) {
            link(&self.best(), &last)?;
        } else {
            save(&last)?;
        }
        if self.kept.is_some() && !is_best {
            link(&self.best(), &empty(checkpoint.join(BEST))?)?;
        }
        Ok(checkpoint)
    }

    /// Takes over a checkpoint's best state, and gives its last one to `load`.
    pub fn restore(
        &mut self,
        checkpoint: &Path,
        study: &StudySpec,
        load: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Position> {
        let read = || anyhow::Ok(serde_json::from_slice::<Position>(&fs::read(checkpoint.join(POSITION))?)?);
        let position = read().context(POSITION)?;
        if let Some(step) = position.best_step(study) {
            let state = checkpoint.join(if step == position.step { LAST } else { BEST });
            self.keep_best(step, |best| Ok(link(&state, best)?))?;
        }
        load(&checkpoint.join(LAST))?;
        Ok(position)
    }

    pub fn export(&self, export: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let model = empty(self.folder.join("model"))?;
        export(&model)?;
        Ok(model)
    }
}

fn empty(folder: PathBuf) -> io::Result<PathBuf> {
    match fs::remove_dir_all(&folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::create_dir(&folder).map(|()| folder),
    }
}

/// Fills the folder `to` with the files of `from`, by copying only where they cannot be linked.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    // A state without files may lose its folder in transit.
    let entries = match fs::read_dir(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            link(&from, &empty(to)?)?;
        } else if fs::hard_link(&from, &to).is_err() {
            fs::copy(&from, &to)?;
        }
    }
    Ok(())
}
