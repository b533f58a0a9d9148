//! The `train.data` section.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::field::{Field, Result};
use crate::word::words;

words! {
    /// What kind of target a model predicts.
    pub enum Task {
        Classification = "classification",
        Regression = "regression",
    }
}

/// The data that a model trains on.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Data {
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// The column to predict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Told from the target's values when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    /// Columns that are not inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Columns whose cells are labels exactly as written, even where they look like numbers or like each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// Whether `1,5` is one and a half. Told from the file's numbers when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_comma: Option<bool>,
    /// The share of the rows that is held out for validation.
    pub validation: f64,
}

impl Data {
    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return Err(field.expected("a mapping, such as `{path: data.csv, target: label}`"));
        }
        field.only(&["path", "target", "task", "ignore", "categorical", "decimal_comma", "validation"])?;
        let columns = |key| field.optional(key, |field| field.one_or_more(Field::text)).map(Option::unwrap_or_default);
        Ok(Self {
            path: field.required("path", "data.csv")?.text()?.into(),
            target: field.optional("target", Field::text)?,
            task: field.optional("task", Field::word)?,
            ignore: columns("ignore")?,
            categorical: columns("categorical")?,
            decimal_comma: field.optional("decimal_comma", Field::flag)?,
            validation: field.optional("validation", share)?.unwrap_or(0.2),
        })
    }

    pub(super) fn resolve_paths(&mut self, folder: &Path) {
        self.path = folder.join(&self.path);
    }
}

/// JSON cannot hold a path that is not UTF-8. Spelt as nearly as possible, it shows up as a missing file.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

fn share(field: &Field<'_>) -> Result<f64> {
    let share = field.number().ok().filter(|share| *share > 0.0 && *share < 1.0);
    share.ok_or_else(|| field.expected("a share between 0 and 1, such as 0.2"))
}
