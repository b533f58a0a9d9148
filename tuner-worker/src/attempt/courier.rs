//! Keeping the oracle up to date while a child trains, without ever making the child wait.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tuner_core::work::{Assignment, Decision, Step};
use tuner_proto::Error;

use crate::link::Link;
use crate::outbox::{Saved, batch_size};

/// Quick steps are sent in batches, so that they cost the oracle few commits.
const SHORTEST_GAP: Duration = Duration::from_millis(50);

/// What the oracle has not acknowledged.
#[derive(Debug, Default)]
pub struct Backlog {
    pub steps: VecDeque<Step>,
    /// Each with the number of steps that must be acknowledged first, or a resumed curve would have a hole.
    checkpoints: VecDeque<(usize, Saved)>,
    acknowledged: usize,
}

impl Backlog {
    fn sendable(&self) -> Option<&Saved> {
        self.checkpoints.front().filter(|(after, _)| *after <= self.acknowledged).map(|(_, saved)| saved)
    }

    pub fn latest_checkpoint(&mut self) -> Option<Saved> {
        self.checkpoints.pop_back().map(|(_, saved)| saved)
    }
}

#[derive(Debug, Default)]
pub struct Courier {
    backlog: watch::Sender<Backlog>,
    decision: watch::Sender<Option<Decision>>,
}

impl Courier {
    pub fn step(&self, step: Step) {
        self.backlog.send_modify(|backlog| backlog.steps.push_back(step));
    }

    /// Queues a checkpoint in place of any that is still waiting its turn, so that a slow oracle fills no disk.
    pub fn checkpoint(&self, saved: Saved) {
        self.backlog.send_modify(|backlog| {
            if backlog.checkpoints.len() > 1 {
                backlog.latest_checkpoint().into_iter().for_each(Saved::discard);
            }
            backlog.checkpoints.push_back((backlog.acknowledged + backlog.steps.len(), saved));
        });
    }

    /// Runs until the oracle refuses the lease.
    pub async fn run(&self, link: &Link, assignment: &Assignment) -> Error {
        tokio::select! {
            refusal = self.send_steps(link, assignment) => refusal,
            refusal = self.send_checkpoints(link, &assignment.lease) => refusal,
        }
    }

    /// Sends heartbeats while there are no steps.
    async fn send_steps(&self, link: &Link, assignment: &Assignment) -> Error {
        let mut backlog = self.backlog.subscribe();
        loop {
            let _ = timeout(assignment.heartbeat, backlog.wait_for(|backlog| !backlog.steps.is_empty())).await;
            let batch: Vec<Step> = {
                let steps = &backlog.borrow().steps;
                steps.iter().take(batch_size(steps)).cloned().collect()
            };
            let answer = match batch.as_slice() {
                [] => link.persist(|client| client.heartbeat(&assignment.lease)).await,
                batch => link.persist(|client| client.report_steps(&assignment.lease, batch)).await,
            };
            match answer {
                Ok(Decision::Continue) => {}
                Ok(decision) => drop(self.decision.send_replace(Some(decision))),
                Err(error) => return error,
            }
            self.backlog.send_modify(|backlog| {
                backlog.steps.drain(..batch.len());
                backlog.acknowledged += batch.len();
            });
            // A checkpoint is not kept waiting for the steps before it.
            let is_urgent = |backlog: &Backlog| backlog.checkpoints.len() == 1 && backlog.sendable().is_none();
            let _ = timeout(SHORTEST_GAP.min(assignment.heartbeat), backlog.wait_for(is_urgent)).await;
        }
    }

    async fn send_checkpoints(&self, link: &Link, lease: &str) -> Error {
        let mut backlog = self.backlog.subscribe();
        loop {
            let next = backlog.wait_for(|backlog| backlog.sendable().is_some()).await;
            let Some(saved) = next.ok().and_then(|backlog| backlog.sendable().cloned()) else { continue };
            if let Err(refusal) = saved.upload(link, lease).await {
                return refusal;
            }
            self.backlog.send_modify(|backlog| drop(backlog.checkpoints.pop_front()));
            saved.discard();
        }
    }

    /// Completes when the oracle wants the attempt to end.
    pub async fn called_off(&self) {
        let _ = self.decision.subscribe().wait_for(Option::is_some).await;
    }

    pub fn into_backlog(self) -> Backlog {
        self.backlog.send_replace(Backlog::default())
    }
}

/// Renews a lease for ever. Whether it is still good shows in the work that this accompanies.
pub async fn keep_alive(link: &Link, assignment: &Assignment) -> std::convert::Infallible {
    loop {
        sleep(assignment.heartbeat).await;
        let _ = link.persist(|client| client.heartbeat(&assignment.lease)).await;
    }
}
