//! Reading what was typed into a form.

use std::num::NonZeroU32;
use std::time::Duration;

use tuner_core::hint::quoted;
use tuner_core::space::{Domain, Parameter, Space};
use tuner_core::{Params, Value};

use crate::Error;
use crate::dashboard::view::View;
use crate::error::Result;

/// What the name of a parameter's field begins with.
pub const PARAMETER: &str = "params.";

/// Nothing, if the field is empty.
fn read<T>(form: &View, key: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
    let text = form.get(key).trim();
    let mistake = || Error::Unable(format!("`{key}`: expected {expected}, found {}", quoted(text)));
    (!text.is_empty()).then(|| parse(text).ok_or_else(mistake)).transpose()
}

fn required<T>(form: &View, key: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
    read(form, key, expected, parse)?
        .ok_or_else(|| Error::Unable(format!("`{key}`: expected {expected}, found nothing")))
}

pub fn count(form: &View, key: &str) -> Result<Option<NonZeroU32>> {
    read(form, key, "a whole number above 0", |text| text.parse().ok())
}

pub fn duration(form: &View, key: &str) -> Result<Option<Duration>> {
    read(form, key, "a time such as `90m` or `2h`", |text| {
        humantime::parse_duration(text).ok().filter(|it| !it.is_zero())
    })
}

/// The values that were given, but for those of parameters that the others rule out.
pub fn point(form: &View, space: &Space) -> Params {
    let (mut point, mut ruled_out) = (Params::new(), Vec::new());
    for (name, parameter) in space.iter() {
        let rules_out = |(parent, values): (&String, &Vec<Value>)| {
            ruled_out.contains(&parent.as_str())
                || point.get(parent).is_some_and(|own| !values.iter().any(|it| it.same_as(own)))
        };
        match form.get(&format!("{PARAMETER}{name}")).trim() {
            _ if parameter.when.iter().any(rules_out) => ruled_out.push(name),
            "" => {}
            // A list's options are JSON. Other text is left for the parameter's own domain to read or to refuse.
            text => drop(point.insert(name.to_owned(), serde_json::from_str(text).unwrap_or_else(|_| text.into()))),
        }
    }
    point
}

/// A parameter with the form's bounds or values in place of its own.
pub fn range(form: &View, parameter: &Parameter) -> Result<Parameter> {
    let number = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite());
    let float = |key| required(form, key, "a number such as `0.001` or `1e-3`", number);
    let int = |key| required(form, key, "a whole number", |text| Value::Float(number(text)?).as_i64());
    let domain = match parameter.domain {
        Domain::Float { step, log, .. } => Domain::Float { min: float("min")?, max: float("max")?, step, log },
        Domain::Int { step, log, .. } => Domain::Int { min: int("min")?, max: int("max")?, step, log },
        Domain::Choice { .. } | Domain::Bool | Domain::Fixed { .. } => {
            let expected = r#"a list in JSON, such as `["adam", "sgd"]` or `[16, 32]`"#;
            let values: Vec<Value> = required(form, "values", expected, |text| serde_json::from_str(text).ok())?;
            if values == parameter.domain.extremes() { parameter.domain.clone() } else { Domain::choice(values) }
        }
    };
    Ok(Parameter { domain, ..parameter.clone() })
}
