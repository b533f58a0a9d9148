//! The one source of each metric's name.

use std::collections::BTreeMap;

use tuner_core::limits;

use crate::collect::{Findings, Form, Place, Record};

/// Where a value came from. A greater source takes a name from a lesser one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub form: Form,
    pub place: Place,
}

impl Source {
    /// Whether it was printed for people, and so may only look like a report.
    pub fn is_incidental(self) -> bool {
        self.form != Form::Explicit && self.place.is_printed()
    }
}

/// Where a command's metric was read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Origin {
    pub metric: String,
    /// As in `stdout`, or a file's name.
    pub place: String,
    /// The first line that held it, or for the objective the scored one, unless the file is not made of lines.
    pub line: Option<String>,
}

impl Origin {
    pub(super) fn new(metric: &str, source: Source, line: &str) -> Self {
        let line = Some(line.to_owned()).filter(|line| !line.is_empty());
        Self { metric: metric.to_owned(), place: source.place.to_string(), line }
    }
}

#[derive(Debug)]
struct Owner {
    source: Source,
    line: String,
    fold: Option<u64>,
    /// `Some(None)` after a final value.
    latest: Option<Option<u64>>,
    /// A value has taken the place of another, or is of another fold.
    was_overwritten: bool,
}

/// The owners of all names but the objective.
#[derive(Debug, Default)]
pub struct Owners(BTreeMap<String, Owner>);

pub enum Admission {
    Refused,
    Admitted,
    /// The name's values so far are void.
    TakenOver,
}

impl Owners {
    pub fn admit(
        &mut self,
        name: &str,
        source: Source,
        step: Option<u64>,
        record: &Record,
        findings: &mut Findings,
    ) -> Admission {
        let fold = record.position.fold;
        let new = || Owner { source, line: record.line.clone(), fold, latest: Some(step), was_overwritten: false };
        match self.0.get_mut(name) {
            Some(owner) if owner.source > source => Admission::Refused,
            Some(owner) if owner.source < source => {
                *owner = new();
                Admission::TakenOver
            }
            Some(owner) => {
                let latest = owner.latest.replace(step);
                owner.was_overwritten |=
                    latest == Some(step) || step.is_some() && latest > Some(step) || fold != owner.fold;
                Admission::Admitted
            }
            None => match self.check(name, source) {
                Ok(()) => {
                    self.0.insert(name.to_owned(), new());
                    Admission::Admitted
                }
                Err(_) if source.is_incidental() => Admission::Refused,
                Err(problem) => {
                    findings.warn(problem);
                    Admission::Refused
                }
            },
        }
    }

    /// The objective always has a place. Output may show stray names, so it can fill only some of the others.
    fn check(&self, name: &str, source: Source) -> Result<(), String> {
        let most = match source {
            _ if source.is_incidental() => limits::METRICS_PER_REPORT / 4,
            Source { place: Place::Stdout, .. } => 3 * limits::METRICS_PER_REPORT / 4,
            _ => limits::METRICS_PER_REPORT - 1,
        };
        if self.0.len() >= most {
            return Err(format!("there are too many names of metrics, so `{name}` is dropped"));
        }
        limits::check_name(name).map_err(|problem| format!("a metric is dropped: {problem}"))
    }

    /// Forgets the names from some sources, and gives them.
    pub fn release(&mut self, is_void: impl Fn(Source) -> bool) -> Vec<String> {
        self.0.extract_if(.., |_, owner| is_void(owner.source)).map(|(name, _)| name).collect()
    }

    /// The names whose stored values are not all that was reported.
    pub fn overwritten(&self) -> Vec<String> {
        self.0.iter().filter(|(_, owner)| owner.was_overwritten).map(|(name, _)| name.clone()).collect()
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.0.iter().map(|(name, owner)| Origin::new(name, owner.source, &owner.line))
    }
}
