//! Optuna's SQLite storage, from its release 3.0 on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{Connection, FromRow, SqliteConnection};
use tuner_core::space::Domain;
use tuner_core::work::{AddedTrial, Definition, Step};
use tuner_core::{Attributes, Failure, FailureKind, Params, Value, hint, limits};

use super::past::{Past, choice, from_json};

/// What `tuner_oracle.optuna` calls the objective, and the attribute in which it finds all that only Optuna uses.
const METRIC: &str = "value";
const OWN: &str = "_optuna";
const LARGEST_INT: f64 = (1_u64 << 52) as f64;

#[derive(Deserialize)]
#[serde(tag = "name", content = "attributes")]
enum Distribution {
    #[serde(rename = "FloatDistribution")]
    Float { low: f64, high: f64, step: Option<f64>, log: bool },
    #[serde(rename = "IntDistribution")]
    Int { low: f64, high: f64, step: i64, log: bool },
    #[serde(rename = "CategoricalDistribution")]
    Categorical { choices: Vec<Value> },
}

impl Distribution {
    /// Optuna stores every value as a number, and that of a category as its index.
    fn read(self, stored: f64) -> Option<(Domain, Value)> {
        Some(match self {
            Self::Float { low, high, step, log } => (Domain::Float { min: low, max: high, step, log }, stored.into()),
            // As for a seed. The tuner's whole numbers have narrower bounds.
            Self::Int { low, high, log, .. } if low.abs().max(high.abs()) > LARGEST_INT => {
                (Domain::Float { min: low, max: high, step: None, log }, stored.into())
            }
            Self::Int { low, high, step, log } => {
                (Domain::Int { min: low as i64, max: high as i64, step, log }, (stored as i64).into())
            }
            Self::Categorical { choices } => (choice(choices.clone()), choices.get(stored as usize)?.clone()),
        })
    }
}

/// One study of a database.
struct Source {
    connection: SqliteConnection,
    study: i64,
}

impl Source {
    async fn rows<T: for<'r> FromRow<'r, SqliteRow> + Send + Unpin>(&mut self, sql: &'static str) -> Result<Vec<T>> {
        let rows = sqlx::query_as(sql).bind(self.study).fetch_all(&mut self.connection).await;
        rows.context("expected the tables of Optuna 3.0 or later; `optuna storage upgrade` mends older ones")
    }

    /// The attributes of each owner.
    async fn attributes(&mut self, sql: &'static str) -> Result<HashMap<i64, Attributes>> {
        let mut all = HashMap::<_, Attributes>::new();
        for (owner, key, json) in self.rows::<(i64, String, String)>(sql).await? {
            let value = from_json(&json).with_context(|| format!("cannot read the attribute `{key}`"))?;
            all.entry(owner).or_default().insert(key, value);
        }
        Ok(all)
    }
}

pub async fn read(path: &Path, wanted: Option<&str>) -> Result<Past> {
    let mut connection =
        SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(path).read_only(true)).await?;
    // One transaction, since a search may still be writing.
    sqlx::query("BEGIN").execute(&mut connection).await?;
    let studies = sqlx::query_as("SELECT study_name, study_id FROM studies").fetch_all(&mut connection).await;
    let mut studies: BTreeMap<String, i64> = studies.context("this is no database of Optuna")?.into_iter().collect();
    let (name, study) = match wanted {
        Some(name) => studies.remove_entry(name).with_context(|| {
            format!("it has no study `{name}`; {}", hint::alternatives(name, "studies", studies.keys()))
        })?,
        None if studies.len() > 1 => bail!("choose one of {} with `--study`", hint::list(studies.keys())),
        None => studies.pop_first().context("it has no study")?,
    };
    let mut source = Source { connection, study };
    let directions = source.rows::<(String,)>("SELECT direction FROM study_directions WHERE study_id = ?").await?;
    let [(direction,)] = &directions[..] else {
        bail!("`{name}` has {} objectives, and only a study with one can be brought in", directions.len())
    };
    let own =
        source.attributes("SELECT study_id, key, value_json FROM study_user_attributes WHERE study_id = ?").await?;
    let system =
        source.attributes("SELECT study_id, key, value_json FROM study_system_attributes WHERE study_id = ?").await?;
    let mut attributes: Attributes = own.into_values().flatten().collect();
    attributes.insert(OWN.to_owned(), json!({"system_attrs": system.into_values().next().unwrap_or_default()}));
    let mut trials = trials(&mut source).await?;
    define_waiting(&mut trials);
    ensure!(!trials.is_empty(), "`{name}` has no trials");
    let notes = vec![format!("go on with `tuner_oracle.optuna.load_study(study_name={name:?})`")];
    Ok(Past { name, metric: METRIC.to_owned(), goal: direction.parse()?, attributes, trials, declared: None, notes })
}

