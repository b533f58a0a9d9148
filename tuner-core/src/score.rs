//! From metrics to an execution's score, and from those to a trial's.

use crate::spec::{Objective, ScoredStep};
use crate::{Failure, FailureKind, Metrics, limits};

/// What an execution's metrics say about the objective.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    /// `step` is absent when the objective was only among the final metrics.
    Scored { score: f64, step: Option<u64> },
    /// The value that would be the score is not finite.
    Diverged,
    /// The objective was never reported.
    Missing,
}

impl Objective {
    /// The earliest of some `(step, value)` points, in step order, that has the best finite value.
    pub fn best_point(&self, points: impl IntoIterator<Item = (u64, f64)>) -> Option<(u64, f64)> {
        let finite = points.into_iter().filter(|(_, value)| value.is_finite());
        finite.reduce(|best, next| if self.goal.loss(next.1) < self.goal.loss(best.1) { next } else { best })
    }

    /// The point of a curve that gives its score. Where no value is finite, that is the last. A mean belongs to the
    /// last step, and is not finite unless every value is.
    pub fn scored_point(&self, curve: &[(u64, f64)]) -> Option<(u64, f64)> {
        let last = *curve.last()?;
        Some(match self.score {
            ScoredStep::Best => self.best_point(curve.iter().copied()).unwrap_or(last),
            ScoredStep::Last => last,
            ScoredStep::Mean => {
                let values: Vec<f64> = curve.iter().map(|(_, value)| *value).collect();
                let not_finite = values.iter().copied().find(|value| !value.is_finite());
                (last.0, not_finite.or_else(|| Some(Score::of(&values)?.mean))?)
            }
        })
    }

    /// Why a curve of this length has no score, if that is so: thinning would have changed its mean.
    pub fn too_long(&self, steps: usize) -> Option<String> {
        (self.score == ScoredStep::Mean && steps > limits::STORED_STEPS).then(|| {
            format!(
                "`score: mean` averages up to {} steps, and `{}` has more; report it once for each fold",
                limits::STORED_STEPS,
                self.metric
            )
        })
    }

    pub(crate) fn divergence(&self) -> Failure {
        let message = format!("diverged: the objective `{}` is not a finite number", self.metric);
        Failure::new(FailureKind::Diverged, message)
    }

    /// Scores an execution from the objective's `(step, value)` curve, in step order, and its final metrics.
    pub fn judge(&self, curve: &[(u64, f64)], finals: &Metrics) -> Verdict {
        let point = self.scored_point(curve);
        match finals.get(&self.metric).or(point.map(|(_, value)| value)) {
            Some(score) if score.is_finite() => Verdict::Scored { score, step: point.map(|(step, _)| step) },
            Some(_) => Verdict::Diverged,
            None => Verdict::Missing,
        }
    }
}

/// A trial's score over its executions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    pub mean: f64,
    /// The sample standard deviation, which one execution does not have.
    pub stddev: Option<f64>,
}

impl Score {
    /// Summarises finite scores, if there are any.
    pub fn of(scores: &[f64]) -> Option<Self> {
        let count = scores.len() as f64;
        let largest = scores.iter().map(|score| score.abs()).reduce(f64::max)?;
        // Scaling by a power of two is exact, and keeps the sums of huge scores finite.
        let scale = if largest > 1e150 { 2_f64.powi(600) } else { 1.0 };
        let scaled = || scores.iter().map(|score| score / scale);
        let (least, most) = (scaled().fold(f64::MAX, f64::min), scaled().fold(f64::MIN, f64::max));
        let mean = (scaled().sum::<f64>() / count).clamp(least, most);
        let squares: f64 = scaled().map(|score| (score - mean).powi(2)).sum();
        let stddev = (count > 1.0).then(|| ((squares / (count - 1.0)).sqrt() * scale).min(f64::MAX));
        Some(Self { mean: mean * scale, stddev })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Goal;

    fn judge(score: ScoredStep, values: &[f64], finals: &[(&str, f64)]) -> Verdict {
        let objective = Objective { metric: "loss".into(), goal: Goal::Minimize, score };
        let curve: Vec<_> = (1..).zip(values.iter().copied()).collect();
        objective.judge(&curve, &finals.iter().copied().collect())
    }

    #[test]
    fn the_earliest_best_finite_step_is_scored() {
        let values = [0.9, f64::NEG_INFINITY, 0.2, 0.2, f64::NAN];
        assert_eq!(judge(ScoredStep::Best, &values, &[]), Verdict::Scored { score: 0.2, step: Some(3) });
    }

    #[test]
    fn last_takes_the_last_step_whatever_it_holds() {
        assert_eq!(judge(ScoredStep::Last, &[0.1, 0.5], &[]), Verdict::Scored { score: 0.5, step: Some(2) });
        assert_eq!(judge(ScoredStep::Last, &[0.1, f64::NAN], &[]), Verdict::Diverged);
    }

    #[test]
    fn a_mean_takes_every_step_and_belongs_to_the_last() {
        assert_eq!(judge(ScoredStep::Mean, &[1.0, 6.0, 2.0], &[]), Verdict::Scored { score: 3.0, step: Some(3) });
        assert_eq!(judge(ScoredStep::Mean, &[1.0, f64::NAN, 2.0], &[]), Verdict::Diverged);
        assert_eq!(judge(ScoredStep::Mean, &[1.0], &[("loss", 0.7)]), Verdict::Scored { score: 0.7, step: Some(1) });
    }

    #[test]
    fn a_final_objective_wins_over_the_curve() {
        assert_eq!(judge(ScoredStep::Best, &[0.1], &[("loss", 0.7)]), Verdict::Scored { score: 0.7, step: Some(1) });
    }

    #[test]
    fn never_finite_differs_from_never_reported() {
        assert_eq!(judge(ScoredStep::Best, &[f64::NAN, f64::INFINITY], &[]), Verdict::Diverged);
        assert_eq!(judge(ScoredStep::Best, &[], &[("accuracy", 1.0)]), Verdict::Missing);
    }

    #[test]
    fn equal_and_huge_scores_are_summarised_exactly() {
        assert_eq!(Score::of(&[0.1; 3]), Some(Score { mean: 0.1, stddev: Some(0.0) }));
        assert_eq!(Score::of(&[f64::MAX; 3]), Some(Score { mean: f64::MAX, stddev: Some(0.0) }));
        assert_eq!(Score::of(&[4.0]), Some(Score { mean: 4.0, stddev: None }));
    }
}
