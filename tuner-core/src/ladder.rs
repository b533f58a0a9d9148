//! The rungs at which a scheduler compares trials, and its rules.
//!
//! `asha` and `hyperband` are the stopping and the promoting form of asynchronous successive halving (Li et
//! al., "A System for Massively Parallel Hyperparameter Tuning", 2020). `median` is the rule of Golovin et al.,
//! "Google Vizier", 2017. `auto` and `pbt` only pause here. The departures:
//!
//! - A trial's value at a rung is its score so far, and not its latest value or a running mean.
//! - `asha` lets the best trial of a thin rung go on, where the paper would wait for `factor` of them.
//! - Brackets share their rungs: a later bracket only leaves its first rungs undecided.
//! - `median` looks at rungs that are a quarter apart, and not at every step.

use crate::hint::counted;
use crate::spec::{Rule, StudySpec};
use crate::work::Decision;

/// A loss that orders totally. It is infinite for a trial without a finite score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Loss(i64);

impl Loss {
    pub const LEAST: Self = Self(i64::MIN);

    pub fn new(loss: f64) -> Self {
        // Adding zero turns -0.0 into 0.0. Flipping a negative's other bits makes the bits order as the floats do.
        let bits = (loss + 0.0).to_bits().cast_signed();
        Self(if bits < 0 { bits ^ i64::MAX } else { bits })
    }

    pub fn of(study: &StudySpec, score: Option<f64>) -> Self {
        Self::new(score.map_or(f64::INFINITY, |score| study.objective.goal.loss(score)))
    }
}

/// One trial's score at one rung, as it is stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    /// Counts from 0.
    pub rung: u32,
    pub trial: u32,
    pub score: Option<f64>,
}

#[derive(Debug)]
struct Rung {
    step: u64,
    /// Best first.
    marks: Vec<(Loss, u32)>,
}

#[derive(Debug)]
pub(crate) struct Ladder {
    rule: Rule,
    has_top: bool,
    rungs: Vec<Rung>,
}

impl Ladder {
    pub fn new(study: &StudySpec, marks: &[Mark]) -> Option<Self> {
        let scheduler = study.scheduler?;
        let mut rungs: Vec<Rung> = study.rung_steps().map(|step| Rung { step, marks: Vec::new() }).collect();
        for mark in marks {
            if let Some(rung) = rungs.get_mut(mark.rung as usize) {
                rung.marks.push((Loss::of(study, mark.score), mark.trial));
            }
        }
        rungs.iter_mut().for_each(|rung| rung.marks.sort_unstable());
        Some(Self { rule: scheduler.rule, has_top: study.top_step().is_some(), rungs })
    }

    pub fn len(&self) -> usize {
        self.rungs.len()
    }

    /// The step of the last of so many rungs.
    pub fn step_after(&self, passed: u32) -> u64 {
        self.rungs.iter().take(passed as usize).next_back().map_or(0, |rung| rung.step)
    }

    /// The trials that have reached a rung, best first.
    pub fn ranked(&self, rung: u32) -> impl Iterator<Item = u32> {
        self.marks(rung).iter().map(|(_, trial)| *trial)
    }

    /// How many rungs lie at or below `step`.
    pub fn reached_at(&self, step: u64) -> u32 {
        self.rungs.partition_point(|rung| rung.step <= step) as u32
    }

    /// How many rungs a trial that ends early leaves its score in: without a top, those that others have reached.
    pub fn height(&self) -> u32 {
        self.rungs.iter().take_while(|rung| self.has_top || !rung.marks.is_empty()).count() as u32
    }

    pub fn mark(&mut self, rung: u32, trial: u32, loss: Loss) {
        if let Some(Rung { marks, .. }) = self.rungs.get_mut(rung as usize) {
            // A member comes to a rung again if it was lost there before its checkpoint.
            if self.rule == Rule::Pbt {
                marks.retain(|(_, other)| *other != trial);
            }
            marks.insert(marks.partition_point(|mark| *mark < (loss, trial)), (loss, trial));
        }
    }

    pub fn unmark(&mut self, trial: u32) {
        self.rungs.iter_mut().for_each(|rung| rung.marks.retain(|(_, other)| *other != trial));
    }

    /// What becomes of a trial that has just left its mark in `rung`.
    pub fn decide(&self, rung: u32, trial: u32, loss: Loss) -> Decision {
        match self.rule {
            Rule::Hyperband { .. } if rung >= self.bracket(trial) => Decision::Pause,
            Rule::Hyperband { .. } => Decision::Continue,
            Rule::Auto { .. } | Rule::Pbt => Decision::Pause,
            _ if self.keeps_up(rung, loss) => Decision::Continue,
            _ => Decision::Stop,
        }
    }

    /// Whether a mark is good enough to go on at once. A tie goes in its favour.
    pub fn keeps_up(&self, rung: u32, loss: Loss) -> bool {
        let marks = self.marks(rung);
        let (better, others) = (marks.partition_point(|(other, _)| *other < loss), marks.len().saturating_sub(1));
        match self.rule {
            Rule::Asha { factor } | Rule::Hyperband { factor, .. } => better < (marks.len() / factor as usize).max(1),
            Rule::Auto { .. } | Rule::Pbt => true,
            Rule::Median { min_trials } => others < min_trials as usize || 2 * better <= others,
        }
    }

    /// Why a trial does not go on from a rung, as in "behind 6 of 8 others, where the best 1 in 3 go on".
    pub fn explain(&self, rung: u32, loss: Loss) -> String {
        let marks = self.marks(rung);
        let (better, others) = (marks.partition_point(|(other, _)| *other < loss), marks.len().saturating_sub(1));
        let rule = match self.rule {
            Rule::Asha { factor } | Rule::Hyperband { factor, .. } => format!("where the best 1 in {factor} go on"),
            Rule::Median { .. } => "and so behind their median".to_owned(),
            Rule::Auto { .. } | Rule::Pbt => "when the study ended".to_owned(),
        };
        format!("behind {better} of {}, {rule}", counted(others as u64, "other"))
    }

    /// Whether a paused trial has earned its next rung. A tie goes to the earlier trial.
    pub fn promotes(&self, rung: u32, trial: u32, loss: Loss) -> bool {
        let marks = self.marks(rung);
        matches!(self.rule, Rule::Hyperband { factor, .. }
            if marks.partition_point(|mark| *mark < (loss, trial)) < marks.len() / factor as usize)
    }

    /// The step at which a trial that has passed some rungs is sure to pause.
    pub fn pause_step(&self, passed: u32, trial: u32) -> Option<u64> {
        let rung = self.rungs.get(passed.max(self.bracket(trial)) as usize)?;
        matches!(self.rule, Rule::Hyperband { .. } | Rule::Auto { .. } | Rule::Pbt).then_some(rung.step)
    }

    /// One trial in `factor` goes to a later bracket, as Hyperband's brackets shrink by about that much.
    fn bracket(&self, trial: u32) -> u32 {
        let Rule::Hyperband { factor, brackets } = self.rule else { return 0 };
        (1..brackets).take_while(|power| factor.checked_pow(*power).is_some_and(|n| trial.is_multiple_of(n))).count()
            as u32
    }

    fn marks(&self, rung: u32) -> &[(Loss, u32)] {
        self.rungs.get(rung as usize).map_or(&[], |rung| &rung.marks)
    }
}
