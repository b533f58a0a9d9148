//! Taking the steps of an attempt, and asking its scheduler about them.

use tuner_core::work::{Decision, LogChunk, Step};
use tuner_core::{Metrics, limits, trace};

use super::Engine;
use super::state::State;
use crate::error::Result;
use crate::lease::{CountedLease, Lease};

/// How many steps an attempt sends between two looks at how many its execution has stored.
const STEPS_PER_LOOK: u64 = limits::STORED_STEPS as u64 / 10;

impl Engine {
    /// Renews the lease, and stores the steps, of which a heartbeat has none.
    pub async fn report_steps(
        &self,
        lease: impl Into<CountedLease>,
        steps: Vec<Step>,
        log: Option<LogChunk>,
    ) -> Result<Decision> {
        let lease = lease.into();
        self.write(move |state| Box::pin(state.report_steps(lease, steps, log))).await
    }
}

impl State {
    async fn report_steps(
        &mut self,
        counted: CountedLease,
        steps: Vec<Step>,
        log: Option<LogChunk>,
    ) -> Result<Decision> {
        let (lease, study) = (counted.lease, counted.lease.study);
        if self.renew(lease).await?.is_some() {
            return Ok(Decision::Stop);
        }
        if let Some(log) = log {
            self.store.add_log(study, lease.attempt, &log).await?;
        }
        if !steps.is_empty() {
            self.check_for_gap(counted).await?;
            self.add_steps(counted, steps).await?;
        }
        // The clock of `max_duration` may have moved.
        self.save(study, None).await?;
        Ok(self.study(study)?.ruling(lease.execution()).map_or(Decision::Continue, |ruling| ruling.decision))
    }

    async fn add_steps(&mut self, CountedLease { lease, steps_before }: CountedLease, steps: Vec<Step>) -> Result<()> {
        let before = self.step_count(lease)?.received;
        let mut after = before;
        for step in steps.into_iter().skip(steps_before.map_or(0, |sent| before - sent) as usize) {
            self.add_step(lease, step).await?;
            after += 1;
        }
        self.step_count(lease)?.received = after;
        self.store.see_attempt(lease.study, lease.attempt, after);
        if before / STEPS_PER_LOOK < after / STEPS_PER_LOOK || (before == 0 && lease.attempt.number > 1) {
            self.thin_steps(lease).await?;
        }
        Ok(())
    }

    async fn add_step(&mut self, lease: Lease, Step { step, metrics, erase }: Step) -> Result<()> {
        let (study, id) = (lease.study, lease.execution());
        if self.study(study)?.ruling(id).is_some_and(|ruling| step.is_none_or(|step| step > ruling.step)) {
            return Ok(());
        }
        for name in erase {
            // The values up to a checkpoint stay, since an earlier attempt may have had no better source. Under `pbt`
            // that can be another trial's attempt.
            let is_first = lease.attempt.number == 1 && !self.study(study)?.spec().is_population_based();
            let kept = if is_first { None } else { self.store.latest_checkpoint(study, id).await? };
            self.store.erase_metric(study, id, &name, kept.map(|kept| kept.step)).await?;
        }
        self.store.add_metrics(study, id, step, &metrics);
        match step {
            Some(step) => self.schedule(lease, step, &metrics).await,
            None => Ok(()),
        }
    }

    async fn thin_steps(&mut self, lease: Lease) -> Result<()> {
        let (study, id, spec) = (lease.study, lease.execution(), self.study(lease.study)?.spec().clone());
        let steps = self.store.steps(study, id).await?;
        if steps.len() > limits::STORED_STEPS {
            let curve = self.store.curve(study, id, &spec.objective.metric).await?;
            let checkpoints = self.store.checkpoint_steps(study, id).await?;
            self.store
                .drop_steps(study, id, &trace::surplus_steps(&steps, &curve, &checkpoints, &spec.objective))
                .await?;
        }
        Ok(())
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
            let measured = self.store.measure(id, execution, &spec.objective, &Metrics::new()).await?;
            self.study(id)?.rule(execution, ruling, measured);
        }
        self.save(id, None).await
    }
}
