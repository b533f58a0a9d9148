//! A study's state and its space.

use std::io;

use serde_json::json;
use tuner_core::spec::StudySpec;
use tuner_core::{Overview, Tally};

use super::{Table, counted, print, print_json, trials};
use crate::cli::Format;

pub fn print_status(study: &Overview, json: bool) -> io::Result<()> {
    let Overview { spec, status, best, .. } = study;
    if json {
        let mut object = json!({"name": spec.name, "objective": spec.objective, "max_trials": spec.max_trials});
        if let (Some(object), serde_json::Value::Object(status)) = (object.as_object_mut(), json!(status)) {
            object.extend(status);
            object.insert("best".to_owned(), json!(best));
        }
        return print_json(&object);
    }
    let reason = status.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    print(format_args!("study       {}\nstate       {}{reason}", spec.name, status.state))?;
    print(format_args!("objective   {} {}", spec.objective.goal, spec.objective.metric))?;
    let planned = spec.planned_trials().map(|planned| format!(" of {planned}")).unwrap_or_default();
    print(format_args!("trials      {}{planned} ended: {}", status.tally.ended(), counts(status.tally)))?;
    print(format_args!("executions  {} completed", status.tally.completed_executions))?;
    match best.as_ref().and_then(|best| Some((best, trials::score(best)?))) {
        Some((best, score)) => {
            let settings = trials::settings(&spec.space, &best.params);
            print(format_args!("best        {score} in trial {}: {settings}", best.number))
        }
        None => Ok(()),
    }
}

/// As in "7 completed, 2 failed". Counts of zero are left out, but for the first.
pub fn counts(tally: Tally) -> String {
    let pending = tally.trials - tally.ended() - tally.running - tally.paused;
    let others = [
        (tally.pruned, "pruned"),
        (tally.failed, "failed"),
        (tally.running, "running"),
        (tally.paused, "paused"),
        (pending, "pending"),
    ];
    let shown = [(tally.completed, "completed")].into_iter().chain(others.into_iter().filter(|(count, _)| *count > 0));
    shown.map(|(count, state)| format!("{count} {state}")).collect::<Vec<_>>().join(", ")
}

/// As in "30 trials of 3 executions each, to maximize val_accuracy".
pub fn plan(spec: &StudySpec) -> String {
    let trials = spec.planned_trials().map_or("trials without a limit,".to_owned(), |count| counted(count, "trial"));
    let executions = counted(spec.executions_per_trial, "execution");
    format!("{trials} of {executions} each, to {} {}", spec.objective.goal, spec.objective.metric)
}

pub fn print_space(spec: &StudySpec, format: Format) -> io::Result<()> {
    if format.json {
        return print_json(&spec.space);
    }
    let mut table = Table::new(["parameter", "values", "when", "default"]);
    for (name, parameter) in spec.space.iter() {
        let when = Some(parameter.conditions()).filter(|conditions| !conditions.is_empty());
        table.push([name.into(), parameter.domain.to_string().into(), when.into(), parameter.default.clone().into()]);
    }
    table.print(format.csv)
}
