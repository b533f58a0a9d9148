//! The `train.data` section.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::Missing;
use super::field::{Field, Result};
use crate::hint::quoted;
use crate::word::words;

words! {
    /// What kind of target a model predicts.
    pub enum Task {
        Classification = "classification",
        Regression = "regression",
    }
}

/// The data that a model trains on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Data {
    /// A file or, for a model that takes one, a folder.
    pub path: PathBuf,
    /// The labels of `path`, in a format that keeps them apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<PathBuf>,
    /// Data that is measured only once, after training.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<PathBuf>,
    /// The labels of `test`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_labels: Option<PathBuf>,
    /// The column that the model `text` reads. Told from the table when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The column to predict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Told from the target's values when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    /// Columns that are not inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Columns whose cells are labels exactly as written, even where they look like numbers or like each other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// Columns of dates, each with its `strftime` format or [`Self::ANY_FORMAT`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub dates: BTreeMap<String, String>,
    /// Values that mark a missing cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// Whether a table's first row names its columns. It is taken to when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// Whether `1,5` is one and a half. Told from the file's numbers when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_comma: Option<bool>,
    /// The encoding of a table's text. Told from the file when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The height, width and channels of the image in each row of a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<[u32; 3]>,
    /// The most rows to train on. Validation keeps all of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
    /// The share of the rows that is held out for validation.
    pub validation: f64,
}

impl Data {
    /// The format of dates whose spelling is told from the file.
    pub const ANY_FORMAT: &str = "auto";

    /// The keys that name files.
    pub(super) const FILE_KEYS: [&str; 4] = ["path", "labels", "test", "test_labels"];

    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return Err(field.expected("a mapping, such as `{path: data.csv, target: label}`"));
        }
        let roles = ["text", "target", "task", "ignore", "categorical", "dates"];
        let others = ["missing", "header", "decimal_comma", "encoding", "shape", "limit", "validation"];
        field.only(&[Self::FILE_KEYS.as_slice(), &roles, &others].concat())?;
        let file = |key| field.optional(key, |field| field.text().map(PathBuf::from));
        let columns = |key| field.optional(key, |field| field.one_or_more(Field::text)).map(Option::unwrap_or_default);
        Ok(Self {
            path: field.required("path", "data.csv")?.text()?.into(),
            labels: file("labels")?,
            test: file("test")?,
            test_labels: file("test_labels")?,
            text: field.optional("text", Field::text)?,
            target: field.optional("target", Field::text)?,
            task: field.optional("task", Field::word)?,
            ignore: columns("ignore")?,
            categorical: columns("categorical")?,
            dates: field.optional("dates", dates)?.unwrap_or_default(),
            missing: field.optional("missing", Missing::read)?,
            header: field.optional("header", Field::flag)?,
            decimal_comma: field.optional("decimal_comma", Field::flag)?,
            encoding: field.optional("encoding", encoding)?,
            shape: field.optional("shape", shape)?,
            limit: field.optional("limit", Field::positive)?,
            validation: field.optional("validation", share)?.unwrap_or(0.2),
        })
    }

    /// Each file that is named, with its key.
    pub fn files_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut PathBuf)> {
        let files = [Some(&mut self.path), self.labels.as_mut(), self.test.as_mut(), self.test_labels.as_mut()];
        Self::FILE_KEYS.into_iter().zip(files).filter_map(|(key, file)| Some((key, file?)))
    }

    /// The encoding that a label of the web means, or Python's name for it.
    #[doc(hidden)]
    pub fn encoding_named(label: &str) -> std::result::Result<&'static Encoding, String> {
        let dashed = label.trim().to_lowercase().replace('_', "-");
        let of_the_web = match dashed.as_str() {
            "utf-8-sig" => "utf-8",
            "utf-16-le" => "utf-16le",
            "utf-16-be" => "utf-16be",
            "latin-1" => "latin1",
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "mac-roman" => "macintosh",
            other => other,
        };
        Encoding::for_label_no_replacement(of_the_web.as_bytes()).ok_or_else(|| {
            format!("expected an encoding such as `utf-8`, `windows-1252` or `shift_jis`, found {}", quoted(label))
        })
    }

    /// Takes out the keys that only confirm how the table is read without them, and so end a warning.
    pub(super) fn remove_confirmations(&mut self) {
        self.header.take_if(|has_header| *has_header);
        self.missing.take_if(|missing| missing.is_empty());
    }

    pub(super) fn resolve_paths(&mut self, folder: &Path) {
        self.files_mut().for_each(|(_, file)| *file = folder.join(&file));
    }
}

fn dates(field: &Field<'_>) -> Result<BTreeMap<String, String>> {
    if field.is_mapping() {
        return field.entries()?.map(|(column, format)| Ok((column.to_owned(), format.text()?))).collect();
    }
    Ok(field.one_or_more(Field::text)?.into_iter().map(|column| (column, Data::ANY_FORMAT.to_owned())).collect())
}

fn encoding(field: &Field<'_>) -> Result<String> {
    let encoding = Data::encoding_named(&field.text()?).map_err(|problem| field.error(problem))?;
    Ok(encoding.name().to_owned())
}

fn shape(field: &Field<'_>) -> Result<[u32; 3]> {
    match field.one_or_more(Field::positive).as_deref() {
        Ok(&[height, width]) => Ok([height, width, 1]),
        Ok(&[height, width, channels]) => Ok([height, width, channels]),
        _ => Err(field.expected("`[height, width]` or `[height, width, channels]`, such as `[28, 28]`")),
    }
}

fn share(field: &Field<'_>) -> Result<f64> {
    let share = field.number().ok().filter(|share| *share > 0.0 && *share < 1.0);
    share.ok_or_else(|| field.expected("a share between 0 and 1, such as 0.2"))
}
