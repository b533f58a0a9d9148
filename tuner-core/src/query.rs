//! Which trials to show, and in what order.

use std::cmp::Ordering;
use std::fmt;

use crate::space::Domain;
use crate::spec::{Goal, StudySpec};
use crate::{TrialState, Value, hint};

const MOST_CONDITIONS: usize = 100;
const OPERATOR_SIGNS: [char; 4] = ['<', '>', '=', '!'];

/// A filter or an order that cannot be understood.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(String);

/// A page of the trials that meet some conditions. The default is every trial, by number.
#[derive(Debug, Clone, PartialEq)]
pub struct TrialQuery {
    /// A trial may be in any of these states or, if there is none, in any at all.
    pub states: Vec<TrialState>,
    /// All must hold.
    pub conditions: Vec<Condition>,
    pub order: Order,
    pub offset: u32,
    pub limit: u32,
}

impl Default for TrialQuery {
    fn default() -> Self {
        Self { states: Vec::new(), conditions: Vec::new(), order: Order::default(), offset: 0, limit: u32::MAX }
    }
}

impl TrialQuery {
    /// Reads a filter such as `lr<0.01 optimizer=adamw` and an order such as `-score`. Either may be empty.
    pub fn parse(spec: &StudySpec, filter: &str, order: &str) -> Result<Self, QueryError> {
        Ok(Self { conditions: conditions(spec, filter)?, order: Order::parse(spec, order)?, ..Self::default() })
    }

    /// The conditions as a filter that [`Self::parse`] reads back.
    pub fn filter(&self) -> String {
        self.conditions.iter().map(Condition::to_string).collect::<Vec<_>>().join(" ")
    }

    /// The last `limit` trials that meet it, newest first.
    #[doc(hidden)]
    pub fn latest(&self, limit: u32) -> Self {
        Self { order: Order { field: Field::Number, descending: true }, offset: 0, limit, ..self.clone() }
    }

    /// Where the next page begins, after one of `count` trials that ended with the number `last`.
    pub fn bookmark(&self, count: usize, last: u32) -> u32 {
        if self.order.field == Field::Number { last } else { self.offset.saturating_add(count as u32) }
    }

    /// The query from a bookmark on. By number, no trial is skipped or repeated however the study changes.
    pub fn starting_at(mut self, bookmark: u32) -> Self {
        self.offset = bookmark;
        if self.order.field == Field::Number {
            let comparison = if self.order.descending { Comparison::Less } else { Comparison::Greater };
            // First, since SQLite seeks by only one bound on a side and tests the others row by row.
            self.conditions
                .insert(0, Condition { field: Field::Number, comparison, value: i64::from(bookmark).into() });
            self.offset = 0;
        }
        self
    }
}

/// What trials can be filtered and sorted by.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Field {
    #[default]
    Number,
    State,
    Score,
    Stddev,
    Parameter(String),
}

impl Field {
    const OWN: [&str; 4] = ["number", "state", "score", "stddev"];

    /// A parameter that shares its name with a field is `params.NAME`. The objective's name means `score`.
    fn parse(spec: &StudySpec, name: &str) -> Result<Self, QueryError> {
        let parameter = |name: &str| spec.space.get(name).map(|_| Self::Parameter(name.to_owned()));
        let alias = || match name {
            "trial" => Some(Self::Number),
            "deviation" => Some(Self::Stddev),
            _ => (name == spec.objective.metric).then_some(Self::Score),
        };
        let field = match name {
            "number" => Some(Self::Number),
            "state" => Some(Self::State),
            "score" => Some(Self::Score),
            "stddev" => Some(Self::Stddev),
            _ => name.strip_prefix("params.").and_then(parameter).or_else(|| parameter(name)).or_else(alias),
        };
        field.ok_or_else(|| {
            let known = hint::alternatives(name, "names", Self::OWN.into_iter().chain(spec.space.names()));
            QueryError(format!("trials have no `{name}`; {known}"))
        })
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_ambiguous = |name: &str| {
            Self::OWN.contains(&name) || name == "best" || name.starts_with(['-', ' ']) || name.starts_with("params.")
        };
        match self {
            Self::Number => f.write_str("number"),
            Self::State => f.write_str("state"),
            Self::Score => f.write_str("score"),
            Self::Stddev => f.write_str("stddev"),
            Self::Parameter(name) if is_ambiguous(name) => write!(f, "params.{name}"),
            Self::Parameter(name) => f.write_str(name),
        }
    }
}

/// An order of trials. Those without a value come last, and equal ones go by number.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Order {
    pub field: Field,
    pub descending: bool,
}

