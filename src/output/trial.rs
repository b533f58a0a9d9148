//! One trial in full.

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tuner_core::Trial;
use tuner_core::activity::{AttemptView, Member, OutcomeKind, WorkerView};
use tuner_core::spec::StudySpec;

use super::{Table, counted, print_json, seconds, study, trials};

pub fn print(
    spec: &StudySpec,
    mut trial: Trial,
    attempts: &[AttemptView],
    workers: &[WorkerView],
    json: bool,
) -> io::Result<()> {
    spec.space.arrange(&mut trial.params);
    if json {
        let mut object = json!(trial);
        object["attempts"] = json!(attempts);
        return print_json(&object);
    }
    let mut parts = vec![summary(spec, &trial), executions(spec, &trial).to_text()];
    if !attempts.is_empty() {
        parts.push(table_of(attempts, workers).to_text());
    }
    for AttemptView { execution, attempt, failure, members, .. } in attempts {
        if !members.is_empty() {
            let members: Vec<_> =
                members.iter().enumerate().map(|(rank, it)| member(rank, it, failure.is_none())).collect();
            parts.push(format!("Execution {execution}, attempt {attempt} ran on:\n{}", members.join("\n")));
        }
        parts.extend(failure.iter().map(|failure| {
            let message = failure.message.trim_end().replace('\n', "\n  ");
            format!("Execution {execution}, attempt {attempt} failed:\n  {message}")
        }));
    }
    super::print(parts.join("\n\n"))
}

/// An attempt's own failure names those of its members.
fn member(rank: usize, member: &Member, shows_failure: bool) -> String {
    let failure = member.failure.as_ref().filter(|_| shows_failure);
    let failure = failure.map(|it| format!(": {}", it.message.trim_end().replace('\n', "\n    "))).unwrap_or_default();
    let mishap = member.outcome.filter(|outcome| *outcome != OutcomeKind::Completed);
    let mishap = mishap.map(|outcome| format!(" ({})", outcome.as_str().replace('_', " "))).unwrap_or_default();
    format!("  rank {rank}, {} {}{mishap}{failure}", member.host, member.device)
}

fn summary(spec: &StudySpec, trial: &Trial) -> String {
    let mut lines = vec![("trial", format!("{} of `{}`", trial.number, spec.name)), ("state", trial.state.to_string())];
    lines.extend(trial.message.clone().map(|message| ("reason", message)));
    lines.extend(trials::score(trial).map(|score| {
        let executions = counted(trial.scores().len() as u64, "execution");
        ("score", format!("{} {score} over {executions}", spec.objective.metric))
    }));
    lines.extend(trial.remarks());
    lines.extend(trial.code.as_ref().map(|code| ("code", code.to_string())));
    let labels = std::iter::once("parameters").chain(std::iter::repeat(""));
    lines.extend(labels.zip(trial.params.iter().map(|(name, value)| format!("{name}={value}"))));
    study::labelled(&lines)
}

fn executions(spec: &StudySpec, trial: &Trial) -> Table {
    let objective = spec.objective.metric.as_str();
    let names = trial.executions.iter().flat_map(|execution| execution.metrics.iter().map(|(name, _)| name));
    let others: BTreeSet<&str> = names.filter(|name| *name != objective).collect();
    let own = ["execution", "state", "seed", "steps", "scored step", objective];
    let mut table = Table::new(own.into_iter().chain(others.iter().copied()));
    for execution in &trial.executions {
        let own = [
            execution.number.into(),
            execution.state.as_str().into(),
            execution.seed.into(),
            execution.steps.into(),
            execution.best_step.into(),
            execution.score.into(),
        ];
        table.push(own.into_iter().chain(others.iter().map(|name| execution.metrics.get(name).into())));
    }
    table
}

fn table_of(attempts: &[AttemptView], workers: &[WorkerView]) -> Table {
    let header = ["execution", "attempt", "outcome", "worker", "device", "started", "took", "resumed from", "lost"];
    let mut table = Table::new(header);
    for attempt in attempts {
        let outcome = match attempt.state_word(workers) {
            "silent" => format!("silent since {}", moment(attempt.seen_at).unwrap_or_default()),
            word => word.to_owned(),
        };
        let kind = attempt.failure.as_ref().map(|failure| format!(": {}", failure.kind)).unwrap_or_default();
        table.push([
            attempt.execution.into(),
            attempt.attempt.into(),
            format!("{outcome}{kind}").replace('_', " ").into(),
            if attempt.host.is_empty() { &attempt.worker } else { &attempt.host }.as_str().into(),
            Some(attempt.device.as_str()).filter(|device| !device.is_empty()).into(),
            moment(attempt.started_at).into(),
            seconds(attempt.seen_at - attempt.started_at).into(),
            attempt.resumed_from.map(|step| format!("step {step}")).into(),
            (attempt.lost > 0.0).then(|| seconds(attempt.lost)).into(),
        ]);
    }
    table
}

/// Unix seconds in RFC 3339, which ends with the year 9999.
fn moment(unix: f64) -> Option<String> {
    let time = || SystemTime::UNIX_EPOCH + Duration::from_secs(unix as u64);
    (0.0..2.5e11).contains(&unix).then(|| humantime::format_rfc3339_seconds(time()).to_string())
}
