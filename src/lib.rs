//! The `tuner` command, as a library, so that a program can offer it with models of its own.

mod bad_input;
mod cli;
mod code;
mod commands;
#[cfg(test)]
#[path = "../tests/damage.rs"]
mod damage;
mod history;
mod import;
mod init;
mod oracle;
mod output;
mod pretrained;
mod source;
mod study_file;
mod temporary;
mod yaml;

use std::process::ExitCode;

use clap::Parser;
use tuner_worker::Worker;

use self::bad_input::BadInput;

/// Runs as `tuner` does. `tuner run` trains with the models of `worker`.
///
/// A worker starts its children by running its own program again, so call this first in `main`.
pub fn main(worker: Worker) -> ExitCode {
    if let Some(exit) = worker.run_if_child() {
        return exit;
    }
    let command = cli::Cli::parse().command;
    let run = || tokio::runtime::Runtime::new()?.block_on(commands::dispatch(command, worker));
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<output::Closed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
        }
    }
}
