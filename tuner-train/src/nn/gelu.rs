//! The Gaussian error linear unit (Hendrycks and Gimpel, 2016), in its exact form.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use candle_core::{Result, Tensor};

use super::fused::{Fused, Node};
use super::vector::{exp_of_negative, for_each_widely, in_chunks, polynomial};

pub fn gelu(values: &Tensor) -> Result<Tensor> {
    if values.device().is_cpu() { values.contiguous()?.apply_op1(Node(Gelu)) } else { values.gelu_erf() }
}

struct Gelu;

impl Fused<1> for Gelu {
    fn forward(&self, [values]: [&[f32]; 1]) -> Vec<f32> {
        let mut outputs = values.to_vec();
        in_chunks(&mut outputs, |_, chunk| for_each_widely(chunk.iter_mut(), |x| *x *= normal(*x).0));
        outputs
    }

    fn backward(&self, [values]: [&[f32]; 1], gradient: &[f32]) -> [Vec<f32>; 1] {
        let mut of_values = gradient.to_vec();
        in_chunks(&mut of_values, |start, chunk| {
            for_each_widely(chunk.iter_mut().zip(&values[start..]), |(gradient, &x)| {
                let (below, density) = normal(x);
                *gradient *= below + x * density;
            });
        });
        [of_values]
    }
}

/// The standard normal distribution and its density, by formula 7.1.26 of Abramowitz and Stegun.
#[inline]
fn normal(x: f32) -> (f32, f32) {
    let (bell, t) = (exp_of_negative(-0.5 * x * x), 1.0 / (1.0 + 0.327_591_1 * FRAC_1_SQRT_2 * x.abs()));
    let tail = 0.5 * bell * t * polynomial([0.254_829_6, -0.284_496_72, 1.421_413_8, -1.453_152_1, 1.061_405_4], t);
    (if x < 0.0 { tail } else { 1.0 - tail }, 0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI * bell)
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    use super::*;
    use crate::nn::gradient_check::assert_alike;

    #[test]
    fn the_fused_unit_gives_the_values_and_gradients_of_the_plain_one() {
        let values = Var::from_tensor(&Tensor::arange_step(-9_f32, 9.0, 5e-5, &Device::Cpu).unwrap()).unwrap();
        assert_alike(&[&values], || gelu(&values), || values.gelu_erf());
    }
}
