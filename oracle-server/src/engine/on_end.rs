//! Running the `on_end` of the studies that have ended, outside the writer.
//!
//! The transaction that ends a study makes its command due, and it stays due until it has ended in some way. So after a
//! crash or a shutdown in between, it runs again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tuner_core::spec::StudySpec;
use tuner_core::{Overview, StudyState};

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::on_end::{OnEnd, Run};
use crate::store::Due;

const NOT_ALLOWED: &str = "an oracle runs a command only with `--allow-commands`";

impl Engine {
    pub(super) fn check_on_end(&self, spec: &StudySpec) -> Result<()> {
        match self.takes_on_end || spec.on_end.is_empty() {
            true => Ok(()),
            false => Err(Error::Unable(format!("study `{}` has `on_end`, but {NOT_ALLOWED}", spec.name))),
        }
    }
}

impl State {
    /// Whether this batch has changed a study that has `on_end`, and left it ended.
    pub(super) fn may_make_on_end_due(&self) -> bool {
        let changed = self.dirty.iter().filter_map(|id| self.studies.get(id)).map(|entry| &entry.study);
        let mut with_command = changed.filter(|study| !study.spec().on_end.is_empty());
        with_command.any(|study| matches!(study.status().state, StudyState::Finished | StudyState::Halted))
    }

    async fn clear_due(&mut self, due: Due, problem: Option<String>) -> Result<()> {
        self.store.clear_due(due.id).await?;
        self.note_on_end(due.study, problem).await
    }
}

/// Runs the due commands one at a time, in the order in which their studies ended.
#[derive(Debug)]
pub struct OnEndRunner {
    engine: Engine,
    policy: OnEnd,
    folder: PathBuf,
    limit: Duration,
    withheld: Vec<&'static str>,
    turn: Mutex<()>,
}

impl OnEndRunner {
    /// No command gets a variable that begins with one of `withheld`.
    pub fn new(engine: Engine, policy: OnEnd, folder: &Path, limit: Duration, withheld: Vec<&'static str>) -> Self {
        Self { engine, policy, folder: folder.to_owned(), limit, withheld, turn: Mutex::default() }
    }

    /// Makes it work until the engine shuts down.
    pub fn start(self: &Arc<Self>) {
        let own = self.clone();
        tokio::spawn(async move { own.engine.shutdown.run_until_cancelled(own.follow()).await });
    }

    async fn follow(&self) {
        // Subscribing first means that no end can slip between a round and the wait.
        let mut ended = self.engine.signals.ended.subscribe();
        self.run_all().await;
        while ended.changed().await.is_ok() {
            self.run_all().await;
        }
    }

    /// Returns when no command that this oracle may run is due any more, or the store has failed.
    pub async fn run_all(&self) {
        let (_turn, mut last) = (self.turn.lock().await, 0);
        loop {
            match self.engine.reader.next_due(last).await {
                Ok(Some(due)) => {
                    last = due.id;
                    if let Err(error) = self.run(&due).await {
                        tracing::error!(study = due.name, "`on_end` stays due: {error}");
                    }
                }
                Ok(None) => return,
                Err(error) => return tracing::error!("cannot tell whether any `on_end` is due: {error}"),
            }
        }
    }

    async fn run(&self, due: &Due) -> Result<()> {
        let study = self.engine.reader.study(&due.name).await?;
        // The command is that of the study as it is now, which may have been edited since.
        let Some((program, arguments)) = study.spec.on_end.split_first() else { return self.clear(due, None).await };
        let workdir = match &self.policy {
            OnEnd::Run => std::env::current_dir().unwrap_or_else(|_| ".".into()),
            OnEnd::Only { study: name, command, workdir } if *name == due.name && *command == study.spec.on_end => {
                workdir.clone()
            }
            OnEnd::Only { .. } | OnEnd::Defer => return Ok(()),
            OnEnd::Refuse => {
                let (id, problem) = (due.study, format!("`on_end` has yet to run, since {NOT_ALLOWED}"));
                tracing::warn!(study = due.name, "{problem}");
                return self.engine.write(move |state| Box::pin(state.note_on_end(id, Some(problem)))).await;
            }
        };
        tracing::info!(study = due.name, "running `on_end`");
        let (variables, folder) = (variables(due, &study), &self.folder);
        let problem = Run {
            program,
            arguments,
            workdir: &workdir,
            variables,
            folder,
            limit: self.limit,
            withheld: &self.withheld,
        }
        .problem()
        .await;
        problem.iter().for_each(|problem| tracing::warn!(study = due.name, "{problem}"));
        self.clear(due, problem).await
    }

    async fn clear(&self, due: &Due, problem: Option<String>) -> Result<()> {
        let due = due.clone();
        self.engine.write(|state| Box::pin(state.clear_due(due, problem))).await
    }
}

fn variables(due: &Due, study: &Overview) -> Vec<(&'static str, String)> {
    let mut variables = vec![
        ("TUNER_STUDY", due.name.clone()),
        ("TUNER_STATE", due.state.to_string()),
        ("TUNER_REASON", due.reason.clone()),
    ];
    if let Some((trial, score)) = study.best.as_ref().and_then(|best| Some((best.number, best.score?))) {
        variables.extend([("TUNER_BEST_TRIAL", trial.to_string()), ("TUNER_BEST_SCORE", score.to_string())]);
    }
    variables
}
