//! What an attempt has produced and the oracle has not acknowledged, within bounds.

use std::collections::VecDeque;

use tuner_core::spec::Objective;
use tuner_core::work::{LogChunk, Step};

use super::unsent_log::UnsentLog;
use crate::outbox::{LocalSnapshot, PendingResult};
use crate::step_queue::{StepQueue, next_batch};

/// Past this many waiting steps only the objective is kept, and past twice as many only its best and last.
const MOST_STEPS: usize = 100_000;
const MOST_VALUES: usize = 1_000_000;

#[derive(Debug)]
struct Waiting {
    snapshot: LocalSnapshot,
    /// The steps that must be acknowledged first, or a resumed curve would have a hole.
    after: usize,
    is_best: bool,
}

#[derive(Debug, Default)]
pub struct Backlog {
    steps: StepQueue,
    acknowledged: usize,
    /// The first may be in the middle of its upload.
    checkpoints: VecDeque<Waiting>,
    pub log: UnsentLog,
}

impl Backlog {
    /// Says whether the whole step was kept.
    pub fn add_step(&mut self, mut step: Step, objective: &Objective) -> bool {
        let fits = self.steps.len() < MOST_STEPS && self.steps.values() < MOST_VALUES;
        if !fits {
            let name = objective.metric.as_str();
            step.metrics = step.metrics.get(name).map(|value| (name, value)).into_iter().collect();
        }
        if !step.metrics.is_empty() && self.steps.len() >= 2 * MOST_STEPS {
            self.drop_worse_of_last_two(objective);
        }
        if fits || !step.metrics.is_empty() || !step.erase.is_empty() {
            self.steps.push(step);
        }
        fits
    }

    /// Thins the curve without changing its score.
    fn drop_worse_of_last_two(&mut self, objective: &Objective) {
        let point = |later: u64| Some((later, self.steps.value_from_end(later as usize, &objective.metric)?));
        let is_last_better = objective.best_point([1, 0].into_iter().filter_map(point)).is_some_and(|best| best.0 == 0);
        self.steps.remove_from_end(is_last_better.into());
    }

    /// Of the checkpoints that wait their turn only the best and the latest stay, so a slow oracle fills no disk.
    pub fn add_checkpoint(&mut self, snapshot: LocalSnapshot, is_best: bool) {
        for waiting in self.checkpoints.split_off(self.checkpoints.len().min(1)) {
            if waiting.is_best && !is_best {
                self.checkpoints.push_back(waiting);
            } else {
                waiting.snapshot.discard();
            }
        }
        self.checkpoints.push_back(Waiting { snapshot, after: self.steps_so_far(), is_best });
    }

    pub fn steps_so_far(&self) -> usize {
        self.acknowledged + self.steps.len()
    }

    pub fn acknowledged(&self) -> u64 {
        self.acknowledged as u64
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn next_steps(&self) -> Vec<Step> {
        next_batch(&mut self.steps.iter())
    }

    pub fn acknowledge(&mut self, steps: usize, log: Option<&LogChunk>) {
        self.steps.remove_first(steps);
        self.acknowledged += steps;
        log.into_iter().for_each(|sent| self.log.acknowledge(sent));
    }

    pub fn next_checkpoint(&self) -> Option<&LocalSnapshot> {
        self.checkpoints.front().filter(|waiting| waiting.after <= self.acknowledged).map(|waiting| &waiting.snapshot)
    }

    /// Whether the only checkpoint is waiting for steps to be sent.
    pub fn holds_up_checkpoint(&self) -> bool {
        self.checkpoints.len() == 1 && self.next_checkpoint().is_none()
    }

    pub fn acknowledge_checkpoint(&mut self) {
        self.checkpoints.pop_front().into_iter().for_each(|sent| sent.snapshot.discard());
    }

    /// A hand-back with the steps, the log, and the checkpoints that are still worth sending: the best and the latest.
    pub fn into_result(mut self, lease: String) -> PendingResult {
        let (steps_before, latest) = (Some(self.acknowledged()), self.checkpoints.pop_back());
        let (steps, log_start, log) = (self.steps.into(), self.log.start(), self.log.end());
        let best = self.checkpoints.into_iter().rfind(|waiting| waiting.is_best);
        let best = best.filter(|_| latest.as_ref().is_none_or(|latest| !latest.is_best));
        let files = best.into_iter().chain(latest).map(|waiting| waiting.snapshot).collect();
        PendingResult { lease, steps_before, steps, log_start, log, files, report: None, has_paused: false }
    }
}

#[cfg(test)]
mod tests {
    use tuner_core::spec::StudySpec;

    use super::*;

    #[tokio::test]
    async fn the_best_and_the_latest_checkpoint_outlast_an_absent_oracle() {
        let (mut backlog, folder) = (Backlog::default(), tempfile::tempdir().unwrap());
        for (step, is_best) in (1..).zip([true, true, false, true, false, false]) {
            backlog.add_checkpoint(LocalSnapshot::checkpoint(step, folder.path().join("x")), is_best);
            assert!(backlog.checkpoints.len() <= 3);
        }
        assert_eq!(backlog.into_result(String::new()).files.iter().map(|file| file.step).collect::<Vec<_>>(), [4, 6]);
    }

    #[test]
    fn a_flood_is_bounded_and_keeps_its_best_and_last_step() {
        let study = StudySpec::parse("{name: s, objective: {metric: loss, goal: minimize}}").unwrap();
        let (mut backlog, best, last) = (Backlog::default(), 5 * MOST_STEPS as u64 / 2, 3 * MOST_STEPS as u64 - 1);
        for step in 0..=last {
            let metrics = [("loss", step.abs_diff(best) as f64), ("lr", 1.0)].into();
            backlog.add_step(Step { step: Some(step), metrics, erase: vec![] }, &study.objective);
        }
        assert_eq!((backlog.steps.len(), backlog.steps.values()), (2 * MOST_STEPS, 3 * MOST_STEPS));
        assert!(backlog.steps.iter().skip(2 * MOST_STEPS - 2).map(|step| step.step).eq([Some(best), Some(last)]));
    }
}
