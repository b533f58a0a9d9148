//! The row that names a table's columns.

use std::collections::HashSet;

use tuner_core::hint::quoted;

use super::cell;
use super::rows::{Row, SAMPLE};

pub const WITHOUT_HEADER: &str =
    "if the file has no header, set `train.data.header` to `false`, which names the columns `column1`, `column2`…";

/// Takes the header, and any titles above it, out of `rows`.
pub fn take(rows: &mut Vec<Row>, width: usize) -> Result<Row, String> {
    rows.drain(..title_rows(rows, width));
    let header = rows.remove(0);
    if !header.has_numbers() {
        // Files that were joined end to end repeat their header.
        rows.retain(|row| !row.filled().eq(header.filled()));
    }
    if rows.is_empty() {
        return Err(format!("there are no rows below the header on line {}", header.line));
    }
    Ok(header)
}

/// The names for a table that has none. Any row could be data here, so only a line of words alone is a title.
pub fn make_up(rows: &mut Vec<Row>, width: usize) -> Row {
    let titles = rows.iter().take_while(|row| width > 1 && row.cells.len() == 1 && !row.has_numbers()).count();
    rows.drain(..titles);
    let line = rows.iter().find(|row| row.cells.len() == width).map_or(1, |row| row.line);
    Row { line, start: 0, cells: (0..width).map(numbered).collect() }
}

pub fn numbered(column: usize) -> String {
    format!("column{}", column + 1)
}

/// How many rows stand above the header: those that are mostly empty, or narrower than a row of
/// names below them.
fn title_rows(rows: &[Row], width: usize) -> usize {
    let used = rows.iter().take(SAMPLE).map(|row| row.filled().count()).max().unwrap_or(0).min(width);
    let is_title = |row: &Row, next: &Row| {
        row.filled().count() * 2 <= used
            || (row.cells.len() < width && row.extent() < next.extent() && !next.has_numbers())
    };
    rows.windows(2).take_while(|pair| is_title(&pair[0], &pair[1])).count()
}

/// The names, and how many columns at the start are indexes.
pub fn names(header: &Row) -> Result<(Vec<String>, usize), String> {
    let mut names: Vec<String> = (0..header.extent()).map(|column| header.cell(column).to_owned()).collect();
    // Each time that pandas or R reads an index back and saves it, it gets a name and another index before it.
    let is_index = |(column, name): &(usize, &String)| {
        let number = name.strip_prefix("Unnamed: ").or_else(|| name.strip_prefix("..."));
        number.is_some_and(cell::is_number) || (*column == 0 && name.is_empty())
    };
    let indexes = names.iter().enumerate().take_while(is_index).count();
    names[..indexes].iter_mut().for_each(String::clear);
    let mut seen = HashSet::new();
    match names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        Some(name) if header.has_numbers() => Err(format!(
            "expected a header on line {}, found numbers and {} twice; {WITHOUT_HEADER}",
            header.line,
            quoted(name)
        )),
        Some(name) => {
            Err(format!("line {} names two columns {}; rename one or, {WITHOUT_HEADER}", header.line, quoted(name)))
        }
        None => Ok((names, indexes)),
    }
}
