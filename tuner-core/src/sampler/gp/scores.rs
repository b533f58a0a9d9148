//! Turning what the trials measured into values that a Gaussian process can fit.

use super::fit::Targets;
use super::vector::median;
use crate::sampler::Outcome;
use crate::sampler::forecast::Forecast;
use crate::sampler::record::Record;

/// No value counts as further from the best than this many times the median one.
const WORST_GAP: f64 = 1e6;
/// The spread of a typical trial counts for this many executions beside a trial's own.
const POOLED_EXECUTIONS: f64 = 2.0;
/// Values are divided by this first, so that no difference overflows.
const HEADROOM: f64 = 4.0;

/// One trial's value of one metric.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    value: f64,
    /// The standard deviation of the executions, and their number, if there are several.
    executions: Option<(Option<f64>, u32)>,
    /// The standard deviation of a forecast's error.
    error: f64,
    is_rough: bool,
}

impl Reading {
    pub fn new(value: f64, is_rough: bool) -> Self {
        Self { value, executions: None, error: 0.0, is_rough }
    }

    pub fn of_score(record: &Record) -> Option<Self> {
        let executions = match record.outcome {
            Outcome::Completed { stddev, count, .. } if count > 1 => Some((stddev, count)),
            _ => None,
        };
        Some(Self { executions, ..Self::new(record.loss?, false) })
    }

    /// Of the score that a trial would have at the top.
    pub fn of_forecast(record: &Record, forecast: &Forecast) -> Option<Self> {
        let (value, error, is_rough) = (forecast.loss, forecast.stddev, record.is_pruned());
        Some(Self { value, error, is_rough, ..Self::of_score(record)? })
    }
}

/// Makes a value a gap: how far it is from one end of all the values, where the median is 1.
#[derive(Clone, Copy)]
struct Scale {
    /// 1 if that end is the lowest value, and -1 if it is the highest.
    sign: f64,
    end: f64,
    unit: f64,
}

impl Scale {
    fn new(readings: &[Reading], sign: f64) -> Self {
        let values = || readings.iter().map(|reading| sign * reading.value / HEADROOM);
        let end = values().fold(f64::INFINITY, f64::min);
        // Ties are counted once, lest a plateau of useless trials set the scale.
        let mut gaps: Vec<_> = values().map(|value| value - end).filter(|gap| *gap > 0.0).collect();
        gaps.sort_by(f64::total_cmp);
        gaps.dedup();
        Self { sign, end, unit: median(gaps).unwrap_or(1.0) }
    }

    fn gap(self, value: f64) -> f64 {
        ((self.sign * value / HEADROOM - self.end) / self.unit).clamp(-WORST_GAP, WORST_GAP)
    }
}

/// Takes a value to the standardised log of its gap plus an offset. A small offset tames the far values and spreads
/// the near ones, and a large one changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Warp {
    scale: Scale,
    offset: f64,
    mean: f64,
    pub spread: f64,
}

impl Warp {
    /// -1 if it turns the order of the values round, and else 1.
    pub fn sign(&self) -> f64 {
        self.scale.sign
    }

    pub fn apply(&self, value: f64) -> f64 {
        // A bound can lie beyond all the values, where there may be no log.
        let ratio = self.scale.gap(value) / self.offset;
        let beyond = (ratio + 0.9).min(0.0);
        ((ratio - beyond).ln_1p() + 10.0 * beyond - self.mean) / self.spread
    }

    /// The finite value that a warped one stands for.
    pub fn undo(&self, warped: f64) -> f64 {
        let Scale { sign, end, unit } = self.scale;
        let gap = (self.offset * self.log(warped).exp_m1()).min(WORST_GAP);
        (sign * HEADROOM * (end + unit * gap)).clamp(f64::MIN, f64::MAX)
    }

    /// The log that a warped value stands for. Its exponential is linear in the metric.
    pub fn log(&self, warped: f64) -> f64 {
        self.mean + self.spread * warped
    }
}

pub(super) struct Scores {
    scale: Scale,
    /// Multiplies every offset.
    shrinkage: f64,
    gaps: Vec<f64>,
    /// The variance of each gap.
    noises: Vec<f64>,
    rough: Vec<bool>,
}

impl Scores {
    /// For losses, whose long tail is taken to be on the bad side.
    pub fn of_losses(readings: &[Reading]) -> Self {
        Self::new(readings, Scale::new(readings, 1.0), 1.0)
    }

    /// For any metric. Its long tail may be on either side, and the plain log suits one that spans decades.
    pub fn of_metric(readings: &[Reading]) -> Self {
        let [up, down] = [1.0, -1.0].map(|sign| Scale::new(readings, sign));
        let scale = if up.unit > 2.0 * down.unit { down } else { up };
        let shrinkage = if scale.end > 0.0 { (5.0 * scale.end / scale.unit).clamp(0.01, 1.0) } else { 1.0 };
        Self::new(readings, scale, shrinkage)
    }

    fn new(readings: &[Reading], scale: Scale, shrinkage: f64) -> Self {
        Self {
            scale,
            shrinkage,
            gaps: readings.iter().map(|reading| scale.gap(reading.value)).collect(),
            noises: noises(readings, |stddev| (stddev / HEADROOM / scale.unit).min(WORST_GAP).powi(2)),
            rough: readings.iter().map(|reading| reading.is_rough).collect(),
        }
    }

    pub fn warped(&self, offset: f64) -> (Warp, Targets) {
        let offset = offset * self.shrinkage;
        let logs: Vec<_> = self.gaps.iter().map(|gap| (gap / offset).ln_1p()).collect();
        let count = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let spread = (logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / count).sqrt();
        let spread = if spread > 0.0 { spread } else { 1.0 / offset };
        let slopes = || self.gaps.iter().map(|gap| 1.0 / ((gap + offset) * spread));
        let targets = Targets {
            values: logs.iter().map(|log| (log - mean) / spread).collect(),
            noises: slopes().zip(&self.noises).map(|(slope, noise)| slope * slope * noise).collect(),
            rough: self.rough.clone(),
            log_slope: slopes().map(f64::ln).sum(),
        };
        (Warp { scale: self.scale, offset, mean, spread }, targets)
    }
}

/// The variance of each trial's mean. A few executions say little about their own spread, so it is
/// blended with that of a typical trial.
fn noises(readings: &[Reading], variance_of: impl Fn(f64) -> f64) -> Vec<f64> {
    let measured = |reading: &Reading| match reading.executions {
        Some((stddev, count)) => (stddev.map(&variance_of), f64::from(count)),
        None => (None, 1.0),
    };
    let pooled = median(readings.iter().filter_map(|reading| measured(reading).0).collect()).unwrap_or(0.0);
    let noise = |(own, count): (Option<f64>, f64)| {
        let squares = own.unwrap_or(pooled) * (count - 1.0) + pooled * POOLED_EXECUTIONS;
        squares / (count - 1.0 + POOLED_EXECUTIONS) / count
    };
    readings.iter().map(|reading| noise(measured(reading)) + variance_of(reading.error)).collect()
}
