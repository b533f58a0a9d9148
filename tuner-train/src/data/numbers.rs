//! Whether a column holds numbers, and which.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::cell::{self, DecimalMark, quoted};
use super::table::Table;

/// Reads a table's columns as numbers, where they are.
pub struct NumberReader<'a> {
    table: &'a Table,
    declared: Option<DecimalMark>,
    /// The mark that the file's numbers prove, unless they prove both. Few files need it.
    proven: OnceCell<Option<DecimalMark>>,
}

impl<'a> NumberReader<'a> {
    pub fn new(table: &'a Table, decimal_comma: Option<bool>) -> Self {
        let declared = decimal_comma.map(|comma| if comma { DecimalMark::Comma } else { DecimalMark::Point });
        Self { table, declared, proven: OnceCell::new() }
    }

    /// The column's numbers, with NaN for a missing one, or `None` if it holds text.
    pub fn read(&self, column: usize) -> Result<Option<Vec<f64>>, String> {
        // Whole numbers are the same under both marks, and are much of most files.
        let whole = self.table.cells(column).map(|cell| cell.parse::<i32>().ok().map(f64::from));
        if let Some(values) = whole.collect() {
            return Ok(Some(values));
        }
        if !self.is_numeric(column) {
            return Ok(None);
        }
        let mark = self.mark(column)?;
        let example = if mark == DecimalMark::Comma { "1,5" } else { "1.5" };
        let values = self.table.rows.iter().map(|row| {
            let cell = row.cell(column);
            cell::number(cell, mark).or_else(|| cell::is_blank(cell).then_some(f64::NAN)).ok_or_else(|| {
                let (line, cell, name) = (row.line, quoted(cell), quoted(&self.table.names[column]));
                format!(
                    "line {line}: expected a finite number such as {example} in column {name}, found {cell}; \
                     mend or empty the cell or, if the column holds labels, list it in `train.data.categorical`"
                )
            })
        });
        values.collect::<Result<_, _>>().map(Some)
    }

    /// Whether the column's words, if it has any, are more likely slips than categories.
    fn is_numeric(&self, column: usize) -> bool {
        let present = self.table.cells(column).filter(|cell| !cell::is_blank(cell));
        let (numbers, words): (Vec<_>, Vec<_>) = present.partition(|cell| cell::is_number(cell));
        let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
        numbers.len() >= words.len() || distinct(&numbers) > 4 * distinct(&words)
    }

    fn mark(&self, column: usize) -> Result<DecimalMark, String> {
        if let Some(mark) = self.declared.or_else(|| self.proven_in(column)) {
            return Ok(mark);
        }
        let Some(row) = self.table.rows.iter().find(|row| cell::is_ambiguous(row.cell(column))) else {
            return Ok(DecimalMark::Point);
        };
        let cell = row.cell(column);
        // Those who part thousands with points part their columns with semicolons.
        let customary = (cell.contains('.') && self.table.delimiter != ';').then_some(DecimalMark::Point);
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
        *self.proven.get_or_init(|| {
            let numeric = (0..self.table.names.len()).filter(|&column| self.is_numeric(column));
            let mut marks = numeric.filter_map(|column| self.proven_in(column));
            marks.next().filter(|first| marks.all(|mark| mark == *first))
        })
    }
}
