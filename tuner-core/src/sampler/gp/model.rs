//! All that is inferred from a history: what points score, where they fail, and where the valleys are.

use super::acquisition::{Acquisition, fit_success};
use super::fit::fit;
use super::kernel::Points;
use super::process::Process;
use super::region::Region;
use super::scores::Scores;
use crate::sampler::History;
use crate::sampler::encoding::{Encoding, Kind};
use crate::sampler::history::Record;

const MOST_ENDED: usize = 250;
/// How many of those are the best ones, once there are too many for all.
const BEST_ENDED: usize = 100;
const MOST_RUNNING: usize = 128;
/// The variance of a value that is only believed.
const BELIEF_NOISE: f64 = 1e-6;
/// The trials that set the size of the region round a valley's floor.
const NEIGHBOURS: usize = 6;
/// How far that region reaches, as a share of the way to the last of them.
const RADIUS: f64 = 0.65;
/// The least height of a ridge between two valleys.
const RIDGE: f64 = 0.01;

/// A trial's point, and what the model takes its warped loss to be.
#[derive(Clone, Copy)]
pub(super) struct Estimate<'a> {
    pub point: &'a [f64],
    pub value: f64,
}

pub(super) struct Model<'a> {
    pub encoding: &'a Encoding,
    /// The trials with a score, best first by the model and not by their luck. There is at least one.
    pub standings: Vec<Estimate<'a>>,
    /// The running and the failed trials.
    beliefs: Vec<Estimate<'a>>,
    objective: Process,
    success: Option<Process>,
}

impl<'a> Model<'a> {
    pub fn fit(history: &'a History) -> Option<Self> {
        let encoding = history.encoding();
        let ended = history.summary(MOST_ENDED, BEST_ENDED);
        let (scored, failed): (Vec<&Record>, Vec<_>) = ended.iter().partition(|record| record.loss.is_some());
        let scores = Scores::new(&scored);
        let points = || scored.iter().map(|record| &record.point[..]);
        let objective = fit(Points::new(encoding, points()), |offset| scores.warped(offset))?;

        let mut standings: Vec<_> =
            points().zip(objective.smoothed()).map(|(point, value)| Estimate { point, value }).collect();
        standings.sort_by(|a, b| a.value.total_cmp(&b.value));
        let best = standings.first()?.value;

        // Believing the process's own forecast removes the doubt that would draw another worker there.
        let believed = |record: &'a Record, at_best: f64| Estimate {
            point: &record.point,
            value: objective.predict(&record.point).mean.max(at_best),
        };
        let running = history.running().take(MOST_RUNNING).map(|record| believed(record, f64::MIN));
        let beliefs: Vec<_> = running.chain(failed.iter().map(|record| believed(record, best))).collect();
        let objective = objective.with(beliefs.iter().map(|belief| (belief.point, belief.value)), BELIEF_NOISE)?;
        let success = if failed.is_empty() { None } else { Some(fit_success(encoding, &ended)?) };
        Some(Self { encoding, standings, beliefs, objective, success })
    }

    /// Rates points by how far they may get below both `value` and the region's running trials, beyond a `margin`.
    pub fn acquisition(&self, region: &Region, value: f64, margin: f64) -> Acquisition<'_> {
        let rivals = self.beliefs.iter().filter(|belief| region.contains(belief.point));
        let threshold = rivals.map(|belief| belief.value).fold(value, f64::min) - margin;
        Acquisition { objective: &self.objective, success: self.success.as_ref(), threshold }
    }

    /// The best trial of each valley, deepest first, with a region round it that shrinks as trials close in.
    ///
    /// A trial is the best of a valley if something parts it from the nearest better one.
    pub fn valleys(&self) -> impl Iterator<Item = (Estimate<'a>, Region)> {
        let kernel = &self.objective.kernel;
        let ranked = Points::new(self.encoding, self.standings.iter().map(|trial| trial.point));
        self.standings.iter().enumerate().filter_map(move |(rank, &trial)| {
            let mut distances = kernel.squared_distances(trial.point, &self.objective.points, 0);
            let neighbour = NEIGHBOURS.min(distances.len() - 1);
            let mut reach = *distances.select_nth_unstable_by(neighbour, f64::total_cmp).1;

            let better = self.standings[..rank].iter().zip(kernel.squared_distances(trial.point, &ranked, 0));
            if let Some((nearest, distance)) = better.min_by(|a, b| a.1.total_cmp(&b.1))
                && let Some(halfway) = self.halfway(trial.point, nearest.point)
            {
                if self.objective.predict(&halfway).mean < trial.value + RIDGE {
                    return None;
                }
                reach = reach.min(distance / 2.0);
            }
            Some((trial, Region::around(self.encoding, trial.point, RADIUS * reach.sqrt(), &kernel.relevances)))
        })
    }

    /// There is no way between points that differ in a category.
    fn halfway(&self, from: &[f64], to: &[f64]) -> Option<Vec<f64>> {
        let middle = |(kind, (from, to)): (Kind, (&f64, &f64))| match kind {
            Kind::Number(_) => Some(from.midpoint(*to)),
            Kind::Category { .. } => from.total_cmp(to).is_eq().then_some(*from),
        };
        self.encoding.kinds().zip(from.iter().zip(to)).map(middle).collect()
    }
}
