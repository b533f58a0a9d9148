//! `tuner model` and `tuner predict`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use tuner_core::spec::StudySpec;
use tuner_core::{Execution, KeptModel, Snapshot, Trial};
use tuner_train::Predictor;

use crate::BadInput;
use crate::cli::Model;
use crate::output::{self, Cell, Table, note, print, print_json};
use crate::source::Source;

/// Says where a model came from, and marks a folder as one that this command may write again.
const ORIGIN_FILE: &str = "trial.json";

pub async fn export(options: Model) -> Result<()> {
    let (name, out) = (&options.study.name, &options.out);
    check_free(out)?;
    let source = options.study.place.read().await?;
    let spec = source.study(name).await?.spec;
    let KeptModel { trial, execution, snapshot } = source.model(name, options.trial, options.execution).await?;
    let execution =
        trial.executions.iter().find(|each| each.number == execution).context("the model has no execution")?;
    let origin = write(&source, &spec, &trial, execution, &snapshot, out).await?;
    if options.study.format.json {
        return Ok(print_json(&origin)?);
    }
    let score = execution.score.map(output::number).unwrap_or_default();
    let (trial, execution, metric) = (trial.number, execution.number, &spec.objective.metric);
    Ok(print(format_args!(
        "{}: trial {trial}, execution {execution}, step {}, {metric} {score}",
        out.display(),
        snapshot.step
    ))?)
}

pub fn check_free(out: &Path) -> Result<(), BadInput> {
    let is_free = !out.exists() || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
    if !is_free && !out.join(ORIGIN_FILE).exists() {
        return Err(BadInput(format!("{} holds other files; name a new or empty folder", out.display())));
    }
    Ok(())
}

/// Writes a model into `out`, and gives what that says of its origin.
pub async fn write(
    source: &Source,
    spec: &StudySpec,
    trial: &Trial,
    execution: &Execution,
    snapshot: &Snapshot,
    out: &Path,
) -> Result<serde_json::Value> {
    let mut params = trial.params.clone();
    spec.space.arrange(&mut params);
    let mut origin = json!({
        "study": spec.name,
        "objective": spec.objective,
        "trial": trial.number,
        "execution": execution.number,
        "seed": execution.seed,
        "step": snapshot.step,
        "score": execution.score,
        "params": params,
        "metrics": execution.metrics,
    });
    if let Some(code) = &trial.code {
        origin["code"] = json!(code);
    }

    // Nothing in the folder is replaced until the whole model has been checked against its hash.
    let cannot_write = || format!("cannot write in {}", out.display());
    let staging = fs::create_dir_all(out).and_then(|()| tempfile::tempdir_in(out)).with_context(cannot_write)?;
    let fetched = source.fetch(&snapshot.artifact, staging.path()).await.context("cannot fetch the model")?;
    move_into(if fetched.is_dir() { &fetched } else { staging.path() }, out).with_context(cannot_write)?;
    fs::write(out.join(ORIGIN_FILE), format!("{origin:#}\n")).with_context(cannot_write)?;

    if let Some(scored) = execution.best_step.filter(|scored| *scored != snapshot.step) {
        note(format_args!("warning: the score is that of step {scored}, but the model that of step {}", snapshot.step));
    }
    Ok(origin)
}

fn move_into(from: &Path, folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = folder.join(entry.file_name());
        if target.is_dir() {
            fs::remove_dir_all(&target)?;
        }
        fs::rename(entry.path(), target)?;
    }
    Ok(())
}

pub fn predict(folder: &Path, data: &Path, encoding: Option<String>, json: bool) -> Result<()> {
    // There is no study file here, so a message must name the option instead of its key.
    let with_option = |message: &str| message.replace("`train.data.encoding`", "`--encoding`");
    let predictions = Predictor::load(folder).and_then(|model| model.with_encoding(encoding).predict_file(data));
    let predictions = predictions.map_err(|error| BadInput(with_option(&format!("{error:#}"))))?;
    predictions.warnings.iter().for_each(|warning| note(format_args!("warning: {}", with_option(warning))));
    if let Some(metrics) = &predictions.metrics {
        let measured: Vec<_> =
            metrics.iter().map(|(name, value)| format!("{name} {}", output::number(value))).collect();
        note(format_args!("Against the file's own `{}`: {}.", predictions.target, measured.join(", ")));
    }
    let probability = |row: usize| predictions.probabilities.as_ref().and_then(|all| all.get(row)).copied();
    let rows = predictions.values.iter().enumerate().map(|(row, value)| (value, probability(row)));
    if json {
        let object = |(value, probability)| json!({"prediction": value, "probability": probability});
        return Ok(print_json(&rows.map(object).collect::<Vec<_>>())?);
    }
    let has_classes = predictions.probabilities.is_some();
    let mut table = Table::new([predictions.target.as_str()].into_iter().chain(has_classes.then_some("probability")));
    for (value, probability) in rows {
        table.push([Cell::from(value.clone())].into_iter().chain(probability.map(Cell::from)));
    }
    Ok(table.print(true)?)
}
