//! The column to predict: classes or numbers, and which rows resemble each other in it.

use tuner_core::spec::Task;

use super::cell::{self, quoted};
use super::feature::Scale;
use super::labels::Labels;
use super::split::Split;

/// The most distinct whole numbers that are taken for classes without being told so.
const FEW_VALUES: usize = 30;
const MOST_CLASSES: usize = 10_000;
/// A numeric target is stratified by its deciles.
const QUANTILES: usize = 10;

pub enum Target {
    Classes { names: Vec<String>, labels: Vec<u32> },
    Numbers { values: Vec<f64>, scale: Scale },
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
    pub fn new(values: Values, task: Task, share: f64, seed: u64) -> Result<(Self, Split), String> {
        let (names, labels): (Vec<String>, Vec<u32>) = match (values, task) {
            (Values::Numbers(values), Task::Regression) => return Ok(Self::numbers(values, share, seed)),
            (Values::Numbers(values), Task::Classification) => {
                let classes = distinct(&values);
                let present = values.iter().filter(|value| !value.is_nan());
                let labels = present.map(|value| classes.partition_point(|class| class < value) as u32);
                (classes.iter().map(f64::to_string).collect(), labels.collect())
            }
            (Values::Text(labels), Task::Classification) => {
                (labels.names, labels.codes.into_iter().flatten().collect())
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
        Ok((Self::Classes { names, labels }, Split::stratified(strata, share, seed)))
    }

    fn numbers(mut values: Vec<f64>, share: f64, seed: u64) -> (Self, Split) {
        values.retain(|value| !value.is_nan());
        let mut rows: Vec<usize> = (0..values.len()).collect();
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let strata = rows.chunks(rows.len().div_ceil(QUANTILES).max(QUANTILES)).map(<[_]>::to_vec).collect();
        let split = Split::stratified(strata, share, seed);
        (Self::Numbers { scale: Scale::fit(&values, &split.training), values }, split)
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classification,
            Self::Numbers { .. } => Task::Regression,
        }
    }
}

fn check_classes(names: &[String], rows: usize) -> Result<(), String> {
    match names {
        [only] => Err(format!(
            "every row has the class {}, so there is nothing to learn; choose another target",
            quoted(only)
        )),
        _ if names.len() > MOST_CLASSES.min(rows / 2) => Err(format!(
            "found {} classes in {rows} rows; expected two rows a class or more, and at most {MOST_CLASSES} classes. \
             Choose another target, or add rows",
            names.len()
        )),
        _ => Ok(()),
    }
}
