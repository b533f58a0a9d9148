//! From the `space` of a study file to a checked [`Space`].

use super::field::{Field, Result};
use crate::space::{Domain, Parameter, Space};
use crate::word::words;
use crate::{Value, hint};

const RANGE: &[&str] = &["min", "max", "step", "log"];
const KEYS: &[&str] = &["type", "min", "max", "step", "log", "values", "value", "when", "default"];

pub(super) fn space(field: &Field<'_>) -> Result<Space> {
    if field.get("type").is_some_and(|kind| kind.word::<Kind>().is_ok())
        && let Some((_, bare)) = field.entries()?.find(|(name, _)| field.has_null(name))
    {
        return Err(bare.error("this parameter has no value; indent its `type` and the other keys below it"));
    }
    let parameters = field.entries()?.map(|(name, field)| Ok((name.to_owned(), parameter(name, &field)?)));
    Space::new(parameters.collect::<Result<_>>()?)
}

words! {
    pub enum Kind {
        Float = "float",
        Int = "int" | "integer",
        Choice = "choice" | "categorical",
        Bool = "bool" | "boolean",
        Fixed = "fixed",
    }
}

fn parameter(name: &str, field: &Field<'_>) -> Result<Parameter> {
    if !field.is_mapping() {
        let domain = match field.value()? {
            Value::List(values) => Domain::choice(values),
            value => Domain::Fixed { value },
        };
        return Ok(Parameter { domain, when: [].into(), default: None });
    }
    if let Some(inner) = nested_name(field)? {
        let mend = format!("give each parameter a dotted name, such as `{name}.{inner}`");
        return Err(field.error(format!("a space is not nested; {mend}, or make this map a choice: `[{{...}}]`")));
    }
    let when = |field: &Field<'_>| {
        field.entries()?.map(|(parent, values)| Ok((parent.to_owned(), values.one_or_more(Field::value)?))).collect()
    };
    let domain = domain(field)?;
    let is_null = field.has_null("default") && domain.listed().contains(&Value::Null);
    Ok(Parameter {
        domain,
        when: field.optional("when", when)?.unwrap_or_default(),
        default: field.optional("default", Field::value)?.or(is_null.then_some(Value::Null)),
    })
}

/// The first parameter within a mapping that is a group of parameters, and none itself.
fn nested_name<'a>(field: &Field<'a>) -> Result<Option<&'a str>> {
    let is_own = |key: &str| hint::nearest(key, KEYS).is_some();
    let has_own = field.entries()?.any(|(key, _)| is_own(key));
    let is_parameter = |key: &str, inner: &Field<'_>| match key {
        "value" | "when" | "default" => false,
        _ => inner.get("type").is_some() || (inner.is_mapping() && !is_own(key)),
    };
    Ok(field.entries()?.find(|(key, inner)| !has_own || is_parameter(key, inner)).map(|(key, _)| key))
}

fn domain(field: &Field<'_>) -> Result<Domain> {
    let only = |own: &[&str]| field.only(&[&["type"], own, &["when", "default"]].concat());
    if field.get("type").is_none() {
        // A misspelt `type` is better named than reported missing.
        field.only(KEYS)?;
    }
    let log = field.optional("log", Field::flag)?.unwrap_or(false);
    Ok(match field.required("type", "float")?.word()? {
        Kind::Float => {
            only(RANGE)?;
            Domain::Float {
                min: field.required("min", "0")?.number()?,
                max: field.required("max", "1")?.number()?,
                step: field.optional("step", Field::number)?,
                log,
            }
        }
        Kind::Int => {
            only(RANGE)?;
            Domain::Int {
                min: field.required("min", "1")?.int()?,
                max: field.required("max", "10")?.int()?,
                step: field.optional("step", Field::int)?.unwrap_or(1),
                log,
            }
        }
        Kind::Choice => {
            only(&["values"])?;
            Domain::choice(field.required("values", "[a, b]")?.list(Field::value)?)
        }
        Kind::Bool => only(&[]).map(|()| Domain::Bool)?,
        Kind::Fixed => {
            only(&["value"])?;
            let value = if field.has_null("value") { Value::Null } else { field.required("value", "1")?.value()? };
            Domain::Fixed { value }
        }
    })
}
