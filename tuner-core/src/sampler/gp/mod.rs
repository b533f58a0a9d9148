//! Bayesian optimisation with a Gaussian process: Snoek et al., "Practical Bayesian Optimization of
//! Machine Learning Algorithms" (2012), with the log expected improvement of Ament et al., "Unexpected
//! Improvements to Expected Improvement" (2023).
//!
//! Departures:
//! - The settings are the most probable ones, not samples. Among them is a warp of the scores.
//! - A running trial is believed to score what the process expects, instead of being integrated out.
//! - A classifier learns where trials fail, and two failures in a row are followed by a safe point.
//! - A trial that has not reached the top counts with a forecast of its score there: see [`curves`].
//! - The improvement has heavier tails than a normal distribution gives it.
//! - Suggestions take turns between the whole space and the deepest valley that still has room. Where trials are
//!   pruned, all look at the whole space, for a gain of random size.
//! - Each further objective and each constraint has a process of its own: see [`front`] and [`constraint`].
//! - After a warm start, the score's prior mean is a weighted sum of the sources' own models. The weights are fitted.
//! - A long history is cut down to a summary of bounded size.

mod acquisition;
mod boxes;
mod constraint;
mod curves;
mod evidence;
mod fit;
mod front;
mod hill_climbing;
mod kernel;
mod lbfgs;
mod metric;
mod model;
mod process;
mod region;
mod scores;
mod success;
mod surface;
mod turn;
mod vector;

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

pub(super) use self::curves::forecasts;
use self::evidence::Evidence;
use self::metric::Metric;
use self::model::Model;
use self::process::Process;
pub(crate) use self::surface::Surface;
use self::turn::Turn;
use super::encoding::Kind;
use super::opening::Opening;
use super::record::Record;
use super::{History, Sampler};
use crate::space::Space;
use crate::{Params, seed};

/// Where scores improve right up to a region that fails, the lure of that region can outlast many failures. Left
/// alone, it would halt a healthy study through `max_consecutive_failures`.
const RETREAT_AFTER: usize = 2;
const RETREAT_TRIALS: usize = 20;

pub(super) struct Gp {
    opening: Opening,
    /// The model of each source of a warm start, once a suggestion has needed them.
    sources: Option<Vec<Arc<Process>>>,
    evidence: Option<Evidence>,
}

impl Gp {
    pub fn new(opening: Opening) -> Self {
        Self { opening, sources: None, evidence: None }
    }

    fn by_model(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        if history.has_just_failed(RETREAT_AFTER)
            && let Some(params) = retreat(space, history, rng)
        {
            return Some(params);
        }
        let sources = self.sources.get_or_insert_with(|| {
            let models = self.opening.precedents().iter().filter_map(|it| Metric::of_source(history.encoding(), it));
            models.map(|metric| Arc::new(metric.process)).collect()
        });
        self.evidence =
            self.evidence.take().filter(|it| it.is_current(history)).or_else(|| Evidence::fit(history, sources));
        let model = Model::new(history, self.evidence.as_ref()?, rng)?;
        let peaks = Turn { history, model: &model, allows: &|point| history.allows(space, point), rng }.peaks();
        peaks.iter().map(|peak| model.encoding.decode(space, &peak.point)).find(|params| history.is_open(params))
    }
}

impl Sampler for Gp {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let modelled = if self.opening.is_over(history) { self.by_model(space, history, rng) } else { None };
        modelled.or_else(|| self.opening.suggest(space, history, rng))
    }
}

/// An untried point between the best trial and another that has a score, which is as safe as new ground gets.
fn retreat(space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
    let (mut ranked, encoding) = (history.leaders(RETREAT_TRIALS).into_iter(), history.encoding());
    let best = &ranked.next()?.point;
    let between = |other: &Record| {
        let share = seed::unit(rng);
        let coordinate = |(kind, (best, other)): (Kind, (&f64, &f64))| match kind {
            Kind::Number(_) if !other.is_nan() => best + share * (other - best),
            _ => *best,
        };
        encoding.decode(space, &encoding.kinds().zip(best.iter().zip(&other.point)).map(coordinate).collect::<Vec<_>>())
    };
    ranked.map(between).find(|params| history.is_open(params))
}
