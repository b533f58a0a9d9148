//! An oracle and a worker in a temporary folder, so that a trial trains just as in its study, and nothing is kept.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use oracle_server::{Folder, Oracle};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tuner_core::hint::shell_word;
use tuner_core::spec::StudySpec;
use tuner_core::warning::Warning;
use tuner_core::{Overview, Params, Trial};
use tuner_proto::Client;
use tuner_worker::{Commands, Observation, Origin, Settings, StandIn, Worker};

use crate::cli::Training;
use crate::oracle::start_own;
use crate::output::{Cell, counted, note, seconds};
use crate::temporary;

const SIGN_OF_LIFE_EVERY: Duration = Duration::from_secs(2);

pub struct Scratch {
    pub client: Client,
    oracle: Oracle,
    folder: TempDir,
    shutdown: CancellationToken,
}

/// The trial to train.
pub struct Plan<'a> {
    /// Whatever it pins must be in the scratch oracle.
    pub spec: &'a StudySpec,
    pub params: &'a Params,
    pub trial: u32,
    /// The number and the seed of each execution.
    pub executions: Vec<(u32, u32)>,
    pub training: &'a Training,
    pub workdir: Option<PathBuf>,
    /// Whether each command is shown before it starts.
    pub shows_commands: bool,
}

/// What came of a [`Plan`].
pub struct Trained {
    /// It and its executions have the scratch study's numbers and seeds.
    pub trial: Trial,
    /// Why it has no score.
    pub failure: Option<String>,
    /// These three are of the last execution.
    pub command: Option<Vec<String>>,
    pub origins: Vec<Origin>,
    pub named_checkpoints: u64,
    pub warnings: Vec<Warning>,
}

impl Scratch {
    /// Lends one to `work`, and removes it afterwards.
    pub async fn with<T>(work: impl AsyncFnOnce(&Self) -> Result<T>) -> Result<T> {
        // From here on, Ctrl-C leaves time to remove the folder.
        let shutdown = tuner_process::shutdown_token()?;
        let folder = temporary::folder()?;
        let (oracle, address) = start_own(Folder::new(folder.path().join("oracle"))).await?;
        let scratch = Self { client: Client::new(&address), oracle, folder, shutdown };
        let result = work(&scratch).await;
        scratch.oracle.shut_down().await;
        result
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub async fn train(&self, plan: Plan<'_>, worker: &Worker) -> Result<Trained> {
        let Plan { spec, params, trial, executions, training, workdir, shows_commands } = plan;
        let (name, executions_per_trial) = (&spec.name, spec.executions_per_trial);
        let mut spec = spec.for_one_trial(params.clone(), executions.len() as u32);
        spec.train.iter_mut().for_each(|train| train.max_steps = training.max_steps.or(train.max_steps));
        self.client.put_study(&spec).await?;

        let (observer, mut observations) = mpsc::unbounded_channel();
        let mut settings = Settings::new(self.client.address().clone(), self.path().join("worker"));
        (settings.study, settings.workdir) = (Some(name.clone()), workdir);
        (settings.devices, settings.slots) = (training.devices.clone(), NonZeroUsize::new(spec.nodes() as usize));
        settings.stand_for_cluster(&spec);
        // Only this process can write to its oracle.
        settings.commands = if spec.command().is_some() { Commands::Any } else { Commands::None };
        settings.stand_in = Some(StandIn { trial, params: params.clone(), executions_per_trial, executions, observer });
        let pool = worker.pool(settings)?;

        let (mut command, mut origins, mut named_checkpoints) = (None, Vec::new(), 0);
        let observe = async {
            while let Some(observation) = observations.recv().await {
                match observation {
                    Observation::Command(words) => {
                        if shows_commands {
                            note(format_args!("Running {}", command_line(&words)));
                        }
                        command = Some(words);
                    }
                    Observation::Read { origins: found, named_checkpoints: count } => {
                        (origins, named_checkpoints) = (found, count);
                    }
                    _ => {}
                }
            }
        };
        // The observations end when the pool is dropped.
        let work = async move {
            tokio::select! {
                worked = pool.run(&self.shutdown) => worked,
                Err(error) = self.show_life(name) => Err(error),
            }
        };
        let (worked, ()) = tokio::join!(work, observe);
        if self.shutdown.is_cancelled() {
            bail!("interrupted");
        }
        let Overview { status, warnings, .. } = self.client.study(name).await?;
        if status.tally.trials == 0 {
            worked?;
        }
        let trial = self.client.trial(name, 1).await?;
        let causes = trial.executions.iter().flat_map(|each| &each.failure).map(|failure| failure.message.clone());
        let failure = trial.score.is_none().then(|| causes.chain(status.reason).next().unwrap_or_default());
        Ok(Trained { trial, failure, command, origins, named_checkpoints, warnings })
    }

    /// Tells now and then how far training has come, with its last line of output.
    async fn show_life(&self, study: &str) -> Result<()> {
        let (start, mut shown) = (Instant::now(), String::new());
        loop {
            tokio::time::sleep(SIGN_OF_LIFE_EVERY).await;
            let Ok(trial) = self.client.trial(study, 1).await else { continue };
            let Some(execution) = trial.executions.iter().rfind(|execution| execution.attempts > 0) else { continue };
            let log = self.client.logs(study, 1, Some(execution.number)).await?.pop();
            let line = log.as_ref().and_then(|log| log.output.lines().rfind(|line| !line.trim().is_empty()));
            let news = format!("{}  {}", counted(execution.steps, "step"), Cell::from(line).for_people());
            if news != shown {
                note(format_args!("{:>7}  {}", seconds(start.elapsed().as_secs_f64().round()), news.trim_end()));
                shown = news;
            }
        }
    }
}

/// A command as a shell would take it.
pub fn command_line(words: &[String]) -> String {
    let word = |word: &String| match word.split_once('=') {
        Some((name, value)) if !value.is_empty() && shell_word(name) == name => format!("{name}={}", shell_word(value)),
        _ => shell_word(word),
    };
    words.iter().map(word).collect::<Vec<_>>().join(" ")
}
