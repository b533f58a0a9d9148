//! A sweep's parameters and their distributions.

use serde_json::Value as Json;

use crate::import::config::{Node, Result};
use crate::import::draft::{self, Draft, Range};

/// A normal distribution becomes the range of so many deviations either way, which holds 95% of it.
const DEVIATIONS: f64 = 2.0;

/// Adds the parameters, with `prefix` before each name.
pub fn read(parameters: &Node<'_>, prefix: &str, draft: &mut Draft) -> Result<()> {
    for (name, parameter) in parameters.entries()? {
        let name = format!("{prefix}{name}");
        if let Some(nested) = parameter.get("parameters") {
            parameter.note(format_args!("is nested, so each of its parameters is passed alone, as `{name}.NAME`"));
            read(&nested, &format!("{name}."), draft)?;
        } else {
            draft.add_parameter(&parameter, name, domain(&parameter)?)?;
        }
    }
    Ok(())
}

fn domain(parameter: &Node<'_>) -> Result<Json> {
    let distribution = parameter.get("distribution");
    if let Some(values) = parameter.get("values") {
        if let Some(probabilities) = parameter.get("probabilities") {
            probabilities.leave("every value is as likely as the others");
        }
        let values = values.value();
        return Ok(draft::choice(values.as_array().cloned().unwrap_or_else(|| vec![values.clone()])));
    }
    if let Some(value) = parameter.get("value") {
        return Ok(draft::fixed(value.value().clone()));
    }
    if parameter.peek().get("value").is_some() {
        return Ok(draft::fixed(Json::Null));
    }
    let range = match distribution {
        Some(distribution) => distributed(parameter, &distribution)?,
        None if parameter.get("min").is_none() => {
            return Err(parameter.expected("`value`, `values`, `min` with `max`, or a `distribution`"));
        }
        None => {
            let is_int = ["min", "max"].iter().all(|key| parameter.get(key).is_some_and(|it| it.peek().is_i64()));
            Range { is_int, ..bounds(parameter)? }
        }
    };
    if !range.max.is_finite() {
        return Err(parameter.error("these bounds are exponents, and too large; did you mean `log_uniform_values`?"));
    }
    Ok(range.into())
}

fn bounds(parameter: &Node<'_>) -> Result<Range> {
    let (min, max) = (parameter.required("min")?.float()?, parameter.required("max")?.float()?);
    Ok(Range { min, max, ..Range::default() })
}

fn distributed(parameter: &Node<'_>, distribution: &Node<'_>) -> Result<Range> {
    let name = distribution.text()?;
    let or = |key, default| parameter.optional(key, Node::float).map(|number| number.unwrap_or(default));
    let normal = || {
        let (mean, reach) = (or("mu", 0.0)?, DEVIATIONS * or("sigma", 1.0)?);
        distribution.leave(&format!("the range of {DEVIATIONS} deviations either way is searched evenly"));
        Ok(Range { min: rounded(mean - reach), max: rounded(mean + reach), ..Range::default() })
    };
    let powers =
        |range: Range| Range { min: rounded(range.min.exp()), max: rounded(range.max.exp()), is_log: true, ..range };
    let of_exponents = |range: Range| {
        let Range { min, max, .. } = powers(range);
        distribution.note(format_args!("takes its bounds for exponents of e, so the range is {min:?} to {max:?}"));
        powers(range)
    };
    let range = match name.strip_prefix("q_").unwrap_or(&name) {
        "uniform" => bounds(parameter)?,
        "int_uniform" => Range { is_int: true, ..bounds(parameter)? },
        "log_uniform_values" | "inv_log_uniform_values" => Range { is_log: true, ..bounds(parameter)? },
        "log_uniform" => of_exponents(bounds(parameter)?),
        "inv_log_uniform" => bounds(parameter).map(|it| of_exponents(Range { min: -it.max, max: -it.min, ..it }))?,
        "normal" => normal()?,
        "log_normal" => powers(normal()?),
        "beta" => {
            if (or("a", 1.0)?, or("b", 1.0)?) != (1.0, 1.0) {
                distribution.leave("the range from 0 to 1 is searched evenly");
            }
            Range { max: 1.0, ..Range::default() }
        }
        _ => return Err(distribution.expected("a distribution of W&B, such as `uniform` or `log_uniform_values`")),
    };
    if !name.starts_with("q_") {
        return Ok(range);
    }
    let step = Some(or("q", 1.0)?).filter(|step| *step > 0.0).ok_or_else(|| parameter.error("`q` must be above 0"))?;
    if range.max - range.min < step {
        distribution.leave(&format!("the range is narrower than its `q` of {step}, so it is searched without a step"));
        return Ok(range);
    }
    // W&B rounds each draw to a multiple of `q`. A log scale cannot start at 0.
    let least = if range.is_log { 1.0 } else { f64::MIN };
    let multiple = |bound: f64| rounded((bound / step).round().max(least) * step);
    let (min, max) = (multiple(range.min), multiple(range.max));
    Ok(Range { min, max, step: Some(step), is_int: step.fract() == 0.0, ..range })
}

/// Without the last digits that arithmetic leaves, as in 0.30000000000000004.
fn rounded(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}
