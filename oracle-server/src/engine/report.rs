//! Checking and renewing leases, and taking results.

use std::time::Instant;

use tuner_core::activity::OutcomeKind;
use tuner_core::lifecycle::{Attempt, AttemptId, Ending, Measured};
use tuner_core::spec::StudySpec;
use tuner_core::work::{Assignment, Report};
use tuner_core::{ExecutionId, Metrics, Trial};

use super::Engine;
use super::state::{Entry, State};
use crate::Error;
use crate::error::Result;
use crate::gang::Gang;
use crate::lease::{CountedLease, Lease};
use crate::store::{StepCount, StudyId};

impl Engine {
    pub async fn report_execution(
        &self,
        lease: impl Into<CountedLease>,
        report: Report,
        leaving: bool,
    ) -> Result<Option<Assignment>> {
        let lease = lease.into();
        self.write(move |state| Box::pin(state.report_execution(lease, report, leaving))).await
    }

    pub async fn end_trial(&self, lease: Lease) -> Result<Trial> {
        self.write(move |state| Box::pin(state.end_trial(lease))).await
    }

    /// Refuses a lease as a heartbeat would, but stores nothing.
    pub async fn check_lease(&self, lease: Lease) -> Result<()> {
        match self.write(move |state| Box::pin(state.lease_state(lease))).await? {
            LeaseState::Live(_) | LeaseState::Reported { .. } => Ok(()),
            LeaseState::HandedBack => Err(Error::Superseded),
        }
    }

    /// Sets when each lease expires, for workers that send no heartbeats. That holds until the lease is next renewed
    /// or reloaded. Gives those that are no longer live.
    pub async fn set_deadlines(&self, deadlines: Vec<(Lease, Instant)>) -> Result<Vec<Lease>> {
        self.write(|state| Box::pin(async { Ok(state.set_deadlines(deadlines)) })).await
    }
}

/// What has become of the attempt of a lease that was not superseded.
enum LeaseState {
    Live(Attempt),
    /// Its report was accepted, and answered with `next`.
    Reported {
        outcome: OutcomeKind,
        next: Option<AttemptId>,
    },
    HandedBack,
}

/// What a report amounts to.
enum Judged {
    Ending(Ending),
    /// It has pruned itself.
    Pruned(Measured),
    /// Why it has no number for the objective that can be trusted.
    Unclear(String),
}

impl State {
    /// Refuses the holder of a lease whose execution went to somebody else.
    async fn lease_state(&mut self, lease: Lease) -> Result<LeaseState> {
        if let Some(attempt) = self.study(lease.study)?.live(lease.attempt) {
            return (attempt.secret == lease.secret).then(|| LeaseState::Live(attempt.clone())).ok_or(Error::NoLease);
        }
        let stored = self.store.attempt(lease.study, lease.attempt).await?;
        let stored = stored.filter(|stored| stored.attempt.secret == lease.secret).ok_or(Error::NoLease)?;
        match stored.outcome {
            Some(OutcomeKind::Lost) | None => Err(Error::Superseded),
            Some(OutcomeKind::HandedBack) => Ok(LeaseState::HandedBack),
            Some(outcome) => Ok(LeaseState::Reported { outcome, next: stored.next }),
        }
    }

    /// Renews a live lease. For one whose report was accepted, under which nothing more is stored, gives the outcome.
    pub(super) async fn renew(&mut self, lease: Lease) -> Result<Option<OutcomeKind>> {
        let attempt = match self.lease_state(lease).await? {
            LeaseState::Live(attempt) => attempt,
            LeaseState::Reported { outcome, .. } => return Ok(Some(outcome)),
            LeaseState::HandedBack => return Err(Error::Superseded),
        };
        let (now, steps) = (self.now, self.step_count(lease)?.received);
        self.study(lease.study)?.renew(lease.execution(), now);
        self.store.see_attempt(lease.study, lease.attempt, steps);
        self.see_worker(&attempt.worker, None, Some(lease.study)).await?;
        Ok(None)
    }

