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

/// What is known of a trial. Scores are finite, and have the objective's own sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Running,
    /// Scored by `count` executions.
    Completed {
        mean: f64,
        stddev: Option<f64>,
        count: u32,
    },
    /// Stopped or paused at a rung, with its best score up to that step.
    Pruned {
        step: u64,
        score: f64,
    },
    Failed,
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

    /// Inserts or replaces a trial. Trials may come in any order, but must have no gaps by the next suggestion.
    pub fn observe(&mut self, number: u32, mut params: Params, _outcome: Outcome) {
        self.spec.space.complete(&mut params);
        self.history.insert(number, &params);
        self.listed.strike(&params);
    }

    /// The point for the next trial, which the search from now on takes to be running.
    pub fn suggest(&mut self) -> Option<Params> {
        let space = &self.spec.space;
        let mut rng = seed::for_sampling(self.spec.seed, self.history.len() + 1);
        let params = match self.listed.next(space, &self.history, &mut rng) {
            Some(params) => params,
            None => self.sampler.as_mut()?.suggest(space, &self.history, &mut rng)?,
        };
        self.observe(self.history.len() + 1, params.clone(), Outcome::Running);
        Some(params)
    }
}
