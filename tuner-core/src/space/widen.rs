//! Growing a space until it holds what trials have asked for.

use super::{Domain, Parameter, Space};
use crate::Value;
use crate::spec::SpecError;

impl Space {
    /// This space with each of `domains` added, or joined with the one of its name.
    pub(crate) fn widened<'a>(
        &self,
        domains: impl IntoIterator<Item = (&'a str, &'a Domain)>,
    ) -> Result<Self, SpecError> {
        let mut parameters = self.0.clone();
        for (name, asked) in domains {
            asked.check().map_err(|(key, problem)| SpecError::new(["space", name, key], problem))?;
            let new = || Parameter { domain: asked.clone(), when: Default::default(), default: None };
            let known = &mut parameters.entry(name.to_owned()).or_insert_with(new).domain;
            *known = known.joined(asked).ok_or_else(|| {
                SpecError::new(["space", name], format!("it was {known}, and cannot also be {asked}; rename one"))
            })?;
        }
        Self::new(parameters)
    }
}

impl Domain {
    /// A domain that has the values of both. A range and a list have none.
    fn joined(&self, other: &Self) -> Option<Self> {
        if self == other {
            return Some(self.clone());
        }
        // Steps stay if they are the same, and the higher range starts on one of the lower.
        let shares_steps = |joined: &Self| [self, other].iter().all(|part| joined.level_of(&part.at(0)).is_some());
        Some(match (self, other) {
            (&Self::Int { min, max, step, log }, &Self::Int { min: low, max: high, step: its_step, log: its_log }) => {
                let with = |step| Self::Int { min: min.min(low), max: max.max(high), step, log: log && its_log };
                if step == its_step && shares_steps(&with(step)) { with(step) } else { with(1) }
            }
            (Self::Int { .. } | Self::Float { .. }, Self::Int { .. } | Self::Float { .. }) => {
                let ((min, max, step, log), (low, high, its_step, its_log)) = (self.as_floats()?, other.as_floats()?);
                let with = |step| Self::Float { min: min.min(low), max: max.max(high), step, log: log && its_log };
                let stepped = with(step);
                if step == its_step && stepped.check().is_ok() && shares_steps(&stepped) { stepped } else { with(None) }
            }
            _ if self.axis().is_some() || other.axis().is_some() => return None,
            _ => {
                let is_new = |value: &Value| self.level_of(value).is_none();
                Self::choice(self.extremes().into_iter().chain(other.extremes().into_iter().filter(is_new)).collect())
            }
        })
    }

    fn as_floats(&self) -> Option<(f64, f64, Option<f64>, bool)> {
        match *self {
            Self::Float { min, max, step, log } => Some((min, max, step, log)),
            Self::Int { min, max, step, log } => Some((min as f64, max as f64, Some(step as f64), log)),
            Self::Choice { .. } | Self::Bool | Self::Fixed { .. } => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_domain_holds_both_and_keeps_what_they_share() {
        let int = |min, max, step| Domain::Int { min, max, step, log: false };
        let float = |min, max, step, log| Domain::Float { min, max, step, log };
        let choice = |values: &[&str]| Domain::choice(values.iter().map(|value| (*value).into()).collect());
        for (a, b, joined) in [
            (int(0, 8, 4), int(4, 16, 4), Some(int(0, 16, 4))),
            (int(0, 8, 4), int(1, 9, 4), Some(int(0, 9, 1))),
            (float(0.1, 1.0, None, true), float(0.01, 0.5, None, true), Some(float(0.01, 1.0, None, true))),
            (float(0.1, 1.0, None, true), float(-1.0, 0.5, None, false), Some(float(-1.0, 1.0, None, false))),
            (
                float(0.0, 0.5, Some(0.1), false),
                float(0.3, 0.9, Some(0.1), false),
                Some(float(0.0, 0.9, Some(0.1), false)),
            ),
            (int(1, 3, 1), float(0.5, 2.0, None, false), Some(float(0.5, 3.0, None, false))),
            (choice(&["a", "b"]), choice(&["c", "a"]), Some(choice(&["a", "b", "c"]))),
            (choice(&["a"]), int(1, 2, 1), None),
        ] {
            assert_eq!(a.joined(&b), joined, "{a} and {b}");
        }
    }
}
