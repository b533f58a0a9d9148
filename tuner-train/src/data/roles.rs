//! What each column of a training file is for.

use std::collections::HashMap;

use tuner_core::spec::{Data, Missing, SpecError};

use super::cell;
use super::dates::{self, DateInput, Part};
use super::fault::{fault, target_name};
use super::feature::Feature;
use super::images::Images;
use super::inputs::{Fitted, Inputs};
use super::labels::Labels;
use super::numbers::NumberReader;
use super::schema::{Column, InputSchema};
use super::summary::{ColumnSummary, Kind};
use super::table::Table;
use super::target::Values;

/// The columns that the study names.
pub struct Roles {
    pub target: usize,
    ignored: Vec<usize>,
    categorical: Vec<usize>,
    /// The format of each column of dates.
    dates: HashMap<usize, String>,
}

impl Roles {
    pub fn find(table: &Table, data: &Data) -> Result<Self, SpecError> {
        let find = |key, name: &str| table.find(name).map_err(|problem| fault(data, key, problem));
        let all = |key, names: &[String]| names.iter().map(|name| find(key, name)).collect::<Result<Vec<_>, _>>();
        let dated = data.dates.iter().map(|(name, format)| Ok((find("dates", name)?, format.clone())));
        let roles = Self {
            target: find("target", target_name(data)?)?,
            ignored: all("ignore", &data.ignore)?,
            categorical: all("categorical", &data.categorical)?,
            dates: dated.collect::<Result<_, SpecError>>()?,
        };
        if let Some(Missing::ByColumn(columns)) = &data.missing {
            columns.keys().try_for_each(|name| find("missing", name).map(drop))?;
        }
        if roles.dates.keys().any(|column| *column == roles.target || roles.categorical.contains(column)) {
            return Err(fault(data, "dates", "the target or a categorical column is never read as dates; take it out"));
        }
        if roles.ignored.contains(&roles.target) {
            return Err(fault(data, "ignore", "the target is never an input; take it off this list"));
        }
        Ok(roles)
    }

    pub fn is_input(&self, column: usize) -> bool {
        column != self.target && !self.ignored.contains(&column)
    }

    pub fn read(&self, table: &Table, reader: &NumberReader<'_>, column: usize) -> Result<Values, String> {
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

    /// The inputs that the columns give, as fitted on the `training` rows.
    pub fn inputs(&self, table: &Table, data: &Data, training: &[usize]) -> Result<Fitted, String> {
        let reader = NumberReader::new(table, data.decimal_comma);
        let Some(shape) = data.shape else { return self.features(table, &reader, training) };
        let pixels: Vec<usize> = table.named_columns().filter(|column| self.is_input(*column)).collect();
        let images = Images::from_table(table, &reader, &pixels, shape.into())
            .map_err(|problem| format!("{problem}; list any column that is no pixel in `train.data.ignore`"))?;
        let names = pixels.iter().map(|&column| table.names[column].clone()).collect();
        Ok(Fitted { decimal_mark: reader.common_mark(pixels.into_iter()), ..Fitted::images(images, names, training) })
    }

    fn features(&self, table: &Table, reader: &NumberReader<'_>, training: &[usize]) -> Result<Fitted, String> {
        let (mut features, mut columns, mut summaries, mut numeric) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (column, name) in table.names.iter().enumerate().filter(|(column, _)| *column != self.target) {
            let left_out = |kind| ColumnSummary { name: name.clone(), kind, missing: 0, inputs: 0 };
            if self.ignored.contains(&column) {
                summaries.push(left_out(Kind::Ignored));
            } else if table.cells(column).all(cell::is_blank) {
                summaries.extend((!name.is_empty()).then(|| left_out(Kind::Empty)));
            } else if name.is_empty() {
                summaries.push(left_out(Kind::Index));
            } else if let Some(format) = self.dates.get(&column) {
                let format = if format == Data::ANY_FORMAT { dates::format_of(table, column)? } else { format };
                let times = dates::read(table, column, format)?;
                let mut summary = left_out(Kind::Date { format: format.to_owned() });
                for part in Part::all(&Vec::from_iter(training.iter().map(|&row| times[row]))) {
                    let feature = Feature::number(part.of(&times), training);
                    (summary.missing, summary.inputs) = (feature.missing(), summary.inputs + feature.width());
                    let date = Some(DateInput { format: format.to_owned(), part });
                    columns.push(Column { name: name.clone(), date, encoder: feature.encoder() });
                    features.push(feature);
                }
                summaries.push(summary);
            } else {
                let feature = match self.read(table, reader, column)? {
                    Values::Numbers(values) => {
                        numeric.push(column);
                        Feature::number(values, training)
                    }
                    Values::Text(labels) => Feature::text(labels, training),
                };
                summaries.push(ColumnSummary::new(name, &feature));
                if feature.width() > 0 {
                    columns.push(Column { name: name.clone(), date: None, encoder: feature.encoder() });
                    features.push(feature);
                }
            }
        }
        let decimal_mark = reader.common_mark(numeric.into_iter());
        Ok(Fitted { inputs: Inputs::Columns(features), schema: InputSchema::Columns(columns), decimal_mark, summaries })
    }
}
