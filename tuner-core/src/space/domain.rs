//! The values that one parameter can take.

use std::collections::HashSet;
use std::fmt;

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Value, hint, limits, seed};

/// How many steps a float may lie from zero before rounding could take it for its neighbour.
const MOST_STEPS: f64 = (1_u64 << 48) as f64;
/// The largest bound at which the width of an int range is still exact as a float.
const LARGEST_INT: u64 = 1 << 52;

/// The values that one parameter can take. Both bounds are inclusive.
///
/// With a `step` the values are `min`, `min + step` and so on. `log` never changes the values, only
/// how draws are spread over them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Domain {
    Float {
        min: f64,
        max: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<f64>,
        log: bool,
    },
    Int {
        min: i64,
        max: i64,
        step: i64,
        log: bool,
    },
    Choice {
        values: Vec<Value>,
    },
    Bool,
    Fixed {
        value: Value,
    },
}

impl Domain {
    /// A choice in which `[0, 0.1]` is a list of floats: a trainer should not get an int for one of them.
    pub fn choice(values: Vec<Value>) -> Self {
        let has_float = values.iter().any(|value| matches!(value, Value::Float(_)));
        let floats: Option<Vec<Value>> = values.iter().map(|value| value.as_f64().map(Value::Float)).collect();
        Self::Choice { values: floats.filter(|_| has_float).unwrap_or(values) }
    }

    /// On failure, gives the key at fault and the problem.
    pub(super) fn check(&self) -> Result<(), (&'static str, String)> {
        match self {
            Self::Float { min, max, step, log } => {
                check_range(*min, *max, step.unwrap_or(1.0), *log)?;
                match step {
                    Some(step) if min.abs().max(max.abs()) / step > MOST_STEPS => {
                        Err(("step", format!("{step:?} is too fine for this range; leave `step` out")))
                    }
                    _ => Ok(()),
                }
            }
            Self::Int { min, max, step, log } => {
                check_range(*min as f64, *max as f64, *step as f64, *log)?;
                if min.unsigned_abs().max(max.unsigned_abs()) > LARGEST_INT {
                    return Err(("max", format!("bounds may be at most ±{LARGEST_INT}")));
                }
                Ok(())
            }
            Self::Choice { values } => check_choices(values).map_err(|problem| ("values", problem)),
            Self::Bool => Ok(()),
            Self::Fixed { value } => check_value(value, 0).map_err(|problem| ("value", problem)),
        }
    }

