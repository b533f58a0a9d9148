//! What all the logs of an attempt have shown of the objective, besides its values.

use regex::Regex;

use super::candidates::Candidates;
use super::line::Line;
use crate::collect::record::excerpt;

#[derive(Debug, Default)]
pub struct Sightings {
    pub candidates: Candidates,
    pub suspects: Suspects,
}

/// The lines that a warning may have to quote.
#[derive(Debug, Default)]
pub struct Suspects {
    /// The first in which the objective's value could not be read.
    pub unreadable: Option<String>,
    /// The latest that has its name, as long as no value was read.
    pub mention: Option<String>,
    /// The first with a counter, if it ends an epoch whose objective came before it.
    pub late_counter: Option<String>,
    has_value: bool,
    has_counter: bool,
}

impl Suspects {
    /// `line` is what was read from `text`, and `objective` finds that name.
    pub(super) fn note(&mut self, line: &Line, text: &str, objective: Option<&Regex>) {
        if line.is_closing && self.has_value && !self.has_counter && !line.has_objective() {
            self.late_counter = Some(excerpt(text));
        }
        self.has_counter |= line.position.has_step();
        self.has_value |= line.has_objective();
        if line.is_unreadable {
            self.unreadable.get_or_insert_with(|| excerpt(text));
        } else if !self.has_value && objective.is_some_and(|name| name.is_match(text)) {
            self.mention = Some(excerpt(text));
        }
    }
}
