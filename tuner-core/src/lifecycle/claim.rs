//! Which work a worker gets.

use std::time::{Duration, Instant};

use super::study::Urgency;
use super::{Attempt, AttemptId, Change, Ending, Study, Worker};
use crate::{ExecutionId, ExecutionState, StudyState, TrialState};

/// A worker's request for work.
#[derive(Debug, Clone, Copy)]
pub struct Claim<'a> {
    pub worker: &'a Worker,
    /// Random bits for the lease, should there be one.
    pub secret: u64,
    pub now: Instant,
}

/// The answer to a [`Claim`].
#[derive(Debug, Clone, PartialEq)]
pub enum Offer {
    Work(Attempt),
    /// A new trial may start, or the search may choose a paused one. Ask it, take its choice, and claim again.
    NeedsTrial,
    /// Nothing for now. Unless something happens first, nothing before `until` either.
    Idle {
        reason: String,
        until: Instant,
    },
    /// The study has ended.
    Stopped {
        reason: String,
    },
    /// The study goes on, but not with this worker.
    Dismissed {
        reason: String,
    },
}

impl Study {
    /// Finds work for a worker: its own unfinished execution, then interrupted ones, then promotions, then a
    /// new trial, and last the unstarted executions of running trials.
    pub fn claim(&mut self, claim: Claim<'_>) -> Offer {
        let Claim { worker, now, .. } = claim;
        self.tick(now);
        if let Some(attempt) = self.leases.held_by(&worker.id).and_then(|own| self.take_over(own, claim)) {
            return Offer::Work(attempt);
        }
        if let Some(offer) = self.refusal(claim) {
            return offer;
        }
        self.workers.saw(&worker.id, now, now + self.lease_ttl);
        while let Some(expired) = self.expired_for(claim) {
            if let Some(attempt) = self.take_over(expired, claim) {
                return Offer::Work(attempt);
            }
        }
        self.wind_down(claim).unwrap_or_else(|| self.find_work(claim))
    }

    /// Answers a worker that cannot start yet, since its gang is not complete. Gives `None` if there may be work for
    /// it. Nothing is drawn or promoted, so that the choice can use every result that comes before the gang is.
    pub fn inquire(&mut self, claim: Claim<'_>) -> Option<Offer> {
        self.tick(claim.now);
        if let Some(own) = self.leases.held_by(&claim.worker.id) {
            self.end(own, Ending::Lost);
        }
        self.refusal(claim).or_else(|| self.wind_down(claim)).or_else(|| {
            let may_begin = self.parallel_trials_left() > 0 && (self.trials_left() > 0 || !self.paused.is_empty());
            let may_have_work = may_begin || self.expired_for(claim).is_some() || self.next_queued(claim).is_some();
            (!may_have_work).then(|| self.all_held(claim.now))
        })
    }

    /// Prunes the paused trials once none is needed. Gives the answer, if the study then has no work to hand out.
    fn wind_down(&mut self, claim: Claim<'_>) -> Option<Offer> {
        let is_over = self.cut_short().is_some() && !self.needs_finalist();
        if is_over || (self.summary.best.is_some() && self.has_given_up_on_paused()) {
            self.prune_paused();
        }
        if self.is_pruning {
            return Some(self.idle("the paused trials are being pruned", claim.now));
        }
        // Taking over a lease, or pruning, may have ended the last trial, and with it the study.
        self.refusal(claim)
    }

    fn next_queued(&self, claim: Claim<'_>) -> Option<(Urgency, ExecutionId)> {
        let may_start = self.parallel_trials_left() > 0;
        let may_run =
            |trial: &u32| may_start || self.open.get(trial).is_some_and(|trial| trial.state == TrialState::Running);
        let mut queue = self.queue.iter().filter(|(_, trial)| may_run(trial));
        queue.find_map(|&(urgency, trial)| Some((urgency, self.next_for(trial, claim)?)))
    }

    fn find_work(&mut self, claim: Claim<'_>) -> Offer {
        let next = self.next_queued(claim);
        let queued = |wanted| next.filter(|(urgency, _)| *urgency == wanted).map(|(_, execution)| execution);

        let mut execution = queued(Urgency::Interrupted);
        if execution.is_none() && self.workers.is_in_doubt(&claim.worker.id) {
            return self.idle("other slots are checking the executions that failed on this one", claim.now);
        }
        if self.parallel_trials_left() > 0 {
            execution = execution.or_else(|| self.promote()).or(queued(Urgency::New));
            if execution.is_none() && (self.trials_left() > 0 || self.awaits_choice()) {
                return Offer::NeedsTrial;
            }
            execution = execution.or_else(|| self.choose_finalist());
        }
        match execution.or(queued(Urgency::Shared)).and_then(|execution| self.grant(execution, claim)) {
            Some(attempt) => Offer::Work(attempt),
            None => self.all_held(claim.now),
        }
    }

