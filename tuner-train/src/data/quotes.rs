//! A stray quote at the start of a cell swallows the lines up to the next one, and the parser does not object.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::cell;
use super::rows::Row;

const MEND: &str = "put quotes around that cell, and double those within it";

pub fn check(text: &str, rows: &[Row], delimiter: u8) -> Result<(), String> {
    check_last_quote(text, rows)?;
    let known = LazyCell::new(|| HashSet::<_>::from_iter(rows.iter().flat_map(|row| row.cells.iter().enumerate())));
    let ends = rows.iter().skip(1).map(|next| next.start).chain([text.len()]);
    for (row, end) in rows.iter().zip(ends).filter(|(row, _)| row.cells.as_slice().contains('\n')) {
        let (source, line) = (text.get(row.start..end).unwrap_or_default(), row.line);
        if !row.cells.iter().filter(|cell| cell.contains('\n')).all(|cell| is_quoted_in(source, cell)) {
            return Err(format!("a quote on line {line} runs on into the next lines; {MEND}"));
        }
        let fits = |column, value: &str| cell::is_number(value.trim()) || known.contains(&(column, value));
        if has_lines_like_rows(source, row, delimiter, fits) {
            return Err(format!(
                "a quote on line {line} runs on into lines that look like rows; {MEND} or, if they are one text, join them"
            ));
        }
    }
    Ok(())
}

fn is_quoted_in(source: &str, cell: &str) -> bool {
    let opened = format!("\"{}", cell.trim_end().replace('"', "\"\""));
    source.split_once(&opened).is_some_and(|(_, rest)| rest.trim_start().starts_with('"'))
}

/// Whether, without quotes, each line of a row would be as wide as it, and have a cell that `fits` another column.
fn has_lines_like_rows(source: &str, row: &Row, delimiter: u8, fits: impl Fn(usize, &str) -> bool) -> bool {
    let lines = source.lines().filter(|line| !line.trim().is_empty());
    let lines = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split(char::from(delimiter)))));
    let mut others = (0..row.cells.len()).filter(|column| !row.cells[*column].contains('\n'));
    lines.len() > 1
        && lines.iter().all(|cells| cells.len() == row.cells.len())
        && others.any(|column| lines.iter().all(|cells| !cells[column].is_empty() && fits(column, cells[column])))
}

fn check_last_quote(text: &str, rows: &[Row]) -> Result<(), String> {
    match rows.last() {
        Some(row)
            if row.cells.iter().next_back().is_some_and(|cell| cell.contains('\n'))
                && !text.trim_end().ends_with('"') =>
        {
            Err(format!("a quote on line {} is never closed; close it, or take it out", row.line))
        }
        _ => Ok(()),
    }
}