async fn trials(source: &mut Source) -> Result<Vec<AddedTrial>> {
    const TRIALS: &str = "SELECT trial_id, state, datetime_start, datetime_complete FROM trials WHERE study_id = ?
                          ORDER BY number";
    const PARAMS: &str = "SELECT trial_id, param_name, param_value, distribution_json
                          FROM trial_params JOIN trials USING (trial_id) WHERE study_id = ? ORDER BY param_id";
    const VALUES: &str = "SELECT trial_id, NULL, value, value_type FROM trial_values JOIN trials USING (trial_id)
                          WHERE study_id = ?1 AND state = 'COMPLETE'
                          UNION ALL SELECT trial_id, step, intermediate_value, intermediate_value_type
                          FROM trial_intermediate_values JOIN trials USING (trial_id) WHERE study_id = ?1";
    const USER: &str = "SELECT trial_id, key, value_json FROM trial_user_attributes JOIN trials USING (trial_id)
                        WHERE study_id = ?";
    const SYSTEM: &str = "SELECT trial_id, key, value_json FROM trial_system_attributes JOIN trials USING (trial_id)
                          WHERE study_id = ?";

    let (mut user, mut system) = (source.attributes(USER).await?, source.attributes(SYSTEM).await?);
    let (mut trials, mut places) = (Vec::new(), HashMap::new());
    for (id, state, started, ended) in source.rows::<(i64, String, Option<String>, Option<String>)>(TRIALS).await? {
        let mut trial = AddedTrial::default();
        (trial.is_pending, trial.report.is_pruned) = (state == "WAITING", state == "PRUNED");
        trial.report.failure = match state.as_str() {
            "FAIL" => Some(Failure::new(FailureKind::Crash, "it failed in Optuna")),
            "RUNNING" => Some(Failure::new(FailureKind::Crash, "it never ended in Optuna")),
            _ => None,
        };
        let system_attrs = system.remove(&id).unwrap_or_default();
        let own = json!({"distributions": {}, "system_attrs": system_attrs, "started": started, "ended": ended});
        trial.report.attributes = user.remove(&id).unwrap_or_default();
        trial.report.attributes.insert(OWN.to_owned(), own);
        places.insert(id, trials.len());
        trials.push(trial);
    }
    for (id, name, stored, text) in source.rows::<(i64, String, f64, String)>(PARAMS).await? {
        let Some(report) = places.get(&id).map(|place| &mut trials[*place].report) else { continue };
        let fault = || format!("cannot read the value {stored} of `{name}`, with the distribution {text}");
        let distribution: Json = from_json(&text).with_context(fault)?;
        let (domain, value) =
            Distribution::deserialize(&distribution).ok().and_then(|it| it.read(stored)).with_context(fault)?;
        report.attributes.entry(OWN.to_owned()).or_default()["distributions"][&name] = distribution;
        let definition = report.definition.get_or_insert_default();
        definition.params.insert(name.clone(), value);
        definition.domains.push((name, domain));
    }
    for (id, step, value, kind) in source.rows::<(i64, Option<u64>, Option<f64>, String)>(VALUES).await? {
        let Some(trial) = places.get(&id).map(|place| &mut trials[*place]) else { continue };
        let value = match kind.as_str() {
            "INF_POS" => f64::INFINITY,
            "INF_NEG" => f64::NEG_INFINITY,
            _ => value.unwrap_or(f64::NAN),
        };
        match step {
            Some(_) => trial.steps.push(Step { step, metrics: [(METRIC, value)].into(), ..Step::default() }),
            None => trial.report.metrics.insert(METRIC, value),
        }
    }
    trials.iter_mut().for_each(|trial| thin(&mut trial.steps));
    Ok(trials)
}

/// Keeps as many steps as a trial may be added with, at even intervals back from the last.
fn thin(steps: &mut Vec<Step>) {
    steps.sort_by_key(|step| Reverse(step.step));
    let interval = steps.len().div_ceil(limits::STEPS_PER_REPORT).max(1);
    *steps = steps.drain(..).step_by(interval).collect();
}

/// Gives each waiting trial the values that it was enqueued with, as far as other trials have those parameters.
fn define_waiting(trials: &mut [AddedTrial]) {
    let definitions = trials.iter().flat_map(|trial| &trial.report.definition);
    let known: HashSet<String> = definitions.flat_map(|it| it.params.keys().cloned()).collect();
    for report in trials.iter_mut().filter(|trial| trial.is_pending).map(|trial| &mut trial.report) {
        let fixed = report.attributes.get(OWN).map(|own| Params::deserialize(&own["system_attrs"]["fixed_params"]));
        let mut params = fixed.and_then(Result::ok).unwrap_or_default();
        params.retain(|name, _| known.contains(name));
        report.definition = Some(Definition::new(params, Vec::new()));
    }
}
