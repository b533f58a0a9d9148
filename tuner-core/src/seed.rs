//! Random streams derived from a study's seed.
//!
//! A stream depends only on the numbers that name it, never on what ran before, so that a restart
//! cannot change it. Stored studies rely on these streams: they must stay the same in every release.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy)]
enum Purpose {
    Sampling = 1,
    Training = 2,
}

fn stream(study_seed: u64, purpose: Purpose, trial: u32, execution: u32) -> ChaCha8Rng {
    let words = [study_seed, purpose as u64, trial.into(), execution.into()];
    let mut key = [0; 32];
    key.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    ChaCha8Rng::from_seed(key)
}

/// The stream from which a trial's parameters are drawn.
pub(crate) fn for_sampling(study_seed: u64, trial: u32) -> ChaCha8Rng {
    stream(study_seed, Purpose::Sampling, trial, 0)
}

/// An execution's seed. It fits in 31 bits, which every library takes, and is never 0, which
/// proto3's JSON would hide.
pub(crate) fn for_execution(study_seed: u64, trial: u32, execution: u32) -> u32 {
    (stream(study_seed, Purpose::Training, trial, execution).next_u32() >> 1).max(1)
}

/// A uniform draw from [0, 1).
pub(crate) fn unit(rng: &mut impl Rng) -> f64 {
    (rng.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
}
