//! Which workers are alive, and which of them fail where others succeed.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use crate::ExecutionId;

/// A worker is dismissed once others have completed this many of the executions that it failed in a row.
const STRIKES: usize = 3;

#[derive(Debug, Default)]
pub(super) struct WorkerHealth {
    /// Until when each worker is taken to be alive.
    present: HashMap<String, Instant>,
    /// When any worker was last seen.
    latest: Option<Instant>,
    /// The workers on which each unfinished execution has failed.
    failed_on: HashMap<ExecutionId, HashSet<String>>,
    streaks: HashMap<String, Streak>,
    dismissed: HashMap<String, String>,
}

/// What a worker has failed since it last completed an execution.
#[derive(Debug, Default)]
struct Streak {
    failures: usize,
    unfinished: HashSet<ExecutionId>,
    /// How many more of them other workers have since completed.
    strikes: usize,
}

impl WorkerHealth {
    pub fn saw(&mut self, worker: &str, now: Instant, until: Instant) {
        self.latest = Some(now);
        if let Some(present) = self.present.get_mut(worker) {
            *present = until;
            return;
        }
        // Sweeping only when the map would grow keeps it small at a constant cost per worker.
        if self.present.len() == self.present.capacity() {
            self.present.retain(|_, until| *until > now);
            self.present.reserve(self.present.len());
        }
        self.present.insert(worker.to_owned(), until);
    }

    pub fn forget(&mut self, worker: &str) {
        self.present.remove(worker);
        self.streaks.remove(worker);
        self.dismissed.remove(worker);
    }

    pub fn dismiss(&mut self, worker: &str, reason: String) {
        self.present.remove(worker);
        self.dismissed.insert(worker.to_owned(), reason);
    }

    pub fn clear_dismissals(&mut self) {
        self.dismissed.drain().for_each(|(worker, _)| drop(self.streaks.remove(&worker)));
    }

    pub fn dismissal(&self, worker: &str) -> Option<&str> {
        self.dismissed.get(worker).map(String::as_str)
    }

    pub fn failed(&mut self, execution: ExecutionId, worker: &str) {
        let streak = self.streaks.entry(worker.to_owned()).or_default();
        streak.failures += 1;
        streak.unfinished.insert(execution);
        self.failed_on.entry(execution).or_default().insert(worker.to_owned());
    }

    pub fn completed(&mut self, execution: ExecutionId, worker: &str) {
        self.streaks.remove(worker);
        for other in self.failed_on.remove(&execution).unwrap_or_default() {
            let Some(streak) = self.streaks.get_mut(&other) else { continue };
            streak.strikes += usize::from(streak.unfinished.remove(&execution));
            if streak.strikes >= STRIKES {
                let reason = format!(
                    "this slot failed {STRIKES} executions in a row that other slots then completed; \
                     check its device, and start its worker again"
                );
                self.dismiss(&other, reason);
            }
        }
    }

    pub fn trial_ended(&mut self, trial: u32) {
        self.failed_on.retain(|execution, _| execution.trial != trial);
        self.streaks.retain(|worker, streak| {
            streak.unfinished.retain(|execution| execution.trial != trial);
            streak.strikes > 0 || !streak.unfinished.is_empty() || self.present.contains_key(worker)
        });
    }

    /// Whether `worker` fails so often that another, if there is one, should check its failures.
    pub fn is_suspect(&self, worker: &str) -> bool {
        self.streaks.get(worker).is_some_and(|streak| streak.failures >= STRIKES)
            && self.present.keys().any(|other| other != worker)
    }

    /// Whether a worker is alive that has not failed this execution.
    pub fn has_untried_worker(&self, execution: ExecutionId) -> bool {
        let mut alive = self.present.iter().filter(|(_, until)| Some(**until) > self.latest);
        alive.any(|(worker, _)| !self.has_failed(execution, worker))
    }

    /// Whether `worker` has failed this execution, and should leave it to one that has not.
    pub fn is_for_another(&self, execution: ExecutionId, worker: &str) -> bool {
        self.has_failed(execution, worker) && self.has_untried_worker(execution)
    }

    fn has_failed(&self, execution: ExecutionId, worker: &str) -> bool {
        self.failed_on.get(&execution).is_some_and(|workers| workers.contains(worker))
    }

    /// Whether `worker` should wait to learn if its failures are its own, before it spoils more trials.
    pub fn is_in_doubt(&self, worker: &str) -> bool {
        let failed = self.streaks.get(worker).into_iter().flat_map(|streak| &streak.unfinished);
        failed.filter(|execution| self.is_for_another(**execution, worker)).count() >= STRIKES
    }
}
