//! Maximising the acquisition over numbers, steps, categories and branches.

use rand_chacha::ChaCha8Rng;

use super::acquisition::Acquisition;
use super::lbfgs::Lbfgs;
use super::region::Region;
use crate::sampler::encoding::{Encoding, Kind, Point};
use crate::sampler::normal;
use crate::seed;

/// How often a climb goes back from the discrete parameters to the continuous ones.
const ROUNDS: usize = 3;
/// A larger choice is sampled instead of tried in full.
const MOST_LEVELS: u64 = 16;

/// How hard a suggestion looks for the very top.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Of each of two sorts: from anywhere, and near good trials.
    candidates: usize,
    /// How many of each sort are climbed from.
    starts: usize,
    /// Of each ascent.
    iterations: usize,
}

impl Effort {
    pub const FULL: Self = Self { candidates: 96, starts: 2, iterations: 25 };
    pub const LIGHT: Self = Self { candidates: 24, starts: 1, iterations: 12 };
}

/// Whether a point meets the study's rules.
pub(super) type Allows<'a> = &'a dyn Fn(&[f64]) -> bool;

pub(super) struct Climber<'a> {
    pub encoding: &'a Encoding,
    pub acquisition: Acquisition<'a>,
    pub allows: Allows<'a>,
    pub region: &'a Region,
    pub effort: Effort,
    pub rng: &'a mut ChaCha8Rng,
}

#[derive(Clone)]
pub(super) struct Rated {
    pub worth: f64,
    pub point: Point,
}

impl Climber<'_> {
    /// Points to try, best first. `leaders` are the best trials.
    pub fn peaks(mut self, leaders: &[&[f64]]) -> Vec<Rated> {
        let Effort { candidates, starts, .. } = self.effort;
        let mut far: Vec<_> = (0..candidates).map(|_| self.anywhere()).collect();
        let mut near: Vec<_> = leaders.iter().cycle().take(candidates).map(|leader| self.near(leader)).collect();
        let first = leaders.first().map(|leader| Rated { worth: f64::NEG_INFINITY, point: leader.to_vec() });
        let mut peaks = Vec::from_iter(first.map(|start| self.climb(start)));
        for candidates in [&mut far, &mut near] {
            sort(candidates);
            peaks.extend(candidates.iter().take(starts).map(|start| self.climb(start.clone())));
        }
        peaks.extend(far.into_iter().chain(near));
        sort(&mut peaks);
        peaks
    }

    fn rated(&mut self, point: Point) -> Rated {
        let point = self.encoding.settle(point, self.rng);
        let worth = if (self.allows)(&point) { self.acquisition.rate(&point) } else { f64::NEG_INFINITY };
        Rated { worth, point }
    }

    fn anywhere(&mut self) -> Rated {
        let draw = |(kind, (low, high)): (Kind, &(f64, f64))| match kind {
            Kind::Category { .. } if low < high => kind.draw(self.rng),
            _ => low + (high - low) * seed::unit(self.rng),
        };
        let point = self.encoding.kinds().zip(self.region.ranges()).map(draw).collect();
        self.rated(point)
    }

    /// Changes a few of the leader's parameters, by anything from a hair to half the region.
    fn near(&mut self, leader: &[f64]) -> Rated {
        let reach = 0.5 * 0.02_f64.powf(seed::unit(self.rng));
        let share = seed::unit(self.rng).max(1.5 / leader.len() as f64);
        let nudge = |((kind, &(low, high)), &coordinate): ((Kind, &(f64, f64)), &f64)| {
            let chance = seed::unit(self.rng) / share;
            match kind {
                Kind::Number(_) if chance < 1.0 => {
                    (coordinate + reach * (high - low) * normal::draw(self.rng)).clamp(low, high)
                }
                Kind::Category { .. } if chance < 0.3 && low < high => kind.draw(self.rng),
                _ => coordinate,
            }
        };
        let point = self.encoding.kinds().zip(self.region.ranges()).zip(leader).map(nudge).collect();
        self.rated(point)
    }

    /// Follows the gradient as if there were no steps, then takes turns between discrete moves and
    /// the gradient of the continuous parameters.
    fn climb(&mut self, start: Rated) -> Rated {
        let relaxed = self.ascend(&start.point, true);
        let mut best = better(start, relaxed);
        let is_discrete = |kind| !matches!(kind, Kind::Number(axis) if !axis.has_steps());
        if !self.encoding.kinds().any(is_discrete) {
            return best;
        }
        for _ in 0..ROUNDS {
            let before = best.worth;
            best = self.hop(best);
            let polished = self.ascend(&best.point, false);
            best = better(best, polished);
            if best.worth < before + 0.01 {
                break;
            }
        }
        best
    }

    fn ascend(&mut self, start: &[f64], ignoring_steps: bool) -> Rated {
        let moves = |kind| matches!(kind, Kind::Number(axis) if ignoring_steps || !axis.has_steps());
        let kinds = self.encoding.kinds().enumerate();
        let free: Vec<_> = kinds.filter(|(at, kind)| moves(*kind) && !start[*at].is_nan()).map(|(at, _)| at).collect();
        // Measured in length scales, the acquisition curves about equally in all directions.
        let relevances = &self.acquisition.objective.kernel.relevances;
        let scales: Vec<_> = free.iter().map(|at| relevances[*at].sqrt().max(0.1)).collect();
        let scaled = || free.iter().copied().zip(&scales);
        let placed = |position: &[f64]| {
            let mut point = start.to_vec();
            scaled().zip(position).for_each(|((at, scale), x)| point[at] = x / scale);
            point
        };
        let ranges = self.region.ranges();
        let bounds: Vec<_> = scaled().map(|(at, scale)| (ranges[at].0 * scale, ranges[at].1 * scale)).collect();
        let lbfgs = Lbfgs { bounds: &bounds, iterations: self.effort.iterations, tolerance: 2e-3, first_step: 0.03 };
        let peak = lbfgs.minimize(scaled().map(|(at, scale)| start[at] * scale).collect(), |position, descent| {
            let mut gradient = vec![0.0; start.len()];
            let worth = self.acquisition.rate_smoothly(&placed(position), &mut gradient);
            scaled().zip(descent).for_each(|((at, scale), slope)| *slope = -gradient[at] / scale);
            -worth
        });
        self.rated(placed(&peak))
    }

    /// Tries other values of each discrete parameter in turn, and keeps every gain.
    fn hop(&mut self, mut best: Rated) -> Rated {
        for (index, kind) in self.encoding.kinds().enumerate() {
            let own = best.point[index];
            let others: Vec<_> = match kind {
                _ if own.is_nan() || self.region.is_pinned(index) => continue,
                Kind::Number(axis) => [-2.0, -1.0, 1.0, 2.0].map(|steps| axis.stepped(own, steps)).into(),
                Kind::Category { levels } if levels <= MOST_LEVELS => (0..levels).map(|level| level as f64).collect(),
                Kind::Category { .. } => (0..MOST_LEVELS).map(|_| kind.draw(self.rng)).collect(),
            };
            for other in others.into_iter().filter(|other| *other != own) {
                let mut point = best.point.clone();
                point[index] = other;
                best = better(best, self.rated(point));
            }
        }
        best
    }
}

fn better(old: Rated, new: Rated) -> Rated {
    if new.worth > old.worth { new } else { old }
}

fn sort(points: &mut [Rated]) {
    points.sort_by(|a, b| b.worth.total_cmp(&a.worth));
}
