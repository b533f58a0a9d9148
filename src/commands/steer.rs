//! Steering a live study.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tuner_core::Params;
use tuner_proto::{Client, Error};

use super::ending::{exit_status, has_ended};
use crate::BadInput;
use crate::cli::{Json, Named, Place, Steer};
use crate::output::warnings::Warned;
use crate::output::{counted, note, study};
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
            (write(&place, async |client| client.resume_study(&name).await).await?, format)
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
        Steer::Add { study: Named { name, place, format }, values } => {
            let point: Params = values.into_iter().collect();
            let study = write(&place, async |client| client.add_points(&name, vec![point]).await).await?;
            if study.spec.max_trials.is_some_and(|budget| study.status.tally.trials >= budget) {
                note("warning: the budget is used up; raise `max_trials` for the point to be tried");
            }
            (study, format)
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
