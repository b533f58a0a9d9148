//! Under `score: mean`, making a step of each fold. Its value is that of the fold's best epoch.

use tuner_core::spec::Objective;

use super::steps::Numbered;
use crate::collect::{Position, Record};

#[derive(Debug)]
pub struct Folds<'a> {
    objective: &'a Objective,
    /// Of the current fold. As long as none is known, steps stay as they are, since they may be the folds.
    number: Option<u64>,
    /// The step before the first fold's.
    start: u64,
    /// What the command calls the current fold.
    label: Option<u64>,
    /// The first and the latest step of its objective.
    steps: Option<(u64, u64)>,
    best: Option<Record>,
    /// A fold is named only after its epochs, in a line with its result. Those lines alone count, then.
    has_closing_lines: bool,
}

impl<'a> Folds<'a> {
    pub fn new(objective: &'a Objective, resumed: Option<u64>) -> Self {
        let start = resumed.unwrap_or(0);
        Self { objective, number: None, start, label: None, steps: None, best: None, has_closing_lines: false }
    }

    pub fn add(&mut self, step: Option<u64>, mut record: Record, ready: &mut Vec<Numbered>) {
        let (position, value) = (record.position, record.metrics.get(&self.objective.metric));
        let is_result = value.is_some() && position.fold.is_some() && !position.has_step();
        if is_result && self.number.is_none() && self.best.take().is_some() {
            self.has_closing_lines = true;
            ready.push(Numbered::StartOver);
        } else if self.has_closing_lines && position.has_step() {
            return;
        }
        let starts_over = value.is_some()
            && step.zip(self.steps).is_some_and(|(step, (first, last))| {
                step == first && (last > first || position.batch.is_none() && position.fold.is_none())
            });
        if position.fold.map_or(starts_over, |label| Some(label) != self.label) {
            if self.number.is_none() && self.best.is_some() {
                // What looked like steps were the epochs of a first fold.
                ready.push(Numbered::StartOver);
                self.number = Some(self.start + 1);
            }
            self.finish(ready);
            (self.number, self.label, self.steps) = (Some(self.number.unwrap_or(self.start) + 1), position.fold, None);
        }
        if let Some((step, value)) = step.zip(value) {
            self.steps = Some((self.steps.map_or(step, |(first, _)| first), step));
            let best = self.best.as_ref().and_then(|best| best.metrics.get(&self.objective.metric));
            if best.is_none_or(|best| self.objective.best_point([(0, best), (1, value)]) == Some((1, value))) {
                self.best = Some(Record { checkpoint: None, ..record.clone() });
            }
            if self.number.is_some() {
                record.metrics = Default::default();
            }
        }
        ready.push(match self.number.filter(|_| position.is_counted()) {
            Some(number) => Numbered::Record(Some(number), Record { position: Position::at(number), ..record }),
            None => Numbered::Record(step, record),
        });
    }

    /// Ends the current fold.
    pub fn finish(&mut self, ready: &mut Vec<Numbered>) {
        if let Some((number, best)) = self.number.zip(self.best.take()) {
            ready.push(Numbered::Record(Some(number), Record { position: Position::at(number), ..best }));
        }
    }

    /// Whether there were several, so that a value without a step may be that of one fold alone.
    pub fn are_several(&self) -> bool {
        self.number > Some(self.start + 1)
    }
}