    fn all_held(&self, now: Instant) -> Offer {
        match self.parallel_trials_left() {
            0 => self.idle("as many trials are running as `max_parallel_trials` allows", now),
            _ => self.idle("other workers hold all the remaining work", now),
        }
    }

    /// The next execution of `trial`, for the worker that has just ended one.
    pub fn carry_on(&mut self, trial: u32, claim: Claim<'_>) -> Option<Attempt> {
        if self.refusal(claim).is_some() {
            return None;
        }
        self.grant(self.next_for(trial, claim)?, claim)
    }

    /// Extends the lease of a live attempt.
    pub fn renew(&mut self, execution: ExecutionId, now: Instant) {
        self.renew_until(execution, now, now + self.lease_ttl);
    }

    /// Sets when the lease of a live attempt expires, whatever the TTL.
    pub fn renew_until(&mut self, execution: ExecutionId, now: Instant, until: Instant) {
        // The counted time must be stored whenever it moves, so heartbeats move it only once a second.
        if self.last_tick.is_none_or(|last| now >= last + Duration::from_secs(1)) {
            self.tick(now);
        }
        self.leases.renew(execution, until);
        if let Some(attempt) = self.leases.get(execution) {
            self.workers.saw(&attempt.worker.id, now, until);
        }
    }

    /// Whether the worker holds an attempt here.
    pub fn employs(&self, worker: &str) -> bool {
        self.leases.held_by(worker).is_some()
    }

    /// Whether the lease of a live attempt has expired.
    pub fn has_expired(&self, execution: ExecutionId, now: Instant) -> bool {
        self.leases.deadlines().take_while(|(deadline, _)| *deadline <= now).any(|(_, expired)| expired == execution)
    }

    pub fn has_dismissed(&self, worker: &str) -> bool {
        self.workers.dismissal(worker).is_some()
    }

    /// Forgets a worker that has left or is starting anew. An attempt that it still holds is lost.
    pub fn release(&mut self, worker: &str) {
        if let Some(execution) = self.leases.held_by(worker) {
            self.end(execution, Ending::Lost);
        }
        self.workers.forget(worker);
    }

    fn refusal(&self, Claim { worker, now, .. }: Claim<'_>) -> Option<Offer> {
        let status = self.status();
        match status.state {
            StudyState::Finished | StudyState::Halted => {
                Some(Offer::Stopped { reason: status.reason.unwrap_or_default() })
            }
            StudyState::Paused => Some(self.idle("the study is paused", now)),
            StudyState::Running => {
                self.workers.dismissal(&worker.id).map(|reason| Offer::Dismissed { reason: reason.to_owned() })
            }
        }
    }

    /// An expired lease is left alone until somebody takes its execution, since its worker may yet return.
    fn expired_for(&self, Claim { worker, now, .. }: Claim<'_>) -> Option<ExecutionId> {
        let mut expired = self.leases.deadlines().take_while(|(deadline, _)| *deadline <= now);
        let (_, execution) = expired.find(|(_, execution)| !self.workers.is_for_another(*execution, &worker.id))?;
        self.summary.halt.is_none().then_some(execution)
    }

    fn take_over(&mut self, execution: ExecutionId, claim: Claim<'_>) -> Option<Attempt> {
        self.end(execution, Ending::Lost);
        // It may have failed for good, or have had a ruling waiting for its end.
        let can_go_on = self.open.get(&execution.trial).and_then(|trial| self.next_execution(trial)).is_some();
        if can_go_on && self.refusal(claim).is_none() { self.grant(execution, claim) } else { None }
    }

    fn next_for(&self, trial: u32, claim: Claim<'_>) -> Option<ExecutionId> {
        let execution = ExecutionId { trial, execution: self.next_execution(self.open.get(&trial)?)?.number };
        (!self.workers.is_for_another(execution, &claim.worker.id)).then_some(execution)
    }

    /// Tells a worker to wait.
    pub fn idle(&self, reason: &str, now: Instant) -> Offer {
        // A waiting worker asks again within the TTL, so that it still counts as present.
        let soon = now + self.lease_ttl / 2;
        let expiry = self.leases.deadlines().map(|(deadline, _)| deadline).find(|deadline| *deadline > now);
        Offer::Idle { reason: reason.to_owned(), until: expiry.map_or(soon, |expiry| expiry.min(soon)) }
    }

    fn grant(&mut self, execution: ExecutionId, claim: Claim<'_>) -> Option<Attempt> {
        self.adopt_code(execution.trial);
        let number = self.edit(execution, |execution| {
            execution.state = ExecutionState::Running;
            execution.attempts += 1;
            execution.attempts
        })?;
        let attempt =
            Attempt { id: AttemptId { execution, number }, secret: claim.secret, worker: claim.worker.clone() };
        self.restore_live(attempt.clone(), claim.now);
        self.changes.push(Change::Started(attempt.clone()));
        Some(attempt)
    }
}
