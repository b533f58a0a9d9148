//! What fine-tuning changes in a pretrained model, which is all that a checkpoint holds.

use candle_core::{DType, Device, Result, Tensor};

use super::architecture::{Architecture, Place};
use super::encoder::Tensors;
use super::settings::Settings;
use crate::{Generator, Weights};

pub struct Adaptation {
    /// Variables where they are trained. The table of words has only the rows of `words`.
    tensors: Tensors,
    words: Words,
    adapters: Vec<Adapter>,
}

/// Most of a vocabulary never occurs in the training texts. Those rows have no gradient, and stay as they are.
struct Words {
    name: String,
    pretrained: Tensor,
    /// The ids that occur.
    rows: Tensor,
}

/// LoRA (Hu and others, 2022): a frozen matrix, to which `scale × down × up` is added.
struct Adapter {
    matrix: String,
    down: Tensor,
    up: Tensor,
    scale: f64,
}

impl Adaptation {
    /// Starts as the pretrained model, and gives the variables. A token is then known by its place in `words`.
    pub fn new(
        architecture: &Architecture,
        mut tensors: Tensors,
        words: &[u32],
        settings: &Settings,
        generator: &mut Generator,
        device: &Device,
    ) -> Result<(Self, Weights)> {
        let (family, Settings { frozen_layers, lora_rank: rank, .. }) = (architecture.family, *settings);
        for tensor in tensors.values_mut() {
            *tensor = tensor.to_device(device)?;
        }
        let words = Words {
            pretrained: tensors[&family.words()].clone(),
            name: family.words(),
            rows: Tensor::new(words, device)?,
        };
        tensors.insert(words.name.clone(), words.pretrained.index_select(&words.rows, 0)?);

        let mut weights = Weights::new();
        let is_trained = |place| match place {
            Place::Embeddings => rank == 0 && frozen_layers == 0,
            Place::Layer(layer) => rank == 0 && layer >= frozen_layers,
            Place::Pooler | Place::Classifier => true,
        };
        for part in architecture.parts(0).into_iter().filter(|part| is_trained(part.place)) {
            let variable = weights.add(&part.name, tensors[&part.name].clone())?;
            tensors.insert(part.name, variable);
        }

        let ([query, _, value], width, mut adapters) =
            (family.layer.projections, architecture.config.hidden_size, Vec::new());
        for layer in (frozen_layers..architecture.config.num_hidden_layers).filter(|_| rank > 0) {
            for name in [query, value].map(|part| family.in_layer(layer, part)) {
                let down = generator.uniform((width as f32).sqrt().recip(), (width, rank), device)?;
                adapters.push(Adapter {
                    matrix: format!("{name}.weight"),
                    down: weights.add(format!("{name}.lora_down"), down)?,
                    up: weights.add(format!("{name}.lora_up"), Tensor::zeros((rank, width), DType::F32, device)?)?,
                    scale: settings.lora_alpha() / rank as f64,
                });
            }
        }
        Ok((Self { tensors, words, adapters }, weights))
    }

    /// The model's tensors, through which gradients reach the variables.
    pub fn for_training(&self) -> Result<Tensors> {
        let mut tensors = self.tensors.clone();
        for Adapter { matrix, down, up, scale } in &self.adapters {
            tensors.insert(matrix.clone(), (&self.tensors[matrix] + (down * *scale)?.matmul(up)?)?);
        }
        Ok(tensors)
    }

    /// The tensors of an ordinary model, with its whole vocabulary, that computes the same.
    pub fn merged(&self) -> Result<Tensors> {
        let mut tensors: Tensors = self.for_training()?.into_iter().map(|(name, it)| (name, it.detach())).collect();
        let (Words { name, pretrained, rows }, trained) = (&self.words, self.tensors[&self.words.name].detach());
        let places = rows.unsqueeze(1)?.broadcast_as(trained.shape())?.contiguous()?;
        tensors.insert(name.clone(), pretrained.scatter(&places, &trained, 0)?);
        Ok(tensors)
    }
}
