//! Losses and metrics, summed on the device so that no batch waits for them.

use candle_core::{DType, Device, Result, Tensor};
use tuner_core::Metrics;
use tuner_core::spec::Task;

use super::network::Network;
use crate::data::{self, OutputSchema, Schema, Targets};

/// Where nothing is learned, batches need only bound the memory.
pub const MEASURING_BATCH: usize = 256;

/// What a pass over some rows measures.
pub fn names(task: Task) -> &'static [&'static str] {
    match task {
        Task::Classification => &["loss", "accuracy"],
        Task::Regression => &["loss", "rmse", "mae"],
    }
}

/// The start and length of each batch.
pub fn batches(rows: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).step_by(size).map(move |start| (start, size.min(rows - start)))
}

/// Rows with their targets, on the device.
pub struct Examples {
    pub inputs: Tensor,
    pub targets: Tensor,
    pub rows: usize,
    unknown: usize,
}

impl Examples {
    pub fn new(examples: data::Examples, schema: &Schema, device: &Device) -> Result<Self> {
        let targets = match examples.targets {
            Targets::Classes(labels) => Tensor::new(labels, device),
            Targets::Numbers(values) => Tensor::new(values, device),
        }?;
        let rows = targets.elem_count();
        let inputs = Tensor::from_vec(examples.inputs, (rows, schema.inputs.width()), device)?;
        Ok(Self { inputs, targets, rows, unknown: examples.unknown })
    }

    pub fn measure(&self, network: &Network, outputs: &OutputSchema, prefix: &str) -> Result<Metrics> {
        let mut tally = Tally::new(outputs, self.inputs.device())?;
        for (start, len) in batches(self.rows, MEASURING_BATCH) {
            tally.add(&network.predict(&self.inputs.narrow(0, start, len)?)?, &self.targets.narrow(0, start, len)?)?;
        }
        tally.metrics(prefix, self.unknown)
    }
}

/// Sums over a pass.
pub struct Tally<'a> {
    outputs: &'a OutputSchema,
    rows: usize,
    loss: Tensor,
    score: Tensor,
}

impl<'a> Tally<'a> {
    pub fn new(outputs: &'a OutputSchema, device: &Device) -> Result<Self> {
        let zero = Tensor::zeros((), DType::F64, device)?;
        Ok(Self { outputs, rows: 0, loss: zero.clone(), score: zero })
    }

    /// Counts a batch, and returns its loss.
    pub fn add(&mut self, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
        let (task, rows) = (self.outputs.task(), targets.elem_count());
        let loss = loss(task, outputs, targets)?;
        self.rows += rows;
        self.loss = (&self.loss + loss.detach().to_dtype(DType::F64)? * rows as f64)?;
        self.score = (&self.score + score(task, outputs, targets)?.to_dtype(DType::F64))?;
        Ok(loss)
    }

    /// The means. Rows of an `unknown` class have no loss, but are wrong.
    pub fn metrics(self, prefix: &str, unknown: usize) -> Result<Metrics> {
        let loss = self.loss.to_scalar::<f64>()? / self.rows as f64;
        let score = self.score.to_scalar::<f64>()? / (self.rows + unknown) as f64;
        let values = match self.outputs {
            OutputSchema::Classes(_) => vec![loss, score],
            OutputSchema::Number(scale) => vec![loss, loss.sqrt() * scale.deviation, score * scale.deviation],
        };
        Ok(names(self.outputs.task()).iter().map(|name| format!("{prefix}{name}")).zip(values).collect())
    }
}

/// The mean cross-entropy of classes, or the mean squared error of numbers.
pub fn loss(task: Task, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
    match task {
        Task::Classification => candle_nn::loss::cross_entropy(outputs, targets),
        Task::Regression => candle_nn::loss::mse(&outputs.squeeze(1)?, targets),
    }
}

/// How many classes are right, or the sum of the numbers' absolute errors.
fn score(task: Task, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
    let outputs = outputs.detach();
    match task {
        Task::Classification => outputs.argmax(1)?.eq(targets)?.to_dtype(DType::F32)?.sum_all(),
        Task::Regression => (outputs.squeeze(1)? - targets)?.abs()?.sum_all(),
    }
}