    /// The values that are written out: those of a choice, or the fixed one.
    pub fn listed(&self) -> &[Value] {
        match self {
            Self::Choice { values } => values,
            Self::Fixed { value } => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub(super) fn listed_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Choice { values } => values,
            Self::Fixed { value } => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    /// How many values there are, or `None` for a continuous range.
    pub fn levels(&self) -> Option<u64> {
        match self {
            Self::Float { min, max, step: None, .. } => (min == max).then_some(1),
            Self::Float { min, max, step: Some(step), .. } => {
                // 0.3 / 0.1 is just under 3, and 0.3 is still a step of that range.
                let nearest = ((max - min) / step).round() as u64;
                Some(if float_at(*min, *step, nearest) <= *max { nearest + 1 } else { nearest })
            }
            Self::Int { min, max, step, .. } => Some(max.abs_diff(*min) / step.unsigned_abs() + 1),
            Self::Choice { values } => Some(values.len() as u64),
            Self::Bool => Some(2),
            Self::Fixed { .. } => Some(1),
        }
    }

    /// The value at `level`, which must be below [`Self::levels`].
    pub(crate) fn at(&self, level: u64) -> Value {
        match self {
            Self::Float { min, step: None, .. } => Value::Float(*min),
            Self::Float { min, step: Some(step), .. } => Value::Float(float_at(*min, *step, level)),
            Self::Int { min, step, .. } => Value::Int(min + step * level as i64),
            Self::Choice { values } => values[level as usize].clone(),
            Self::Bool => Value::Bool(level == 1),
            Self::Fixed { value } => value.clone(),
        }
    }

    /// The level of `value`, if it is one of this domain's countable values.
    pub(crate) fn level_of(&self, value: &Value) -> Option<u64> {
        let level = match self {
            Self::Choice { values } => values.iter().position(|choice| choice.same_as(value))? as u64,
            Self::Bool => value.as_bool()?.into(),
            Self::Fixed { .. } => 0,
            Self::Float { .. } | Self::Int { .. } => self.axis()?.nearest_level(value.as_f64()?),
        };
        (level < self.levels()? && self.at(level).same_as(value)).then_some(level)
    }

    /// The value at a position in [0, 1] along this domain's own scale.
    pub(crate) fn at_unit(&self, unit: f64) -> Value {
        match (self.axis(), self.levels()) {
            // Models often pick the very ends, which a log and its inverse would turn into long decimals.
            (Some(axis), None) if unit <= 0.0 => Value::Float(axis.min),
            (Some(axis), None) if unit >= 1.0 => Value::Float(axis.max),
            (Some(axis), None) => Value::Float(axis.at(unit).clamp(axis.min, axis.max)),
            (Some(axis), Some(levels)) => self.at(axis.nearest_level(axis.at(unit)).min(levels - 1)),
            (None, levels) => {
                let levels = levels.unwrap_or(1);
                self.at(((unit * levels as f64) as u64).min(levels - 1))
            }
        }
    }

    pub(crate) fn draw(&self, rng: &mut ChaCha8Rng) -> Value {
        self.at_unit(seed::unit(rng))
    }

    /// `value` in this domain's own type, or why it is not one of its values.
    pub fn admit(&self, value: &Value) -> Result<Value, String> {
        let own = |value: &Value| match (self, self.levels()) {
            (Self::Float { min, max, .. }, None) => {
                value.as_f64().filter(|number| (*min..=*max).contains(number)).map(Value::Float)
            }
            _ => self.level_of(value).map(|level| self.at(level)),
        };
        own(value).or_else(|| own(&value.requoted()?)).ok_or_else(|| format!("expected {self}, found `{value}`"))
    }

    /// Like [`Self::admit`], but earlier trials may have used a number beyond a range, or a value that is no choice.
    pub(super) fn admit_default(&self, value: &Value) -> Result<Value, String> {
        self.admit(value).or_else(|problem| {
            let number = || value.as_f64().or_else(|| value.requoted()?.as_f64()).map(Value::Float);
            let outside = match self {
                Self::Float { .. } => number(),
                Self::Int { .. } => number().and_then(|number| number.as_i64()).map(Value::Int),
                Self::Choice { .. } | Self::Fixed { .. } => Some(value.clone()),
                Self::Bool => None,
            };
            outside.filter(|value| check_value(value, 0).is_ok()).ok_or(problem)
        })
    }

    /// The values at which to check a setting: every choice, or both ends of a range.
    pub fn extremes(&self) -> Vec<Value> {
        match (self.axis(), self.levels()) {
            (Some(axis), None) => vec![Value::Float(axis.min), Value::Float(axis.max)],
            (Some(_), Some(levels)) => vec![self.at(0), self.at(levels - 1)],
            (None, levels) => (0..levels.unwrap_or(1)).map(|level| self.at(level)).collect(),
        }
    }

    pub(crate) fn axis(&self) -> Option<Axis> {
        let (min, max, step, log) = match *self {
            Self::Float { min, max, step, log } => (min, max, step.unwrap_or(0.0), log),
            Self::Int { min, max, step, log } => (min as f64, max as f64, step as f64, log),
            Self::Choice { .. } | Self::Bool | Self::Fixed { .. } => return None,
        };
        let max = self.levels().map_or(max, |levels| min + step * (levels - 1) as f64);
        Some(Axis { min, max, step, log })
    }
}

/// A numeric domain as a line, on which each step owns the stretch nearest to it.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    min: f64,
    max: f64,
    /// 0 for a continuous range.
    step: f64,
    log: bool,
}

impl Axis {
    /// The ends of the line, in the scale on which draws are uniform.
    fn ends(&self) -> (f64, f64) {
        let (low, high) = (self.min - self.step / 2.0, self.max + self.step / 2.0);
        if self.log { (low.max(self.min / 2.0).ln(), high.ln()) } else { (low, high) }
    }

    fn at(&self, unit: f64) -> f64 {
        let (low, high) = self.ends();
        let position = low + unit * (high - low);
        if self.log { position.exp() } else { position }
    }

