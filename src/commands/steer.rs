//! Steering a live study.

use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tuner_core::{Annotation, Overview, Params, remedy};
use tuner_proto::{Client, Error};

use super::ending::{exit_status, has_ended};
use crate::BadInput;
use crate::cli::{Json, Named, Place, Steer};
use crate::output::warnings::Warned;
use crate::output::{counted, note, print, print_json, study};
use crate::source::changes::Outage;

const POLL: Duration = Duration::from_millis(200);

pub async fn dispatch(command: Steer) -> Result<()> {
    let (study, format) = match command {
        Steer::Pause(Named { name, place, format }) => {
            let study = write(&place, async |client| client.pause_study(&name).await).await?;
            if study.status.tally.running > 0 {
                note("Running executions will finish, and no others begin.");
            }
            (study, format)
        }
        Steer::Resume(Named { name, place, format }) => {
            let study = write(&place, async |client| client.resume_study(&name).await).await?;
            if remedy::ended_with_failures(&study.status) {
                let (reason, retry) = (study.status.reason.as_deref(), place.hints()?.about("retry", &name));
                note(format_args!(
                    "Nothing trains, since {}; {retry} reopens the failed trials.",
                    reason.unwrap_or_default()
                ));
            }
            (study, format)
        }
        Steer::Retry { study: Named { name, place, format }, trial } => {
            let retry =
                async |client: &Client| Ok((client.study(&name).await?, client.retry_trials(&name, trial).await?));
            let (before, after) = write(&place, retry).await?;
            let status = place.hints()?.about("status", &name);
            match before.status.tally.failed.saturating_sub(after.status.tally.failed) {
                0 => note("There is no such failed trial."),
                count => note(format_args!("Reopened {}; {status} shows how to go on.", counted(count, "trial"))),
            }
            (after, format)
        }
        Steer::Add { study, values, again } => (add(&study, values.into_iter().collect(), again).await?, study.format),
        Steer::Stop { study: Named { name, place, format }, trial } => {
            let stop = async |client: &Client| {
                let before = client.trial(&name, trial).await?;
                Ok((before, client.stop_trial(&name, trial).await?, client.study(&name).await?))
            };
            let (before, after, study) = write(&place, stop).await?;
            match after.message.filter(|_| !before.state.has_ended()) {
                Some(message) => note(format_args!("Trial {trial}: {message}.")),
                None => note(format_args!("Trial {trial} had already ended, and is {}.", after.state)),
            }
            (study, format)
        }
        Steer::SetAside { study, trial, reason, undo } => {
            (set_aside(&study, trial, (!undo).then(|| reason.unwrap_or_default())).await?, study.format)
        }
        Steer::Note { study: Named { name, place, format }, text, trial, tag, untag } => {
            let annotation = Annotation::new(text, tag, untag);
            let notes = write(&place, async |client| client.annotate(&name, trial, annotation).await).await?;
            match format.json {
                true => print_json(&notes)?,
                false if notes.is_empty() => note("There is no note, and no tag."),
                false => print(study::labelled(&Vec::from_iter(notes.labelled())))?,
            }
            return Ok(());
        }
        Steer::Delete { study, yes } => return delete(study, yes).await,
        Steer::Wait { study, timeout } => return wait(study, timeout).await,
    };
    Ok(study::print_status(&study, format.json)?)
}

/// Makes a call about a study, in which a refusal is the fault of the arguments.
async fn write<T>(place: &Place, call: impl AsyncFnOnce(&Client) -> Result<T, Error>) -> Result<T> {
    // Reading first keeps a mistyped folder from being created.
    place.read().await?;
    let answer = place.write(async |client| Ok(call(client).await)).await?;
    answer.map_err(|error| match error {
        Error::NotFound(message) | Error::Refused(message) => BadInput(message).into(),
        error => error.into(),
    })
}

async fn add(Named { name, place, .. }: &Named<Json>, point: Params, again: bool) -> Result<Overview> {
    let (study, tried) =
        write(place, async |client| client.add_or_repeat_points(name, vec![point], again).await).await?;
    match tried.first().copied().flatten() {
        Some(trial) if again => {
            note(format_args!("The point of trial {trial} is trained again, unless a trial is at it now."))
        }
        Some(trial) => note(format_args!(
            "warning: trial {trial} has these values, so nothing is added; `--again` trains its point with fresh seeds"
        )),
        None if study.status.tally.has_used_budget(&study.spec) => {
            note("warning: the budget is used up; raise `max_trials` for the point to be tried");
        }
        None => {}
    }
    Ok(study)
}

/// Without a reason, the trials come back.
async fn set_aside(
    Named { name, place, .. }: &Named<Json>,
    ranges: Vec<RangeInclusive<u32>>,
    reason: Option<String>,
) -> Result<Overview> {
    let is_hidden = reason.is_some();
    let change = async |client: &Client| {
        let before = client.study(name).await?.status.tally;
        // One number past the end is enough for the oracle to refuse a range, however long that is.
        let numbers = ranges.into_iter().flat_map(|range| range.take(before.trials as usize + 1)).collect();
        let after = match reason {
            Some(reason) => client.set_trials_aside(name, numbers, reason).await?,
            None => client.bring_trials_back(name, numbers).await?,
        };
        Ok((before, after))
    };
    let (before, after) = write(place, change).await?;
    let count = counted(before.set_aside.abs_diff(after.status.tally.set_aside), "trial");
    if is_hidden {
        note(format_args!("Set {count} aside; `--undo` reverses that. Such trials still count towards `max_trials`."));
    } else {
        note(format_args!("Brought {count} back."));
    }
    Ok(after)
}

async fn delete(Named { name, place, .. }: Named<()>, is_sure: bool) -> Result<()> {
    if !is_sure && io::stdin().is_terminal() {
        note(format_args!("Delete `{name}`, with all its trials and models? [y/N]"));
        if !io::stdin().lines().next().transpose()?.is_some_and(|answer| answer.trim().to_lowercase().starts_with('y'))
        {
            bail!("nothing was deleted");
        }
    }
    write(&place, async |client| client.delete_study(&name).await).await?;
    note(format_args!("Deleted `{name}`."));
    Ok(())
}

/// Polls, since a folder has nobody to tell of a change, and an oracle may restart in the meantime.
async fn wait(Named { name, place, format }: Named<Json>, timeout: Option<Duration>) -> Result<()> {
    let (source, start) = (place.read().await?, Instant::now());
    let (mut study, mut outage) = (source.study(&name).await?, Outage::default());
    let mut warned = Warned::default();
    while !has_ended(&study) {
        warned.print_new(&study.warnings);
        if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
            bail!("`{name}` is still {}: {}", study.status.state, study::counts(study.status.tally));
        }
        tokio::time::sleep(POLL).await;
        study = outage.tolerate(source.study(&name).await)?.unwrap_or(study);
    }
    study::print_status(&study, format.json)?;
    exit_status(&study, &place.hints()?)
}
