//! A parameter on its own scale.

use tuner_core::precision::Precision;
use tuner_core::space::{Domain, Parameter};
use tuner_core::{Params, Value};

use crate::dashboard::chart::Scale;
use crate::dashboard::text;

pub(super) struct Dimension<'a> {
    pub name: &'a str,
    pub parameter: &'a Parameter,
    /// Empty for a range.
    pub categories: Vec<Value>,
    pub scale: Scale,
}

impl<'a> Dimension<'a> {
    pub fn new((name, parameter): (&'a str, &'a Parameter)) -> Self {
        let (domain, extremes) = (&parameter.domain, parameter.domain.extremes());
        let (low, high) = (extremes.first().and_then(Value::as_f64), extremes.last().and_then(Value::as_f64));
        let (scale, categories) = match (domain, low.zip(high)) {
            (Domain::Float { log: true, .. } | Domain::Int { log: true, .. }, Some((low, high))) => {
                (Scale::log(low, high), Vec::new())
            }
            (Domain::Float { .. }, Some((low, high))) => (Scale::linear(low, high), Vec::new()),
            (Domain::Int { .. }, Some((low, high))) => (Scale::whole(low, high), Vec::new()),
            _ => {
                let precision = Precision::telling_apart(extremes.iter().filter_map(Value::as_f64));
                (Scale::categories(extremes.iter().map(|value| text::value(value, precision)).collect()), extremes)
            }
        };
        Self { name, parameter, categories, scale }
    }

    /// A value on the scale.
    pub fn place(&self, value: &Value) -> Option<f64> {
        if self.categories.is_empty() {
            return value.as_f64();
        }
        self.categories.iter().position(|category| category == value).map(|index| index as f64)
    }

    /// A trial's value on the scale. Those of one category are spread a little, so that all of them show.
    pub fn of(&self, trial: u32, params: &Params) -> Option<f64> {
        let spread = ((f64::from(trial) * std::f64::consts::SQRT_2).fract() - 0.5) * 0.25;
        Some(self.place(params.get(self.name)?)? + if self.categories.is_empty() { 0.0 } else { spread })
    }

    pub fn title(&self) -> String {
        text::parameter(self.name, self.parameter)
    }
}
