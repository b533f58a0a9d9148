//! Training the MLP and the CNN, whose inputs are numbers.

use std::path::Path;

use anyhow::Result;
use candle_core::{Device, Tensor};
use tuner_core::Metrics;
use tuner_core::spec::{SpecError, StudySpec};

use super::manifest::{Manifest, WEIGHTS};
use super::measure::{MEASURING_BATCH, Tally, batches, measure, unless_diverged};
use super::network::Network;
use super::settings::{Kind, Settings};
use super::study;
use crate::context::data_of;
use crate::data::{self, InputKind, OutputSchema, Schema};
use crate::{Context, Generator, SetupError, State, Trainable, gpu};

/// Rows with their targets, on the device.
pub(super) struct Examples {
    pub inputs: Tensor,
    targets: Tensor,
    unknown: usize,
}

impl Examples {
    fn new(examples: data::Examples, schema: &Schema, device: &Device) -> candle_core::Result<Self> {
        let targets = examples.targets.to_tensor(device)?;
        let inputs = Tensor::from_vec(examples.inputs, (targets.elem_count(), schema.inputs.width()), device)?;
        Ok(Self { inputs, targets, unknown: examples.unknown })
    }

    pub fn measure(&self, network: &Network, outputs: &OutputSchema, prefix: &str) -> candle_core::Result<Metrics> {
        let predict = |start, len| network.predict(&self.inputs.narrow(0, start, len)?);
        measure(outputs, &self.targets, MEASURING_BATCH, predict)?.metrics(prefix, self.unknown)
    }
}

/// One step is one epoch, and a pass over the validation rows.
pub struct Numeric {
    kind: Kind,
    settings: Settings,
    pub(super) schema: Schema,
    pub(super) network: Network,
    pub(super) state: State,
    training: Examples,
    pub(super) validation: Examples,
    test: Option<Examples>,
}

impl Trainable for Numeric {
    fn check(study: &StudySpec) -> Result<(), SpecError> {
        let kind = Kind::of(study)?;
        Settings::check(kind, &study.space)?;
        study::check(study, InputKind::Numbers)?;
        if study.train.as_ref().is_some_and(|train| train.pretrained.is_some()) {
            return Err(SpecError::new(["train", "pretrained"], "this key goes only with `model: text`"));
        }
        let data = data_of(study)?;
        if kind == Kind::Cnn && data.labels.is_none() && data.shape.is_none() {
            let advice = "give a table the size of its images, as in `shape: [28, 28]`, or an IDX file its `labels`";
            return Err(SpecError::new(["train", "data"], format!("the CNN needs images; {advice}")));
        }
        Ok(())
    }

    fn setup(context: &Context) -> Result<Self> {
        let (kind, device) = (Kind::of(context.study())?, context.device());
        let settings = Settings::read(kind, context.params())?;
        gpu::use_one_stream(device);
        let dataset = study::load(context.study(), InputKind::Numbers).map_err(SetupError::new)?;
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
        unless_diverged(metrics, &self.state.weights)
    }

    fn save(&self, folder: &Path) -> Result<()> {
        self.state.save(folder)
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        self.state.load(folder)
    }

    fn finish(&mut self) -> Result<Metrics> {
        let Some(test) = &self.test else { return Ok(Metrics::new()) };
        unless_diverged(test.measure(&self.network, &self.schema.outputs, "test_")?, &self.state.weights)
    }

    fn export(&self, folder: &Path) -> Result<()> {
        self.state.weights.save(folder.join(WEIGHTS))?;
        Manifest::new(self.kind.name(), self.settings.params(self.kind), self.schema.clone()).write(folder)
    }
}

impl Numeric {
    fn train(&mut self) -> Result<Metrics> {
        let Examples { inputs, targets, .. } = &self.training;
        let (rows, batch_size) = (targets.elem_count(), self.settings.batch_size);
        let State { optimizer, generator, .. } = &mut self.state;
        let order = generator.permutation(rows, inputs.device())?;
        let mut tally = Tally::new(&self.schema.outputs, batch_size.min(rows), inputs.device())?;
        let _shapes = gpu::keep_shapes(inputs.device());
        for (start, len) in batches(rows, batch_size) {
            let batch = order.narrow(0, start, len)?;
            let outputs = self.network.forward(&inputs.index_select(&batch, 0)?, generator)?;
            optimizer.minimize(&tally.add(&outputs, &targets.index_select(&batch, 0)?)?)?;
        }
        optimizer.set_lr(optimizer.lr() * self.settings.lr_decay);
        Ok(tally.training_metrics()?)
    }
}
