//! `tuner run`: an oracle and its workers in one process.

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use oracle_server::{Folder, OnEnd, Oracle};
use tokio_util::sync::CancellationToken;
use tuner_core::command_hints::Hints;
use tuner_core::sampler::Search;
use tuner_core::spec::{SamplerKind, SpecError, StudySpec};
use tuner_core::{Overview, Params, StudyState};
use tuner_proto::{Address, Client, Watch};
use tuner_worker::{Commands, Settings, Worker};

use super::ending::{exit_status, has_ended};
use super::reports::show_best;
use crate::cli::{Format, Run};
use crate::code::bound_trials;
use crate::code::scripts::{self, Scripts};
use crate::oracle::start_own_with;
use crate::output::progress::Progress;
use crate::output::warnings::Warned;
use crate::output::{Cell, Table, counted, note, print_json, study, trials};
use crate::source::Source;
use crate::study_file::StudyFile;

const DRY_RUN_POINTS: usize = 20;
const CHECK_SCRIPTS_EVERY: Duration = Duration::from_secs(2);
const CATCH_UP: Duration = Duration::from_secs(2);

pub async fn run(options: Run, worker: &Worker, progress: &Progress) -> Result<()> {
    let mut file = StudyFile::load(&options.file)?;
    file.is_same_training = options.edit.same_training;
    if options.dry_run {
        return list_points(file.spec, options.format);
    }
    if file.spec.train.is_none() {
        let problem = "`train` is missing, so there is nothing to run; add it, or use `tuner create` for a study \
                       whose clients call the oracle themselves";
        return Err(file.bad_input(SpecError::new::<&str>([], problem)).into());
    }
    worker.models().check(&file.spec).map_err(|error| file.bad_input(error))?;

    let shutdown = tuner_process::shutdown_token()?;
    let mut workdir = std::path::absolute(&options.file)?;
    workdir.pop();
    let on_end = OnEnd::Only { study: file.spec.name.clone(), command: file.spec.on_end.clone(), workdir };
    let (oracle, address) = start_own_with(Folder::new(&options.dir), on_end).await?;
    let outcome = search(&options, &file, &oracle, address, worker, progress, &shutdown).await;
    oracle.shut_down().await;
    outcome
}

async fn search(
    options: &Run,
    file: &StudyFile,
    oracle: &Oracle,
    address: Address,
    worker: &Worker,
    progress: &Progress,
    shutdown: &CancellationToken,
) -> Result<()> {
    let name = &file.spec.name;
    let client = Client::new(&address);
    let mut settings = Settings::new(address, options.dir.join("worker"));
    settings.study = Some(name.clone());
    settings.devices = options.devices.clone();
    settings.slots = options.workers;
    settings.stand_for_cluster(&file.spec);
    match file.spec.command() {
        // A script tends to use every core by itself.
        Some(command) => settings.commands = Commands::Only(command.clone()),
        None => settings.cpu_slots = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    }
    let pinned = file.pin(None)?;
    if let Some(own) = pinned.spec.code_snapshot() {
        let is_resumed = !options.fresh && client.study(name).await.is_ok();
        let bound = if is_resumed { bound_trials(&client, name).await? } else { Vec::new() };
        let snapshots = bound.iter().flat_map(|trial| &trial.code).chain([own]);
        settings.snapshots = snapshots.map(|snapshot| snapshot.artifact.sha256.clone()).collect();
    }
    // Before the study is touched, so that a missing GPU changes nothing.
    let pool = worker.pool(settings)?;

    if options.fresh
        && let Some(old) = oracle.set_aside(name).await?
    {
        note(format_args!("The old study is kept as `{old}`."));
    }
    let mut before = file.apply(&pinned, &client, "Undo the change, or start over with `--fresh`").await?;
    if before.status.state == StudyState::Paused {
        before = client.resume_study(name).await?;
    }
    announce(&before, &pool.devices(), oracle);

    let mut watch = client.watch(name).await?;
    let mut warned = Warned::default();
    warned.print_new(&before.warnings);
    progress.begin(&before);
    let mut shown = before;
    let mut scripts = scripts::recorded(&pinned.spec);
    let worked = tokio::select! {
        worked = pool.run(shutdown) => worked,
        Err(error) = follow(&mut watch, progress, &mut warned, &mut shown, None) => Err(error),
        never = watch_scripts(&file.spec, &mut scripts, progress) => match never {},
        () = oracle.broken() => bail!("the oracle has stopped; run the same command to go on"),
    };
    let after = client.study(name).await?;
    // The last trials may have ended since the last update.
    let _ = tokio::time::timeout(CATCH_UP, follow(&mut watch, progress, &mut warned, &mut shown, Some(&after))).await;
    check_scripts(&file.spec, &mut scripts, progress);
    progress.end();
    warned.print_new(&after.warnings);

    note(format_args!("Trials: {}.", study::counts(after.status.tally)));
    if after.best.is_some() || options.format.json {
        show_best(&Source::Oracle(client.clone().into()), &after.spec, None, options.format).await?;
    }
    if !has_ended(&after) {
        worked?;
        bail!("interrupted; run the same command to go on");
    }
    if !after.spec.on_end.is_empty() {
        if shutdown.run_until_cancelled(oracle.wait_for_on_end()).await.is_none() {
            bail!("interrupted before `on_end` had ended; run the same command to start it again");
        }
        warned.print_new(&client.study(name).await?.warnings);
    }
    let hints = Hints::in_folder(&options.dir);
    exit_status(&after, &hints)?;
    let reason = after.status.reason.unwrap_or_default();
    note(format_args!("Finished: {reason}. `tuner dashboard{}` shows the study.", hints.place));
    Ok(())
}

