//! A study's state and its space.

use std::io;

use serde_json::{Value as Json, json};
use tuner_core::command_hints::Hints;
use tuner_core::remedy::state_word;
use tuner_core::spec::StudySpec;
use tuner_core::{Overview, Tally};

use super::{Cell, Table, counted, note, print, print_json, trials};
use crate::cli::Format;

const LABEL_WIDTH: usize = 12;

pub fn print_status(study: &Overview, json: bool) -> io::Result<()> {
    if json { print_json(&to_json(study)) } else { print(labelled(&lines(study))) }
}

pub fn to_json(Overview { spec, status, best, warnings, notes, .. }: &Overview) -> Json {
    let mut object = json!({"name": spec.name, "objective": spec.objective, "max_trials": spec.max_trials});
    for part in [json!(status), json!(notes)] {
        if let (Some(object), Json::Object(part)) = (object.as_object_mut(), part) {
            object.extend(part);
        }
    }
    if spec.further_metrics().next().is_some() {
        (object["objectives"], object["constraints"]) = (json!(spec.all_objectives()), json!(spec.constraints));
    }
    let mut best = best.clone();
    best.iter_mut().for_each(|best| spec.space.arrange(&mut best.params));
    object["best"] = json!(best);
    object["warnings"] = json!(warnings);
    object
}

/// Where a study stands, for [`labelled`].
pub fn lines(study: &Overview) -> Vec<(&'static str, String)> {
    let Overview { spec, status, best, warnings, notes, .. } = study;
    let reason = status.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let planned = status.tally.planned(spec).map(|planned| format!(" of {planned}")).unwrap_or_default();
    let mut lines = vec![
        ("study", spec.name.clone()),
        ("state", format!("{}{reason}", state_word(status))),
        ("objective", spec.goals()),
        ("trials", format!("{}{planned} ended: {}", status.tally.ended(), counts(status.tally))),
        ("executions", format!("{} completed", status.tally.completed_executions)),
    ];
    lines.extend(best.as_ref().and_then(|best| {
        let settings = trials::settings(&spec.space, &best.params);
        let score = if spec.objectives.is_empty() { trials::score(best) } else { trials::result(spec, best) };
        let confirms = best.confirms.map(|leader| format!(", which confirms trial {leader}")).unwrap_or_default();
        Some(("best", format!("{} in trial {}{confirms}: {settings}", score?, best.number)))
    }));
    if best.is_none() && status.tally.completed > 0 {
        lines.push(("best", format!("none, since {}", study.why_no_best())));
    }
    lines.extend(notes.labelled());
    lines.extend(warnings.iter().map(|warning| ("warning", warning.to_string())));
    lines
}

/// Texts beside their labels. A text's later lines are indented, so that none can pass for a label.
pub fn labelled(lines: &[(&str, String)]) -> String {
    let indent = format!("\n{:LABEL_WIDTH$}", "");
    let line =
        |(label, text): &(&str, String)| format!("{label:LABEL_WIDTH$}{}", text.trim_end().replace('\n', &indent));
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn print_list(studies: &[Overview], format: Format, hints: &Hints) -> io::Result<()> {
    if format.json {
        return print_json(&studies.iter().map(to_json).collect::<Vec<_>>());
    }
    if studies.is_empty() && !format.csv {
        let Hints { place, access, .. } = hints;
        note(format_args!("There are no studies yet; `tuner create{place}{access}` makes one from its file."));
        return Ok(());
    }
    let mut table = Table::new(["study", "state", "ended", "planned", "goal", "metric", "best", "stddev", "reason"]);
    for Overview { spec, status, best, .. } in studies {
        table.push([
            Cell::from(spec.name.as_str()),
            if format.csv { status.state.as_str() } else { state_word(status) }.into(),
            status.tally.ended().into(),
            status.tally.planned(spec).into(),
            spec.objective.goal.as_str().into(),
            spec.objective.metric.as_str().into(),
            best.as_ref().and_then(|best| best.score).into(),
            best.as_ref().and_then(|best| best.stddev).into(),
            status.reason.clone().into(),
        ]);
    }
    table.print(format.csv)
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
    let counts = shown.map(|(count, state)| format!("{count} {state}")).collect::<Vec<_>>().join(", ");
    if tally.set_aside == 0 { counts } else { format!("{counts}; {} of them set aside", tally.set_aside) }
}

/// As in "30 trials of 3 executions each, to maximize val_accuracy".
pub fn plan(spec: &StudySpec) -> String {
    let trials = match (spec.planned_trials(), spec.scheduler.and_then(|scheduler| scheduler.total_steps)) {
        (Some(count), _) => counted(count, "trial"),
        (None, Some(steps)) => format!("trials for {} in all,", counted(steps, "step")),
        (None, None) => "trials without a limit,".to_owned(),
    };
    let executions = counted(spec.executions_per_trial, "execution");
    format!("{trials} of {executions} each, to {}", spec.goals())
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
