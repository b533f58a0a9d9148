//! A config's tree, which remembers what was read so that all the rest can be named.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;

use serde_json::Value as Json;
use serde_json::value::Index;
use tuner_core::spec::{Document, SpecError};
use tuner_core::{Value, hint};

pub type Result<T> = std::result::Result<T, SpecError>;

pub struct Config<'a> {
    document: &'a Document,
    read: RefCell<HashSet<Vec<String>>>,
    /// Parts that were taken whole, or have a note of their own.
    left: RefCell<HashSet<Vec<String>>>,
    notes: RefCell<Vec<String>>,
}

impl<'a> Config<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, read: RefCell::default(), left: RefCell::default(), notes: RefCell::default() }
    }

    pub fn root(&self) -> Node<'_> {
        Node { config: self, path: Vec::new(), json: self.document.written(), typed: self.document.values() }
    }

    /// The notes so far, and one for each key that was never asked for.
    pub fn notes(&self) -> Vec<String> {
        self.root().leave_unread();
        self.notes.take()
    }
}

/// One value of the tree, and the keys that lead to it.
#[derive(Clone)]
pub struct Node<'a> {
    config: &'a Config<'a>,
    path: Vec<String>,
    /// With numbers and booleans as the text that spells them.
    json: &'a Json,
    typed: &'a Json,
}

impl<'a> Node<'a> {
    fn child(&self, key: impl Display + Index) -> Self {
        let path = [self.path.as_slice(), &[key.to_string()]].concat();
        Self { config: self.config, path, json: &self.json[&key], typed: &self.typed[&key] }
    }

    /// The keys that have a value.
    fn keys(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.json.as_object().into_iter().flatten().filter(|(_, json)| !json.is_null()).map(|(key, _)| key)
    }

    fn read(&self, key: &str) -> Self {
        let child = self.child(key);
        self.config.read.borrow_mut().insert(child.path.clone());
        child
    }

    /// The entries of a mapping whose keys the user chooses.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        self.json.as_object().ok_or_else(|| self.expected("a mapping"))?;
        Ok(self.keys().map(|key| (key.as_str(), self.read(key))).collect())
    }

    /// The values of a mapping or a list, which do not count as read.
    pub fn children(&self) -> Vec<Self> {
        self.items().unwrap_or_else(|_| self.keys().map(|key| self.child(key)).collect())
    }

    /// The value at `key`, which the config may spell in camelCase or in snake_case.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.keys().find(|spelt| spelt.replace('_', "").eq_ignore_ascii_case(key)).map(|key| self.read(key))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub fn required(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| match self.json {
            Json::Object(_) => self.error(format!("`{key}` is missing")),
            _ => self.expected(format_args!("a mapping with `{key}`")),
        })
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let items = self.json.as_array().ok_or_else(|| self.expected("a list"))?;
        Ok((0..items.len()).map(|index| self.child(index)).collect())
    }

    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    /// The value in the type that it is written in. All of it counts as carried over.
    pub fn value(&self) -> &'a Json {
        self.config.left.borrow_mut().insert(self.path.clone());
        self.typed
    }

    /// The value, for a look that carries nothing over.
    pub fn peek(&self) -> &'a Json {
        self.typed
    }

    pub fn text(&self) -> Result<String> {
        match self.json {
            Json::String(text) => Ok(text.clone()),
            Json::Number(_) | Json::Bool(_) => Ok(self.json.to_string()),
            _ => Err(self.expected("text")),
        }
    }

    /// A list of text that a script will be given.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.list(Self::text)
    }

    /// A number, which may be in quotes. A whole one has no point, so that a script can read it as an int.
    pub fn number(&self) -> Result<Json> {
        let number = self.float()?;
        Ok(Value::Float(number).as_i64().map_or(number.into(), Json::from))
    }

    pub fn float(&self) -> Result<f64> {
        let number = self.text().ok().and_then(|text| text.trim().replace('_', "").parse::<f64>().ok());
        number.filter(|number| number.is_finite()).ok_or_else(|| self.expected("a finite number"))
    }

    pub fn count(&self) -> Result<u64> {
        self.number()
            .ok()
            .and_then(|number| number.as_u64())
            .ok_or_else(|| self.expected("a whole number of 0 or more"))
    }

    /// Whether this is anything but a switch that is off.
    pub fn is_on(&self) -> bool {
        !self.text().is_ok_and(|text| ["false", "no", "off"].contains(&text.to_ascii_lowercase().as_str()))
    }

    /// What one of `words` means. Each has its spellings: a name, and perhaps the number that stands for it.
    pub fn word<T: Copy>(&self, words: &[(&[&str], T)]) -> Result<T> {
        let text = self.text()?;
        let is_spelt = |spellings: &[&str]| spellings.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
        let names = || hint::list(words.iter().filter_map(|(spellings, _)| spellings.first()));
        let found = words.iter().find(|(spellings, _)| is_spelt(spellings));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| self.expected(format_args!("one of {}", names())))
    }

    pub fn error(&self, problem: impl Into<String>) -> SpecError {
        SpecError::new(&self.path, problem)
    }

    pub fn expected(&self, what: impl Display) -> SpecError {
        let found = match self.json {
            Json::Null => "nothing".to_owned(),
            Json::Array(_) => "a list".to_owned(),
            Json::Object(_) => "a mapping".to_owned(),
            _ => hint::quoted(&self.text().unwrap_or_default()),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Says something about this key, in words that follow its name.
    pub fn note(&self, words: impl Display) {
        self.remark(format!("`{}` {words}", self.path.join(".")));
    }

    /// Says something about the config as a whole.
    pub fn remark(&self, words: impl Into<String>) {
        self.config.notes.borrow_mut().push(words.into());
    }

    /// Names this key as not carried over, with all that is in it.
    pub fn leave(&self, advice: &str) {
        self.config.left.borrow_mut().insert(self.path.clone());
        self.note(format_args!("is not carried over: {advice}"));
    }

    fn leave_unread(&self) {
        if self.config.left.borrow().contains(&self.path) {
            return;
        }
        self.items().iter().flatten().for_each(Self::leave_unread);
        for child in self.keys().map(|key| self.child(key)) {
            if self.config.read.borrow().contains(&child.path) {
                child.leave_unread();
            } else {
                child.note("is not carried over");
            }
        }
    }
}
