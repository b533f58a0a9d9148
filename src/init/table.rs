//! A study of the built-in MLP, fitted to a table's size and target.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, Value as Json, json};
use tuner_core::spec::{SpecError, StudySpec, Task};
use tuner_train::Inspection;

use super::draft::Draft;
use super::folder::Folder;
use crate::cli::{Init, TableOptions};
use crate::{BadInput, yaml};

/// The share of the rows in one class, above which accuracy mostly measures that share.
const LOPSIDED: f64 = 0.8;

/// How to search, by the number of training rows.
struct Plan {
    budget: &'static str,
    units: &'static str,
    batch_size: u32,
    epochs: u32,
    patience: u32,
}

impl Plan {
    fn new(rows: usize) -> Self {
        match rows {
            ..2_000 => Self {
                budget: "executions_per_trial: 3         # with few rows, one seed's score is mostly luck\n\
                         racing: true                    # a hopeless trial skips its other seeds",
                units: "[16, 64, 128]",
                batch_size: 32,
                epochs: 60,
                patience: 10,
            },
            2_000..50_000 => Self {
                budget: "scheduler: {type: asha, min_steps: 3}   # ends bad trials after a few epochs",
                units: "[64, 128, 256]",
                batch_size: 128,
                epochs: 30,
                patience: 5,
            },
            50_000.. => Self {
                budget: "max_duration: 1h                # no trial starts later than this\n\
                         scheduler: asha                 # ends bad trials after an epoch or a few",
                units: "[128, 256, 512]",
                batch_size: 512,
                epochs: 20,
                patience: 3,
            },
        }
    }
}

pub fn draft(file: &Path, options: &Init, folder: &Folder) -> Result<Draft> {
    if options.table.target.is_none() {
        return Err(BadInput("name the column to predict with `--target`, or a command after `--`".into()).into());
    }
    let mut data = data_keys(&file.to_string_lossy(), &options.table);
    let (mut inspection, mut notes) = (inspect(&data, None)?, String::new());
    if let Some(doubt) = inspection.data().doubts.iter().find(|doubt| doubt.key == "header") {
        return Err(BadInput(as_options(&format!("{}: {}", file.display(), doubt.message))).into());
    }
    // Each key can change what the table suggests next: without its marks, a target may be a count.
    while let Some((key, value)) = suggestion(&inspection, &data, options) {
        let (why, shown) = (reason(key), yaml::inline(&value));
        notes += &format!("\nnote: the study has `{key}: {shown}`, for {why}; change it if that is wrong");
        data.insert(key.to_owned(), value);
        inspection = inspect(&data, None)?;
    }
    if options.metric.is_some() {
        inspect(&data, options.metric.as_deref())?;
    }

    let name = options.name_after(file);
    let (metric, why) = options.metric.as_deref().map_or_else(|| metric(&inspection), |metric| (metric, ""));
    let goal = options.goal_for(metric)?;
    data.insert("path".to_owned(), folder.path_to(file)?.into());
    let data: String = data.iter().map(|(key, value)| format!("\n    {key}: {}", yaml::inline(value))).collect();
    let Plan { budget, units, batch_size, epochs, patience } = Plan::new(inspection.data().training_rows);
    let study = format!(
        "\
# Tunes the built-in MLP on a table. `tuner check` shows how each column is read.

name: {name}
objective: {{metric: {metric}, goal: {goal}}}{why}

max_trials: 30                  # raise it later, and only the extra trials run
{budget}

space:
  lr:           {{type: float, min: 3e-4, max: 3e-2, log: true}}
  weight_decay: {{type: float, min: 1e-4, max: 1, log: true}}
  layers:       {{type: int, min: 0, max: 3}}     # 0 is a linear model
  units:        {{type: choice, values: {units}, when: {{layers: [1, 2, 3]}}}}
  dropout:      {{type: float, min: 0, max: 0.4, step: 0.1, when: {{layers: [1, 2, 3]}}}}
  batch_size:   {batch_size}

points:                         # tried first
  - {{lr: 0.003, weight_decay: 0.01, layers: 2, units: 128, dropout: 0.1}}

train:
  model: mlp
  data:                         # the path is relative to this file; a fifth is held out for validation{data}
  max_steps: {epochs}                 # epochs; an execution is scored at its best one
  patience: {patience:<2}                  # and ends after this many without a better one
"
    );
    let warnings: String = inspection.warnings().map(|warning| format!("\nwarning: {warning}")).collect();
    Ok(Draft { study, summary: as_options(&format!("{inspection}{notes}{warnings}")) })
}

