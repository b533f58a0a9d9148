//! From text to rows of cells, by the delimiter that it has.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::cell;

/// Rarest first, which settles a tie: a file with semicolons may well have commas in its numbers.
pub const DELIMITERS: [u8; 4] = *b"\t;|,";
/// The rows from which the delimiter and the header are told.
pub const SAMPLE: usize = 50;

pub struct Row {
    pub line: u64,
    /// Where it begins in the file's text.
    pub start: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", bare)
    }

    /// Like [`Self::cell`], but a text that is a quotation keeps its marks.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).filter(|cell| cell.starts_with('"')).map_or_else(|| self.cell(column), str::trim_end)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(bare).filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last one with any content.
    pub fn extent(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn has_numbers(&self) -> bool {
        self.filled().any(cell::is_number)
    }
}

/// Takes off spaces, and the quotes that a space before them hid from the parser.
fn bare(cell: &str) -> &str {
    if cell.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
        && cell.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric)
    {
        return cell;
    }
    // Spaces of no width come from web pages, and from files that were joined end to end.
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// The rows that have any content.
pub fn read(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    read_all(text, delimiter).filter(|row| row.filled().next().is_some())
}

/// Every row but blank lines.
pub fn read_all(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // A flexible reader of text in memory meets no errors.
    reader.into_records().flatten().filter_map(|cells| {
        // The position lies before any blank lines that the reader passed over.
        let position = cells.position()?;
        let blank = text.as_bytes().iter().skip(position.byte() as usize).take_while(|byte| **byte == b'\n').count();
        Some(Row { line: position.line() + blank as u64, start: position.byte() as usize, cells })
    })
}

/// The delimiter in an opening line such as `sep=;`, which Excel understands.
pub fn declared_delimiter(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    let delimiter = rest.bytes().next().filter(|byte| byte.is_ascii() && !b"\n\"".contains(byte))?;
    key.eq_ignore_ascii_case("sep=").then_some(delimiter)
}

/// The delimiter that parts the most rows into the same number of cells.
pub fn guess_delimiter(text: &str) -> u8 {
    let agreement = |&delimiter: &u8| {
        usual_width(read(text, delimiter).take(SAMPLE).map(|row| row.cells.len()).filter(|width| *width > 1))
            .map_or(0, |(_, count)| count)
    };
    DELIMITERS.into_iter().rev().max_by_key(agreement).unwrap_or(b',')
}

/// The commonest width, and how often it occurs.
pub fn usual_width(widths: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}
