//! What one suggestion looks for, and where.

use rand_chacha::ChaCha8Rng;

use super::acquisition::Gain;
use super::front::Front;
use super::hill_climbing::{Allows, Climber, Effort, Rated};
use super::model::Model;
use super::region::Region;
use crate::sampler::History;
use crate::seed;

/// The trials round which candidates from the whole space are drawn.
const LEADERS: usize = 4;
/// What a suggestion from the whole space has to gain, in standard deviations of the scores. It keeps
/// those from polishing the best trial too.
const MARGIN: f64 = 0.03;
/// The same at most, where a poor point costs few steps.
const BOLDEST_MARGIN: f64 = 1.0;
/// The valleys that one suggestion looks into.
const MOST_VALLEYS: usize = 5;
/// A valley is spent once it promises less than this many standard deviations of the scores.
const LEAST_GAIN: f64 = 1e-5;
/// It is also spent once it promises less than this share of its lag behind the deepest.
const LEAST_CATCH_UP: f64 = 0.01;
/// How often the reference point is far away, which draws out a front's ends.
const WIDE_EVERY: u32 = 8;
/// Beside more running trials than this, a suggestion is one of many that cover the same ground, and need not be exact.
const FEW_RUNNING: usize = 16;

pub(super) struct Turn<'a> {
    pub history: &'a History,
    pub model: &'a Model<'a>,
    pub allows: Allows<'a>,
    pub rng: &'a mut ChaCha8Rng,
}

impl Turn<'_> {
    /// Points to try, best first.
    pub fn peaks(mut self) -> Vec<Rated> {
        let model = self.model;
        let whole = Region::whole(model.encoding);
        let feasible: Vec<_> = model.standings.iter().chain(&model.pending).map(|trial| trial.point).collect();
        if feasible.is_empty() {
            let nearest: Vec<_> = self.history.leaders(LEADERS).iter().map(|record| &record.point[..]).collect();
            return self.climb(Gain::First, &whole, &nearest);
        }
        if model.objectives.len() > 1 {
            let is_wide = self.history.len().is_multiple_of(WIDE_EVERY);
            let (front, members) = Front::new(&model.objectives, &feasible, is_wide);
            return self.climb(Gain::Hypervolume(front), &whole, &members);
        }
        let local = if self.history.len() % 2 == 1 && !model.has_pruned { self.in_valleys() } else { None };
        local.unwrap_or_else(|| {
            let best = model.standings.first().map_or(f64::INFINITY, |best| best.value);
            let margin = self.margin();
            self.climb(model.improvement(&whole, best, margin), &whole, &feasible[..LEADERS.min(feasible.len())])
        })
    }

    fn margin(&mut self) -> f64 {
        if self.model.has_pruned {
            // Forecasts are too rough for polishing, and a bold guess is cheap.
            BOLDEST_MARGIN * seed::unit(self.rng)
        } else if !self.history.constraints().is_empty() && self.history.len() % 4 == 2 {
            // A small region follows a constraint's edge only slowly, so some of these turns polish too.
            0.0
        } else {
            MARGIN
        }
    }

    /// The peaks of the deepest valley that is not spent.
    fn in_valleys(&mut self) -> Option<Vec<Rated>> {
        let model = self.model;
        model.valleys().take(MOST_VALLEYS).find_map(|(floor, region)| {
            let peaks = self.climb(model.improvement(&region, floor.value, 0.0), &region, &[floor.point]);
            let least_gain = LEAST_GAIN.max(LEAST_CATCH_UP * (floor.value - model.standings[0].value));
            (peaks.first()?.worth > least_gain.ln()).then_some(peaks)
        })
    }

    fn climb(&mut self, gain: Gain, region: &Region, leaders: &[&[f64]]) -> Vec<Rated> {
        let (encoding, acquisition) = (self.model.encoding, self.model.acquisition(gain));
        let effort = if self.history.running().len() > FEW_RUNNING { Effort::LIGHT } else { Effort::FULL };
        Climber { encoding, acquisition, allows: self.allows, region, effort, rng: self.rng }.peaks(leaders)
    }
}
