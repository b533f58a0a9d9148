//! A column of text, as its distinct values.

use std::collections::HashMap;

use indexmap::IndexSet;
use tuner_core::hint::quoted;
use unicode_normalization::UnicodeNormalization;

use super::table::Table;

/// With more values than this a column is ids or prose, where two are alike by chance.
const MOST_COMPARED: usize = 1_000;

pub struct Labels {
    /// In order of appearance, so that renaming a value changes no score.
    pub names: Vec<String>,
    /// For each row, the index of its name.
    pub codes: Vec<Option<u32>>,
}

impl Labels {
    pub fn new<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut names = IndexSet::new();
        let codes = cells.map(|cell| Some(names.insert_full(cell?).0 as u32)).collect();
        Self { names: names.into_iter().map(str::to_owned).collect(), codes }
    }

    /// Refuses two values that may be one: `Male` and `male` usually are, but `Aa` and `aa` are not.
    pub fn check_spelling(&self, table: &Table, column: usize) -> Result<(), String> {
        if self.names.len() > MOST_COMPARED {
            return Ok(());
        }
        let mut seen = HashMap::new();
        let Some((first, second)) = self.names.iter().find_map(|name| Some((seen.insert(folded(name), name)?, name)))
        else {
            return Ok(());
        };
        let line = |name| table.rows.iter().find(|row| row.cell(column) == name).map_or(0, |row| row.line);
        Err(format!(
            "column {} has {} on line {} and {} on line {}, which differ only in letter case, a full stop or \
             character width; spell them alike or, to keep them apart, list the column in `train.data.categorical`",
            quoted(&table.names[column]),
            quoted(first),
            line(first.as_str()),
            quoted(second),
            line(second.as_str())
        ))
    }
}

/// The labels that a model knows, by what training would have refused to tell apart.
pub struct Spellings<'a>(HashMap<String, Option<&'a str>>);

impl<'a> Spellings<'a> {
    pub fn new(known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut alike = HashMap::new();
        for name in known {
            alike.entry(folded(name)).and_modify(|only| *only = None).or_insert(Some(name));
        }
        Self(alike)
    }

    /// The one known label that `cell` resembles, or else `cell`. A spreadsheet saves `true` as `TRUE`.
    pub fn of(&self, cell: &'a str) -> &'a str {
        self.0.get(&folded(cell)).copied().flatten().unwrap_or(cell)
    }
}

fn folded(name: &str) -> String {
    name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}
