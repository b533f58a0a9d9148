//! Typed access to a study file's tree, with errors that name the key and the mend.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value as Json;
use serde_json::value::Index;

use super::SpecError;
use crate::{UnknownWord, Value, hint, limits};

pub(super) type Result<T> = std::result::Result<T, SpecError>;

/// One value of the tree, and the keys that lead to it.
#[derive(Clone)]
pub(super) struct Field<'a> {
    path: Vec<String>,
    json: &'a Json,
    /// The same value, with its numbers and booleans as they were written.
    written: &'a Json,
}

impl<'a> Field<'a> {
    pub fn root(json: &'a Json, written: &'a Json) -> Self {
        Self { path: Vec::new(), json, written }
    }

    fn child(&self, key: impl Display + Index) -> Self {
        let path = [self.path.as_slice(), &[key.to_string()]].concat();
        Self { path, json: &self.json[&key], written: &self.written[&key] }
    }

    pub fn error(&self, problem: impl Into<String>) -> SpecError {
        SpecError::new(&self.path, problem)
    }

    pub fn expected(&self, what: impl Display) -> SpecError {
        let found = match self.written {
            Json::Null => "nothing".to_owned(),
            Json::Array(_) => "a list".to_owned(),
            Json::Object(_) => "a mapping".to_owned(),
            Json::String(text) => hint::quoted(text),
            scalar => format!("`{scalar}`"),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn is_mapping(&self) -> bool {
        self.json.is_object()
    }

    pub fn is_list(&self) -> bool {
        self.json.is_array()
    }

    /// The entries of a mapping whose keys the user chooses.
    pub fn entries(&self) -> Result<impl Iterator<Item = (&'a str, Self)>> {
        let map = self.json.as_object().ok_or_else(|| self.expected("a mapping of `key: value`"))?;
        if let Some(key) = map.keys().find(|key| key.len() > limits::NAME_BYTES) {
            let problem =
                format!("a key may have {} bytes, and {} has {}", limits::NAME_BYTES, hint::quoted(key), key.len());
            return Err(self.error(problem));
        }
        Ok(map.keys().map(|key| (key.as_str(), self.child(key))))
    }

    /// Checks that this is a mapping with no keys but `known`.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        self.only_and(known, &[])
    }

    /// As [`Self::only`], with more keys that programs send, and that no error suggests.
    pub fn only_and(&self, known: &[&str], internal: &[&str]) -> Result<()> {
        match self.entries()?.find(|(key, _)| !known.contains(key) && !internal.contains(key)) {
            Some((key, field)) => Err(field.error(format!("unknown key; {}", hint::alternatives(key, "keys", known)))),
            None => Ok(()),
        }
    }

    /// The value at `key`. A key with no value counts as absent.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.json.get(key).filter(|json| !json.is_null()).map(|_| self.child(key))
    }

    /// Whether `key` is there with null or no value.
    pub fn has_null(&self, key: &str) -> bool {
        self.json.get(key).is_some_and(Json::is_null)
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// The value at `key`; if it is absent, the error shows `example` as the mend.
    pub fn required(&self, key: &str, example: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing; add, for example, `{key}: {example}`")))
    }

    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.json.as_array().ok_or_else(|| self.expected("a list, such as `[a, b]`"))?;
        (0..items.len()).map(|index| read(&self.child(index))).collect()
    }

    /// A list, or a single item written without brackets.
    pub fn one_or_more<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        if self.is_list() { self.list(read) } else { Ok(vec![read(self)?]) }
    }

    /// A value that a program wrote, so that serde's message will do.
    pub fn deserialize<T: serde::Deserialize<'a>>(&self) -> Result<T> {
        T::deserialize(self.json).map_err(|error| self.error(error.to_string()))
    }

    pub fn value(&self) -> Result<Value> {
        self.deserialize()
    }

    /// Text, even where it looks like a number: an argument `3.10` is not `3.1`.
    pub fn text(&self) -> Result<String> {
        match self.written {
            Json::String(text) => Ok(text.clone()),
            Json::Bool(_) | Json::Number(_) => self.value().map(|value| value.to_string()),
            _ => Err(self.expected("text")),
        }
    }

    pub fn name(&self) -> Result<String> {
        let name = self.text()?;
        limits::check_name(&name).map_err(|problem| self.error(problem))?;
        Ok(name)
    }

    pub fn word<T: FromStr<Err = UnknownWord>>(&self) -> Result<T> {
        self.text()?.parse().map_err(|error: UnknownWord| self.error(error.to_string()))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text().unwrap_or_default().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// A number, which may be in quotes.
    pub fn number(&self) -> Result<f64> {
        let number = self.json.as_f64().or_else(|| self.json.as_str()?.trim().parse().ok());
        number.filter(|number| number.is_finite()).ok_or_else(|| self.expected("a finite number"))
    }

    pub fn int(&self) -> Result<i64> {
        let exact = self.json.as_i64().or_else(|| self.json.as_str()?.trim().parse().ok());
        let int = exact.or_else(|| Value::Float(self.number().ok()?).as_i64());
        int.ok_or_else(|| self.expected("a whole number"))
    }

    pub fn count(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let count = self.int().ok().and_then(|int| u32::try_from(int).ok());
        count.filter(|count| range.contains(count)).ok_or_else(|| match range.into_inner() {
            (least, u32::MAX) => self.expected(format_args!("a whole number of {least} or more, below 2^32")),
            (least, most) => self.expected(format_args!("a whole number from {least} to {most}")),
        })
    }

    pub fn positive(&self) -> Result<u32> {
        self.count(1..=u32::MAX)
    }

    /// A duration such as `90s`, `1h 30m` or `01:30:00`. A bare number counts seconds.
    pub fn duration(&self) -> Result<Duration> {
        const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
        let duration = match self.number() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => self.json.as_str().and_then(|text| humantime::parse_duration(&in_units(text.trim())).ok()),
        };
        duration
            .filter(|duration| !duration.is_zero() && *duration <= CENTURY)
            .ok_or_else(|| self.expected("a duration above 0 and within a century, such as `90s`, `30m` or `2h`"))
    }
}

/// A duration in the words of `humantime`, which knows no clock's notation and takes `30M` for months.
fn in_units(text: &str) -> String {
    match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => format!("{hours}h {minutes}m {seconds}s"),
        _ => text.to_lowercase(),
    }
}
