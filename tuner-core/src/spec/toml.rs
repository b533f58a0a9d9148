//! A study file in TOML.

use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use super::{SpecError, syntax_hints};

pub(super) fn parse(text: &str) -> Result<Json, SpecError> {
    let root = DeTable::parse(text).map_err(|error| {
        let line = error.span().map(|span| line_at(text, span.start));
        let hint = line.and_then(|line| syntax_hints::in_line(text.lines().nth(line as usize - 1)?));
        SpecError::syntax(line, hint.map_or(format!("this is not valid TOML: {}", error.message()), str::to_owned))
    })?;
    Ok(to_json(&DeValue::Table(root.into_inner())))
}

/// What JSON has no number for becomes text, which no numeric key accepts.
fn to_json(value: &DeValue<'_>) -> Json {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(number) if number.is_finite() => number.into(),
            _ => float.as_str().into(),
        },
        DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix()).map_or(int.as_str().into(), Json::from),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Table(table) => table.iter().map(|(key, item)| (key.to_string(), to_json(item.get_ref()))).collect(),
    }
}

/// The line of the value at `path` or, where that is missing, of the nearest one above it.
pub(super) fn line_of(text: &str, path: &[String]) -> Option<u64> {
    let mut value = &DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let found = path.iter().map_while(|key| {
        let child = value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?))?;
        value = child.get_ref();
        Some(child)
    });
    found.last().map(|child| line_at(text, child.span().start))
}

fn line_at(text: &str, offset: usize) -> u64 {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u64 + 1
}
