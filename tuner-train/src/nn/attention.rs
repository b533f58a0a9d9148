//! Attention with several heads (Vaswani and others, 2017), over sequences that lie end to end without padding.

use std::ops::Range;

use candle_core::{D, Result, Tensor};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::dropout::{dropout, mask};
use super::fused::{Fused, Node};
use super::vector::{exp_of_negative, for_each_widely, greatest, sum, sum_pairs};
use crate::random::Generator;

#[derive(Debug, Clone)]
pub struct Attention {
    pub heads: usize,
    /// For each sequence in turn, its rows among the queries, and among the keys and values. Neither is empty.
    pub sequences: Vec<[Range<usize>; 2]>,
    pub dropout: f32,
}

impl Attention {
    /// A row for each query. All three have the same width, of which each head takes an equal part.
    pub fn forward(self, [queries, keys, values]: &[Tensor; 3], generator: &mut Generator) -> Result<Tensor> {
        if !queries.device().is_cpu() {
            return self.plain([queries, keys, values], generator);
        }
        let fused = Heads { attention: self, width: queries.dim(1)?, seed: generator.bits() };
        queries.apply_op3(keys, values, Node(fused))
    }

    /// Pads the sequences, so that all of them go through one product.
    fn plain(&self, [queries, keys, values]: [&Tensor; 3], generator: &mut Generator) -> Result<Tensor> {
        let (count, width, device) = (self.sequences.len(), queries.dim(1)?, queries.device());
        let longest = [0, 1].map(|side| self.sequences.iter().map(|rows| rows[side].len()).max().unwrap_or(0));
        let places = |side: usize| {
            self.sequences.iter().flat_map(move |rows| (0..longest[side]).map(move |at| (&rows[side], at)))
        };
        let padded = |tensor: &Tensor, side: usize| {
            let rows = places(side).map(|(rows, at)| (rows.start + at.min(rows.len() - 1)) as u32);
            let padded = tensor.index_select(&Tensor::from_iter(rows, device)?, 0)?;
            padded.reshape((count, longest[side], self.heads, ()))?.transpose(1, 2)?.contiguous()
        };
        let hidden = places(1).map(|(rows, at)| if at < rows.len() { 0.0 } else { -1e30_f32 });
        let hidden = Tensor::from_iter(hidden, device)?.reshape((count, 1, 1, longest[1]))?;
        let scores = (padded(queries, 0)?.matmul(&padded(keys, 1)?.t()?)? / ((width / self.heads) as f64).sqrt())?;
        let scores = scores.broadcast_add(&hidden)?;
        let powers = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
        let weights = dropout(&powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)?, self.dropout, generator)?;
        let outputs = weights.matmul(&padded(values, 1)?)?.transpose(1, 2)?.contiguous()?.reshape(((), width))?;
        let real = places(0).zip(0_u32..).filter(|((rows, at), _)| *at < rows.len()).map(|(_, row)| row);
        outputs.index_select(&Tensor::from_iter(real, device)?, 0)
    }
}

/// Keeps no weights for the gradient. It works them out again, and draws the same dropout from `seed`.
struct Heads {
    attention: Attention,
    width: usize,
    seed: u64,
}

/// One sequence's queries, keys and values, and the draws for its dropout.
struct Sequence<'a> {
    inputs: [&'a [f32]; 3],
    generator: Generator,
}

/// One head of one sequence.
struct Head {
    queries: usize,
    keys: usize,
    columns: Range<usize>,
    width: usize,
}

impl Heads {
    /// Works on each sequence, and on its rows among the outputs, on all threads.
    fn each<T: Send>(&self, inputs: [&[f32]; 3], work: impl Fn(Sequence<'_>, Range<usize>) -> T + Sync) -> Vec<T> {
        let on_one = |(index, rows): (usize, &[Range<usize>; 2])| {
            let [queries, keys] = rows.clone().map(|rows| rows.start * self.width..rows.end * self.width);
            let inputs = [&inputs[0][queries.clone()], &inputs[1][keys.clone()], &inputs[2][keys]];
            work(Sequence { inputs, generator: Generator::new(self.seed.wrapping_add(index as u64)) }, queries)
        };
        self.attention.sequences.par_iter().enumerate().map(on_one).collect()
    }

    fn heads(&self, [queries, keys, _]: [&[f32]; 3]) -> impl Iterator<Item = Head> + use<> {
        let (width, size) = (self.width, self.width / self.attention.heads);
        let [queries, keys] = [queries, keys].map(|values| values.len() / width);
        (0..width).step_by(size).map(move |start| Head { queries, keys, columns: start..start + size, width })
    }

    fn outputs(&self, Sequence { inputs, mut generator }: Sequence<'_>) -> Vec<f32> {
        let ([queries, keys, values], mut outputs) = (inputs, vec![0.0; inputs[0].len()]);
        for head in self.heads(inputs) {
            let mut weights = head.weights(queries, keys);
            multiply(&mut weights, mask(self.attention.dropout, &mut generator));
            product(head.part_mut(&mut outputs), head.grid(&weights), head.part(values), 1.0);
        }
        outputs
    }

    fn gradients(&self, Sequence { inputs, mut generator }: Sequence<'_>, gradient: &[f32]) -> [Vec<f32>; 3] {
        let [queries, keys, values] = inputs;
        let [mut of_queries, mut of_keys, mut of_values] = inputs.map(|input| vec![0.0; input.len()]);
        for head in self.heads(inputs) {
            let (weights, gradient) = (head.weights(queries, keys), head.part(gradient));
            let mut kept = Vec::from_iter(mask(self.attention.dropout, &mut generator).take(weights.len()));
            let mut of_scores = head.products(gradient, head.part(values), 1.0);
            multiply(&mut of_scores, kept.iter().copied());
            for (row, weights) in of_scores.chunks_exact_mut(head.keys).zip(weights.chunks_exact(head.keys)) {
                let mean = sum_pairs(row, weights, |a, b| a * b);
                row.iter_mut().zip(weights).for_each(|(value, weight)| *value = weight * (*value - mean));
            }
            multiply(&mut kept, weights.into_iter());
            let (of_scores, scale) = (head.grid(&of_scores), head.scale());
            product(head.part_mut(&mut of_values), head.grid(&kept).transpose(), gradient, 1.0);
            product(head.part_mut(&mut of_queries), of_scores, head.part(keys), scale);
            product(head.part_mut(&mut of_keys), of_scores.transpose(), head.part(queries), scale);
        }
        [of_queries, of_keys, of_values]
    }
}

impl Fused<3> for Heads {
    fn forward(&self, inputs: [&[f32]; 3]) -> Vec<f32> {
        self.each(inputs, |sequence, _| self.outputs(sequence)).concat()
    }

