//! `tuner try`.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::{Value as Json, json};
use tuner_core::sampler::Search;
use tuner_core::spec::{Program, SpecError, StudySpec};
use tuner_core::trace::StepRange;
use tuner_core::warning::{Sample, Warnings};
use tuner_core::{Metrics, Params};
use tuner_proto::Client;
use tuner_worker::Worker;

use super::scratch::{Plan, Scratch, Trained, command_line};
use crate::BadInput;
use crate::cli::Try;
use crate::output::{Cell, Table, counted, note, number, print, print_json, study, trials};
use crate::study_file::StudyFile;

/// How many steps are shown from each end of a long curve.
const CURVE_ENDS: usize = 10;
const LONGEST_LINE: usize = 160;

pub async fn run(options: Try, worker: &Worker) -> Result<()> {
    let file = StudyFile::load(&options.file)?;
    if file.spec.train.is_none() {
        return Err(file
            .bad_input(SpecError::new::<&str>([], "`train` is missing, so there is nothing to try"))
            .into());
    }
    worker.models().check(&file.spec).map_err(|error| file.bad_input(error))?;
    let first = Search::new(Arc::new(file.spec.clone())).suggest().context("the study has no point to try")?;
    let params = file.spec.point_with(&first, options.values.iter().cloned().collect()).map_err(BadInput)?;

    let report = Scratch::with(async |scratch| {
        let mut spec = file.local_spec();
        if let Some(log) = &options.log {
            replay(&mut spec, log, &scratch.path().join("log"))?;
        } else if let Some(code) = file.pin_code(&mut spec, None)? {
            note(format_args!("Code: {code}."));
            scratch.client.upload_archive(code.archive.path()).await?;
        }
        let (seed, shows_commands) = (spec.seed_of(1, 1), options.log.is_none());
        let (training, executions) = (&options.training, vec![(1, seed)]);
        let plan = Plan { spec: &spec, params: &params, trial: 1, executions, training, workdir: None, shows_commands };
        let trained = scratch.train(plan, worker).await?;
        let steps = steps(&scratch.client, &spec.name).await?;
        let has_model = scratch.client.model(&spec.name, Some(1), None).await.is_ok();
        let (log, has_own_length) = (options.log.as_deref(), training.max_steps.is_none());
        Ok(Report { spec: &file.spec, log, params: &params, seed, trained, steps, has_model, has_own_length })
    });
    let report = report.await?;
    if options.format.json {
        print_json(&report.to_json())?
    } else {
        print(report.to_text())?
    }
    match report.trained.failure {
        Some(cause) => bail!("there is no score: {cause}"),
        None => Ok(()),
    }
}

/// Gives the study a command that only repeats a saved log, so that the worker's own reader reads it.
fn replay(spec: &mut StudySpec, log: &Path, folder: &Path) -> Result<()> {
    let no_command = || BadInput("`--log` reads what a command printed, and this study trains a model".to_owned());
    let train = spec.train.as_mut().ok_or_else(no_command)?;
    let Program::Command(command) = &mut train.program else { return Err(no_command().into()) };
    let bytes = fs::read(log).map_err(|error| BadInput(format!("cannot read {}: {error}", log.display())))?;
    // PowerShell's `>` writes UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    fs::create_dir(folder).and_then(|()| fs::write(folder.join("saved"), text.as_bytes()))?;
    let words = match command.metrics.as_mut().and_then(|source| source.file.as_mut()) {
        Some(file) => {
            // The extension tells the file's format.
            let extension = Path::new(file).extension().unwrap_or_default();
            *file = Path::new("metrics").with_extension(extension).to_string_lossy().into_owned();
            vec!["cp", "saved", file.as_str()]
        }
        None => vec!["cat", "saved"],
    };
    command.words = words.into_iter().map(str::to_owned).collect();
    (command.workdir, command.append_params, command.config) = (Some(folder.to_owned()), false, None);
    command.nodes = None;
    command.env.clear();
    (train.code, train.data) = (None, None);
    Ok(())
}

async fn steps(client: &Client, study: &str) -> Result<Vec<(u64, Metrics)>> {
    let (mut steps, mut range) = (Vec::new(), StepRange::default());
    loop {
        let page = client.steps(study, range).await?;
        steps.extend(page.steps.into_iter().map(|step| (step.id.step, step.metrics)));
        let Some(next) = page.next else { return Ok(steps) };
        range.start = Some(next);
    }
}

struct Report<'a> {
    spec: &'a StudySpec,
    log: Option<&'a Path>,
    params: &'a Params,
    seed: u32,
    trained: Trained,
    steps: Vec<(u64, Metrics)>,
    has_model: bool,
    /// It ran for the study's `max_steps`.
    has_own_length: bool,
}

