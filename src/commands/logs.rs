//! `tuner logs`.

use anyhow::Result;
use tuner_core::work::AttemptLog;

use crate::cli::{Logs, Named};
use crate::output::{JsonArray, note, printable, stream};

pub async fn show(options: Logs) -> Result<()> {
    let Named { name, place, format } = &options.study;
    let source = place.read().await?;
    let count = source.study(name).await?.status.tally.trials;
    let (mut array, mut is_empty) = (JsonArray::default(), true);
    for trial in options.trial.map_or(1..=count, |trial| trial..=trial) {
        let mut attempts = source.logs(name, trial, options.execution).await?;
        attempts.retain(|log| options.attempt.is_none_or(|attempt| attempt == log.attempt));
        is_empty &= attempts.is_empty();
        stream(&if format.json { array.part(&attempts)? } else { attempts.iter().map(to_text).collect() })?;
    }
    if format.json {
        stream(array.end())?;
    } else if is_empty {
        note("no such attempt has begun");
    }
    Ok(())
}

fn to_text(log: &AttemptLog) -> String {
    let AttemptLog { trial, execution, attempt, host, device, outcome, message, output } = log;
    let place = if host.is_empty() { String::new() } else { format!(" on {host} ({device})") };
    // The rest of a message repeats the end of the output.
    let cause = message.as_ref().and_then(|message| message.lines().next());
    let cause = cause.map(|cause| format!(": {}", cause.trim_end_matches(". Its last output:"))).unwrap_or_default();
    let outcome = outcome.replace('_', " ");
    printable(&format!(
        "==> trial {trial}, execution {execution}, attempt {attempt}{place}: {outcome}{cause}\n{output}\n"
    ))
}
