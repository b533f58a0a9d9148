//! What is fitted to the trials that have a result. That is most of a suggestion's cost, so all suggestions share it
//! until another result comes.

use std::sync::Arc;

use super::curves;
use super::metric::Metric;
use super::process::Process;
use super::success::Classifier;
use crate::sampler::History;
use crate::sampler::record::Record;

const MOST_ENDED: usize = 250;
/// How many of those are the best ones, once there are too many for all.
const BEST_ENDED: usize = 100;

pub(super) struct Evidence {
    results_version: u64,
    pub score: Metric,
    /// What that expects at each of the [`trials`].
    pub expected: Vec<f64>,
    /// Those that a trial has reported.
    pub later_objectives: Vec<Metric>,
    /// The same, each with its place among the study's constraints.
    pub constrained: Vec<(usize, Metric)>,
    /// Absent while no trial has failed.
    pub classifier: Option<Classifier>,
}

/// The trials that it is fitted to.
pub(super) fn trials(history: &History) -> Vec<&Record> {
    curves::trials(history).unwrap_or_else(|| history.summary(MOST_ENDED, BEST_ENDED))
}

impl Evidence {
    pub fn fit(history: &History, sources: &[Arc<Process>]) -> Option<Self> {
        let (encoding, ended) = (history.encoding(), trials(history));
        let score = Metric::of_score(encoding, &ended, curves::forecasts(history), sources)?;
        let later_objective = |index: usize| Metric::of_further(encoding, &ended, |record| record.later_losses[index]);
        let constrained =
            |index: usize| Some((index, Metric::of_further(encoding, &ended, |record| record.constrained[index])?));
        let has_failures = !ended.iter().all(|record| record.has_succeeded());
        Some(Self {
            results_version: history.results_version(),
            expected: ended.iter().map(|record| score.process.mean_at(&record.point)).collect(),
            score,
            later_objectives: (0..ended.first()?.later_losses.len()).filter_map(later_objective).collect(),
            constrained: (0..history.constraints().len()).filter_map(constrained).collect(),
            classifier: if has_failures { Some(Classifier::fit(encoding, &ended)?) } else { None },
        })
    }

    pub fn is_current(&self, history: &History) -> bool {
        self.results_version == history.results_version()
    }
}
