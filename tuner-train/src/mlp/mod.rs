//! The built-in multilayer perceptron, for tables of numbers and text.

mod network;
mod settings;

use std::path::Path;

use candle_core::{DType, Device, Result, Tensor};
use tuner_core::spec::{SpecError, StudySpec, Task};
use tuner_core::{Metrics, hint};

use self::network::Network;
use self::settings::Settings;
use crate::context::data_of;
use crate::data::{self, Dataset, Target};
use crate::random::Generator;
use crate::{Context, SetupError, State, Trainable};

pub const NAME: &str = "mlp";

/// Validation keeps no gradients, so its batches need only bound the memory.
const VALIDATION_BATCH: usize = 1024;

/// The metrics of every step.
pub fn metrics(task: Task) -> [&'static str; 4] {
    match task {
        Task::Classification => ["loss", "val_loss", "accuracy", "val_accuracy"],
        Task::Regression => ["loss", "val_loss", "val_rmse", "val_mae"],
    }
}

/// Reads the study's data, and checks that training on it would report the objective.
pub fn load(study: &StudySpec) -> std::result::Result<Dataset, SpecError> {
    let dataset = Dataset::load(data_of(study)?, study.seed)?;
    let (objective, task) = (&study.objective.metric, dataset.target.task());
    if metrics(task).contains(&objective.as_str()) {
        return Ok(dataset);
    }
    let known = hint::alternatives(objective, "metrics", metrics(task));
    let why = format!("the task is {task} because {}", dataset.summary.target.reason);
    Err(SpecError::new(["objective", "metric"], format!("the MLP never reports `{objective}` here ({why}); {known}")))
}

/// One step is one epoch, and a pass over the validation rows.
pub struct Mlp {
    network: Network,
    state: State,
    batch_size: usize,
    task: Task,
    /// The size of a scaled target's 1 in the target's own units.
    unit: f64,
    training: Examples,
    validation: Examples,
}

impl Trainable for Mlp {
    fn check(study: &StudySpec) -> std::result::Result<(), SpecError> {
        Settings::check(&study.space)?;
        data::target_name(data_of(study)?).map(drop)
    }

    fn setup(context: &Context) -> anyhow::Result<Self> {
        let settings = Settings::read(context.params())?;
        let dataset = load(context.study()).map_err(SetupError::new)?;
        let (outputs, unit) = match &dataset.target {
            Target::Classes { names, .. } => (names.len(), 1.0),
            Target::Numbers { scale, .. } => (1, scale.deviation),
        };
        let device = context.device();
        let mut generator = Generator::new(context.seed().into());
        let network = Network::new((dataset.width(), outputs), &settings, &mut generator, device)?;
        let weights = network.variables().enumerate().map(|(index, var)| (index.to_string(), var.clone())).collect();
        Ok(Self {
            state: State::new(weights, settings.optimizer, generator)?,
            network,
            batch_size: settings.batch_size,
            task: dataset.target.task(),
            unit,
            training: Examples::new(&dataset, &dataset.split.training, device)?,
            validation: Examples::new(&dataset, &dataset.split.validation, device)?,
        })
    }

    fn step(&mut self) -> anyhow::Result<Metrics> {
        let (training, validation) = (self.train()?, self.validate()?);
        let mut values = match self.task {
            Task::Classification => [training.loss, validation.loss, training.score, validation.score],
            Task::Regression => {
                [training.loss, validation.loss, validation.loss.sqrt() * self.unit, validation.score * self.unit]
            }
        };
        // ReLU and argmax both turn NaN into a number, so a diverged model could seem merely poor.
        if !(values.iter().all(|value| value.is_finite()) && self.network.is_finite()?) {
            values.fill(f64::NAN);
        }
        Ok(metrics(self.task).into_iter().zip(values).collect())
    }

    fn save(&self, folder: &Path) -> anyhow::Result<()> {
        self.state.save(folder)
    }

    fn load(&mut self, folder: &Path) -> anyhow::Result<()> {
        self.state.load(folder)
    }
}

impl Mlp {
    fn train(&mut self) -> Result<Means> {
        let Examples { inputs, targets, rows } = &self.training;
        let order = self.state.generator.permutation(*rows, inputs.device())?;

        let mut tally = Tally::new(self.task, inputs.device())?;
        for (start, len) in batches(*rows, self.batch_size) {
            let batch = order.narrow(0, start, len)?;
            let outputs = self.network.forward(&inputs.index_select(&batch, 0)?, &mut self.state.generator)?;
            self.state.optimizer.minimize(&tally.add(&outputs, &targets.index_select(&batch, 0)?)?)?;
        }
        tally.means(*rows)
    }

