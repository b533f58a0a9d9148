//! Growing a study's space by what its workers declare.
//!
//! KerasTuner knows a parameter by its name and its conditions, and a study by its name alone. So a
//! name's second declaration becomes a parameter such as `units when model is cnn`.

use tuner_core::Value;
use tuner_core::space::{Domain, Parameter, Space};
use tuner_core::spec::{SpecError, StudySpec};

use super::declaration::Declaration;

/// What a worker's declarations add to a study.
#[derive(Debug, Default)]
pub(super) struct Growth {
    pub parameters: Vec<(String, Parameter)>,
    /// Where the study differs from the script.
    pub warnings: Vec<String>,
}

/// The name by which workers know a parameter.
pub(super) fn worker_name<'a>(name: &'a str, parameter: &Parameter) -> &'a str {
    name.strip_suffix(&qualifier(parameter)).unwrap_or(name)
}

fn qualifier(parameter: &Parameter) -> String {
    format!(" when {}", parameter.conditions())
}

/// Works out what to add, given declarations that have their parents first.
pub(super) fn grow(mut spec: StudySpec, declarations: &[Declaration]) -> Growth {
    let mut growth = Growth::default();
    for declaration in declarations {
        if let Err(problem) = growth.take(&mut spec, declaration) {
            let Declaration { name, default, .. } = declaration;
            growth.warnings.push(format!("`{name}` cannot be searched, and stays at `{default}`: {problem}"));
        }
    }
    growth
}

impl Growth {
    fn take(&mut self, spec: &mut StudySpec, declaration: &Declaration) -> Result<(), String> {
        let name = &declaration.name;
        let mut parameter = scoped(&spec.space, declaration)?;
        if let Some((_, known)) = known_as(&spec.space, name).find(|(_, known)| !exclusive(known, &parameter)) {
            self.warnings.extend(difference(declaration, &parameter, known));
            return Ok(());
        }
        let own_name =
            if spec.space.get(name).is_some() { name.clone() + &qualifier(&parameter) } else { name.clone() };
        if spec.space.get(&own_name).is_some() {
            return Err(format!("another parameter is named `{own_name}`"));
        }
        let mut first_problem = None;
        for form in &declaration.forms {
            parameter.domain = form.domain.clone();
            // KerasTuner's own searches can try the default, wherever it lies.
            let grown = spec.with_parameters(vec![(own_name.clone(), parameter.clone())]).and_then(|grown| {
                form.domain
                    .admit(&declaration.default)
                    .map(|_| grown)
                    .map_err(|problem| SpecError::new(["space", &own_name, "default"], problem))
            });
            match grown {
                Ok(grown) => {
                    if !form.is_exact {
                        let why = first_problem.unwrap_or_else(|| "a study has no such range".to_owned());
                        let count = form.domain.levels().unwrap_or_default();
                        self.warnings.push(format!("`{name}` is searched as a choice of {count} values: {why}"));
                    }
                    self.parameters.push((own_name, parameter));
                    *spec = grown;
                    return Ok(());
                }
                Err(problem) => drop(first_problem.get_or_insert(problem.to_string())),
            }
        }
        Err(first_problem.unwrap_or_else(|| "its range is empty".to_owned()))
    }
}

/// How the parameter that the study keeps differs from the one that a script declares.
fn difference(declaration: &Declaration, declared: &Parameter, known: &Parameter) -> Option<String> {
    let name = &declaration.name;
    // Without conditions, it may well be declared behind a plain `if`.
    if !declared.when.is_empty() && !covers(known, declared) {
        let (known, declared) = (known.conditions(), declared.conditions());
        Some(format!("`{name}` is searched when {known}, and not in all cases when {declared}"))
    } else if declaration.forms.iter().all(|form| form.domain != known.domain) {
        Some(format!("`{name}` is searched as the study has it, {}, and not as a script declares it", known.domain))
    } else {
        None
    }
}

/// The declaration as a parameter at its default, with its conditions in the study's names and values.
fn scoped(space: &Space, declaration: &Declaration) -> Result<Parameter, String> {
    let default = declaration.default.clone();
    let mut parameter = Parameter {
        domain: Domain::Fixed { value: default.clone() },
        when: Default::default(),
        default: Some(default),
    };
    for (parent, values) in &declaration.conditions {
        // Outer scopes come first, and tell which of several parents of one name is meant.
        let found = known_as(space, parent).find(|(_, known)| !exclusive(known, &parameter));
        let (name, known) = found.ok_or_else(|| format!("its parent `{parent}` is not in the space"))?;
        let values: Vec<Value> = values.iter().filter_map(|value| admit(&known.domain, value)).collect();
        let allowed = parameter.when.entry(name.to_owned()).or_insert_with(|| values.clone());
        allowed.retain(|value| values.contains(value));
        if allowed.is_empty() {
            return Err(format!("`{parent}` never has a value at which it exists"));
        }
    }
    Ok(parameter)
}

/// The domain's own value that Python takes as equal to `value`. There, `True` is 1.
fn admit(domain: &Domain, value: &Value) -> Option<Value> {
    let twin = match value.as_bool() {
        Some(flag) => Some(Value::Int(flag.into())),
        None => value.as_i64().filter(|int| matches!(int, 0 | 1)).map(|int| Value::Bool(int == 1)),
    };
    domain.admit(value).ok().or_else(|| domain.admit(&twin?).ok())
}

/// The parameters that workers know as `name`.
fn known_as<'a>(space: &'a Space, name: &'a str) -> impl Iterator<Item = (&'a str, &'a Parameter)> {
    space.iter().filter(move |(own, parameter)| own.starts_with(name) && worker_name(own, parameter) == name)
}

/// Whether the two never exist together.
fn exclusive(a: &Parameter, b: &Parameter) -> bool {
    let is_apart = |ours: &[Value], theirs: &[Value]| !ours.iter().any(|value| theirs.contains(value));
    a.when.iter().any(|(parent, ours)| b.when.get(parent).is_some_and(|theirs| is_apart(ours, theirs)))
}

/// Whether `wide` exists whenever `narrow` does.
fn covers(wide: &Parameter, narrow: &Parameter) -> bool {
    let is_within = |narrow: &[Value], wide: &[Value]| narrow.iter().all(|value| wide.contains(value));
    wide.when.iter().all(|(parent, wide)| narrow.when.get(parent).is_some_and(|narrow| is_within(narrow, wide)))
}
