//! Keeping the oracle up to date while a child trains, without ever making the child wait.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tuner_core::work::{Assignment, Decision, Step};
use tuner_proto::Error;

use crate::link::Link;
use crate::outbox::batch_size;

/// Quick steps are sent in batches, so that they cost the oracle few commits.
const SHORTEST_GAP: Duration = Duration::from_millis(50);

/// The steps that the oracle has not acknowledged.
#[derive(Debug, Default)]
pub struct Courier {
    steps: watch::Sender<VecDeque<Step>>,
    decision: watch::Sender<Option<Decision>>,
}

impl Courier {
    pub fn push(&self, step: Step) {
        self.steps.send_modify(|steps| steps.push_back(step));
    }

    /// Sends steps, or heartbeats when there are none, until the oracle refuses the lease.
    pub async fn run(&self, link: &Link, assignment: &Assignment) -> Error {
        let mut steps = self.steps.subscribe();
        loop {
            let _ = timeout(assignment.heartbeat, steps.wait_for(|steps| !steps.is_empty())).await;
            let batch: Vec<Step> = {
                let steps = steps.borrow();
                steps.iter().take(batch_size(&*steps)).cloned().collect()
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
            self.steps.send_modify(|steps| drop(steps.drain(..batch.len())));
            sleep(SHORTEST_GAP.min(assignment.heartbeat)).await;
        }
    }

    /// Completes when the oracle wants the attempt to end.
    pub async fn called_off(&self) {
        let _ = self.decision.subscribe().wait_for(Option::is_some).await;
    }

    pub fn into_unsent(self) -> Vec<Step> {
        self.steps.send_replace(VecDeque::new()).into()
    }
}
