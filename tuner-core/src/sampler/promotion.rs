//! The choices of `scheduler: auto`: which paused trial goes on, if any.
//!
//! As in DyHPO (Wistuba et al., "Supervising the Multi-Fidelity Race of Hyperparameter Configurations", 2022), that
//! is the one with the most expected improvement. Departures:
//! - It trains to its next rung and not for one step, since every pause costs a checkpoint and a process.
//! - The improvement is that at the top, for each step that is left until there.
//! - New points do not compete with it. As in successive halving, they get as many steps as each later rung.

use super::forecast::Warped;
use super::record::{Record, Stage};
use super::{History, Outcome, gp, normal};
use crate::ladder::Loss;
use crate::spec::StudySpec;

/// The trials that reach the first rung before any goes on.
const OPENING_TRIALS: usize = 10;
/// The model is surer of itself than it should be, by about this factor.
const CAUTION: f64 = 2.0;
/// The expected improvement that makes a trial worth more steps, in standard deviations of the scores.
const LEAST_GAIN: f64 = 0.003;

/// `None` if a new trial should start instead, or none is worth more steps.
pub(super) fn next(spec: &StudySpec, history: &History, may_start: bool) -> Option<u32> {
    let budget = Budget::new(spec, history)?;
    let is_opening = may_start && history.scored() < OPENING_TRIALS && !budget.is_closing();
    if is_opening || budget.is_spent() || !history.records().any(Record::is_paused) {
        return None;
    }
    // Only a completed trial is ranked, so a study should soon have one, and end with its best one completed.
    let has_winner = history.records().any(|trial| trial.is_inside && trial.stage == Stage::Completed);
    let needs_winner = !has_winner || budget.is_closing();
    let is_due = !may_start || budget.has_room_above_first_rung();
    if !needs_winner && !is_due {
        return None;
    }

    let rivals = rivals(history);
    let standing =
        |(trial, prospect): &&(&Record, Warped)| (!trial.is_feasible(history.constraints()), Loss::new(prospect.mean));
    let &(leader, Warped { mean: best, .. }) = rivals.iter().min_by_key(standing)?;
    if needs_winner && leader.is_paused() {
        return Some(leader.number);
    }
    let worth = |&(trial, Warped { mean, stddev, .. }): &(&Record, Warped)| {
        let stddev = CAUTION * stddev;
        let gain = stddev * normal::log_shortfall((best - mean) / stddev).0.exp();
        let steps_left = budget.top - trial.step? as f64;
        (gain > LEAST_GAIN || trial.number == leader.number).then_some((trial.number, gain / steps_left))
    };
    let candidates = rivals.iter().filter(|(trial, _)| is_due && trial.is_paused());
    candidates.filter_map(worth).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number)
}

/// The trials that can still win, each with what it would win with.
fn rivals(history: &History) -> Vec<(&Record, Warped)> {
    let is_feasible = |trial: &Record| trial.is_feasible(history.constraints());
    // Some constraints, such as one on accuracy, are met only late in training. They count from where one trial has.
    let waiting = history.records().filter(|trial| matches!(trial.stage, Stage::Paused | Stage::Dropped));
    let first_met = waiting.filter(|trial| is_feasible(trial)).filter_map(|trial| trial.step).min();
    let is_too_early = |trial: &Record| first_met.is_none() || trial.step < first_met;
    let forecasts = gp::forecasts(history);
    let prospect = |trial: &Record| {
        let forecast = forecasts.get(&trial.number).filter(|_| trial.is_inside)?.warped;
        match trial.stage {
            // It trains no further, even if the top has been raised since.
            Stage::Completed if is_feasible(trial) => Some(Warped { mean: forecast.so_far, ..forecast }),
            Stage::Paused | Stage::Running if is_feasible(trial) || is_too_early(trial) => Some(forecast),
            _ => None,
        }
    };
    history.records().filter_map(|trial| Some((trial, prospect(trial)?))).collect()
}

/// In steps.
struct Budget {
    /// With those that the running trials will have spent at their next rungs.
    spent: f64,
    /// What would be spent if every rung, and the top, cost as much as the first.
    balanced: f64,
    top: f64,
    /// What a trial costs with all its executions.
    whole_trial: f64,
    total: f64,
}

impl Budget {
    fn new(spec: &StudySpec, history: &History) -> Option<Self> {
        let (top, rungs) = (history.top()?, Vec::from_iter(spec.rung_steps()));
        let steps = |trial: &Record| match (trial.stage, trial.step) {
            (Stage::Running, reached) => rungs.iter().copied().find(|rung| Some(*rung) > reached).unwrap_or(top),
            (Stage::Completed, reached) => reached.unwrap_or(top),
            (Stage::Paused | Stage::Dropped, reached) => reached.unwrap_or(0),
        };
        let executions = |trial: &Record| match trial.outcome {
            Outcome::Completed { count, .. } => count as f64,
            _ => 1.0,
        };
        Some(Self {
            spent: history.records().map(|trial| steps(trial) as f64 * executions(trial)).sum(),
            balanced: *rungs.first()? as f64 * (history.records().len() * (rungs.len() + 1)) as f64,
            top: top as f64,
            whole_trial: top as f64 * f64::from(spec.executions_per_trial),
            total: spec.scheduler?.total_steps.map_or(f64::INFINITY, f64::from),
        })
    }

    fn has_room_above_first_rung(&self) -> bool {
        self.spent <= self.balanced
    }

    /// Whether it is the last chance to take a trial to the top.
    fn is_closing(&self) -> bool {
        self.spent + self.whole_trial >= self.total
    }

    fn is_spent(&self) -> bool {
        self.spent >= self.total
    }
}
