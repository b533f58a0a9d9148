//! Bayesian optimisation with a Gaussian process: Snoek et al., "Practical Bayesian Optimization of
//! Machine Learning Algorithms" (2012), with the log expected improvement of Ament et al., "Unexpected
//! Improvements to Expected Improvement" (2023).
//!
//! Departures:
//! - The settings are the most probable ones, not samples. Among them is a warp of the scores.
//! - A running trial is believed to score what the process expects, instead of being integrated out.
//! - A second process learns where trials fail.
//! - A pruned trial counts with a forecast of its final score, and with more noise.
//! - Suggestions take turns between the whole space and a region round the best trial.
//! - A long history is cut down to a summary of bounded size.

mod acquisition;
mod climb;
mod fit;
mod kernel;
mod lbfgs;
mod process;
mod scores;
mod vector;

use rand_chacha::ChaCha8Rng;

use self::acquisition::{Acquisition, fit_success};
use self::climb::Climber;
use self::kernel::Points;
use self::process::Process;
use self::scores::Scores;
use super::encoding::Point;
use super::history::Record;
use super::sobol::Sobol;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

const MOST_ENDED: usize = 250;
/// How many of those are the best ones, once there are too many for all.
const BEST_ENDED: usize = 100;
const MOST_RUNNING: usize = 128;
/// The trials round which candidates are drawn.
const LEADERS: usize = 4;
/// The trials that set the size of the region round the best.
const NEIGHBOURS: usize = 6;
/// What a suggestion from the whole space has to gain, in standard deviations of the scores. It keeps
/// those from polishing the best trial too.
const MARGIN: f64 = 0.03;
/// The variance of a value that is only believed.
const BELIEF_NOISE: f64 = 1e-6;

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
        let peaks = history.is_informative().then(|| peaks(history, rng)).flatten().unwrap_or_default();
        let mut ranked = peaks.iter().map(|point| history.encoding().decode(space, point));
        ranked.find(|params| !history.contains(params)).or_else(|| self.opening.suggest(space, history, rng))
    }
}

/// Points to try, best first, unless no process fits.
fn peaks(history: &History, rng: &mut ChaCha8Rng) -> Option<Vec<Point>> {
    let encoding = history.encoding();
    let ended = history.summary(MOST_ENDED, BEST_ENDED);
    let (scored, failed): (Vec<&Record>, Vec<_>) = ended.iter().partition(|record| record.loss.is_some());
    let scores = Scores::new(&scored);
    let points = Points::new(encoding, scored.iter().map(|record| &record.point[..]));
    let objective = fit::fit(points, |offset| scores.warped(offset))?;

    // The best trial is the one that the process believes in, and not the luckiest.
    let mut standings: Vec<_> = objective.smoothed().zip(&scored).collect();
    standings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let best = standings.first()?.0;
    let leaders: Vec<_> = standings.iter().take(LEADERS).map(|(_, record)| &record.point[..]).collect();

    let is_local = history.len() % 2 == 1;
    let region = if is_local { region(&objective, leaders[0]) } else { vec![(0.0, 1.0); encoding.len()] };
    let margin = if is_local { 0.0 } else { MARGIN };

    let expected = |record: &Record| objective.predict(&record.point).mean;
    let running = history.running().take(MOST_RUNNING).map(|record| (&record.point[..], expected(record)));
    let failures = failed.iter().map(|record| (&record.point[..], expected(record).max(best)));
    let beliefs: Vec<_> = running.chain(failures).collect();
    let acquisition = Acquisition {
        threshold: beliefs.iter().map(|(_, value)| *value).fold(best, f64::min) - margin,
        objective: objective.with(&beliefs, BELIEF_NOISE)?,
        success: if failed.is_empty() { None } else { fit_success(encoding, &ended) },
    };
    Some(Climber { encoding, acquisition: &acquisition, region: &region, rng }.peaks(&leaders))
}

/// A box round `centre` that reaches about as far as its nearest neighbours, and so shrinks as they close in.
fn region(process: &Process, centre: &[f64]) -> Vec<(f64, f64)> {
    let mut distances = process.kernel.squared_distances(centre, &process.points, 0);
    distances.sort_by(f64::total_cmp);
    let radius = distances[NEIGHBOURS.min(distances.len() - 1)].sqrt() / 2.0;
    let range = |(centre, relevance): (&f64, &f64)| {
        let reach = radius / relevance.sqrt();
        // `max` and `min` pass over NaN, so a parameter that the centre lacks gets its whole range.
        ((centre - reach).max(0.0), (centre + reach).min(1.0))
    };
    centre.iter().zip(&process.kernel.relevances).map(range).collect()
}
