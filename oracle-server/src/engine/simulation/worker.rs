//! A worker that follows the protocol, and is unlucky.

use std::time::Instant;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tuner_core::activity::Member;
use tuner_core::gang::{GangStatus, Node, PartEnding, Rendezvous};
use tuner_core::work::{Answer, Assignment, Decision, Report, Request, Step};
use tuner_core::{Failure, FailureKind, Metrics, StudyState, lifecycle};

use super::oracle::{Call, Reply};
use super::setting::{MOST_NODES, STEPS, STUDY, TTL, now};
use crate::Error;
use crate::error::Result;
use crate::lease::Lease;

#[derive(Debug, Clone)]
pub struct Message {
    /// Absent for the operator.
    pub worker: Option<usize>,
    /// The same in each repeat of a call.
    pub serial: u64,
    pub call: Call,
}

/// The objective, which depends on nothing but the execution and the step.
pub fn loss(seed: u32, step: u64) -> f64 {
    f64::from(seed % 1000) + f64::from((seed >> 10) % 7 * step as u32 % 5)
}

/// What an attempt reports beside the objective, so that the audit can tell whose work was stored.
fn signature(lease: Lease) -> (&'static str, f64) {
    ("attempt", lease.attempt.number.into())
}

enum Task {
    Ask,
    /// `step` is the last one done.
    Train {
        lease: Lease,
        seed: u32,
        step: u64,
        resumed_from: u64,
        is_saved: bool,
        must_end: bool,
        top: u64,
        /// Whether it saves before it ends early, as `pbt` needs.
        is_member: bool,
        has_gang: bool,
    },
    /// A member of a gang other than the first.
    Follow(Lease, Option<PartEnding>),
    /// The first member, whose own part has ended badly, waits for the others.
    Conclude(Lease, PartEnding),
    Fail(Lease, Failure),
    End(Lease),
    Stopped,
}

pub struct Worker {
    index: usize,
    /// A worker that loses its folder comes back under another id.
    life: u32,
    task: Task,
    serial: u64,
    /// Sent again until it is answered.
    unanswered: Option<Call>,
    frozen_until: Instant,
}

impl Worker {
    pub fn new(index: usize) -> Self {
        Self { index, life: 0, task: Task::Ask, serial: 0, unanswered: None, frozen_until: now() }
    }

    pub fn has_stopped(&self) -> bool {
        matches!(self.task, Task::Stopped)
    }

    /// Also forgets a call in progress, whose answer may be from before the study had work again.
    pub fn start_again(&mut self) {
        if matches!(self.task, Task::Stopped | Task::Ask) {
            (self.task, self.life, self.unanswered) = (Task::Ask, self.life + 1, None);
        }
    }

    fn id(&self) -> String {
        format!("worker-{}.{}", self.index, self.life)
    }

    pub fn act(&mut self, fault_rate: f64, rng: &mut ChaCha8Rng) -> Option<Message> {
        if self.has_stopped() || now() < self.frozen_until {
            return None;
        }
        if rng.random_bool(0.01 * fault_rate) {
            self.frozen_until = now() + TTL.mul_f64(rng.random_range(0.5..3.0));
        }
        if rng.random_bool(0.015 * fault_rate) {
            self.crash(rng);
        }
        if self.unanswered.is_none() {
            self.serial += 1;
            self.unanswered = Some(self.next_call(fault_rate, rng)?);
        }
        Some(Message { worker: Some(self.index), serial: self.serial, call: self.unanswered.clone()? })
    }

    /// A report outlives a crash in the outbox, unless the whole node is gone.
    fn crash(&mut self, rng: &mut ChaCha8Rng) {
        let is_gone = rng.random_bool(0.5);
        if is_gone || !matches!(self.unanswered, Some(Call::Report(..))) {
            self.life += u32::from(is_gone);
            self.serial += 1;
            self.task = Task::Ask;
            self.unanswered = rng.random_bool(0.3).then(|| Call::Release(self.id()));
        }
    }

