//! What one line of text says.

use crate::collect::record::{Form, Position};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Line {
    /// Only the counters that the line itself has.
    pub position: Position,
    pub values: Vec<Value>,
    /// The objective is there with a value that is no number to us.
    pub is_unreadable: bool,
    /// It has `step=` or `epoch=`, on stdout.
    pub has_plain_counter: bool,
    /// It tells of the end of its epoch, as `Epoch 3 done` does.
    pub is_closing: bool,
    /// An excerpt, if there are values.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    /// As it was printed, also where it answers to the objective.
    pub name: String,
    pub number: f64,
    pub form: Form,
    pub is_objective: bool,
}

impl Line {
    pub fn has_objective(&self) -> bool {
        self.values.iter().any(|value| value.is_objective)
    }

    /// Takes the values of a later state of this line.
    pub fn update(&mut self, later: Self) {
        if !later.values.is_empty() {
            self.values.retain(|value| later.values.iter().all(|newer| newer.name != value.name));
            self.values.truncate(MOST_VALUES);
            self.values.extend(later.values);
            self.text = later.text;
        }
    }
}

/// How many values of a line are read besides the objective.
pub const MOST_VALUES: usize = 500;
