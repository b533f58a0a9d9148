//! The settings of the MLP and the CNN, their defaults and the values that each can take.

use std::fmt;

use tuner_core::space::Space;
use tuner_core::spec::{SpecError, StudySpec};
use tuner_core::{Params, Value, hint};

use super::setting::{self, count, name_of, not_negative, number, positive, share, word};
use crate::nn::{Activation, Rule, Tuning};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Mlp,
    Cnn,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Mlp, Self::Cnn];

    pub fn of(study: &StudySpec) -> Result<Self, SpecError> {
        study.model().and_then(Self::named).ok_or_else(|| SpecError::new(["train", "model"], "expected `mlp` or `cnn`"))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mlp => "mlp",
            Self::Cnn => "cnn",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().to_uppercase())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// The MLP has none.
    pub convolutions: usize,
    /// The channels of the first convolution. Each further one doubles them.
    pub channels: usize,
    pub kernel_size: usize,
    /// Hidden dense layers. With none, the MLP is linear.
    pub layers: usize,
    pub units: usize,
    pub activation: Activation,
    pub dropout: f64,
    pub optimizer: Tuning,
    /// What the learning rate is multiplied by after each epoch.
    pub lr_decay: f64,
    pub batch_size: usize,
}

impl Settings {
    pub fn default_of(kind: Kind) -> Self {
        Self {
            convolutions: if kind == Kind::Cnn { 2 } else { 0 },
            channels: 16,
            kernel_size: 3,
            layers: 1,
            units: 128,
            activation: Activation::Relu,
            dropout: 0.0,
            optimizer: Tuning::default(),
            lr_decay: 1.0,
            batch_size: 64,
        }
    }

    pub fn read(kind: Kind, params: &Params) -> Result<Self, SpecError> {
        let mut settings = Self::default_of(kind);
        setting::read(params, |name, value| settings.set(kind, name, value)).map(|()| settings)
    }

    /// Every setting of `kind`, so that an exported model does not depend on the defaults.
    pub fn params(&self, kind: Kind) -> Params {
        let count = |count: usize| Value::Int(count as i64);
        let Tuning { rule, lr, weight_decay, momentum } = self.optimizer;
        let convolutional = [
            ("convolutions", count(self.convolutions)),
            ("channels", count(self.channels)),
            ("kernel_size", count(self.kernel_size)),
        ];
        let shared = [
            ("layers", count(self.layers)),
            ("units", count(self.units)),
            ("activation", name_of(self.activation, Activation::NAMED)),
            ("dropout", Value::Float(self.dropout)),
            ("optimizer", name_of(rule, Rule::NAMED)),
            ("lr", Value::Float(lr)),
            ("lr_decay", Value::Float(self.lr_decay)),
            ("weight_decay", Value::Float(weight_decay)),
            ("momentum", Value::Float(momentum)),
            ("batch_size", count(self.batch_size)),
        ];
        let own = convolutional.into_iter().filter(|_| kind == Kind::Cnn).chain(shared);
        own.map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Checks that every point of `space` can be read.
    pub fn check(kind: Kind, space: &Space) -> Result<(), SpecError> {
        setting::check(space, |name, value| Self::default_of(kind).set(kind, name, value))
    }

    fn set(&mut self, kind: Kind, name: &str, value: &Value) -> Result<(), String> {
        match name {
            "convolutions" if kind == Kind::Cnn => self.convolutions = count(value, 1..=6)?,
            "channels" if kind == Kind::Cnn => self.channels = count(value, 1..=512)?,
            "kernel_size" if kind == Kind::Cnn => self.kernel_size = odd(count(value, 1..=11)?)?,
            "layers" => self.layers = count(value, 0..=100)?,
            "units" => self.units = count(value, 1..=65_536)?,
            "activation" => self.activation = word(value, Activation::NAMED)?,
            "dropout" => self.dropout = share(value)?,
            "optimizer" => self.optimizer.rule = word(value, Rule::NAMED)?,
            "lr" => self.optimizer.lr = positive(value)?,
            "lr_decay" => self.lr_decay = number(value, "above 0, up to 1", |number| number > 0.0 && number <= 1.0)?,
            "weight_decay" => self.optimizer.weight_decay = not_negative(value)?,
            "momentum" => self.optimizer.momentum = share(value)?,
            "batch_size" => self.batch_size = count(value, 1..=1_000_000_000)?,
            _ => {
                let known = hint::alternatives(name, "settings", self.params(kind).keys());
                return Err(format!("the {kind} has no such setting; {known}"));
            }
        }
        Ok(())
    }
}

fn odd(size: usize) -> Result<usize, String> {
    if size.is_multiple_of(2) { Err(format!("expected an odd size, found `{size}`")) } else { Ok(size) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fixed_params, study};

    fn check(space: &str) -> Result<(), SpecError> {
        Settings::check(Kind::Mlp, &study("loss", space, "model: mlp").space)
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
    fn only_the_cnn_has_kernels_and_their_sizes_are_odd() {
        let cnn = |space| Settings::check(Kind::Cnn, &study("loss", space, "model: cnn").space);
        assert_eq!(cnn("{kernel_size: {type: int, min: 3, max: 7, step: 2}}"), Ok(()));
        assert!(cnn("{kernel_size: {type: int, min: 3, max: 7}}").unwrap_err().to_string().contains("found `4`"));
        assert!(check("{kernel_size: 3}").is_err());
    }

    #[test]
    fn every_setting_is_written_as_it_is_read() {
        let space = "{convolutions: 3, channels: 5, kernel_size: 5, layers: 2, units: 7, activation: tanh, \
                     dropout: 0.1, optimizer: sgd, lr: 0.5, lr_decay: 0.6, weight_decay: 0.2, momentum: 0.3, \
                     batch_size: 9}";
        let params = fixed_params(&study("loss", space, "model: cnn"));
        assert_eq!(Settings::read(Kind::Cnn, &params).unwrap().params(Kind::Cnn), params);
    }

    #[test]
    fn settings_may_be_written_as_people_write_them() {
        assert_eq!(check("{optimizer: AdamW, lr: '1e-3', units: {type: float, min: 16, max: 64, step: 16}}"), Ok(()));
    }
}
