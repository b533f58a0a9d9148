//! The child that is a study's own command.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tuner_core::spec::{Command, StudySpec};
use tuner_core::work::{SnapshotKind, Step};

use super::ending::Ending;
use super::merger::{MetricMerger, Source};
use super::output::visible;
use super::prepare::Prepared;
use super::supervisor::{Finals, Listener};
use super::uploader::Uploader;
use crate::collect::{Collector, Findings, Hypertune, JsonLines, Printed, TensorBoard};
use crate::outbox::LocalSnapshot;
use crate::{disk_space, process};

const METRICS_FILE: &str = "metrics.jsonl";
const HYPERTUNE_FILE: &str = "hypertune.metrics";
const CHECKPOINTS: &str = "checkpoints";
const LOGS: &str = "logs";

/// The child, and the name of its program with any placeholder filled in.
pub(super) fn command(prepared: &Prepared<'_>, spec: &Command) -> Result<(String, tokio::process::Command)> {
    let Prepared { slot, assignment, study, folder, resume, .. } = prepared;
    // The oracle should not have offered it, but this check must not depend on the oracle.
    ensure!(slot.settings.commands.allow(spec), "this worker is not allowed to run that command");
    for name in [CHECKPOINTS, LOGS] {
        fs::create_dir(folder.join(name)).with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let train = study.train.as_ref();
    let data = train.and_then(|train| train.data.as_ref()).map(|data| text(&data.path));
    let arguments = spec.arguments(&study.space, &assignment.params, |name| match name {
        "seed" => Some(assignment.seed.to_string()),
        "log_dir" => Some(text(&folder.join(LOGS))),
        "checkpoint_dir" => Some(text(&folder.join(CHECKPOINTS))),
        _ => data.clone(),
    });
    let (program, arguments) = arguments.split_first().context("the command is empty in this trial")?;
    let mut command = process::command(program);
    command.args(arguments);
    if let Some(workdir) = slot.settings.workdir.as_ref().or(spec.workdir.as_ref()) {
        ensure!(workdir.is_dir(), "the command's folder {} is missing; give the worker `--workdir`", workdir.display());
        command.current_dir(workdir);
    }
    // Python would otherwise keep its output from a pipe until it exits.
    process::default_env(&mut command, "PYTHONUNBUFFERED", 1);
    process::default_env(&mut command, "OMP_NUM_THREADS", slot.threads);
    command.envs(&spec.env);
    let variables = [
        ("TUNER_PARAMS", Some(serde_json::to_string(&assignment.params)?)),
        ("TUNER_STUDY", Some(study.name.clone())),
        ("TUNER_TRIAL", Some(assignment.trial.to_string())),
        ("TUNER_EXECUTION", Some(assignment.execution.to_string())),
        ("TUNER_EXECUTIONS", Some(study.executions_per_trial.to_string())),
        ("TUNER_SEED", Some(assignment.seed.to_string())),
        ("TUNER_OBJECTIVE", Some(study.objective.metric.clone())),
        ("TUNER_GOAL", Some(study.objective.goal.to_string())),
        ("TUNER_MAX_STEPS", train.and_then(|train| train.max_steps).map(|steps| steps.to_string())),
        // The slot's first GPU is the first that the child sees.
        ("TUNER_DEVICE", Some(if slot.device.is_gpu() { "cuda:0" } else { "cpu" }.to_owned())),
        ("TUNER_DATA", data),
        ("TUNER_METRICS_FILE", Some(text(&folder.join(METRICS_FILE)))),
        ("TUNER_CHECKPOINT_DIR", Some(text(&folder.join(CHECKPOINTS)))),
        ("TUNER_LOG_DIR", Some(text(&folder.join(LOGS)))),
        ("TUNER_RESUME_FROM", resume.as_ref().map(|resume| text(&resume.path))),
        ("TUNER_RESUME_STEP", resume.as_ref().map(|resume| resume.step.to_string())),
        ("CLOUD_ML_HP_METRIC_FILE", Some(text(&folder.join(HYPERTUNE_FILE)))),
        ("CLOUD_ML_TRIAL_ID", Some(assignment.trial.to_string())),
    ];
    for (name, value) in variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok((program.clone(), command))
}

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
    fn read_stdout(&mut self, bytes: &[u8]) {
        self.printed.feed(bytes);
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

    fn take_finals(&mut self) -> Finals {
        Finals { metrics: self.merger.take_finals(true), model: self.model.take() }
    }
}
