//! Taking what the holder of a lease reports.

use tuner_core::activity::OutcomeKind;
use tuner_core::lifecycle::{Attempt, AttemptId, Ending, Measured};
use tuner_core::work::{Assignment, Decision, LogChunk, Report, Step};
use tuner_core::{Metrics, Trial};

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::lease::Lease;
use crate::store::StoredAttempt;

impl Engine {
    /// Renews the lease, and stores the steps, of which a heartbeat has none.
    pub async fn report_steps(&self, lease: Lease, steps: Vec<Step>, log: Option<LogChunk>) -> Result<Decision> {
        self.write(move |state| Box::pin(state.report_steps(lease, steps, log))).await
    }

    pub async fn report_execution(&self, lease: Lease, report: Report, leaving: bool) -> Result<Option<Assignment>> {
        self.write(move |state| Box::pin(state.report_execution(lease, report, leaving))).await
    }

    pub async fn end_trial(&self, lease: Lease) -> Result<Trial> {
        self.write(move |state| Box::pin(state.end_trial(lease))).await
    }
}

/// What a lease is worth now.
enum Holding {
    Live(Attempt),
    /// Its report was accepted, and answered with `next`.
    Reported {
        next: Option<AttemptId>,
    },
    HandedBack,
}

impl State {
    /// Fences off the holder of a lease whose execution went to somebody else.
    async fn holding(&mut self, lease: Lease) -> Result<Holding> {
        if let Some(attempt) = self.study(lease.study)?.live(lease.attempt) {
            return (attempt.secret == lease.secret).then(|| Holding::Live(attempt.clone())).ok_or(Error::NoLease);
        }
        let stored = self.store.attempt(lease.study, lease.attempt).await?;
        match stored.filter(|stored| stored.attempt.secret == lease.secret).ok_or(Error::NoLease)? {
            StoredAttempt {
                outcome: Some(OutcomeKind::Completed | OutcomeKind::Paused | OutcomeKind::Pruned | OutcomeKind::Failed),
                next,
                ..
            } => Ok(Holding::Reported { next }),
            StoredAttempt { outcome: Some(OutcomeKind::HandedBack), .. } => Ok(Holding::HandedBack),
            StoredAttempt { outcome: Some(OutcomeKind::Lost) | None, .. } => Err(Error::Superseded),
        }
    }

    /// Renews a live lease. Says no to one whose report was accepted, for which nothing more is stored.
    pub(super) async fn renew(&mut self, lease: Lease) -> Result<bool> {
        let attempt = match self.holding(lease).await? {
            Holding::Live(attempt) => attempt,
            Holding::Reported { .. } => return Ok(false),
            Holding::HandedBack => return Err(Error::Superseded),
        };
        let now = self.now();
        self.study(lease.study)?.renew(lease.execution(), now);
        self.store.see_attempt(lease.study, lease.attempt);
        self.see_worker(&attempt.worker, Some(lease.study)).await?;
        Ok(true)
    }

    async fn report_steps(&mut self, lease: Lease, steps: Vec<Step>, log: Option<LogChunk>) -> Result<Decision> {
        if !self.renew(lease).await? {
            return Ok(Decision::Stop);
        }
        let (study, id) = (lease.study, lease.execution());
        for Step { step, metrics, erase } in steps {
            if self.study(study)?.ruling(id).is_some_and(|ruling| step.is_none_or(|step| step > ruling.step)) {
                continue;
            }
            for name in erase {
                // What a checkpoint vouches for stays: an earlier attempt may have had no better source.
                let kept =
                    if lease.attempt.number == 1 { None } else { self.store.latest_checkpoint(study, id).await? };
                self.store.erase_metric(study, id, &name, kept.map(|kept| kept.step)).await?;
            }
            self.store.add_metrics(study, id, step, &metrics);
            self.entry(study)?.unreported.remove(&id);
            if let Some(step) = step {
                self.schedule(lease, step, &metrics).await?;
            }
        }
        if let Some(log) = log {
            self.store.add_log(study, lease.attempt, &log).await?;
        }
        // The clock of `max_duration` may have moved.
        self.save(study, None).await?;
        Ok(self.study(study)?.ruling(id).map_or(Decision::Continue, |ruling| ruling.decision))
    }

