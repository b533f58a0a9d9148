//! A worker, which trains an oracle's studies in supervised child processes.
//!
//! Without the default feature `models` it links no candle, and only runs commands.

mod attempt;
mod cli;
mod collect;
#[cfg(test)]
#[path = "../../tests/damage.rs"]
mod damage;
mod data;
mod device;
mod disk_space;
mod folder;
mod gpu;
mod hooks;
mod lines;
mod link;
mod outbox;
mod pool;
mod process;
mod reading;
mod rendezvous;
mod serve;
mod settings;
mod slot;
mod stand_in;
mod step_queue;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Parser;
pub use tuner_core::{Execution, ExecutionState, Trial, TrialState};
#[cfg(feature = "models")]
use tuner_train::{Models, Trainable};

#[doc(hidden)]
pub use self::device::Devices;
pub use self::hooks::{Hooks, Work};
#[doc(hidden)]
pub use self::pool::Pool;
#[doc(hidden)]
pub use self::reading::Origin;
#[doc(hidden)]
pub use self::settings::{Commands, Settings};
#[doc(hidden)]
pub use self::stand_in::{Observation, StandIn};

/// A worker program: the built-in models, and any of your own.
#[derive(Clone)]
pub struct Worker {
    #[cfg(feature = "models")]
    models: Models,
    hooks: Option<Arc<dyn Hooks>>,
}

impl Default for Worker {
    fn default() -> Self {
        Self::new()
    }
}

impl Worker {
    /// A worker with the built-in models.
    pub fn new() -> Self {
        Self {
            #[cfg(feature = "models")]
            models: Models::built_in(),
            hooks: None,
        }
    }

    /// Adds a model, which studies name in `train.model`.
    #[cfg(feature = "models")]
    pub fn model<T: Trainable>(self, name: &str) -> Self {
        Self { models: self.models.with::<T>(name), ..self }
    }

    /// Sets the code to run around each search, trial and execution.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks = Some(Arc::new(hooks));
        self
    }

    /// Runs as `tuner-worker` does, with the same options.
    ///
    /// A worker starts its children by running its own program again, so call this first in `main`.
    pub fn main(self) -> ExitCode {
        if let Some(exit) = self.run_if_child() {
            return exit;
        }
        let options = cli::Options::parse();
        options.logging.init();
        let serve = || {
            options.owner.follow()?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let status = runtime.block_on(async {
                let (shutdown, stop_status) = (tuner_process::shutdown_token()?, options.stop_status);
                self.pool(options.into_settings()?)?.run(&shutdown).await?;
                anyhow::Ok(if shutdown.is_cancelled() { stop_status } else { 0 })
            });
            // A thread may be stuck reading about a process that cannot be killed.
            runtime.shutdown_timeout(Duration::from_secs(1));
            status
        };
        match serve() {
            Ok(status) => ExitCode::from(status),
            Err(error) => {
                tracing::error!("{error:#}");
                ExitCode::FAILURE
            }
        }
    }

    /// If this process is one of a worker's children, runs as that child.
    #[doc(hidden)]
    pub fn run_if_child(&self) -> Option<ExitCode> {
        let mut arguments = std::env::args_os().skip(1);
        match arguments.next()?.to_str()? {
            process::keeper::ROLE => Some(process::keeper::main(arguments, false)),
            process::keeper::SERVER_ROLE => Some(process::keeper::main(arguments, true)),
            #[cfg(feature = "models")]
            attempt::trainer::ROLE => Some(attempt::trainer::main(&self.models, arguments.next())),
            _ => None,
        }
    }

    #[doc(hidden)]
    #[cfg(feature = "models")]
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// Finds the devices, and makes a slot for each.
    #[doc(hidden)]
    pub fn pool(&self, settings: Settings) -> anyhow::Result<Pool> {
        #[cfg(feature = "models")]
        let models = self.models.names();
        #[cfg(not(feature = "models"))]
        let models = Vec::new();
        Pool::new(settings, models, self.hooks.clone())
    }
}
