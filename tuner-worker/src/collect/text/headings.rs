//! Counters that hold for the lines below them, as Keras's `Epoch 3/10` does.
//!
//! What is printed after the last epoch is under a heading too, and yet final. So a value joins its heading only if
//! its name has a curve under earlier headings, or another heading follows.

use std::collections::BTreeMap;

use super::line::{Line, Value};
use crate::collect::record::Position;

const MOST_NAMES: usize = 2000;
const MOST_WAITING: usize = 1000;

/// What earlier lines have shown of a name.
#[derive(Debug, Clone, Copy)]
enum Habit {
    /// Its curve is in lines with their own counters, so without them it is final.
    OwnCounters,
    UnderHeadings {
        last: Position,
        has_curve: bool,
    },
}

#[derive(Debug, Default)]
pub struct Headings {
    current: Position,
    habits: BTreeMap<String, Habit>,
    /// Lines that belong to their heading if another follows.
    waiting: Vec<Line>,
}

impl Headings {
    /// Takes a line's counters as soon as they are drawn, and completes them from the outer ones.
    pub fn advance(&mut self, own: &mut Position, emit: &mut impl FnMut(Line)) {
        let before = self.current;
        own.fold = own.fold.or(before.fold);
        if own.step.is_some() && own.epoch.is_none() && own.fold == before.fold {
            (own.epoch, own.epochs) = (before.epoch, before.epochs);
        }
        let is_same_epoch = (own.fold, own.epoch) == (before.fold, before.epoch);
        self.current = Position { epochs: own.epochs.or(before.epochs), batch: None, rank: None, ..*own };
        if !is_same_epoch || own.step.is_some_and(|step| Some(step) != before.step) {
            for line in std::mem::take(&mut self.waiting) {
                line.values.iter().for_each(|value| self.note_curve(&value.name));
                emit(line);
            }
        }
    }

    /// Gives a finished line its position, now or later.
    pub fn place(&mut self, mut line: Line, emit: &mut impl FnMut(Line)) {
        if line.values.is_empty() {
            return;
        }
        if line.position.is_counted() {
            line.values.iter().for_each(|value| self.set_habit(&value.name, Habit::OwnCounters));
        }
        if line.position.is_counted() || !self.current.is_counted() {
            return emit(line);
        }
        let Position { batch, rank, .. } = line.position;
        let position = Position { batch, rank, is_by_epoch: true, ..self.current };
        let like = |position, line: &Line| Line { position, text: line.text.clone(), ..Line::default() };
        let (mut now, mut later) = (Vec::new(), Vec::new());
        for value in std::mem::take(&mut line.values) {
            match self.joins(&value, position) {
                Some(true) => now.push(value),
                Some(false) => later.push(value),
                None => line.values.push(value),
            }
        }
        if !later.is_empty() {
            self.waiting.push(Line { values: later, ..like(position, &line) });
        }
        if !line.values.is_empty() {
            emit(Line { values: std::mem::take(&mut line.values), ..like(line.position, &line) });
        }
        emit(Line { position, values: now, ..line });
        if self.waiting.iter().map(|line| line.values.len()).sum::<usize>() > MOST_WAITING {
            self.finish(emit);
        }
    }

    /// Whether a value joins its heading at once, or `None` if it never does.
    fn joins(&mut self, value: &Value, position: Position) -> Option<bool> {
        let (is_ahead, has_curve) = match self.habits.get(&value.name) {
            Some(Habit::OwnCounters) => return None,
            Some(Habit::UnderHeadings { last, has_curve }) => {
                let is_further = (position.order(), position.batch) > (last.order(), last.batch);
                (is_further || position.rank != last.rank, *has_curve)
            }
            None => (true, false),
        };
        let has_curve = has_curve || position.batch.is_some();
        if is_ahead {
            self.set_habit(&value.name, Habit::UnderHeadings { last: position, has_curve });
        }
        Some(is_ahead && has_curve)
    }

    fn note_curve(&mut self, name: &str) {
        if let Some(Habit::UnderHeadings { has_curve, .. }) = self.habits.get_mut(name) {
            *has_curve = true;
        }
    }

    fn set_habit(&mut self, name: &str, habit: Habit) {
        if let Some(known) = self.habits.get_mut(name) {
            *known = habit;
        } else if self.habits.len() < MOST_NAMES {
            self.habits.insert(name.to_owned(), habit);
        }
    }

    /// No heading follows, so what waits is final. A further progress bar is not: that is Keras's `evaluate`, whose
    /// `loss` is not the one that the epochs had. As the objective it is a second value of the last epoch.
    pub fn finish(&mut self, emit: &mut impl FnMut(Line)) {
        self.current = Position::default();
        for mut line in self.waiting.drain(..) {
            match line.position.batch.take() {
                Some(_) => line.values.retain(|value| value.is_objective),
                None => line.position = Position { rank: line.position.rank, ..Position::default() },
            }
            emit(line);
        }
    }
}
