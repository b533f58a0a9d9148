//! Reading a built-in model's settings from a trial's parameters.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use tuner_core::space::{Domain, Space};
use tuner_core::spec::SpecError;
use tuner_core::{Params, Value, hint};

pub fn read(params: &Params, mut set: impl FnMut(&str, &Value) -> Result<(), String>) -> Result<(), SpecError> {
    params
        .iter()
        .try_for_each(|(name, value)| set(name, value).map_err(|problem| SpecError::new(["space", name], problem)))
}

/// Checks that every point of `space` can be read.
pub fn check(space: &Space, admit: impl Fn(&str, &Value) -> Result<(), String>) -> Result<(), SpecError> {
    space.iter().try_for_each(|(name, parameter)| {
        check_domain(&parameter.domain, |value| admit(name, value))
            .map_err(|problem| SpecError::new(["space", name], problem))
    })
}

fn check_domain(domain: &Domain, admit: impl Fn(&Value) -> Result<(), String>) -> Result<(), String> {
    domain.extremes().iter().try_for_each(&admit)?;
    match *domain {
        // Whole numbers at both ends do not make those between them whole.
        Domain::Float { min, max, step, .. } if domain.levels() != Some(1) => {
            admit(&Value::Float(min + step.unwrap_or((max - min) / PI)))
                .map_err(|_| "expected whole numbers, found a range with fractions; use `type: int`".to_owned())
        }
        // Nor do odd ones make them odd.
        Domain::Int { min, step, .. } if domain.levels() != Some(1) => admit(&Value::Int(min.saturating_add(step))),
        _ => Ok(()),
    }
}

pub fn share(value: &Value) -> Result<f64, String> {
    number(value, "of 0 or more and below 1", |number| (0.0..1.0).contains(&number))
}

pub fn positive(value: &Value) -> Result<f64, String> {
    number(value, "above 0", |number| number > 0.0)
}

pub fn not_negative(value: &Value) -> Result<f64, String> {
    number(value, "of 0 or more", |number| number >= 0.0)
}

pub fn name_of<T: PartialEq>(meaning: T, named: &[(&str, T)]) -> Value {
    Value::Text(named.iter().filter(|(_, known)| *known == meaning).map(|(name, _)| *name).collect())
}

pub fn number(value: &Value, bounds: &str, is_within: impl Fn(f64) -> bool) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|number| number.is_finite() && is_within(*number))
        .ok_or_else(|| format!("expected a number {bounds}, found `{value}`"))
}

pub fn count(value: &Value, range: RangeInclusive<usize>) -> Result<usize, String> {
    let count = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok());
    count
        .and_then(|count| usize::try_from(count).ok())
        .filter(|count| range.contains(count))
        .ok_or_else(|| format!("expected a whole number from {} to {}, found `{value}`", range.start(), range.end()))
}

pub fn word<T: Copy>(value: &Value, named: &[(&str, T)]) -> Result<T, String> {
    let word = value.to_string();
    named.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)).map(|(_, meaning)| *meaning).ok_or_else(|| {
        format!("unknown value `{word}`; {}", hint::alternatives(&word, "values", named.iter().map(|(name, _)| name)))
    })
}
