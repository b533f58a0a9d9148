//! The one place that reads a data file.
//!
//! A file becomes [`text`], then a [`table`] of cells, then typed columns. The [`target`] decides the
//! [`split`], and each other column becomes a [`feature`].

mod cell;
mod feature;
mod labels;
mod numbers;
mod split;
mod summary;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod text;

use std::fmt::Display;

use tuner_core::spec::{Data, SpecError};

use self::feature::Feature;
use self::labels::Labels;
use self::numbers::NumberReader;
use self::split::Split;
pub use self::summary::Summary;
use self::summary::{ColumnSummary, Kind, TargetSummary};
use self::table::Table;
pub use self::target::Target;
use self::target::Values;
use self::text::Text;

/// The most values that the encoded inputs may have: 4 GiB of them.
const MOST_VALUES: usize = 1 << 30;

/// The rows of a data file that have a target, ready to be trained on.
pub struct Dataset {
    features: Vec<Feature>,
    pub target: Target,
    pub split: Split,
    pub summary: Summary,
}

pub fn target_name(data: &Data) -> Result<&str, SpecError> {
    data.target.as_deref().ok_or_else(|| {
        SpecError::new(["train", "data"], "`target` is missing; name the column to predict, as in `target: label`")
    })
}

impl Dataset {
    pub fn load(data: &Data, study_seed: u64) -> Result<Self, SpecError> {
        let at = |key| move |problem| fault(data, key, problem);
        let Text { content, encoding } = Text::read(&data.path).map_err(at("path"))?;
        let mut table = Table::parse(&content).map_err(at("path"))?;
        drop(content);
        let roles = Roles::find(&table, data)?;

        let reader = NumberReader::new(&table, data.decimal_comma);
        let targets = roles.read(&table, &reader, roles.target).map_err(at("path"))?;
        let rows = table.rows.len();
        let mut present = targets.present().into_iter();
        table.rows.retain(|_| present.next() == Some(true));
        if table.rows.is_empty() {
            return Err(fault(data, "target", "no row has a value in this column; choose another target"));
        }

        let (task, reason) =
            data.task.map_or_else(|| targets.task(), |task| (task, "`train.data.task` says so".to_owned()));
        let (target, split) = Target::new(targets, task, data.validation, study_seed).map_err(at("target"))?;
        if split.validation.is_empty() {
            let problem =
                format!("none of the {} rows is left for validation; raise it, or add rows", table.rows.len());
            return Err(fault(data, "validation", problem));
        }

        let (features, columns) = roles.features(&table, data, &split).map_err(at("path"))?;
        let summary = Summary {
            file: data.path.display().to_string(),
            encoding,
            delimiter: table.delimiter,
            header_line: table.header_line,
            rows,
            rows_without_target: rows - table.rows.len(),
            training_rows: split.training.len(),
            validation_rows: split.validation.len(),
            target: TargetSummary::new(&table.names[roles.target], &target, reason),
            columns,
        };
        let dataset = Self { features, target, split, summary };
        dataset.check_size(table.rows.len()).map_err(at("path"))?;
        Ok(dataset)
    }

    fn check_size(&self, rows: usize) -> Result<(), String> {
        match self.width() {
            0 => Err("no column is left to predict from; expected numbers, or text whose values repeat".to_owned()),
            width if width.saturating_mul(rows) > MOST_VALUES => Err(format!(
                "{rows} rows of {width} inputs are over the limit of {MOST_VALUES} values; \
                 use fewer rows, or list columns in `train.data.ignore`"
            )),
            _ => Ok(()),
        }
    }

    /// How many inputs a row has.
    pub fn width(&self) -> usize {
        self.features.iter().map(Feature::width).sum()
    }

    /// The inputs of `rows`, one row after another.
    pub fn inputs(&self, rows: &[usize]) -> Vec<f32> {
        let width = self.width();
        let mut inputs = vec![0.0; rows.len() * width];
        for (&row, inputs) in rows.iter().zip(inputs.chunks_exact_mut(width)) {
            let mut start = 0;
            for feature in &self.features {
                if let Some((input, value)) = feature.encode(row) {
                    inputs[start + input] = value;
                }
                start += feature.width();
            }
        }
        inputs
    }
}

fn fault(data: &Data, key: &str, problem: impl Display) -> SpecError {
    SpecError::new(["train", "data", key], format!("{}: {problem}", data.path.display()))
}

/// The columns that the study names.
struct Roles {
    target: usize,
    ignored: Vec<usize>,
    categorical: Vec<usize>,
}

impl Roles {
    fn find(table: &Table, data: &Data) -> Result<Self, SpecError> {
        let find = |key, name: &str| table.find(name).map_err(|problem| fault(data, key, problem));
        let all = |key, names: &[String]| names.iter().map(|name| find(key, name)).collect::<Result<Vec<_>, _>>();
        let roles = Self {
            target: find("target", target_name(data)?)?,
            ignored: all("ignore", &data.ignore)?,
            categorical: all("categorical", &data.categorical)?,
        };
        if roles.ignored.contains(&roles.target) {
            return Err(fault(data, "ignore", "the target is never an input; take it off this list"));
        }
        Ok(roles)
    }

    fn read(&self, table: &Table, reader: &NumberReader<'_>, column: usize) -> Result<Values, String> {
        let is_absent = if column == self.target { cell::is_missing } else { cell::is_blank };
        let labels = || Labels::new(table.cells(column).map(|cell| (!is_absent(cell)).then_some(cell)));
        if self.categorical.contains(&column) {
            return Ok(Values::Text(labels()));
        }
        if let Some(numbers) = reader.read(column)? {
            return Ok(Values::Numbers(numbers));
        }
        let labels = labels();
        labels.check_spelling(table, column)?;
        Ok(Values::Text(labels))
    }

    /// The inputs, and an account of every column but the target.
    fn features(
        &self,
        table: &Table,
        data: &Data,
        split: &Split,
    ) -> Result<(Vec<Feature>, Vec<ColumnSummary>), String> {
        let reader = NumberReader::new(table, data.decimal_comma);
        let (mut features, mut summaries) = (Vec::new(), Vec::new());
        for (column, name) in table.names.iter().enumerate().filter(|(column, _)| *column != self.target) {
            let left_out = |kind| ColumnSummary { name: name.clone(), kind, missing: 0, inputs: 0 };
            if self.ignored.contains(&column) {
                summaries.push(left_out(Kind::Ignored));
            } else if table.cells(column).all(cell::is_blank) {
                summaries.extend((!name.is_empty()).then(|| left_out(Kind::Empty)));
            } else if name.is_empty() {
                summaries.push(left_out(Kind::Index));
            } else {
                let feature = match self.read(table, &reader, column)? {
                    Values::Numbers(values) => Feature::number(values, &split.training),
                    Values::Text(labels) => Feature::text(labels, &split.training),
                };
                summaries.push(ColumnSummary::new(name, &feature));
                features.push(feature);
            }
        }
        Ok((features, summaries))
    }
}
