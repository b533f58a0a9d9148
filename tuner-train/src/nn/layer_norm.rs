//! Layer normalisation (Ba, Kiros and Hinton, 2016). candle's own passes no gradient on.

use candle_core::{Result, Tensor};

use super::fused::{Fused, Node};
use super::vector::{sum, sum_pairs};

/// Brings each row to a mean of 0 and a variance of 1, and then scales and shifts each column.
pub fn layer_norm(rows: &Tensor, scale: &Tensor, shift: &Tensor, epsilon: f32) -> Result<Tensor> {
    if rows.device().is_cpu() {
        rows.contiguous()?.apply_op3(scale, shift, Node(LayerNorm { epsilon }))
    } else {
        candle_nn::ops::layer_norm_slow(rows, scale, shift, epsilon)
    }
}

struct LayerNorm {
    epsilon: f32,
}

impl LayerNorm {
    /// Normalises a row, and gives what it was multiplied by.
    fn normalise(&self, row: &mut [f32]) -> f32 {
        let width = row.len() as f32;
        let mean = sum(row, |value| value) / width;
        let factor = (sum(row, |value| (value - mean) * (value - mean)) / width + self.epsilon).sqrt().recip();
        row.iter_mut().for_each(|value| *value = (*value - mean) * factor);
        factor
    }
}

impl Fused<3> for LayerNorm {
    fn forward(&self, [rows, scale, shift]: [&[f32]; 3]) -> Vec<f32> {
        let mut outputs = rows.to_vec();
        for row in outputs.chunks_exact_mut(scale.len()) {
            self.normalise(row);
            row.iter_mut().zip(scale).zip(shift).for_each(|((value, scale), shift)| *value = *value * scale + shift);
        }
        outputs
    }

    fn backward(&self, [rows, scale, _]: [&[f32]; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let (width, mut of_rows) = (scale.len(), rows.to_vec());
        let [mut of_scale, mut of_shift, mut scaled] = [(); 3].map(|()| vec![0.0; width]);
        for (row, gradient) in of_rows.chunks_exact_mut(width).zip(gradient.chunks_exact(width)) {
            let factor = self.normalise(row);
            for column in 0..width {
                of_scale[column] += gradient[column] * row[column];
                of_shift[column] += gradient[column];
                scaled[column] = gradient[column] * scale[column];
            }
            let mean = sum(&scaled, |value| value) / width as f32;
            let along = sum_pairs(&scaled, row, |a, b| a * b) / width as f32;
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value = factor * (scaled - mean - *value * along));
        }
        [of_rows, of_scale, of_shift]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::gradient_check::{assert_alike, variable};

    #[test]
    fn the_fused_norm_gives_the_values_and_gradients_of_the_plain_one() {
        let [rows, scale, shift] = &[variable((5, 37), 1), variable(37, 2), variable(37, 3)];
        let plain = || candle_nn::ops::layer_norm_slow(rows, scale, shift, 1e-5);
        assert_alike(&[rows, scale, shift], || layer_norm(rows, scale, shift, 1e-5), plain);
    }
}
