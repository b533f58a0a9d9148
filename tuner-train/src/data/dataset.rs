//! A study's data: its training file, split in two, and its test file.

use std::path::Path;

use tuner_core::spec::{Data, SpecError, Task};

use super::doubts::{self, Reading};
use super::fault::{fault, fault_in, target_name};
use super::file::{Content, read_labels};
use super::idx::Idx;
use super::images::Images;
use super::inputs::{Examples, Fitted, InputKind, Inputs};
use super::numbers::NumberReader;
use super::roles::Roles;
use super::sample::Sample;
use super::schema::{MOST_VALUES, Schema};
use super::split::{Plan, Split};
use super::summary::{Summary, TargetSummary, TestSummary};
use super::table::{ONE_COLUMN, Table};
use super::target::{Target, Values};
use super::{missing, prose};

/// The rows of a data file that have a target, ready to be trained on.
pub struct Dataset {
    inputs: Inputs,
    pub(super) target: Target,
    pub split: Split,
    pub test: Option<Sample>,
    pub schema: Schema,
    pub summary: Summary,
}

/// What can be said of `data` without reading a file.
pub fn check(data: &Data, kind: InputKind) -> Result<(), SpecError> {
    let of_numbers =
        [("labels", data.labels.is_some()), ("shape", data.shape.is_some()), ("dates", !data.dates.is_empty())];
    let stray = match kind {
        InputKind::Numbers => data.text.as_ref().map(|_| ("text", "this key goes only with `model: text`")),
        InputKind::Text => of_numbers
            .iter()
            .find(|(_, is_set)| *is_set)
            .map(|(key, _)| (*key, "`model: text` reads one column of text; take this out")),
    };
    if let Some((key, problem)) = stray {
        return Err(SpecError::new(["train", "data", key], problem));
    }
    if data.test.is_none() && data.test_labels.is_some() {
        return Err(SpecError::new(["train", "data"], "`test` is missing; name the images that `test_labels` label"));
    }
    if data.labels.is_some() { Ok(()) } else { target_name(data).map(drop) }
}

/// A file's target, and the split that follows from it.
struct Labelled {
    target: Target,
    split: Split,
    rows: usize,
    rows_without_target: usize,
    summary: TargetSummary,
}

impl Labelled {
    fn new(name: &str, values: Values, guess: (Task, String), data: &Data, seed: u64) -> Result<Self, SpecError> {
        let present = values.present();
        let (rows, kept) = (present.len(), present.into_iter().filter(|is_present| *is_present).count());
        if kept == 0 {
            return Err(fault(data, "target", "no row has a value in this column; choose another target"));
        }
        let (task, reason) = data.task.map_or(guess, |task| (task, "`train.data.task` says so".to_owned()));
        let plan = Plan { share: data.validation, limit: data.limit.map(|limit| limit as usize), seed };
        let (target, split) = Target::new(values, task, plan).map_err(|problem| match &data.labels {
            Some(labels) => fault_in(labels, "labels", problem),
            None => fault(data, "target", problem),
        })?;
        if split.validation.is_empty() {
            let problem = format!("none of the {kept} rows is left for validation; raise it, or add rows");
            return Err(fault(data, "validation", problem));
        }
        let summary = TargetSummary::new(name, &target, reason);
        Ok(Self { target, split, rows, rows_without_target: rows - kept, summary })
    }
}

impl Dataset {
    pub fn load(data: &Data, kind: InputKind, study_seed: u64) -> Result<Self, SpecError> {
        let content = Content::read(&data.path, data.encoding.as_deref(), data.header != Some(false));
        let mut dataset = match content.map_err(|problem| fault(data, "path", problem))? {
            Content::Table(table) => Self::from_table(table, data, kind, study_seed)?,
            Content::Idx(_) if kind == InputKind::Text => {
                return Err(fault(data, "path", "expected a table, found an IDX file"));
            }
            Content::Idx(idx) => Self::from_idx(idx, data, study_seed)?,
        };
        dataset.check_size().map_err(|problem| fault(data, "path", problem))?;
        if let Some(file) = &data.test {
            let test = read_test(file, data, &dataset.schema)?;
            let (file, warnings) = (file.display().to_string(), test.warnings.clone());
            dataset.summary.test = Some(TestSummary { file, rows: test.rows, warnings });
            dataset.test = Some(test);
        }
        Ok(dataset)
    }

    fn from_table(mut table: Table, data: &Data, kind: InputKind, seed: u64) -> Result<Self, SpecError> {
        let unreadable = |table: &Table, problem: String| match doubts::about_header(table, data) {
            Some(doubt) => fault(data, "path", format!("{problem}. Besides, {}", doubt.message)),
            None => fault(data, "path", problem),
        };
        if table.names.len() == 1 {
            return Err(fault(data, "path", ONE_COLUMN));
        }
        if data.labels.is_some() {
            return Err(fault(data, "labels", "a table holds its own labels; name their column as `target` instead"));
        }
        let roles = Roles::find(&table, data)?;
        if let Some(marks) = &data.missing {
            missing::empty_cells(&mut table, marks, |table| NumberReader::new(table, data.decimal_comma));
        }
        let values = roles.read(&table, &NumberReader::new(&table, data.decimal_comma), roles.target);
        let values = values.map_err(|problem| unreadable(&table, problem))?;
        let mut present = values.present().into_iter();
        table.rows.retain(|_| present.next() == Some(true));

        let guess = values.task();
        let labelled = Labelled::new(&table.names[roles.target], values, guess, data, seed)?;
        let fitted = match kind {
            InputKind::Numbers => {
                roles.inputs(&table, data, &labelled.split.training).map_err(|problem| unreadable(&table, problem))?
            }
            InputKind::Text => prose::fit(&table, &roles, data)?,
        };
        let (target_name, target) = (&table.names[roles.target], &labelled.target);
        let doubts = Reading { table: &table, data, target_name, target, fitted: &fitted }.doubts();
        let mut dataset = Self::new(data, Some(&table), labelled, fitted);
        dataset.summary.doubts = doubts;
        Ok(dataset)
    }

