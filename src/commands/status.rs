//! `tuner status`.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tokio::time::{sleep, timeout};
use tuner_core::Overview;
use tuner_core::remedy::{CommonCause, ended_with_failures};

use super::ending::{exit_status, has_ended};
use crate::cli::{Json, Named};
use crate::output::status_report::StatusReport;
use crate::output::{json_line, print, print_json, printable, stream};
use crate::source::Source;
use crate::source::changes::Outage;

/// A worker falls silent without any change to tell of, so `--watch` has to ask.
const PERIOD: Duration = Duration::from_secs(1);

async fn read_report(source: &Source, name: &str) -> Result<StatusReport> {
    let (study, workers, problem) =
        tokio::join!(source.study(name), source.workers(Some(name)), source.oracle_problem());
    let study = match &problem {
        Some(problem) => study.with_context(|| format!("the oracle has a problem: {problem}")),
        None => study,
    };
    Ok(with_cause(source, StatusReport::new(study?, workers?, source.oracle(), problem)).await)
}

/// The oracle of `tuner run` may be gone by now, which is no reason to withhold the rest.
async fn with_cause(source: &Source, mut report: StatusReport) -> StatusReport {
    let Overview { spec, status, .. } = &report.study;
    if ended_with_failures(status) {
        report.cause =
            CommonCause::of(&source.page_of_trials(&spec.name, &CommonCause::query()).await.unwrap_or_default());
    }
    report
}

pub async fn show(Named { name, place, format }: Named<Json>) -> Result<()> {
    let (report, hints) = (read_report(&place.read().await?, &name).await?, place.hints()?);
    Ok(if format.json { print_json(&report.to_json(&hints)) } else { print(report.to_text(&hints)) }?)
}

/// Redraws on a terminal. Anywhere else, it prints again when more than the time has changed.
pub async fn watch(Named { name, place, format: Json { json } }: Named<Json>) -> Result<()> {
    let (source, hints) = (place.read().await?, place.hints()?);
    let target = if json { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stdout() };
    let screen = ProgressBar::with_draw_target(None, target).with_style(ProgressStyle::with_template("{msg}")?);
    let (mut report, mut outage, mut has_changed) = (read_report(&source, &name).await?, Outage::default(), true);
    let mut ending = pin!(wait_for_end(&source, &name));
    loop {
        let (is_over, text) = (has_ended(&report.study), printable(&report.to_text(&hints)));
        if !screen.is_hidden() && !is_over {
            screen.set_message(text);
        } else if has_changed {
            screen.finish_and_clear();
            let gap = if is_over { "\n" } else { "\n\n" };
            stream(&if json { json_line(&report.to_json(&hints))? } else { text + gap })?;
        }
        if is_over {
            return exit_status(&report.study, &hints);
        }
        let latest = match timeout(PERIOD, &mut ending).await {
            Ok(study) => {
                let workers = source.workers(Some(&name)).await.unwrap_or_default();
                Ok(with_cause(&source, StatusReport::new(study, workers, source.oracle(), None)).await)
            }
            Err(_) => read_report(&source, &name).await,
        };
        let latest = screen.suspend(|| outage.tolerate(latest))?;
        has_changed = latest.as_ref().is_some_and(|latest| !latest.is_like(&report));
        report = latest.unwrap_or(report);
    }
}

/// Waits to be told of the study's end, since the oracle of `tuner run` is gone before it could be asked.
async fn wait_for_end(source: &Source, name: &str) -> Overview {
    let Source::Oracle(client) = source else { return std::future::pending().await };
    loop {
        if let Ok(mut watch) = client.watch(name).await {
            while let Ok(update) = watch.next().await {
                if has_ended(&update.study) {
                    return update.study;
                }
            }
        }
        sleep(PERIOD).await;
    }
}