/// Shows updates until the study is as in `last`, or else for ever.
async fn follow(
    watch: &mut Watch,
    progress: &Progress,
    warned: &mut Warned,
    shown: &mut Overview,
    last: Option<&Overview>,
) -> Result<()> {
    while last.is_none_or(|last| last.status != shown.status) {
        let update = watch.next().await?;
        progress.update(&update);
        if !update.more {
            progress.warn(&update.study, warned);
            *shown = update.study;
        }
    }
    Ok(())
}

async fn watch_scripts(spec: &StudySpec, known: &mut Scripts, progress: &Progress) -> Infallible {
    loop {
        tokio::time::sleep(CHECK_SCRIPTS_EVERY).await;
        check_scripts(spec, known, progress);
    }
}

fn check_scripts(spec: &StudySpec, known: &mut Scripts, progress: &Progress) {
    let now = scripts::measure(spec);
    if let Some(change) = scripts::change(known, &now) {
        progress.note(scripts::warning(&change));
    }
    known.extend(now);
}

fn announce(study: &Overview, devices: &str, oracle: &Oracle) {
    let (name, tally) = (&study.spec.name, study.status.tally);
    if tally.trials == 0 {
        note(format_args!("Starting `{name}`: {}.", study::plan(&study.spec)));
    } else {
        let (trials, executions) = (counted(tally.ended(), "finished trial"), tally.completed_executions);
        note(format_args!("Resuming `{name}`: kept {trials} and {}.", counted(executions, "finished execution")));
    }
    if study.status.state == StudyState::Running {
        note(format_args!("Training on {devices}; the oracle is at {}.", oracle.address()));
        note(format_args!("Dashboard: http://{}{}", oracle.address(), Oracle::page_of(name)));
    }
}

fn list_points(spec: StudySpec, format: Format) -> Result<()> {
    let spec = Arc::new(spec);
    let mut search = Search::new(spec.clone());
    let count = spec.max_trials.map_or(DRY_RUN_POINTS, |budget| DRY_RUN_POINTS.min(budget as usize));
    let points: Vec<Params> = std::iter::from_fn(|| search.suggest()).take(count).collect();
    note(format_args!("The first points of `{}`, in a study of {}:", spec.name, study::plan(&spec)));
    if matches!(spec.sampler, SamplerKind::Auto | SamplerKind::Gp | SamplerKind::Tpe) {
        note(format_args!(
            "The `{}` sampler learns from scores, so a real run's later points will differ.",
            spec.sampler
        ));
    }
    if format.json {
        return Ok(print_json(&points)?);
    }
    let mut table = Table::new(["trial"].into_iter().chain(spec.space.names()));
    for (number, point) in (1_u32..).zip(&points) {
        table.push([Cell::from(number)].into_iter().chain(trials::values(spec.space.names(), point)));
    }
    Ok(table.print(format.csv)?)
}
