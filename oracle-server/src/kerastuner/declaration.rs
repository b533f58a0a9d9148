//! The parameters that a worker declares, and the domains that can stand for them.

use std::collections::HashSet;

use tuner_core::space::Domain;
use tuner_core::{Value, limits};
use tuner_proto::keras_tuner::{self as kt, Sampling};

/// How many values stand for a range that no domain can express.
const SPREAD: u64 = 32;

/// One call such as `hp.Int(…)` in a worker's script.
#[derive(Debug)]
pub(super) struct Declaration {
    pub name: String,
    /// Parents by the worker's names, each with the values at which this parameter exists.
    pub conditions: Vec<(String, Vec<Value>)>,
    /// What the worker trains with when it is given no value.
    pub default: Value,
    /// The domains that can stand for it, the most faithful first.
    pub forms: Vec<Form>,
}

#[derive(Debug)]
pub(super) struct Form {
    pub domain: Domain,
    /// Whether it has the declared values, no more and no fewer.
    pub is_exact: bool,
}

impl Form {
    fn exact(domain: Domain) -> Self {
        Self { domain, is_exact: true }
    }
}

/// Reads a worker's space, parents first. What has no value at all is left out: KerasTuner never sends it.
pub(super) fn read(space: kt::hyper_parameters::Space) -> Vec<Declaration> {
    let floats = space.float_space.into_iter().map(|float| {
        let (min, max, step) = (float.min_value, float.max_value, float.step);
        let forms = Range { min, max, step, sampling: float.sampling(), is_int: false }.forms(float.default);
        declaration(float.name, float.conditions, float.default.into(), forms)
    });
    let ints = space.int_space.into_iter().map(|int| {
        let (min, max, step) = (int.min_value as f64, int.max_value as f64, int.step as f64);
        let forms = Range { min, max, step, sampling: int.sampling(), is_int: true }.forms(int.default as f64);
        declaration(int.name, int.conditions, int.default.into(), forms)
    });
    let choices = space.choice_space.into_iter().filter_map(|choice| {
        let values = distinct(choice.values.into_iter().filter_map(value));
        let default = choice.default.and_then(value).or_else(|| values.first().cloned())?;
        Some(declaration(choice.name, choice.conditions, default, vec![Form::exact(Domain::choice(values))]))
    });
    let booleans = space.boolean_space.into_iter().map(|boolean| {
        declaration(boolean.name, boolean.conditions, boolean.default.into(), vec![Form::exact(Domain::Bool)])
    });
    let fixed = space.fixed_space.into_iter().filter_map(|fixed| {
        let value = value(fixed.value?)?;
        Some(declaration(fixed.name, fixed.conditions, value.clone(), vec![Form::exact(Domain::Fixed { value })]))
    });
    let mut all: Vec<_> =
        floats.chain(ints).chain(choices).chain(booleans).chain(fixed).take(limits::PARAMETERS).collect();
    // A scope lists all its ancestors, so a child has more conditions than its parent.
    all.sort_by_key(|declaration| declaration.conditions.len());
    all
}

fn declaration(name: String, conditions: Vec<kt::Condition>, default: Value, forms: Vec<Form>) -> Declaration {
    let parent = |condition: kt::Condition| {
        let kt::condition::Kind::Parent(parent) = condition.kind?;
        Some((parent.name, parent.values.into_iter().filter_map(value).collect()))
    };
    Declaration { name, conditions: conditions.into_iter().filter_map(parent).collect(), default, forms }
}

fn value(value: kt::Value) -> Option<Value> {
    Some(match value.kind? {
        kt::value::Kind::IntValue(int) => Value::Int(int),
        kt::value::Kind::FloatValue(float) => Value::Float(float),
        kt::value::Kind::StringValue(text) => Value::Text(text),
        kt::value::Kind::BooleanValue(flag) => Value::Bool(flag),
    })
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    values.filter(|value| seen.insert(value.clone())).collect()
}

/// A `Float` or an `Int`.
struct Range {
    min: f64,
    max: f64,
    /// 0 for none. On either log scale it is a factor.
    step: f64,
    sampling: Sampling,
    is_int: bool,
}

impl Range {
    fn forms(&self, default: f64) -> Vec<Form> {
        let listed = (self.min <= self.max).then(|| self.listed(default));
        self.native().map(Form::exact).into_iter().chain(listed).collect()
    }

    fn is_log(&self) -> bool {
        matches!(self.sampling, Sampling::Log | Sampling::ReverseLog)
    }

    /// Our ranges have no reverse log scale, and their steps are always added.
    fn native(&self) -> Option<Domain> {
        let Self { min, max, step, .. } = *self;
        let (step, log) = ((step != 0.0).then_some(step), self.is_log());
        if self.sampling == Sampling::ReverseLog || (log && step.is_some()) {
            None
        } else if self.is_int {
            Some(Domain::Int { min: min as i64, max: max as i64, step: step.map_or(1, |step| step as i64), log })
        } else {
            Some(Domain::Float { min, max, step, log })
        }
    }

    /// A choice of all the steps, or else of values spread as KerasTuner spreads its draws. It holds the
    /// default, which KerasTuner lets lie anywhere, since that is what the earlier trials were trained with.
    fn listed(&self, default: f64) -> Form {
        let steps = self.steps();
        let whole = steps.filter(|steps| *steps < limits::CHOICES as u64 - 1);
        let last = whole.unwrap_or(SPREAD - 1);
        let number = |index: u64| {
            let share = index as f64 / last.max(1) as f64;
            match steps {
                Some(steps) => self.at_step((share * steps as f64).round()),
                None => self.at_share(share),
            }
        };
        // Rounding must not leave a twin beside the default, or a value just outside the range.
        let marks = [default, self.min, self.max];
        let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-12 * a.abs().max(b.abs());
        let tidy = |number| marks.into_iter().find(|mark| is_near(*mark, number)).unwrap_or(number);
        let mut numbers: Vec<f64> = (0..=last).map(number).map(tidy).collect();
        let is_exact = whole.is_some() && numbers.contains(&default);
        numbers.push(default);
        numbers.sort_by(f64::total_cmp);
        let typed = |number| if self.is_int { Value::Int(number as i64) } else { Value::Float(number) };
        Form { domain: Domain::Choice { values: distinct(numbers.into_iter().map(typed)) }, is_exact }
    }

    /// How many whole steps fit in the range.
    fn steps(&self) -> Option<u64> {
        let steps =
            if self.is_log() { (self.max / self.min).log(self.step) } else { (self.max - self.min) / self.step };
        (self.step != 0.0).then_some((steps + 1e-8) as u64)
    }

    fn at_step(&self, index: f64) -> f64 {
        if self.is_log() { self.mirrored(self.min * self.step.powf(index)) } else { self.min + self.step * index }
    }

    fn at_share(&self, share: f64) -> f64 {
        let Self { min, max, .. } = *self;
        if self.is_log() { self.mirrored(min * (max / min).powf(share)) } else { min + (max - min) * share }
    }

    fn mirrored(&self, number: f64) -> f64 {
        if self.sampling == Sampling::ReverseLog { self.max + self.min - number } else { number }
    }
}
