//! Reading single fields, and saying which one is invalid.

use std::collections::BTreeMap;

use tuner_core::activity::OutcomeKind;
use tuner_core::{Metrics, limits};

/// A message that breaks the rules of the interface.
#[derive(Debug, thiserror::Error)]
#[error("`{field}`: {problem}")]
pub struct Invalid {
    field: &'static str,
    problem: String,
}

impl Invalid {
    pub fn new(field: &'static str, problem: impl ToString) -> Self {
        Self { field, problem: problem.to_string() }
    }
}

impl From<Invalid> for tonic::Status {
    fn from(invalid: Invalid) -> Self {
        Self::invalid_argument(invalid.to_string())
    }
}

/// A field that must hold a name.
pub fn name(field: &'static str, name: String) -> Result<String, Invalid> {
    limits::check_name(&name).map_err(|problem| Invalid::new(field, problem))?;
    Ok(name)
}

/// A field that must hold a step.
pub fn step(step: i64) -> Result<u64, Invalid> {
    step.try_into().map_err(|_| Invalid::new("step", format!("expected 0 or more, found {step}")))
}

pub(super) fn optional_name(field: &'static str, text: String) -> Result<Option<String>, Invalid> {
    present(text).map(|text| name(field, text)).transpose()
}

pub(super) fn outcome(word: String) -> Result<Option<OutcomeKind>, Invalid> {
    present(word).map(|word| word.parse()).transpose().map_err(|error| Invalid::new("outcome", error))
}

/// proto3 has no absent string, only an empty one.
pub fn present(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

/// Converts a message field that must be set.
pub(crate) fn required<M, T>(field: &'static str, message: Option<M>) -> Result<T, Invalid>
where
    M: TryInto<T, Error = Invalid>,
{
    message.ok_or_else(|| Invalid::new(field, "expected a value, found none"))?.try_into()
}

pub(crate) fn each<M: TryInto<T, Error = Invalid>, T>(messages: Vec<M>) -> Result<Vec<T>, Invalid> {
    messages.into_iter().map(TryInto::try_into).collect()
}

pub(super) fn checked_metrics(metrics: BTreeMap<String, f64>) -> Result<Metrics, Invalid> {
    let metrics = Metrics::from_iter(metrics);
    metrics.check().map_err(|problem| Invalid::new("metrics", problem))?;
    Ok(metrics)
}

/// Pairs the variants of a core enum with those of its generated twin, in both directions.
macro_rules! twin_enum {
    ($core:ident, $field:literal: $($variant:ident),+) => {
        impl From<$core> for v1::$core {
            fn from(value: $core) -> Self {
                match value { $($core::$variant => Self::$variant,)+ }
            }
        }

        impl TryFrom<v1::$core> for $core {
            type Error = Invalid;

            fn try_from(value: v1::$core) -> Result<Self, Invalid> {
                match value {
                    $(v1::$core::$variant => Ok(Self::$variant),)+
                    v1::$core::Unspecified => Err(Invalid::new($field, "unknown value; is this program out of date?")),
                }
            }
        }
    };
}
pub(super) use twin_enum;
