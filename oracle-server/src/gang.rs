//! The members of one attempt, and how their parts end.
//!
//! No member's ending ends the attempt. It only stops the others, and the first member then tells the oracle as usual.
//! So a result on its way is never lost to a member that crashed because training was over.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use tuner_core::activity::{Member, OutcomeKind};
use tuner_core::gang::{GangStatus, Membership, PartEnding, Rendezvous};
use tuner_core::lifecycle::{Attempt, Worker};
use tuner_core::{Failure, FailureKind};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gang {
    /// The number of its attempt.
    pub attempt: u32,
    rendezvous: Rendezvous,
    /// By rank.
    pub parts: Vec<Part>,
}

/// What the oracle knows of one member.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub member: Member,
    /// The random part of its lease.
    pub secret: u64,
    /// Whether it has been given its assignment, and the id of the request that got it.
    pub is_assigned: bool,
    pub request: Option<String>,
    /// When it counts as lost. The first member has the attempt's lease instead.
    #[serde(skip)]
    pub deadline: Option<Instant>,
}

impl Gang {
    pub fn new(attempt: &Attempt, rendezvous: Rendezvous, others: Vec<Worker>) -> Self {
        let first = Part { is_assigned: true, ..Part::new(attempt.worker.clone(), attempt.secret) };
        let others = others.into_iter().map(|worker| Part::new(worker, rand::random()));
        Self { attempt: attempt.id.number, rendezvous, parts: std::iter::once(first).chain(others).collect() }
    }

    pub fn renew_all(&mut self, until: Instant) {
        self.parts.iter_mut().skip(1).for_each(|part| part.deadline = Some(until));
    }

    pub fn rank_of(&self, secret: u64) -> Option<usize> {
        self.parts.iter().position(|part| part.secret == secret)
    }

    pub fn membership(&self, secret: u64) -> Option<Membership> {
        Some(Membership { rank: self.rank_of(secret)? as u32, rendezvous: self.rendezvous.clone() })
    }

    /// The rank of a worker that follows the first member, and whose part has not ended.
    pub fn open_rank_of(&self, worker: &str) -> Option<usize> {
        let is_open = |part: &Part| part.member.worker == worker && part.member.outcome.is_none();
        self.parts.iter().position(is_open).filter(|rank| *rank > 0)
    }

    /// Counts the members that have fallen silent as lost, and says whether there were any.
    pub fn expire(&mut self, now: Instant, has_first_expired: bool) -> bool {
        let is_silent = |part: &&mut Part| part.deadline.map_or(has_first_expired, |deadline| deadline <= now);
        let silent = self.parts.iter_mut().filter(is_silent);
        silent.fold(false, |has_changed, part| part.end(OutcomeKind::Lost, None) | has_changed)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.parts.iter().map(|part| &part.member)
    }

    pub fn must_stop(&self) -> bool {
        let is_broken = self.members().any(|member| member.has_dropped_out() || member.failure.is_some());
        is_broken || self.members().take(1).any(|first| first.outcome.is_some())
    }

    pub fn status(&self) -> GangStatus {
        GangStatus { must_stop: self.must_stop(), members: self.members().cloned().collect() }
    }

    pub fn has_lost_a_member(&self) -> bool {
        self.members().any(|member| member.outcome == Some(OutcomeKind::Lost))
    }

    /// The first member that could not start its command.
    pub fn unable_member(&self) -> Option<&Member> {
        self.members().find(|member| member.failure.as_ref().is_some_and(|it| it.kind == FailureKind::Setup))
    }
}

impl Part {
    fn new(Worker { id, host, device }: Worker, secret: u64) -> Self {
        let member = Member { worker: id, host, device, outcome: None, failure: None };
        Self { member, secret, is_assigned: false, request: None, deadline: None }
    }

    pub fn worker(&self) -> Worker {
        let Member { worker, host, device, .. } = self.member.clone();
        Worker { id: worker, host, device }
    }

    /// Takes the member's own word, and says whether that was news.
    pub fn report(&mut self, ending: PartEnding) -> bool {
        match ending {
            PartEnding::Completed => self.end(OutcomeKind::Completed, None),
            PartEnding::Failed(failure) => self.end(OutcomeKind::Failed, Some(failure)),
            PartEnding::HandedBack => self.end(OutcomeKind::HandedBack, None),
        }
    }

    /// For a slot that has left or started anew without a word.
    pub fn abandon(&mut self) {
        self.end(if self.is_assigned { OutcomeKind::Lost } else { OutcomeKind::HandedBack }, None);
    }

    fn end(&mut self, outcome: OutcomeKind, failure: Option<Failure>) -> bool {
        let is_first = self.member.outcome.is_none();
        if is_first {
            (self.member.outcome, self.member.failure) = (Some(outcome), failure);
        }
        is_first
    }
}
