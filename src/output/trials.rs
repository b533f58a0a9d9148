//! Trials, as tables and lines.

use std::io;

use tuner_core::space::{Domain, Space};
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Trial};

use super::{Cell, Table, mean_and_deviation, print_json};
use crate::cli::Format;

pub fn print(spec: &StudySpec, mut trials: Vec<Trial>, format: Format) -> io::Result<()> {
    if format.json {
        trials.iter_mut().for_each(|trial| spec.space.arrange(&mut trial.params));
        return print_json(&trials);
    }
    if format.csv { for_spreadsheets(spec, &trials) } else { for_people(spec, &trials) }.print(format.csv)
}

fn for_people(spec: &StudySpec, trials: &[Trial]) -> Table {
    let own = ["trial", "state", &spec.objective.metric, "executions"];
    let mut table = Table::new(own.into_iter().chain(searched(&spec.space)).chain(["message"]));
    for trial in trials {
        let executions = format!("{}/{}", trial.scores().len(), trial.executions.len());
        let own = [trial.number.into(), trial.state.as_str().into(), score(trial).into(), executions.into()];
        let values = values(searched(&spec.space), &trial.params);
        table.push(own.into_iter().chain(values).chain([trial.message.clone().into()]));
    }
    table
}

fn for_spreadsheets(spec: &StudySpec, trials: &[Trial]) -> Table {
    const OWN: [&str; 6] = ["number", "state", "score", "stddev", "executions", "message"];
    let column = |name: &str| if OWN.contains(&name) { format!("params.{name}") } else { name.to_owned() };
    let columns: Vec<String> = spec.space.names().map(column).collect();
    let mut table = Table::new(OWN.into_iter().chain(columns.iter().map(String::as_str)));
    for trial in trials {
        let own = [
            trial.number.into(),
            trial.state.as_str().into(),
            trial.score.into(),
            trial.stddev.into(),
            Cell::Int(trial.scores().len() as i64),
            trial.message.clone().into(),
        ];
        table.push(own.into_iter().chain(values(spec.space.names(), &trial.params)));
    }
    table
}

/// The names of the parameters that are not fixed.
fn searched(space: &Space) -> impl Iterator<Item = &str> {
    space.iter().filter(|(_, parameter)| !matches!(parameter.domain, Domain::Fixed { .. })).map(|(name, _)| name)
}

pub fn values<'a>(names: impl Iterator<Item = &'a str>, params: &Params) -> impl Iterator<Item = Cell> {
    names.map(|name| params.get(name).cloned().into())
}

pub fn score(trial: &Trial) -> Option<String> {
    trial.score.map(|mean| mean_and_deviation(mean, trial.stddev))
}

/// The searched parameters, as in `lr=0.003 layers=2`.
pub fn settings(space: &Space, params: &Params) -> String {
    let setting = |name| Some(format!("{name}={}", Cell::from(params.get(name)?.clone()).for_people()));
    searched(space).filter_map(setting).collect::<Vec<_>>().join(" ")
}
