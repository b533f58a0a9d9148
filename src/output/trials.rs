//! Trials, as tables and lines.

use std::io;

use tuner_core::advice::advise;
use tuner_core::space::{Domain, Space};
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Trial};

use super::streams::write;
use super::{Cell, JsonArray, Table, column_name, mean_and_deviation, note, print, to_csv};
use crate::cli::Format;

const OWN_COLUMNS: [&str; 6] = ["number", "state", "score", "stddev", "executions", "message"];

/// Prints the first `count` of a study's best trials, and any doubts about the leader, which JSON and CSV leave to stderr.
pub fn print_best(spec: &StudySpec, best: &[Trial], count: u32, format: Format) -> io::Result<()> {
    let mut listing = Listing::new(spec, format);
    write(&(listing.page(best.iter().take(count as usize).cloned().collect())? + &listing.end()?))?;
    let doubts = advise(spec, best).iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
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
            to_csv(is_first.then(|| header(space)).into_iter().chain(trials.iter().map(|trial| row(space, trial))))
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

fn header(space: &Space) -> Vec<Cell> {
    let params = space.names().map(|name| column_name("params", name, &OWN_COLUMNS).into());
    OWN_COLUMNS.into_iter().map(Cell::from).chain(params).collect()
}

fn row(space: &Space, trial: &Trial) -> Vec<Cell> {
    let own = [
        trial.number.into(),
        trial.state.as_str().into(),
        trial.score.into(),
        trial.stddev.into(),
        Cell::Int(trial.scores().len() as i64),
        trial.message.clone().into(),
    ];
    own.into_iter().chain(values(space.names(), &trial.params)).collect()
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
