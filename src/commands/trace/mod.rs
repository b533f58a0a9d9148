//! `tuner trace`.

mod follow;
mod rows;
mod step_buffer;

use std::collections::HashMap;

use anyhow::{Context, Result};
use tuner_core::Params;
use tuner_core::query::TrialQuery;
use tuner_core::spec::StudySpec;
use tuner_core::trace::StepRange;

use self::rows::Rows;
use super::ending::{exit_status, has_ended};
use crate::cli::{Named, Trace};
use crate::output::note;
use crate::source::Source;

const TRIALS_HELD: u32 = 200;

pub async fn run(options: Trace) -> Result<()> {
    let Named { name, place, format } = &options.study;
    let (source, hints) = (place.read().await?, place.hints()?);
    let mut study = source.study(name).await?;
    let range = StepRange { trial: options.trial, execution: options.execution, start: None };
    let mut rows = if format.csv { Rows::csv(&study.spec, source.metric_names(name).await?) } else { Rows::json() };
    if options.follow && !has_ended(&study) {
        if source.oracle().is_none() {
            note(format_args!("No oracle runs in this folder; waiting for {}.", hints.start_oracle()));
        }
        study = follow::run(&source, &study.spec, range, &mut rows).await?;
    } else {
        if let Some(number) = options.trial {
            source.trial(name, number).await?;
        }
        print_range(&source, &study.spec, range, &mut rows).await?;
    }
    if rows.is_empty() {
        let trials = hints.about("trials --json", name);
        note(format_args!("No such step has been reported. Final metrics belong to no step; {trials} has them."));
    }
    rows.end()?;
    if options.follow && has_ended(&study) { exit_status(&study, &hints) } else { Ok(()) }
}

async fn print_range(source: &Source, spec: &StudySpec, mut range: StepRange, rows: &mut Rows) -> Result<()> {
    let mut points = HashMap::new();
    loop {
        let page = source.steps(&spec.name, range).await?;
        for steps in page.steps.chunk_by(|a, b| a.id.execution.trial == b.id.execution.trial) {
            let trial = steps[0].id.execution.trial;
            if !points.contains_key(&trial) {
                points = points_from(source, spec, trial).await?;
            }
            rows.print(points.get(&trial).with_context(|| format!("trial {trial} is gone"))?, steps)?;
        }
        range.start = page.next;
        if range.start.is_none() {
            return Ok(());
        }
    }
}

/// The parameters of a trial, and of some after it.
async fn points_from(source: &Source, spec: &StudySpec, first: u32) -> Result<HashMap<u32, Params>> {
    let query = TrialQuery { limit: TRIALS_HELD, ..TrialQuery::default() }.starting_at(first.saturating_sub(1));
    let mut trials = source.page_of_trials(&spec.name, &query).await?;
    trials.iter_mut().for_each(|trial| spec.space.arrange(&mut trial.params));
    Ok(trials.into_iter().map(|trial| (trial.number, trial.params)).collect())
}
