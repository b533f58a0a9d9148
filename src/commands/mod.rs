//! What each command does.

mod backup;
mod compare;
mod copy;
mod dashboard;
mod ending;
mod logs;
mod model;
mod reports;
mod run;
mod single;
mod status;
mod steer;
mod trace;

use std::path::Path;

use anyhow::{Result, bail};
use clap::CommandFactory;
use serde_json::json;
use tuner_core::StudyState;
use tuner_worker::Worker;

use crate::cli::{Cli, Command, Place};
use crate::history;
use crate::output::progress::Progress;
use crate::output::{self, note, print, study};
use crate::study_file::StudyFile;

pub async fn dispatch(command: Command, worker: Worker) -> Result<()> {
    let progress = Progress::new();
    let logs = progress.clone();
    // What an oracle or a worker in this process would log, the commands say in their own words.
    let reports_on_worker = matches!(command, Command::Try(_) | Command::Reproduce(_));
    let filter = if reports_on_worker { "error" } else { "warn,oracle_server=error" };
    tuner_process::init_logging(filter, move || logs.clone());
    match command {
        Command::Init(options) => crate::init::run(&options),
        Command::Try(options) => single::try_study::run(options, &worker).await,
        Command::Reproduce(options) => single::reproduce::run(options, &worker).await,
        Command::Run(options) => run::run(options, &worker, &progress).await,
        Command::Create { file, function, edit, place, format } => {
            let mut file = load_for_any_worker(&file, &worker)?;
            (file.function, file.is_same_training) = (function, edit.same_training);
            create(&file, place, format.json).await
        }
        Command::Check { file, format } => check(&file, format.json, &worker),
        Command::Import(options) if history::is_at(&options.file) => history::import(options).await,
        Command::Import(options) => crate::import::run(&options.file),
        Command::Report(command) => reports::dispatch(command).await,
        Command::Dashboard(options) => dashboard::serve(options).await,
        Command::Steer(command) => steer::dispatch(command).await,
        Command::Model(options) => model::export(options).await,
        Command::Backup { destination, place, format } => backup::run(&destination, place, format.json).await,
        Command::Copy { from, to, artifacts, format } => copy::run(&from, &to, artifacts.as_deref(), format.json).await,
        Command::Predict { folder, data, encoding, format } => model::predict(&folder, &data, encoding, format.json),
        Command::Completions { shell } => completions(shell),
    }
}

/// Loads a file whose study may be meant for a worker with other models than this program's.
fn load_for_any_worker(path: &Path, worker: &Worker) -> Result<StudyFile> {
    let file = StudyFile::load(path)?;
    if let Some(model) = file.spec.model() {
        match worker.models().check(&file.spec) {
            Err(error) if worker.models().names().iter().any(|own| own == model) => {
                return Err(file.bad_input(error).into());
            }
            Err(error) => {
                note(format_args!("warning: {}. Only a worker that has it can train this", file.bad_input(error)))
            }
            Ok(()) => {}
        }
    }
    Ok(file)
}

async fn create(file: &StudyFile, place: Place, json: bool) -> Result<()> {
    let mend = "Undo the change, or give the study another name";
    let token_file = place.token_file.as_ref().map(|file| Path::new(&file.path));
    // A folder that an oracle has just made must be there by the time that the code is listed.
    let study = place.write(async |client| file.apply(&file.pin(token_file)?, client, mend).await).await?;
    study::print_status(&study, json)?;
    if study.status.state == StudyState::Halted {
        bail!("the study is still halted");
    }
    Ok(())
}

fn check(path: &Path, json: bool, worker: &Worker) -> Result<()> {
    let file = load_for_any_worker(path, worker)?;
    let code = file.pin_code(&mut file.spec.clone(), None)?;
    let StudyFile { spec, inspection, .. } = file;
    if let Some(warning) = tuner_core::warning::against_name(&spec.objective) {
        note(format_args!("warning: {warning}"));
    }
    if json {
        return Ok(output::print_json(&json!({"study": spec, "points": spec.point_count(), "data": inspection}))?);
    }
    print(format_args!("study    {}: {}", spec.name, study::plan(&spec)))?;
    let points = spec.point_count().map(|size| format!(", {}", output::counted(size, "point"))).unwrap_or_default();
    print(format_args!("space    {}{points}", output::counted(spec.space.iter().len() as u64, "parameter")))?;
    code.map(|code| print(format_args!("code     {code}"))).transpose()?;
    inspection.map(print).transpose()?;
    Ok(())
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    // Straight to stdout, a closed pipe would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tuner", &mut script);
    Ok(print(String::from_utf8(script)?.trim_end())?)
}
