//! Forming gangs, giving their members their assignments, and keeping track of them.

use tuner_core::gang::{GangStatus, Node, PartEnding};
use tuner_core::lifecycle::{Attempt, AttemptId, Claim, Offer, Study, Worker};
use tuner_core::work::Request;
use tuner_core::{ExecutionId, StudyState};

use super::Engine;
use super::roster::Others;
use super::state::State;
use crate::error::Result;
use crate::gang::Gang;
use crate::lease::{Lease, StudyId};

/// What a slot's request finds out about the gang of a study.
pub(super) enum Gathering {
    /// With the members that are to follow it.
    Complete(Vec<Worker>),
    Incomplete(Offer),
}

impl Engine {
    pub async fn sync_gang(&self, lease: Lease, ending: Option<PartEnding>) -> Result<GangStatus> {
        self.write(move |state| Box::pin(state.sync_gang(lease, ending))).await
    }
}

impl State {
    /// Enters a slot that asks for work in the roster, if any study may still need a gang.
    pub(super) fn enrol(&mut self, request: &Request, named: Option<StudyId>) {
        self.roster.remove(&request.worker.id);
        let needs_gangs = |study: &Study| study.spec().nodes() > 1 && study.status().state != StudyState::Finished;
        if self.studies.values().any(|entry| needs_gangs(&entry.study)) {
            self.roster.enter(request, named, self.now + self.lease_ttl);
        }
    }

    /// Looks for the other members of a gang. Without them, the slot is held for it if they are sure to come.
    pub(super) fn gather(&mut self, id: StudyId, node: &Node, claim: Claim<'_>) -> Result<Gathering> {
        let study = &mut self.studies.get_mut(&id).ok_or(crate::Error::NoLease)?.study;
        let (Others { free, able }, nodes) = (self.roster.others(&node.id, id, study, claim.now), study.spec().nodes());
        if free.len() + 1 == nodes as usize {
            return Ok(Gathering::Complete(free));
        }
        let offer = study.inquire(claim).unwrap_or_else(|| {
            let shortfall = if able + 1 < nodes as usize {
                format!("only {} can train it", able + 1)
            } else {
                self.roster.hold(&claim.worker.id, &node.id, id, claim.now);
                "others are busy".to_owned()
            };
            study.idle(&format!("each execution needs {nodes} workers at once, and {shortfall}"), claim.now)
        });
        Ok(Gathering::Incomplete(offer))
    }

    /// Gives an attempt that has just been saved its other members, who then ask for their assignments.
    pub(super) async fn form_gang(
        &mut self,
        id: StudyId,
        attempt: &Attempt,
        node: &Node,
        others: Vec<Worker>,
    ) -> Result<()> {
        others.iter().for_each(|worker| self.roster.set_busy(&worker.id));
        let mut gang = Gang::new(attempt, node.rendezvous.clone(), others);
        gang.renew_all(self.now + self.lease_ttl);
        self.entry(id)?.gangs.insert(attempt.id.execution, gang);
        self.has_news = true;
        self.save_gang(id, attempt.id.execution).await
    }

    /// The part that waits for a slot, as an attempt with the slot's own secret.
    pub(super) async fn take_part(
        &mut self,
        request: &Request,
        named: Option<StudyId>,
    ) -> Result<Option<(StudyId, Attempt)>> {
        let Some((id, execution, rank)) = self.open_part_of(&request.worker.id) else { return Ok(None) };
        let until = self.now + self.lease_ttl;
        let Some(gang) = self.entry(id)?.gangs.get_mut(&execution) else { return Ok(None) };
        let (number, must_stop, part) = (gang.attempt, gang.must_stop(), &mut gang.parts[rank]);
        let is_repeat = part.is_assigned && request.id.is_some() && part.request == request.id;
        if is_repeat || (!part.is_assigned && !must_stop && named.is_none_or(|named| named == id)) {
            (part.is_assigned, part.request, part.deadline) = (true, request.id.clone(), Some(until));
        } else if must_stop && !part.is_assigned {
            part.report(PartEnding::Completed);
        } else {
            part.abandon();
        }
        let attempt = Attempt { id: AttemptId { execution, number }, secret: part.secret, worker: part.worker() };
        let taken = part.member.outcome.is_none().then_some((id, attempt));
        self.save_gang(id, execution).await.map(|()| taken)
    }

    /// Ends the part of a slot that has left.
    pub(super) async fn leave_gang(&mut self, worker: &str) -> Result<()> {
        self.roster.remove(worker);
        let Some((id, execution, rank)) = self.open_part_of(worker) else { return Ok(()) };
        self.entry(id)?.gangs.get_mut(&execution).into_iter().for_each(|gang| gang.parts[rank].abandon());
        self.save_gang(id, execution).await
    }

    fn open_part_of(&self, worker: &str) -> Option<(StudyId, ExecutionId, usize)> {
        self.studies.iter().find_map(|(id, entry)| {
            entry.gangs.iter().find_map(|(execution, gang)| Some((*id, *execution, gang.open_rank_of(worker)?)))
        })
    }

    async fn sync_gang(&mut self, lease: Lease, ending: Option<PartEnding>) -> Result<GangStatus> {
        let (id, execution, now, until) = (lease.study, lease.execution(), self.now, self.now + self.lease_ttl);
        let over = GangStatus { must_stop: true, members: Vec::new() };
        let Some(entry) = self.studies.get_mut(&id) else { return Ok(over) };
        let gang = entry.gangs.get_mut(&execution).filter(|gang| gang.attempt == lease.attempt.number);
        let Some((rank, gang)) = gang.and_then(|gang| Some((gang.rank_of(lease.secret)?, gang))) else {
            return Ok(over);
        };
        let part = &mut gang.parts[rank];
        part.deadline = part.deadline.and(Some(until));
        let (has_ended, worker) = (ending.is_some_and(|ending| part.report(ending)), part.worker());
        let has_expired = gang.expire(now, rank > 0 && entry.study.has_expired(execution, now));
        let status = gang.status();
        if has_ended || has_expired {
            self.save_gang(id, execution).await?;
        }
        self.see_worker(&worker, None, Some(id)).await?;
        Ok(status)
    }

    async fn save_gang(&mut self, id: StudyId, execution: ExecutionId) -> Result<()> {
        if let Some(gang) = self.studies.get(&id).and_then(|entry| entry.gangs.get(&execution)) {
            self.store.save_gang(id, execution, gang).await?;
        }
        Ok(())
    }
}
