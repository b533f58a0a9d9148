//! The model of one metric: a process, and the warp between the metric and the process's values.

use std::sync::Arc;

use super::fit::fit_with_trend;
use super::kernel::Points;
use super::process::Process;
use super::scores::{Reading, Scores, Warp};
use crate::sampler::encoding::Encoding;
use crate::sampler::forecast::Forecasts;
use crate::sampler::precedent::Precedent;
use crate::sampler::record::Record;

/// The variance of a value that is only believed.
const BELIEF_NOISE: f64 = 1e-6;

#[derive(Clone)]
pub(super) struct Metric {
    pub process: Process,
    pub warp: Warp,
}

impl Metric {
    /// Of the primary objective's loss at the top, which may follow those of the `sources`.
    pub fn of_score<'a>(
        encoding: &Encoding,
        records: &[&'a Record],
        forecasts: &Forecasts,
        sources: &[Arc<Process>],
    ) -> Option<Self> {
        let read = |record: &'a Record| {
            let reading = match forecasts.get(&record.number) {
                Some(forecast) => Reading::of_forecast(record, forecast),
                None => Reading::of_score(record),
            };
            Some((&record.point[..], reading?))
        };
        let (points, readings): (Vec<&[f64]>, Vec<_>) = records.iter().copied().filter_map(read).unzip();
        Self::fit(Points::new(encoding, points), &Scores::of_losses(&readings), sources)
    }

    /// Of a later objective or a constrained metric. `None` while no trial has a `value`.
    pub fn of_further(
        encoding: &Encoding,
        records: &[&Record],
        value: impl Fn(&Record) -> Option<f64>,
    ) -> Option<Self> {
        let read = |record| value(record).map(|value| (&record.point[..], Reading::new(value, record.is_pruned())));
        let (points, readings): (Vec<&[f64]>, Vec<_>) = records.iter().copied().filter_map(read).unzip();
        Self::fit(Points::new(encoding, points), &Scores::of_metric(&readings), &[])
    }

    /// Of the loss in another study.
    pub fn of_source(encoding: &Encoding, source: &Precedent) -> Option<Self> {
        let points = Points::new(encoding, source.trials.iter().map(|(point, _)| &point[..]));
        let readings: Vec<_> = source.trials.iter().map(|(_, loss)| Reading::new(*loss, false)).collect();
        let mut metric = Self::fit(points, &Scores::of_losses(&readings), &[])?;
        // Else its forecasts would fade away from the one value that the source had.
        metric.process.ignore_constant_dimensions();
        Some(metric)
    }

    pub fn fit(points: Points, scores: &Scores, sources: &[Arc<Process>]) -> Option<Self> {
        if points.len() == 0 {
            return None;
        }
        let (process, offset) = fit_with_trend(points, |offset| scores.warped(offset).1, sources)?;
        Some(Self { process, warp: scores.warped(offset).0 })
    }

    /// Takes its own forecasts at these points for results, each no lower than its given value. That removes the
    /// doubt which would draw another worker there.
    pub fn believing(&self, points: &[(&[f64], f64)]) -> Option<Self> {
        if points.is_empty() {
            return Some(self.clone());
        }
        let beliefs: Vec<_> = points.iter().map(|&(at, least)| (at, self.process.mean_at(at).max(least))).collect();
        Some(Self { process: self.process.with(beliefs.into_iter(), BELIEF_NOISE)?, warp: self.warp })
    }
}
