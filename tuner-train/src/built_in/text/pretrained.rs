//! A model's folder, as Transformers saves it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use serde_json::Value as Json;

use super::architecture::{Architecture, Part, Place};
use super::encoder::Tensors;
use super::tokens::Tokenizer;
use crate::built_in::manifest::WEIGHTS;
use crate::{Generator, tensor_file};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// The files that `train.pretrained` stands for, and whether each is needed.
pub const PRETRAINED_FILES: [(&str, bool); 4] =
    [(CONFIG, true), (TOKENIZER, true), (TOKENIZER_CONFIG, false), (WEIGHTS, true)];

/// That of Transformers for a new layer.
const INITIAL_DEVIATION: f32 = 0.02;

pub struct Pretrained {
    pub folder: PathBuf,
    pub config: Json,
    pub architecture: Architecture,
}

impl Pretrained {
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "there is no folder {} here; `tuner create` sends a model to every worker",
            folder.display()
        );
        for (file, _) in PRETRAINED_FILES.into_iter().filter(|(_, is_needed)| *is_needed) {
            ensure!(
                folder.join(file).is_file(),
                "it has no {file}; load the model and its tokenizer in Transformers, and write both to one folder with `save_pretrained`"
            );
        }
        let mut opening = Vec::new();
        File::open(folder.join(WEIGHTS)).and_then(|file| file.take(64).read_to_end(&mut opening)).context(WEIGHTS)?;
        ensure!(
            !opening.starts_with(b"version https://git-lfs"),
            "{WEIGHTS} is only a Git LFS pointer; run `git lfs pull`"
        );
        let config = read_json(&folder.join(CONFIG)).context(CONFIG)?;
        let architecture = Architecture::new(&config).context(CONFIG)?;
        Ok(Self { folder: folder.to_owned(), config, architecture })
    }

    pub fn tokenizer(&self, max_length: usize) -> Result<Tokenizer> {
        Tokenizer::load(&self.folder.join(TOKENIZER), max_length, self.architecture.config.vocab_size)
            .context(TOKENIZER)
    }

    /// The tensors of a model that has been fine-tuned.
    pub fn tensors(&self, outputs: usize) -> Result<Tensors> {
        self.read_tensors(outputs, |part, saved| saved()?.with_context(|| format!("it has no tensor `{}`", part.name)))
    }

    /// The encoder's tensors, under a new classifier. The pooler is new too if the file has none.
    pub fn tensors_with_new_head(&self, outputs: usize, generator: &mut Generator) -> Result<Tensors> {
        self.read_tensors(outputs, |part, saved| {
            match (part.place, if part.place == Place::Classifier { None } else { saved()? }) {
                (_, Some(tensor)) => Ok(tensor),
                (Place::Embeddings | Place::Layer(_), None) => bail!("it has no tensor `{}`", part.name),
                (_, None) if part.is_matrix() => {
                    Ok(generator.normal(INITIAL_DEVIATION, &part.dims[..], &Device::Cpu)?)
                }
                (_, None) => Ok(Tensor::zeros(&part.dims[..], DType::F32, &Device::Cpu)?),
            }
        })
    }

    /// `choose` is given each part, and a way to read it from the file.
    fn read_tensors(
        &self,
        outputs: usize,
        mut choose: impl FnMut(&Part, &mut dyn FnMut() -> Result<Option<Tensor>>) -> Result<Tensor>,
    ) -> Result<Tensors> {
        tensor_file::read(&self.folder.join(WEIGHTS), |file| {
            let read = |part: Part| {
                let tensor = choose(&part, &mut || file.take_floats(&self.spellings(&part.name), &part.dims))?;
                Ok((part.name.clone(), if part.is_matrix() { tensor.t()?.force_contiguous()? } else { tensor }))
            };
            self.architecture.parts(outputs).into_iter().map(read).collect()
        })
    }

    /// A file may hold the bare encoder, and the first BERT models call a norm's tensors `gamma` and `beta`.
    fn spellings(&self, name: &str) -> Vec<String> {
        let old = |name: &str| {
            name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        };
        let names = [name].into_iter().chain(name.strip_prefix(self.architecture.family.base));
        names.flat_map(|name| [name.to_owned(), old(name)]).collect()
    }
}

/// A file with one object.
pub fn read_json(file: &Path) -> Result<Json> {
    let text = fs::read_to_string(file)?;
    Ok(Json::Object(serde_json::from_str(text.trim_start_matches('\u{feff}'))?))
}
