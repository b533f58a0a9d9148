//! Values, trials and executions.

use std::collections::BTreeMap;

use tuner_core::{
    Artifact, Attributes, CodeSnapshot, Execution, ExecutionState, Failure, FailureKind, Notes, Params, Parent,
    RungProgress, Setbacks, Trial, TrialState, Value,
};

use super::{Invalid, each, present, twin_enum};
use crate::v1::{self, value::Kind};

twin_enum!(TrialState, "state": Pending, Running, Paused, Completed, Pruned, Failed);
twin_enum!(ExecutionState, "state": Pending, Running, Unscored, Paused, Completed, Pruned, Failed, Skipped);
twin_enum!(FailureKind, "kind": Crash, OutOfMemory, TimeLimit, Diverged, Setup);

impl From<Value> for v1::Value {
    fn from(value: Value) -> Self {
        let kind = match value {
            Value::Bool(flag) => Kind::BoolValue(flag),
            Value::Int(int) => Kind::IntValue(int),
            Value::Float(float) => Kind::FloatValue(float),
            Value::Text(text) => Kind::StringValue(text),
            Value::Null | Value::List(_) | Value::Map(_) => Kind::JsonValue(value.to_string()),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<v1::Value> for Value {
    type Error = Invalid;

    fn try_from(value: v1::Value) -> Result<Self, Invalid> {
        match value.kind {
            Some(Kind::BoolValue(flag)) => Ok(Self::Bool(flag)),
            Some(Kind::IntValue(int)) => Ok(Self::Int(int)),
            Some(Kind::FloatValue(float)) => Ok(Self::Float(float)),
            Some(Kind::StringValue(text)) => Ok(Self::Text(text)),
            Some(Kind::JsonValue(json)) => {
                serde_json::from_str(&json).map_err(|error| Invalid::new("jsonValue", error))
            }
            None => Err(Invalid::new(
                "value",
                "expected `floatValue`, `intValue`, `stringValue`, `boolValue` or `jsonValue`",
            )),
        }
    }
}

pub(super) fn encode_params(params: Params) -> BTreeMap<String, v1::Value> {
    params.into_iter().map(|(name, value)| (name, value.into())).collect()
}

pub(super) fn decode_params(params: BTreeMap<String, v1::Value>) -> Result<Params, Invalid> {
    params.into_iter().map(|(name, value)| Ok((name, value.try_into()?))).collect()
}

pub(super) fn encode_attributes(attributes: Attributes) -> BTreeMap<String, String> {
    attributes.into_iter().map(|(name, value)| (name, value.to_string())).collect()
}

pub(super) fn decode_attributes(attributes: BTreeMap<String, String>) -> Result<Attributes, Invalid> {
    let decode = |(name, json): (String, String)| match serde_json::from_str(&json) {
        Ok(value) => Ok((name, value)),
        Err(error) => Err(Invalid::new("attributes", format!("expected JSON as the value of {name:?}: {error}"))),
    };
    attributes.into_iter().map(decode).collect()
}

impl From<Params> for v1::Point {
    fn from(params: Params) -> Self {
        Self { params: encode_params(params) }
    }
}

impl TryFrom<v1::Point> for Params {
    type Error = Invalid;

    fn try_from(point: v1::Point) -> Result<Self, Invalid> {
        decode_params(point.params)
    }
}

impl From<Failure> for v1::Failure {
    fn from(failure: Failure) -> Self {
        Self { message: failure.message, kind: v1::FailureKind::from(failure.kind).into() }
    }
}

impl From<v1::Failure> for Failure {
    fn from(failure: v1::Failure) -> Self {
        let kind = failure.kind().try_into().unwrap_or(FailureKind::Crash);
        Self::new(kind, present(failure.message).as_deref().unwrap_or("the worker gave no reason"))
    }
}

impl From<Execution> for v1::Execution {
    fn from(execution: Execution) -> Self {
        Self {
            number: execution.number,
            state: v1::ExecutionState::from(execution.state).into(),
            seed: execution.seed,
            attempts: execution.attempts,
            score: execution.score,
            best_step: execution.best_step.map(u64::cast_signed),
            steps: execution.steps.cast_signed(),
            checkpoint_step: execution.checkpoint_step.map(u64::cast_signed),
            metrics: execution.metrics.into_iter().collect(),
            failure: execution.failure.map(Into::into),
        }
    }
}

impl TryFrom<v1::Execution> for Execution {
    type Error = Invalid;

    fn try_from(execution: v1::Execution) -> Result<Self, Invalid> {
        Ok(Self {
            number: execution.number,
            state: execution.state().try_into()?,
            seed: execution.seed,
            attempts: execution.attempts,
            score: execution.score,
            best_step: execution.best_step.map(i64::cast_unsigned),
            steps: execution.steps.cast_unsigned(),
            checkpoint_step: execution.checkpoint_step.map(i64::cast_unsigned),
            metrics: execution.metrics.into_iter().collect(),
            failure: execution.failure.map(Into::into),
            setbacks: Setbacks::default(),
            climb: RungProgress::default(),
        })
    }
}

impl From<CodeSnapshot> for v1::CodeSnapshot {
    fn from(CodeSnapshot { artifact, commit, dirty }: CodeSnapshot) -> Self {
        Self { sha256: artifact.sha256.to_string(), bytes: artifact.bytes, commit: commit.unwrap_or_default(), dirty }
    }
}

impl TryFrom<v1::CodeSnapshot> for CodeSnapshot {
    type Error = Invalid;

    fn try_from(v1::CodeSnapshot { sha256, bytes, commit, dirty }: v1::CodeSnapshot) -> Result<Self, Invalid> {
        Ok(Self { artifact: Artifact::try_from(v1::Artifact { sha256, bytes })?, commit: present(commit), dirty })
    }
}

impl From<Trial> for v1::Trial {
    fn from(trial: Trial) -> Self {
        Self {
            number: trial.number,
            state: v1::TrialState::from(trial.state).into(),
            params: encode_params(trial.params),
            score: trial.score,
            stddev: trial.stddev,
            message: trial.message.unwrap_or_default(),
            executions: trial.executions.into_iter().map(Into::into).collect(),
            code: trial.code.map(Into::into),
            attributes: encode_attributes(trial.attributes),
            values: trial.values,
            infeasible: trial.infeasible.unwrap_or_default(),
            set_aside: trial.set_aside.unwrap_or_default(),
            confirms: trial.confirms,
            parent: trial.parent.map(|parent| v1::Parent { trial: parent.trial, step: parent.step }),
            max_steps: trial.max_steps,
            note: trial.notes.note.unwrap_or_default(),
            tags: trial.notes.tags.into_iter().collect(),
        }
    }
}

impl TryFrom<v1::Trial> for Trial {
    type Error = Invalid;

    fn try_from(trial: v1::Trial) -> Result<Self, Invalid> {
        Ok(Self {
            number: trial.number,
            state: trial.state().try_into()?,
            params: decode_params(trial.params)?,
            score: trial.score,
            stddev: trial.stddev,
            message: present(trial.message),
            executions: each(trial.executions)?,
            code: trial.code.map(TryInto::try_into).transpose()?,
            attributes: decode_attributes(trial.attributes)?,
            values: trial.values,
            infeasible: present(trial.infeasible),
            set_aside: present(trial.set_aside),
            confirms: trial.confirms,
            parent: trial.parent.map(|parent| Parent::new(parent.trial, parent.step)),
            max_steps: trial.max_steps,
            notes: Notes::new(Some(trial.note), trial.tags),
        })
    }
}
