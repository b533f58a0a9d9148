//! One expression of `require`.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use minijinja::value::{Object, Rest, Value as Operand, ValueKind};
use minijinja::{Environment, Error, ErrorKind, Expression, UndefinedBehavior};

use super::{Space, rule_syntax};
use crate::{Params, Value};

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::empty();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let [abs, int, len, max, min, round, sum] = rule_syntax::FUNCTIONS;
    environment.add_function(abs, f64::abs);
    environment.add_function(int, f64::trunc);
    environment.add_function(round, |number: f64, digits: Option<i32>| {
        let scale = 10_f64.powi(digits.unwrap_or(0));
        (number * scale).round_ties_even() / scale
    });
    environment.add_function(len, |of: Operand| of.len().ok_or_else(unsuited));
    environment.add_function(max, |of: Rest<Operand>| numbers(&of)?.into_iter().reduce(f64::max).ok_or_else(unsuited));
    environment.add_function(min, |of: Rest<Operand>| numbers(&of)?.into_iter().reduce(f64::min).ok_or_else(unsuited));
    environment.add_function(sum, |of: Rest<Operand>| numbers(&of).map(|all| all.into_iter().sum::<f64>()));
    environment
});

fn unsuited() -> Error {
    ErrorKind::InvalidOperation.into()
}

/// A function's arguments, or the items of the one list that it is given.
fn numbers(arguments: &[Operand]) -> Result<Vec<f64>, Error> {
    match arguments {
        [list] => list.try_iter()?.map(f64::try_from).collect(),
        _ => arguments.iter().cloned().map(f64::try_from).collect(),
    }
}

/// A condition that a point must meet.
pub(crate) struct Rule {
    pub text: String,
    expression: Expression<'static, 'static>,
    /// The parameters that it names, each with its variable in the expression.
    variables: Arc<[(String, String)]>,
    /// The places in the space of those parameters, and of the ones that decide whether they exist.
    pub(super) depends_on: BTreeSet<usize>,
}

/// What a rule makes of one point.
pub(super) enum Answer {
    Is(bool),
    /// It has come to a parameter that the point lacks.
    Undecided,
    NoCondition(String),
    /// As by a division by zero.
    Failed,
}

impl Rule {
    pub fn parse(text: &str, space: &Space) -> Result<Self, String> {
        let (source, mut named) = rule_syntax::translate(text, space)?;
        let expression = ENVIRONMENT
            .compile_expression_owned(source)
            .map_err(|error| format!("this is no expression: {}", error.detail().unwrap_or("it is incomplete")))?;
        let variable = |index: &usize| Some((space.0.get_index(*index)?.0.clone(), format!("p{index}")));
        let variables = BTreeSet::from_iter(&named).into_iter().filter_map(variable).collect();
        let mut depends_on = BTreeSet::new();
        while let Some(index) = named.pop() {
            if depends_on.insert(index) {
                named.extend(space.0[index].when.keys().filter_map(|parent| space.0.get_index_of(parent)));
            }
        }
        Ok(Self { text: text.to_owned(), expression, variables, depends_on })
    }

    /// How many of the space's first parameters decide it.
    pub fn reach(&self) -> usize {
        self.depends_on.last().map_or(0, |index| index + 1)
    }

    pub fn allows(&self, point: &Params) -> bool {
        matches!(self.answer(point), Answer::Is(true) | Answer::Undecided)
    }

    pub(super) fn answer(&self, point: &Params) -> Answer {
        let values = self.variables.iter().map(|(name, _)| point.get(name).map(operand)).collect();
        let scope = Arc::new(Scope { variables: self.variables.clone(), values, has_missed: AtomicBool::new(false) });
        match self.expression.eval(Operand::from_dyn_object(scope.clone())) {
            _ if scope.has_missed.load(Ordering::Relaxed) => Answer::Undecided,
            Ok(answer) if answer.kind() == ValueKind::Bool => Answer::Is(answer.is_true()),
            Ok(answer) => Answer::NoCondition(answer.to_string()),
            Err(_) => Answer::Failed,
        }
    }
}

#[derive(Debug)]
struct Scope {
    variables: Arc<[(String, String)]>,
    values: Vec<Option<Operand>>,
    has_missed: AtomicBool,
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Operand) -> Option<Operand> {
        let key = key.as_str()?;
        let value = &self.values[self.variables.iter().position(|(_, variable)| variable == key)?];
        self.has_missed.fetch_or(value.is_none(), Ordering::Relaxed);
        value.clone()
    }
}

fn operand(value: &Value) -> Operand {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        Value::Float(float) => (*float).into(),
        Value::Text(text) => text.into(),
        Value::Null => ().into(),
        Value::List(items) => items.iter().map(operand).collect(),
        Value::Map(entries) => Operand::from_pairs(entries.iter().map(|(key, item)| (key, operand(item)))),
    }
}
