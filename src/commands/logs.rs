//! `tuner logs`.

use anyhow::Result;
use tuner_core::work::AttemptLog;

use crate::cli::Logs;
use crate::output::{note, print, print_json};

pub async fn show(options: Logs) -> Result<()> {
    let (name, source) = (&options.study.name, options.study.place.read().await?);
    let count = source.study(name).await?.status.tally.trials;
    let (mut all, mut is_empty) = (Vec::new(), true);
    for trial in options.trial.map_or(1..=count, |trial| trial..=trial) {
        let mut attempts = source.logs(name, trial, options.execution).await?;
        attempts.retain(|log| options.attempt.is_none_or(|attempt| attempt == log.attempt));
        is_empty &= attempts.is_empty();
        if options.format.json {
            all.append(&mut attempts);
        }
        attempts.iter().try_for_each(print_attempt)?;
    }
    if options.format.json {
        print_json(&all)?;
    } else if is_empty {
        note("no such attempt has begun");
    }
    Ok(())
}

fn print_attempt(log: &AttemptLog) -> std::io::Result<()> {
    let AttemptLog { trial, execution, attempt, host, device, outcome, message, output } = log;
    let place = if host.is_empty() { String::new() } else { format!(" on {host} ({device})") };
    // The rest of a message repeats the end of the output.
    let cause = message.as_ref().and_then(|message| message.lines().next());
    let cause = cause.map(|cause| format!(": {}", cause.trim_end_matches(". Its last output:"))).unwrap_or_default();
    let outcome = outcome.replace('_', " ");
    print(format_args!(
        "==> trial {trial}, execution {execution}, attempt {attempt}{place}: {outcome}{cause}\n{output}"
    ))
}
