//! Which work a worker gets.

use std::time::Instant;

use super::{Attempt, AttemptId, Change, Ending, Study, Worker};
use crate::{Execution, ExecutionId, ExecutionState, StudyState, Trial};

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
    /// A new trial may start. Ask the search for one, add it, and claim again.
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

/// The order in which open trials get workers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Interrupted,
    New,
    /// Its worker will get to the remaining executions, unless an idle one does first.
    Shared,
}

impl Urgency {
    pub fn of(trial: &Trial) -> Option<Self> {
        let next = next_execution(trial)?;
        let executions = || trial.executions.iter();
        Some(if executions().all(|execution| execution.attempts == 0) {
            Self::New
        } else if next.attempts == 0 && executions().any(|execution| execution.state == ExecutionState::Running) {
            Self::Shared
        } else {
            Self::Interrupted
        })
    }
}

fn next_execution(trial: &Trial) -> Option<&Execution> {
    let in_state = |state| trial.executions.iter().find(|execution| execution.state == state);
    in_state(ExecutionState::Pending).filter(|_| in_state(ExecutionState::Failed).is_none())
}

impl Study {
    /// Finds work for a worker: its own unfinished execution, then interrupted ones, then a new trial,
    /// and last the unstarted executions of running trials.
    pub fn claim(&mut self, claim: Claim<'_>) -> Offer {
        let Claim { worker, now, .. } = claim;
        if let Some(attempt) = self.leases.held_by(&worker.id).and_then(|own| self.take_over(own, claim)) {
            return Offer::Work(attempt);
        }
        if let Some(offer) = self.refusal(worker) {
            return offer;
        }
        self.roster.saw(&worker.id, now, now + self.lease_ttl);
        while let Some(expired) = self.expired_for(claim) {
            if let Some(attempt) = self.take_over(expired, claim) {
                return Offer::Work(attempt);
            }
        }
        // Ending an expired attempt can end its trial, and with it the study.
        if let Some(offer) = self.refusal(worker) {
            return offer;
        }
        let in_doubt = self.roster.is_in_doubt(&worker.id, now);
        let next = self.queue.iter().find_map(|&(urgency, trial)| Some((urgency, self.next_for(trial, claim)?)));
        match next {
            Some((Urgency::Interrupted, execution)) => self.offer(execution, claim),
            _ if in_doubt => self.idle("other slots are checking the executions that failed on this one", now),
            Some((Urgency::New, execution)) => self.offer(execution, claim),
            _ if self.room() > 0 => Offer::NeedsTrial,
            Some((Urgency::Shared, execution)) => self.offer(execution, claim),
            None => self.idle("other workers hold all the remaining work", now),
        }
    }

    /// The next execution of `trial`, for the worker that has just ended one.
    pub fn carry_on(&mut self, trial: u32, claim: Claim<'_>) -> Option<Attempt> {
        if self.refusal(claim.worker).is_some() {
            return None;
        }
        self.grant(self.next_for(trial, claim)?, claim)
    }

    /// Whether the worker holds an attempt here.
    pub fn employs(&self, worker: &str) -> bool {
        self.leases.held_by(worker).is_some()
    }

    /// Forgets a worker that has left or is starting anew. An attempt that it still holds is lost.
    pub fn release(&mut self, worker: &str) {
        if let Some(execution) = self.leases.held_by(worker) {
            self.end(execution, Ending::Lost);
        }
        self.roster.forget(worker);
    }

    fn refusal(&self, worker: &Worker) -> Option<Offer> {
        let status = self.status();
        if status.state != StudyState::Running {
            return Some(Offer::Stopped { reason: status.reason.unwrap_or_default() });
        }
        self.roster.dismissal(&worker.id).map(|reason| Offer::Dismissed { reason: reason.to_owned() })
    }

    /// An expired lease is left alone until somebody takes its execution, since its worker may yet return.
    fn expired_for(&self, Claim { worker, now, .. }: Claim<'_>) -> Option<ExecutionId> {
        let mut expired = self.leases.deadlines().take_while(|(deadline, _)| *deadline <= now);
        let (_, execution) = expired.find(|(_, execution)| !self.roster.is_for_another(*execution, &worker.id, now))?;
        self.standing.halt.is_none().then_some(execution)
    }

    fn take_over(&mut self, execution: ExecutionId, claim: Claim<'_>) -> Option<Attempt> {
        self.end(execution, Ending::Lost);
        let can_go_on = self.open.get(&execution.trial).and_then(next_execution).is_some();
        if can_go_on && self.refusal(claim.worker).is_none() { self.grant(execution, claim) } else { None }
    }

    fn next_for(&self, trial: u32, claim: Claim<'_>) -> Option<ExecutionId> {
        let execution = ExecutionId { trial, execution: next_execution(self.open.get(&trial)?)?.number };
        (!self.roster.is_for_another(execution, &claim.worker.id, claim.now)).then_some(execution)
    }

    fn offer(&mut self, execution: ExecutionId, claim: Claim<'_>) -> Offer {
        self.grant(execution, claim).map_or(Offer::NeedsTrial, Offer::Work)
    }

    fn idle(&self, reason: &str, now: Instant) -> Offer {
        // A waiting worker asks again within the TTL, so that it still counts as present.
        let soon = now + self.lease_ttl / 2;
        let expiry = self.leases.deadlines().map(|(deadline, _)| deadline).find(|deadline| *deadline > now);
        Offer::Idle { reason: reason.to_owned(), until: expiry.map_or(soon, |expiry| expiry.min(soon)) }
    }

    fn grant(&mut self, execution: ExecutionId, claim: Claim<'_>) -> Option<Attempt> {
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
