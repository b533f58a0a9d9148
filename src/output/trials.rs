//! Trials, as tables and lines.

use std::collections::BTreeSet;
use std::io;

use serde_json::json;
use tuner_core::advice;
use tuner_core::precision::Precision;
use tuner_core::space::{Domain, Parameter, Space};
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Trial};

use super::streams::write;
use super::{Cell, JsonArray, Table, column_name, mean_and_deviation, note, number, print, print_json, to_csv};
use crate::cli::Format;

const OWN_COLUMNS: [&str; 6] = ["number", "state", "score", "stddev", "executions", "message"];

/// Prints the first `count` of a study's best trials, and any doubts about the leader, which JSON and CSV leave to stderr.
pub fn print_best(spec: &StudySpec, best: &[Trial], count: u32, format: Format) -> io::Result<()> {
    let mut listing = Listing::new(spec, format);
    write(&(listing.page(best.iter().take(count as usize).cloned().collect())? + &listing.end()?))?;
    let doubts = advice::sentences(spec, best).join("\n");
    match (doubts.is_empty(), format.is_for_people()) {
        (true, _) => {}
        (false, true) => print(format_args!("\n{doubts}"))?,
        (false, false) => note(doubts),
    }
    Ok(())
}

/// A list of trials that is printed a page at a time.
pub struct Listing<'a> {
    spec: &'a StudySpec,
    format: Format,
    array: JsonArray,
    has_begun: bool,
}

impl<'a> Listing<'a> {
    pub fn new(spec: &'a StudySpec, format: Format) -> Self {
        Self { spec, format, array: JsonArray::default(), has_begun: false }
    }

    /// For people, each page is a table of its own.
    pub fn page(&mut self, mut trials: Vec<Trial>) -> io::Result<String> {
        let (space, is_first) = (&self.spec.space, !std::mem::replace(&mut self.has_begun, true));
        if self.format.json {
            trials.iter_mut().for_each(|trial| space.arrange(&mut trial.params));
            self.array.part(&trials)
        } else if self.format.csv {
            to_csv(
                is_first.then(|| header(self.spec)).into_iter().chain(trials.iter().map(|trial| row(self.spec, trial))),
            )
        } else if trials.is_empty() {
            Ok(String::new())
        } else {
            Ok(format!("{}{}\n", if is_first { "" } else { "\n" }, for_people(self.spec, &trials).to_text()))
        }
    }

    pub fn end(mut self) -> io::Result<String> {
        if self.format.json { Ok(self.array.end().to_owned()) } else { self.page(Vec::new()) }
    }
}

fn for_people(spec: &StudySpec, trials: &[Trial]) -> Table {
    let own =
        ["trial", "state", &spec.objective.metric].into_iter().chain(spec.further_metrics()).chain(["executions"]);
    let names = varied(&spec.space, trials.iter().map(|trial| &trial.params));
    let mut table = Table::new(own.chain(names.iter().copied()).chain(["message"]));
    let precision = Precision::telling_apart(trials.iter().filter_map(|trial| trial.score));
    for trial in trials {
        let score = trial.score.map(|mean| precision.mean_and_deviation(mean, trial.stddev));
        let executions = format!("{}/{}", trial.scores().len(), trial.executions.len());
        let own = [trial.number.into(), trial.state.as_str().into(), score.into()];
        let own = own.into_iter().chain(further_values(spec, trial)).chain([executions.into()]);
        table.push(own.chain(values(names.iter().copied(), &trial.params)).chain([trial.description().into()]));
    }
    table
}

fn header(spec: &StudySpec) -> Vec<Cell> {
    let params = spec.space.names().map(|name| column_name("params", name, &OWN_COLUMNS).into());
    let taken = Vec::from_iter(OWN_COLUMNS.into_iter().chain(spec.space.names()));
    let metrics = spec.further_metrics().map(|name| column_name("metrics", name, &taken).into());
    OWN_COLUMNS.into_iter().map(Cell::from).chain(params).chain(metrics).collect()
}

fn row(spec: &StudySpec, trial: &Trial) -> Vec<Cell> {
    let own = [
        trial.number.into(),
        trial.state.as_str().into(),
        trial.score.into(),
        trial.stddev.into(),
        Cell::Int(trial.scores().len() as i64),
        trial.description().into(),
    ];
    own.into_iter().chain(values(spec.space.names(), &trial.params)).chain(further_values(spec, trial)).collect()
}

fn further_values<'a>(spec: &'a StudySpec, trial: &'a Trial) -> impl Iterator<Item = Cell> {
    spec.further_metrics().map(|name| trial.mean_of(name).into())
}

/// The names of the parameters that are not fixed, or had another value in one of these points.
pub fn varied<'a>(space: &'a Space, points: impl Iterator<Item = &'a Params> + Clone) -> Vec<&'a str> {
    let is_varied = |(name, parameter): &(&str, &Parameter)| {
        !matches!(parameter.domain, Domain::Fixed { .. })
            || points.clone().filter_map(|point| point.get(*name)).any(|value| parameter.domain.admit(value).is_err())
    };
    let removed = points.clone().flat_map(|point| point.keys()).filter(|name| space.get(name).is_none());
    let removed = BTreeSet::from_iter(removed.map(String::as_str));
    space.iter().filter(is_varied).map(|(name, _)| name).chain(removed).collect()
}

pub fn values<'a>(names: impl Iterator<Item = &'a str>, params: &Params) -> impl Iterator<Item = Cell> {
    names.map(|name| params.get(name).cloned().into())
}

pub fn score(trial: &Trial) -> Option<String> {
    trial.score.map(|mean| mean_and_deviation(mean, trial.stddev))
}

/// A completed trial's objectives and constrained metrics, as in `accuracy 0.9 ± 0.01, latency 12`.
pub fn result(spec: &StudySpec, trial: &Trial) -> Option<String> {
    let further = spec.further_metrics().filter_map(|name| Some(format!(", {name} {}", number(trial.mean_of(name)?))));
    Some(format!("{} {}{}", spec.objective.metric, score(trial)?, String::from_iter(further)))
}

/// Each trial of a lineage, with the steps for which its values held.
pub fn print_lineage(spec: &StudySpec, mut lineage: Vec<Trial>, format: Format) -> io::Result<()> {
    lineage.iter_mut().for_each(|trial| spec.space.arrange(&mut trial.params));
    let start = |trial: &Trial| trial.parent.map_or(0, |parent| parent.step);
    if format.json {
        let stage = |trial: &Trial| json!({"trial": trial.number, "after_step": start(trial), "params": trial.params});
        return print_json(&Vec::from_iter(lineage.iter().map(stage)));
    }
    let (own, names) = (["trial", "after_step"], varied(&spec.space, lineage.iter().map(|trial| &trial.params)));
    let columns = Vec::from_iter(names.iter().map(|name| column_name("params", name, &own)));
    let mut table = Table::new(own.into_iter().chain(columns.iter().map(String::as_str)));
    for trial in &lineage {
        let own = [Cell::from(trial.number), start(trial).into()];
        table.push(own.into_iter().chain(values(names.iter().copied(), &trial.params)));
    }
    table.print(format.csv)
}

/// The searched parameters, as in `lr=0.003 layers=2`.
pub fn settings(space: &Space, params: &Params) -> String {
    let setting = |name| Some(format!("{name}={}", Cell::from(params.get(name)?.clone()).for_people()));
    varied(space, std::iter::once(params)).into_iter().filter_map(setting).collect::<Vec<_>>().join(" ")
}
