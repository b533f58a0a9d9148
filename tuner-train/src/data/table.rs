//! From text to named columns of cells: the delimiter, the header and the rows.

use std::collections::{BTreeMap, HashMap, HashSet};

use csv::StringRecord;
use serde::Serialize;
use tuner_core::hint::{self, quoted};
use unicode_normalization::UnicodeNormalization;

use super::cell;
use super::text::Text;

/// Rarest first, which settles a tie: a file with semicolons may well have commas in its numbers.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// The rows from which the delimiter and the header are told.
const SAMPLE: usize = 50;
/// Each takes eight bytes of memory, even if it is empty.
const MOST_CELLS: usize = 250_000_000;
/// How a spreadsheet's closing row of sums or means starts.
const SUMMARIES: [&str; 8] = ["total", "totals", "grandtotal", "subtotal", "sum", "average", "mean", "summe"];

pub const ONE_COLUMN: &str = "it has only one column; part the columns with commas, semicolons or tabs";
pub const WITHOUT_HEADER: &str =
    "if the file has no header, set `train.data.header` to `false`, which names the columns `column1`, `column2`…";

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

pub struct Row {
    pub line: u64,
    cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", bare)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(bare).filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last one with any content.
    fn extent(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    fn has_numbers(&self) -> bool {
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

impl Table {
    pub fn parse(Text { content, encoding, warning }: Text, has_header: bool) -> Result<Self, String> {
        let text = content.as_str();
        let declared = declared_delimiter(text);
        if text.bytes().filter(|byte| DELIMITERS.contains(byte) || Some(*byte) == declared).nth(MOST_CELLS).is_some() {
            return Err(format!("it has over {MOST_CELLS} cells; use a sample of the rows, or fewer columns"));
        }
        let delimiter = declared.unwrap_or_else(|| guess_delimiter(text));
        let mut rows: Vec<Row> = rows(text, delimiter).collect();
        rows.drain(..usize::from(declared.is_some()).min(rows.len()));
        check_last_quote(text, &rows)?;

        let widths = rows.iter().take(SAMPLE).map(|row| row.cells.len());
        let (width, _) = usual_width(widths).ok_or("it is empty; expected a header and rows")?;
        // A model with one input predicts from one column, but rows of several are a sign of another delimiter.
        if width == 1 && rows.iter().any(|row| row.extent() > 1) {
            return Err(ONE_COLUMN.to_owned());
        }
        let header = if has_header { take_header(&mut rows, width)? } else { numbered_header(&mut rows, width) };
        let (names, indexes) = names(&header)?;
        check_last_row(&rows, names.len() - indexes)?;
        rows.iter().try_for_each(|row| check_row(row, &names, indexes, header.line))?;
        let header_line = has_header.then_some(header.line);
        let layout = Layout { encoding, warning, delimiter: delimiter.into(), header_line };
        Ok(Self { layout, alike: alike(&names), names, rows })
    }

    /// Numbers the columns of a table without a header as if `absent` were among them.
    pub fn skip_name(&mut self, absent: &str) {
        self.names = (0..=self.names.len()).map(numbered).filter(|name| name != absent).collect();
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

/// The rows that have any content.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // A flexible reader of text in memory meets no errors.
    let rows = reader.into_records().flatten().filter_map(|cells| {
        // The position lies before any blank lines that the reader passed over.
        let position = cells.position()?;
        let blank = text.as_bytes().iter().skip(position.byte() as usize).take_while(|byte| **byte == b'\n').count();
        Some(Row { line: position.line() + blank as u64, cells })
    });
    rows.filter(|row| row.filled().next().is_some())
}

/// The delimiter in an opening line such as `sep=;`, which Excel understands.
fn declared_delimiter(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    let delimiter = rest.bytes().next().filter(|byte| byte.is_ascii() && !b"\n\"".contains(byte))?;
    key.eq_ignore_ascii_case("sep=").then_some(delimiter)
}

/// The delimiter that parts the most rows into the same number of cells.
fn guess_delimiter(text: &str) -> u8 {
    let agreement = |&delimiter: &u8| {
        usual_width(rows(text, delimiter).take(SAMPLE).map(|row| row.cells.len()).filter(|width| *width > 1))
            .map_or(0, |(_, count)| count)
    };
    DELIMITERS.into_iter().rev().max_by_key(agreement).unwrap_or(b',')
}

/// The commonest width, and how often it occurs.
fn usual_width(widths: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

fn take_header(rows: &mut Vec<Row>, width: usize) -> Result<Row, String> {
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
fn numbered_header(rows: &mut Vec<Row>, width: usize) -> Row {
    let titles = rows.iter().take_while(|row| width > 1 && row.cells.len() == 1 && !row.has_numbers()).count();
    rows.drain(..titles);
    let line = rows.iter().find(|row| row.cells.len() == width).map_or(1, |row| row.line);
    Row { line, cells: (0..width).map(numbered).collect() }
}

fn numbered(column: usize) -> String {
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

/// A quote that is never closed swallows the rest of the file, and the parser does not object.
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

/// The names, and how many columns at the start are indexes.
fn names(header: &Row) -> Result<(Vec<String>, usize), String> {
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
