//! What a model is told about the execution that it trains.

use std::error::Error;

use anyhow::Context as _;
use candle_core::Device;
use tuner_core::spec::{Data, SpecError, StudySpec, Train};
use tuner_core::{Params, Value};

/// Something is missing or wrong whatever the parameters, such as the data or the device.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SetupError(Box<dyn Error + Send + Sync>);

impl SetupError {
    /// Marks an error, or a message, as a fault of the set-up.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

/// The parameters, seed and device of one execution, and the study that it belongs to.
///
/// The typed getters give their default for a parameter that the space lacks or that is inactive in
/// this trial, and an error for one of another type.
#[derive(Debug)]
pub struct Context {
    pub(crate) study: StudySpec,
    pub(crate) train: Train,
    pub(crate) params: Params,
    pub(crate) seed: u32,
    pub(crate) device: Device,
}

impl Context {
    /// The trial's active parameters.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// A parameter that is a number.
    pub fn float(&self, name: &str, default: f64) -> anyhow::Result<f64> {
        self.get(name, default, "a number", Value::as_f64)
    }

    /// A parameter that is a whole number, in any integer type that holds it.
    pub fn int<T: TryFrom<i64>>(&self, name: &str, default: T) -> anyhow::Result<T> {
        let expected = format!("a whole number that fits in `{}`", std::any::type_name::<T>());
        self.get(name, default, &expected, |value| value.as_i64()?.try_into().ok())
    }

    /// A parameter that is text.
    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> anyhow::Result<&'a str> {
        self.get(name, default, "text", Value::as_str)
    }

    /// A parameter that is a boolean.
    pub fn flag(&self, name: &str, default: bool) -> anyhow::Result<bool> {
        self.get(name, default, "`true` or `false`", Value::as_bool)
    }

    fn get<'a, T>(
        &'a self,
        name: &str,
        default: T,
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> anyhow::Result<T> {
        let Some(value) = self.params.get(name) else { return Ok(default) };
        read(value).with_context(|| format!("`space.{name}`: expected {expected}, found `{value}`"))
    }

    /// The execution's seed, which is the same for each of its attempts.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// The device to train on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The study. Its own seed suits what all trials must share, such as a validation split.
    pub fn study(&self) -> &StudySpec {
        &self.study
    }

    /// The study's `train` section.
    pub fn train(&self) -> &Train {
        &self.train
    }

    /// The study's `train.data` section, or an error that asks for one.
    pub fn data(&self) -> Result<&Data, SetupError> {
        data_of(&self.study).map_err(SetupError::new)
    }
}

pub(crate) fn data_of(study: &StudySpec) -> Result<&Data, SpecError> {
    study.train.as_ref().and_then(|train| train.data.as_ref()).ok_or_else(|| {
        SpecError::new(["train"], "`data` is missing; add, for example, `data: {path: data.csv, target: label}`")
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{context, study};

    #[test]
    fn a_getter_gives_the_parameter_or_its_default() {
        let context = context(&study("loss", "{lr: 1, depth: 3, kind: wide, bias: true}", "model: own"), 1);
        assert_eq!(context.float("lr", 0.5).unwrap(), 1.0);
        assert_eq!(context.int("depth", 1_usize).unwrap(), 3);
        assert_eq!(context.text("kind", "deep").unwrap(), "wide");
        assert!(context.flag("bias", false).unwrap());
        assert_eq!(context.float("absent", 0.5).unwrap(), 0.5);
    }

    #[test]
    fn a_parameter_of_another_type_is_named_with_its_value() {
        let context = context(&study("loss", "{depth: -3}", "model: own"), 1);
        let error = context.int("depth", 1_usize).unwrap_err();
        assert_eq!(error.to_string(), "`space.depth`: expected a whole number that fits in `usize`, found `-3`");
    }
}
