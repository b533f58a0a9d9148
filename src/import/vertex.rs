//! Vertex AI's `HyperparameterTuningJob`.

use serde_json::{Value as Json, json};

use super::config::{Node, Result};
use super::container;
use super::draft::Draft;
use super::google;

const STOPPING_RULES: [&str; 4] =
    ["medianAutomatedStoppingSpec", "decayCurveStoppingSpec", "convexAutomatedStoppingSpec", "convexStopConfig"];
/// The variables that the service sets, and what takes their place in a `$(NAME)`.
const PROVIDED: [(&str, &str); 4] = [
    ("AIP_TENSORBOARD_LOG_DIR", "{log_dir}"),
    ("AIP_CHECKPOINT_DIR", "{checkpoint_dir}"),
    ("AIP_MODEL_DIR", "{checkpoint_dir}"),
    ("CLOUD_ML_TRIAL_ID", "{trial}"),
];

pub fn read(job: &Node<'_>) -> Result<Draft> {
    let study = job.required("studySpec")?;
    let mut draft = Draft::default();
    draft.name = job.optional("displayName", Node::text)?;
    draft.objective = objective(&study)?;
    draft.max_trials = job.optional("maxTrialCount", Node::count)?.filter(|count| *count > 0);
    if draft.max_trials.is_none() {
        study.note("comes with no `maxTrialCount`; add `max_trials`, or the study runs until its space is used up");
    }
    google::read_algorithm(&study, &mut draft)?;
    draft.read_failure_limit(job.get("maxFailedTrialCount"))?;
    draft.read_parallel_limit(job.get("parallelTrialCount"))?;
    google::read_stopping(&STOPPING_RULES.map(|key| study.get(key)), &mut draft);
    for parameter in study.required("parameters")?.items()? {
        read_parameter(&parameter, None, &mut draft)?;
    }
    job.optional("trialJobSpec", |trial| read_trial(trial, &mut draft))?;
    if draft.command.is_empty() {
        draft.start_command(&[], job);
    }
    Ok(draft)
}

fn objective(study: &Node<'_>) -> Result<Json> {
    let list = study.required("metrics")?;
    let metrics = list.items()?;
    let (metric, others) = metrics.split_first().ok_or_else(|| list.error("expected a metric, found none"))?;
    others.iter().for_each(|other| other.leave("it is stored, but ranks trials only if you list it in `objectives`"));
    let words: [(&[&str], _); 2] = [
        (&["LAST_MEASUREMENT", "1", "MEASUREMENT_SELECTION_TYPE_UNSPECIFIED", "0"], "last"),
        (&["BEST_MEASUREMENT", "2"], "best"),
    ];
    let score = study.optional("measurementSelectionType", |selection| selection.word(&words))?.unwrap_or("last");
    Ok(json!({"metric": metric.required("metricId")?.text()?, "goal": google::goal(metric)?, "score": score}))
}

/// Adds a parameter, and then those that depend on it.
fn read_parameter(parameter: &Node<'_>, when: Option<Json>, draft: &mut Draft) -> Result<()> {
    let id = parameter.required("parameterId")?;
    let mut entry = domain(parameter)?;
    if let Some(when) = when {
        entry["when"] = when;
    }
    let name = draft.add_parameter(&id, id.text()?, entry)?;
    for child in parameter.optional("conditionalParameterSpecs", Node::items)?.unwrap_or_default() {
        read_parameter(&child.required("parameterSpec")?, Some(json!({&name: parent_values(&child)?})), draft)?;
    }
    Ok(())
}

fn domain(parameter: &Node<'_>) -> Result<Json> {
    if let Some(bounds) = parameter.get("doubleValueSpec") {
        google::range("float", parameter, &bounds)
    } else if let Some(bounds) = parameter.get("integerValueSpec") {
        google::range("int", parameter, &bounds)
    } else if let Some(spec) = parameter.get("categoricalValueSpec") {
        google::choice(parameter, spec.required("values")?.texts()?)
    } else if let Some(spec) = parameter.get("discreteValueSpec") {
        google::choice(parameter, spec.required("values")?.list(Node::number)?)
    } else {
        Err(parameter
            .error("expected `doubleValueSpec`, `integerValueSpec`, `categoricalValueSpec` or `discreteValueSpec`"))
    }
}

fn parent_values(child: &Node<'_>) -> Result<Json> {
    if let Some(condition) = child.get("parentCategoricalValues") {
        Ok(condition.required("values")?.texts()?.into())
    } else if let Some(condition) = child.get("parentDiscreteValues").or_else(|| child.get("parentIntValues")) {
        Ok(condition.required("values")?.list(Node::number)?.into())
    } else {
        Err(child.error("expected `parentCategoricalValues`, `parentDiscreteValues` or `parentIntValues`"))
    }
}

fn read_trial(trial: &Node<'_>, draft: &mut Draft) -> Result<()> {
    if let Some((primary, others)) = trial.optional("workerPoolSpecs", Node::items)?.unwrap_or_default().split_first() {
        read_command(primary, draft)?;
        others.iter().for_each(|pool| pool.leave("an execution stays on one machine"));
    }
    if let Some(timeout) = trial.get("scheduling").and_then(|scheduling| scheduling.get("timeout")) {
        let seconds = timeout.get("seconds").unwrap_or(timeout);
        draft.set_train("timeout", seconds.text()?);
    }
    if let Some(folder) = trial.get("baseOutputDirectory") {
        folder.leave(
            "`AIP_TENSORBOARD_LOG_DIR` and its like are not set; use `TUNER_LOG_DIR` and `TUNER_CHECKPOINT_DIR`",
        );
    }
    Ok(())
}

fn read_command(pool: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let Some(task) = pool.get("containerSpec").or_else(|| pool.get("pythonPackageSpec")) else { return Ok(()) };
    let module = task.optional("pythonModule", google::python_module)?.unwrap_or_default();
    container::read(&task, &module, &PROVIDED, |word| Ok(vec![draft.literal(word)]))?.apply(&task, draft);
    Ok(())
}
