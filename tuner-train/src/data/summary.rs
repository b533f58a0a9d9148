//! An account of how a data file was read.

use std::fmt;

use serde::Serialize;
use tuner_core::hint::counted;
use tuner_core::spec::Task;

use super::feature::Feature;
use super::images::Shape;
use super::table::Layout;
use super::target::Target;

/// The most columns or classes that are printed one by one.
const MOST_SHOWN: usize = 20;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub file: String,
    /// An IDX file has none.
    #[serde(flatten)]
    pub layout: Option<Layout>,
    pub rows: usize,
    pub rows_without_target: usize,
    pub training_rows: usize,
    pub validation_rows: usize,
    pub target: TargetSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<TestSummary>,
    /// Images have a shape in place of columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    pub columns: Vec<ColumnSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
}

/// What a table may well mean other than it is read.
#[derive(Debug, Clone, Serialize)]
pub struct Doubt {
    /// The key of `train.data` that settles it.
    pub key: &'static str,
    pub message: String,
    /// The value of `key` that the file suggests, unless only the user can say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TestSummary {
    pub file: String,
    pub rows: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TargetSummary {
    pub name: String,
    pub task: Task,
    /// Why the task is what it is.
    pub reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Class>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Class {
    pub name: String,
    pub rows: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct ColumnSummary {
    pub name: String,
    #[serde(flatten)]
    pub kind: Kind,
    pub missing: usize,
    /// How many of the network's inputs come from it.
    pub inputs: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Kind {
    Number,
    Text { values: usize },
    Date { format: String },
    Prose,
    Ignored,
    Empty,
    Index,
}

impl TargetSummary {
    pub(super) fn new(name: &str, target: &Target, reason: String) -> Self {
        let mut classes = Vec::new();
        if let Target::Classes { names, labels } = target {
            classes.extend(names.iter().map(|name| Class { name: name.to_string(), rows: 0 }));
            labels.iter().for_each(|&label| classes[label as usize].rows += 1);
        }
        Self { name: name.to_owned(), task: target.task(), reason, classes }
    }
}

impl ColumnSummary {
    pub(super) fn new(name: &str, feature: &Feature) -> Self {
        let kind = match feature {
            Feature::Number { .. } => Kind::Number,
            Feature::Text { labels, .. } => Kind::Text { values: labels.names.len() },
        };
        Self { name: name.to_owned(), kind, missing: feature.missing(), inputs: feature.width() }
    }

    pub fn is_number(&self) -> bool {
        self.kind == Kind::Number
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text { .. })
    }

    fn is_plain(&self) -> bool {
        self.is_number() && self.missing == 0
    }

    fn title(&self) -> &str {
        if self.name.is_empty() { "(unnamed)" } else { &self.name }
    }
}

impl fmt::Display for ColumnSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.kind, self.inputs) {
            (Kind::Number, _) => write!(f, "number"),
            (Kind::Text { values: 1 }, 1) => write!(f, "text, one value"),
            (Kind::Text { values }, 0) => write!(f, "text, {values} values, left out since none repeats"),
            (Kind::Text { values }, used) if used < *values => {
                write!(f, "text, {values} values, the {used} commonest used")
            }
            (Kind::Text { values }, _) => write!(f, "text, {values} values"),
            (Kind::Date { format }, inputs) => write!(f, "date ({format}), as {}", counted(inputs as u64, "input")),
            (Kind::Prose, _) => write!(f, "the text to read"),
            (Kind::Ignored, _) => write!(f, "ignored"),
            (Kind::Empty, _) => write!(f, "empty, left out"),
            (Kind::Index, _) => write!(f, "index, left out"),
        }?;
        if self.missing > 0 { write!(f, ", {} missing", self.missing) } else { Ok(()) }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, layout, rows, training_rows, validation_rows, target, .. } = self;
        match layout {
            Some(Layout { encoding, delimiter, header_line, .. }) => {
                let header = header_line.map_or("no header".to_owned(), |line| format!("header on line {line}"));
                writeln!(f, "data     {file} ({encoding}, parted by {delimiter:?}, {header})")
            }
            None => writeln!(f, "data     {file} (IDX)"),
        }?;
        write!(f, "rows     {rows}: {training_rows} for training, {validation_rows} for validation")?;
        if self.rows_without_target > 0 {
            write!(f, ", {} dropped for a missing target", self.rows_without_target)?;
        }
        if let over @ 1.. = rows - self.rows_without_target - training_rows - validation_rows {
            write!(f, ", {over} over the limit")?;
        }
        if let Some(TestSummary { file, rows, warnings }) = &self.test {
            write!(f, "\ntest     {file}, {rows} rows")?;
            warnings.iter().try_for_each(|warning| write!(f, "\n  {warning}"))?;
        }
        writeln!(f, "\ntarget   {}: {}, because {}", target.name, target.task, target.reason)?;
        if !target.classes.is_empty() {
            let shown = target.classes.iter().take(MOST_SHOWN).map(|class| format!("{} ({})", class.name, class.rows));
            let rest = target.classes.len().saturating_sub(MOST_SHOWN);
            let shown: Vec<_> = shown.chain((rest > 0).then(|| format!("and {rest} more"))).collect();
            writeln!(f, "classes  {}", shown.join(", "))?;
        }
        match self.shape {
            Some(shape) => write!(f, "images   {shape} (height, width, channels)"),
            None => self.write_columns(f),
        }
    }
}

impl Summary {
    /// In a wide table, the columns of numbers without gaps share one line.
    fn write_columns(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_wide = self.columns.len() > MOST_SHOWN;
        let (plain, notable): (Vec<_>, Vec<_>) = self.columns.iter().partition(|column| is_wide && column.is_plain());
        let mut lines: Vec<(String, String)> = Vec::new();
        match plain[..] {
            [] => {}
            [only] => lines.push((only.name.clone(), only.to_string())),
            [first, .., last] => lines
                .push((format!("{} … {}", first.name, last.name), format!("{} numbers, none missing", plain.len()))),
        }
        let (shown, rest) = notable.split_at(notable.len().min(MOST_SHOWN));
        lines.extend(shown.iter().map(|column| (column.title().to_owned(), column.to_string())));
        if !rest.is_empty() {
            let numbers = rest.iter().filter(|column| column.kind == Kind::Number).count();
            let unused = rest.iter().filter(|column| column.inputs == 0).count();
            let text = rest.len() - numbers - unused;
            let missing: usize = rest.iter().map(|column| column.missing).sum();
            let account = format!("{numbers} numbers, {text} text, {unused} left out, {missing} cells missing");
            lines.push((format!("{} more", rest.len()), account));
        }

        let inputs: usize = self.columns.iter().map(|column| column.inputs).sum();
        write!(f, "columns  {} besides the target, as {}", self.columns.len(), counted(inputs as u64, "input"))?;
        let width = lines.iter().map(|(title, _)| title.chars().count()).max().unwrap_or(0).min(40);
        lines.iter().try_for_each(|(title, account)| write!(f, "\n  {title:width$}  {account}"))
    }
}
