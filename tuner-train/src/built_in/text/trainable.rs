//! Training the model `text` in a study.

use std::fs;
use std::path::Path;

use anyhow::Result;
use candle_core::{Device, Tensor};
use tuner_core::Metrics;
use tuner_core::spec::{SpecError, StudySpec};

use super::encoder;
use super::exported::{self, MEASURING_BATCH};
use super::fine_tuning::FineTuning;
use super::pretrained::Pretrained;
use super::settings::{Bounds, Settings};
use super::tokens::Tokenizer;
use crate::built_in::manifest::Manifest;
use crate::built_in::measure::{Tally, measure, unless_diverged};
use crate::built_in::study;
use crate::data::{self, Dataset, InputKind, Schema};
use crate::{Context, Generator, SetupError, Trainable, gpu};

const EPOCHS_FILE: &str = "epochs";
/// How many training texts tell their usual length.
const DESCRIBED_TEXTS: usize = 5_000;

/// One step is one epoch, and a pass over the validation rows.
pub struct Text {
    pretrained: Pretrained,
    settings: Settings,
    schema: Schema,
    model: FineTuning,
    /// Those of the training rows.
    targets: Tensor,
    validation: Examples,
    test: Option<Examples>,
    /// How many have been trained, and how many the schedule spans.
    epochs: usize,
    all_epochs: usize,
}

struct Examples {
    texts: Vec<Vec<u32>>,
    targets: Tensor,
    unknown: usize,
}

impl Examples {
    fn new(examples: data::Examples, tokenizer: &Tokenizer, device: &Device) -> Result<Self> {
        let texts = tokenizer.encode(&examples.texts).map_err(unusable)?;
        Ok(Self { texts, targets: examples.targets.to_tensor(device)?, unknown: examples.unknown })
    }
}

impl Trainable for Text {
    fn check(study: &StudySpec) -> Result<(), SpecError> {
        folder_of(study)?;
        Settings::check(Bounds::ANY, &study.space)?;
        if let Some(name) = study.mutate.iter().find(|name| Settings::SHAPING.contains(&name.as_str())) {
            let problem = format!("`{name}` decides what a checkpoint holds, so a copy cannot change it; take it out");
            return Err(SpecError::new(["mutate"], problem));
        }
        study::check(study, InputKind::Text)
    }

    fn setup(context: &Context) -> Result<Self> {
        let (device, folder) = (context.device(), folder_of(context.study())?);
        gpu::use_one_stream(device);
        let pretrained = Pretrained::open(folder).map_err(unusable)?;
        let settings = Settings::read(Bounds::of(&pretrained.architecture), context.params())?;
        let dataset = study::load(context.study(), InputKind::Text).map_err(SetupError::new)?;
        let tokenizer = pretrained.tokenizer(settings.max_length).map_err(unusable)?;
        let encode = |examples| Examples::new(examples, &tokenizer, device);
        let Examples { texts, targets, .. } = encode(dataset.training())?;
        let outputs = dataset.schema.outputs.width();
        Ok(Self {
            model: FineTuning::new(&pretrained, settings, texts, outputs, context.seed(), device).map_err(unusable)?,
            pretrained,
            settings,
            targets,
            validation: encode(dataset.validation())?,
            test: dataset.test.as_ref().and_then(data::Sample::examples).map(encode).transpose()?,
            schema: dataset.schema,
            epochs: 0,
            all_epochs: context.train().max_steps.unwrap_or(1) as usize,
        })
    }

    fn step(&mut self) -> Result<Metrics> {
        let mut metrics = self.train()?;
        metrics.merge(self.measure(&self.validation, "val_")?);
        unless_diverged(metrics, &self.model.state.weights)
    }

    fn save(&self, folder: &Path) -> Result<()> {
        self.model.state.save(folder)?;
        Ok(fs::write(folder.join(EPOCHS_FILE), self.epochs.to_string())?)
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        self.epochs = fs::read_to_string(folder.join(EPOCHS_FILE))?.parse()?;
        self.model.state.load(folder)
    }

