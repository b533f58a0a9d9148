//! A fine-tuned model as a folder that Transformers loads too.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};
use candle_core::Tensor;
use serde_json::{Value as Json, json};
use tuner_core::{Params, Value};

use super::architecture::{Architecture, Part, Place};
use super::encoder::{self, Tensors};
use super::pretrained::{CONFIG, Pretrained, TOKENIZER, TOKENIZER_CONFIG, read_json};
use super::settings::{Bounds, Settings};
use super::tokens::Tokenizer;
use crate::built_in::manifest::WEIGHTS;
use crate::data::{OutputSchema, Schema};

/// Where nothing is learned, batches need only bound the memory.
pub const MEASURING_BATCH: usize = 32;

pub fn write(
    pretrained: &Pretrained,
    tensors: &Tensors,
    settings: &Settings,
    schema: &Schema,
    folder: &Path,
) -> Result<()> {
    let stored = |part: Part| {
        let tensor = if part.is_matrix() { tensors[&part.name].t()? } else { tensors[&part.name].clone() };
        let tensor = match (&schema.outputs, part.place) {
            // Transformers knows of no scale, so the classifier gives the target's own units.
            (OutputSchema::Number(scale), Place::Classifier) => {
                tensor.affine(scale.deviation, if part.is_matrix() { 0.0 } else { scale.mean })?
            }
            _ => tensor,
        };
        Ok((part.name, tensor))
    };
    let stored: Result<Vec<_>> =
        pretrained.architecture.parts(schema.outputs.width()).into_iter().map(stored).collect();
    let format = HashMap::from([("format".to_owned(), "pt".to_owned())]);
    fs::write(folder.join(WEIGHTS), safetensors::serialize(stored?, Some(format))?)?;

    let own = pretrained.folder.join(TOKENIZER_CONFIG);
    let mut tokenizer = if own.exists() { read_json(&own).context(TOKENIZER_CONFIG)? } else { json!({}) };
    tokenizer["model_max_length"] = json!(settings.max_length);
    fs::write(folder.join(TOKENIZER_CONFIG), format!("{tokenizer:#}\n"))?;
    fs::write(folder.join(TOKENIZER), fs::read(pretrained.folder.join(TOKENIZER))?)?;
    Ok(fs::write(folder.join(CONFIG), format!("{:#}\n", config(pretrained, schema)))?)
}

fn config(pretrained: &Pretrained, schema: &Schema) -> Json {
    let (labels, problem) = match &schema.outputs {
        OutputSchema::Classes(classes) => {
            (classes.iter().map(Value::to_string).collect(), "single_label_classification")
        }
        OutputSchema::Number(_) => (vec![schema.target.clone()], "regression"),
    };
    let mut config = pretrained.config.clone();
    // These would describe the model that it began as.
    let is_outdated = |key: &str| ["num_labels", "_num_labels", "torch_dtype", "_name_or_path"].contains(&key);
    config.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !is_outdated(key)));
    config["architectures"] = json!([pretrained.architecture.class]);
    config["dtype"] = json!("float32");
    config["problem_type"] = json!(problem);
    config["id2label"] = labels.iter().enumerate().map(|(id, label)| (id.to_string(), label.clone())).collect();
    config["label2id"] = labels.into_iter().zip(0..).collect();
    config
}

pub struct Exported {
    architecture: Architecture,
    tokenizer: Tokenizer,
    tensors: Tensors,
    outputs: OutputSchema,
}

impl Exported {
    pub fn load(folder: &Path, settings: &Params, outputs: &OutputSchema) -> Result<Self> {
        let load = || {
            let pretrained = Pretrained::open(folder)?;
            let tokenizer =
                pretrained.tokenizer(Settings::read(Bounds::of(&pretrained.architecture), settings)?.max_length)?;
            let tensors = pretrained.tensors(outputs.width())?;
            anyhow::Ok(Self { architecture: pretrained.architecture, tokenizer, tensors, outputs: outputs.clone() })
        };
        load().with_context(|| format!("cannot load {}", folder.display()))
    }

    /// The outputs as they were in training.
    pub fn predict(&self, texts: &[String]) -> Result<Tensor> {
        let predict = |texts| encoder::predict(&self.architecture, &self.tensors, texts);
        let texts = self.tokenizer.encode(texts)?;
        let outputs = Tensor::cat(&texts.chunks(MEASURING_BATCH).map(predict).collect::<Result<Vec<_>, _>>()?, 0)?;
        Ok(match self.outputs {
            OutputSchema::Classes(_) => outputs,
            OutputSchema::Number(scale) => ((outputs - scale.mean)? / scale.deviation)?,
        })
    }
}
