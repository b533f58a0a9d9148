//! Steps as JSON lines or CSV.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use anyhow::Result;
use serde::Serialize;
use tuner_core::Params;
use tuner_core::spec::StudySpec;
use tuner_core::trace::TracedStep;

use crate::output::{Cell, column_name, json_line, note, stream, to_csv, trials};

const OWN: [&str; 4] = ["trial", "execution", "step", "scored"];

#[derive(Serialize)]
struct Line<'a> {
    trial: u32,
    execution: u32,
    step: u64,
    scored: bool,
    params: &'a Params,
    /// A value that is not finite becomes `null`, which keeps its column numeric in a data frame.
    metrics: BTreeMap<&'a str, f64>,
}

/// Prints steps.
pub struct Rows {
    /// Only CSV has them.
    columns: Option<Columns>,
    is_empty: bool,
}

impl Rows {
    pub fn json() -> Self {
        Self { columns: None, is_empty: true }
    }

    /// The metrics of the first steps that are printed join `metrics`, and then the header is fixed.
    pub fn csv(spec: &StudySpec, metrics: Vec<String>) -> Self {
        let columns = Columns {
            params: spec.space.names().map(str::to_owned).collect(),
            metrics: metrics.into_iter().chain([spec.objective.metric.clone()]).collect(),
            left_out: BTreeSet::new(),
        };
        Self { columns: Some(columns), is_empty: true }
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Prints steps of one trial.
    pub fn print(&mut self, params: &Params, steps: &[TracedStep]) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let is_first = std::mem::replace(&mut self.is_empty, false);
        let Some(columns) = &mut self.columns else {
            return stream(&steps.iter().map(|step| line(params, step)).collect::<io::Result<String>>()?);
        };
        columns.admit(steps, is_first);
        let header = is_first.then(|| columns.header());
        stream(&to_csv(header.into_iter().chain(steps.iter().map(|step| columns.row(params, step))))?)
    }

    /// CSV without a row still gets its header, so that it loads.
    pub fn end(self) -> Result<()> {
        stream(&to_csv(self.columns.filter(|_| self.is_empty).map(|columns| columns.header()))?)
    }
}

fn line(params: &Params, TracedStep { id, is_scored, metrics }: &TracedStep) -> io::Result<String> {
    let (trial, execution, metrics) = (id.execution.trial, id.execution.execution, metrics.iter().collect());
    json_line(&Line { trial, execution, step: id.step, scored: *is_scored, params, metrics })
}

struct Columns {
    params: Vec<String>,
    metrics: BTreeSet<String>,
    /// The metrics that came after the header, and were warned of.
    left_out: BTreeSet<String>,
}

impl Columns {
    fn admit(&mut self, steps: &[TracedStep], is_before_header: bool) {
        for (name, _) in steps.iter().flat_map(|step| step.metrics.iter()) {
            if is_before_header {
                self.metrics.insert(name.to_owned());
            } else if !self.metrics.contains(name) && self.left_out.insert(name.to_owned()) {
                note(format_args!("warning: the metric `{name}` came after the header, and has no column"));
            }
        }
    }

    fn header(&self) -> Vec<Cell> {
        let taken: Vec<&str> = OWN.into_iter().chain(self.params.iter().map(String::as_str)).collect();
        let params = self.params.iter().map(|name| column_name("params", name, &OWN));
        let metrics = self.metrics.iter().map(|name| column_name("metrics", name, &taken));
        OWN.into_iter().map(str::to_owned).chain(params).chain(metrics).map(Cell::from).collect()
    }

    fn row(&self, params: &Params, TracedStep { id, is_scored, metrics }: &TracedStep) -> Vec<Cell> {
        let own =
            [id.execution.trial.into(), id.execution.execution.into(), id.step.into(), is_scored.to_string().into()];
        let params = trials::values(self.params.iter().map(String::as_str), params);
        own.into_iter().chain(params).chain(self.metrics.iter().map(|name| metrics.get(name).into())).collect()
    }
}
