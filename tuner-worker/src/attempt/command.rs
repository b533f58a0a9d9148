//! The child that is a study's own command.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tuner_core::config::Config;
use tuner_core::space::Space;
use tuner_core::spec::Command;
use tuner_core::{Params, Value};

use super::gang;
use super::prepare::Prepared;
use crate::process::{self, Variables};

pub(super) const METRICS_FILE: &str = "metrics.jsonl";
pub(super) const HYPERTUNE_FILE: &str = "hypertune.metrics";
pub(super) const CHECKPOINTS: &str = "checkpoints";
pub(super) const LOGS: &str = "logs";
const CONFIG: &str = "config";

/// The child without its [`variables`], and its words with their placeholders filled in, of which there is at least one.
pub(super) fn command(prepared: &Prepared<'_>, spec: &Command) -> Result<(Vec<String>, tokio::process::Command)> {
    let Prepared { slot, assignment, study, folder, .. } = prepared;
    for name in [CHECKPOINTS, LOGS] {
        fs::create_dir(folder.join(name)).with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    let words = spec.arguments(&study.space, &assignment.params, |name| placeholder(prepared, name));
    let (program, arguments) = words.split_first().context("the command is empty in this trial")?;
    let mut command = if spec.forks { process::server_command(program) } else { process::command(program) };
    command.args(arguments);
    if let Some(workdir) = &spec.workdir {
        ensure!(
            workdir.is_dir(),
            "the command's folder {} is missing; give the worker `--workdir`, or the study `train.code`",
            workdir.display()
        );
        command.current_dir(workdir);
    }
    if let Some(config) = &spec.config {
        let original = command.as_std().get_current_dir().unwrap_or(Path::new("")).join(config);
        copy_config(prepared, spec, &original).with_context(|| format!("`train.config`: {}", original.display()))?;
    }
    // Python would otherwise keep its output from a pipe until it exits.
    process::default_env(&mut command, "PYTHONUNBUFFERED", 1);
    // Rich, which Lightning draws its bar with, would show only the last epoch, wrapped into several lines.
    process::default_env(&mut command, "TTY_COMPATIBLE", 1);
    process::default_env(&mut command, "COLUMNS", 300);
    if std::env::var("TERM").is_ok_and(|term| matches!(term.as_str(), "dumb" | "unknown")) {
        command.env_remove("TERM");
    }
    process::default_env(&mut command, "OMP_NUM_THREADS", slot.threads);
    for (name, value) in &spec.env {
        command.envs(filled(prepared, value).map(|value| (name, value)));
    }
    Ok((words, command))
}

/// What the environment tells a command of its attempt.
pub(super) fn variables(prepared: &Prepared<'_>) -> Result<Variables> {
    let Prepared { slot, assignment, study, folder, resume, .. } = prepared;
    let train = study.train.as_ref();
    let mut variables = gang::variables(slot, assignment);
    variables.retain(|name, _| !study.command().is_some_and(|command| command.env.contains_key(*name)));
    variables.extend([
        ("TUNER_PARAMS", Some(serde_json::to_string(&assignment.params)?)),
        ("TUNER_STUDY", Some(study.name.clone())),
        ("TUNER_TRIAL", Some(assignment.trial.to_string())),
        ("TUNER_EXECUTION", Some(assignment.execution.to_string())),
        ("TUNER_EXECUTIONS", Some(study.executions_per_trial.to_string())),
        ("TUNER_NODE_RANK", assignment.gang.as_ref().map(|gang| gang.rank.to_string())),
        ("TUNER_SEED", Some(assignment.seed.to_string())),
        ("TUNER_OBJECTIVE", Some(study.objective.metric.clone())),
        ("TUNER_GOAL", Some(study.objective.goal.to_string())),
        ("TUNER_MAX_STEPS", train.and_then(|train| train.max_steps).map(|steps| steps.to_string())),
        // The slot's first GPU is the first that the child sees.
        ("TUNER_DEVICE", Some(if slot.device.is_gpu() { "cuda:0" } else { "cpu" }.to_owned())),
        ("TUNER_DATA", placeholder(prepared, "data")),
        ("TUNER_METRICS_FILE", Some(text(&folder.join(METRICS_FILE)))),
        ("TUNER_CHECKPOINT_DIR", Some(text(&folder.join(CHECKPOINTS)))),
        ("TUNER_LOG_DIR", Some(text(&folder.join(LOGS)))),
        ("TUNER_RESUME_FROM", resume.as_ref().map(|resume| text(&resume.path))),
        ("TUNER_RESUME_STEP", resume.as_ref().map(|resume| resume.step.to_string())),
        ("CLOUD_ML_HP_METRIC_FILE", Some(text(&folder.join(HYPERTUNE_FILE)))),
        ("CLOUD_ML_TRIAL_ID", Some(assignment.trial.to_string())),
    ]);
    Ok(variables)
}

/// Writes the file that `{config}` names.
fn copy_config(prepared: &Prepared<'_>, spec: &Command, original: &Path) -> Result<()> {
    let config = Config::parse(original, &fs::read(original)?).map_err(anyhow::Error::msg)?;
    let mut params = prepared.assignment.params.clone();
    // A script that takes nothing but this file must be told its seed and its folders there.
    for value in params.values_mut() {
        if let Value::Text(text) = value
            && let Some(filled) = spec.fill(text, &Space::default(), &Params::new(), |name| placeholder(prepared, name))
            && filled != *text
        {
            *value = filled.parse().map_or(Value::Text(filled), Value::Int);
        }
    }
    let copy = config.with(spec, &params).map_err(anyhow::Error::msg)?;
    fs::create_dir(prepared.folder.join(CONFIG))?;
    Ok(fs::write(placeholder(prepared, "config").context("it names no file")?, copy)?)
}

/// `text` with its placeholders filled in. If one of them has no value in this trial, it stays as it is.
pub(super) fn fill(prepared: &Prepared<'_>, text: &str) -> String {
    filled(prepared, text).unwrap_or_else(|| text.to_owned())
}

fn filled(prepared: &Prepared<'_>, text: &str) -> Option<String> {
    let Prepared { study, assignment, .. } = prepared;
    study.command()?.fill(text, &study.space, &assignment.params, |name| placeholder(prepared, name))
}

/// The value of a placeholder that is no parameter.
fn placeholder(prepared: &Prepared<'_>, name: &str) -> Option<String> {
    let Prepared { study, assignment, folder, .. } = prepared;
    let train = study.train.as_ref()?;
    Some(match name {
        "seed" => assignment.seed.to_string(),
        "trial" => assignment.trial.to_string(),
        "execution" => assignment.execution.to_string(),
        "execution_index" => assignment.execution.saturating_sub(1).to_string(),
        "executions" => study.executions_per_trial.to_string(),
        "max_steps" => train.max_steps?.to_string(),
        "log_dir" => text(&folder.join(LOGS)),
        "checkpoint_dir" => text(&folder.join(CHECKPOINTS)),
        "config" => text(&folder.join(CONFIG).join(study.command()?.config.as_ref()?.file_name()?)),
        "data" => text(&train.data.as_ref()?.path),
        _ => return None,
    })
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