    fn from_idx(idx: Idx, data: &Data, seed: u64) -> Result<Self, SpecError> {
        let at_path = |problem| fault(data, "path", problem);
        let images = Images::from_idx(idx, data.shape.map(Into::into)).map_err(at_path)?;
        let unlabelled = || at_path("IDX images need their labels; name that file as `labels`".to_owned());
        let file = data.labels.as_ref().ok_or_else(unlabelled)?;
        let labels = read_labels(file, images.count).map_err(|problem| fault_in(file, "labels", problem))?;

        let guess = if labels.iter().all(|label| label.fract() == 0.0) {
            (Task::Classification, "the labels are whole numbers".to_owned())
        } else {
            (Task::Regression, "the labels have fractions".to_owned())
        };
        let name = data.target.as_deref().unwrap_or("label");
        let labelled = Labelled::new(name, Values::Numbers(labels), guess, data, seed)?;
        let fitted = Fitted::images(images, Vec::new(), &labelled.split.training);
        Ok(Self::new(data, None, labelled, fitted))
    }

    fn new(data: &Data, table: Option<&Table>, labelled: Labelled, fitted: Fitted) -> Self {
        let Labelled { target, split, rows, rows_without_target, summary } = labelled;
        let schema = Schema {
            inputs: fitted.schema,
            decimal_mark: fitted.decimal_mark,
            missing: data.missing.clone().filter(|missing| table.is_some() && !missing.is_empty()),
            unnamed_columns: table.filter(|table| table.layout.header_line.is_none()).map(|table| table.names.len()),
            target: summary.name.clone(),
            outputs: target.schema(),
        };
        let summary = Summary {
            file: data.path.display().to_string(),
            layout: table.map(|table| table.layout.clone()),
            rows,
            rows_without_target,
            training_rows: split.training.len(),
            validation_rows: split.validation.len(),
            target: summary,
            test: None,
            shape: schema.inputs.shape(),
            columns: fitted.summaries,
            doubts: Vec::new(),
        };
        Self { inputs: fitted.inputs, target, split, test: None, schema, summary }
    }

    fn check_size(&self) -> Result<(), String> {
        let rows = self.split.training.len() + self.split.validation.len();
        match self.schema.inputs.width() {
            0 => {
                let cause = self.summary.doubts.iter().find(|doubt| ["dates", "header"].contains(&doubt.key));
                let usual =
                    "expected numbers, or text whose values repeat. For free text, write a study with `model: text`";
                let why = cause.map_or(usual, |doubt| &doubt.message);
                Err(format!("no column is left to predict from; {why}"))
            }
            width if width.saturating_mul(rows) > MOST_VALUES => Err(format!(
                "{rows} rows of {width} inputs are over the limit of {MOST_VALUES} values; \
                 use fewer rows, or list columns in `train.data.ignore`"
            )),
            _ => Ok(()),
        }
    }

    pub fn training(&self) -> Examples {
        self.examples(&self.split.training)
    }

    pub fn validation(&self) -> Examples {
        self.examples(&self.split.validation)
    }

    fn examples(&self, rows: &[usize]) -> Examples {
        Examples {
            inputs: self.inputs.encode(rows),
            texts: self.inputs.texts(rows),
            targets: self.target.encode(rows),
            unknown: 0,
        }
    }
}

fn read_test(file: &Path, data: &Data, schema: &Schema) -> Result<Sample, SpecError> {
    let at_test = |problem: String| fault_in(file, "test", problem);
    let content = Content::read_like(file, data.encoding.as_deref(), schema).map_err(at_test)?;
    match (&content, &data.test_labels) {
        (Content::Idx(_), None) => Err("IDX images need their labels; name that file as `test_labels`"),
        (Content::Table(_), Some(_)) => Err("a table holds its own labels; take `test_labels` out"),
        _ => Ok(()),
    }
    .map_err(|problem| at_test(problem.to_owned()))?;

    let mut test = Sample::new(content, schema).map_err(at_test)?;
    if let Some(file) = &data.test_labels {
        let labels = read_labels(file, test.rows).map_err(|problem| fault_in(file, "test_labels", problem))?;
        test.set_numbers(&labels, &schema.outputs);
    }
    if test.rows_with_target() == 0 {
        let target = &schema.target;
        return Err(at_test(format!("expected a `{target}` like those of the training file, found it in no row")));
    }
    Ok(test)
}
