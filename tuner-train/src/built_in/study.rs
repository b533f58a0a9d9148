//! What every built-in model asks of a study.

use tuner_core::hint;
use tuner_core::spec::{SpecError, StudySpec, Task};

use super::measure;
use crate::context::data_of;
use crate::data::{self, Dataset, InputKind};

/// The metrics of every step, and then those of the test file.
pub fn metric_names(task: Task, has_test: bool) -> Vec<String> {
    let training = measure::while_training(task).iter().map(|name| (*name).to_owned());
    let measured = |prefix| measure::names(task).iter().map(move |name| format!("{prefix}{name}"));
    training.chain(["val_"].into_iter().chain(has_test.then_some("test_")).flat_map(measured)).collect()
}

/// What can be said of the data and the objective without reading a file.
pub fn check(study: &StudySpec, kind: InputKind) -> Result<(), SpecError> {
    data::check(data_of(study)?, kind)?;
    if let Some(name) = study.objective.metric.strip_prefix("test_") {
        let problem = format!("test data that chooses the model no longer measures it; use `val_{name}`");
        return Err(SpecError::new(["objective", "metric"], problem));
    }
    Ok(())
}

/// Reads the study's data, and checks that training on it would report the objective.
pub fn load(study: &StudySpec, kind: InputKind) -> Result<Dataset, SpecError> {
    let dataset = Dataset::load(data_of(study)?, kind, study.seed)?;
    let (objective, task) = (&study.objective.metric, dataset.schema.outputs.task());
    let reported = metric_names(task, false);
    if reported.contains(objective) {
        return Ok(dataset);
    }
    let known = hint::alternatives(objective, "metrics", reported);
    let mut why = format!("the task is {task} because {}", dataset.summary.target.reason);
    if data_of(study)?.task.is_none() && metric_names(Task::Regression, false).contains(objective) {
        why += "; for a quantity, set `train.data.task` to `regression`";
    }
    Err(SpecError::new(["objective", "metric"], format!("the model never reports `{objective}` here ({why}); {known}")))
}
