//! The values that parameters take.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// One point of a space: the value of each active parameter.
pub type Params = IndexMap<String, Value>;

/// Whatever a user notes on a study or a trial. The tuner only keeps it.
pub type Attributes = BTreeMap<String, serde_json::Value>;

/// The value of one parameter.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// Always finite.
    Float(f64),
    Text(String),
    Null,
    List(Vec<Value>),
    Map(IndexMap<String, Value>),
}

impl Value {
    /// The value as a number, if it is one.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The value as a whole number, if it is one: `3.0` is, `3.5` is not.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Float(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => Some(float as i64),
            _ => None,
        }
    }

    /// The value as text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value as a boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        match *self {
            Self::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// Whether it is a boolean, a number or text.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Null | Self::List(_) | Self::Map(_))
    }

    /// Turns null, a list or a map into its JSON text, for a reader that knows only scalars.
    #[doc(hidden)]
    pub fn make_scalar(&mut self) {
        if !self.is_scalar() {
            *self = Self::Text(self.to_string());
        }
    }

    /// The value as it reads with its quotes taken off or, if it has none, put on.
    pub(crate) fn requoted(&self) -> Option<Self> {
        let Self::Text(text) = self else { return Some(Self::Text(self.to_string())) };
        let text = text.trim();
        let number = || text.parse().map(Self::Int).or_else(|_| text.parse().map(Self::Float)).ok();
        match text.to_ascii_lowercase().as_str() {
            "null" | "none" => Some(Self::Null),
            _ if text.starts_with(['[', '{']) => serde_json::from_str(text).ok(),
            word => word.parse().map(Self::Bool).ok().or_else(number),
        }
    }

    /// Equality as a user means it, where `1` and `1.0` are the same.
    #[doc(hidden)]
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(_), Self::List(_)) | (Self::Map(_), Self::Map(_)) => self.normalized() == other.normalized(),
            _ => self == other || (self.as_i64().is_some() && self.as_i64() == other.as_i64()),
        }
    }

    /// The value with every whole number as an int.
    pub(crate) fn normalized(&self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(Self::normalized).collect()),
            Self::Map(entries) => Self::Map(entries.iter().map(|(key, it)| (key.clone(), it.normalized())).collect()),
            scalar => scalar.as_i64().map_or_else(|| scalar.clone(), Self::Int),
        }
    }
}

/// The derived form would word an error for each variant that it tries, which takes far longer than reading a number.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a parameter's value")
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, int: i64) -> Result<Value, E> {
        Ok(Value::Int(int))
    }

    fn visit_u64<E: de::Error>(self, int: u64) -> Result<Value, E> {
        Ok(int.try_into().map_or(Value::Float(int as f64), Value::Int))
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Value, E> {
        Ok(Value::Float(float))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Value, A::Error> {
        IndexMap::deserialize(MapAccessDeserializer::new(entries)).map(Value::Map)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Bool(flag) => flag.hash(state),
            Self::Int(int) => int.hash(state),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Self::Float(float) => (float + 0.0).to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::Null => {}
            Self::List(items) => items.hash(state),
            // Maps are equal in any order.
            Self::Map(entries) => entries.iter().collect::<BTreeMap<_, _>>().hash(state),
        }
    }
}

/// Floats print in the shortest form that reads back exactly. Null, lists and maps print as JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Text(text) => f.write_str(text),
            Self::Null | Self::List(_) | Self::Map(_) => write!(f, "{}", serde_json::json!(self)),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(int: i64) -> Self {
        Self::Int(int)
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}