    fn backward(&self, inputs: [&[f32]; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let all = self.each(inputs, |sequence, own| self.gradients(sequence, &gradient[own]));
        [0, 1, 2].map(|input| Vec::from_iter(all.iter().map(|gradients| &gradients[input][..])).concat())
    }
}

impl Head {
    fn scale(&self) -> f32 {
        (self.columns.len() as f32).sqrt().recip()
    }

    /// This head's columns of some rows.
    fn part<'a>(&self, rows: &'a [f32]) -> MatRef<'a, f32> {
        let rows = MatRef::from_row_major_slice(rows, rows.len() / self.width, self.width);
        rows.subcols(self.columns.start, self.columns.len())
    }

    fn part_mut<'a>(&self, rows: &'a mut [f32]) -> MatMut<'a, f32> {
        let rows = MatMut::from_row_major_slice_mut(rows, rows.len() / self.width, self.width);
        rows.subcols_mut(self.columns.start, self.columns.len())
    }

    /// A number for each query and key.
    fn grid<'a>(&self, numbers: &'a [f32]) -> MatRef<'a, f32> {
        MatRef::from_row_major_slice(numbers, self.queries, self.keys)
    }

    /// The [grid](Self::grid) of the products of two parts' rows.
    fn products(&self, by_query: MatRef<'_, f32>, by_key: MatRef<'_, f32>, factor: f32) -> Vec<f32> {
        let mut numbers = vec![0.0; self.queries * self.keys];
        product(
            MatMut::from_row_major_slice_mut(&mut numbers, self.queries, self.keys),
            by_query,
            by_key.transpose(),
            factor,
        );
        numbers
    }

    /// How much each query attends to each key.
    fn weights(&self, queries: &[f32], keys: &[f32]) -> Vec<f32> {
        let mut weights = self.products(self.part(queries), self.part(keys), self.scale());
        for row in weights.chunks_exact_mut(self.keys) {
            let most = greatest(row);
            for_each_widely(row.iter_mut(), |score| *score = exp_of_negative(*score - most));
            let share = sum(row, |power| power).recip();
            row.iter_mut().for_each(|power| *power *= share);
        }
        weights
    }
}

fn product(target: MatMut<'_, f32>, left: MatRef<'_, f32>, right: MatRef<'_, f32>, factor: f32) {
    matmul(target, Accum::Replace, left, right, factor, Par::Seq);
}

fn multiply(values: &mut [f32], factors: impl Iterator<Item = f32>) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;
    use crate::nn::gradient_check::{assert_alike, assert_gradients, variable};

    /// Every token asks, or only the first of each sequence.
    fn cases(dropout: f32) -> [(Attention, [Var; 3]); 2] {
        [([0..3, 3..4, 4..9], 9), ([0..1, 1..2, 2..3], 3)].map(|(queries, count)| {
            let sequences = queries.into_iter().zip([0..3, 3..4, 4..9]).map(Into::into).collect();
            (
                Attention { heads: 2, sequences, dropout },
                [variable((count, 6), 1), variable((9, 6), 2), variable((9, 6), 3)],
            )
        })
    }

    fn fused(attention: &Attention, inputs: &[Var; 3]) -> Result<Tensor> {
        attention.clone().forward(&inputs.each_ref().map(|input| input.as_tensor().clone()), &mut Generator::new(1))
    }

    #[test]
    fn the_fused_attention_gives_the_values_and_gradients_of_the_plain_one() {
        for (attention, inputs) in cases(0.0) {
            let plain = || attention.plain(inputs.each_ref().map(Var::as_tensor), &mut Generator::new(1));
            assert_alike(&inputs.each_ref(), || fused(&attention, &inputs), plain);
        }
    }

    #[test]
    fn under_dropout_it_has_the_gradient_of_finite_differences() {
        for (attention, inputs) in cases(0.3) {
            assert_gradients(&inputs.each_ref(), || fused(&attention, &inputs)?.sqr()?.sum_all());
        }
    }
}