    fn next_call(&mut self, fault_rate: f64, rng: &mut ChaCha8Rng) -> Option<Call> {
        let worker = lifecycle::Worker { id: self.id(), ..Default::default() };
        Some(match &mut self.task {
            Task::Stopped => return None,
            Task::Ask => {
                let id = Some(self.serial.to_string());
                let rendezvous = Rendezvous { host: worker.id.clone(), port: 1 };
                let node = Some(Node { id: node_of(&worker.id), rendezvous });
                Call::Claim(Request { study: Some(STUDY.to_owned()), worker, id, node, ..Default::default() })
            }
            Task::Follow(lease, ending) => {
                if ending.is_none() && rng.random_bool(0.02 * fault_rate) {
                    *ending = Some(if rng.random() { crash() } else { PartEnding::HandedBack });
                }
                Call::Sync(*lease, ending.clone())
            }
            Task::Conclude(lease, _) if rng.random() => Call::Steps(*lease, None, Vec::new()),
            Task::Conclude(lease, ending) => Call::Sync(*lease, Some(ending.clone())),
            Task::Fail(lease, failure) => Call::Report(*lease, failure.clone().into()),
            Task::Train { lease, has_gang: true, must_end: false, .. } if rng.random_bool(0.3) => {
                Call::Sync(*lease, rng.random_bool(0.05 * fault_rate).then(crash))
            }
            Task::End(lease) => Call::End(*lease),
            Task::Train { lease, is_member: false, .. } if rng.random_bool(0.02 * fault_rate) => Call::End(*lease),
            Task::Train { lease, .. } if rng.random_bool(0.03 * fault_rate) => {
                let kind = if rng.random_bool(0.2) { FailureKind::Diverged } else { FailureKind::Crash };
                Call::Report(*lease, Failure::new(kind, "bad luck").into())
            }
            Task::Train { lease, .. } if rng.random_bool(0.05) => Call::Steps(*lease, None, Vec::new()),
            Task::Train { lease, step, is_saved: is_saved @ false, must_end, is_member, .. }
                if (*must_end && *is_member) || rng.random_bool(0.3) =>
            {
                *is_saved = true;
                Call::Checkpoint(*lease, *step)
            }
            Task::Train { lease, step, must_end, top, .. } if *must_end || *step >= *top => {
                Call::Report(*lease, Report { metrics: [signature(*lease)].into(), ..Report::default() })
            }
            Task::Train { lease, seed, step, resumed_from, is_saved, .. } => {
                // Every second worker is of a release that does not count its steps.
                let steps_before = self.index.is_multiple_of(2).then_some(*step - *resumed_from);
                (*step, *is_saved) = (*step + 1, false);
                let metrics = Metrics::from([("loss", loss(*seed, *step)), signature(*lease)]);
                Call::Steps(*lease, steps_before, vec![Step { step: Some(*step), metrics, erase: Vec::new() }])
            }
        })
    }

    pub fn hear(&mut self, serial: u64, answer: Result<Reply>) {
        if serial != self.serial || matches!(answer, Err(Error::Store(_))) {
            return;
        }
        let Some(call) = self.unanswered.take() else { return };
        match (call, answer) {
            (_, Ok(Reply::Claim(Answer::Work(work)))) => self.task = train(&work),
            (_, Ok(Reply::Report(Some(work)))) => self.task = train(&work),
            (_, Ok(Reply::Claim(Answer::Idle { .. }))) => self.frozen_until = now() + TTL / 2,
            // A dismissed worker is replaced.
            (_, Ok(Reply::Claim(Answer::Stopped { study: StudyState::Running, .. }))) => self.life += 1,
            (_, Ok(Reply::Claim(Answer::Stopped { .. }))) => self.task = Task::Stopped,
            (Call::Report(lease, _), Ok(_)) => self.task = Task::End(lease),
            (_, Ok(Reply::Steps(decision))) => {
                if let Task::Train { must_end, .. } = &mut self.task {
                    *must_end |= decision != Decision::Continue;
                }
            }
            (Call::Checkpoint(..), Ok(_)) => {}
            (Call::Sync(lease, sent), Ok(Reply::Gang(status))) => self.hear_of_gang(lease, sent, &status),
            _ => self.task = Task::Ask,
        }
    }

    fn hear_of_gang(&mut self, lease: Lease, sent: Option<PartEnding>, GangStatus { must_stop, members }: &GangStatus) {
        self.task = match (&self.task, sent) {
            (Task::Follow(..), Some(_)) => Task::Ask,
            (Task::Follow(..), None) => Task::Follow(lease, must_stop.then_some(PartEnding::Completed)),
            (_, None) if *must_stop => Task::Conclude(lease, PartEnding::Completed),
            (_, None) => return,
            (_, Some(sent)) if members.iter().any(|member| member.outcome.is_none()) => Task::Conclude(lease, sent),
            (_, Some(_)) => match members.iter().find_map(|member| member.failure.clone()) {
                Some(failure) if !members.iter().any(Member::has_dropped_out) => Task::Fail(lease, failure),
                _ => Task::End(lease),
            },
        };
    }
}

/// Some nodes have several slots.
pub fn node_of(worker: &str) -> String {
    let index: usize = worker.trim_start_matches("worker-").split('.').next().unwrap().parse().unwrap();
    format!("node-{}", index % (MOST_NODES + 1))
}

fn crash() -> PartEnding {
    PartEnding::Failed(Failure::new(FailureKind::Crash, "bad luck"))
}

fn train(work: &Assignment) -> Task {
    if work.is_follower() {
        return Task::Follow(work.lease.parse().unwrap(), None);
    }
    let step = work.resume.as_ref().map_or(0, |resume| resume.checkpoint.step);
    Task::Train {
        lease: work.lease.parse().unwrap(),
        seed: work.seed,
        step,
        resumed_from: step,
        is_saved: true,
        must_end: false,
        top: work.study.top_step().map_or(STEPS, u64::from),
        is_member: work.study.is_population_based(),
        has_gang: work.study.nodes() > 1,
    }
}
