//! The objective's values by step from one source, and what to make of a step that comes again.

use std::collections::VecDeque;

use tuner_core::hint::number;
use tuner_core::spec::{Objective, ScoredStep};

use super::owners::Source;
use crate::collect::{Doubt, Form, Position};

const RECENT_STEPS: usize = 1000;

#[derive(Debug)]
pub struct Curve<'a> {
    objective: &'a Objective,
    pub source: Source,
    /// That of the scored step.
    pub line: String,
    first_step: u64,
    /// In order of their steps.
    recent: VecDeque<(u64, f64)>,
    best: Option<(u64, f64)>,
    latest: (Option<u64>, Position),
    repeat: Option<Repeat>,
}

/// The first step that had a second value.
#[derive(Debug)]
struct Repeat {
    step: u64,
    value: f64,
    /// Later steps had been reported by then.
    went_back: bool,
    is_only_one: bool,
}

impl<'a> Curve<'a> {
    pub fn new(objective: &'a Objective, source: Source, first_step: u64, line: String) -> Self {
        let (recent, latest) = (VecDeque::new(), Default::default());
        Self { objective, source, line, first_step, recent, best: None, latest, repeat: None }
    }

    pub fn at(&self, step: u64) -> Option<f64> {
        self.index_of(step).ok().map(|index| self.recent[index].1)
    }

    pub fn ends_with(&self, value: f64) -> bool {
        self.recent.back().is_some_and(|(_, last)| is_same(*last, value))
    }

    /// Whether a value is among the recent ones, or between them.
    pub fn spans(&self, value: f64) -> bool {
        let any = |is_so: fn(&f64, &f64) -> bool| {
            self.recent.iter().any(|(_, own)| is_so(own, &value) || is_same(*own, value))
        };
        any(f64::lt) && any(f64::gt)
    }

    pub fn is_one_point(&self) -> bool {
        self.recent.len() == 1
    }

    fn index_of(&self, step: u64) -> Result<usize, usize> {
        match self.recent.back() {
            Some((last, _)) if *last < step => Err(self.recent.len()),
            _ => self.recent.binary_search_by_key(&step, |(step, _)| *step),
        }
    }

    /// Takes a value, and says whether it is now the step's.
    pub fn add(&mut self, step: u64, position: Position, value: f64) -> bool {
        let before = std::mem::replace(&mut self.latest, (Some(step), position));
        let index = self.index_of(step);
        let is_kept = match index {
            Ok(index) => self.replaces(index, before, value),
            // It may be among those that are forgotten.
            Err(0) if self.recent.len() == RECENT_STEPS => self.note_repeat(step, value),
            Err(_) => true,
        };
        if is_kept {
            match index {
                Ok(index) => self.recent[index].1 = value,
                Err(index) => self.recent.insert(index, (step, value)),
            }
            if self.recent.len() > RECENT_STEPS {
                self.recent.pop_front();
            }
            self.best = self.objective.best_point(self.best.into_iter().chain([(step, value)]));
        }
        is_kept
    }

    fn replaces(&mut self, index: usize, (step_before, before): (Option<u64>, Position), value: f64) -> bool {
        let ((step, known), now) = (self.recent[index], self.latest.1);
        let is_latest = step_before == Some(step);
        if is_latest && now.order() > before.order() && now.epoch == before.epoch {
            // It was measured several times within the epoch.
            let best = self.objective.best_point([(0, known), (1, value)]);
            self.objective.score == ScoredStep::Last || best.is_none_or(|(which, _)| which == 1)
        } else if is_latest && now.batch > before.batch {
            true
        } else if is_same(known, value) {
            self.source.form == Form::Explicit
        } else {
            self.note_repeat(step, value)
        }
    }

    /// A value that was written for a tuner replaces the earlier one. Another does not.
    fn note_repeat(&mut self, step: u64, value: f64) -> bool {
        // Libraries tell of their best step again at the end.
        if !self.best.is_some_and(|(_, best)| is_same(best, value)) {
            let went_back = self.recent.back().is_some_and(|(last, _)| step < *last);
            let repeat = self.repeat.get_or_insert(Repeat { step, value, went_back, is_only_one: true });
            repeat.is_only_one &= repeat.step == step;
        }
        self.source.form == Form::Explicit
    }

    pub fn doubt(&self) -> Option<Doubt> {
        let (Repeat { step, value, went_back, is_only_one }, name) = (self.repeat.as_ref()?, &self.objective.metric);
        let (what, mend) = if *went_back && *step == self.first_step && !is_only_one {
            let mend = "If these are folds, set `objective.score: mean`. If they are phases of one training, set \
                        `train.metrics: {step: report}`";
            (format!("the steps of `{name}` start over at {step}"), mend)
        } else {
            let mend = "If several processes report it, print it from one, or with `rank=N` for their mean. If it has \
                        two meanings, name the right line in `train.metrics.pattern`";
            (
                format!("`{name}` is reported more than once for a step, as with {} for step {step}", number(*value)),
                mend,
            )
        };
        Some(match self.source.form {
            Form::Explicit => Doubt::Warning(format!("{what}, and later values replace earlier ones. {mend}")),
            _ if *is_only_one && !self.is_one_point() => {
                Doubt::Warning(format!("{what}, and the first value is kept. {mend}"))
            }
            _ => Doubt::Unclear(format!("{what}. {mend}")),
        })
    }
}

/// Whether two values are one, of which one may be printed with fewer decimals.
pub fn is_same(a: f64, b: f64) -> bool {
    let rounds_to = |exact: f64, short: f64| {
        (2..9)
            .map(|decimals| 10_f64.powi(decimals))
            .any(|scale| short != 0.0 && (exact * scale).round() / scale == short)
    };
    a == b || (a.is_nan() && b.is_nan()) || rounds_to(a, b) || rounds_to(b, a)
}