impl Order {
    /// Reads a field, with a `-` before it to descend, or `best`.
    pub fn parse(spec: &StudySpec, text: &str) -> Result<Self, QueryError> {
        let (name, descending) = text.strip_prefix('-').map_or((text, false), |name| (name, true));
        Ok(match name {
            "" => Self { field: Field::Number, descending },
            "best" => Self { field: Field::Score, descending: descending != (spec.objective.goal == Goal::Maximize) },
            name => Self { field: Field::parse(spec, name)?, descending },
        })
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.descending { "-" } else { "" }, self.field)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    /// The operator, which is also that of SQL.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    fn parse(sign: &str) -> Option<Self> {
        let all = [Self::Equal, Self::Unequal, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];
        all.into_iter().find(|it| it.sign() == sign).or((sign == "==").then_some(Self::Equal))
    }

    /// Whether it compares by size, which only numbers have.
    pub fn is_by_size(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }
}

/// A test of one field. A trial that has no value there fails it.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub field: Field,
    pub comparison: Comparison,
    pub value: Value,
}

impl Condition {
    fn new(spec: &StudySpec, name: &str, comparison: Comparison, text: &str) -> Result<Self, QueryError> {
        let field = Field::parse(spec, name)?;
        let domain = match &field {
            Field::Parameter(name) => spec.space.get(name).map(|parameter| &parameter.domain),
            _ => None,
        };
        let value = match domain {
            None if field == Field::State && comparison.is_by_size() => Err("states take only `=` and `!=`".to_owned()),
            None if field == Field::State => {
                text.parse::<TrialState>().map(|state| state.as_str().into()).map_err(|error| error.to_string())
            }
            Some(domain @ (Domain::Choice { .. } | Domain::Bool | Domain::Fixed { .. }))
                if !comparison.is_by_size() =>
            {
                domain.admit(&text.into()).map_err(|_| {
                    let values = domain.extremes().iter().map(Value::to_string).collect::<Vec<_>>();
                    format!("it is never `{text}`; {}", hint::alternatives(text, "values", values))
                })
            }
            _ => Value::from(text)
                .requoted()
                .filter(|value| value.as_f64().is_some_and(f64::is_finite))
                .ok_or_else(|| format!("expected a number, found `{text}`")),
        };
        let value = value.map_err(|problem| QueryError(format!("`{name}{}`: {problem}", comparison.sign())))?;
        Ok(Self { field, comparison, value })
    }

    /// Whether a trial with this value in the field meets it.
    #[doc(hidden)]
    pub fn holds_for(&self, value: &Value) -> bool {
        let order = value.as_f64().zip(self.value.as_f64()).and_then(|(own, bound)| own.partial_cmp(&bound));
        match self.comparison {
            Comparison::Equal => value.same_as(&self.value),
            Comparison::Unequal => !value.same_as(&self.value),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", quoted(&self.field.to_string()), self.comparison.sign(), quoted(&self.value.to_string()))
    }
}

/// A name or a value as one word of a filter.
#[doc(hidden)]
pub fn quoted(text: &str) -> String {
    let is_plain = !text.is_empty() && !text.contains(|it| ends_name(it) || it == '"');
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn is_separator(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

fn ends_name(character: char) -> bool {
    is_separator(character) || OPERATOR_SIGNS.contains(&character)
}

/// Reads conditions that are set apart by spaces, commas or `and`.
fn conditions(spec: &StudySpec, filter: &str) -> Result<Vec<Condition>, QueryError> {
    let (mut conditions, mut rest) = (Vec::new(), filter.trim_start_matches(is_separator));
    while !rest.is_empty() {
        let malformed = || QueryError(format!("expected a condition such as `lr<0.01` or `optimizer=sgd` at `{rest}`"));
        let (name, after) = word(rest, ends_name).ok_or_else(malformed)?;
        let after = after.trim_start();
        let (sign, after) = after.split_at(after.find(|it| !OPERATOR_SIGNS.contains(&it)).unwrap_or(after.len()));
        if sign.is_empty() && name.eq_ignore_ascii_case("and") {
            rest = after;
            continue;
        }
        let comparison = Comparison::parse(sign).ok_or_else(malformed)?;
        let (value, after) = word(after.trim_start(), is_separator).ok_or_else(malformed)?;
        if conditions.len() == MOST_CONDITIONS {
            return Err(QueryError(format!("a filter may have {MOST_CONDITIONS} conditions")));
        }
        conditions.push(Condition::new(spec, &name, comparison, &value)?);
        rest = after.trim_start_matches(is_separator);
    }
    Ok(conditions)
}

/// Splits off a word, which is bare, in JSON's quotes, or a list or map in JSON.
fn word(text: &str, ends: fn(char) -> bool) -> Option<(String, &str)> {
    if text.starts_with('"') {
        let mut words = serde_json::Deserializer::from_str(text).into_iter();
        return Some((words.next()?.ok()?, &text[words.byte_offset()..]));
    }
    let mut json = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let is_json = text.starts_with(['[', '{']) && json.next().is_some_and(|read| read.is_ok());
    let least = if is_json { json.byte_offset() } else { 0 };
    let (word, rest) = text.split_at(text[least..].find(ends).map_or(text.len(), |more| least + more));
    (!word.is_empty()).then(|| (word.to_owned(), rest))
}
