//! Reading what was typed into a form.

use std::num::NonZeroU32;
use std::time::Duration;

use tuner_core::hint::quoted;
use tuner_core::space::{Domain, Parameter, Space};
use tuner_core::spec::{SpecError, typed};
use tuner_core::{Params, Value};

use crate::Error;
use crate::dashboard::view::View;

/// What the name of a parameter's field begins with.
pub const PARAMETER: &str = "params.";

/// Nothing, if the field is empty.
fn read<T>(form: &View, key: &str, parse: impl FnOnce(&str) -> Result<T, SpecError>) -> Result<Option<T>, Error> {
    let text = Some(form.get(key).trim()).filter(|text| !text.is_empty());
    text.map(parse).transpose().map_err(|problem| Error::Unable(format!("`{key}`: {problem}")))
}

fn required<T>(form: &View, key: &str, parse: impl FnOnce(&str) -> Result<T, SpecError>) -> Result<T, Error> {
    read(form, key, parse)?.ok_or_else(|| Error::Unable(format!("`{key}` is empty")))
}

fn expected(what: &str, text: &str) -> SpecError {
    SpecError::new::<&str>([], format!("expected {what}, found {}", quoted(text)))
}

pub fn count(form: &View, key: &str) -> Result<Option<NonZeroU32>, Error> {
    read(form, key, |text| text.parse().map_err(|_| expected("a whole number above 0", text)))
}

pub fn duration(form: &View, key: &str) -> Result<Option<Duration>, Error> {
    read(form, key, typed::duration)
}

/// The values that were given, and the names of those among them that the others rule out.
pub fn point<'a>(form: &View, space: &'a Space) -> (Params, Vec<&'a str>) {
    let given = |name: &str| Some(form.get(&format!("{PARAMETER}{name}")).trim()).filter(|text| !text.is_empty());
    let (mut point, mut ruled_out) = (Params::new(), Vec::new());
    for (name, parameter) in space.iter() {
        let rules_out = |(parent, values): (&String, &Vec<Value>)| {
            ruled_out.contains(&parent.as_str())
                || point.get(parent).is_some_and(|own| !values.iter().any(|it| it.same_as(own)))
        };
        if parameter.when.iter().any(rules_out) {
            ruled_out.push(name);
        } else if let Some(text) = given(name) {
            // A list's options are JSON. Other text is left for the parameter's own domain to read or to refuse.
            point.insert(name.to_owned(), serde_json::from_str(text).unwrap_or_else(|_| text.into()));
        }
    }
    ruled_out.retain(|name| given(name).is_some());
    (point, ruled_out)
}

/// A parameter with the form's bounds or values in place of its own.
pub fn range(form: &View, parameter: &Parameter) -> Result<Parameter, Error> {
    let number = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite());
    let float = |key| required(form, key, |text| number(text).ok_or_else(|| expected("a number such as `1e-3`", text)));
    let whole = |text: &str| Value::Float(number(text)?).as_i64();
    let int = |key| required(form, key, |text| whole(text).ok_or_else(|| expected("a whole number", text)));
    let domain = match parameter.domain {
        Domain::Float { step, log, .. } => Domain::Float { min: float("min")?, max: float("max")?, step, log },
        Domain::Int { step, log, .. } => Domain::Int { min: int("min")?, max: int("max")?, step, log },
        Domain::Choice { .. } | Domain::Bool | Domain::Fixed { .. } => {
            let values = required(form, "values", typed::values)?;
            if values == parameter.domain.extremes() { parameter.domain.clone() } else { Domain::choice(values) }
        }
    };
    Ok(Parameter { domain, ..parameter.clone() })
}
