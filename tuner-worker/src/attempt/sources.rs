//! The places that are read of a command.

use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::{Error, Result, bail};
use tuner_core::spec::Command;

use super::command::{self, HYPERTUNE_FILE, LOGS, METRICS_FILE};
use super::prepare::Prepared;
use crate::collect::{Collector, Hypertune, JsonLines, NamedFiles, Patterns, Place, TensorBoard, TextReader, Wanted};

pub struct Sources {
    /// Better ones first.
    pub files: Vec<(Place, Box<dyn Collector>)>,
    /// There are none if the study names a file.
    pub streams: Vec<(Place, TextReader)>,
    /// Keeps other slots from a file that all executions would write.
    _lock: Option<File>,
}

impl Sources {
    /// Call this before the command starts.
    pub fn open(prepared: &Prepared<'_>, spec: &Command) -> Result<Self> {
        let (folder, wanted) = (&prepared.folder, Wanted::of(&prepared.study));
        let named = spec.metrics.clone().unwrap_or_default();
        let patterns = Patterns::compile(&named.patterns).map_err(Error::msg)?;
        let mut files: Vec<(Place, Box<dyn Collector>)> = vec![
            (Place::MetricsFile, Box::new(JsonLines::new(folder.join(METRICS_FILE), wanted.clone()))),
            (Place::Hypertune, Box::new(Hypertune::new(folder.join(HYPERTUNE_FILE)))),
            (Place::TensorBoard, Box::new(TensorBoard::new(folder.join(LOGS), &wanted))),
        ];
        let Some(file) = named.file else {
            let reader = |place| (place, TextReader::new(place, wanted.clone(), patterns.clone()));
            return Ok(Self { files, streams: [Place::Stdout, Place::Stderr].map(reader).into(), _lock: None });
        };
        let workdir = prepared.slot.settings.workdir.as_deref().or(spec.workdir.as_deref()).unwrap_or(Path::new("."));
        let path = command::fill(prepared, &file);
        let lock = if path == file { lock(workdir, &file)? } else { None };
        files.insert(0, (Place::NamedFile, Box::new(NamedFiles::new(workdir, &path, wanted, patterns))));
        Ok(Self { files, streams: Vec::new(), _lock: lock })
    }
}

fn lock(workdir: &Path, file: &str) -> Result<Option<File>> {
    let shared = Path::new(file).parent().filter(|folder| folder.is_absolute()).unwrap_or(workdir);
    let Some(folder) = shared.ancestors().find_map(|folder| File::open(folder).ok()) else { return Ok(None) };
    if let Err(TryLockError::WouldBlock) = folder.try_lock() {
        bail!(
            "two executions at once would write `{file}`, and each would read the other's metrics. Give each a folder \
             of its own with `train.code`, have the command write under `{{log_dir}}`, or use one worker"
        );
    }
    Ok(Some(folder))
}