    fn set_deadlines(&mut self, deadlines: Vec<(Lease, Instant)>) -> Vec<Lease> {
        let (mut ended, now) = (Vec::new(), self.now);
        for (lease, deadline) in deadlines {
            match self.study(lease.study) {
                Ok(study) if study.live(lease.attempt).is_some_and(|attempt| attempt.secret == lease.secret) => {
                    study.renew_until(lease.execution(), now, deadline);
                }
                _ => ended.push(lease),
            }
        }
        ended
    }

    /// Ends a live attempt of which steps may be missing, since a checkpoint or a score would silently lack them.
    pub(super) async fn check_for_gap(&mut self, CountedLease { lease, steps_before }: CountedLease) -> Result<()> {
        let stored = self.step_count(lease)?;
        if steps_before.map_or(stored.is_restored, |sent| sent > stored.received) {
            tracing::warn!(%lease, "{}", Error::StepsMissing);
            self.study(lease.study)?.end(lease.execution(), Ending::Lost);
            self.save(lease.study, None).await?;
            return Err(Error::StepsMissing);
        }
        Ok(())
    }

    pub(super) fn step_count(&mut self, lease: Lease) -> Result<&mut StepCount> {
        self.entry(lease.study)?.steps.get_mut(&lease.execution()).ok_or(Error::Superseded)
    }

    async fn report_execution(
        &mut self,
        counted: CountedLease,
        report: Report,
        leaving: bool,
    ) -> Result<Option<Assignment>> {
        let lease = counted.lease;
        let next = match self.lease_state(lease).await? {
            LeaseState::Live(attempt) => self.accept(counted, &attempt, report, leaving).await?,
            LeaseState::Reported { next: Some(next), .. } => {
                self.store.attempt(lease.study, next).await?.map(|stored| stored.attempt)
            }
            LeaseState::Reported { next: None, .. } => None,
            LeaseState::HandedBack => return Err(Error::Superseded),
        };
        match next {
            Some(next) => self.assignment(lease.study, &next).await.map(Some),
            None => Ok(None),
        }
    }

    /// Ends a live attempt, and leases its worker the trial's next execution.
    async fn accept(
        &mut self,
        counted: CountedLease,
        attempt: &Attempt,
        report: Report,
        leaving: bool,
    ) -> Result<Option<Attempt>> {
        let lease = counted.lease;
        let (id, execution, spec) = (lease.study, lease.execution(), self.study(lease.study)?.spec().clone());
        if report.definition.is_some() && !spec.define_by_run {
            return Err(Error::Unable(format!(
                "study `{}` takes no `definition`: it lacks `define_by_run`",
                spec.name
            )));
        }
        self.widen(id, report.definition.iter()).await?;
        let ending = self.judge(counted, &spec, &report).await?;
        self.take_warnings(id, execution.trial, &report.warnings).await?;
        // The study may have gained a feature since the worker was given it.
        let is_unable = spec.features().next().is_some()
            && self.store.abilities(&attempt.worker.id).await?.is_some_and(|able| able.check(&spec).is_err());
        let claim = self.claim_by(&attempt.worker);
        let Entry { study, gangs, .. } = self.entry(id)?;
        study.renew(execution, claim.now);
        study.define(execution.trial, &report);
        match (ending, gangs.get(&execution).and_then(Gang::unable_member)) {
            (Judged::Ending(Ending::Failed(failure)), Some(member)) => {
                study.end_by_member(execution, &member.worker, failure);
            }
            (Judged::Ending(Ending::Failed(failure)), _) if report.shared_gpu => {
                study.end_on_shared_gpu(execution, failure);
            }
            (Judged::Ending(ending), _) => study.end_with_warnings(execution, ending, &report.warnings),
            (Judged::Pruned(measured), _) => study.end_pruned(execution, measured),
            (Judged::Unclear(reason), _) => study.end_unclear(execution, &reason),
        }
        // Each attempt of a gang waits for its own members.
        let next = if leaving || is_unable || spec.nodes() > 1 { None } else { study.carry_on(execution.trial, claim) };
        let completed = study.just_completed(execution.trial).map(|trial| (lease, trial.clone().into()));
        self.see_worker(&attempt.worker, None, Some(id)).await?.completed = completed;
        self.save(id, None).await?;
        if let Some(next) = &next {
            self.store.link_attempts(id, attempt.id, next.id).await?;
        }
        Ok(next)
    }

