//! `tuner compare`: trials side by side, or studies against their training time.

use std::collections::HashSet;

use anyhow::{Result, bail};
use tuner_core::comparison::{MOST_STUDIES, MOST_TRIALS};

use crate::BadInput;
use crate::cli::{Compare, Format};
use crate::output::comparison;
use crate::source::Source;

const BEST_COMPARED: u32 = 3;

pub async fn run(Compare { names, trial, place, format }: Compare) -> Result<()> {
    let mut seen = HashSet::new();
    let trial = Vec::from_iter(trial.into_iter().flatten().filter(|number| seen.insert(*number)).take(MOST_TRIALS + 1));
    if names.len() > 1 && !trial.is_empty() {
        bail!(BadInput("`--trial` compares the trials of one study; name only that".to_owned()));
    } else if names.len() > MOST_STUDIES || trial.len() > MOST_TRIALS {
        bail!(BadInput(format!("at most {MOST_TRIALS} trials or {MOST_STUDIES} studies can be compared")));
    }
    let source = place.read().await?;
    if let [name] = names.as_slice() {
        return trials(&source, name, &trial, format).await;
    }
    let mut studies = Vec::new();
    for name in &names {
        let study = source.study(name).await.map_err(|error| match name.parse::<u32>() {
            Ok(number) => BadInput(format!("{error}. For a trial, use `--trial {number}`")).into(),
            Err(_) => error,
        })?;
        studies.push((study, source.records(name).await?));
    }
    Ok(comparison::print_studies(&studies, format)?)
}

async fn trials(source: &Source, name: &str, numbers: &[u32], format: Format) -> Result<()> {
    let study = source.study(name).await?;
    let mut trials = if numbers.is_empty() { source.best_trials(name, BEST_COMPARED).await? } else { Vec::new() };
    for number in numbers {
        trials.push(source.trial(name, *number).await?);
    }
    if trials.is_empty() {
        bail!("{}; name trials with `--trial`", study.why_no_best());
    }
    let times = source.durations(name, &Vec::from_iter(trials.iter().map(|trial| trial.number))).await?;
    Ok(comparison::print_trials(&study.spec, &trials, &times, format)?)
}
