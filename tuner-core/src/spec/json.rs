//! JSON without repeated keys, of which `serde_json` would silently keep the last.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};

/// The tree of `text`, if that is sound JSON.
pub(super) fn parse(text: &str) -> Option<serde_json::Value> {
    serde_json::from_str::<NoRepeats>(text).and_then(|_| serde_json::from_str(text)).ok()
}

/// The line of a comment, if that is the first thing that keeps `text` from being JSON.
pub(super) fn comment_line(text: &str) -> Option<u64> {
    let error = serde_json::from_str::<de::IgnoredAny>(text).err()?;
    let rest = text.lines().nth(error.line().checked_sub(1)?)?.get(error.column().checked_sub(1)?..)?;
    (rest.starts_with("//") || rest.starts_with("/*")).then_some(error.line() as u64)
}

/// Any value in which no mapping has a key twice.
struct NoRepeats;

impl<'de> Deserialize<'de> for NoRepeats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> de::Visitor<'de> for NoRepeats {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self) = items.next_element()? {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, Self)) = entries.next_entry::<String, _>()? {
            if !keys.insert(key) {
                return Err(de::Error::custom("duplicate key"));
            }
        }
        Ok(self)
    }
}