impl Report<'_> {
    fn curve(&self) -> Vec<(u64, f64)> {
        let point = |(step, metrics): &(u64, Metrics)| Some((*step, metrics.get(&self.spec.objective.metric)?));
        self.steps.iter().filter_map(point).collect()
    }

    fn scored_step(&self) -> Option<u64> {
        self.trained.trial.executions.first()?.best_step
    }

    /// Each metric at the scored step or, if it has no value there, at its last.
    fn metrics(&self) -> Metrics {
        let at_score = self.trained.trial.executions.iter().map(|execution| &execution.metrics);
        let all = self.steps.iter().map(|(_, metrics)| metrics).chain(at_score);
        all.flat_map(Metrics::iter).collect()
    }

    /// The place and the line from which a metric was read.
    fn origin(&self, metric: &str) -> Option<(String, Option<&str>)> {
        let origin = self.trained.origins.iter().find(|origin| origin.metric == metric)?;
        Some((self.log.map_or(origin.place.clone(), |log| log.display().to_string()), origin.line.as_deref()))
    }

    fn warnings(&self) -> Vec<String> {
        // The scratch study has no scheduler, so the steps are held against the real one.
        let (mut review, sample) =
            (Warnings::default(), Sample::new(&self.spec.objective, &self.trained.trial, &self.curve()));
        review.review(self.spec, sample.filter(|_| self.has_own_length).as_slice());
        let reported = self.trained.warnings.iter().filter(|warning| warning.trial.is_some()).cloned();
        review.with_those_of(self.spec).into_iter().chain(reported).map(|warning| warning.message).collect()
    }

    fn to_json(&self) -> Json {
        let Trained { trial, failure, command, named_checkpoints, .. } = &self.trained;
        let origin =
            |(name, _)| self.origin(name).map(|(place, line)| (name.to_owned(), json!({"place": place, "line": line})));
        let metrics = self.metrics();
        let curve: Vec<_> = self.curve().iter().map(|(step, value)| json!({"step": step, "value": value})).collect();
        json!({
            "study": self.spec.name,
            "objective": self.spec.objective,
            "command": command.as_ref().filter(|_| self.log.is_none()),
            "params": self.params,
            "seed": self.seed,
            "metrics": metrics,
            "origins": metrics.iter().filter_map(origin).collect::<serde_json::Map<_, _>>(),
            "curve": curve,
            "score": trial.score,
            "step": self.scored_step(),
            "named_checkpoints": named_checkpoints,
            "has_model": self.has_model,
            "warnings": self.warnings(),
            "failure": failure,
        })
    }

    fn to_text(&self) -> String {
        let (Trained { trial, command, .. }, objective) = (&self.trained, &self.spec.objective);
        let mut lines = Vec::new();
        if let Some(log) = self.log {
            lines.push(("log", log.display().to_string()));
        } else {
            lines.extend(command.as_deref().map(|words| ("command", command_line(words))));
            lines.extend(self.spec.model().map(|model| ("model", model.to_owned())));
            lines.push(("parameters", trials::settings(&self.spec.space, self.params)));
            lines.push(("seed", self.seed.to_string()));
        }
        lines.extend([("metrics", self.metrics_text()), ("curve", self.curve_text())]);
        let step = self.scored_step().map(|step| format!(" at step {step}")).unwrap_or_default();
        let score =
            trial.score.map(|score| format!("{} {}{step}, to {}", objective.metric, number(score), objective.goal));
        lines.push(("score", score.unwrap_or("none".to_owned())));
        lines.extend(self.log.is_none().then(|| ("checkpoint", self.checkpoint_text())));
        lines.extend(self.warnings().into_iter().map(|warning| ("warning", warning)));
        study::labelled(&lines)
    }

    fn metrics_text(&self) -> String {
        let metrics = self.metrics();
        let width = metrics.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let row = |(name, value)| {
            let which = if name == self.spec.objective.metric { "scored" } else { "first" };
            let origin = match self.origin(name) {
                Some((place, Some(line))) if line.len() > LONGEST_LINE => {
                    format!("{which} in {place}: {}…", &line[..line.floor_char_boundary(LONGEST_LINE)])
                }
                Some((place, Some(line))) => format!("{which} in {place}: {line}"),
                other => other.map(|(place, _)| place).unwrap_or_default(),
            };
            format!("{name:width$}  {:9}  {origin}", number(value)).trim_end().to_owned()
        };
        if metrics.is_empty() { "none".to_owned() } else { metrics.iter().map(row).collect::<Vec<_>>().join("\n") }
    }

    fn curve_text(&self) -> String {
        let (curve, mut table) = (self.curve(), Table::new(["step", &self.spec.objective.metric, ""]));
        let mut was_shown = true;
        for (index, (step, value)) in curve.iter().enumerate() {
            let is_scored = Some(*step) == self.scored_step();
            let is_shown = is_scored || index < CURVE_ENDS || index + CURVE_ENDS >= curve.len();
            if is_shown {
                table.push([(*step).into(), (*value).into(), is_scored.then_some("scored").into()]);
            } else if was_shown {
                table.push(["…".into(), Cell::Empty, Cell::Empty]);
            }
            was_shown = is_shown;
        }
        if curve.is_empty() { "none".to_owned() } else { table.to_text() }
    }

    fn checkpoint_text(&self) -> String {
        match self.trained.named_checkpoints {
            _ if self.spec.model().is_some() => "the model saves its own".to_owned(),
            0 if self.has_model => {
                "none was named, but what the command left in `{checkpoint_dir}` is its model".into()
            }
            0 => "none was named, so an interrupted execution starts over, and no model is kept".to_owned(),
            count => format!("{} named", counted(count, "checkpoint")),
        }
    }
}
