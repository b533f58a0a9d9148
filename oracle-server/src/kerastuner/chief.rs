//! KerasTuner's calls as calls to the engine. What it calls a trial is one attempt at one execution.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use prost::Message;
use tokio::sync::Mutex;
use tokio::time::Instant;
use tuner_core::lifecycle::{AttemptId, Worker};
use tuner_core::work::{Answer, Decision, Report, Request, Step};
use tuner_core::{Execution, ExecutionId, ExecutionState, Failure, FailureKind, Trial, limits};
use tuner_proto::keras_tuner::{self as kt, TrialStatus};

use super::lease_keeper::{ClosedAt, LeaseKeeper, Timeouts};
use super::{declaration, discovery, wire};
use crate::Error;
use crate::engine::Engine;
use crate::error::Result;
use crate::lease::Lease;
use crate::store::StoredStudy;

/// Marks the workers that send no heartbeats, and keeps them from taking the id of any other.
const WORKER_PREFIX: &str = "kerastuner/";
/// How long a worker waits for an answer.
const WORKER_DEADLINE: Duration = Duration::from_secs(3600);
const LONGEST_HOLD: Duration = Duration::from_secs(60);
const MOST_BEST_TRIALS: i64 = 10_000;
/// Under the 4 MiB that a worker accepts.
const LARGEST_REPLY: usize = 4_000_000;
const MOST_WARNINGS: usize = 2 * limits::PARAMETERS;

/// The chief of one study's workers.
pub(crate) struct Chief {
    pub engine: Engine,
    pub leases: LeaseKeeper,
    study: String,
    /// How long `CreateTrial` is held. A worker that is told `IDLE` asks again without a pause.
    hold: Duration,
    warnings: Mutex<HashSet<String>>,
}

impl Chief {
    /// Takes up the trials that were running when the oracle last stopped.
    pub async fn start(engine: Engine, study: String, timeouts: Timeouts) -> Result<Self> {
        let leases = LeaseKeeper::new(engine.clone(), timeouts);
        for stored in engine.reader.live_attempts(&study).await? {
            if stored.attempt.worker.id.starts_with(WORKER_PREFIX) {
                // Its connection went with the old process, so nothing will tell of this worker's death.
                leases.renew(Lease::of(stored.study, &stored.attempt), ClosedAt::default()).await;
            }
        }
        Ok(Self { engine, leases, study, hold: timeouts.lease_ttl.min(LONGEST_HOLD), warnings: Mutex::default() })
    }

    pub async fn claim(&self, tuner_id: &str, closed_at: ClosedAt) -> Result<kt::Trial> {
        self.wait_for_study(self.hold).await?;
        let worker = Worker { id: format!("{WORKER_PREFIX}{tuner_id}"), ..Worker::default() };
        let request = Request { study: Some(self.study.clone()), worker, wait: self.hold, ..Request::default() };
        match self.engine.create_trial(request).await? {
            // The study changed while the call was held.
            Answer::Work(work) if work.study.train.is_some() => {
                self.engine.end_trial(work.lease.parse()?).await?;
                Err(self.refuse_study().await)
            }
            Answer::Work(work) => {
                let lease = work.lease.parse()?;
                self.leases.renew(lease, closed_at).await;
                Ok(wire::trial(lease, TrialStatus::Running, &work.study.space, &work.params))
            }
            Answer::Idle { .. } => Ok(wire::only(TrialStatus::Idle)),
            Answer::Stopped { reason, .. } => {
                tracing::info!(study = self.study, tuner_id, reason, "KerasTuner worker told to stop");
                Ok(wire::only(TrialStatus::Stopped))
            }
        }
    }

    pub async fn report_step(&self, update: &kt::UpdateTrialRequest, closed_at: ClosedAt) -> Result<kt::Trial> {
        let study = self.study().await?;
        let lease = wire::lease(study.id, &update.trial_id)?;
        let metrics = self.storable(&update.metrics, &study.spec.objective.metric).await.into_iter().collect();
        let step = Step { step: update.step.try_into().ok(), metrics, ..Step::default() };
        let decision = self.engine.report_steps(lease, vec![step], None).await?;
        self.leases.renew(lease, closed_at).await;
        let status = if decision == Decision::Continue { TrialStatus::Running } else { TrialStatus::Stopped };
        Ok(kt::Trial { trial_id: update.trial_id.clone(), ..wire::only(status) })
    }

    pub async fn report_end(&self, trial: &kt::Trial) -> Result<()> {
        let study = self.study().await?;
        let lease = wire::lease(study.id, &trial.trial_id)?;
        if self.engine.reader.attempt(lease).await?.outcome.is_some() {
            return Err(Error::Superseded);
        }
        // The space grows first. Otherwise, if this was its only point, the report would finish the study.
        self.grow(study, trial.hyperparameters.as_ref()).await?;
        let report = Report { failure: failure(trial.status()), ..Report::default() };
        // The worker cannot be handed its next execution here. It gets it from `CreateTrial`.
        self.engine.report_execution(lease, report, true).await.map(drop)
    }

    /// Shows only the metrics of this attempt: a worker that finds its objective here does not report its own result.
    pub async fn trial(&self, trial_id: &str) -> Result<kt::Trial> {
        let StoredStudy { id, spec, .. } = self.study().await?;
        let lease = wire::lease(id, trial_id)?;
        self.engine.reader.attempt(lease).await?;
        let trial = self.engine.reader.trial(&self.study, lease.execution().trial).await?;
        let execution = trial.executions.iter().find(|execution| latest_attempt(&trial, execution) == lease.attempt);
        let execution = execution.ok_or(Error::Superseded)?;
        let status = match execution.state {
            ExecutionState::Running => TrialStatus::Running,
            ExecutionState::Completed => TrialStatus::Completed,
            ExecutionState::Failed => TrialStatus::Failed,
            _ => TrialStatus::Invalid,
        };
        let metrics = match status {
            TrialStatus::Completed => &execution.metrics,
            _ => &self.engine.reader.latest_metrics(lease).await?,
        };
        Ok(kt::Trial {
            metrics: Some(wire::metrics(metrics, execution.best_step, &spec.objective)),
            score: execution.score.map(|score| wire::score(score, execution.best_step)),
            ..wire::trial(lease, status, &spec.space, &trial.params)
        })
    }

