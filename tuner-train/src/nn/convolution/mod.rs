//! A convolution with its bias, ReLU and max pooling, on images whose channels come last.
//!
//! candle's own convolution is slow on the CPU, and its pooling has a wrong gradient. Here, each
//! patch of an image becomes a row, and one product with the kernels does the rest.

mod fused;
mod geometry;

use candle_core::{Result, Tensor};

use self::fused::Fused;
use self::geometry::Geometry;
pub use self::geometry::pooled;
use super::tensors::Source;

/// From `[images, height, width, channels]` to half the height and width, and a channel for each kernel.
pub struct Convolution {
    /// `[kernels, size, size, channels]`, with an odd size. Zeros around the image keep its own.
    kernels: Tensor,
    bias: Tensor,
}

impl Convolution {
    /// Starts from He's uniform weights and no bias.
    pub fn new(
        name: &str,
        (channels, kernels): (usize, usize),
        size: usize,
        source: Source<'_>,
    ) -> anyhow::Result<Self> {
        let bound = (6.0 / (size * size * channels) as f32).sqrt();
        Ok(Self {
            kernels: source(format!("{name}.weight"), &[kernels, size, size, channels], Some(bound))?,
            bias: source(format!("{name}.bias"), &[kernels], None)?,
        })
    }

    pub fn forward(&self, images: &Tensor) -> Result<Tensor> {
        if images.device().is_cpu() { self.fused(images) } else { self.plain(images) }
    }

    fn plain(&self, images: &Tensor) -> Result<Tensor> {
        let Geometry { images: count, kernels, size, window, rows, columns, .. } =
            Geometry::new(images.shape(), self.kernels.shape())?;
        let widen = |images: &Tensor, dim: usize, length: usize| {
            let padded = images.pad_with_zeros(dim, size / 2, size / 2)?;
            let shifted = (0..size).map(|shift| padded.narrow(dim, shift, length)?.contiguous());
            Tensor::cat(&shifted.collect::<Result<Vec<_>>>()?, 3)
        };
        let patches = widen(&widen(images, 2, columns * window)?, 1, rows * window)?;
        let sums = patches.flatten_to(2)?.matmul(&self.kernels.flatten_from(1)?.t()?)?;
        // `max` would pass the whole gradient to each of two equal values, and blank backgrounds are full of those.
        let halve = |values: Tensor, run: usize| {
            let pairs = values.reshape(((), 2, run))?;
            let (first, second) = (pairs.narrow(1, 0, 1)?, pairs.narrow(1, 1, 1)?);
            first.ge(&second)?.where_cond(&first, &second)
        };
        let pooled = if window == 2 { halve(halve(sums, kernels)?, columns * kernels)? } else { sums };
        pooled.reshape((count, rows, columns, kernels))?.broadcast_add(&self.bias)?.relu()
    }

    fn fused(&self, images: &Tensor) -> Result<Tensor> {
        let geometry = Geometry::new(images.shape(), self.kernels.shape())?;
        images.contiguous()?.apply_op3(&self.kernels, &self.bias, Fused::new(geometry))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    use super::*;
    use crate::nn::gradient_check::{assert_alike, assert_close, assert_gradients, values, variable};

    /// Images, kernels and bias: even, odd and thin images, and kernels of each size.
    fn cases() -> impl Iterator<Item = [Var; 3]> {
        [((2, 4, 4, 1), 3), ((1, 5, 3, 2), 3), ((2, 1, 4, 2), 3), ((1, 2, 6, 3), 1), ((1, 4, 3, 1), 5)]
            .into_iter()
            .map(|(images, size)| [variable(images, 11), variable((3, size, size, images.3), 12), variable(3, 13)])
    }

    fn layer([_, kernels, bias]: &[Var; 3]) -> Convolution {
        Convolution { kernels: kernels.as_tensor().clone(), bias: bias.as_tensor().clone() }
    }

    fn blended(outputs: Tensor) -> Result<Tensor> {
        (&outputs * variable(outputs.shape(), 4).as_detached_tensor())?.sum_all()
    }

    #[test]
    fn both_versions_have_the_gradient_of_finite_differences() {
        for case in cases() {
            for forward in [Convolution::plain, Convolution::fused] {
                assert_gradients(&case.each_ref(), || blended(forward(&layer(&case), &case[0])?));
            }
        }
    }

    #[test]
    fn the_fused_layer_gives_the_values_and_gradients_of_the_plain_one() {
        let blank = Var::from_tensor(&Tensor::full(0.5_f32, (1, 8, 8, 1), &Device::Cpu).unwrap()).unwrap();
        let with_ties = [blank, variable((4, 3, 3, 1), 2), variable(4, 3)];
        let in_chunks = [variable((13, 12, 12, 5), 1), variable((6, 3, 3, 5), 2), variable(6, 3)];
        for case in cases().chain([with_ties, in_chunks]) {
            assert_alike(&case.each_ref(), || layer(&case).fused(&case[0]), || layer(&case).plain(&case[0]));
        }
    }

    #[test]
    fn the_values_are_those_of_candles_convolution_and_pooling() {
        let case @ [images, kernels, bias] = &[variable((2, 6, 6, 3), 1), variable((4, 3, 3, 3), 2), variable(4, 3)];
        let channels_first = |tensor: &Var| tensor.permute((0, 3, 1, 2)).unwrap().contiguous().unwrap();
        let sums = channels_first(images).conv2d(&channels_first(kernels), 1, 1, 1, 1).unwrap();
        let pooled = sums.max_pool2d(2).unwrap().permute((0, 2, 3, 1)).unwrap();
        let expected = pooled.broadcast_add(bias).unwrap().relu().unwrap();
        assert_close(&values(&layer(case).fused(images).unwrap()), &values(&expected), 1e-5);
    }
}
