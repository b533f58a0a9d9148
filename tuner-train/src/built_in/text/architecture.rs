//! What `config.json` says of an encoder, and the tensors that follow from it.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use tuner_core::hint;

use super::family::{FAMILIES, Family};

const MOST_LAYERS: usize = 1_000;

#[derive(Debug, Clone)]
pub struct Architecture {
    pub family: &'static Family,
    /// That of Transformers for sequence classification.
    pub class: String,
    pub config: Config,
}

/// DistilBERT has other keys for the same numbers.
#[derive(Debug, Clone, Deserialize)]
pub struct Config {
    pub model_type: String,
    pub vocab_size: usize,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    type_vocab_size: Option<usize>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<u32>,
    position_embedding_type: Option<String>,
    is_decoder: Option<bool>,
}

/// One of a model's tensors.
#[derive(Debug)]
pub struct Part {
    pub name: String,
    /// As Transformers stores it.
    pub dims: Vec<usize>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Embeddings,
    Layer(usize),
    Pooler,
    Classifier,
}

impl Part {
    /// Whether it is the matrix of a dense layer, which Transformers stores by output, and the encoder by input.
    pub fn is_matrix(&self) -> bool {
        self.dims.len() == 2 && self.place != Place::Embeddings
    }
}

impl Architecture {
    pub fn new(json: &serde_json::Value) -> Result<Self> {
        let types = || FAMILIES.iter().flat_map(|family| family.types.iter().map(move |names| (family, names)));
        let Some((family, (_, class))) = types().find(|(_, (name, _))| json["model_type"] == *name) else {
            let known = hint::list(types().map(|(_, (name, _))| name));
            bail!("its `model_type` is {}, and those that can be fine-tuned are {known}", json["model_type"]);
        };
        let architecture =
            Self { family, class: format!("{class}ForSequenceClassification"), config: Config::deserialize(json)? };
        architecture.check().map(|()| architecture)
    }

    fn check(&self) -> Result<()> {
        let Config { hidden_size, num_attention_heads: heads, num_hidden_layers: layers, hidden_act, .. } =
            &self.config;
        ensure!(hidden_act == "gelu", "expected the activation `gelu`, found `{hidden_act}`");
        ensure!(self.config.is_decoder != Some(true), "expected an encoder, found a decoder");
        let positions = self.config.position_embedding_type.as_deref().unwrap_or("absolute");
        ensure!(positions == "absolute", "expected absolute positions, found `{positions}`");
        ensure!((1..=MOST_LAYERS).contains(layers), "expected 1 to {MOST_LAYERS} layers, found {layers}");
        ensure!(
            *hidden_size > 0 && hidden_size.is_multiple_of(*heads),
            "{heads} heads cannot share a width of {hidden_size}"
        );
        ensure!(self.config.intermediate_size > 0, "its `intermediate_size` is 0");
        Ok(())
    }

    pub fn epsilon(&self) -> f32 {
        self.config.layer_norm_eps.unwrap_or(1e-12)
    }

    pub fn first_position(&self) -> u32 {
        if self.family.skips_positions { self.config.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 }
    }

    /// The most tokens of a text.
    pub fn longest(&self) -> usize {
        self.config.max_position_embeddings.saturating_sub(self.first_position() as usize)
    }

    /// All the tensors of a model with so many outputs, from the bottom up.
    pub fn parts(&self, outputs: usize) -> Vec<Part> {
        let (Self { family, config, .. }, width) = (self, self.config.hidden_size);
        let (names, inner, mut parts) = (&family.layer, config.intermediate_size, Vec::new());
        let tables = [
            (Some(family.words()), config.vocab_size),
            (Some(family.positions()), config.max_position_embeddings),
            (family.token_types(), config.type_vocab_size.unwrap_or(2)),
        ];
        for (name, rows) in tables {
            parts.extend(name.map(|name| Part { name, dims: vec![rows, width], place: Place::Embeddings }));
        }
        let mut add = |name: &str, dims: &[usize], place| {
            parts.push(Part { name: format!("{name}.weight"), dims: dims.to_vec(), place });
            parts.push(Part { name: format!("{name}.bias"), dims: dims[..1].to_vec(), place });
        };
        add(&family.embedding("LayerNorm"), &[width], Place::Embeddings);
        for layer in 0..config.num_hidden_layers {
            let mut add = |name, dims: &[usize]| add(&family.in_layer(layer, name), dims, Place::Layer(layer));
            names.projections.into_iter().chain([names.attention_output]).for_each(|name| add(name, &[width, width]));
            add(names.attention_norm, &[width]);
            add(names.widening, &[inner, width]);
            add(names.narrowing, &[width, inner]);
            add(names.output_norm, &[width]);
        }
        add(family.pooler, &[width, width], Place::Pooler);
        add(family.classifier, &[outputs, width], Place::Classifier);
        parts
    }
}
