//! `tuner status`.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tokio::time::{sleep, timeout};
use tuner_core::{Overview, StudyState};

use crate::cli::Named;
use crate::output::situation::Situation;
use crate::output::{json_line, print, print_json, printable, stream};
use crate::source::{Outage, Source};

/// A worker falls silent without any change to tell of, so `--watch` has to ask.
const PERIOD: Duration = Duration::from_secs(1);

async fn look(source: &Source, name: &str) -> Result<Situation> {
    Ok(Situation::new(source.study(name).await?, source.workers(name).await?, source.oracle()))
}

pub async fn show(Named { name, place }: Named, json: bool) -> Result<()> {
    let situation = look(&place.read().await?, &name).await?;
    Ok(if json { print_json(&situation.to_json()) } else { print(situation.to_text()) }?)
}

/// Redraws on a terminal. Anywhere else, it prints again when more than the time has changed.
pub async fn watch(Named { name, place }: Named, json: bool) -> Result<()> {
    let source = place.read().await?;
    let target = if json { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stdout() };
    let screen = ProgressBar::with_draw_target(None, target).with_style(ProgressStyle::with_template("{msg}")?);
    let (mut situation, mut outage, mut is_news) = (look(&source, &name).await?, Outage::default(), true);
    let mut ending = pin!(ending(&source, &name));
    loop {
        let is_over = has_ended(&situation.study);
        if !screen.is_hidden() && !is_over {
            screen.set_message(printable(&situation.to_text()));
        } else if is_news {
            screen.finish_and_clear();
            let gap = if is_over { "\n" } else { "\n\n" };
            stream(&if json { json_line(&situation.to_json())? } else { printable(&situation.to_text()) + gap })?;
        }
        if is_over {
            return verdict(&situation.study);
        }
        let latest = match timeout(PERIOD, &mut ending).await {
            Ok(study) => Ok(Situation::new(study, source.workers(&name).await.unwrap_or_default(), source.oracle())),
            Err(_) => look(&source, &name).await,
        };
        let latest = screen.suspend(|| outage.ride_out(latest))?;
        is_news = latest.as_ref().is_some_and(|latest| !latest.is_like(&situation));
        situation = latest.unwrap_or(situation);
    }
}

/// Waits to be told of the study's end, since the oracle of `tuner run` is gone before it could be asked.
async fn ending(source: &Source, name: &str) -> Overview {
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

pub fn has_ended(study: &Overview) -> bool {
    matches!(study.status.state, StudyState::Finished | StudyState::Halted)
}

/// The exit status of a command that has followed a study to its end.
pub fn verdict(study: &Overview) -> Result<()> {
    match study.status.state {
        StudyState::Halted => bail!("the study halted"),
        _ if study.best.is_none() => bail!("no trial completed"),
        _ => Ok(()),
    }
}
