//! Named columns of cells, and the checks that each row belongs to them.

use std::collections::HashMap;

use serde::Serialize;
use tuner_core::hint::{self, quoted};
use unicode_normalization::UnicodeNormalization;

use super::header::{self, WITHOUT_HEADER};
use super::rows::{self, DELIMITERS, Row, SAMPLE};
use super::text::Text;
use super::{cell, quotes};

/// Each takes eight bytes of memory, even if it is empty.
const MOST_CELLS: usize = 250_000_000;
/// How a spreadsheet's closing row of sums or means starts.
const SUMMARIES: [&str; 8] = ["total", "totals", "grandtotal", "subtotal", "sum", "average", "mean", "summe"];

pub const ONE_COLUMN: &str = "it has only one column; part the columns with commas, semicolons or tabs";

/// How a table was written.
#[derive(Debug, Clone, Serialize)]
pub struct Layout {
    pub encoding: &'static str,
    /// Says that the encoding is a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    pub delimiter: char,
    pub header_line: Option<u64>,
}

pub struct Table {
    pub layout: Layout,
    /// One for each column. That of an index, or of a column without any content, is empty.
    pub names: Vec<String>,
    pub rows: Vec<Row>,
    /// The named columns, by their names without letter case or spacing.
    alike: HashMap<String, Vec<usize>>,
}

impl Table {
    pub fn parse(Text { content, encoding, warning }: Text, has_header: bool) -> Result<Self, String> {
        let text = content.as_str();
        let declared = rows::declared_delimiter(text);
        if text.bytes().filter(|byte| DELIMITERS.contains(byte) || Some(*byte) == declared).nth(MOST_CELLS).is_some() {
            return Err(format!("it has over {MOST_CELLS} cells; use a sample of the rows, or fewer columns"));
        }
        let delimiter = declared.unwrap_or_else(|| rows::guess_delimiter(text));
        let mut rows: Vec<Row> = rows::read(text, delimiter).collect();
        rows.drain(..usize::from(declared.is_some()).min(rows.len()));
        quotes::check(text, &rows, delimiter)?;

        let widths = rows.iter().take(SAMPLE).map(|row| row.cells.len());
        let (width, _) = rows::usual_width(widths).ok_or("it is empty; expected a header and rows")?;
        // A model with one input predicts from one column, but rows of several are a sign of another delimiter.
        if width == 1 && rows.iter().any(|row| row.extent() > 1) {
            return Err(ONE_COLUMN.to_owned());
        }
        let header = if has_header { header::take(&mut rows, width)? } else { header::make_up(&mut rows, width) };
        let (names, indexes) = header::names(&header)?;
        check_last_row(&rows, names.len() - indexes)?;
        rows.iter().try_for_each(|row| check_row(row, &names, indexes, header.line))?;
        let header_line = has_header.then_some(header.line);
        let layout = Layout { encoding, warning, delimiter: delimiter.into(), header_line };
        Ok(Self { layout, alike: alike(&names), names, rows })
    }

    /// The table, if its first line is `name` alone. No mark then parts a line into cells.
    pub fn of_one_column(Text { content, encoding, warning }: &Text, name: &str) -> Result<Option<Self>, String> {
        const NO_DELIMITER: u8 = 0;
        let mut rows = rows::read_all(content, NO_DELIMITER);
        let Some(header) = rows.next().filter(|header| folded(header.cell(0)) == folded(name)) else { return Ok(None) };
        let (names, rows) = (vec![name.to_owned()], Vec::from_iter(rows));
        quotes::check(content, &rows, NO_DELIMITER)?;
        let layout = Layout { encoding, warning: warning.clone(), delimiter: ',', header_line: Some(header.line) };
        Ok((!rows.is_empty()).then(|| Self { layout, alike: alike(&names), names, rows }))
    }

    /// Numbers the columns of a table without a header as if `absent` were among them.
    pub fn skip_name(&mut self, absent: &str) {
        self.names = (0..=self.names.len()).map(header::numbered).filter(|name| name != absent).collect();
        self.alike = alike(&self.names);
    }

    pub fn empty_cells(&mut self, is_missing: impl Fn(usize, &str) -> bool) {
        let columns = 0..self.names.len();
        for row in &mut self.rows {
            if columns.clone().any(|column| is_missing(column, row.cell(column))) {
                let cell = |column| if is_missing(column, row.cell(column)) { "" } else { row.cell(column) };
                row.cells = columns.clone().map(cell).collect();
            }
        }
    }

    /// The column that `name` means. Letter case and spacing count only where they tell two apart.
    pub fn column(&self, name: &str) -> Option<usize> {
        match self.alike.get(&folded(name))?[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(|&column| self.names[column] == name),
        }
    }

    /// Like [`Self::column`], with words on the columns that there are.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.column(name).ok_or_else(|| {
            let names = || self.named_columns().map(|column| self.names[column].as_str());
            let Some(line) = self.layout.header_line else {
                let last = self.names.len();
                return format!("no column `{name}`; without a header, they are `column1` to `column{last}`");
            };
            let known = hint::alternatives(name, "columns", names());
            if names().any(cell::is_number) {
                format!(
                    "no column `{name}`; line {line} holds numbers, so is the header missing? {known}; {WITHOUT_HEADER}"
                )
            } else {
                format!("no column `{name}` in the header on line {line}; {known}")
            }
        })
    }

    pub fn named_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&column| !self.names[column].is_empty())
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.cell(column))
    }
}

fn alike(names: &[String]) -> HashMap<String, Vec<usize>> {
    let mut alike = HashMap::<_, Vec<_>>::new();
    for (column, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        alike.entry(folded(name)).or_default().push(column);
    }
    alike
}

fn folded(name: &str) -> String {
    name.nfc().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

/// A spreadsheet's closing row of sums would train as one huge example, and a note below it as a class.
fn check_last_row(rows: &[Row], width: usize) -> Result<(), String> {
    let Some((last, others)) = rows.split_last() else { return Ok(()) };
    let label = last.cell(0);
    let likeness = if SUMMARIES.contains(&folded(label).trim_end_matches(':')) {
        "a row of sums"
    } else if width > 2 && last.extent() == 1 && !cell::is_number(label) && !cell::is_blank(label) {
        "a note below the table"
    } else {
        return Ok(());
    };
    if others.iter().any(|row| row.cell(0) == label) {
        return Ok(());
    }
    Err(format!("line {} starts with {}, like {likeness}; take it out", last.line, quoted(label)))
}

fn check_row(row: &Row, names: &[String], indexes: usize, header_line: u64) -> Result<(), String> {
    let (line, found, expected) = (row.line, row.cells.len(), names.len());
    let mismatch = |mend| {
        let start = quoted(row.filled().next().unwrap_or_default());
        format!(
            "line {line} (from {start}) should have {expected} cells like line {header_line}, but has {found}; {mend}"
        )
    };
    if found < expected {
        return Err(mismatch("complete the row, or take it out"));
    }
    if row.extent() > expected {
        return Err(mismatch("name every column, and put quotes around any cell that holds the delimiter"));
    }
    match (indexes..expected).find(|&column| names[column].is_empty() && !row.cell(column).is_empty()) {
        Some(column) => Err(format!(
            "line {line} has {} in column {}, which has no name; name it on line {header_line} or, {WITHOUT_HEADER}",
            quoted(row.cell(column)),
            column + 1
        )),
        None => Ok(()),
    }
}
