//! A column of free text, which a pretrained model reads whole.

use tuner_core::hint;
use tuner_core::spec::{Data, SpecError};

use super::cell;
use super::fault::fault;
use super::inputs::{Fitted, Inputs};
use super::roles::Roles;
use super::schema::InputSchema;
use super::summary::{ColumnSummary, Kind};
use super::table::Table;

/// Takes the column that `train.data.text` names, or else the only one that could be meant.
pub(super) fn fit(table: &Table, roles: &Roles, data: &Data) -> Result<Fitted, SpecError> {
    let column = match &data.text {
        Some(name) => table.find(name).and_then(|column| match roles.is_input(column) {
            true => Ok(column),
            false => Err("this column is the target, or is ignored; name another".to_owned()),
        }),
        None => only_text(table, roles),
    };
    let column = column.map_err(|problem| fault(data, "text", problem))?;
    let (name, texts) = (table.names[column].clone(), read(table, column));
    let missing = texts.iter().filter(|text| text.is_empty()).count();
    if missing == texts.len() {
        return Err(fault(data, "text", "this column is empty; name another"));
    }
    let summary = |other: usize| {
        let (kind, missing, inputs) = if other == column { (Kind::Prose, missing, 1) } else { (Kind::Ignored, 0, 0) };
        ColumnSummary { name: table.names[other].clone(), kind, missing, inputs }
    };
    let summaries = table.named_columns().filter(|other| *other != roles.target).map(summary).collect();
    Ok(Fitted {
        inputs: Inputs::Texts(texts),
        schema: InputSchema::Text { column: name },
        decimal_mark: None,
        summaries,
    })
}

fn only_text(table: &Table, roles: &Roles) -> Result<usize, String> {
    let has_words = |column: &usize| table.cells(*column).any(|cell| !cell::is_blank(cell) && !cell::is_number(cell));
    match Vec::from_iter(table.named_columns().filter(|column| roles.is_input(*column)).filter(has_words))[..] {
        [only] => Ok(only),
        [] => Err("no column but the target holds text; for numbers, use `model: mlp`".to_owned()),
        ref several => {
            let names = hint::list(several.iter().map(|column| &table.names[*column]));
            Err(format!("{names} all hold text; name the one to read, as in `text: {}`", table.names[several[0]]))
        }
    }
}

/// A word such as `NA` or `null` is text here, and no mark for a missing value.
pub(super) fn read(table: &Table, column: usize) -> Vec<String> {
    table.rows.iter().map(|row| row.text(column).to_owned()).collect()
}

/// What someone who asks for predictions may not expect of their file.
pub(super) fn warnings(table: &Table, column: usize) -> impl Iterator<Item = String> {
    let empty = table.rows.iter().find(|row| row.text(column).is_empty());
    let empty = empty.map(|row| format!("a text is empty, first on line {}, so the model must guess there", row.line));
    empty.into_iter().chain(uneven_lines(table))
}

/// In a file of texts alone, nothing but their order ties the predictions to them.
fn uneven_lines(table: &Table) -> Option<String> {
    let first = table.layout.header_line.filter(|_| table.names.len() == 1)? + 1;
    let uneven = table.rows.iter().zip(first..).find_map(|(row, line)| match row.line == line {
        true => row.text(0).contains('\n').then(|| format!("the quote on line {line} makes one text of several lines")),
        false => Some(format!("line {line} is empty, and no text (an empty one is written `\"\"`)")),
    });
    uneven.map(|cause| format!("{cause}, so there are fewer predictions than lines"))
}
