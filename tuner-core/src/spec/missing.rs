//! `train.data.missing`: the values that a table writes where it has none.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};

/// Values that mark a missing cell, besides the usual ones such as `NA`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Missing {
    /// The same in all columns.
    Everywhere(Vec<String>),
    /// Those of each named column.
    ByColumn(BTreeMap<String, Vec<String>>),
}

impl Missing {
    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return field.one_or_more(Field::text).map(Self::Everywhere);
        }
        let column = |(name, marks): (&str, Field<'_>)| Ok((name.to_owned(), marks.one_or_more(Field::text)?));
        field.entries()?.map(column).collect::<Result<_>>().map(Self::ByColumn)
    }

    /// Whether it only says that every number is a measurement.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Everywhere(marks) => marks.is_empty(),
            Self::ByColumn(columns) => columns.values().all(Vec::is_empty),
        }
    }
}
