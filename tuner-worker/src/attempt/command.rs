//! The child that is a study's own command.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tuner_core::spec::{Command, StudySpec};
use tuner_core::work::{Report, SnapshotKind, Step};

use super::courier::Courier;
use super::ledger::{Ledger, Source};
use super::output::{Output, visible};
use super::supervisor::{Listener, Wish};
use super::{Prepared, Told};
use crate::collect::{Collector, Findings, Hypertune, JsonLines, Printed, Record, TensorBoard};
use crate::outbox::Saved;
use crate::{process, room};

const METRICS_FILE: &str = "metrics.jsonl";
const HYPERTUNE_FILE: &str = "hypertune.metrics";
const CHECKPOINTS: &str = "checkpoints";
const LOGS: &str = "logs";

pub(super) fn command(prepared: &Prepared<'_>, spec: &Command) -> Result<tokio::process::Command> {
    let Prepared { slot, assignment, study, folder, resume, .. } = prepared;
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
    if let Some(workdir) = slot.site.workdir.as_ref().or(spec.workdir.as_ref()) {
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
    Ok(command)
}

/// Gathers what a command reports, while it runs and once more after it has exited.
pub(super) struct Reports<'a> {
    study: &'a StudySpec,
    folder: &'a Path,
    courier: &'a Courier,
    collectors: [(Source, Box<dyn Collector>); 3],
    /// Lines of stdout wait for the files to be read, which may take their names.
    printed: Printed,
    findings: Findings,
    ledger: Ledger<'a>,
    output: Output<'a>,
    /// The best objective, as a loss, among the steps of this attempt's checkpoints.
    best_saved: f64,
    last_saved: Option<u64>,
    saves: u64,
    model: Option<Saved>,
}

impl<'a> Reports<'a> {
    pub fn new(prepared: &'a Prepared<'a>, courier: &'a Courier) -> Self {
        let Prepared { study, folder, .. } = prepared;
        Self {
            study,
            folder,
            courier,
            collectors: [
                (Source::MetricsFile, Box::new(JsonLines::new(folder.join(METRICS_FILE)))),
                (Source::Hypertune, Box::new(Hypertune::new(folder.join(HYPERTUNE_FILE)))),
                (Source::TensorBoard, Box::new(TensorBoard::new(folder.join(LOGS), &study.objective.metric))),
            ],
            printed: Printed::default(),
            findings: Findings::default(),
            ledger: Ledger::new(study, prepared.progress, prepared.assignment.pause_at),
            output: Output::new(courier),
            best_saved: f64::INFINITY,
            last_saved: None,
            saves: 0,
            model: None,
        }
    }

    /// Gives the checkpoints that the records name, with their steps.
    fn enter(&mut self, source: Source, records: Vec<Record>) -> Vec<(Option<u64>, String)> {
        let mut checkpoints = Vec::new();
        for mut record in records {
            checkpoints.extend(record.checkpoint.take().map(|name| (record.step, name)));
            if let Some(step) = self.ledger.enter(source, record, &mut self.findings) {
                self.send(step);
            }
        }
        checkpoints
    }

    fn send(&mut self, step: Step) {
        if !self.courier.step(step, &self.study.objective) {
            self.findings.warn("metrics come faster than the oracle takes them, so some are dropped");
        }
    }

    fn take_checkpoints(&mut self, checkpoints: &[(Option<u64>, String)]) {
        let last_use: HashMap<&String, usize> = checkpoints.iter().map(|(_, name)| name).zip(0..).collect();
        for (index, (step, name)) in checkpoints.iter().enumerate() {
            // A name that was used twice holds only what was saved last.
            if last_use[name] == index && step.is_none_or(|step| self.ledger.counts(step)) {
                match self.adopt(name) {
                    Ok(path) => self.saved(*step, path),
                    Err(error) => self.findings.warn(format_args!("the checkpoint `{name}` cannot be used: {error}")),
                }
            }
        }
    }

    /// Moves a checkpoint out of the command's reach, under the same name.
    fn adopt(&mut self, name: &str) -> Result<PathBuf> {
        let checkpoints = self.folder.join(CHECKPOINTS);
        let source = checkpoints.join(name);
        let is_inside =
            source.starts_with(&checkpoints) && !source.components().any(|part| part == Component::ParentDir);
        let name = source.file_name().filter(|_| is_inside && source != checkpoints);
        ensure!(!source.is_symlink(), "it is a link, which would break when it is moved");
        self.saves += 1;
        let shelf = self.folder.join("saved").join(self.saves.to_string());
        let target = shelf.join(name.context("it must be a file or folder within TUNER_CHECKPOINT_DIR")?);
        fs::create_dir_all(shelf)?;
        fs::rename(&source, &target)?;
        Ok(target)
    }

    fn saved(&mut self, step: Option<u64>, path: PathBuf) {
        let Some(step) = step else {
            let model = Saved { kind: SnapshotKind::Model, step: self.ledger.scored_step().unwrap_or(0), path };
            return self.model.replace(model).into_iter().for_each(Saved::discard);
        };
        // A resumed command will not report these again.
        let metrics = self.ledger.take_finals(false);
        if !metrics.is_empty() {
            self.send(Step { metrics, ..Step::default() });
        }
        let loss = self.ledger.objective_at(step).map(|value| self.study.objective.goal.loss(value));
        let best = loss.filter(|loss| loss.is_finite() && *loss < self.best_saved);
        (self.best_saved, self.last_saved) = (best.unwrap_or(self.best_saved), Some(step));
        self.courier.checkpoint(Saved { kind: SnapshotKind::Checkpoint, step, path }, best.is_some());
    }
}

impl Listener for Reports<'_> {
    fn raw_stdout(&mut self, bytes: &[u8]) {
        self.printed.feed(bytes);
    }

    fn stdout(&mut self, line: &[u8]) {
        self.output.stdout(&visible(line));
    }

    fn stderr(&mut self, line: &[u8]) {
        self.output.stderr(&visible(line));
    }

    fn look_around(&mut self, has_exited: bool) -> bool {
        let (mut has_more, mut checkpoints) = (false, Vec::new());
        for index in 0..self.collectors.len() {
            let (source, collector) = &mut self.collectors[index];
            has_more |= collector.collect(&mut self.findings, has_exited);
            let (source, records) = (*source, std::mem::take(&mut self.findings.records));
            checkpoints.extend(self.enter(source, records));
        }
        self.printed.collect(&mut self.findings, has_exited);
        let printed = std::mem::take(&mut self.findings.records);
        self.enter(Source::Stdout, printed);
        // Last, since any source may hold the objective that tells which checkpoint is best.
        self.take_checkpoints(&checkpoints);
        self.findings.warnings.drain(..).for_each(|warning| self.output.warn(&warning));
        has_more
    }

    fn wish(&self) -> Wish {
        if self.ledger.has_had_enough(self.last_saved) { Wish::Stop } else { Wish::GoOn }
    }

    fn conclude(&mut self, has_finished: bool) -> (Option<Told>, String) {
        if self.ledger.is_paused() {
            return (Some(Told::Paused), String::new());
        }
        // Loggers swallow their errors, so on a full disk a curve in a file may lack its end.
        let has_finished = has_finished && (self.ledger.is_objective_printed() || !room::is_full(self.folder));
        let told = (has_finished || self.ledger.is_out_of_patience())
            .then(|| Told::Result(Report { metrics: self.ledger.take_finals(true), failure: None }, self.model.take()));
        (told, self.output.tail())
    }
}
