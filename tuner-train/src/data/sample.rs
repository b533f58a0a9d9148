//! A file that a model did not train on, read as its training file was.

use std::collections::HashMap;
use std::path::Path;

use tuner_core::Value;
use tuner_core::hint::{self, quoted};

use super::cell;
use super::feature::{Encoder, Feature, Scale};
use super::file::Content;
use super::images::Images;
use super::labels::{Labels, Spellings};
use super::numbers::NumberReader;
use super::schema::{Column, InputSchema, OutputSchema, Schema};
use super::table::Table;
use super::target::{Targets, number_class};
use super::{Examples, Inputs, missing, prose, sentinel};

const MEND: &str = "mend or empty the cell";

pub struct Sample {
    pub rows: usize,
    pub inputs: Inputs,
    /// What was guessed, and what the model cannot make use of.
    pub warnings: Vec<String>,
    truth: Option<Truth>,
}

/// The targets that a file has.
pub struct Truth {
    pub rows: Vec<usize>,
    pub targets: Targets,
    /// How many other rows have a class that the model lacks.
    pub unknown: usize,
}

impl Sample {
    pub fn read(path: &Path, encoding: Option<&str>, schema: &Schema) -> Result<Self, String> {
        Self::new(Content::read_like(path, encoding, schema)?, schema)
    }

    pub(super) fn new(content: Content, schema: &Schema) -> Result<Self, String> {
        match (content, &schema.inputs) {
            (Content::Table(table), _) => Self::from_table(&prepared(table, schema)?, schema),
            (Content::Idx(idx), InputSchema::Image { shape, scale, .. }) => {
                let images = Images::from_idx(idx, Some(*shape))?;
                Ok(Self {
                    rows: images.count,
                    inputs: Inputs::Images(images, *scale),
                    warnings: Vec::new(),
                    truth: None,
                })
            }
            (Content::Idx(_), InputSchema::Columns(_) | InputSchema::Text { .. }) => {
                Err("expected a table like the one that the model trained on, found an IDX file".to_owned())
            }
        }
    }

    fn from_table(table: &Table, schema: &Schema) -> Result<Self, String> {
        let target = table.column(&schema.target);
        let places = match &schema.inputs {
            InputSchema::Columns(columns) => find_all(table, columns.iter().map(|column| &column.name))?,
            InputSchema::Image { columns, .. } if !columns.is_empty() => find_all(table, columns)?,
            InputSchema::Image { .. } => table.named_columns().filter(|column| Some(*column) != target).collect(),
            InputSchema::Text { column } => find_all(table, [column])?,
        };
        // `Price` may be an input where `price` was the target.
        let target = target.filter(|target| !places.contains(target));
        let numeric = places.iter().enumerate().filter(|(index, _)| match &schema.inputs {
            InputSchema::Columns(columns) => {
                matches!(columns[*index], Column { encoder: Encoder::Number { .. }, date: None, .. })
            }
            InputSchema::Image { .. } => true,
            InputSchema::Text { .. } => false,
        });
        let reader = NumberReader::guided(table, numeric.map(|(_, column)| *column), schema.decimal_mark);

        let mut warnings = Vec::from_iter(table.layout.warning.clone());
        let inputs = match &schema.inputs {
            InputSchema::Columns(columns) => {
                let is_empty = |place: usize| table.cells(place).all(cell::is_missing);
                for (column, _) in columns.iter().zip(&places).filter(|(_, place)| is_empty(**place)) {
                    warnings
                        .push(format!("column `{}` has no values, so the model must guess without it", column.name));
                }
                let read = |(column, &place)| read_feature(table, &reader, column, place, &mut warnings);
                Inputs::Columns(columns.iter().zip(&places).map(read).collect::<Result<_, _>>()?)
            }
            InputSchema::Image { shape, scale, .. } => {
                Inputs::Images(Images::from_table(table, &reader, &places, *shape)?, *scale)
            }
            InputSchema::Text { .. } => {
                warnings.extend(prose::warnings(table, places[0]));
                Inputs::Texts(prose::read(table, places[0]))
            }
        };
        warnings.dedup();
        let mut sample = Self { rows: table.rows.len(), inputs, warnings, truth: None };
        match (target, &schema.outputs) {
            (None, _) => {}
            (Some(column), OutputSchema::Classes(classes)) if classes.iter().all(|class| class.as_str().is_some()) => {
                let spellings = Spellings::new(classes.iter().filter_map(Value::as_str));
                let cells =
                    table.cells(column).map(|cell| (!cell::is_missing(cell)).then(|| spellings.of(cell).to_owned()));
                sample.set_classes(cells, classes);
            }
            (Some(column), outputs) => {
                let values = reader.numbers(column, MEND)?;
                if let OutputSchema::Number(scale) = outputs {
                    sample.warnings.extend(mark_warning(&schema.target, &values, *scale));
                }
                sample.set_numbers(&values, outputs);
            }
        }
        Ok(sample)
    }

