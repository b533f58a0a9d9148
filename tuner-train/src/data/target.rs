//! The column to predict: classes or numbers, and which rows resemble each other in it.

use candle_core::{Device, Tensor};
use tuner_core::Value;
use tuner_core::hint::quoted;
use tuner_core::spec::Task;

use super::cell;
use super::feature::Scale;
use super::labels::Labels;
use super::schema::OutputSchema;
use super::split::{Plan, Split};

/// The most distinct whole numbers that are taken for classes without being told so.
const FEW_VALUES: usize = 30;
const MOST_CLASSES: usize = 10_000;
/// A numeric target is stratified by its deciles.
const QUANTILES: usize = 10;

pub enum Target {
    Classes { names: Vec<Value>, labels: Vec<u32> },
    Numbers { values: Vec<f64>, scale: Scale },
}

/// The targets of some rows, as a network meets them.
#[derive(Debug, Clone, PartialEq)]
pub enum Targets {
    Classes(Vec<u32>),
    Numbers(Vec<f32>),
}

impl Targets {
    pub fn to_tensor(&self, device: &Device) -> candle_core::Result<Tensor> {
        match self {
            Self::Classes(labels) => Tensor::new(&labels[..], device),
            Self::Numbers(values) => Tensor::new(&values[..], device),
        }
    }
}

/// A number as the name of a class, in which `3` and `3.0` are one.
pub fn number_class(number: f64) -> Value {
    Value::Float(number).as_i64().map_or(Value::Float(number), Value::Int)
}

/// A column as it was read.
pub enum Values {
    Numbers(Vec<f64>),
    Text(Labels),
}

impl Values {
    /// For each row, whether it has a value.
    pub fn present(&self) -> Vec<bool> {
        match self {
            Self::Numbers(values) => values.iter().map(|value| !value.is_nan()).collect(),
            Self::Text(labels) => labels.codes.iter().map(Option::is_some).collect(),
        }
    }

    /// The task that the values suggest, and why.
    pub fn task(&self) -> (Task, String) {
        let Self::Numbers(values) = self else { return (Task::Classification, "the target is text".to_owned()) };
        let distinct = distinct(values);
        let (count, rows) = (distinct.len(), values.iter().filter(|value| !value.is_nan()).count());
        if distinct.iter().any(|value| value.fract() != 0.0) {
            (Task::Regression, "the target has fractions".to_owned())
        } else if count <= FEW_VALUES && count * 2 <= rows {
            (Task::Classification, format!("the target has only {count} distinct whole numbers"))
        } else {
            (Task::Regression, format!("the target has {count} distinct numbers in {rows} rows"))
        }
    }
}

fn distinct(values: &[f64]) -> Vec<f64> {
    let mut values: Vec<f64> = values.iter().filter(|value| !value.is_nan()).map(|value| value + 0.0).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}

impl Target {
    /// The target of the rows that have one, and their split.
    pub fn new(values: Values, task: Task, plan: Plan) -> Result<(Self, Split), String> {
        let (names, labels): (Vec<Value>, Vec<u32>) = match (values, task) {
            (Values::Numbers(values), Task::Regression) => return Ok(Self::regression(values, plan)),
            (Values::Numbers(values), Task::Classification) => {
                let classes = distinct(&values);
                let present = values.iter().filter(|value| !value.is_nan());
                let labels = present.map(|value| classes.partition_point(|class| class < value) as u32);
                (classes.iter().copied().map(number_class).collect(), labels.collect())
            }
            (Values::Text(labels), Task::Classification) => {
                (labels.names.into_iter().map(Value::Text).collect(), labels.codes.into_iter().flatten().collect())
            }
            (Values::Text(labels), Task::Regression) => {
                let found = labels
                    .names
                    .iter()
                    .find(|name| !cell::is_number(name))
                    .map_or("labels".to_owned(), |name| quoted(name));
                return Err(format!(
                    "regression needs numbers, found {found}; choose another target, or leave `task` out"
                ));
            }
        };
        check_classes(&names, labels.len())?;
        let mut strata = vec![Vec::new(); names.len()];
        labels.iter().enumerate().for_each(|(row, &label)| strata[label as usize].push(row));
        Ok((Self::Classes { names, labels }, Split::stratified(strata, plan)))
    }

    fn regression(mut values: Vec<f64>, plan: Plan) -> (Self, Split) {
        values.retain(|value| !value.is_nan());
        let mut rows: Vec<usize> = (0..values.len()).collect();
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let strata = rows.chunks(rows.len().div_ceil(QUANTILES).max(QUANTILES)).map(<[_]>::to_vec).collect();
        let split = Split::stratified(strata, plan);
        (Self::Numbers { scale: Scale::fit(&values, &split.training), values }, split)
    }

    /// Each row's number, unless the classes are text.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Classes { names, labels } => labels.iter().map(|&label| names[label as usize].as_f64()).collect(),
            Self::Numbers { values, .. } => Some(values.clone()),
        }
    }

    pub fn encode(&self, rows: &[usize]) -> Targets {
        match self {
            Self::Classes { labels, .. } => Targets::Classes(rows.iter().map(|&row| labels[row]).collect()),
            Self::Numbers { values, scale } => {
                Targets::Numbers(rows.iter().map(|&row| scale.apply(values[row])).collect())
            }
        }
    }

    pub fn schema(&self) -> OutputSchema {
        match self {
            Self::Classes { names, .. } => OutputSchema::Classes(names.clone()),
            Self::Numbers { scale, .. } => OutputSchema::Number(*scale),
        }
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classification,
            Self::Numbers { .. } => Task::Regression,
        }
    }
}

fn check_classes(names: &[Value], rows: usize) -> Result<(), String> {
    match names {
        [only] => Err(format!(
            "every row has the class {}, so there is nothing to learn; choose another target",
            quoted(&only.to_string())
        )),
        _ if names.len() > MOST_CLASSES.min(rows / 2) => Err(format!(
            "found {} classes in {rows} rows; expected two rows a class or more, and at most {MOST_CLASSES} classes. \
             Choose another target, or add rows",
            names.len()
        )),
        _ => Ok(()),
    }
}
