//! A YAML value with the place of each child. serde-saphyr has no value type of its own, and `serde_json`'s knows
//! no lines, forgets that 3.1 was written `3.10`, and refuses a whole number of 20 digits.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::Value as Json;
use serde_saphyr::Spanned;

pub(super) enum Yaml {
    Scalar(Json),
    List(Vec<Spanned<Yaml>>),
    Map(Vec<(Spanned<String>, Spanned<Yaml>)>),
}

impl Yaml {
    /// The values. Given the `source`, a number or a boolean becomes the text that spells it there.
    pub fn to_json(&self, source: Option<&str>) -> Json {
        let json = |child: &Spanned<Self>| {
            let span = child.defined.span();
            match (&child.value, source, span.byte_offset(), span.byte_len()) {
                (Self::Scalar(Json::Number(_) | Json::Bool(_)), Some(source), Some(start), Some(bytes)) => {
                    source.get(start as usize..(start + bytes) as usize).into()
                }
                (value, ..) => value.to_json(source),
            }
        };
        match self {
            Self::Scalar(scalar) => scalar.clone(),
            Self::List(items) => items.iter().map(json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, child)| (key.value.clone(), json(child))).collect(),
        }
    }

    /// The line of the value at `path` or, where that is missing, of the nearest one above it.
    pub fn line_of(&self, path: &[String]) -> Option<u64> {
        let (key, rest) = path.split_first()?;
        let (place, child) = match self {
            Self::Scalar(_) => None,
            Self::List(items) => items.get(key.parse::<usize>().ok()?).map(|item| (item.referenced, item)),
            Self::Map(entries) => entries.iter().find(|(it, _)| it.value == *key).map(|it| (it.0.referenced, &it.1)),
        }?;
        child.value.line_of(rest).or(Some(place.line()))
    }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

/// Defines the methods that take a scalar, each with the way from it to JSON.
macro_rules! scalars {
    ($($method:ident($value:ident: $type:ty) => $json:expr,)*) => {
        $(fn $method<E>(self, $value: $type) -> Result<Yaml, E> {
            Ok(Yaml::Scalar($json.into()))
        })*
    };
}

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, text, boolean, list or mapping")
    }

    scalars! {
        visit_bool(flag: bool) => flag,
        visit_i64(int: i64) => int,
        visit_u64(int: u64) => int,
        visit_i128(int: i128) => int.to_string(),
        visit_u128(int: u128) => int.to_string(),
        visit_f64(float: f64) => float,
        visit_str(text: &str) => text,
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Json::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Yaml, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Yaml::Map)
    }
}
