//! A built-in model outside its study: how it is loaded and applied.

use std::fmt;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use candle_core::{DType, Device, Tensor};
use tuner_core::{Metrics, Value};

use super::manifest::{MANIFEST, Manifest, WEIGHTS};
use super::measure::{MEASURING_BATCH, measure};
use super::network::Network;
use super::settings::{Kind, Settings};
use super::text::{Exported, Text};
use crate::data::{OutputSchema, Sample, Schema, Truth};
use crate::tensor_file;

enum Model {
    Numeric(Network),
    Text(Box<Exported>),
}

/// An exported `mlp`, `cnn` or `text` model, which predicts on the CPU.
///
/// ```no_run
/// # fn main() -> anyhow::Result<()> {
/// let predictor = tuner_train::Predictor::load("best-model".as_ref())?;
/// for value in predictor.predict_file("new.csv".as_ref())?.values {
///     println!("{value}");
/// }
/// # Ok(())
/// # }
/// ```
pub struct Predictor {
    model: Model,
    schema: Schema,
    encoding: Option<String>,
}

/// What a model makes of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The name of what is predicted.
    pub target: String,
    /// A class or a number for each row, in the file's order.
    pub values: Vec<Value>,
    /// For classes, the probability of each one in `values`.
    pub probabilities: Option<Vec<f64>>,
    /// Over the rows that have a target, if any has: `loss` with `accuracy`, or with `rmse` and `mae`.
    pub metrics: Option<Metrics>,
    /// One line for a guessed encoding, for texts that are empty or not one to a line, and for each column with labels
    /// that the model has not learned or with a number that looks like a mark for a missing value.
    pub warnings: Vec<String>,
}

impl Predictor {
    /// Loads the folder that `tuner model` wrote.
    pub fn load(folder: &Path) -> Result<Self> {
        let manifest = folder.join(MANIFEST);
        ensure!(
            manifest.is_file(),
            "{} has no {MANIFEST}; expected a folder that `tuner model` wrote for a built-in model",
            folder.display()
        );
        let cannot_load = || format!("cannot load {}", manifest.display());
        let Manifest { model, settings, data: schema, .. } = Manifest::read(&manifest).with_context(cannot_load)?;
        let model = match (Kind::named(&model), schema.inputs.text_column()) {
            (Some(kind), None) => {
                let settings = Settings::read(kind, &settings).with_context(cannot_load)?;
                Model::Numeric(tensor_file::read(&folder.join(WEIGHTS), |saved| {
                    Network::new(&settings, &schema, &mut |name, dims, _| saved.take_as(&name, DType::F32, dims))
                })?)
            }
            (None, Some(_)) if model == Text::NAME => {
                Model::Text(Exported::load(folder, &settings, &schema.outputs)?.into())
            }
            _ => bail!("{}: no built-in model `{model}` has such inputs", cannot_load()),
        };
        Ok(Self { model, schema, encoding: None })
    }

    /// Reads tables in this encoding, such as `windows-1251`, instead of guessing that of one that is not UTF-8.
    pub fn with_encoding(self, encoding: Option<String>) -> Self {
        Self { encoding, ..self }
    }

    /// Predicts each row of a table or each image of an IDX file.
    ///
    /// A table needs the model's input columns, in any order. It may have others, and the target.
    pub fn predict_file(&self, data: &Path) -> Result<Predictions> {
        let sample = Sample::read(data, self.encoding.as_deref(), &self.schema);
        let sample = sample.map_err(|problem| anyhow!("{}: {problem}", data.display()))?;
        let outputs = self.outputs(&sample)?;
        let metrics = sample.truth().map(|truth| self.measure(&outputs, truth)).transpose()?;
        let outputs = outputs.to_vec2::<f32>()?;
        if let Some(row) = outputs.iter().position(|row| row.iter().any(|output| !output.is_finite())) {
            let why = "the model has diverged, or the row is far outside its training data";
            bail!("{}: row {} has no finite prediction; {why}", data.display(), row + 1);
        }
        let (values, probabilities) = match &self.schema.outputs {
            OutputSchema::Classes(classes) => {
                let choices = outputs.iter().map(|logits| likeliest(logits));
                let (values, probabilities) = choices.map(|(class, chance)| (classes[class].clone(), chance)).unzip();
                (values, Some(probabilities))
            }
            OutputSchema::Number(scale) => {
                (outputs.iter().flatten().map(|output| Value::Float(scale.undo(*output))).collect(), None)
            }
        };
        Ok(Predictions {
            target: self.schema.target.clone(),
            values,
            probabilities,
            metrics,
            warnings: sample.warnings,
        })
    }

    fn outputs(&self, sample: &Sample) -> Result<Tensor> {
        let predict = |rows: &[usize]| match &self.model {
            Model::Numeric(network) => {
                Ok(network.predict(&Tensor::from_vec(sample.inputs.encode(rows), (rows.len(), ()), &Device::Cpu)?)?)
            }
            Model::Text(model) => model.predict(&sample.inputs.texts(rows)),
        };
        let batches: Result<Vec<_>> = Vec::from_iter(0..sample.rows).chunks(MEASURING_BATCH).map(predict).collect();
        Ok(Tensor::cat(&batches?, 0)?)
    }

    fn measure(&self, outputs: &Tensor, Truth { rows, targets, unknown }: &Truth) -> Result<Metrics> {
        let select = |start, len| {
            let rows = Tensor::from_iter(rows[start..start + len].iter().map(|row| *row as u32), &Device::Cpu)?;
            outputs.index_select(&rows, 0)
        };
        Ok(measure(&self.schema.outputs, &targets.to_tensor(&Device::Cpu)?, MEASURING_BATCH, select)?
            .metrics("", *unknown)?)
    }
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor").field("target", &self.schema.target).finish_non_exhaustive()
    }
}

/// The first of the largest logits, and its softmax.
fn likeliest(logits: &[f32]) -> (usize, f64) {
    let class = (0..logits.len()).fold(0, |best, class| if logits[class] > logits[best] { class } else { best });
    (class, logits.iter().map(|logit| f64::from(logit - logits[class]).exp()).sum::<f64>().recip())
}

#[cfg(test)]
mod tests;