/// A key of `train.data` to which the table suggests an addition, and its value with that.
fn suggestion(inspection: &Inspection, data: &Map<String, Json>, options: &Init) -> Option<(&'static str, Json)> {
    let wants_classes = options.metric.as_ref().is_some_and(|metric| metric.ends_with("accuracy"));
    let doubts = inspection.data().doubts.iter().filter(|doubt| doubt.key != "task" || !wants_classes);
    let settled = doubts.filter_map(|doubt| Some((doubt.key, doubt.suggestion.clone()?)));
    let ids = Some(ids(inspection)).filter(|ids| !ids.is_empty()).map(|ids| ("ignore", ids.into()));
    ids.into_iter().chain(settled).find_map(|(key, addition)| {
        let value = match (data.get(key).cloned(), addition) {
            (None, value) => value,
            (Some(Json::Object(own)), Json::Object(more)) => own.into_iter().chain(more).collect(),
            (Some(Json::Array(own)), Json::Array(more)) if !more.iter().all(|it| own.contains(it)) => {
                [own, more].concat().into()
            }
            _ => return None,
        };
        (data.get(key) != Some(&value)).then_some((key, value))
    })
}

fn reason(key: &str) -> &'static str {
    match key {
        "ignore" => "columns that look like ids",
        "dates" => "columns of dates",
        "missing" => "numbers that look like marks for a missing value",
        _ => "a target that looks like a quantity",
    }
}

/// The entries of `train.data`.
fn data_keys(path: &str, table: &TableOptions) -> Map<String, Json> {
    let mut keys = Map::from_iter([("path".to_owned(), path.into())]);
    keys.extend(json!(table).as_object().cloned().unwrap_or_default());
    keys.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
    keys
}

/// Reads the file as training will, and checks that training would report `metric`.
fn inspect(data: &Map<String, Json>, metric: Option<&str>) -> Result<Inspection> {
    let study = json!({
        "name": "table",
        "objective": {"metric": metric.unwrap_or("val_loss"), "goal": "minimize"},
        "train": {"model": "mlp", "max_steps": 1, "data": data},
    });
    let bad_input = |error: SpecError| BadInput(as_options(&error.on_line(None).to_string()));
    let study = StudySpec::parse(&study.to_string()).map_err(bad_input)?;
    tuner_train::inspect(&study).map_err(bad_input)?.context("the MLP is not built in")
}

/// There is no study file yet, so a message about one of its keys must name the option that sets it.
fn as_options(message: &str) -> String {
    let options =
        ["target", "task", "ignore", "categorical", "dates", "missing", "header", "decimal_comma", "encoding"];
    let message = message.replace("`train.data.path`", "`--data`").replace("`objective.metric`", "`--metric`");
    options.iter().fold(message, |message, key| {
        message.replace(&format!("`train.data.{key}`"), &format!("`--{}`", key.replace('_', "-")))
    })
}

/// Columns of numbers that only name things. In a sorted file they would give the target away.
fn ids(inspection: &Inspection) -> Vec<String> {
    let inputs = inspection.data().columns.iter().filter(|column| column.inputs > 0);
    let (ids, others): (Vec<_>, Vec<_>) = inputs.partition(|column| column.is_number() && is_id(&column.name));
    if others.is_empty() { Vec::new() } else { ids.iter().map(|column| column.name.clone()).collect() }
}

fn is_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let in_camel_case = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    ["index", "unnamed: 0"].contains(&lower.as_str())
        || lower.rsplit(['_', '-', ' ', '.']).next() == Some("id")
        || in_camel_case.is_some_and(|start| start.ends_with(char::is_lowercase))
}

/// The metric that suits the target, and a comment on it.
fn metric(inspection: &Inspection) -> (&'static str, &'static str) {
    let target = &inspection.data().target;
    let sizes = || target.classes.iter().map(|class| class.rows);
    let is_lopsided = sizes().max().unwrap_or(0) as f64 > LOPSIDED * sizes().sum::<usize>() as f64;
    match target.task {
        Task::Regression => ("val_rmse", "   # in the target's own units"),
        Task::Classification if is_lopsided => ("val_loss", "   # one class has most rows, so accuracy says little"),
        Task::Classification => ("val_accuracy", ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_told_from_a_word_that_ends_like_one() {
        assert!(["id", "ID", "user_id", "Row ID", "PassengerId", "userID", "Unnamed: 0"].into_iter().all(is_id));
        assert!(!["acid", "PAID", "Humid", "id_checks", "uv_index"].into_iter().any(is_id));
    }
}
