//! What the oracle has promised, kept apart from it, and the checks that it keeps its word.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::time::Instant;

use tuner_core::spec::StudySpec;
use tuner_core::work::{Answer, Assignment, Decision, Report};
use tuner_core::{ExecutionId, FailureKind, Params};

use super::gangs::Followers;
use super::oracle::{Call, Reply};
use super::setting::{TTL, now};
use crate::Error;
use crate::engine::Steering;
use crate::error::Result;
use crate::lease::Lease;

/// What must happen in any thirty seeds, or the simulation proves too little.
const FAULTS: [&str; 19] = [
    "added points",
    "confirmations",
    "copies",
    "edits",
    "expired leases",
    "failed commits",
    "fenced calls",
    "followers",
    "lost members",
    "pauses",
    "repeated claims",
    "repeated reports",
    "restarts",
    "resumes",
    "rulings",
    "stops",
    "time limits",
    "trials set aside",
    "unranked trials",
];

/// How often each thing happened.
#[derive(Debug, Default, PartialEq)]
pub struct Counts(BTreeMap<&'static str, u64>);

impl Counts {
    pub fn count(&mut self, what: &'static str) {
        *self.0.entry(what).or_default() += 1;
    }

    pub fn assert_every_fault_was_met(&self) {
        FAULTS.iter().for_each(|fault| assert!(self.0.contains_key(fault), "there were no {fault}"));
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.flat_map(|counts| counts.0).for_each(|(what, count)| *sum.0.entry(what).or_default() += count);
        sum
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(what, count)| format!("{count} {what}")).collect::<Vec<_>>().join(", "))
    }
}

/// A lease that the oracle has given.
pub struct Grant {
    worker: String,
    renewed_at: Instant,
    /// Its worker has said or implied that it no longer holds it.
    is_given_up: bool,
    /// Its trial was stopped, if it had not ended before. Whatever it sends may be ignored or refused.
    is_stopped: bool,
    /// The step at which the scheduler ended it.
    ruling: Option<u64>,
    /// The answer to its report.
    next: Option<Option<String>>,
}

#[derive(Default)]
pub struct Execution {
    /// The latest lease.
    owner: Option<Lease>,
    /// The highest checkpoint that was acknowledged.
    saved: Option<u64>,
    /// One that came under a ruled lease which may have ended, and so may have been dropped.
    perhaps_saved: Option<u64>,
    /// The attempt whose result was acknowledged.
    pub completed_by: Option<u32>,
    /// The step of the checkpoint that its first attempt went on from.
    pub inherited: Option<u64>,
}

pub struct Checker {
    spec: StudySpec,
    pub grants: HashMap<Lease, Grant>,
    pub executions: BTreeMap<ExecutionId, Execution>,
    claims: HashMap<(String, Option<String>), String>,
    followers: Followers,
    is_paused: bool,
    /// Each added point, with the number of the last trial that may have it.
    pub points: Vec<(Params, u32)>,
    pub set_aside: BTreeSet<u32>,
    pub tagged: BTreeSet<u32>,
    pub began_at: Instant,
    pub counts: Counts,
}

impl Checker {
    pub fn new(spec: StudySpec) -> Self {
        let (grants, executions, claims) = Default::default();
        Self {
            spec,
            grants,
            executions,
            claims,
            followers: Followers::default(),
            is_paused: false,
            points: Vec::new(),
            set_aside: BTreeSet::new(),
            tagged: BTreeSet::new(),
            began_at: now(),
            counts: Counts::default(),
        }
    }

