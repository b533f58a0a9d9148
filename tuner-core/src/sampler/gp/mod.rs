//! Bayesian optimisation with a Gaussian process: Snoek et al., "Practical Bayesian Optimization of
//! Machine Learning Algorithms" (2012), with the log expected improvement of Ament et al., "Unexpected
//! Improvements to Expected Improvement" (2023).
//!
//! Departures:
//! - The settings are the most probable ones, not samples. Among them is a warp of the scores.
//! - A running trial is believed to score what the process expects, instead of being integrated out.
//! - A second process learns where trials fail, and two failures in a row are followed by a safe point.
//! - A pruned trial counts with the score that it reached, and with more noise.
//! - The improvement has heavier tails than a normal distribution gives it.
//! - Suggestions take turns between the whole space and the deepest valley that still has room.
//! - A long history is cut down to a summary of bounded size.

mod acquisition;
mod fit;
mod hill_climbing;
mod kernel;
mod lbfgs;
mod model;
mod process;
mod region;
mod scores;
mod surface;
mod vector;

use rand_chacha::ChaCha8Rng;

use self::hill_climbing::{Allows, Climber, Rated};
use self::model::{Estimate, Model};
use self::region::Region;
pub(crate) use self::surface::Surface;
use super::encoding::Kind;
use super::history::Record;
use super::sobol::Sobol;
use super::{History, Sampler};
use crate::space::Space;
use crate::{Params, seed};

/// The trials round which candidates from the whole space are drawn.
const LEADERS: usize = 4;
/// What a suggestion from the whole space has to gain, in standard deviations of the scores. It keeps
/// those from polishing the best trial too.
const MARGIN: f64 = 0.03;
/// The valleys that one suggestion looks into.
const MOST_VALLEYS: usize = 5;
/// A valley is spent once it promises less than this many standard deviations of the scores.
const LEAST_GAIN: f64 = 1e-5;
/// It is also spent once it promises less than this share of its lag behind the deepest.
const LEAST_CATCH_UP: f64 = 0.01;
/// Where scores improve right up to a region that fails, the lure of that region can outlast many failures. Left
/// alone, it would halt a healthy study through `max_consecutive_failures`.
const RETREAT_AFTER: usize = 2;
const RETREAT_TRIALS: usize = 20;

pub(super) struct Gp {
    opening: Sobol,
}

impl Gp {
    pub fn new(opening: Sobol) -> Self {
        Self { opening }
    }
}

impl Sampler for Gp {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        if history.is_informative()
            && history.has_just_failed(RETREAT_AFTER)
            && let Some(params) = retreat(space, history, rng)
        {
            return Some(params);
        }
        let Some(model) = history.is_informative().then(|| Model::fit(history)).flatten() else {
            return self.opening.suggest(space, history, rng);
        };
        let allows = |point: &[f64]| history.allows(space, point);
        let local = if history.len() % 2 == 1 { search_valleys(&model, &allows, rng) } else { None };
        let peaks = local.unwrap_or_else(|| search_everywhere(&model, &allows, rng));
        let mut ranked = peaks.iter().map(|peak| model.encoding.decode(space, &peak.point));
        ranked.find(|params| history.is_open(params)).or_else(|| self.opening.suggest(space, history, rng))
    }
}

/// An untried point between the best trial and another that has a score, which is as safe as new ground gets.
fn retreat(space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
    let (mut ranked, encoding) = (history.ranked().take(RETREAT_TRIALS), history.encoding());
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

fn search_everywhere(model: &Model, allows: Allows, rng: &mut ChaCha8Rng) -> Vec<Rated> {
    let leaders = &model.standings[..LEADERS.min(model.standings.len())];
    search(model, allows, &Region::whole(model.encoding), leaders, MARGIN, rng)
}

/// The peaks of the deepest valley that is not spent.
fn search_valleys(model: &Model, allows: Allows, rng: &mut ChaCha8Rng) -> Option<Vec<Rated>> {
    model.valleys().take(MOST_VALLEYS).find_map(|(floor, region)| {
        let peaks = search(model, allows, &region, &[floor], 0.0, rng);
        let least_gain = LEAST_GAIN.max(LEAST_CATCH_UP * (floor.value - model.standings[0].value));
        (peaks.first()?.worth > least_gain.ln()).then_some(peaks)
    })
}

/// The points that are likeliest to beat the first of the `leaders`, best first.
fn search(
    model: &Model,
    allows: Allows,
    region: &Region,
    leaders: &[Estimate],
    margin: f64,
    rng: &mut ChaCha8Rng,
) -> Vec<Rated> {
    let acquisition = model.acquisition(region, leaders[0].value, margin);
    Climber { encoding: model.encoding, acquisition, allows, region, rng }.peaks(leaders)
}
