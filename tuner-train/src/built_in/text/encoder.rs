//! From the tokens of some texts to their outputs (Devlin and others, 2019).
//!
//! The texts lie end to end, a row for each token, so no work is spent on padding.

use std::collections::HashMap;
use std::ops::Range;

use candle_core::{Context as _, Result, Tensor};

use super::architecture::Architecture;
use crate::Generator;
use crate::nn::{self, Attention, Dense};

/// A model's tensors by name.
pub type Tensors = HashMap<String, Tensor>;

/// The outputs, without dropout.
pub fn predict(architecture: &Architecture, tensors: &Tensors, texts: &[Vec<u32>]) -> Result<Tensor> {
    Pass { architecture, tensors, dropout: 0.0, generator: &mut Generator::new(0) }.outputs(texts)
}

/// One pass through the encoder.
pub struct Pass<'a> {
    pub architecture: &'a Architecture,
    pub tensors: &'a Tensors,
    pub dropout: f32,
    pub generator: &'a mut Generator,
}

impl Pass<'_> {
    /// A row for each text. Every text has a token.
    pub fn outputs(mut self, texts: &[impl AsRef<[u32]>]) -> Result<Tensor> {
        let (family, layers) = (self.architecture.family, self.architecture.config.num_hidden_layers);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for text in texts {
            let start = spans.last().map_or(0, |span| span.end);
            spans.push(start..start + text.as_ref().len());
        }
        let mut tokens = self.embed(texts)?;
        for layer in 0..layers - 1 {
            tokens =
                self.layer(layer, &tokens, &tokens, spans.iter().map(|span| [span.clone(), span.clone()]).collect())?;
        }
        // Only the first token of each text goes on from the last layer, so the others need not pass it.
        let firsts = select(&tokens, spans.iter().map(|span| span.start as u32))?;
        let sequences = spans.into_iter().enumerate().map(|(text, span)| [text..text + 1, span]).collect();
        let firsts = self.layer(layers - 1, &firsts, &tokens, sequences)?;
        let pooled = self.dense(family.pooler, &firsts)?;
        let pooled = self.drop_out(&if family.pools_with_relu { pooled.relu()? } else { pooled.tanh()? })?;
        self.dense(family.classifier, &pooled)
    }

    fn embed(&mut self, texts: &[impl AsRef<[u32]>]) -> Result<Tensor> {
        let (family, first) = (self.architecture.family, self.architecture.first_position());
        let tokens = || texts.iter().flat_map(|text| text.as_ref().iter().zip(first..));
        let words = select(self.tensor(&family.words())?, tokens().map(|(word, _)| *word))?;
        let mut sum = (words + select(self.tensor(&family.positions())?, tokens().map(|(_, position)| position))?)?;
        if let Some(types) = family.token_types() {
            sum = (sum + select(self.tensor(&types)?, tokens().map(|_| 0))?)?;
        }
        self.drop_out(&self.norm(&family.embedding("LayerNorm"), &sum)?)
    }

    /// What a layer makes of the `asking` tokens, which attend to those of their texts among `all`.
    fn layer(
        &mut self,
        layer: usize,
        asking: &Tensor,
        all: &Tensor,
        sequences: Vec<[Range<usize>; 2]>,
    ) -> Result<Tensor> {
        let (family, heads) = (self.architecture.family, self.architecture.config.num_attention_heads);
        let (names, name) = (&family.layer, |part| family.in_layer(layer, part));
        let [query, key, value] = names.projections.map(name);
        let projected = [self.dense(&query, asking)?, self.dense(&key, all)?, self.dense(&value, all)?];
        let attended = Attention { heads, sequences, dropout: self.dropout }.forward(&projected, self.generator)?;
        let attended = self.drop_out(&self.dense(&name(names.attention_output), &attended)?)?;
        let attended = self.norm(&name(names.attention_norm), &(attended + asking)?)?;
        let widened = nn::gelu(&self.dense(&name(names.widening), &attended)?)?;
        let narrowed = self.drop_out(&self.dense(&name(names.narrowing), &widened)?)?;
        self.norm(&name(names.output_norm), &(narrowed + attended)?)
    }

    fn dense(&self, name: &str, inputs: &Tensor) -> Result<Tensor> {
        let (weight, bias) = self.weight_and_bias(name)?;
        Dense::linear(weight.clone(), bias.clone()).forward(inputs)
    }

    fn norm(&self, name: &str, rows: &Tensor) -> Result<Tensor> {
        let (scale, shift) = self.weight_and_bias(name)?;
        nn::layer_norm(rows, scale, shift, self.architecture.epsilon())
    }

    fn drop_out(&mut self, values: &Tensor) -> Result<Tensor> {
        nn::dropout(values, self.dropout, self.generator)
    }

    fn weight_and_bias(&self, name: &str) -> Result<(&Tensor, &Tensor)> {
        Ok((self.tensor(&format!("{name}.weight"))?, self.tensor(&format!("{name}.bias"))?))
    }

    fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.tensors.get(name).with_context(|| format!("the model has no `{name}`"))
    }
}

fn select(table: &Tensor, rows: impl Iterator<Item = u32>) -> Result<Tensor> {
    table.index_select(&Tensor::from_iter(rows, table.device())?, 0)
}
