//! Keeping the oracle up to date while a child trains, without ever making the child wait.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tuner_core::spec::Objective;
use tuner_core::work::{Assignment, Decision, Step};
use tuner_proto::Error;

use super::backlog::Backlog;
use crate::link::Link;
use crate::outbox::Saved;

/// Quick steps are sent in batches, so that they cost the oracle few commits.
const SHORTEST_GAP: Duration = Duration::from_millis(50);
/// Output goes along with steps and heartbeats, and waits for those no longer than this.
const LOG_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Courier {
    backlog: watch::Sender<Backlog>,
    stopped: CancellationToken,
}

impl Courier {
    /// Says whether there was room for all of it.
    pub fn step(&self, step: Step, objective: &Objective) -> bool {
        let mut has_room = true;
        self.backlog.send_modify(|backlog| has_room = backlog.add_step(step, objective));
        has_room
    }

    pub fn checkpoint(&self, saved: Saved, is_best: bool) {
        self.backlog.send_modify(|backlog| backlog.add_checkpoint(saved, is_best));
    }

    pub fn log(&self, line: &str) {
        self.backlog.send_modify(|backlog| backlog.add_log(line));
    }

    pub fn steps_so_far(&self) -> usize {
        self.backlog.borrow().steps_so_far()
    }

    /// Runs until the oracle refuses the lease.
    pub async fn run(&self, link: &Link, assignment: &Assignment) -> Error {
        tokio::select! {
            refusal = self.send_steps(link, assignment) => refusal,
            refusal = self.send_checkpoints(link, &assignment.lease) => refusal,
        }
    }

    /// Sends heartbeats while there is nothing else.
    async fn send_steps(&self, link: &Link, assignment: &Assignment) -> Error {
        let mut backlog = self.backlog.subscribe();
        // A scheduler should hear of a step before many more are trained.
        let gap = if assignment.study.scheduler.is_some() { SHORTEST_GAP / 10 } else { SHORTEST_GAP };
        loop {
            let news = async {
                let _ = backlog.wait_for(|backlog| backlog.has_steps() || backlog.has_log()).await;
                let _ = timeout(LOG_DELAY, backlog.wait_for(Backlog::has_steps)).await;
            };
            let _ = timeout(assignment.heartbeat, news).await;
            let (steps, log) = (backlog.borrow().next_steps(), backlog.borrow().next_log());
            let answer = match (steps.as_slice(), log.as_ref()) {
                ([], None) => link.persist(|client| client.heartbeat(&assignment.lease)).await,
                (steps, log) => link.persist(|client| client.report_steps(&assignment.lease, steps, log)).await,
            };
            match answer {
                // The assignment has said where to pause, and the checkpoint of that step must not be cut short.
                Ok(Decision::Continue | Decision::Pause) => {}
                Ok(Decision::Stop) => self.stopped.cancel(),
                Err(error) => return error,
            }
            self.backlog.send_modify(|backlog| backlog.acknowledge(steps.len(), log.as_ref()));
            let _ = timeout(gap.min(assignment.heartbeat), backlog.wait_for(Backlog::holds_up_checkpoint)).await;
        }
    }

    async fn send_checkpoints(&self, link: &Link, lease: &str) -> Error {
        let mut backlog = self.backlog.subscribe();
        loop {
            let next = backlog.wait_for(|backlog| backlog.next_checkpoint().is_some()).await;
            let Some(saved) = next.ok().and_then(|backlog| backlog.next_checkpoint().cloned()) else { continue };
            if let Err(refusal) = saved.upload(link, lease).await {
                return refusal;
            }
            self.backlog.send_modify(Backlog::acknowledge_checkpoint);
        }
    }

    /// Cancelled when the oracle has heard enough.
    pub fn stopped(&self) -> &CancellationToken {
        &self.stopped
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
