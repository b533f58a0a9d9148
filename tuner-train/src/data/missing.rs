//! Emptying the cells that `train.data.missing` names.

use tuner_core::spec::Missing;

use super::cell::{self, DecimalMark};
use super::numbers::NumberReader;
use super::table::Table;

/// A mark that is a number matches however the file spells it: `-200`, `-200.0` or `-200,0`.
pub fn empty_cells(table: &mut Table, missing: &Missing, reader: impl Fn(&Table) -> NumberReader<'_>) {
    let mut marks: Vec<&[String]> = vec![&[]; table.names.len()];
    match missing {
        Missing::Everywhere(all) => marks.fill(all),
        Missing::ByColumn(columns) => {
            let present = columns.iter().filter_map(|(name, own)| Some((table.column(name)?, own)));
            present.for_each(|(column, own)| marks[column] = own);
        }
    }
    let reader = reader(table);
    let columns = marks.into_iter().enumerate().map(|(column, words)| {
        let numbers: Vec<f64> = words.iter().filter_map(|word| cell::any_number(word)).collect();
        let decimal_mark = if numbers.is_empty() { None } else { reader.mark(column).ok() };
        (words, numbers, decimal_mark.unwrap_or(DecimalMark::Point))
    });
    let columns: Vec<_> = columns.collect();
    table.empty_cells(|column, cell| {
        let (words, numbers, decimal_mark) = &columns[column];
        words.iter().any(|word| word.eq_ignore_ascii_case(cell))
            || (!numbers.is_empty() && cell::number(cell, *decimal_mark).is_some_and(|it| numbers.contains(&it)))
    });
}
