//! `model.json`, which says what an exported model is and how it reads a file.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use tuner_core::Params;

use crate::data::Schema;

pub const MANIFEST: &str = "model.json";
pub const WEIGHTS: &str = "model.safetensors";
/// Raised whenever an older reader would misread the files. A model gets the lowest that describes it.
const FORMAT: u64 = 2;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    pub model: String,
    pub settings: Params,
    pub data: Schema,
}

impl Manifest {
    pub fn new(model: &str, settings: Params, data: Schema) -> Self {
        let format = if data.suits_first_release() { 1 } else { FORMAT };
        Self { format, model: model.to_owned(), settings, data }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        Ok(fs::write(folder.join(MANIFEST), serde_json::to_string_pretty(self)? + "\n")?)
    }

    pub fn read(file: &Path) -> Result<Self> {
        // The format comes first, since it says what the rest means.
        let json: serde_json::Value = serde_json::from_slice(&fs::read(file)?)?;
        match json.get("format").and_then(serde_json::Value::as_u64) {
            Some(1..=FORMAT) => {}
            Some(other) => bail!("expected format 1 to {FORMAT}, found {other}; use the version that exported it"),
            None => bail!("it names no `format`, so no built-in model wrote it"),
        }
        let manifest: Self = serde_json::from_value(json)?;
        manifest.data.check().map_err(anyhow::Error::msg)?;
        Ok(manifest)
    }
}
