//! The built-in models: an MLP, and a CNN, which is the same with convolutions in front.

mod measure;
mod network;
mod predictor;
mod settings;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::Result;
use tuner_core::spec::{SpecError, StudySpec, Task};
use tuner_core::{Metrics, hint};

use self::measure::{Examples, Tally, batches};
use self::network::Network;
use self::predictor::Manifest;
pub use self::predictor::{Predictions, Predictor};
pub use self::settings::Kind;
use self::settings::Settings;
use crate::context::data_of;
use crate::data::{self, Dataset, Schema};
use crate::{Context, Generator, SetupError, State, Trainable};

/// The metrics of every step, and then those of the test file.
pub fn metric_names(task: Task, has_test: bool) -> Vec<String> {
    let prefixes = ["", "val_"].into_iter().chain(has_test.then_some("test_"));
    let names = prefixes.flat_map(|prefix| measure::names(task).iter().map(move |name| format!("{prefix}{name}")));
    // On the training rows these would be measured under dropout, and mislead.
    names.filter(|name| name != "rmse" && name != "mae").collect()
}

/// Reads the study's data, and checks that training on it would report the objective.
pub fn load(study: &StudySpec) -> Result<Dataset, SpecError> {
    let (kind, dataset) = (Kind::of(study)?, Dataset::load(data_of(study)?, study.seed)?);
    let (objective, task) = (&study.objective.metric, dataset.schema.outputs.task());
    let reported = metric_names(task, false);
    if reported.contains(objective) {
        return Ok(dataset);
    }
    let known = hint::alternatives(objective, "metrics", reported);
    let mut why = format!("the task is {task} because {}", dataset.summary.target.reason);
    if data_of(study)?.task.is_none() && metric_names(Task::Regression, false).contains(objective) {
        why += "; for a quantity, set `train.data.task` to `regression`";
    }
    Err(SpecError::new(
        ["objective", "metric"],
        format!("the {kind} never reports `{objective}` here ({why}); {known}"),
    ))
}

/// One step is one epoch, and a pass over the validation rows.
pub struct BuiltIn {
    kind: Kind,
    settings: Settings,
    schema: Schema,
    network: Network,
    state: State,
    training: Examples,
    validation: Examples,
    test: Option<Examples>,
}

impl Trainable for BuiltIn {
    fn check(study: &StudySpec) -> Result<(), SpecError> {
        let kind = Kind::of(study)?;
        Settings::check(kind, &study.space)?;
        let data = data_of(study)?;
        data::check(data)?;
        if kind == Kind::Cnn && data.labels.is_none() && data.shape.is_none() {
            let advice = "give a table the size of its images, as in `shape: [28, 28]`, or an IDX file its `labels`";
            return Err(SpecError::new(["train", "data"], format!("the CNN needs images; {advice}")));
        }
        if let Some(name) = study.objective.metric.strip_prefix("test_") {
            let problem = format!("test data that chooses the model no longer measures it; use `val_{name}`");
            return Err(SpecError::new(["objective", "metric"], problem));
        }
        Ok(())
    }

    fn setup(context: &Context) -> Result<Self> {
        let (kind, device) = (Kind::of(context.study())?, context.device());
        let settings = Settings::read(kind, context.params())?;
        let dataset = load(context.study()).map_err(SetupError::new)?;
        let mut generator = Generator::new(context.seed().into());
        let (network, weights) = Network::fresh(&settings, &dataset.schema, &mut generator, device)?;
        let upload = |examples| Examples::new(examples, &dataset.schema, device);
        Ok(Self {
            kind,
            settings,
            network,
            state: State::new(weights, settings.optimizer, generator)?,
            training: upload(dataset.training())?,
            validation: upload(dataset.validation())?,
            test: dataset.test.as_ref().and_then(data::Sample::examples).map(upload).transpose()?,
            schema: dataset.schema,
        })
    }

    fn step(&mut self) -> Result<Metrics> {
        let mut metrics = self.train()?;
        metrics.merge(self.validation.measure(&self.network, &self.schema.outputs, "val_")?);
        let reported = metric_names(self.schema.outputs.task(), false);
        self.unless_diverged(metrics.iter().filter(|(name, _)| reported.iter().any(|known| known == name)).collect())
    }

    fn save(&self, folder: &Path) -> Result<()> {
        self.state.save(folder)
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        self.state.load(folder)
    }

    fn finish(&mut self) -> Result<Metrics> {
        let Some(test) = &self.test else { return Ok(Metrics::new()) };
        self.unless_diverged(test.measure(&self.network, &self.schema.outputs, "test_")?)
    }

    fn export(&self, folder: &Path) -> Result<()> {
        Manifest::new(self.kind, &self.settings, self.schema.clone()).export(&self.state.weights, folder)
    }
}

impl BuiltIn {
    fn train(&mut self) -> Result<Metrics> {
        let Examples { inputs, targets, rows, .. } = &self.training;
        let State { optimizer, generator, .. } = &mut self.state;
        let order = generator.permutation(*rows, inputs.device())?;
        let mut tally = Tally::new(&self.schema.outputs, inputs.device())?;
        for (start, len) in batches(*rows, self.settings.batch_size) {
            let batch = order.narrow(0, start, len)?;
            let outputs = self.network.forward(&inputs.index_select(&batch, 0)?, generator)?;
            optimizer.minimize(&tally.add(&outputs, &targets.index_select(&batch, 0)?)?)?;
        }
        optimizer.set_lr(optimizer.lr() * self.settings.lr_decay);
        Ok(tally.metrics("", 0)?)
    }

    /// ReLU and argmax both turn NaN into a number, so a diverged model could seem merely poor.
    fn unless_diverged(&self, metrics: Metrics) -> Result<Metrics> {
        let is_finite = metrics.iter().all(|(_, value)| value.is_finite()) && self.state.weights.are_finite()?;
        Ok(if is_finite { metrics } else { metrics.iter().map(|(name, _)| (name, f64::NAN)).collect() })
    }
}