    /// Where in [0, 1] the step nearest to `number` lies, or `number` itself if there are no steps.
    pub fn unit_of(&self, number: f64) -> f64 {
        let number = number.clamp(self.min, self.max);
        let number = if self.step == 0.0 { number } else { self.min + self.step * self.nearest_level(number) as f64 };
        let (low, high) = self.ends();
        let position = if self.log { number.ln() } else { number };
        // On a log scale, the ends of a very narrow range can coincide.
        if high > low { ((position - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    /// The position that is `steps` steps on from the one nearest to `unit`, or the last in that direction.
    pub fn stepped(&self, unit: f64, steps: f64) -> f64 {
        if self.has_steps() { self.unit_of(self.at(unit) + steps * self.step) } else { unit }
    }

    pub fn has_steps(&self) -> bool {
        self.step > 0.0
    }

    fn nearest_level(&self, number: f64) -> u64 {
        if self.step == 0.0 { 0 } else { ((number - self.min) / self.step).round() as u64 }
    }
}

/// Rounds to the decimals that the user wrote, so that three steps of 0.1 give 0.3.
fn float_at(min: f64, step: f64, level: u64) -> f64 {
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let raw = min + step * level as f64;
    format!("{raw:.*}", decimals(min).max(decimals(step))).parse().unwrap_or(raw) + 0.0
}

fn check_range(min: f64, max: f64, step: f64, log: bool) -> Result<(), (&'static str, String)> {
    if !(max - min + step).is_finite() {
        Err(("max", "the bounds, the step and the width of the range must all be finite".to_owned()))
    } else if min > max {
        Err(("min", format!("`min` ({min}) is above `max` ({max}); swap them")))
    } else if step <= 0.0 {
        Err(("step", format!("expected a step above 0, found {step}")))
    } else if log && min <= 0.0 {
        Err(("min", format!("a log scale needs `min` above 0, found {min}; raise it, or leave `log` out")))
    } else {
        Ok(())
    }
}

fn check_choices(values: &[Value]) -> Result<(), String> {
    if values.is_empty() || values.len() > limits::CHOICES {
        return Err(format!("expected 1 to {} values, found {}", limits::CHOICES, values.len()));
    }
    let mut seen = HashSet::new();
    for value in values {
        check_value(value, 0)?;
        // In a table or an argument, null and the text `null` could not be told apart.
        if !seen.insert(value.normalized()) || (!value.is_scalar() && !seen.insert(Value::Text(value.to_string()))) {
            return Err(format!("`{value}` is listed twice; remove one"));
        }
    }
    Ok(())
}

fn check_value(value: &Value, depth: usize) -> Result<(), String> {
    match value {
        Value::Float(float) if !float.is_finite() => Err(format!("expected a finite number, found {float}")),
        Value::List(_) | Value::Map(_) if depth == limits::VALUE_NESTING => {
            Err(format!("the lists and maps of a value may be nested {depth} deep, and these are deeper"))
        }
        Value::List(items) => items.iter().try_for_each(|item| check_value(item, depth + 1)),
        Value::Map(entries) => entries.values().try_for_each(|item| check_value(item, depth + 1)),
        _ => Ok(()),
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (step, log) = match self {
            Self::Choice { values } => return write!(f, "one of {}", hint::list(values.iter().map(Value::to_string))),
            Self::Bool => return f.write_str("true or false"),
            Self::Fixed { value } => return write!(f, "the fixed value `{value}`"),
            Self::Float { min, max, step, log } => {
                write!(f, "a float from {min:?} to {max:?}")?;
                (step.map(Value::Float), log)
            }
            Self::Int { min, max, step, log } => {
                write!(f, "an int from {min} to {max}")?;
                ((*step != 1).then_some(Value::Int(*step)), log)
            }
        };
        if let Some(step) = step {
            write!(f, " in steps of {step}")?;
        }
        f.write_str(if *log { " on a log scale" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(min: f64, max: f64, step: f64) -> Vec<String> {
        let domain = Domain::Float { min, max, step: Some(step), log: false };
        (0..domain.levels().unwrap()).map(|level| domain.at(level).to_string()).collect()
    }

    #[test]
    fn stepped_floats_include_their_end_and_print_as_written() {
        assert_eq!(printed(0.0, 0.5, 0.1), ["0.0", "0.1", "0.2", "0.3", "0.4", "0.5"]);
        assert_eq!(printed(0.0, 0.3, 0.1), ["0.0", "0.1", "0.2", "0.3"]);
        assert_eq!(printed(-0.3, 0.19, 0.1), ["-0.3", "-0.2", "-0.1", "0.0", "0.1"]);
        assert_eq!(printed(1e-5, 3e-5, 1e-5), ["1e-5", "2e-5", "3e-5"]);
    }

    #[test]
    fn every_int_is_equally_likely() {
        let domain = Domain::Int { min: 1, max: 8, step: 3, log: false };
        let draws: Vec<_> = (0..300).map(|i| domain.at_unit((f64::from(i) + 0.5) / 300.0)).collect();
        for value in [1, 4, 7] {
            assert_eq!(draws.iter().filter(|draw| **draw == Value::Int(value)).count(), 100);
        }
    }

    #[test]
    fn a_log_scale_has_its_middle_at_the_geometric_mean() {
        let domain = Domain::Float { min: 1e-4, max: 1.0, step: None, log: true };
        assert!((domain.at_unit(0.5).as_f64().unwrap() - 0.01).abs() < 1e-12);
        assert_eq!([0.0, 1.0].map(|unit| domain.at_unit(unit)), [Value::Float(1e-4), Value::Float(1.0)]);
    }

    #[test]
    fn every_step_is_found_again_at_its_position() {
        let ints = Domain::Int { min: 1, max: 1000, step: 7, log: true };
        for domain in [ints, Domain::Float { min: -0.3, max: 0.75, step: Some(0.1), log: false }] {
            let axis = domain.axis().unwrap();
            let position = |level| axis.unit_of(domain.at(level).as_f64().unwrap());
            for level in 1..domain.levels().unwrap() {
                assert_eq!(domain.at_unit(position(level)), domain.at(level));
                assert_eq!(axis.stepped(position(level), -1.0), position(level - 1));
            }
        }
    }

    #[test]
    fn only_values_on_the_steps_are_admitted() {
        let domain = Domain::Float { min: 0.0, max: 1.0, step: Some(0.25), log: false };
        assert_eq!(domain.admit(&Value::Int(1)), Ok(Value::Float(1.0)));
        for outside in [0.3, -0.25, 1.25] {
            assert!(domain.admit(&Value::Float(outside)).is_err());
        }
    }
}
