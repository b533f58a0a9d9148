//! A built-in model outside its study: how it is exported, loaded and applied.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use candle_core::{DType, Device, Tensor};
use serde::{Deserialize, Serialize};
use tuner_core::{Metrics, Params, Value};

use super::measure::{Examples, MEASURING_BATCH};
use super::network::Network;
use super::settings::{Kind, Settings};
use crate::data::{OutputSchema, Sample, Schema};
use crate::{Weights, tensor_file};

const MANIFEST: &str = "model.json";
const WEIGHTS: &str = "model.safetensors";
/// Raised whenever an older reader would misread the files. A model gets the lowest that describes it.
const FORMAT: u64 = 2;

/// The content of `model.json`.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    model: Kind,
    settings: Params,
    data: Schema,
}

impl Manifest {
    pub fn new(model: Kind, settings: &Settings, data: Schema) -> Self {
        let format = if data.suits_first_release() { 1 } else { FORMAT };
        Self { format, model, settings: settings.params(model), data }
    }

    pub fn export(&self, weights: &Weights, folder: &Path) -> Result<()> {
        weights.save(folder.join(WEIGHTS))?;
        Ok(fs::write(folder.join(MANIFEST), serde_json::to_string_pretty(self)? + "\n")?)
    }

    fn read(file: &Path) -> Result<(Settings, Schema)> {
        // The format comes first, since it says what the rest means.
        let json: serde_json::Value = serde_json::from_slice(&fs::read(file)?)?;
        match json.get("format").and_then(serde_json::Value::as_u64) {
            Some(1..=FORMAT) => {}
            Some(other) => bail!("expected format 1 to {FORMAT}, found {other}; use the version that exported it"),
            None => bail!("it names no `format`, so no built-in model wrote it"),
        }
        let Self { model, settings, data, .. } = serde_json::from_value(json)?;
        data.check().map_err(anyhow::Error::msg)?;
        Ok((Settings::read(model, &settings)?, data))
    }
}

/// An exported `mlp` or `cnn`, which predicts on the CPU.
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
    network: Network,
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
    /// One line for a guessed encoding, and for each column with labels that the model has not learned or with a
    /// number that looks like a mark for a missing value.
    pub warnings: Vec<String>,
}

impl Predictor {
    /// Loads the folder that `tuner model` wrote.
    pub fn load(folder: &Path) -> Result<Self> {
        let manifest = folder.join(MANIFEST);
        ensure!(
            manifest.is_file(),
            "{} has no {MANIFEST}; expected a folder that `tuner model` wrote for an `mlp` or a `cnn`",
            folder.display()
        );
        let (settings, schema) =
            Manifest::read(&manifest).with_context(|| format!("cannot load {}", manifest.display()))?;
        let network = tensor_file::read(&folder.join(WEIGHTS), |saved| {
            Network::new(&settings, &schema, &mut |name, dims, _| saved.take_as(&name, DType::F32, dims))
        })?;
        Ok(Self { network, schema, encoding: None })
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
        let measure = |examples| {
            Examples::new(examples, &self.schema, &Device::Cpu)?.measure(&self.network, &self.schema.outputs, "")
        };
        let metrics = sample.examples().map(measure).transpose()?;
        Ok(Predictions {
            target: self.schema.target.clone(),
            values,
            probabilities,
            metrics,
            warnings: sample.warnings,
        })
    }

    fn outputs(&self, sample: &Sample) -> Result<Vec<Vec<f32>>> {
        let mut outputs = Vec::with_capacity(sample.rows);
        for rows in Vec::from_iter(0..sample.rows).chunks(MEASURING_BATCH) {
            let inputs = Tensor::from_vec(sample.inputs.encode(rows), (rows.len(), ()), &Device::Cpu)?;
            outputs.extend(self.network.predict(&inputs)?.to_vec2()?);
        }
        Ok(outputs)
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
