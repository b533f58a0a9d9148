//! A KerasTuner project: a folder with `oracle.json`, and a `trial.json` in a folder for each trial.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value as Json;
use tuner_core::space::Domain;
use tuner_core::work::{AddedTrial, Definition, Step};
use tuner_core::{Failure, FailureKind, Metrics, Params, Value, hint, limits};

use super::past::{Declared, Past, choice, from_json};

/// Hyperband keeps its own state among the values, under names that begin so.
const OWN: &str = "tuner/";

#[derive(Deserialize)]
struct Trial {
    trial_id: String,
    hyperparameters: Hyperparameters,
    metrics: Tracker,
    score: Json,
    status: String,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Hyperparameters {
    space: Vec<Entry<Settings>>,
    values: Params,
}

#[derive(Deserialize)]
struct Entry<T> {
    class_name: String,
    config: T,
}

/// Those of every class of parameter.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    name: String,
    conditions: Vec<Entry<Parent>>,
    default: Option<Value>,
    min_value: f64,
    max_value: f64,
    step: Option<f64>,
    sampling: Option<String>,
    values: Vec<Value>,
    value: Option<Value>,
}

#[derive(Deserialize)]
struct Parent {
    name: String,
    values: Vec<Value>,
}

#[derive(Deserialize)]
struct Tracker {
    metrics: BTreeMap<String, History>,
}

#[derive(Deserialize)]
struct History {
    direction: String,
    observations: Vec<Observation>,
}

#[derive(Deserialize)]
struct Observation {
    value: Vec<Json>,
    step: u64,
}

/// One that is not finite has become text.
fn number(json: &Json) -> f64 {
    json.as_f64().or_else(|| json.as_str()?.parse().ok()).unwrap_or(f64::NAN)
}

impl Observation {
    fn mean(&self) -> f64 {
        self.value.iter().map(number).sum::<f64>() / self.value.len() as f64
    }
}

impl Entry<Settings> {
    fn domain(&self) -> Domain {
        let Settings { min_value: min, max_value: max, step, ref sampling, .. } = self.config;
        let (log, is_reversed) = (sampling.as_deref() == Some("log"), sampling.as_deref() == Some("reverse_log"));
        // On either log scale, a step is a factor.
        let (step, factor) = if log || is_reversed { (None, step.filter(|step| *step > 1.0)) } else { (step, None) };
        match (self.class_name.as_str(), factor) {
            (class @ ("Int" | "Float"), Some(factor)) => {
                let powers = (0..limits::CHOICES as i32).map(|power| min * factor.powi(power));
                let values = powers.take_while(|value| *value <= max * (1.0 + 1e-8));
                let values = values.map(|value| if is_reversed { max + min - value } else { value });
                choice(values.map(|value| if class == "Int" { Value::Int(value as i64) } else { Value::Float(value) }))
            }
            ("Int", None) => Domain::Int { min: min as i64, max: max as i64, step: step.unwrap_or(1.0) as i64, log },
            ("Float", None) => Domain::Float { min, max, step, log },
            ("Boolean", _) => Domain::Bool,
            ("Fixed", _) => Domain::Fixed { value: self.config.value.clone().unwrap_or(Value::Null) },
            _ => choice(self.config.values.clone()),
        }
    }
}

impl Trial {
    /// The metrics of which the score is a value. The files do not name the objective.
    fn candidates(&self) -> impl Iterator<Item = (&String, &History)> {
        let is_score = |observation: &Observation| {
            (observation.mean() - number(&self.score)).abs() <= 1e-6 * number(&self.score).abs()
        };
        self.metrics.metrics.iter().filter(move |(_, history)| history.observations.iter().any(is_score))
    }

    fn is_scored(&self) -> bool {
        self.status == "COMPLETED" && number(&self.score).is_finite()
    }

    fn epochs(&self) -> Option<i64> {
        self.hyperparameters.values.get("tuner/epochs")?.as_i64()
    }

