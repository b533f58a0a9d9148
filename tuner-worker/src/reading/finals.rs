//! The objective's values that have no step.

use tuner_core::spec::{Objective, ScoredStep};

use super::curve::{Curve, is_same};
use super::owners::Source;
use crate::collect::{Doubt, Form};

#[derive(Debug)]
pub struct FinalObjective {
    pub source: Source,
    pub line: String,
    /// It came before the curve's first point.
    is_early: bool,
    last: f64,
    sum: f64,
    count: u32,
    differs: bool,
}

impl FinalObjective {
    pub fn new(source: Source, value: f64, line: String, is_early: bool) -> Self {
        Self { source, line, is_early, last: value, sum: value, count: 1, differs: false }
    }

    pub fn add(&mut self, value: f64, line: &str) {
        line.clone_into(&mut self.line);
        self.differs |= !is_same(self.last, value);
        (self.last, self.sum, self.count) = (value, self.sum + value, self.count.saturating_add(1));
    }

    /// Whether a later point of a curve shows that it was not final, but a sanity check or an echoed setting. The
    /// order is known only within one place.
    pub fn is_voided_by(&self, point: Source) -> bool {
        point == self.source || (self.is_early && point.place == self.source.place)
    }

    pub fn value(&self, objective: &Objective) -> f64 {
        if objective.score == ScoredStep::Mean && self.differs { self.sum / f64::from(self.count) } else { self.last }
    }

    pub fn doubt(&self, objective: &Objective) -> Option<Doubt> {
        if !self.differs || objective.score != ScoredStep::Best {
            return None;
        }
        let what = format!("`{}` is reported {} times without a step", objective.metric, self.count);
        let mend = "If these are epochs, set `train.metrics: {step: report}`. If they are folds, set \
                    `objective.score: mean`, and if only the last value counts, `objective.score: last`";
        Some(match self.source.form {
            Form::Explicit => Doubt::Warning(format!("{what}, and only the last value is scored. {mend}")),
            _ => Doubt::Unclear(format!("{what}. {mend}")),
        })
    }

    /// Stdout and stderr have no order between them, so a value far from the other's curve may be a sanity check.
    pub fn doubt_beside(&self, curve: &Curve<'_>, objective: &Objective) -> Option<Doubt> {
        let (own, other) = (self.source.place, curve.source.place);
        let is_apart = own != other && own.is_printed() && other.is_printed() && !curve.spans(self.last);
        let text = format!(
            "`{}` has a curve on {other}, and a value outside of it on {own}, which wins over the curve: `{}`. If that \
             is no final result, name the curve's line in `train.metrics.pattern`",
            objective.metric, self.line
        );
        is_apart.then(|| Doubt::about(self.source.form, text))
    }
}
