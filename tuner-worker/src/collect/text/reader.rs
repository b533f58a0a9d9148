//! From the bytes of a log to its records.

use std::borrow::Cow;

use regex::Regex;
use tuner_core::Metrics;

use super::candidates::Candidates;
use super::headings::Headings;
use super::line::{Line, Value};
use super::pattern::Patterns;
use super::redraw::{Bar, Redraws};
use super::scanner::scan;
use super::sightings::Sightings;
use super::table::Table;
use crate::collect::record::{Form, Place, Record, Wanted, excerpt};
use crate::lines::Lines;

/// A line break, and the two ways in which a progress bar goes back to redraw its line.
const BREAKS: &[u8] = b"\n\r\x08";

/// Reads one log as it comes.
pub struct TextReader {
    lines: Lines,
    parser: Parser,
    redraws: Redraws,
    headings: Headings,
}

struct Parser {
    wanted: Wanted,
    is_stdout: bool,
    patterns: Option<Patterns>,
    /// Whether counters and names are sought in the usual forms.
    scans: bool,
    table: Table,
    /// The objective has come as a pair beside `step=` or `epoch=`. So as a pair without them it is final.
    has_plain_curve: bool,
    /// The objective as a word, in any case.
    objective: Option<Regex>,
}

impl TextReader {
    pub fn new(place: Place, wanted: Wanted, patterns: Option<Patterns>) -> Self {
        let word = format!(r"(?i)(?-u:\b{{start-half}}){}(?-u:\b{{end-half}})", regex::escape(&wanted.objective));
        let parser = Parser {
            is_stdout: place == Place::Stdout && patterns.is_none(),
            scans: !patterns.as_ref().is_some_and(|patterns| patterns.count_steps(&wanted)),
            objective: Regex::new(&word).ok(),
            table: Table::default(),
            has_plain_curve: false,
            wanted,
            patterns,
        };
        Self { lines: Lines::default(), parser, redraws: Redraws::default(), headings: Headings::default() }
    }

    /// Reads more of the log, or with `is_last` the rest of it.
    pub fn read(&mut self, bytes: &[u8], is_last: bool, sightings: &mut Sightings, mut emit: impl FnMut(Record)) {
        let Sightings { candidates, suspects } = sightings;
        let Self { lines, parser, redraws, headings } = self;
        let objective = parser.wanted.objective.clone();
        let mut emit = |line| records(line, &objective, candidates, &mut emit);
        for bytes in [bytes, if is_last { b"\n" } else { b"" }] {
            lines.cut_at(BREAKS, bytes, |state, end| {
                let text = plain(state);
                if !text.trim_ascii_start().is_empty() {
                    let mut line = parser.parse(&text);
                    suspects.note(&line, &text, parser.objective.as_ref());
                    let bar = line.position.is_counted().then(|| Bar::of(&text)).flatten();
                    if line.position.is_counted() {
                        headings.advance(&mut line.position, &mut emit);
                    }
                    redraws.draw(line, bar).into_iter().for_each(|line| headings.place(line, &mut emit));
                }
                if end == b'\n' {
                    redraws.end_line(false).for_each(|line| headings.place(line, &mut emit));
                }
            });
        }
        if is_last {
            redraws.end_line(true).for_each(|line| headings.place(line, &mut emit));
            headings.finish(&mut emit);
        }
    }
}

impl Parser {
    fn parse(&mut self, text: &str) -> Line {
        let mut line = if self.scans { scan(text, &self.wanted, self.is_stdout) } else { Line::default() };
        if let Some(patterns) = &self.patterns {
            line = Line { position: line.position, ..Line::default() };
            patterns.read(text, &self.wanted, &mut line);
        } else if line.values.is_empty() && !line.position.is_counted() {
            line = self.table.read(text, &self.wanted).unwrap_or(line);
            // The header of a table may end in a progress bar, which is no value of its last name.
            line.is_unreadable &= !text.contains('%');
        }
        if line.values.iter().any(|value| value.is_objective && value.form == Form::Explicit) {
            self.has_plain_curve |= line.has_plain_counter && self.wanted.step.is_none();
            if self.has_plain_curve && !line.has_plain_counter {
                (line.position.epoch, line.position.step) = (None, None);
            }
        }
        if !line.values.is_empty() {
            line.text = excerpt(text);
        }
        line
    }
}

/// Text without colours or other control codes.
fn plain(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if memchr::memchr(0x1b, bytes).is_none() => text.into(),
        _ => anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).collect::<String>().into(),
    }
}

/// Makes a record of each form in a line. The objective's goes last, since it ends the step.
fn records(mut line: Line, objective: &str, candidates: &mut Candidates, emit: &mut impl FnMut(Record)) {
    candidates.choose(&mut line, objective);
    let Line { position, mut values, mut text, .. } = line;
    let last = values.iter().find(|value| value.is_objective).map(|value| value.form);
    while let Some(form) =
        values.iter().map(|value| value.form).find(|form| Some(*form) != last).or(last).filter(|_| !values.is_empty())
    {
        let mut metrics = Metrics::new();
        for Value { name, number, is_objective, .. } in values.extract_if(.., |value| value.form == form) {
            if is_objective && name != objective {
                metrics.insert(objective, number);
            }
            if is_objective || name != objective {
                metrics.insert(name, number);
            }
        }
        let line = if values.is_empty() { std::mem::take(&mut text) } else { text.clone() };
        emit(Record { form, position, metrics, checkpoint: None, line });
    }
}