    fn validate(&self) -> Result<Means> {
        let Examples { inputs, targets, rows } = &self.validation;
        let mut tally = Tally::new(self.task, inputs.device())?;
        for (start, len) in batches(*rows, VALIDATION_BATCH) {
            tally.add(&self.network.predict(&inputs.narrow(0, start, len)?)?, &targets.narrow(0, start, len)?)?;
        }
        tally.means(*rows)
    }
}

/// The start and length of each batch.
fn batches(rows: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).step_by(size).map(move |start| (start, size.min(rows - start)))
}

/// One side of the split, on the device.
struct Examples {
    inputs: Tensor,
    targets: Tensor,
    rows: usize,
}

impl Examples {
    fn new(dataset: &Dataset, rows: &[usize], device: &Device) -> Result<Self> {
        let inputs = Tensor::from_vec(dataset.inputs(rows), (rows.len(), dataset.width()), device)?;
        let targets = match &dataset.target {
            Target::Classes { labels, .. } => Tensor::from_iter(rows.iter().map(|&row| labels[row]), device),
            Target::Numbers { values, scale } => {
                Tensor::from_iter(rows.iter().map(|&row| scale.apply(values[row])), device)
            }
        }?;
        Ok(Self { inputs, targets, rows: rows.len() })
    }
}

/// Sums over a pass, kept on the device so that no batch waits for it.
struct Tally {
    task: Task,
    loss: Tensor,
    score: Tensor,
}

struct Means {
    loss: f64,
    score: f64,
}

impl Tally {
    fn new(task: Task, device: &Device) -> Result<Self> {
        let zero = Tensor::zeros((), DType::F64, device)?;
        Ok(Self { task, loss: zero.clone(), score: zero })
    }

    /// Counts a batch, and returns its loss.
    fn add(&mut self, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
        let loss = network::loss(self.task, outputs, targets)?;
        self.loss = (&self.loss + loss.detach().to_dtype(DType::F64)? * targets.elem_count() as f64)?;
        self.score = (&self.score + network::score(self.task, outputs, targets)?.to_dtype(DType::F64))?;
        Ok(loss)
    }

    fn means(self, rows: usize) -> Result<Means> {
        let mean = |sum: Tensor| sum.to_scalar::<f64>().map(|sum| sum / rows as f64);
        Ok(Means { loss: mean(self.loss)?, score: mean(self.score)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{context, example, study};

    fn mlp(name: &str, target: &str, space: &str, seed: u32) -> Mlp {
        Mlp::setup(&context(&study("loss", space, &example(name, target)), seed)).unwrap()
    }

    fn after(steps: usize, mut mlp: Mlp) -> Metrics {
        (0..steps).map(|_| mlp.step().unwrap()).last().unwrap()
    }

    #[test]
    fn every_optimizer_learns_the_digits() {
        for space in ["{lr: 0.01}", "{optimizer: adam, lr: 0.01, dropout: 0.1}", "{optimizer: sgd, lr: 0.1}"] {
            let metrics = after(5, mlp("digits", "label", space, 1));
            assert!(metrics.get("val_accuracy").unwrap() > 0.95, "{space}: {metrics:?}");
        }
    }

    #[test]
    fn regression_errors_are_in_the_targets_own_units() {
        // The penguins' masses deviate by 800 g, and about 300 g of that cannot be predicted.
        let metrics = after(20, mlp("penguins", "body_mass_g", "{lr: 0.003}", 1));
        let (mae, rmse) = (metrics.get("val_mae").unwrap(), metrics.get("val_rmse").unwrap());
        assert!(150.0 < mae && mae < rmse && rmse < 400.0, "{metrics:?}");
    }

    #[test]
    fn the_seed_alone_decides_the_result() {
        let run = |seed| after(2, mlp("penguins", "species", "{dropout: 0.3}", seed));
        assert_eq!(run(1), run(1));
        assert_ne!(run(1), run(2));
    }

    #[test]
    fn executions_share_one_validation_split() {
        let inputs = |seed| mlp("penguins", "species", "{}", seed).validation.inputs.to_vec2::<f32>().unwrap();
        assert_eq!(inputs(1), inputs(2));
    }

    #[test]
    fn a_diverged_model_reports_nothing_finite() {
        let metrics = after(2, mlp("penguins", "species", "{optimizer: sgd, lr: 1e30}", 1));
        assert_eq!(metrics.iter().filter(|(_, value)| value.is_nan()).count(), 4, "{metrics:?}");
    }

    #[test]
    fn broken_weights_cannot_hide_behind_a_finite_loss() {
        let mut mlp = mlp("penguins", "species", "{units: 2}", 1);
        let bias = mlp.network.variables().nth(1).unwrap();
        bias.set(&Tensor::new(&[f32::NEG_INFINITY, 0.0], &Device::Cpu).unwrap()).unwrap();
        assert!(mlp.validate().unwrap().loss.is_finite());
        assert!(mlp.step().unwrap().get("val_accuracy").unwrap().is_nan());
    }
}
