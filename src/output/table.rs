//! Tables, for a terminal or a spreadsheet.

use std::io;

use tuner_core::cell::{Cell, to_csv};
use tuner_core::precision::Precision;

use super::streams::{print, write};

/// Rows of cells, of which the first is the header.
#[derive(Debug)]
pub struct Table(Vec<Vec<Cell>>);

impl FromIterator<Vec<Cell>> for Table {
    fn from_iter<T: IntoIterator<Item = Vec<Cell>>>(rows: T) -> Self {
        Self(rows.into_iter().collect())
    }
}

impl Table {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        Self(vec![header.into_iter().map(Cell::from).collect()])
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.0.push(row.into_iter().collect());
    }

    pub fn print(&self, csv: bool) -> io::Result<()> {
        if csv { write(&to_csv(&self.0)?) } else { print(self.to_text()) }
    }

    /// Leaves out the columns that hold nothing, and gives the others the digits that tell their numbers apart.
    pub fn to_text(&self) -> String {
        let is_used = |column: usize| self.0.iter().skip(1).any(|row| !matches!(row.get(column), Some(Cell::Empty)));
        let used: Vec<bool> = (0..self.0.first().map_or(0, Vec::len)).map(is_used).collect();
        let float = |cell: Option<&Cell>| if let Some(Cell::Float(float)) = cell { Some(*float) } else { None };
        let precision = |column| Precision::telling_apart(self.0.iter().filter_map(|row| float(row.get(column))));
        let precisions = Vec::from_iter((0..used.len()).map(|column| used[column].then(|| precision(column))));
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING);
        for row in &self.0 {
            table.add_row(
                row.iter().zip(&precisions).filter_map(|(cell, precision)| Some(cell.with_digits((*precision)?))),
            );
        }
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        table.trim_fmt()
    }
}
