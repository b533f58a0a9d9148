//! The parts that networks are built and trained with.
//!
//! What is hot has two versions: a fused one for the CPU, and one in plain tensor operations, which
//! the GPU uses and against which a test checks the first.

mod convolution;
mod dense;
#[cfg(test)]
pub mod gradient_check;
mod optimizer;
mod tensors;

use candle_core::{Result, Tensor};

pub use self::convolution::{Convolution, pooled};
pub use self::dense::{Activation, Dense};
pub use self::optimizer::{Optimizer, Rule, Tuning};
pub use self::tensors::Source;
use crate::random::Generator;

/// Zeroes a share `rate` of the values, and scales the rest so that the mean stays the same.
///
/// A GPU draws from its own generator, which is seeded before each step, so that no mask is uploaded.
pub fn dropout(values: &Tensor, rate: f32, generator: &mut Generator) -> Result<Tensor> {
    if rate == 0.0 {
        return Ok(values.clone());
    }
    let scale = 1.0 / (1.0 - rate);
    if values.device().is_cuda() {
        let draws = Tensor::rand(0_f32, 1.0, values.shape(), values.device())?;
        return values * (draws.ge(rate)?.to_dtype(values.dtype())? * f64::from(scale))?;
    }
    // A product, because a branch on a random draw would be mispredicted.
    let mask = (0..values.elem_count()).map(|_| f32::from(generator.unit() >= rate) * scale).collect();
    values * Tensor::from_vec(mask, values.shape(), values.device())?.to_dtype(values.dtype())?
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device};

    use super::gradient_check::{assert_gradients, variable};
    use super::*;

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
