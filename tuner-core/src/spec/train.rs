//! The `train` section: what a worker runs for each execution.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::Data;
use super::field::{Field, Result};

const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(6 * 3600);

/// What a worker runs for each execution.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Train {
    /// The name of a built-in model, or of one in a user's own worker.
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Data>,
    pub max_steps: u32,
    /// The longest that one attempt may take.
    #[serde(serialize_with = "some_duration", skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Duration>,
    /// The longest that an attempt may go without a step or any output.
    #[serde(serialize_with = "duration")]
    pub stall_timeout: Duration,
}

impl Train {
    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        field.only(&["model", "data", "max_steps", "timeout", "stall_timeout"])?;
        Ok(Self {
            model: field.required("model", "mlp")?.name()?,
            data: field.optional("data", Data::read)?,
            max_steps: field.required("max_steps", "30")?.positive()?,
            timeout: field.optional("timeout", Field::duration)?,
            stall_timeout: field.optional("stall_timeout", Field::duration)?.unwrap_or(DEFAULT_STALL_TIMEOUT),
        })
    }
}

fn duration<S: Serializer>(duration: &Duration, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_duration(*duration))
}

pub(super) fn some_duration<S: Serializer>(
    value: &Option<Duration>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match value {
        Some(value) => duration(value, serializer),
        None => serializer.serialize_none(),
    }
}