    /// Asks the scheduler, if a step's metrics take the execution to a new rung.
    async fn schedule(&mut self, lease: Lease, step: u64, metrics: &Metrics) -> Result<()> {
        let (id, execution) = (lease.study, lease.execution());
        let study = self.study(id)?;
        let spec = study.spec().clone();
        if !study.is_new_rung(execution, step) || metrics.get(&spec.objective.metric).is_none() {
            return Ok(());
        }
        let curve = self.store.curve(id, execution, &spec.objective.metric).await?;
        if let Some(ruling) = self.study(id)?.reach_rung(execution, step, &curve) {
            self.store.clear_metrics(id, execution, Some(step), &spec.objective).await?;
            self.store.drop_checkpoints(id, execution, step.saturating_add(1).min(i64::MAX as u64)).await?;
            let measured = self.store.measure(id, execution, &spec.objective).await?;
            self.study(id)?.rule(execution, ruling, measured);
        }
        self.save(id, None).await
    }

    async fn report_execution(&mut self, lease: Lease, report: Report, leaving: bool) -> Result<Option<Assignment>> {
        let next = match self.holding(lease).await? {
            Holding::Live(attempt) => self.accept(lease, &attempt, report, leaving).await?,
            Holding::Reported { next: Some(next) } => {
                self.store.attempt(lease.study, next).await?.map(|stored| stored.attempt)
            }
            Holding::Reported { next: None } => None,
            Holding::HandedBack => return Err(Error::Superseded),
        };
        match next {
            Some(next) => self.assignment(lease.study, &next).await.map(Some),
            None => Ok(None),
        }
    }

    /// Ends a live attempt, and leases its worker the trial's next execution.
    async fn accept(
        &mut self,
        lease: Lease,
        attempt: &Attempt,
        report: Report,
        leaving: bool,
    ) -> Result<Option<Attempt>> {
        let (id, execution) = (lease.study, lease.execution());
        self.see_worker(&attempt.worker, Some(id)).await?;
        self.store.add_metrics(id, execution, None, &report.metrics);
        let entry = self.entry(id)?;
        let (spec, is_all) = (entry.study.spec().clone(), entry.unreported.contains(&execution));
        let ending = match report {
            Report { failure: Some(failure), .. } => Ending::Failed(failure),
            Report { metrics, .. } if is_all => {
                Ending::Finished(Measured { verdict: spec.objective.judge(&[], &metrics), steps: 0, metrics })
            }
            Report { .. } => Ending::Finished(self.store.measure(id, execution, &spec.objective).await?),
        };
        let claim = self.claim_by(&attempt.worker);
        let study = self.study(id)?;
        study.renew(execution, claim.now);
        study.end(execution, ending);
        let next = if leaving { None } else { study.carry_on(execution.trial, claim) };
        if let Some(trial) = study.just_completed(execution.trial).cloned() {
            self.recent.completed.insert(lease, trial);
        }
        self.save(id, None).await?;
        if let Some(next) = &next {
            self.store.link_attempts(id, attempt.id, next.id).await?;
        }
        Ok(next)
    }

    async fn end_trial(&mut self, lease: Lease) -> Result<Trial> {
        if let Some(mut trial) = self.recent.completed.remove(&lease) {
            self.study(lease.study)?.spec().space.complete(&mut trial.params);
            return Ok(trial);
        }
        let unfinished = match self.holding(lease).await? {
            Holding::Live(attempt) => Some(attempt.id),
            // The worker may never have heard of its next assignment.
            Holding::Reported { next } => next,
            Holding::HandedBack => None,
        };
        let study = self.study(lease.study)?;
        let spec = study.spec().clone();
        if let Some(attempt) = unfinished.filter(|attempt| study.live(*attempt).is_some()) {
            study.end(attempt.execution, Ending::HandedBack);
            self.save(lease.study, None).await?;
        }
        Ok(self.store.trial(lease.study, &spec.space, lease.execution().trial).await?)
    }
}