    /// Each trial goes by the id of its best execution, whose folder holds the weights.
    pub async fn best_trials(&self, count: i64) -> Result<Vec<kt::Trial>> {
        let (StoredStudy { id, spec, .. }, reader) = (self.study().await?, &self.engine.reader);
        let (mut best, mut bytes) = (Vec::new(), 0);
        for trial in reader.best_trials(&self.study, count.clamp(0, MOST_BEST_TRIALS) as u32).await? {
            let losses = trial.executions.iter().filter_map(|each| Some((spec.objective.goal.loss(each.score?), each)));
            let Some((_, execution)) = losses.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            let lease = reader.lease(id, latest_attempt(&trial, execution)).await?;
            let shown = kt::Trial {
                metrics: Some(wire::metrics(&execution.metrics, execution.best_step, &spec.objective)),
                score: trial.score.map(|score| wire::score(score, execution.best_step)),
                ..wire::trial(lease, TrialStatus::Completed, &spec.space, &trial.params)
            };
            bytes += shown.encoded_len();
            if bytes > LARGEST_REPLY {
                break;
            }
            best.push(shown);
        }
        Ok(best)
    }

    pub async fn space(&self) -> Result<kt::HyperParameters> {
        Ok(wire::space(&self.study().await?.spec.space))
    }

    pub async fn declare(&self, declared: Option<&kt::HyperParameters>) -> Result<()> {
        self.grow(self.wait_for_study(WORKER_DEADLINE).await?, declared).await
    }

    async fn grow(&self, study: StoredStudy, declared: Option<&kt::HyperParameters>) -> Result<()> {
        let space = declared.and_then(|declared| declared.space.clone()).unwrap_or_default();
        let growth = tokio::task::spawn_blocking(|| discovery::grow(study.spec, &declaration::read(space)));
        let growth = growth.await.map_err(|_| Error::ShuttingDown)?;
        for warning in growth.warnings {
            self.warn_once(&warning).await;
        }
        match self.engine.add_parameters(study.id, growth.parameters).await {
            // The study changed meanwhile. The next trial to end declares them again.
            Err(Error::BadSpec(problem) | Error::BadChange(problem)) => self.warn_once(&problem.to_string()).await,
            result => result?,
        }
        Ok(())
    }

    /// The metrics that are within the limits, since refusing the others would lose the result.
    async fn storable<'a>(&self, metrics: &'a BTreeMap<String, f64>, objective: &str) -> Vec<(&'a str, f64)> {
        let named = metrics.iter().filter(|(name, _)| limits::check_name(name).is_ok());
        let mut kept: Vec<_> = named.map(|(name, value)| (name.as_str(), *value)).collect();
        kept.sort_by_key(|(name, _)| *name != objective);
        kept.truncate(limits::METRICS_PER_REPORT);
        if kept.len() < metrics.len() {
            let (most, bytes) = (limits::METRICS_PER_REPORT, limits::NAME_BYTES);
            let limit = format!("a report holds {most}, with printable names of up to {bytes} bytes");
            self.warn_once(&format!("metrics were dropped: {limit}")).await;
        }
        kept
    }

    /// Every call starts here, so that none reaches another study, or one that our own workers train.
    async fn study(&self) -> Result<StoredStudy> {
        let study = self.engine.reader.stored_study(&self.study).await?;
        if study.spec.train.is_some() { Err(self.refuse_study().await) } else { Ok(study) }
    }

    async fn wait_for_study(&self, wait: Duration) -> Result<StoredStudy> {
        let (mut commits, deadline) = (self.engine.commits(), Instant::now() + wait);
        loop {
            match self.study().await {
                Err(Error::NoStudy { .. }) if Instant::now() < deadline => {
                    self.warn_once("KerasTuner workers are waiting for this study; `tuner create` makes it").await;
                }
                found => return found,
            }
            tokio::select! {
                _ = commits.changed() => {}
                () = tokio::time::sleep_until(deadline) => {}
                () = self.engine.shutdown.cancelled() => return Err(Error::ShuttingDown),
            }
        }
    }

    async fn refuse_study(&self) -> Error {
        let reason = "this study has `train`, so KerasTuner workers are told to stop; give them a study without it";
        self.warn_once(reason).await;
        Error::Unable(reason.to_owned())
    }

    /// Warns once of what every trial would repeat.
    async fn warn_once(&self, warning: &str) {
        let (mut warnings, warning) = (self.warnings.lock().await, limits::clip(warning));
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            tracing::warn!(study = self.study, "{warning}");
            warnings.insert(warning);
        }
    }
}

fn latest_attempt(trial: &Trial, execution: &Execution) -> AttemptId {
    AttemptId {
        execution: ExecutionId { trial: trial.number, execution: execution.number },
        number: execution.attempts,
    }
}

fn failure(status: TrialStatus) -> Option<Failure> {
    let kind = match status {
        TrialStatus::Completed => return None,
        // The script has ruled these settings out. Like diverging, that is a finding, and is not retried.
        TrialStatus::Failed => FailureKind::Diverged,
        _ => FailureKind::Crash,
    };
    let status = status.as_str_name();
    Some(Failure::new(kind, format!("the KerasTuner worker ended it as {status}; its own output says why")))
}
