//! All three programs in one, chosen by the name it is run under, with a model that tests can script.
//!
//! Cargo builds only a package's own binaries for its tests, so these can never meet a stale one.

mod journal;
mod scripted;
mod synced;
mod syncs;

use std::process::ExitCode;

use tuner_worker::Worker;

fn main() -> ExitCode {
    let mut worker = Worker::new().model::<scripted::Scripted>("scripted");
    if std::env::var_os("TEST_HOOKS").is_some() {
        worker = worker.hooks(journal::Recorder);
    }
    match std::env::args().next().as_deref() {
        Some("oracle-server") => oracle_server::main(),
        Some("tuner-worker") => worker.main(),
        _ => tuner::main(worker),
    }
}
