//! The first trials of a learning sampler: the best points of a warm start's sources, and then Sobol points.

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use super::precedent::Precedent;
use super::sobol::Sobol;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

/// The trials that are spread over the space before any model is asked.
const TRIALS: usize = 10;
/// The same after a warm start.
const WARM_TRIALS: usize = 6;
/// How many of those come from the sources.
const BORROWED: usize = 4;
/// With many workers, a model also waits until this many trials have ended.
const RESULTS: usize = 5;

#[derive(Clone)]
pub(super) struct Opening {
    sobol: Sobol,
    precedents: Vec<Arc<Precedent>>,
}

impl Opening {
    pub fn new(sobol: Sobol, precedents: &[Arc<Precedent>]) -> Self {
        Self { sobol, precedents: precedents.to_vec() }
    }

    pub fn precedents(&self) -> &[Arc<Precedent>] {
        &self.precedents
    }

    /// Whether a model should take over.
    pub fn is_over(&self, history: &History) -> bool {
        let trials = if self.precedents.is_empty() { TRIALS } else { WARM_TRIALS };
        let has_enough = history.ended() >= RESULTS && history.ended() + history.running().len() >= trials;
        has_enough && history.is_informative() && self.borrowed(history).is_none()
    }

    /// The next untried point from the sources, which take turns. Each gives at least one.
    fn borrowed(&self, history: &History) -> Option<&Params> {
        let round = |rank: usize| self.precedents.iter().filter_map(move |precedent| precedent.starts.get(rank));
        (0..BORROWED).flat_map(round).take(BORROWED.max(self.precedents.len())).find(|params| history.is_open(params))
    }
}

impl Sampler for Opening {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        self.borrowed(history).cloned().or_else(|| self.sobol.suggest(space, history, rng))
    }
}