    fn convert(&self, objective: &str, most_epochs: Option<i64>) -> AddedTrial {
        let mut steps = BTreeMap::<u64, Metrics>::new();
        for (name, history) in &self.metrics.metrics {
            history.observations.iter().for_each(|it| steps.entry(it.step).or_default().insert(name, it.mean()));
        }
        let Hyperparameters { space, values } = &self.hyperparameters;
        let domains: Vec<_> = space.iter().map(|entry| (entry.config.name.clone(), entry.domain())).collect();
        let mut params = values.clone();
        params.retain(|name, _| !name.starts_with(OWN) && domains.iter().any(|(known, _)| known == name));

        let mut trial = AddedTrial::default();
        trial.steps =
            steps.into_iter().map(|(step, metrics)| Step { step: Some(step), metrics, erase: vec![] }).collect();
        trial.report.definition = Some(Definition::new(params, domains));
        trial.report.attributes.insert("kerastuner_id".to_owned(), self.trial_id.clone().into());
        if self.is_scored() {
            trial.report.metrics.insert(objective, number(&self.score));
            trial.report.is_pruned = self.epochs() < most_epochs;
        } else {
            let message =
                self.message.clone().unwrap_or(format!("it was {} in KerasTuner", self.status.to_lowercase()));
            trial.report.failure = Some(Failure::new(FailureKind::Crash, message));
        }
        trial
    }
}

pub fn read(folder: &Path) -> Result<Past> {
    let mut inside: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    inside.sort();
    if !folder.join("oracle.json").exists() {
        match inside.iter().find(|path| path.join("oracle.json").exists()) {
            Some(project) => bail!("this holds KerasTuner's projects; name one, such as {}", project.display()),
            None => bail!("expected a project of KerasTuner, and found no `oracle.json`"),
        }
    }
    let load = |file: PathBuf| {
        let trial = fs::read_to_string(&file).map_err(Into::into).and_then(|text| from_json::<Trial>(&text));
        trial.with_context(|| format!("cannot read {}", file.display()))
    };
    let files = inside.iter().map(|path| path.join("trial.json")).filter(|file| file.exists());
    let trials: Vec<Trial> = files.map(load).collect::<Result<_>>()?;
    let (metric, history, notes) = objective(&trials)?;
    let most_epochs = trials.iter().filter(|trial| trial.is_scored()).filter_map(Trial::epochs).max();
    Ok(Past {
        name: folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        metric: metric.clone(),
        goal: history.direction.parse()?,
        attributes: Default::default(),
        trials: trials.iter().map(|trial| trial.convert(metric, most_epochs)).collect(),
        declared: trials
            .iter()
            .map(|trial| &trial.hyperparameters.space)
            .max_by_key(|it| it.len())
            .map(|it| declared(it)),
        notes,
    })
}

/// The metric that gave every trial its score, with a note if there are several.
fn objective(trials: &[Trial]) -> Result<(&String, &History, Vec<String>)> {
    let scored = || trials.iter().filter(|trial| trial.is_scored());
    let mut candidates = Vec::from_iter(scored().next().context("no trial has completed")?.candidates());
    candidates.retain(|(name, _)| scored().all(|trial| trial.candidates().any(|(other, _)| other == *name)));
    let names = hint::list(candidates.iter().map(|(name, _)| name));
    match candidates[..] {
        [] => bail!("no metric has the values that the trials were scored by"),
        [(name, history)] => Ok((name, history, Vec::new())),
        [.., (name, history)] if candidates.iter().all(|(_, other)| other.direction == history.direction) => {
            Ok((name, history, vec![format!("the scores are those of {names} alike, so `{name}` is the objective")]))
        }
        _ => bail!("the scores are those of {names} alike, of which some are to be minimized and some maximized"),
    }
}

/// A name that is declared in several branches becomes one parameter that always exists.
fn declared(space: &[Entry<Settings>]) -> Vec<Declared> {
    let is_alone =
        |entry: &&Entry<Settings>| space.iter().filter(|it| it.config.name == entry.config.name).count() == 1;
    let declare = |entry: &Entry<Settings>| Declared {
        name: entry.config.name.clone(),
        when: entry.config.conditions.iter().map(|it| (it.config.name.clone(), it.config.values.clone())).collect(),
        default: entry.config.default.clone().or(entry.domain().extremes().into_iter().next()).unwrap_or(Value::Null),
    };
    space.iter().filter(is_alone).map(declare).collect()
}
