//! A table of complex vectors.

use tuner_train::candle_core::{Device, Result, Tensor};
use tuner_train::{Generator, Weights};

/// A complex vector in each row. candle has no complex type, so the parts are kept apart.
pub struct Embeddings {
    real: Tensor,
    imaginary: Tensor,
}

impl Embeddings {
    /// Small random vectors, which join `weights` as `NAME.real` and `NAME.imaginary`.
    pub fn new(
        name: &str,
        shape: (usize, usize),
        weights: &mut Weights,
        generator: &mut Generator,
        device: &Device,
    ) -> Result<Self> {
        let mut part = |part| weights.add(format!("{name}.{part}"), generator.normal(1e-3, shape, device)?);
        Ok(Self { real: part("real")?, imaginary: part("imaginary")? })
    }

    /// The rows with these numbers.
    pub fn select(&self, rows: &Tensor) -> Result<Self> {
        Ok(Self { real: self.real.index_select(rows, 0)?, imaginary: self.imaginary.index_select(rows, 0)? })
    }

    /// The product, element by element.
    pub fn times(&self, other: &Self) -> Result<Self> {
        Ok(Self {
            real: ((&self.real * &other.real)? - (&self.imaginary * &other.imaginary)?)?,
            imaginary: ((&self.real * &other.imaginary)? + (&self.imaginary * &other.real)?)?,
        })
    }

    /// The real part of the Hermitian product of each row with each row of `other`.
    pub fn against(&self, other: &Self) -> Result<Tensor> {
        self.real.matmul(&other.real.t()?)? + self.imaginary.matmul(&other.imaginary.t()?)?
    }

    /// Each row's sum of cubed moduli.
    pub fn cubed_norms(&self) -> Result<Tensor> {
        // A square root's gradient would be infinite at zero.
        (self.real.sqr()? + self.imaginary.sqr()?)?.powf(1.5)?.sum(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(real: f32, imaginary: f32) -> Embeddings {
        let part = |value| Tensor::new(&[[value]], &Device::Cpu).unwrap();
        Embeddings { real: part(real), imaginary: part(imaginary) }
    }

    #[test]
    fn the_arithmetic_is_that_of_complex_numbers() {
        // (1 + 2i)(3 + 4i) = -5 + 10i, and (-5 + 10i)(5 - 6i) = 35 + 80i.
        let score = number(1.0, 2.0).times(&number(3.0, 4.0)).unwrap().against(&number(5.0, 6.0)).unwrap();
        assert_eq!(score.to_vec2::<f32>().unwrap(), [[35.0]]);
        assert_eq!(number(3.0, -4.0).cubed_norms().unwrap().to_vec1::<f32>().unwrap(), [125.0]);
    }
}