    /// Takes a target for each row, with NaN for a missing one.
    pub(super) fn set_numbers(&mut self, values: &[f64], outputs: &OutputSchema) {
        let present = values.iter().map(|value| (!value.is_nan()).then_some(*value));
        match outputs {
            OutputSchema::Classes(classes) => {
                self.set_classes(present.map(|value| Some(number_class(value?).to_string())), classes);
            }
            OutputSchema::Number(scale) => {
                let (rows, values) =
                    present.enumerate().filter_map(|(row, value)| Some((row, scale.apply(value?)))).unzip();
                self.truth = Some(Truth { rows, targets: Targets::Numbers(values), unknown: 0 });
            }
        }
    }

    fn set_classes(&mut self, names: impl Iterator<Item = Option<String>>, classes: &[Value]) {
        let label_of: HashMap<String, u32> = classes.iter().map(Value::to_string).zip(0..).collect();
        let present = names.enumerate().filter_map(|(row, name)| Some((row, name?)));
        let (known, unknown): (Vec<_>, Vec<_>) = present.partition(|(_, name)| label_of.contains_key(name));
        if let Some((_, name)) = unknown.first() {
            let (name, rows) = (quoted(name), self.share(unknown.len()));
            self.warnings.push(format!("a class that the model lacks, such as {name}, counts as wrong in {rows}"));
        }
        let (rows, labels) = known.iter().map(|(row, name)| (*row, label_of[name])).unzip();
        self.truth = Some(Truth { rows, targets: Targets::Classes(labels), unknown: unknown.len() });
    }

    fn share(&self, rows: usize) -> String {
        format!("{rows} of {} rows", self.rows)
    }

    /// How many rows have a target that the model could predict.
    pub fn rows_with_target(&self) -> usize {
        self.truth.as_ref().map_or(0, |truth| truth.rows.len())
    }

    /// The targets, if any row has one.
    pub fn truth(&self) -> Option<&Truth> {
        self.truth.as_ref().filter(|truth| truth.rows.len() + truth.unknown > 0)
    }

    /// The rows that have a target, if any has.
    pub fn examples(&self) -> Option<Examples> {
        let Truth { rows, targets, unknown } = self.truth()?;
        Some(Examples {
            inputs: self.inputs.encode(rows),
            texts: self.inputs.texts(rows),
            targets: targets.clone(),
            unknown: *unknown,
        })
    }
}

/// The table with the names and the missing cells that the training file would have.
fn prepared(mut table: Table, schema: &Schema) -> Result<Table, String> {
    match (schema.unnamed_columns, table.names.len()) {
        (Some(expected), found) if found + 1 == expected => table.skip_name(&schema.target),
        (Some(expected), found) if found != expected => {
            return Err(format!(
                "expected {expected} columns and no header, as in the training file, or all but `{}`; found {found}",
                schema.target
            ));
        }
        _ => {}
    }
    if let Some(marks) = &schema.missing {
        missing::empty_cells(&mut table, marks, |table| NumberReader::guided(table, 0..0, schema.decimal_mark));
    }
    Ok(table)
}

fn mark_warning(name: &str, values: &[f64], scale: Scale) -> Option<String> {
    let (mark, name) = (sentinel::find_new(values, scale)?, quoted(name));
    Some(format!("`{mark}` in column {name} counts as a measurement; if it marks a missing value, empty those cells"))
}

fn find_all<'a>(table: &Table, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<usize>, String> {
    let found: Vec<_> = names.into_iter().map(|name| table.column(name).ok_or(name)).collect();
    let mut missing: Vec<_> = found.iter().filter_map(|place| place.err()).collect();
    missing.dedup();
    if missing.is_empty() {
        return Ok(found.into_iter().flatten().collect());
    }
    Err(format!(
        "the model needs {}, which the header on line {} lacks; its columns are {}",
        hint::list(missing),
        table.layout.header_line.unwrap_or(1),
        hint::list(table.named_columns().map(|column| &table.names[column]))
    ))
}

fn read_feature(
    table: &Table,
    reader: &NumberReader<'_>,
    Column { name, date, encoder }: &Column,
    place: usize,
    warnings: &mut Vec<String>,
) -> Result<Feature, String> {
    match encoder {
        &Encoder::Number { scale, flags_missing } => {
            let values = date.as_ref().map_or_else(|| reader.numbers(place, MEND), |date| date.read(table, place))?;
            warnings.extend(mark_warning(name, &values, scale).filter(|_| date.is_none()));
            Ok(Feature::Number { values, scale, flags_missing })
        }
        Encoder::Text { vocabulary } => {
            let is_known = |cell: &str| cell::is_blank(cell) || vocabulary.iter().any(|known| known == cell);
            let spellings = Spellings::new(vocabulary.iter().map(String::as_str));
            let cells: Vec<_> = table.cells(place).map(|cell| spellings.of(cell)).collect();
            let unknown: Vec<_> = cells.iter().filter(|cell| !is_known(cell)).collect();
            if let Some(first) = unknown.first() {
                let (name, first, count, rows) = (quoted(name), quoted(first), unknown.len(), table.rows.len());
                warnings.push(format!(
                    "a value of {name} that the model lacks, such as {first}, \
                     counts as missing in {count} of {rows} rows"
                ));
            }
            Ok(Feature::in_vocabulary(Labels::new(cells.into_iter().map(Some)), vocabulary))
        }
    }
}
