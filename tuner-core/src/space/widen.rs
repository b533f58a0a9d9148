//! Growing a space: until it holds what trials have asked for, or beyond an edge.

use indexmap::IndexSet;

use super::{Domain, Parameter, Space};
use crate::spec::SpecError;
use crate::{Params, Value};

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

    /// This space with the values of a trial from before it was narrowed, so that a worker passes them all on.
    pub(crate) fn holding(&self, params: &Params) -> Self {
        let mut parameters = self.0.clone();
        for (name, value) in params.iter().filter(|(name, value)| !self.get(name).is_some_and(|it| it.admits(value))) {
            let conditions = self.0.values().filter_map(|child| child.when.get(name)).flatten();
            let values = IndexSet::<_>::from_iter([value].into_iter().chain(conditions).cloned());
            let (domain, when) = (Domain::Choice { values: values.into_iter().collect() }, Default::default());
            parameters.insert(name.clone(), Parameter { domain, when, default: None });
        }
        Self::new(parameters).unwrap_or_else(|_| self.clone())
    }
}

impl Domain {
    /// This range with about half as much again at one end. It does not cross 0, or 1 where it may be a share or a count.
    pub(crate) fn extended(&self, is_upper: bool) -> Option<Self> {
        let (min, max, step, log) = self.as_floats()?;
        let is_int = matches!(self, Self::Int { .. });
        let (end, other) = if is_upper { (max, min) } else { (min, max) };
        let beyond = if log { end * (end / other).sqrt().clamp(0.1, 10.0) } else { end + (end - other) / 2.0 };
        let limits = [Some(0.0), (!(log && is_upper) && is_int != is_upper).then_some(1.0)];
        let is_crossed = |limit: &f64| (end.min(beyond)..=end.max(beyond)).contains(limit);
        let nearest =
            limits.into_iter().flatten().filter(is_crossed).min_by(|a, b| (a - end).abs().total_cmp(&(b - end).abs()));
        // A share of 1, as a dropout or a momentum, is seldom of use.
        let beyond = nearest.map_or(beyond, |limit| if limit == 1.0 && !is_int { end.midpoint(limit) } else { limit });
        let beyond =
            step.map_or(beyond, |step| end + ((beyond - end) / step + 1e-9_f64.copysign(beyond - end)).trunc() * step);
        // The fewest digits that keep nearly all of the gain.
        let rounded = |digits: usize| format!("{beyond:.digits$e}").parse::<f64>().ok();
        let slack = if step.is_some() { 1e-9 } else { 0.1 } * (beyond - end).abs().min(beyond.abs());
        let beyond = (0..15).filter_map(rounded).find(|rounded| (rounded - beyond).abs() <= slack)?;
        let (min, max) = if is_upper { (min, beyond) } else { (beyond, max) };
        let wider = match *self {
            Self::Int { step, .. } => Self::Int { min: min as i64, max: max as i64, step, log },
            _ => Self::Float { min, max, step, log },
        };
        (wider != *self && wider.check().is_ok()).then_some(wider)
    }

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
    fn an_extended_range_has_round_bounds_and_keeps_to_natural_limits() {
        let int = |min, max, step, log| Domain::Int { min, max, step, log };
        let float = |min, max, step, log| Domain::Float { min, max, step, log };
        for (domain, lower, upper) in [
            (float(1e-4, 0.1, None, true), Some(float(1e-5, 0.1, None, true)), Some(float(1e-4, 1.0, None, true))),
            (float(0.0, 0.5, None, false), None, Some(float(0.0, 0.75, None, false))),
            (float(0.1, 0.99, None, false), Some(float(0.0, 0.99, None, false)), Some(float(0.1, 0.995, None, false))),
            (float(0.0, 1.0, None, false), None, None),
            (float(0.0, 0.4, Some(0.1), false), None, Some(float(0.0, 0.6, Some(0.1), false))),
            (float(-4.0, 4.0, None, false), Some(float(-8.0, 4.0, None, false)), Some(float(-4.0, 8.0, None, false))),
            (int(1, 3, 1, false), None, Some(int(1, 4, 1, false))),
            (int(32, 128, 32, false), None, Some(int(32, 160, 32, false))),
            (int(16, 256, 1, true), Some(int(4, 256, 1, true)), Some(int(16, 1024, 1, true))),
        ] {
            assert_eq!([false, true].map(|is_upper| domain.extended(is_upper)), [lower, upper], "{domain}");
        }
    }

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
