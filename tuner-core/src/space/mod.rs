//! Search spaces: parameters, their domains, and the conditions under which they exist.

mod domain;
mod rule;
mod rule_syntax;
pub(crate) mod rules;
mod walk;
mod widen;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use self::domain::Axis;
pub use self::domain::Domain;
use crate::spec::SpecError;
use crate::{Params, Value, hint, limits};

/// One dimension of a space.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    #[serde(flatten)]
    pub domain: Domain,
    /// The parameter exists only while every parent named here has one of the listed values.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub when: IndexMap<String, Vec<Value>>,
    /// The value of trials from before it was added and, if it is in the domain, of a listed point that leaves it out.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

/// Reads null as a value, where serde would take it for none.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Parameter {
    pub(crate) fn is_active(&self, params: &Params) -> bool {
        self.when.iter().all(|(parent, values)| params.get(parent).is_some_and(|value| values.contains(value)))
    }

    /// Whether some point of another version of its space may meet its conditions.
    pub(crate) fn can_exist_in(&self, space: &Space) -> bool {
        self.when.iter().all(|(parent, values)| space.get(parent).is_some_and(|it| values.iter().any(|v| it.admits(v))))
    }

    /// Whether it exists at the same points as its later version, among those that both spaces have.
    pub(crate) fn exists_like(&self, later: &Self, space: &Space, later_space: &Space) -> bool {
        let is_within = |these: &Self, those: &Self, their_space: &Space| {
            these.when.iter().all(|(parent, values)| {
                let mut shared =
                    values.iter().filter(|value| their_space.get(parent).is_some_and(|it| it.admits(value)));
                those.when.get(parent).is_some_and(|theirs| shared.all(|value| theirs.contains(value)))
            })
        };
        is_within(self, later, later_space) && is_within(later, self, space)
    }

    fn admits(&self, value: &Value) -> bool {
        self.domain.admit(value).is_ok()
    }

    /// The default, if a new trial can have it.
    pub fn default_in_domain(&self) -> Option<&Value> {
        self.default.as_ref().filter(|default| self.admits(default))
    }

    /// The conditions in words, such as "optimizer is sgd or adam".
    pub fn conditions(&self) -> String {
        let condition = |(parent, values): (&String, &Vec<Value>)| {
            format!("{parent} is {}", values.iter().map(Value::to_string).collect::<Vec<_>>().join(" or "))
        };
        self.when.iter().map(condition).collect::<Vec<_>>().join(", and ")
    }
}

/// Checked parameters, with every parent before its children.
///
/// Samplers rely on these checks, so they also apply to a stored space, and must never become stricter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "IndexMap<String, Parameter>")]
pub struct Space(IndexMap<String, Parameter>);

impl TryFrom<IndexMap<String, Parameter>> for Space {
    type Error = SpecError;

    fn try_from(parameters: IndexMap<String, Parameter>) -> Result<Self, SpecError> {
        Self::new(parameters)
    }
}

impl Space {
    /// Checks the parameters, which may come in any order.
    pub fn new(mut waiting: IndexMap<String, Parameter>) -> Result<Self, SpecError> {
        if waiting.len() > limits::PARAMETERS {
            let problem = format!("a space may have {} parameters, found {}", limits::PARAMETERS, waiting.len());
            return Err(SpecError::new(["space"], problem));
        }
        for (name, parameter) in &waiting {
            if let Some(parent) = parameter.when.keys().find(|parent| !waiting.contains_key(*parent)) {
                let others = waiting.keys().filter(|other| *other != name);
                let problem = format!("unknown parameter; {}", hint::alternatives(parent, "parameters", others));
                return Err(SpecError::new(["space", name, "when", parent], problem));
            }
        }
        let mut space = Self::default();
        while let Some((first, _)) = waiting.first() {
            let is_ready = |parameter: &Parameter| parameter.when.keys().all(|parent| space.0.contains_key(parent));
            let Some(index) = waiting.values().position(is_ready) else {
                let problem = format!("the conditions of {} form a circle; remove one", hint::list(waiting.keys()));
                return Err(SpecError::new(["space", first, "when"], problem));
            };
            if let Some((name, parameter)) = waiting.shift_remove_index(index) {
                space.push(name, parameter)?;
            }
        }
        Ok(space)
    }

