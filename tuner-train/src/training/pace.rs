//! When the next checkpoint is due.

use std::time::{Duration, Instant};

/// Less work than this is quicker to repeat than to send away.
const LEAST_WORK: Duration = Duration::from_secs(1);
/// Saving then takes 2% of the time, which leaves time for the upload.
const WORK_PER_SAVE: u32 = 50;

pub struct Pace {
    every: Option<u32>,
    /// The training time since the last checkpoint.
    work: Duration,
    /// What the last save took.
    save: Duration,
}

impl Pace {
    pub fn new(every: Option<u32>) -> Self {
        Self { every, work: Duration::ZERO, save: Duration::ZERO }
    }

    pub fn trained(&mut self, time: Duration) {
        self.work += time;
    }

    pub fn time_save<T>(&mut self, save: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = save();
        self.save = start.elapsed();
        outcome
    }

    pub fn checkpointed(&mut self) {
        self.work = Duration::ZERO;
    }

    pub fn is_due(&self, step: u64) -> bool {
        match self.every {
            Some(every) => step.is_multiple_of(every.into()),
            None => self.work >= LEAST_WORK.max(self.save * WORK_PER_SAVE),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due_steps(every: Option<u32>, step_ms: u64, save_ms: u64) -> Vec<u64> {
        let mut pace = Pace { save: Duration::from_millis(save_ms), ..Pace::new(every) };
        let is_due = |step: &u64| {
            pace.trained(Duration::from_millis(step_ms));
            pace.is_due(*step).then(|| pace.checkpointed()).is_some()
        };
        (1..=10).filter(is_due).collect()
    }

    #[test]
    fn checkpoints_are_a_second_and_fifty_saves_apart_unless_the_study_sets_their_pace() {
        assert_eq!(due_steps(None, 300, 1), [4, 8]);
        assert_eq!(due_steps(None, 1_000, 100), [5, 10]);
        assert_eq!(due_steps(Some(3), 1, 100), [3, 6, 9]);
    }
}