    pub fn spec(&self) -> &StudySpec {
        &self.spec
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Checks an answer against all earlier ones.
    pub fn hear(&mut self, call: &Call, answer: &Result<Reply>, may_fail: bool) {
        self.counts.count("calls");
        match call {
            // Even a claim that fails may have committed its first part.
            Call::Claim(request) if !self.claims.contains_key(&(request.worker.id.clone(), request.id.clone())) => {
                self.give_up(&request.worker.id);
            }
            Call::Release(worker) if answer.is_ok() => self.give_up(worker),
            _ => {}
        }
        match (call, answer) {
            (_, Err(Error::Store(_))) if may_fail => self.counts.count("failed commits"),
            (Call::Steps(lease, ..) | Call::Checkpoint(lease, _) | Call::Report(lease, _) | Call::End(lease), _)
                if self.grants[lease].is_stopped && self.grants[lease].next.is_none() => {}
            (Call::Steer(_) | Call::Tag(_), Err(Error::NoTrial { .. })) => {}
            (Call::Tag(trial), Ok(_)) => drop(self.tagged.insert(*trial)),
            (Call::Claim(request), Ok(Reply::Claim(answer))) => {
                self.claimed((request.worker.id.clone(), request.id.clone()), answer);
            }
            (Call::Steps(lease, _, steps), Ok(Reply::Steps(decision))) => {
                if let Some(grant) = self.accepted(*lease).filter(|_| *decision != Decision::Continue)
                    && grant.ruling.is_none()
                {
                    grant.ruling = steps[0].step;
                    self.counts.count("rulings");
                }
            }
            (Call::Checkpoint(lease, step), Ok(_)) => {
                if let Some(grant) = self.accepted(*lease).filter(|it| it.ruling.is_none_or(|ruled| *step <= ruled)) {
                    let is_sure = grant.ruling.is_none() || !grant.is_given_up;
                    let execution = self.executions.entry(lease.execution()).or_default();
                    let saved = if is_sure { &mut execution.saved } else { &mut execution.perhaps_saved };
                    *saved = (*saved).max(Some(*step));
                }
            }
            // Its pause has taken effect, so a checkpoint would come too late.
            (Call::Checkpoint(lease, _), Err(Error::Superseded)) if self.grants[lease].ruling.is_some() => {}
            (Call::Report(lease, report), Ok(Reply::Report(next))) => self.reported(*lease, report, next.as_deref()),
            (Call::End(lease), Ok(_)) => {
                let next = self.grants[lease].next.clone().flatten().map(|next| next.parse().unwrap());
                self.grants.get_mut(&next.unwrap_or(*lease)).unwrap().is_given_up = true;
            }
            (Call::Release(_), Ok(_)) => {}
            (Call::Sync(lease, _), Ok(Reply::Gang(status))) => {
                if self.followers.synced(*lease, status, self.spec.nodes()) {
                    self.counts.count("lost members");
                }
            }
            (Call::Steer(steering), Ok(Reply::Steered(trials))) => self.steered(steering, *trials),
            (Call::Edit(spec), Ok(_)) => {
                self.spec = (**spec).clone();
                self.counts.count("edits");
            }
            (
                Call::Steps(lease, ..) | Call::Checkpoint(lease, _) | Call::Report(lease, _) | Call::End(lease),
                Err(Error::Superseded),
            ) => {
                let grant = &self.grants[lease];
                assert!(grant.next.is_none(), "repeat-safety: {lease} was refused after its report was accepted");
                assert!(grant.is_given_up || grant.renewed_at + TTL <= now(), "{lease} was refused while it was good");
                self.counts.count("fenced calls");
            }
            _ => panic!("`{call}` got the unexpected answer {answer:?}"),
        }
    }

    fn steered(&mut self, steering: &Steering, trials: u32) {
        match steering {
            Steering::Pause => {
                self.is_paused = true;
                self.counts.count("pauses");
            }
            Steering::Resume => self.is_paused = false,
            Steering::Retry(_) => self.counts.count("retries"),
            Steering::Stop(trial) => self.stopped(*trial),
            Steering::SetAside(numbers, _) => {
                self.stopped(numbers[0]);
                self.set_aside.insert(numbers[0]);
                // If it had an added point, that is untried again, and goes ahead of those that still wait.
                self.points.iter_mut().filter(|(_, last)| *last > trials).for_each(|(_, last)| *last += 1);
                self.counts.count("trials set aside");
            }
            Steering::BringBack(trials) => drop(self.set_aside.remove(&trials[0])),
            Steering::AddPoints(points, _) => {
                // The points that were added earlier may still be ahead of it.
                self.points.push((points[0].clone(), trials + self.points.len() as u32 + 1));
                self.counts.count("added points");
            }
        }
    }

    fn stopped(&mut self, trial: u32) {
        for (_, grant) in self.grants.iter_mut().filter(|(lease, _)| lease.execution().trial == trial) {
            (grant.is_stopped, grant.is_given_up) = (true, true);
        }
        self.counts.count("stops");
    }

    fn give_up(&mut self, worker: &str) {
        self.followers.give_up(worker);
        self.grants.values_mut().filter(|grant| grant.worker == worker).for_each(|grant| grant.is_given_up = true);
    }

    fn claimed(&mut self, request: (String, Option<String>), answer: &Answer) {
        let work = if let Answer::Work(work) = answer { Some(work) } else { None };
        if let Some(first) = self.claims.get(&request) {
            assert_eq!(work.map(|work| &work.lease), Some(first), "repeat-safety: {request:?} got another answer");
            self.counts.count("repeated claims");
        } else if let Some(work) = work.filter(|work| work.is_follower()) {
            let attempt = work.lease.parse::<Lease>().unwrap().attempt;
            let first = self.executions[&attempt.execution].owner.filter(|owner| owner.attempt == attempt);
            self.followers.assigned(&request.0, work, &self.grants[&first.expect("the attempt is the latest")].worker);
            self.counts.count("followers");
        } else if let Some(work) = work {
            self.granted(&request.0, work);
            self.claims.insert(request, work.lease.clone());
        }
    }

    fn granted(&mut self, worker: &str, work: &Assignment) {
        let lease: Lease = work.lease.parse().unwrap();
        assert_eq!(work.gang.is_some(), self.spec.nodes() > 1, "{lease} began without its gang");
        assert!(!self.is_paused, "{lease} began while the study was paused");
        let execution = self.executions.entry(lease.execution()).or_default();
        assert_eq!(execution.completed_by, None, "{lease} trains an execution whose result was acknowledged");
        let before = execution.owner.replace(lease);
        assert_eq!(work.attempt, before.map_or(1, |it| it.attempt.number + 1), "{lease} is out of turn");
        if let Some(held) = before.map(|it| &self.grants[&it]).filter(|it| it.next.is_none() && !it.is_given_up) {
            assert!(held.renewed_at + TTL <= now(), "{lease} is a second live owner");
            self.counts.count("expired leases");
        }
        let resumed = work.resume.as_ref().map(|resume| resume.checkpoint.step);
        // The audit checks that this was its parent's.
        if work.attempt == 1 && self.spec.is_population_based() {
            (execution.inherited, execution.saved) = (resumed, resumed);
        }
        if resumed == execution.perhaps_saved.take() {
            execution.saved = execution.saved.max(resumed);
        }
        assert_eq!(resumed, execution.saved, "{lease} does not go on from the last acknowledged checkpoint");
        if resumed.is_some() {
            self.counts.count("resumes");
        }
        let grant = Grant {
            worker: worker.to_owned(),
            renewed_at: now(),
            is_given_up: false,
            is_stopped: false,
            ruling: None,
            next: None,
        };
        self.grants.insert(lease, grant);
    }

    /// The oracle has taken a write under this lease. Gives the grant, unless its report came first.
    fn accepted(&mut self, lease: Lease) -> Option<&mut Grant> {
        let grant = self.grants.get_mut(&lease).filter(|grant| grant.next.is_none())?;
        // However an attempt with a ruling ends, it has done its part, and its late calls are ignored politely.
        if grant.ruling.is_some() {
            grant.is_given_up |= grant.renewed_at + TTL <= now();
        }
        if self.executions[&lease.execution()].owner != Some(lease) {
            assert!(grant.ruling.is_some(), "fencing: {lease} could write after it was superseded");
            grant.next = Some(None);
            return None;
        }
        grant.renewed_at = now();
        Some(grant)
    }

    fn reported(&mut self, lease: Lease, report: &Report, next: Option<&Assignment>) {
        let answer = Some(next.map(|next| next.lease.clone()));
        let Some(grant) = self.accepted(lease) else {
            assert_eq!(self.grants[&lease].next, answer, "repeat-safety: the report of {lease} got another answer");
            return self.counts.count("repeated reports");
        };
        grant.next = answer;
        let worker = grant.worker.clone();
        let (is_ruled, execution) = (grant.ruling.is_some(), self.executions.entry(lease.execution()).or_default());
        match &report.failure {
            _ if is_ruled => {}
            None => {
                execution.completed_by = Some(lease.attempt.number);
                self.counts.count("results");
            }
            Some(failure) if failure.kind == FailureKind::Diverged => execution.saved = None,
            Some(_) => {}
        }
        if let Some(next) = next {
            self.granted(&worker, next);
        }
    }
}