    fn push(&mut self, name: String, mut parameter: Parameter) -> Result<(), SpecError> {
        let fault = |keys: &[&str], problem| SpecError::new(["space", &name].iter().chain(keys), problem);
        limits::check_name(&name).map_err(|problem| fault(&[], problem))?;
        parameter.domain.check().map_err(|(key, problem)| fault(&[key], problem))?;
        if let Some(default) = &mut parameter.default {
            *default = parameter.domain.admit_default(default).map_err(|problem| fault(&["default"], problem))?;
        }
        for (parent, values) in &mut parameter.when {
            let domain = &self.0[parent].domain;
            let fault = |problem: String| fault(&["when", parent], problem);
            if domain.levels().is_none() {
                return Err(fault(format!("`{parent}` is continuous; give it a `step`, or make it a choice")));
            }
            if values.is_empty() {
                return Err(fault(format!("list the values of `{parent}` at which `{name}` exists")));
            }
            for value in values {
                *value = domain.admit(value).map_err(fault)?;
            }
        }
        self.0.insert(name, parameter);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Parameter)> {
        self.0.iter().map(|(name, parameter)| (name.as_str(), parameter))
    }

    /// The parameters that have more than one value.
    pub fn searched(&self) -> impl Iterator<Item = (&str, &Parameter)> {
        self.iter().filter(|(_, parameter)| parameter.domain.levels() != Some(1))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has_only_scalars(&self) -> bool {
        self.0.values().flat_map(|parameter| parameter.domain.listed()).all(Value::is_scalar)
    }

    /// Every value that is written out in a domain, a condition or a default.
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.values_mut().flat_map(|Parameter { domain, when, default }| {
            domain.listed_mut().iter_mut().chain(when.values_mut().flatten()).chain(default)
        })
    }

    /// Older programs refuse a default that is outside its domain.
    pub(crate) fn remove_outside_defaults(&mut self) {
        self.0.values_mut().for_each(|parameter| parameter.default = parameter.default_in_domain().cloned());
    }

    /// Whether a trial's point is one of this space, which may have changed since.
    pub fn holds(&self, params: &Params) -> bool {
        let is_admitted = |(name, value)| self.0.get::<String>(name).is_some_and(|it| it.admits(value));
        params.iter().all(is_admitted)
    }

    /// Builds a point by asking for the value of each parameter that the earlier answers activate.
    pub(crate) fn build(&self, mut choose: impl FnMut(&str, &Parameter) -> Value) -> Params {
        let mut params = Params::with_capacity(self.0.len());
        for (name, parameter) in self.iter() {
            if parameter.is_active(&params) {
                params.insert(name.to_owned(), choose(name, parameter));
            }
        }
        params
    }

    /// Gives a stored point the defaults of the parameters that were added after it was made.
    pub fn complete(&self, params: &mut Params) {
        for (name, parameter) in self.iter() {
            if let Some(default) = &parameter.default
                && !params.contains_key(name)
                && parameter.is_active(params)
            {
                params.insert(name.to_owned(), default.clone());
            }
        }
    }

    /// Puts a point's values in the order of this space.
    pub fn arrange(&self, params: &mut Params) {
        params.sort_by_cached_key(|name, _| self.0.get_index_of(name));
    }

    /// Checks the point at `index` of a study's `points`, which may leave parameters out.
    pub(crate) fn admit(&self, index: usize, point: &Params) -> Result<Params, SpecError> {
        let fault = |name: &str, problem| SpecError::new(["points", &index.to_string(), name], problem);
        if let Some(name) = point.keys().find(|name| self.get(name).is_none()) {
            let problem = format!("unknown parameter; {}", hint::alternatives(name, "parameters", self.names()));
            return Err(fault(name, problem));
        }
        let mut admitted = Params::new();
        for (name, parameter) in self.iter() {
            if let Some(value) = point.get(name) {
                admitted
                    .insert(name.to_owned(), parameter.domain.admit(value).map_err(|problem| fault(name, problem))?);
            }
        }
        if admitted.keys().all(|name| self.0[name].when.is_empty()) {
            return Ok(admitted);
        }
        let implied = self.implied_by(&admitted);
        match self.iter().find(|(name, _)| admitted.contains_key(*name) && !implied.contains_key(*name)) {
            Some((name, parameter)) => {
                Err(fault(name, format!("it exists only when {}; say so in this point", parameter.conditions())))
            }
            None => Ok(admitted),
        }
    }

    /// The active values of a listed point, with the defaults and fixed values that follow from them.
    pub(crate) fn implied_by(&self, point: &Params) -> Params {
        let mut implied = Params::new();
        for (name, parameter) in self.iter() {
            let only_value = || (parameter.domain.levels() == Some(1)).then(|| parameter.domain.at(0));
            if parameter.is_active(&implied)
                && let Some(value) = point.get(name).or(parameter.default_in_domain()).cloned().or_else(only_value)
            {
                implied.insert(name.to_owned(), value);
            }
        }
        implied
    }
}
