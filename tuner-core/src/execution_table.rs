//! Trials as a table with a row for each execution, which holds its seed, its duration and every metric.

use std::collections::HashMap;

use crate::activity::ExecutionTime;
use crate::cell::{Cell, column_name};
use crate::spec::StudySpec;
use crate::{Execution, ExecutionId, Trial};

const OF_TRIAL: [&str; 5] = ["number", "state", "score", "stddev", "message"];
const OF_EXECUTION: [&str; 7] =
    ["execution", "execution_state", "execution_score", "seed", "steps", "best_step", "seconds"];

/// The columns, which are fixed before the first row.
#[derive(Debug, Clone)]
pub struct ExecutionTable {
    params: Vec<String>,
    metrics: Vec<String>,
}

impl ExecutionTable {
    pub fn new(spec: &StudySpec, metrics: Vec<String>) -> Self {
        Self { params: spec.space.names().map(str::to_owned).collect(), metrics }
    }

    pub fn header(&self) -> Vec<Cell> {
        let own = [&OF_TRIAL[..], &OF_EXECUTION].concat();
        let taken = Vec::from_iter(own.iter().copied().chain(self.params.iter().map(String::as_str)));
        let params = self.params.iter().map(|name| column_name("params", name, &own).into());
        let metrics = self.metrics.iter().map(|name| column_name("metrics", name, &taken).into());
        own.iter().copied().map(Cell::from).chain(params).chain(metrics).collect()
    }

    pub fn rows(&self, trials: &[Trial], times: &[ExecutionTime]) -> Vec<Vec<Cell>> {
        let times: HashMap<_, _> = times.iter().map(|time| (time.id, time.seconds)).collect();
        let row = |trial: &Trial, execution: &Execution| {
            let seconds = times.get(&ExecutionId { trial: trial.number, execution: execution.number });
            let of_trial: [Cell; OF_TRIAL.len()] = [
                trial.number.into(),
                trial.state.as_str().into(),
                trial.score.into(),
                trial.stddev.into(),
                trial.description().into(),
            ];
            let of_execution: [Cell; OF_EXECUTION.len()] = [
                execution.number.into(),
                execution.state.as_str().into(),
                execution.score.into(),
                execution.seed.into(),
                execution.steps.into(),
                execution.best_step.into(),
                // The clock has no finer ticks.
                seconds.map(|seconds| (seconds * 1e3).round() / 1e3).into(),
            ];
            let params = self.params.iter().map(|name| trial.params.get(name).cloned().into());
            let metrics = self.metrics.iter().map(|name| execution.metrics.get(name).into());
            of_trial.into_iter().chain(of_execution).chain(params).chain(metrics).collect()
        };
        trials.iter().flat_map(|trial| trial.executions.iter().map(|execution| row(trial, execution))).collect()
    }
}
