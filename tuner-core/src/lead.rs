//! Whether the best trial is really ahead of the next.

use std::fmt;

use crate::Trial;
use crate::hint::brief;
use crate::racing::{student_95, student_975};
use crate::score::Score;
use crate::spec::StudySpec;

/// To win this many pairs and lose none has a chance of 1 in 32 between equals.
const FEWEST_WINS: usize = 5;

/// The best trial against the runner-up. It displays as a sentence.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Lead {
    pub leader: u32,
    pub runner_up: u32,
    /// How much better the leader's mean is.
    pub gap: f64,
    /// The gap that noise explains, by a one-sided t-test at 95%.
    pub margin: f64,
    /// Whether executions were compared in pairs, since they are folds.
    pub is_paired: bool,
    /// The gap exceeds the margin, or the leader is ahead in each of five or more executions.
    pub is_clear: bool,
}

impl Lead {
    /// Compares the first two of `best`. There is nothing to say of single executions, or of several objectives.
    pub fn of(spec: &StudySpec, best: &[Trial]) -> Option<Self> {
        let [leader, runner_up] = best.first_chunk().filter(|_| spec.objectives.is_empty())?;
        // A leader that is confirmed is ahead of one that is not, whatever their scores.
        if leader.confirms.is_some() != runner_up.confirms.is_some() {
            return None;
        }
        let (goal, own, other) = (spec.objective.goal, leader.scores(), runner_up.scores());
        let gaps: Vec<f64> = own.iter().zip(&other).map(|(own, other)| goal.loss(*other) - goal.loss(*own)).collect();
        let (m, n) = (own.len() as f64, other.len() as f64);
        let is_paired = spec.has_folds() && m == n;
        let margin = if is_paired {
            student_95(m - 1.0) * Score::of(&gaps)?.stddev? / m.sqrt()
        } else {
            let squares = (m - 1.0) * leader.stddev?.powi(2) + (n - 1.0) * runner_up.stddev?.powi(2);
            student_95(m + n - 2.0) * (squares / (m + n - 2.0) * (1.0 / m + 1.0 / n)).sqrt()
        };
        let gap = (leader.score? - runner_up.score?).abs();
        // This holds for folds that only the training code knows of, too.
        let wins_all = m == n && gaps.len() >= FEWEST_WINS && gaps.iter().all(|gap| *gap > 0.0);
        let is_clear = gap > margin || wins_all;
        Some(Self { leader: leader.number, runner_up: runner_up.number, gap, margin, is_paired, is_clear })
    }
}

/// Where a completed trial's true mean lies, with 95% confidence, if its seeds' scores are normal.
pub fn interval(trial: &Trial) -> Option<[f64; 2]> {
    let (mean, count) = (trial.score?, trial.scores().len() as f64);
    let margin = student_975(count - 1.0) * trial.stddev? / count.sqrt();
    Some([mean - margin, mean + margin])
}

impl fmt::Display for Lead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { leader, runner_up, gap, margin, .. } = *self;
        let verdict = if self.is_clear { "really ahead of" } else { "not clearly ahead of" };
        write!(f, "Trial {leader} is {verdict} trial {runner_up}: it leads by {}, ", brief(gap))?;
        match self.is_clear && gap <= margin {
            true => f.write_str("and in every execution."),
            false => write!(f, "where noise explains up to {}.", brief(margin)),
        }
    }
}
