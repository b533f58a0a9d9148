//! All that is inferred from a history: what points score, which are feasible, where they fail, and where the valleys
//! are.

use rand_chacha::ChaCha8Rng;

use super::acquisition::{Acquisition, Gain};
use super::constraint::Constraint;
use super::evidence::{self, Evidence};
use super::kernel::Points;
use super::metric::Metric;
use super::process::Process;
use super::region::Region;
use super::success::Success;
use crate::sampler::History;
use crate::sampler::encoding::{Encoding, Kind};
use crate::sampler::record::Record;

const MOST_RUNNING: usize = 128;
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
    /// The feasible trials inside the space, best first by the model and not by their luck.
    pub standings: Vec<Estimate<'a>>,
    /// The running trials that are expected to be feasible.
    pub pending: Vec<Estimate<'a>>,
    /// The primary one, and those of the others that a trial has reported.
    pub objectives: Vec<Metric>,
    /// Whether trials end early, so that a poor point costs few steps.
    pub has_pruned: bool,
    constraints: Vec<Constraint>,
    success: Option<Success<'a>>,
}

impl<'a> Model<'a> {
    /// Adds the running trials to what the others have shown.
    pub fn new(history: &'a History, evidence: &'a Evidence, rng: &mut ChaCha8Rng) -> Option<Self> {
        let (encoding, ended) = (history.encoding(), evidence::trials(history));
        let running: Vec<_> = history.running().filter(|record| record.is_inside).take(MOST_RUNNING).collect();
        let mut beliefs: Vec<_> = running.iter().map(|record| (&record.point[..], f64::MIN)).collect();

        let mut objectives: Vec<_> = evidence.later_objectives.iter().filter_map(|it| it.believing(&beliefs)).collect();
        let constraint = |(index, metric): &(usize, Metric)| {
            Some(Constraint::new(*index, metric.believing(&beliefs)?, history.constraints()[*index]))
        };
        let constraints: Vec<_> = evidence.constrained.iter().filter_map(constraint).collect();

        let estimate = |(record, value): (&'a Record, f64)| {
            let may_hold =
                |it: &Constraint| record.constrained[it.index].is_some() || it.is_expected_to_hold(&record.point);
            constraints.iter().all(may_hold).then_some(Estimate { point: &record.point, value })
        };
        let scored = ended.iter().copied().zip(evidence.expected.iter().copied());
        let feasible = scored.filter(|(record, _)| record.is_inside && record.is_feasible(history.constraints()));
        let mut standings: Vec<_> = feasible.filter_map(estimate).collect();
        standings.sort_by(|a, b| a.value.total_cmp(&b.value));
        let running = running.into_iter().map(|record| (record, evidence.score.process.mean_at(&record.point)));
        let pending = running.filter_map(estimate).collect();

        // A failed trial is believed to be no better than the best, or its promise would never fade.
        let best = standings.first().map_or(f64::MIN, |best| best.value);
        let failed = ended.iter().filter(|record| record.loss.is_none());
        beliefs.extend(failed.map(|record| (&record.point[..], best)));
        objectives.insert(0, evidence.score.believing(&beliefs)?);
        let success = evidence.classifier.as_ref().map(|classifier| Success::new(classifier, encoding, &ended, rng));
        let has_pruned = ended.iter().any(|record| record.is_pruned());
        Some(Self { encoding, standings, pending, objectives, has_pruned, constraints, success })
    }

    pub fn acquisition<'m>(&'m self, gain: Gain<'m>) -> Acquisition<'m> {
        Acquisition { objective: self.score(), gain, constraints: &self.constraints, success: self.success.as_ref() }
    }

    /// Getting below both `value` and the region's running trials, beyond a `margin`.
    pub fn improvement(&self, region: &Region, value: f64, margin: f64) -> Gain<'_> {
        let rivals = self.pending.iter().filter(|trial| region.contains(trial.point));
        Gain::Below(rivals.map(|trial| trial.value).fold(value, f64::min) - margin)
    }

    fn score(&self) -> &Process {
        &self.objectives[0].process
    }

    /// The best trial of each valley, deepest first, with a region round it that shrinks as trials close in.
    ///
    /// A trial is the best of a valley if something parts it from the nearest better one.
    pub fn valleys(&self) -> impl Iterator<Item = (Estimate<'a>, Region)> {
        let kernel = &self.score().kernel;
        let ranked = Points::new(self.encoding, self.standings.iter().map(|trial| trial.point));
        self.standings.iter().enumerate().filter_map(move |(rank, &trial)| {
            let mut distances = kernel.squared_distances(trial.point, &self.score().points, 0);
            let neighbour = NEIGHBOURS.min(distances.len() - 1);
            let mut reach = *distances.select_nth_unstable_by(neighbour, f64::total_cmp).1;

            let better = self.standings[..rank].iter().zip(kernel.squared_distances(trial.point, &ranked, 0));
            if let Some((nearest, distance)) = better.min_by(|a, b| a.1.total_cmp(&b.1))
                && let Some(halfway) = self.halfway(trial.point, nearest.point)
            {
                let is_feasible = self.constraints.iter().all(|constraint| constraint.is_expected_to_hold(&halfway));
                if is_feasible && self.score().mean_at(&halfway) < trial.value + RIDGE {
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
