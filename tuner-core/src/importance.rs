//! How much each parameter matters to the score.
//!
//! Like fANOVA (Hutter, Hoos and Leyton-Brown, 2014), this fits a model to the trials, and splits the variance of its
//! prediction over the whole space among the parameters.
//!
//! Departures:
//! - The model is a Gaussian process with a length scale for each parameter. A sampler that learns narrows the useless
//!   parameters along with the others, and trees take that coincidence for an effect.
//! - A parameter gets its total effect, interactions included, by Jansen's estimator (1999).

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Params;
use crate::sampler::Surface;
use crate::spec::{Goal, StudySpec};

/// Where a model explains less of the variance than this, what it says is likely to be noise.
pub const TRUSTED: f64 = 0.2;
/// With fewer completed trials, any answer would be a guess.
pub const FEWEST_TRIALS: usize = 10;
/// Of more trials, only this many are looked at, evenly spread.
pub const MOST_TRIALS: usize = 250;
/// Those trials cannot tell more parameters apart.
pub const MOST_PARAMETERS: usize = 64;
/// The random points at which each parameter is varied.
const DRAWS: usize = 500;
/// A loss is a blow-up if it is this many times as far behind the best as nine in ten are.
const BLOW_UP: f64 = 3.0;

/// How much each searched parameter matters.
#[derive(Debug, Clone, PartialEq)]
pub struct Importance {
    /// Names with shares that add up to 1, largest first.
    pub shares: Vec<(String, f64)>,
    /// The part of the scores' variance that a model of half the trials predicts in the other half. Near 0, the
    /// shares are noise.
    pub explained: f64,
}

/// The score that is expected at each point of a space, and what that says of its parameters.
#[non_exhaustive]
pub struct Model {
    pub importance: Importance,
    surface: Surface,
    scale: LossScale,
    goal: Goal,
}

impl Importance {
    /// Judges points by their finite scores, unless the limits above rule that out, or nothing varies.
    pub fn of(spec: &StudySpec, trials: &[(&Params, f64)]) -> Option<Self> {
        Some(Model::of(spec, trials)?.importance)
    }
}

impl Model {
    /// As [`Importance::of`].
    pub fn of(spec: &StudySpec, trials: &[(&Params, f64)]) -> Option<Self> {
        let searched: Vec<_> = spec.space.searched().map(|(name, _)| name).collect();
        if trials.len() < FEWEST_TRIALS || searched.len() > MOST_PARAMETERS {
            return None;
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let count = trials.len().min(MOST_TRIALS);
        let spread = || (0..count).map(|index| trials[index * trials.len() / count]);
        let goal = spec.objective.goal;
        let scale = LossScale::of(&Vec::from_iter(spread().map(|(_, score)| goal.loss(score))))?;
        let mut trials: Vec<_> = spread().map(|(params, score)| (params, scale.target(goal.loss(score)))).collect();

        let (surface, mut effects) = (Surface::fit(&spec.space, &trials)?, vec![0.0; searched.len()]);
        for _ in 0..DRAWS {
            effects.iter_mut().zip(surface.random_changes(rng)).for_each(|(effect, change)| *effect += change * change);
        }
        let total = Some(effects.iter().sum::<f64>()).filter(|total| *total > 0.0)?;
        let mut shares: Vec<_> =
            searched.into_iter().zip(effects).map(|(name, effect)| (name.to_owned(), effect / total)).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));

        trials.shuffle(rng);
        let (first, second) = trials.split_at(count / 2);
        let error = |seen, unseen: &[(&Params, f64)]| {
            let surface = Surface::fit(&spec.space, seen)?;
            Some(unseen.iter().map(|(params, target)| (surface.at(params) - target).powi(2)).sum::<f64>())
        };
        let unexplained = (error(first, second)? + error(second, first)?) / count as f64;
        Some(Self { importance: Importance { shares, explained: (1.0 - unexplained).max(0.0) }, surface, scale, goal })
    }

    pub fn score_at(&self, params: &Params) -> f64 {
        self.goal.loss(self.scale.loss(self.surface.at(params)))
    }
}

/// Gives losses a mean of 0 and a variance of 1. A blow-up counts as the worst of the others, lest it decide alone.
struct LossScale {
    best: f64,
    /// The largest gap that counts.
    cap: f64,
    mean: f64,
    deviation: f64,
}

impl LossScale {
    fn of(losses: &[f64]) -> Option<Self> {
        let best = losses.iter().copied().reduce(f64::min)?;
        let mut sorted: Vec<_> = losses.iter().map(|loss| gap(*loss, best)).collect();
        sorted.sort_by(f64::total_cmp);
        let usual = *sorted[(sorted.len() - 1) * 9 / 10..].iter().find(|gap| **gap > 0.0)?;
        let cap = *sorted.iter().rfind(|gap| **gap <= BLOW_UP * usual)?;

        let (scaled, count) = (|| sorted.iter().map(|gap| gap.min(cap) / cap), losses.len() as f64);
        let mean = scaled().sum::<f64>() / count;
        Some(Self {
            best,
            cap,
            mean,
            deviation: (scaled().map(|gap| (gap - mean).powi(2)).sum::<f64>() / count).sqrt(),
        })
    }

    fn target(&self, loss: f64) -> f64 {
        (gap(loss, self.best).min(self.cap) / self.cap - self.mean) / self.deviation
    }

    fn loss(&self, target: f64) -> f64 {
        2.0 * (self.best / 2.0 + (target * self.deviation + self.mean) * self.cap)
    }
}

/// Half the distance, which cannot overflow.
fn gap(loss: f64, best: f64) -> f64 {
    loss / 2.0 - best / 2.0
}
