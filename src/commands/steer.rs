//! Steering a live study.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tuner_core::Params;
use tuner_proto::{Client, Error};

use super::status::{has_ended, verdict};
use crate::BadInput;
use crate::cli::{Named, Steer};
use crate::output::{counted, note, study};
use crate::source::Outage;

const POLL: Duration = Duration::from_millis(200);

pub async fn dispatch(command: Steer) -> Result<()> {
    match command {
        Steer::Pause { study, format } => {
            let study = write(study, async |client, name| client.pause_study(name).await).await?;
            if study.status.tally.running > 0 {
                note("Running executions will finish, and no others begin.");
            }
            Ok(study::print_status(&study, format.json)?)
        }
        Steer::Resume { study, format } => {
            let study = write(study, async |client, name| client.resume_study(name).await).await?;
            Ok(study::print_status(&study, format.json)?)
        }
        Steer::Retry { study, trial, format } => {
            let retry = async |client: &Client, name: &str| {
                Ok((client.study(name).await?, client.retry_trials(name, trial).await?))
            };
            let (before, after) = write(study, retry).await?;
            match before.status.tally.failed.saturating_sub(after.status.tally.failed) {
                0 => note("There is no such failed trial."),
                count => {
                    note(format_args!("Reopened {}, for a worker or `tuner run` to train.", counted(count, "trial")))
                }
            }
            Ok(study::print_status(&after, format.json)?)
        }
        Steer::Add { study, values, format } => {
            let point: Params = values.into_iter().collect();
            let study = write(study, async |client, name| client.add_points(name, vec![point]).await).await?;
            if study.spec.max_trials.is_some_and(|budget| study.status.tally.trials >= budget) {
                note("warning: the budget is used up; raise `max_trials` for the point to be tried");
            }
            Ok(study::print_status(&study, format.json)?)
        }
        Steer::Delete { study, yes } => delete(study, yes).await,
        Steer::Wait { study, timeout, format } => wait(study, timeout, format.json).await,
    }
}

/// Makes a call about a study, in which a refusal is the fault of the arguments.
async fn write<T>(
    Named { name, place }: Named,
    call: impl AsyncFnOnce(&Client, &str) -> Result<T, Error>,
) -> Result<T> {
    // Reading first keeps a mistyped folder from being created.
    place.clone().read().await?;
    let answer = place.write(async |client| Ok(call(client, &name).await)).await?;
    answer.map_err(|error| match error {
        Error::NotFound(message) | Error::Refused(message) => BadInput(message).into(),
        error => error.into(),
    })
}

async fn delete(study: Named, is_sure: bool) -> Result<()> {
    let name = study.name.clone();
    if !is_sure && io::stdin().is_terminal() {
        note(format_args!("Delete `{name}`, with all its trials and models? [y/N]"));
        if !io::stdin().lines().next().transpose()?.is_some_and(|answer| answer.trim().to_lowercase().starts_with('y'))
        {
            bail!("nothing was deleted");
        }
    }
    write(study, async |client, name| client.delete_study(name).await).await?;
    note(format_args!("Deleted `{name}`."));
    Ok(())
}

/// Polls, since a folder has nobody to tell of a change, and an oracle may restart in the meantime.
async fn wait(Named { name, place }: Named, timeout: Option<Duration>, json: bool) -> Result<()> {
    let (source, start) = (place.read().await?, Instant::now());
    let (mut study, mut outage) = (source.study(&name).await?, Outage::default());
    while !has_ended(&study) {
        if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
            bail!("`{name}` is still {}: {}", study.status.state, study::counts(study.status.tally));
        }
        tokio::time::sleep(POLL).await;
        study = outage.ride_out(source.study(&name).await)?.unwrap_or(study);
    }
    study::print_status(&study, json)?;
    verdict(&study)
}
