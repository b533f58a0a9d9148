//! Dropout (Srivastava and others, 2014).

use candle_core::{Result, Tensor};

use crate::random::Generator;

/// Zeroes a share `rate` of the values, and scales the rest so that the mean stays the same.
///
/// A GPU takes one number from the generator and draws the mask by itself, so that none is uploaded.
pub fn dropout(values: &Tensor, rate: f32, generator: &mut Generator) -> Result<Tensor> {
    if rate == 0.0 {
        return Ok(values.clone());
    }
    #[cfg(feature = "cuda")]
    if values.device().is_cuda() {
        return super::cuda::dropout(values, rate, generator.bits());
    }
    let mask = mask(rate, generator).take(values.elem_count()).collect();
    values * Tensor::from_vec(mask, values.shape(), values.device())?.to_dtype(values.dtype())?
}

/// What one value after another is multiplied by.
pub(super) fn mask(rate: f32, generator: &mut Generator) -> impl Iterator<Item = f32> {
    let scale = 1.0 / (1.0 - rate);
    // A product, because a branch on a random draw would be mispredicted.
    std::iter::repeat_with(move || f32::from(generator.unit() >= rate) * scale)
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device};

    use super::*;
    use crate::nn::gradient_check::{assert_gradients, variable};

    #[test]
    fn dropout_zeroes_its_share_and_keeps_the_mean() {
        let ones = Tensor::ones(10_000, DType::F32, &Device::Cpu).unwrap();
        let values: Vec<f32> = dropout(&ones, 0.25, &mut Generator::new(1)).unwrap().to_vec1().unwrap();
        assert!((2_350..2_650).contains(&values.iter().filter(|value| **value == 0.0).count()));
        assert!((values.iter().sum::<f32>() - 10_000.0).abs() < 200.0);
    }

    #[test]
    fn dropout_has_the_gradient_of_finite_differences() {
        let values = variable((4, 3), 1);
        assert_gradients(&[&values], || dropout(&values, 0.5, &mut Generator::new(2))?.sqr()?.mean_all());
    }
}
