//! Whether a column holds numbers, and which.

use std::cell::OnceCell;
use std::collections::HashSet;

use tuner_core::hint::quoted;

use super::cell::{self, DecimalMark};
use super::table::Table;

/// The most distinct cells such as `36 months` that are taken for labels without being told so.
const FEW_LABELS: usize = 20;

/// Reads a table's columns as numbers, where they are.
pub struct NumberReader<'a> {
    table: &'a Table,
    declared: Option<DecimalMark>,
    /// The mark for a column that proves none itself.
    assumed: Option<DecimalMark>,
    /// The mark that the file's numbers prove, unless they prove both. Few files need it.
    proven: OnceCell<Option<DecimalMark>>,
}

impl<'a> NumberReader<'a> {
    pub fn new(table: &'a Table, decimal_comma: Option<bool>) -> Self {
        let declared = decimal_comma.map(|comma| if comma { DecimalMark::Comma } else { DecimalMark::Point });
        Self { table, declared, assumed: None, proven: OnceCell::new() }
    }

    /// A reader for a table whose `numeric` columns are known, from a file whose mark was `usual`.
    pub fn guided(table: &'a Table, numeric: impl Iterator<Item = usize>, usual: Option<DecimalMark>) -> Self {
        let reader = Self::new(table, None);
        Self { assumed: reader.common_mark(numeric).or(usual), ..reader }
    }

    /// The column's numbers, with NaN for a missing one, or `None` if it holds text.
    pub fn read(&self, column: usize) -> Result<Option<Vec<f64>>, String> {
        let mend = "mend or empty the cell or, if the column holds labels, list it in `train.data.categorical`";
        let numbers = self.whole(column).map(Ok);
        match numbers.or_else(|| self.is_numeric(column).then(|| self.parse(column, mend))) {
            Some(numbers) => numbers.map(Some),
            None => self.check_unwrapped(column).map(|()| None),
        }
    }

    /// Measurements that all have the same unit, or the same odd quotes, would lose their order as labels.
    fn check_unwrapped(&self, column: usize) -> Result<(), String> {
        let present = || self.table.cells(column).filter(|cell| !cell::is_blank(cell));
        let Some((first, wrapping)) = present().next().and_then(|cell| Some((cell, cell::wrapping(cell)?))) else {
            return Ok(());
        };
        if present().any(|cell| cell::wrapping(cell) != Some(wrapping)) || distinct(present()) <= FEW_LABELS {
            return Ok(());
        }
        Err(format!(
            "column {} holds numbers with a unit or in quotes, such as {}; \
             leave only the numbers or, if they are labels, list it in `train.data.categorical`",
            quoted(&self.table.names[column]),
            quoted(first)
        ))
    }

    /// The numbers of a column that must hold some, with NaN for a missing one.
    pub fn numbers(&self, column: usize, mend: &str) -> Result<Vec<f64>, String> {
        self.whole(column).map_or_else(|| self.parse(column, mend), Ok)
    }

    /// Whole numbers are the same under both marks, and are much of most files.
    fn whole(&self, column: usize) -> Option<Vec<f64>> {
        self.table.cells(column).map(|cell| cell.parse::<i32>().ok().map(f64::from)).collect()
    }

    fn parse(&self, column: usize, mend: &str) -> Result<Vec<f64>, String> {
        let mark = self.mark(column)?;
        let example = if mark == DecimalMark::Comma { "1,5" } else { "1.5" };
        let values = self.table.rows.iter().map(|row| {
            let cell = row.cell(column);
            cell::number(cell, mark).or_else(|| cell::is_blank(cell).then_some(f64::NAN)).ok_or_else(|| {
                let (line, cell, name) = (row.line, quoted(cell), quoted(&self.table.names[column]));
                format!(
                    "line {line}: expected a finite number such as {example} in column {name}, found {cell}; {mend}"
                )
            })
        });
        values.collect()
    }

    /// Whether the column's words, if it has any, are more likely mistakes than categories.
    fn is_numeric(&self, column: usize) -> bool {
        let present = self.table.cells(column).filter(|cell| !cell::is_blank(cell));
        let (numbers, words): (Vec<_>, Vec<_>) = present.partition(|cell| cell::is_number(cell));
        if numbers.len() >= words.len() {
            return true;
        }
        let (values, are_wrapped) = (distinct(numbers), words.iter().all(|word| cell::wrapping(word).is_some()));
        (values > FEW_LABELS && are_wrapped) || values > 4 * distinct(words)
    }

    pub fn mark(&self, column: usize) -> Result<DecimalMark, String> {
        if let Some(mark) = self.declared.or_else(|| self.proven_in(column)).or(self.assumed) {
            return Ok(mark);
        }
        let Some(row) = self.table.rows.iter().find(|row| cell::is_ambiguous(row.cell(column))) else {
            return Ok(DecimalMark::Point);
        };
        let cell = row.cell(column);
        // Those who part thousands with points part their columns with semicolons.
        let customary = (cell.contains('.') && self.table.layout.delimiter != ';').then_some(DecimalMark::Point);
        self.proven().or(customary).ok_or_else(|| {
            format!(
                "line {}: {} in column {} could have decimals or thousands; \
                 set `train.data.decimal_comma` to `true` if this file writes a half as 0,5, or else to `false`",
                row.line,
                quoted(cell),
                quoted(&self.table.names[column])
            )
        })
    }

    fn proven_in(&self, column: usize) -> Option<DecimalMark> {
        self.table.cells(column).filter(|cell| cell.contains(['.', ','])).find_map(cell::mark)
    }

    fn proven(&self) -> Option<DecimalMark> {
        let numeric = (0..self.table.names.len()).filter(|&column| self.is_numeric(column));
        *self.proven.get_or_init(|| self.common_mark(numeric))
    }

    /// The mark that the study declares, or else the only one that `columns` prove.
    pub fn common_mark(&self, columns: impl Iterator<Item = usize>) -> Option<DecimalMark> {
        let mut marks = columns.filter_map(|column| self.proven_in(column));
        self.declared.or_else(|| marks.next().filter(|first| marks.all(|mark| mark == *first)))
    }
}

fn distinct<'a>(cells: impl IntoIterator<Item = &'a str>) -> usize {
    cells.into_iter().collect::<HashSet<_>>().len()
}
