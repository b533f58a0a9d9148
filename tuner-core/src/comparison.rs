//! Some trials of a study, side by side.

use indexmap::IndexSet;

use crate::activity::ExecutionTime;
use crate::hint::seconds;
use crate::precision::Precision;
use crate::score::Score;
use crate::spec::StudySpec;
use crate::{Trial, Value};

/// More would not fit side by side.
pub const MOST_TRIALS: usize = 12;
/// Each of which may cost a pass over its trials.
pub const MOST_STUDIES: usize = 8;

/// The labels of the results that a page shows as more than text.
pub const STATE: &str = "state";
pub const CODE: &str = "code";

/// What the trials are compared by.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// State, score, training time, code and remarks.
    pub results: Vec<Row>,
    /// The parameters in which the trials differ. A lone trial has all of them here.
    pub differing: Vec<Row>,
    pub same: Vec<Row>,
    /// Means over the executions that have a score, at their scored steps.
    pub metrics: Vec<Row>,
}

/// One property of each trial. One that none has gets no row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Row {
    pub label: String,
    pub cells: Vec<Option<String>>,
}

impl Row {
    pub fn differs(&self) -> bool {
        self.cells.windows(2).any(|pair| pair[0] != pair[1])
    }
}

impl Comparison {
    pub fn of(spec: &StudySpec, trials: &[Trial], times: &[ExecutionTime]) -> Self {
        let row = |label: &str, cell: &dyn Fn(&Trial) -> Option<String>| {
            let cells: Vec<_> = trials.iter().map(cell).collect();
            cells.iter().any(Option::is_some).then(|| Row { label: label.to_owned(), cells })
        };
        let scores = |label: &str, score: &dyn Fn(&Trial) -> Option<Score>| {
            let precision = Precision::telling_apart(trials.iter().filter_map(score).map(|score| score.mean));
            row(label, &|trial| score(trial).map(|score| precision.mean_and_deviation(score.mean, score.stddev)))
        };
        let time = |trial: &Trial| {
            let own = times.iter().filter(|time| time.id.trial == trial.number);
            own.map(|time| time.seconds).reduce(|sum, more| sum + more).map(seconds)
        };
        let results = [
            row(STATE, &|trial| Some(trial.state.to_string())),
            scores("score", &|trial| Some(Score { mean: trial.score?, stddev: trial.stddev })),
            row("executions", &|trial| Some(format!("{} of {}", trial.scores().len(), trial.executions.len()))),
            row("training time", &time),
            row(CODE, &|trial| trial.code.as_ref().map(ToString::to_string)),
            row("remarks", &Trial::description),
        ];

        let stored = trials.iter().flat_map(|trial| trial.params.keys().map(String::as_str));
        let parameter = |name: &str| {
            let floats = trials.iter().filter_map(|trial| trial.params.get(name)?.as_f64());
            let precision = Precision::telling_apart(floats);
            row(name, &|trial| match trial.params.get(name)? {
                Value::Float(float) => Some(format!("{:?}", precision.round(*float))),
                other => Some(other.to_string()),
            })
        };
        let parameters = IndexSet::<_>::from_iter(spec.space.names().chain(stored)).into_iter().filter_map(parameter);
        let (differing, same) = parameters.partition(|row| row.differs() || trials.len() == 1);
        let reported = trials.iter().flat_map(|trial| &trial.executions).flat_map(|it| it.metrics.iter());
        let mut metrics = IndexSet::<&str>::from_iter(reported.map(|(name, _)| name));
        metrics.sort_by_key(|name| (*name != spec.objective.metric, *name));
        Self {
            results: results.into_iter().flatten().collect(),
            differing,
            same,
            metrics: metrics.into_iter().filter_map(|name| scores(name, &|trial| spread(trial, name))).collect(),
        }
    }
}

fn spread(trial: &Trial, metric: &str) -> Option<Score> {
    let mean = trial.mean_of(metric)?;
    let scored = trial.executions.iter().filter(|execution| execution.score.is_some());
    let values: Vec<f64> = scored.filter_map(|execution| execution.metrics.get(metric)).collect();
    Some(Score { mean, stddev: mean.is_finite().then(|| Score::of(&values)?.stddev).flatten() })
}
