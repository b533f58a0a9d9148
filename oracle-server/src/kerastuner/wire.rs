//! Spaces and trials in the form that a KerasTuner worker reads.

use std::mem::discriminant;

use tuner_core::space::{Domain, Space};
use tuner_core::spec::{Goal, Objective};
use tuner_core::{Metrics, Params, Value};
use tuner_proto::keras_tuner::{self as kt, Sampling, TrialStatus};

use super::discovery::worker_name;
use crate::error::Result;
use crate::lease::Lease;
use crate::store::StudyId;

/// A lease without its study, so that no id can name a trial of another.
pub(super) fn trial_id(lease: Lease) -> String {
    lease.to_string().split_once('-').map(|(_, id)| id.to_owned()).unwrap_or_default()
}

pub(super) fn lease(study: StudyId, trial_id: &str) -> Result<Lease> {
    format!("{}-{trial_id}", study.0).parse()
}

pub(super) fn only(status: TrialStatus) -> kt::Trial {
    kt::Trial { status: status.into(), ..Default::default() }
}

/// A trial has values but no space. So the worker declares its own, and shows it when the trial ends.
pub(super) fn trial(lease: Lease, status: TrialStatus, space: &Space, params: &Params) -> kt::Trial {
    let values = params.iter().map(|(name, each)| (name_in(space, name), value(each))).collect();
    let hyperparameters = kt::HyperParameters { space: None, values: Some(kt::hyper_parameters::Values { values }) };
    kt::Trial { trial_id: trial_id(lease), hyperparameters: Some(hyperparameters), ..only(status) }
}

pub(super) fn score(score: f64, step: Option<u64>) -> kt::trial::Score {
    kt::trial::Score { value: score as f32, step: step.unwrap_or(0).cast_signed() }
}

pub(super) fn metrics(metrics: &Metrics, step: Option<u64>, objective: &Objective) -> kt::MetricsTracker {
    let history = |(name, value): (&str, f64)| {
        let observation = kt::MetricObservation { value: vec![value as f32], step: step.unwrap_or(0).cast_signed() };
        let maximize = name == objective.metric && objective.goal == Goal::Maximize;
        (name.to_owned(), kt::MetricHistory { observations: vec![observation], maximize })
    };
    kt::MetricsTracker { metrics: metrics.iter().map(history).collect() }
}

pub(super) fn space(space: &Space) -> kt::HyperParameters {
    let mut all = kt::hyper_parameters::Space::default();
    for (name, parameter) in space.iter() {
        let name = worker_name(name, parameter).to_owned();
        let conditions =
            parameter.when.iter().map(|(parent, values)| condition(name_in(space, parent), values)).collect();
        let default = parameter.default.as_ref();
        // On a log scale a worker would take a step for a factor, so steps are sent on a linear one.
        let sampling = |log| i32::from(if log { Sampling::Log } else { Sampling::Linear });
        match parameter.domain {
            Domain::Float { min, max, step, log } => all.float_space.push(kt::Float {
                name,
                min_value: min,
                max_value: max,
                step: step.unwrap_or(0.0),
                sampling: sampling(log && step.is_none()),
                default: default.and_then(Value::as_f64).unwrap_or(min),
                conditions,
            }),
            Domain::Int { min, max, step, log } => all.int_space.push(kt::Int {
                name,
                min_value: min,
                max_value: max,
                step: if log && step == 1 { 0 } else { step },
                sampling: sampling(log && step == 1),
                default: default.and_then(Value::as_i64).unwrap_or(min),
                conditions,
            }),
            Domain::Choice { ref values } => {
                let position = values.iter().position(|value| Some(value) == default).unwrap_or(0);
                let ordered = values.iter().all(|value| value.as_f64().is_some());
                let values = of_one_kind(values);
                let default = values.get(position).cloned();
                all.choice_space.push(kt::Choice { name, values, default, ordered, conditions });
            }
            Domain::Bool => {
                let default = default.and_then(Value::as_bool).unwrap_or(false);
                all.boolean_space.push(kt::Boolean { name, default, conditions });
            }
            Domain::Fixed { value: ref only } => {
                all.fixed_space.push(kt::Fixed { name, value: Some(value(only)), conditions });
            }
        }
    }
    kt::HyperParameters { space: Some(all), values: None }
}

fn name_in(space: &Space, name: &str) -> String {
    space.get(name).map_or(name, |parameter| worker_name(name, parameter)).to_owned()
}

fn condition(name: String, values: &[Value]) -> kt::Condition {
    let parent = kt::condition::Parent { name, values: of_one_kind(values) };
    kt::Condition { kind: Some(kt::condition::Kind::Parent(parent)) }
}

/// A list of mixed kinds raises an exception in the worker, so it is sent as text.
fn of_one_kind(values: &[Value]) -> Vec<kt::Value> {
    let is_mixed = values.windows(2).any(|pair| discriminant(&pair[0]) != discriminant(&pair[1]));
    values.iter().map(|each| if is_mixed { value(&Value::Text(each.to_string())) } else { value(each) }).collect()
}

fn value(value: &Value) -> kt::Value {
    let kind = match value {
        Value::Bool(flag) => kt::value::Kind::BooleanValue(*flag),
        Value::Int(int) => kt::value::Kind::IntValue(*int),
        Value::Float(float) => kt::value::Kind::FloatValue(*float),
        // KerasTuner has no null, lists or maps, so a script gets their JSON.
        Value::Text(_) | Value::Null | Value::List(_) | Value::Map(_) => {
            kt::value::Kind::StringValue(value.to_string())
        }
    };
    kt::Value { kind: Some(kind) }
}