    /// Says what a report amounts to, and stores its metrics. An unclear one leaves none that could become a score.
    async fn judge(&mut self, counted: CountedLease, spec: &StudySpec, report: &Report) -> Result<Judged> {
        let (id, execution, objective) = (counted.lease.study, counted.lease.execution(), &spec.objective);
        // A final objective is the score, whatever the steps were.
        let needs_steps = report.metrics.get(&objective.metric).is_none();
        let judged = match (&report.failure, &report.unclear) {
            (Some(failure), _) => Judged::Ending(Ending::Failed(failure.clone())),
            (None, Some(reason)) => Judged::Unclear(reason.clone()),
            (None, None) => {
                if needs_steps {
                    self.check_for_gap(counted).await?;
                }
                let measured = match self.step_count(counted.lease)? {
                    // That spares a trial with only a final score its one query.
                    StepCount { began_blank: true, received: 0, .. } => {
                        let metrics = report.metrics.clone();
                        Measured { verdict: objective.judge(&[], &metrics), steps: 0, metrics }
                    }
                    _ => self.measure(id, execution, spec, &report.metrics).await?,
                };
                // The count of all steps spares nearly every execution the query.
                let too_long = match objective.too_long(measured.steps as usize).filter(|_| needs_steps) {
                    Some(_) => objective.too_long(self.store.curve(id, execution, &objective.metric).await?.len()),
                    None => None,
                };
                match too_long {
                    _ if report.is_pruned => Judged::Pruned(measured),
                    Some(reason) => Judged::Unclear(reason),
                    None => Judged::Ending(Ending::Finished(measured)),
                }
            }
        };
        match judged {
            Judged::Ending(_) | Judged::Pruned(_) => self.store.add_metrics(id, execution, None, &report.metrics),
            Judged::Unclear(_) => self.store.clear_metrics(id, execution, None, objective).await?,
        }
        Ok(judged)
    }

    /// What an execution amounts to, with final metrics that are not stored yet.
    pub(super) async fn measure(
        &mut self,
        study: StudyId,
        id: ExecutionId,
        spec: &StudySpec,
        reported: &Metrics,
    ) -> Result<Measured> {
        let mut measured = self.store.measure(study, id, &spec.objective, reported).await?;
        self.store.add_latest(study, id, spec.further_metrics(), &mut measured.metrics).await?;
        Ok(measured)
    }

    async fn end_trial(&mut self, lease: Lease) -> Result<Trial> {
        if let Some(mut trial) = self.recent.take_completed(lease) {
            self.study(lease.study)?.spec().space.complete(&mut trial.params);
            return Ok(trial);
        }
        let unfinished = match self.lease_state(lease).await? {
            LeaseState::Live(attempt) => Some(attempt.id),
            // The worker may never have heard of its next assignment.
            LeaseState::Reported { next, .. } => next,
            LeaseState::HandedBack => None,
        };
        let Entry { study, gangs, .. } = self.entry(lease.study)?;
        let spec = study.spec().clone();
        if let Some(attempt) = unfinished.filter(|attempt| study.live(*attempt).is_some()) {
            let is_lost = gangs.get(&attempt.execution).is_some_and(Gang::has_lost_a_member);
            study.end(attempt.execution, if is_lost { Ending::Lost } else { Ending::HandedBack });
            self.save(lease.study, None).await?;
        }
        Ok(self.store.trial(lease.study, &spec.space, lease.execution().trial).await?)
    }
}
