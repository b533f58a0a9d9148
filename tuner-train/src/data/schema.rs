//! What training learned about its data, which is all that it takes to read another file alike.

use serde::{Deserialize, Serialize};
use tuner_core::Value;
use tuner_core::spec::{Missing, Task};

use super::cell::DecimalMark;
use super::dates::DateInput;
use super::feature::{Encoder, Scale};
use super::images::Shape;

/// The most values that the encoded inputs may have: 4 GiB of them.
pub(super) const MOST_VALUES: usize = 1 << 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Schema {
    pub inputs: InputSchema,
    /// That of the training file, for numbers such as `1,234` in a file that proves none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// How many columns the training file has, if it has no header. Then no other file has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unnamed_columns: Option<usize>,
    /// The target's column.
    pub target: String,
    pub outputs: OutputSchema,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputSchema {
    Columns(Vec<Column>),
    /// `columns` names the pixels, unless they came from an IDX file.
    Image {
        shape: Shape,
        scale: Scale,
        columns: Vec<String>,
    },
    Text {
        column: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// A column of dates is listed once for each number that it gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<DateInput>,
    #[serde(flatten)]
    pub encoder: Encoder,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputSchema {
    /// One output for each. They are all text or all numbers.
    Classes(Vec<Value>),
    /// One output, on this scale.
    Number(Scale),
}

impl Schema {
    pub fn has_header(&self) -> bool {
        self.unnamed_columns.is_none()
    }

    /// Whether release 0.1.0 would read another file by this schema as it is meant.
    pub fn suits_first_release(&self) -> bool {
        let has_dates = matches!(&self.inputs, InputSchema::Columns(all) if all.iter().any(|it| it.date.is_some()));
        self.has_header() && self.missing.is_none() && !has_dates && self.inputs.text_column().is_none()
    }

    /// Refuses what no training could have produced.
    pub fn check(&self) -> Result<(), String> {
        match (self.inputs.width(), self.outputs.width()) {
            (1..=MOST_VALUES, 1..) => Ok(()),
            (inputs, outputs) => Err(format!("no model has {inputs} inputs and {outputs} outputs")),
        }
    }
}

impl InputSchema {
    /// How many inputs a row has. A text is one.
    pub fn width(&self) -> usize {
        match self {
            Self::Columns(columns) => columns.iter().map(|column| column.encoder.width()).sum(),
            Self::Image { shape, .. } => shape.values(),
            Self::Text { .. } => 1,
        }
    }

    pub fn shape(&self) -> Option<Shape> {
        match self {
            Self::Columns(_) | Self::Text { .. } => None,
            Self::Image { shape, .. } => Some(*shape),
        }
    }

    pub fn text_column(&self) -> Option<&str> {
        if let Self::Text { column } = self { Some(column) } else { None }
    }
}

impl OutputSchema {
    pub fn width(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.len(),
            Self::Number(_) => 1,
        }
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Classes(_) => Task::Classification,
            Self::Number(_) => Task::Regression,
        }
    }
}
