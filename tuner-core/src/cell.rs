//! The cells of tables, for a terminal or a spreadsheet.

use std::io;

use crate::Value;
use crate::hint::{abridged, printable};
use crate::precision::Precision;

/// The characters that people are shown from the start of a long text, and from its end.
const START_SHOWN: usize = 72;
const END_SHOWN: usize = 24;
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// One cell. People get numbers rounded and text shortened; a spreadsheet gets both whole.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    Empty,
    Int(i64),
    Float(f64),
    Text(String),
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float),
            other => Self::Text(other.to_string()),
        }
    }
}

impl From<u32> for Cell {
    fn from(int: u32) -> Self {
        Self::Int(int.into())
    }
}

impl From<u64> for Cell {
    fn from(int: u64) -> Self {
        int.try_into().map_or(Self::Float(int as f64), Self::Int)
    }
}

impl From<f64> for Cell {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    pub fn for_people(&self) -> String {
        self.with_digits(Precision::USUAL)
    }

    /// The same with more digits.
    pub fn with_digits(&self, precision: Precision) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Int(int) => int.to_string(),
            Self::Float(float) => {
                let (exact, rounded) = (format!("{float:?}"), precision.number(*float));
                if exact.len() <= rounded.len().max(3) { exact } else { rounded }
            }
            Self::Text(text) => {
                abridged(&printable(&Vec::from_iter(text.split_whitespace()).join(" ")), START_SHOWN, END_SHOWN)
            }
        }
    }

    fn for_spreadsheets(&self) -> String {
        match self {
            Self::Float(float) => format!("{float:?}"),
            Self::Text(text) => {
                let text = printable(text);
                // The apostrophe keeps a spreadsheet from running the text as a formula.
                if text.trim_start().starts_with(FORMULA_SIGNS) { format!("'{text}") } else { text }
            }
            Self::Empty | Self::Int(_) => self.for_people(),
        }
    }
}

pub fn to_csv(rows: impl IntoIterator<Item: AsRef<[Cell]>>) -> io::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.as_ref().iter().map(Cell::for_spreadsheets))?;
    }
    String::from_utf8(writer.into_inner().map_err(csv::IntoInnerError::into_error)?).map_err(io::Error::other)
}

/// A user's name for a column, with its `group` before it where it could be taken for another.
pub fn column_name(group: &str, name: &str, taken: &[&str]) -> String {
    let is_ambiguous = taken.contains(&name) || name.starts_with("params.") || name.starts_with("metrics.");
    if is_ambiguous { format!("{group}.{name}") } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_spreadsheet_and_numbers_stay_whole() {
        let rows: [[Cell; 2]; 3] = [
            ["=name".into(), "value".into()],
            ["@SUM(A1),x".into(), (-0.1 - 0.2).into()],
            ["\t=1".into(), "\r=1".into()],
        ];
        assert_eq!(to_csv(rows).unwrap(), "'=name,value\n\"'@SUM(A1),x\",-0.30000000000000004\n'\t=1,\\r=1\n");
    }
}
