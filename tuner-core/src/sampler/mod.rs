//! Choosing the next point.
//!
//! A suggestion is a function of the study's seed, the trial's number and the trials before it.
//! Whatever a [`Search`] keeps between suggestions only makes them faster.

mod grid;
mod history;
mod listed;
mod random;

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use self::history::History;
use self::listed::Listed;
use crate::space::Space;
use crate::spec::{SamplerKind, StudySpec};
use crate::{Params, seed};

trait Sampler: Send {
    /// A point that is not in `history`, or `None` if there is none left.
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params>;
}

/// A study's search: its listed points first, then its sampler's.
pub struct Search {
    spec: Arc<StudySpec>,
    history: History,
    listed: Listed,
    sampler: Option<Box<dyn Sampler>>,
}

impl Search {
    pub fn new(spec: Arc<StudySpec>) -> Self {
        let sampler: Option<Box<dyn Sampler>> = match spec.sampler {
            SamplerKind::Auto | SamplerKind::Random => Some(Box::new(random::Random)),
            SamplerKind::Grid => Some(Box::new(grid::Grid::default())),
            SamplerKind::Manual => None,
        };
        Self { history: History::default(), listed: Listed::new(&spec), sampler, spec }
    }

    /// How many trials the search knows of.
    pub fn trials(&self) -> u32 {
        self.history.len()
    }

    /// Learns of the study's next trial.
    pub fn observe(&mut self, mut params: Params) {
        self.spec.space.complete(&mut params);
        self.history.push(&params);
        self.listed.strike(&params);
    }

    /// The point for the next trial, which the search from now on takes to exist.
    pub fn suggest(&mut self) -> Option<Params> {
        let space = &self.spec.space;
        let mut rng = seed::for_sampling(self.spec.seed, self.history.len() + 1);
        let params = match self.listed.next(space, &self.history, &mut rng) {
            Some(params) => params,
            None => self.sampler.as_mut()?.suggest(space, &self.history, &mut rng)?,
        };
        self.observe(params.clone());
        Some(params)
    }
}
