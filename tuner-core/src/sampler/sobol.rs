//! A Sobol sequence with Owen scrambling: Burley, "Practical Hash-based Owen Scrambling" (2020).
//!
//! Departures: the sequence has 65,536 points of 256 dimensions, so further ones come from copies that
//! are scrambled anew. A point that was already tried, or is invalid, gives way to a random one.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use sobol_burley::NUM_DIMENSIONS;

use super::random::Random;
use super::{History, Sampler};
use crate::space::Space;
use crate::{Params, seed};

const POINTS: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Sobol {
    scramble: u32,
}

impl Sobol {
    pub fn new(study_seed: u64) -> Self {
        // Trials count from 1, so this stream is no trial's.
        Self { scramble: seed::for_sampling(study_seed, 0).next_u32() }
    }

    fn unit(self, index: u32, dimension: u32, rng: &mut ChaCha8Rng) -> f64 {
        let copy = index / POINTS + dimension / NUM_DIMENSIONS * POINTS;
        let coarse = sobol_burley::sample(index % POINTS, dimension % NUM_DIMENSIONS, self.scramble.wrapping_add(copy));
        // The sequence has single precision, and a wide range has more values than that can reach.
        f64::from(coarse) + seed::unit(rng) * f64::from(f32::EPSILON)
    }
}

impl Sampler for Sobol {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let encoding = history.encoding();
        let coordinates = encoding.kinds().zip(0..).map(|(kind, at)| kind.at_unit(self.unit(history.len(), at, rng)));
        let params = encoding.decode(space, &coordinates.collect::<Vec<_>>());
        if history.is_open(&params) { Some(params) } else { Random.suggest(space, history, rng) }
    }
}
