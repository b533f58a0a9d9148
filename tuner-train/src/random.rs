//! The one source of a model's randomness. candle's own cannot be seeded on the CPU.

use std::f32::consts::TAU;

use candle_core::{Device, Result, Shape, Tensor};

/// A seeded generator, which [`State`](crate::State) saves with the weights.
///
/// It is xoshiro256++ (Blackman and Vigna, 2021). Stored scores rely on its draws, so it is spelled
/// out here, where no library's release can change them.
#[derive(Debug, Clone)]
pub struct Generator(pub(crate) [u64; 4]);

impl Generator {
    /// A generator whose draws follow from `seed` alone.
    pub fn new(seed: u64) -> Self {
        // SplitMix64, so that neighbouring seeds start far apart.
        Self([1, 2, 3, 4].map(|count: u64| {
            let word = seed.wrapping_add(count.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            word ^ (word >> 31)
        }))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17), (b ^ d).rotate_left(45)];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }

    /// A uniform draw from [0, 1).
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, (self.bits() % (last as u64 + 1)) as usize);
        }
    }

    /// The numbers below `count` in a random order, for [`Tensor::index_select`].
    pub fn permutation(&mut self, count: usize, device: &Device) -> Result<Tensor> {
        let mut order: Vec<u32> = (0..).take(count).collect();
        self.shuffle(&mut order);
        Tensor::from_vec(order, count, device)
    }

    /// Uniform `f32` draws from [-`bound`, `bound`).
    pub fn uniform(&mut self, bound: f32, shape: impl Into<Shape>, device: &Device) -> Result<Tensor> {
        fill(shape.into(), device, || (2.0 * self.unit() - 1.0) * bound)
    }

    /// Normal `f32` draws with a mean of zero.
    pub fn normal(&mut self, deviation: f32, shape: impl Into<Shape>, device: &Device) -> Result<Tensor> {
        fill(shape.into(), device, || deviation * (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos())
    }
}

fn fill(shape: Shape, device: &Device, draw: impl FnMut() -> f32) -> Result<Tensor> {
    Tensor::from_vec(std::iter::repeat_with(draw).take(shape.elem_count()).collect(), shape, device)
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_draws_are_those_of_the_published_generator() {
        for seed in [0, 7, u64::MAX] {
            let (mut ours, mut theirs) = (Generator::new(seed), Xoshiro256PlusPlus::seed_from_u64(seed));
            assert_eq!([(); 20].map(|()| ours.bits()), [(); 20].map(|()| theirs.next_u64()));
        }
    }

    #[test]
    fn normal_draws_have_their_deviation() {
        let draws: Vec<f32> = Generator::new(1).normal(3.0, 20_000, &Device::Cpu).unwrap().to_vec1().unwrap();
        let moment = |power| draws.iter().map(|draw| (draw / 3.0).powi(power)).sum::<f32>() / 20_000.0;
        assert!(moment(1).abs() < 0.03 && (moment(2) - 1.0).abs() < 0.03 && (moment(4) - 3.0).abs() < 0.2);
    }
}
