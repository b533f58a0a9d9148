//! A user's own code at the beginning and end of a search, a trial and an execution.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use tuner_core::spec::StudySpec;
use tuner_core::work::Assignment;
use tuner_core::{Execution, Params, StudyState, Trial};
use tuner_proto::Client;

/// Code that runs in the worker's own process, and so never with the model.
///
/// Each worker sees its own share of a study, and its slots may call in at the same time. A hook may block:
/// that delays its slot, but costs no lease. A panic in one is only logged. What an end hook is told comes
/// from the oracle, and is `None` if that cannot be reached.
#[expect(unused_variables, reason = "the names document the defaults, which do nothing")]
pub trait Hooks: Send + Sync + 'static {
    /// Before this worker's first execution in a study.
    fn search_begin(&self, study: &StudySpec) {}

    /// Before a slot's first execution in a trial.
    fn trial_begin(&self, work: &Work) {}

    /// Before each attempt.
    fn execution_begin(&self, work: &Work) {}

    /// After each attempt, with the execution as it now stands.
    fn execution_end(&self, work: &Work, execution: Option<&Execution>) {}

    /// When a slot has no more to do for a trial, which other slots may still be training.
    fn trial_end(&self, work: &Work, trial: Option<&Trial>) {}

    /// When the study has ended or this worker is leaving, with the best trial so far.
    fn search_end(&self, study: &StudySpec, best: Option<&Trial>) {}
}

/// The execution that a hook is called about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Work {
    pub study: Arc<StudySpec>,
    pub trial: u32,
    pub execution: u32,
    pub attempt: u32,
    pub params: Params,
    pub seed: u32,
    /// As `--devices` names it.
    pub device: String,
}

impl Work {
    pub(crate) fn new(assignment: &Assignment, device: String) -> Self {
        let Assignment { study, trial, execution, attempt, params, seed, .. } = assignment.clone();
        Self { study, trial, execution, attempt, params, seed, device }
    }
}

/// Calls a user's hooks at the right times.
pub struct HookRunner {
    hooks: Arc<dyn Hooks>,
    client: Client,
    /// The studies whose search has begun here, and not ended.
    searches: Mutex<HashMap<String, Arc<StudySpec>>>,
}

impl HookRunner {
    pub fn new(hooks: Arc<dyn Hooks>, client: Client) -> Self {
        Self { hooks, client, searches: Mutex::default() }
    }

    pub async fn begin(&self, work: &Work, is_first_in_trial: bool) {
        // Held through the hook, so that no other slot starts before it has run.
        let mut searches = self.searches.lock().await;
        if searches.insert(work.study.name.clone(), work.study.clone()).is_none() {
            self.call(work.study.clone(), |hooks, study| hooks.search_begin(&study)).await;
        }
        drop(searches);
        if is_first_in_trial {
            self.call(work.clone(), |hooks, work| hooks.trial_begin(&work)).await;
        }
        self.call(work.clone(), |hooks, work| hooks.execution_begin(&work)).await;
    }

    pub async fn end(&self, work: &Work, is_last_in_trial: bool) {
        let trial = self.client.trial(&work.study.name, work.trial).await.ok();
        let execution =
            trial.iter().flat_map(|trial| &trial.executions).find(|each| each.number == work.execution).cloned();
        self.call(work.clone(), move |hooks, work| hooks.execution_end(&work, execution.as_ref())).await;
        if is_last_in_trial {
            self.call(work.clone(), move |hooks, work| hooks.trial_end(&work, trial.as_ref())).await;
        }
    }

    /// Ends the searches of the studies that have ended or, for a worker that is leaving, all of them.
    pub async fn end_searches(&self, is_leaving: bool) {
        let mut searches = self.searches.lock().await;
        for (name, spec) in searches.clone() {
            let study = self.client.study(&name).await;
            let has_ended = match &study {
                Ok(study) => {
                    matches!(study.status.state, StudyState::Finished | StudyState::Halted)
                        && study.status.tally.running == 0
                }
                Err(error) => matches!(error, tuner_proto::Error::NotFound(_)),
            };
            if has_ended || is_leaving {
                searches.remove(&name);
                let best = study.ok().and_then(|study| study.best);
                self.call(spec, move |hooks, spec| hooks.search_end(&spec, best.as_ref())).await;
            }
        }
    }

    async fn call<T: Send + 'static>(&self, subject: T, hook: impl FnOnce(&dyn Hooks, T) + Send + 'static) {
        let hooks = self.hooks.clone();
        if let Err(panic) = tokio::task::spawn_blocking(move || hook(&*hooks, subject)).await {
            tracing::warn!("a hook failed: {panic}");
        }
    }
}
