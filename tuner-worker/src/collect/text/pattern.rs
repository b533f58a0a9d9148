//! Reading lines by the regular expressions of `train.metrics.pattern`.

use regex::{Captures, Match, Regex};
use tuner_core::spec::MetricSource;

use super::line::{Line, MOST_VALUES, Value};
use super::number;
use crate::collect::record::{Counter, Form, Wanted};

#[derive(Debug, Clone)]
pub struct Patterns(Vec<Regex>);

impl Patterns {
    pub fn compile(patterns: &[String]) -> Result<Option<Self>, String> {
        let compiled = patterns.iter().map(|pattern| MetricSource::compile(pattern)).collect::<Result<_, _>>()?;
        Ok((!patterns.is_empty()).then_some(Self(compiled)))
    }

    /// Whether a group says what the step is. Otherwise the usual counters do.
    pub fn count_steps(&self, wanted: &Wanted) -> bool {
        let names = self.0.iter().flat_map(Regex::capture_names).flatten();
        names
            .filter_map(|name| wanted.counter(name))
            .any(|counter| matches!(counter, Counter::Epoch | Counter::Step | Counter::Iteration))
    }

    /// Adds what the patterns find in `text` to `line`.
    pub fn read(&self, text: &str, wanted: &Wanted, line: &mut Line) {
        // Finding groups is far slower than finding that there are none.
        for regex in self.0.iter().filter(|regex| regex.is_match(text)) {
            for groups in regex.captures_iter(text).take(MOST_VALUES) {
                read_match(regex, &groups, text, wanted, line);
            }
        }
    }
}

/// A named group is a metric or a counter. Two without names are a name and its value, as in Katib, unless the first
/// is a number: that is the objective, as in SageMaker.
fn read_match(regex: &Regex, groups: &Captures<'_>, whole: &str, wanted: &Wanted, line: &mut Line) {
    let (mut name, mut value, mut unnamed) = (None, None, [None; 2]);
    for (group, text) in regex.capture_names().zip(groups.iter()).skip(1) {
        match (group, text.map(|text| with_exponent(whole, text))) {
            (_, None) => {}
            (Some("name"), text) => name = text,
            (Some("value"), text) => value = text,
            (Some(group), Some(text)) => add(group, text, wanted, line),
            (None, text) if unnamed[0].is_none() => unnamed[0] = text,
            (None, text) => unnamed[1] = unnamed[1].or(text),
        }
    }
    let names_objective = regex.capture_names().any(|group| group == Some(&wanted.objective));
    match (value, unnamed) {
        (Some(value), _) => add(name.unwrap_or(&wanted.objective), value, wanted, line),
        _ if names_objective => {}
        (None, [Some(name), Some(value)]) if number::whole_text(name).is_none() => add(name, value, wanted, line),
        (None, [Some(value), _]) => add(&wanted.objective, value, wanted, line),
        (None, [None, _]) => {}
    }
}

/// A group's text. `[0-9.]+` would cut `4.2e-05` short.
fn with_exponent<'a>(line: &'a str, group: Match<'a>) -> &'a str {
    let is_cut = line[group.end()..].starts_with(['e', 'E']);
    let rest = is_cut.then(|| number::literal(&line[group.start()..])).flatten().map(|(_, rest)| rest);
    line[group.start()..rest.map_or(0, |rest| line.len() - rest.len()).max(group.end())].trim()
}

fn add(name: &str, text: &str, wanted: &Wanted, line: &mut Line) {
    let is_objective = name == wanted.objective;
    let counter = wanted.counter(name);
    if counter.zip(number::count(text)).is_some_and(|(it, (number, total, _))| line.position.count(it, number, total)) {
        return;
    }
    match number::whole_text(text) {
        Some(number) => line.values.push(Value { name: name.to_owned(), number, form: Form::Named, is_objective }),
        None => line.is_unreadable |= is_objective,
    }
}
