//! How long a study has to go, or why it is not going.

use std::collections::HashSet;
use std::time::Duration;

use crate::activity::{Work, WorkerView};
use crate::word::words;
use crate::{Overview, StudyState};

words! {
    /// What a worker is doing.
    pub enum Presence {
        Busy = "busy",
        Idle = "idle",
        Silent = "silent",
        Gone = "gone",
    }
}

impl Presence {
    pub fn of(worker: &WorkerView) -> Self {
        match worker {
            WorkerView { has_left: true, .. } => Self::Gone,
            WorkerView { is_silent: true, .. } => Self::Silent,
            WorkerView { work: Some(_), .. } => Self::Busy,
            WorkerView { work: None, .. } => Self::Idle,
        }
    }
}

words! {
    /// Why nothing is training in a study that has not finished.
    pub enum Standstill {
        Halted = "halted",
        Paused = "paused",
        /// None has called, or all have left.
        NoWorkers = "no_workers",
        /// Those that have not left are silent.
        SilentWorkers = "silent_workers",
        /// Some are there, and hold none of its executions.
        IdleWorkers = "idle_workers",
    }
}

/// Why none of a study's `workers` is training it, if that is so.
pub fn standstill(study: &Overview, workers: &[WorkerView]) -> Option<Standstill> {
    let any = |presence| workers.iter().any(|worker| Presence::of(worker) == presence);
    match study.status.state {
        StudyState::Finished => None,
        _ if any(Presence::Busy) => None,
        StudyState::Halted => Some(Standstill::Halted),
        StudyState::Paused => Some(Standstill::Paused),
        StudyState::Running if any(Presence::Idle) => Some(Standstill::IdleWorkers),
        StudyState::Running if any(Presence::Silent) => Some(Standstill::SilentWorkers),
        StudyState::Running => Some(Standstill::NoWorkers),
    }
}

/// How many more workers a running study needs before its next gang can start, if any are missing and some are there.
pub fn missing_workers(study: &Overview, workers: &[WorkerView]) -> Option<u32> {
    let is_there = |worker: &&WorkerView| matches!(Presence::of(worker), Presence::Busy | Presence::Idle);
    let able = workers.iter().filter(is_there).filter(|worker| worker.refusal.is_none() && worker.problem.is_none());
    let nodes: HashSet<&String> = able.flat_map(|worker| &worker.node).collect();
    let missing = study.spec.nodes().saturating_sub(nodes.len() as u32);
    (study.status.state == StudyState::Running && !nodes.is_empty() && missing > 0).then_some(missing)
}

/// The time until a running study ends, if its busy workers stay and trials cost what they have so far.
/// `now` is in Unix seconds.
pub fn time_left(study: &Overview, workers: &[WorkerView], now: f64) -> Option<Duration> {
    if study.status.state != StudyState::Running {
        return None;
    }
    let busy = workers.iter().filter(|worker| Presence::of(worker) == Presence::Busy);
    let mut works: Vec<&Work> = busy.filter_map(|worker| worker.work.as_ref()).collect();
    if study.spec.nodes() > 1 {
        // The members of a gang share one.
        let mut seen = HashSet::new();
        works.retain(|work| seen.insert((work.trial, work.execution)));
    }
    let by_clock = study.spec.max_duration.map(|limit| limit.saturating_sub(study.elapsed));
    by_clock.into_iter().chain(by_budget(study, &works, now)).min()
}

fn by_budget(study: &Overview, works: &[&Work], now: f64) -> Option<Duration> {
    let (tally, time, per_trial) = (study.status.tally, study.status.time, f64::from(study.spec.executions_per_trial));
    // In executions. A trial that ended or paused early counts in full, which makes the mean cost that much lower.
    let done = (f64::from(tally.ended() + tally.paused) * per_trial).max(tally.completed_executions.into());
    if done == 0.0 || works.is_empty() {
        return None;
    }
    let cost = (time.kept + time.lost) / done;
    let rests = || works.iter().map(|work| cost - (now - work.started_at).max(0.0).min(cost));
    let unstarted = (tally.planned(&study.spec)? as f64 * per_trial - done - works.len() as f64).max(0.0);
    let shared = (unstarted * cost + rests().sum::<f64>()) / works.len() as f64;
    Duration::try_from_secs_f64(rests().fold(shared, f64::max)).ok()
}
