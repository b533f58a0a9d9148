//! Losses and metrics, summed on the device so that no batch waits for them.

use candle_core::{DType, Device, Error, Result, Tensor};
use tuner_core::Metrics;
use tuner_core::spec::Task;

use crate::Weights;
use crate::data::OutputSchema;

/// Where nothing is learned, batches need only bound the memory.
pub const MEASURING_BATCH: usize = 256;

/// What a pass over some rows measures.
pub fn names(task: Task) -> &'static [&'static str] {
    match task {
        Task::Classification => &["loss", "accuracy"],
        Task::Regression => &["loss", "rmse", "mae"],
    }
}

/// What is reported of the training rows. Errors in the target's units would be measured under dropout, and mislead.
pub fn while_training(task: Task) -> &'static [&'static str] {
    match task {
        Task::Classification => names(task),
        Task::Regression => &["loss"],
    }
}

/// The start and length of each batch.
pub fn batches(rows: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).step_by(size).map(move |start| (start, size.min(rows - start)))
}

/// Counts the outputs that `predict` gives for the start and length of each batch.
pub fn measure<'a>(
    outputs: &'a OutputSchema,
    targets: &Tensor,
    batch_size: usize,
    predict: impl Fn(usize, usize) -> Result<Tensor>,
) -> Result<Tally<'a>> {
    let mut tally = Tally::new(outputs, batch_size, targets.device())?;
    for (start, len) in batches(targets.elem_count(), batch_size) {
        tally.add(&predict(start, len)?, &targets.narrow(0, start, len)?)?;
    }
    Ok(tally)
}

/// ReLU and argmax both turn NaN into a number, so a diverged model could seem merely poor.
pub fn unless_diverged(metrics: Metrics, weights: &Weights) -> anyhow::Result<Metrics> {
    let is_finite = metrics.iter().all(|(_, value)| value.is_finite()) && weights.are_finite()?;
    Ok(if is_finite { metrics } else { metrics.iter().map(|(name, _)| (name, f64::NAN)).collect() })
}

/// Sums over a pass.
pub struct Tally<'a> {
    outputs: &'a OutputSchema,
    rows: usize,
    /// On a GPU, these two have a sum for each place in a batch.
    loss: Tensor,
    score: Tensor,
}

impl<'a> Tally<'a> {
    pub fn new(outputs: &'a OutputSchema, batch_size: usize, device: &Device) -> Result<Self> {
        let zeros = || Tensor::zeros(Vec::from_iter(device.is_cuda().then_some(batch_size)), DType::F64, device);
        Ok(Self { outputs, rows: 0, loss: zeros()?, score: zeros()? })
    }

    /// Counts a batch, and returns its loss, or numbers whose sum is that.
    pub fn add(&mut self, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
        let (task, rows) = (self.outputs.task(), targets.elem_count());
        self.rows += rows;
        #[cfg(feature = "cuda")]
        if outputs.device().is_cuda() {
            return crate::nn::cuda::loss(outputs, targets, [&self.loss, &self.score]);
        }
        let loss = loss(task, outputs, targets)?;
        self.loss = (&self.loss + loss.detach().to_dtype(DType::F64)? * rows as f64)?;
        self.score = (&self.score + score(task, outputs, targets)?.to_dtype(DType::F64))?;
        Ok(loss)
    }

    pub fn training_metrics(self) -> Result<Metrics> {
        let reported = while_training(self.outputs.task());
        Ok(self.metrics("", 0)?.iter().filter(|(name, _)| reported.contains(name)).collect())
    }

    /// The means. Rows of an `unknown` class have no loss, but are wrong.
    pub fn metrics(self, prefix: &str, unknown: usize) -> Result<Metrics> {
        let total = |sums: &Tensor| Ok::<f64, Error>(sums.flatten_all()?.to_vec1::<f64>()?.iter().sum());
        let (loss, score) = (total(&self.loss)? / self.rows as f64, total(&self.score)? / (self.rows + unknown) as f64);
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
