//! The settings of the model `text`, their defaults and the values that each can take.

use std::f64::consts::PI;

use tuner_core::space::Space;
use tuner_core::spec::SpecError;
use tuner_core::{Params, Value, hint};

use super::architecture::Architecture;
use crate::built_in::setting::{self, count, name_of, not_negative, positive, share, word};
use crate::nn::Tuning;

const SHORTEST: usize = 4;

/// How the learning rate falls after the warm-up.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Schedule {
    Linear,
    Cosine,
    Constant,
}

const SCHEDULES: &[(&str, Schedule)] =
    &[("linear", Schedule::Linear), ("cosine", Schedule::Cosine), ("constant", Schedule::Constant)];

/// What an encoder allows.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    longest: usize,
    layers: usize,
}

impl Bounds {
    /// For a check that reads no file.
    pub const ANY: Self = Self { longest: 1 << 20, layers: 1_000 };

    pub fn of(architecture: &Architecture) -> Self {
        Self { longest: architecture.longest(), layers: architecture.config.num_hidden_layers }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    bounds: Bounds,
    /// Its default depends on whether there is LoRA.
    lr: Option<f64>,
    /// The share of all updates in which the learning rate rises from 0.
    warmup: f64,
    schedule: Schedule,
    weight_decay: f64,
    pub max_grad_norm: f64,
    pub batch_size: usize,
    pub max_length: usize,
    pub dropout: f64,
    /// From the bottom. With any, the embeddings are frozen too.
    pub frozen_layers: usize,
    /// With 0, the layers themselves are trained.
    pub lora_rank: usize,
    lora_alpha: Option<f64>,
}

impl Settings {
    /// Those that decide which tensors are trained, and which rows of the embeddings.
    pub const SHAPING: [&str; 3] = ["max_length", "frozen_layers", "lora_rank"];

    fn default_within(bounds: Bounds) -> Self {
        Self {
            bounds,
            lr: None,
            warmup: 0.1,
            schedule: Schedule::Linear,
            weight_decay: 0.01,
            max_grad_norm: 1.0,
            batch_size: 16,
            max_length: bounds.longest.clamp(SHORTEST, 128),
            dropout: 0.1,
            frozen_layers: 0,
            lora_rank: 0,
            lora_alpha: None,
        }
    }

    pub fn read(bounds: Bounds, params: &Params) -> Result<Self, SpecError> {
        let mut settings = Self::default_within(bounds);
        setting::read(params, |name, value| settings.set(name, value)).map(|()| settings)
    }

    /// Checks that every point of `space` can be read.
    pub fn check(bounds: Bounds, space: &Space) -> Result<(), SpecError> {
        setting::check(space, |name, value| Self::default_within(bounds).set(name, value))
    }

    /// Every setting, so that an exported model does not depend on the defaults.
    pub fn params(&self) -> Params {
        let count = |count: usize| Value::Int(count as i64);
        let all = [
            ("lr", Value::Float(self.tuning().lr)),
            ("warmup", Value::Float(self.warmup)),
            ("schedule", name_of(self.schedule, SCHEDULES)),
            ("weight_decay", Value::Float(self.weight_decay)),
            ("max_grad_norm", Value::Float(self.max_grad_norm)),
            ("batch_size", count(self.batch_size)),
            ("max_length", count(self.max_length)),
            ("dropout", Value::Float(self.dropout)),
            ("frozen_layers", count(self.frozen_layers)),
            ("lora_rank", count(self.lora_rank)),
            ("lora_alpha", Value::Float(self.lora_alpha())),
        ];
        all.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        match name {
            "lr" => self.lr = Some(positive(value)?),
            "warmup" => self.warmup = share(value).map_err(|problem| problem + "; it is a share of all the updates")?,
            "schedule" => self.schedule = word(value, SCHEDULES)?,
            "weight_decay" => self.weight_decay = not_negative(value)?,
            "max_grad_norm" => self.max_grad_norm = not_negative(value)?,
            "batch_size" => self.batch_size = count(value, 1..=1_000_000)?,
            "max_length" => self.max_length = count(value, SHORTEST..=self.bounds.longest)?,
            "dropout" => self.dropout = share(value)?,
            "frozen_layers" => self.frozen_layers = count(value, 0..=self.bounds.layers)?,
            "lora_rank" => self.lora_rank = count(value, 0..=1_024)?,
            "lora_alpha" => self.lora_alpha = Some(not_negative(value)?),
            _ => {
                let known = hint::alternatives(name, "settings", self.params().keys());
                return Err(format!("the model `text` has no such setting; {known}"));
            }
        }
        Ok(())
    }

    pub fn tuning(&self) -> Tuning {
        let lr = self.lr.unwrap_or(if self.lora_rank > 0 { 5e-4 } else { 5e-5 });
        Tuning { lr, weight_decay: self.weight_decay, ..Tuning::default() }
    }

    pub fn lora_alpha(&self) -> f64 {
        self.lora_alpha.unwrap_or(2.0 * self.lora_rank as f64)
    }

    /// The learning rate of an update that has `done` of `all` before it, as Transformers' schedules have it.
    pub fn lr_after(&self, done: usize, all: usize) -> f64 {
        let rising = (self.warmup * all as f64).ceil();
        let fallen = (done as f64 - rising) / (all as f64 - rising).max(1.0);
        let factor = match self.schedule {
            _ if fallen < 0.0 => done as f64 / rising,
            Schedule::Linear => 1.0 - fallen,
            Schedule::Cosine => 0.5 + 0.5 * (PI * fallen).cos(),
            Schedule::Constant => 1.0,
        };
        self.tuning().lr * factor.max(0.0)
    }
}
