//! What a search knows of the trials so far.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::Params;

#[derive(Default)]
pub(super) struct History {
    trials: u32,
    fingerprints: HashSet<u128>,
    hashers: [RandomState; 2],
}

impl History {
    pub fn len(&self) -> u32 {
        self.trials
    }

    pub fn insert(&mut self, number: u32, params: &Params) {
        self.trials = self.trials.max(number);
        self.fingerprints.insert(self.fingerprint(params));
    }

    pub fn contains(&self, params: &Params) -> bool {
        self.fingerprints.contains(&self.fingerprint(params))
    }

    /// A sum, so that the order of the parameters does not matter. At 128 bits, none collide.
    fn fingerprint(&self, params: &Params) -> u128 {
        let [high, low] = &self.hashers;
        let hash = |entry| u128::from(high.hash_one(entry)) << 64 | u128::from(low.hash_one(entry));
        params.iter().map(hash).fold(0, u128::wrapping_add)
    }
}
