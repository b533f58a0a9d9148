//! The MLP's settings, their defaults and the values that each can take.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use tuner_core::space::{Domain, Space};
use tuner_core::spec::SpecError;
use tuner_core::{Params, Value, hint};

use crate::nn::{Activation, Rule, Tuning};

const NAMES: [&str; 9] =
    ["layers", "units", "activation", "dropout", "optimizer", "lr", "weight_decay", "momentum", "batch_size"];

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Hidden layers. With none, the model is linear.
    pub layers: usize,
    pub units: usize,
    pub activation: Activation,
    pub dropout: f32,
    pub optimizer: Tuning,
    pub batch_size: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layers: 1,
            units: 128,
            activation: Activation::Relu,
            dropout: 0.0,
            optimizer: Tuning::default(),
            batch_size: 64,
        }
    }
}

impl Settings {
    pub fn read(params: &Params) -> Result<Self, SpecError> {
        let mut settings = Self::default();
        for (name, value) in params {
            settings.set(name, value).map_err(|problem| SpecError::new(["space", name], problem))?;
        }
        Ok(settings)
    }

    /// Checks that every point of `space` can be read.
    pub fn check(space: &Space) -> Result<(), SpecError> {
        space.iter().try_for_each(|(name, parameter)| {
            Self::check_domain(name, &parameter.domain).map_err(|problem| SpecError::new(["space", name], problem))
        })
    }

    fn check_domain(name: &str, domain: &Domain) -> Result<(), String> {
        let admit = |value: &Value| Self::default().set(name, value);
        domain.extremes().iter().try_for_each(admit)?;
        match *domain {
            // Whole numbers at both ends do not make those between them whole.
            Domain::Float { min, max, step, .. } if domain.levels() != Some(1) => {
                admit(&Value::Float(min + step.unwrap_or((max - min) / PI)))
                    .map_err(|_| "expected whole numbers, found a range with fractions; use `type: int`".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let share = || number(value, "of 0 or more and below 1", |number| (0.0..1.0).contains(&number));
        match name {
            "layers" => self.layers = count(value, 0..=100)?,
            "units" => self.units = count(value, 1..=65_536)?,
            "activation" => self.activation = word(value, Activation::NAMED)?,
            "dropout" => self.dropout = share()? as f32,
            "optimizer" => self.optimizer.rule = word(value, Rule::NAMED)?,
            "lr" => self.optimizer.lr = number(value, "above 0", |number| number > 0.0)?,
            "weight_decay" => self.optimizer.weight_decay = number(value, "of 0 or more", |number| number >= 0.0)?,
            "momentum" => self.optimizer.momentum = share()?,
            "batch_size" => self.batch_size = count(value, 1..=1_000_000_000)?,
            _ => return Err(format!("the MLP has no such setting; {}", hint::alternatives(name, "settings", NAMES))),
        }
        Ok(())
    }
}

fn number(value: &Value, bounds: &str, is_within: impl Fn(f64) -> bool) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|number| number.is_finite() && is_within(*number))
        .ok_or_else(|| format!("expected a number {bounds}, found `{value}`"))
}

fn count(value: &Value, range: RangeInclusive<usize>) -> Result<usize, String> {
    let count = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok());
    count
        .and_then(|count| usize::try_from(count).ok())
        .filter(|count| range.contains(count))
        .ok_or_else(|| format!("expected a whole number from {} to {}, found `{value}`", range.start(), range.end()))
}

fn word<T: Copy>(value: &Value, named: &[(&str, T)]) -> Result<T, String> {
    let word = value.to_string();
    named.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)).map(|(_, meaning)| *meaning).ok_or_else(|| {
        format!("unknown value `{word}`; {}", hint::alternatives(&word, "values", named.iter().map(|(name, _)| name)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::study;

    fn check(space: &str) -> Result<(), SpecError> {
        Settings::check(&study("loss", space, "model: mlp").space)
    }

    #[test]
    fn a_space_with_any_point_that_cannot_be_trained_is_refused() {
        for (space, words) in [
            ("{unit: 3}", "`space.unit`: the MLP has no such setting; did you mean `units`?"),
            (
                "{optimizer: {type: choice, values: [adam, rmsprop]}}",
                "`rmsprop`; the values are `adamw`, `adam`, `sgd`",
            ),
            ("{dropout: {type: float, min: 0, max: 1}}", "below 1, found `1.0`"),
            ("{lr: {type: float, min: 0, max: 1}}", "above 0, found `0.0`"),
            ("{batch_size: {type: int, min: 0, max: 8}}", "from 1 to"),
            ("{units: {type: float, min: 16, max: 64}}", "use `type: int`"),
            ("{units: {type: float, min: 16, max: 64, step: 0.5}}", "use `type: int`"),
        ] {
            let error = check(space).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }

    #[test]
    fn settings_may_be_written_as_people_write_them() {
        assert_eq!(check("{optimizer: AdamW, lr: '1e-3', units: {type: float, min: 16, max: 64, step: 16}}"), Ok(()));
    }
}
