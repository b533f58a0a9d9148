//! The commands that show a study.

use anyhow::{Result, bail};
use tuner_core::Trial;
use tuner_core::execution_table::ExecutionTable;
use tuner_core::query::TrialQuery;
use tuner_core::spec::StudySpec;

use super::{compare, logs, status, trace};
use crate::BadInput;
use crate::cli::{Format, Named, Report, Trials};
use crate::output::trials::Listing;
use crate::output::warnings::Warned;
use crate::output::{Table, note, print, stream, study, to_csv, trial, trials};
use crate::source::Source;

/// How many trials are held at once.
const PAGE: u32 = 10_000;
const BEST_SHOWN: u32 = 5;
const FRONT_SHOWN: u32 = 1000;
const MOST_ATTEMPTS: u32 = 1000;

pub async fn dispatch(command: Report) -> Result<()> {
    match command {
        Report::Studies { place, format } => {
            Ok(study::print_list(&place.read().await?.studies().await?, format, &place.hints()?)?)
        }
        Report::Status { study, watch: false } => status::show(study).await,
        Report::Status { study, watch: true } => status::watch(study).await,
        Report::Space(Named { name, place, format }) => {
            Ok(study::print_space(&place.read().await?.study(&name).await?.spec, format)?)
        }
        Report::Trials(options) => list(options).await,
        Report::Trial { study: Named { name, place, format }, number } => {
            let source = place.read().await?;
            let (spec, found) = (source.study(&name).await?.spec, source.trial(&name, number).await?);
            let attempts = source.attempts(&name, Some(number), MOST_ATTEMPTS).await?;
            let mut workers = source.workers(Some(&name)).await?;
            // Without an oracle, nothing can be heard from any of them.
            if source.oracle().is_none() {
                workers.iter_mut().for_each(|worker| worker.is_silent = true);
            }
            Ok(trial::print(&spec, found, &attempts, &workers, format.json)?)
        }
        Report::Compare(options) => compare::run(options).await,
        Report::Html { study: Named { name, place, .. }, out } => {
            let report = place.read().await?.report(&name).await?;
            std::fs::write(&out, report)
                .map_err(|error| BadInput(format!("cannot write {}: {error}", out.display())))?;
            Ok(print(out.display())?)
        }
        Report::Best { study, count } => best(study, count).await,
        Report::Lineage { study: Named { name, place, format }, trial } => {
            let source = place.read().await?;
            Ok(trials::print_lineage(&source.study(&name).await?.spec, source.lineage(&name, trial).await?, format)?)
        }
        Report::Trace(options) => trace::run(options).await,
        Report::Logs(options) => logs::show(options).await,
    }
}

async fn list(options: Trials) -> Result<()> {
    let Named { name, place, format } = &options.study;
    let source = place.read().await?;
    let study = source.study(name).await?;
    let query = TrialQuery::parse(&study.spec, &options.conditions.join(" "), &options.sort);
    let query = query.map_err(|error| BadInput(error.to_string()))?;
    let query = TrialQuery { states: options.state, offset: options.offset, ..query };

    let (mut listing, mut next) = (Listing::new(&study.spec, *format), query.clone());
    let mut full = None;
    if options.full {
        let table = full.insert(ExecutionTable::new(&study.spec, source.result_names(name).await?));
        stream(&to_csv(format.csv.then(|| table.header()))?)?;
    }
    let (limit, mut shown) = (options.limit.unwrap_or(u32::MAX), 0);
    while shown < limit {
        next.limit = PAGE.min(limit - shown);
        let page = source.page_of_trials(name, &next).await?;
        let Some(last) = page.last() else { break };
        next = query.clone().starting_at(next.bookmark(page.len(), last.number));
        shown += page.len() as u32;
        stream(&match &full {
            Some(table) => executions(&source, name, table, &page, format.csv).await?,
            None => listing.page(page)?,
        })?;
    }
    if shown == 0 && format.is_for_people() {
        let why = if study.status.tally.trials == 0 { "no trials yet" } else { "no such trials" };
        note(format_args!("study `{name}` has {why}"));
    }
    if options.full { Ok(()) } else { stream(&listing.end()?) }
}

/// For people, each page is a table of its own.
async fn executions(
    source: &Source,
    name: &str,
    table: &ExecutionTable,
    trials: &[Trial],
    csv: bool,
) -> Result<String> {
    let times = source.durations(name, &Vec::from_iter(trials.iter().map(|trial| trial.number))).await?;
    let rows = table.rows(trials, &times);
    Ok(if csv { to_csv(rows)? } else { Table::from_iter([table.header()].into_iter().chain(rows)).to_text() + "\n" })
}

async fn best(Named { name, place, format }: Named<Format>, count: Option<u32>) -> Result<()> {
    let source = place.read().await?;
    let study = source.study(&name).await?;
    let is_empty = show_best(&source, &study.spec, count, format).await?;
    Warned::default().print_new(&study.warnings);
    if is_empty {
        bail!("{}", study.why_no_best());
    }
    Ok(())
}

/// Prints a study's best trials or, if it has several objectives, its front. Says whether there was nothing to print.
pub async fn show_best(source: &Source, spec: &StudySpec, count: Option<u32>, format: Format) -> Result<bool> {
    let has_front = !spec.objectives.is_empty();
    let count = count.unwrap_or(if has_front { FRONT_SHOWN } else { BEST_SHOWN });
    // The advice needs the runner-up.
    let best = if has_front {
        source.front(&spec.name, count).await?
    } else {
        source.best_trials(&spec.name, count.max(2)).await?
    };
    if has_front && !best.is_empty() && format.is_for_people() {
        note("The Pareto front, on which each trial gives up one objective for another:");
    }
    trials::print_best(spec, &best, count, format)?;
    Ok(best.is_empty())
}
