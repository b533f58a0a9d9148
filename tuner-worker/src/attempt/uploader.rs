//! Keeping the oracle up to date while a child trains, without ever making the child wait.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tuner_core::work::{Assignment, Decision, Step};
use tuner_proto::Error;

use super::backlog::Backlog;
use crate::link::Link;
use crate::outbox::{LocalSnapshot, PendingResult};

/// Quick steps are sent in batches, so that they cost the oracle few commits.
const SHORTEST_GAP: Duration = Duration::from_millis(50);
/// Output goes along with steps and heartbeats, and waits for those no longer than this.
const LOG_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Uploader<'a> {
    link: &'a Link,
    assignment: &'a Assignment,
    backlog: watch::Sender<Backlog>,
    stopped: CancellationToken,
}

impl<'a> Uploader<'a> {
    pub fn new(link: &'a Link, assignment: &'a Assignment) -> Self {
        Self { link, assignment, backlog: watch::Sender::default(), stopped: CancellationToken::new() }
    }

    /// Says whether all of the step was kept.
    pub fn step(&self, step: Step) -> bool {
        let mut is_whole = true;
        self.backlog.send_if_modified(|backlog| {
            // Only the first is news, and waking costs more than a step.
            let is_first = !backlog.has_steps();
            is_whole = backlog.add_step(step, &self.assignment.study.objective);
            is_first
        });
        is_whole
    }

    pub fn checkpoint(&self, snapshot: LocalSnapshot, is_best: bool) {
        self.backlog.send_modify(|backlog| backlog.add_checkpoint(snapshot, is_best));
    }

    /// Adds one or more lines, without the last one's line break.
    pub fn log(&self, lines: &str) {
        self.backlog.send_modify(|backlog| backlog.log.add(lines));
    }

    /// The whole lines within the last `bytes` of the output that has not been sent.
    pub fn end_of_log(&self, bytes: usize) -> String {
        let log = self.backlog.borrow().log.end().map(|log| log.bytes).unwrap_or_default();
        let is_line_start = |at: &usize| *at == 0 || log[at - 1] == b'\n';
        let start = (log.len().saturating_sub(bytes)..log.len()).find(is_line_start).unwrap_or(log.len());
        String::from_utf8_lossy(&log[start..]).trim_end().to_owned()
    }

    pub fn steps_so_far(&self) -> usize {
        self.backlog.borrow().steps_so_far()
    }

    /// Runs until the oracle refuses the lease.
    pub async fn run(&self) -> Error {
        tokio::select! {
            refusal = self.send_steps() => refusal,
            refusal = self.send_checkpoints() => refusal,
        }
    }

    /// Sends heartbeats while there is nothing else.
    async fn send_steps(&self) -> Error {
        let (assignment, mut backlog) = (self.assignment, self.backlog.subscribe());
        // A scheduler should hear of a step before many more are trained.
        let gap = if assignment.study.scheduler.is_some() { SHORTEST_GAP / 10 } else { SHORTEST_GAP };
        loop {
            let news = async {
                let _ = backlog.wait_for(|backlog| backlog.has_steps() || !backlog.log.is_empty()).await;
                let _ = timeout(LOG_DELAY, backlog.wait_for(Backlog::has_steps)).await;
            };
            let _ = timeout(assignment.heartbeat, news).await;
            let (steps, log) = (backlog.borrow().next_steps(), backlog.borrow().log.first());
            let link = self.link_with_count();
            let answer = match (steps.as_slice(), log.as_ref()) {
                ([], None) => link.persist(|client| client.heartbeat(&assignment.lease)).await,
                (steps, log) => link.persist(|client| client.report_steps(&assignment.lease, steps, log)).await,
            };
            match answer {
                // The child knows where to pause, and must be left to save that step.
                Ok(Decision::Continue | Decision::Pause) => {}
                Ok(Decision::Stop) => self.stopped.cancel(),
                Err(error) => return error,
            }
            self.backlog.send_modify(|backlog| backlog.acknowledge(steps.len(), log.as_ref()));
            let _ = timeout(gap.min(assignment.heartbeat), backlog.wait_for(Backlog::holds_up_checkpoint)).await;
        }
    }

    async fn send_checkpoints(&self) -> Error {
        let mut backlog = self.backlog.subscribe();
        loop {
            let next = backlog.wait_for(|backlog| backlog.next_checkpoint().is_some()).await;
            let Some(snapshot) = next.ok().and_then(|backlog| backlog.next_checkpoint().cloned()) else { continue };
            if let Err(refusal) = snapshot.upload(&self.link_with_count(), &self.assignment.lease).await {
                return refusal;
            }
            self.backlog.send_modify(Backlog::acknowledge_checkpoint);
        }
    }

    /// The count lets an oracle that was restored from a backup notice the steps that it lacks.
    fn link_with_count(&self) -> Link {
        self.link.after_steps(Some(self.backlog.borrow().acknowledged()))
    }

    /// Cancelled when the oracle wants no more steps.
    pub fn stopped(&self) -> &CancellationToken {
        &self.stopped
    }

    pub fn take_unsent(&self) -> PendingResult {
        self.backlog.send_replace(Backlog::default()).into_result(self.assignment.lease.clone())
    }
}
