//! What a study's own command reports.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tuner_core::spec::StudySpec;
use tuner_core::work::{SnapshotKind, Step};

use super::command::{CHECKPOINTS, HYPERTUNE_FILE, LOGS, METRICS_FILE};
use super::ending::Ending;
use super::merger::{MetricMerger, Source};
use super::output::visible;
use super::prepare::Prepared;
use super::supervisor::{Finals, Listener, Stream};
use super::uploader::Uploader;
use crate::collect::{Collector, Findings, Hypertune, JsonLines, Printed, TensorBoard};
use crate::disk_space;
use crate::outbox::LocalSnapshot;

/// Gathers what a command reports, while it runs and once more after it has exited.
pub(super) struct Reports<'a> {
    study: &'a StudySpec,
    folder: &'a Path,
    uploader: &'a Uploader<'a>,
    collectors: [(Source, Box<dyn Collector>); 3],
    /// Metrics on stdout are merged after the files, since a file may take over their names.
    printed: Printed,
    findings: Findings,
    merger: MetricMerger<'a>,
    /// The step and objective of this attempt's best checkpoint.
    best_saved: Option<(u64, f64)>,
    last_saved: Option<u64>,
    saves: u64,
    model: Option<LocalSnapshot>,
}

impl<'a> Reports<'a> {
    pub fn new(prepared: &'a Prepared<'a>, uploader: &'a Uploader<'a>) -> Self {
        let Prepared { study, folder, .. } = prepared;
        Self {
            study,
            folder,
            uploader,
            collectors: [
                (Source::MetricsFile, Box::new(JsonLines::new(folder.join(METRICS_FILE)))),
                (Source::Hypertune, Box::new(Hypertune::new(folder.join(HYPERTUNE_FILE)))),
                (Source::TensorBoard, Box::new(TensorBoard::new(folder.join(LOGS), &study.objective.metric))),
            ],
            printed: Printed::default(),
            findings: Findings::default(),
            merger: MetricMerger::new(study, prepared.progress, prepared.assignment.pause_at),
            best_saved: None,
            last_saved: None,
            saves: 0,
            model: None,
        }
    }

    /// Merges the records that were just collected, and gives the checkpoints that they name, with their steps.
    fn merge(&mut self, source: Source) -> Vec<(Option<u64>, String)> {
        let mut checkpoints = Vec::new();
        for mut record in std::mem::take(&mut self.findings.records) {
            checkpoints.extend(record.checkpoint.take().map(|name| (record.step, name)));
            if let Some(step) = self.merger.merge(source, record, &mut self.findings) {
                self.send(step);
            }
        }
        checkpoints
    }

    fn send(&mut self, step: Step) {
        if !self.uploader.step(step) {
            self.findings.warn("metrics come faster than the oracle takes them, so some are dropped");
        }
    }

    fn take_checkpoints(&mut self, checkpoints: &[(Option<u64>, String)]) {
        let last_use: HashMap<&String, usize> = checkpoints.iter().map(|(_, name)| name).zip(0..).collect();
        for (index, (step, name)) in checkpoints.iter().enumerate() {
            // A name that was used twice holds only what was saved last.
            if last_use[name] == index && step.is_none_or(|step| self.merger.counts(step)) {
                match self.move_away(name) {
                    Ok(path) => self.keep(*step, path),
                    Err(error) => self.findings.warn(format_args!("the checkpoint `{name}` cannot be used: {error}")),
                }
            }
        }
    }

    /// Moves a checkpoint out of the command's reach, into a new folder, where it keeps its name.
    fn move_away(&mut self, name: &str) -> Result<PathBuf> {
        let checkpoints = self.folder.join(CHECKPOINTS);
        let source = checkpoints.join(name);
        let is_inside =
            source.starts_with(&checkpoints) && !source.components().any(|part| part == Component::ParentDir);
        let name = source.file_name().filter(|_| is_inside && source != checkpoints);
        let name = name.context("it must be a file or folder within TUNER_CHECKPOINT_DIR")?;
        ensure!(!fs::symlink_metadata(&source)?.is_symlink(), "it is a link, which would break when it is moved");
        self.saves += 1;
        let folder = self.folder.join("saved").join(self.saves.to_string());
        fs::create_dir_all(&folder)?;
        fs::rename(&source, folder.join(name)).inspect_err(|_| _ = fs::remove_dir(&folder))?;
        Ok(folder.join(name))
    }

    /// Sends the checkpoint of a step. One without a step is the model, which waits for the end.
    fn keep(&mut self, step: Option<u64>, path: PathBuf) {
        let folder = path.parent().map(Path::to_owned);
        let Some(step) = step else {
            let step = self.merger.scored_step().unwrap_or(0);
            let model = LocalSnapshot { kind: SnapshotKind::Model, step, path, folder };
            return self.model.replace(model).into_iter().for_each(LocalSnapshot::discard);
        };
        // A resumed command will not report these again.
        let metrics = self.merger.take_finals(false);
        if !metrics.is_empty() {
            self.send(Step { metrics, ..Step::default() });
        }
        let point = self.merger.objective_at(step).map(|value| (step, value));
        let best = self.study.objective.best_point(self.best_saved.into_iter().chain(point));
        let is_best = best != self.best_saved;
        (self.best_saved, self.last_saved) = (best, Some(step));
        self.uploader.checkpoint(LocalSnapshot { kind: SnapshotKind::Checkpoint, step, path, folder }, is_best);
    }
}

impl Listener for Reports<'_> {
    fn read_output(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stdout {
            self.printed.feed(bytes);
        }
    }

    fn read_files(&mut self, has_exited: bool) -> bool {
        let (mut has_more, mut checkpoints) = (false, Vec::new());
        for index in 0..self.collectors.len() {
            has_more |= self.collectors[index].1.collect(&mut self.findings, has_exited);
            checkpoints.extend(self.merge(self.collectors[index].0));
        }
        self.printed.collect(&mut self.findings, has_exited);
        self.merge(Source::Stdout);
        // Last, since any source may hold the objective that tells which checkpoint is best.
        self.take_checkpoints(&checkpoints);
        for warning in self.findings.warnings.drain(..).map(|warning| visible(warning.as_bytes())) {
            tracing::warn!("{warning}");
            self.uploader.log(&format!("tuner: {warning}"));
        }
        has_more
    }

    fn ending(&self, has_exited: bool) -> Option<Ending> {
        self.merger.ending(self.last_saved, has_exited)
    }

    fn trusts_exit_status(&self) -> bool {
        // Loggers swallow their errors, so on a full disk a curve in a file may lack its end.
        self.merger.is_objective_printed() || !disk_space::is_full(self.folder)
    }

    fn steps_done(&self) -> Option<u64> {
        self.merger.steps_done()
    }

    fn is_improving(&self) -> bool {
        self.merger.is_improving()
    }

    fn take_finals(&mut self) -> Finals {
        Finals { metrics: self.merger.take_finals(true), model: self.model.take(), ..Finals::default() }
    }
}