    fn finish(&mut self) -> Result<Metrics> {
        let Some(test) = &self.test else { return Ok(Metrics::new()) };
        unless_diverged(self.measure(test, "test_")?, &self.model.state.weights)
    }

    fn export(&self, folder: &Path) -> Result<()> {
        exported::write(&self.pretrained, &self.model.merged()?, &self.settings, &self.schema, folder)?;
        Manifest::new(Self::NAME, self.settings.params(), self.schema.clone()).write(folder)
    }
}

impl Text {
    pub const NAME: &str = "text";

    /// Checks that the study's pretrained model suits its space and its data, and says what it is.
    pub fn describe(study: &StudySpec, dataset: &Dataset) -> Result<String, SpecError> {
        let pretrained = Pretrained::open(folder_of(study)?).map_err(fault)?;
        let (architecture, config) = (&pretrained.architecture, &pretrained.architecture.config);
        Settings::check(Bounds::of(architecture), &study.space)?;
        let tensors = pretrained.tensors_with_new_head(1, &mut Generator::new(0)).map_err(fault)?;
        let millions = tensors.values().map(Tensor::elem_count).sum::<usize>() as f64 / 1e6;

        let texts = dataset.training().texts;
        let sample = Vec::from_iter(texts.iter().step_by(texts.len().div_ceil(DESCRIBED_TEXTS)).cloned());
        let tokens = pretrained.tokenizer(architecture.longest()).and_then(|it| it.encode(&sample)).map_err(fault)?;
        let mut lengths = Vec::from_iter(tokens.iter().map(Vec::len));
        lengths.sort_unstable();
        let [half, most] = [50, 99].map(|percent| lengths[lengths.len() * percent / 100]);
        Ok(format!(
            "{}, {} layers, {millions:.1} million weights; half the texts have up to {half} tokens, and 99% up to {most}",
            config.model_type, config.num_hidden_layers
        ))
    }

    fn train(&mut self) -> Result<Metrics> {
        let (rows, size, device) = (self.targets.elem_count(), self.settings.batch_size, self.targets.device());
        let mut order: Vec<u32> = (0..).take(rows).collect();
        self.model.state.generator.shuffle(&mut order);
        let (mut tally, updates) = (Tally::new(&self.schema.outputs, size.min(rows), device)?, rows.div_ceil(size));
        for (done, batch) in (self.epochs * updates..).zip(order.chunks(size)) {
            let targets = self.targets.index_select(&Tensor::new(batch, device)?, 0)?;
            let loss = tally.add(&self.model.outputs(batch)?, &targets)?;
            self.model.update(&loss, done, self.all_epochs * updates)?;
        }
        self.epochs += 1;
        Ok(tally.training_metrics()?)
    }

    fn measure(&self, Examples { texts, targets, unknown }: &Examples, prefix: &str) -> Result<Metrics> {
        let (architecture, tensors) = (&self.pretrained.architecture, self.model.merged()?);
        let predict = |start, len| encoder::predict(architecture, &tensors, &texts[start..start + len]);
        Ok(measure(&self.schema.outputs, targets, MEASURING_BATCH, predict)?.metrics(prefix, *unknown)?)
    }
}

fn folder_of(study: &StudySpec) -> Result<&Path, SpecError> {
    study.train.as_ref().and_then(|train| train.pretrained.as_deref()).ok_or_else(|| {
        let example = "`pretrained: sentence-transformers/all-MiniLM-L6-v2`";
        SpecError::new(
            ["train"],
            format!("`pretrained` is missing; name a model on Hugging Face or a folder, as in {example}"),
        )
    })
}

fn fault(error: anyhow::Error) -> SpecError {
    SpecError::new(["train", "pretrained"], format!("{error:#}"))
}

fn unusable(error: anyhow::Error) -> SetupError {
    SetupError::new(fault(error))
}
