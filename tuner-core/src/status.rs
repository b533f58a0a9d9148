//! Where a study stands.

use std::time::Duration;

use serde::Serialize;

use crate::activity::TrainingTime;
use crate::spec::StudySpec;
use crate::word::words;
use crate::{Notes, Trial, Warning};

words! {
    pub enum StudyState {
        Running = "running",
        Paused = "paused",
        /// It has met one of its limits, or used up its space.
        Finished = "finished",
        /// Something needs mending before it goes on.
        Halted = "halted",
    }
}

/// A study's state and counts.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    pub state: StudyState,
    /// Why the study finished or halted.
    pub reason: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(rename = "training_seconds")]
    pub time: TrainingTime,
}

/// Counts that are kept up to date, so that nobody has to scan a study for them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Tally {
    pub trials: u32,
    pub running: u32,
    pub paused: u32,
    pub completed: u32,
    pub pruned: u32,
    pub failed: u32,
    pub completed_executions: u32,
    /// The trials that are set aside. Each also counts in its state.
    #[serde(skip_serializing_if = "is_zero")]
    pub set_aside: u32,
    /// The trials that `confirm` or `pbt` made from others, which do not count towards `max_trials`.
    #[serde(skip_serializing_if = "is_zero")]
    pub derived: u32,
    /// The steps that have counted towards `scheduler.total_steps`.
    #[serde(skip_serializing_if = "is_zero")]
    pub steps: u64,
}

fn is_zero<T: Default + PartialEq>(count: &T) -> bool {
    *count == T::default()
}

impl Tally {
    /// The trials that a study is to have, as far as that is known. Confirmations and copies count once they are made.
    pub fn planned(&self, spec: &StudySpec) -> Option<u64> {
        Some(spec.planned_trials()?.saturating_add(self.derived.into()).max(self.trials.into()))
    }

    /// Whether no more points may become trials.
    #[doc(hidden)]
    pub fn has_used_budget(&self, spec: &StudySpec) -> bool {
        self.budget_left(spec) == 0
    }

    pub(crate) fn budget_left(&self, spec: &StudySpec) -> u32 {
        spec.max_trials.unwrap_or(u32::MAX).saturating_sub(self.trials - self.derived)
    }

    /// The trials that have ended, in whatever way.
    pub fn ended(&self) -> u32 {
        self.completed + self.pruned + self.failed
    }

    /// Whether any execution has a score, if only from a rung.
    pub fn has_score(&self) -> bool {
        self.completed_executions > 0 || self.paused > 0 || self.pruned > 0
    }
}

/// A study as it is shown.
#[derive(Debug, Clone, PartialEq)]
pub struct Overview {
    pub spec: StudySpec,
    pub status: Status,
    /// The time that has counted towards `max_duration`.
    pub elapsed: Duration,
    pub best: Option<Trial>,
    pub warnings: Vec<Warning>,
    pub notes: Notes,
}

impl Overview {
    /// The best trial's score, if that is a confirmation. A leader's own may be better, by luck.
    #[doc(hidden)]
    pub fn confirmed_score(&self) -> Option<f64> {
        self.best.as_ref().filter(|best| best.confirms.is_some())?.score
    }

    /// For a study without a [`Self::best`].
    pub fn why_no_best(&self) -> String {
        let name = &self.spec.name;
        match self.status.tally {
            Tally { completed: 0, .. } => format!("no trial of `{name}` has completed"),
            Tally { set_aside: 0, .. } => format!("every completed trial of `{name}` is infeasible"),
            _ => format!("every completed trial of `{name}` is infeasible or set aside"),
        }
    }

    /// Stands for a study whose spec cannot be read, so that it can be listed among the others.
    pub fn unreadable(name: String, cause: impl std::fmt::Display) -> Self {
        let reason = Some(format!("this version cannot read the study: {cause}"));
        let status =
            Status { state: StudyState::Halted, reason, tally: Tally::default(), time: TrainingTime::default() };
        let (elapsed, best, warnings, notes) = Default::default();
        Self { spec: StudySpec::blank(name), status, elapsed, best, warnings, notes }
    }
}
