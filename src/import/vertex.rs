//! Vertex AI's `HyperparameterTuningJob`.

use serde_json::{Map, Value as Json, json};

use super::config::{Node, Result};
use super::draft::{self, Draft};

const STOPPING_RULES: [&str; 4] =
    ["medianAutomatedStoppingSpec", "decayCurveStoppingSpec", "convexAutomatedStoppingSpec", "convexStopConfig"];

pub fn read(job: &Node<'_>) -> Result<Draft> {
    let study = job.required("studySpec")?;
    let mut draft = Draft::default();
    draft.name = job.optional("displayName", Node::text)?;
    draft.objective = objective(&study)?;
    draft.max_trials = job.optional("maxTrialCount", Node::count)?.filter(|count| *count > 0);
    if draft.max_trials.is_none() {
        study.note("comes with no `maxTrialCount`; add `max_trials`, or the study runs until its space is used up");
    }
    draft.read_algorithm(&study)?;
    draft.read_failure_limit(job.get("maxFailedTrialCount"))?;
    draft.read_scheduling(job.get("parallelTrialCount"), &STOPPING_RULES.map(|key| study.get(key)))?;
    for parameter in study.required("parameters")?.items()? {
        read_parameter(&parameter, None, &mut draft)?;
    }
    job.optional("trialJobSpec", |trial| read_trial(trial, &mut draft))?;
    Ok(draft)
}

fn objective(study: &Node<'_>) -> Result<Json> {
    let list = study.required("metrics")?;
    let metrics = list.items()?;
    let (metric, others) = metrics.split_first().ok_or_else(|| list.error("expected a metric, found none"))?;
    others.iter().for_each(|other| other.leave("a study has one objective, though it stores every metric"));
    let words: [(&[&str], _); 2] = [
        (&["LAST_MEASUREMENT", "1", "MEASUREMENT_SELECTION_TYPE_UNSPECIFIED", "0"], "last"),
        (&["BEST_MEASUREMENT", "2"], "best"),
    ];
    let score = study.optional("measurementSelectionType", |selection| selection.word(&words))?.unwrap_or("last");
    Ok(json!({"metric": metric.required("metricId")?.text()?, "goal": draft::goal(metric)?, "score": score}))
}

/// Adds a parameter, and then those that depend on it.
fn read_parameter(parameter: &Node<'_>, when: Option<Json>, draft: &mut Draft) -> Result<()> {
    let id = parameter.required("parameterId")?;
    let mut entry = domain(parameter)?;
    if let Some(when) = when {
        entry["when"] = when;
    }
    let name = draft.add_parameter(&id, entry)?;
    for child in parameter.optional("conditionalParameterSpecs", Node::items)?.unwrap_or_default() {
        read_parameter(&child.required("parameterSpec")?, Some(json!({&name: parent_values(&child)?})), draft)?;
    }
    Ok(())
}

fn domain(parameter: &Node<'_>) -> Result<Json> {
    if let Some(bounds) = parameter.get("doubleValueSpec") {
        draft::range("float", parameter, &bounds)
    } else if let Some(bounds) = parameter.get("integerValueSpec") {
        draft::range("int", parameter, &bounds)
    } else if let Some(spec) = parameter.get("categoricalValueSpec") {
        draft::choice(parameter, spec.required("values")?.texts()?)
    } else if let Some(spec) = parameter.get("discreteValueSpec") {
        draft::choice(parameter, spec.required("values")?.list(Node::number)?)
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
        draft.train.insert("timeout".into(), seconds.text()?.into());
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
    let module = task.optional("pythonModule", draft::python_module)?;
    draft.program = task.optional("command", Node::texts)?.or(module).unwrap_or_default();
    draft.arguments = task.optional("args", Node::texts)?.unwrap_or_default();
    let variable = |variable: &Node<'_>| {
        Ok((variable.required("name")?.text()?, variable.optional("value", Node::text)?.unwrap_or_default().into()))
    };
    if let Some(variables) = task.optional("env", |env| env.list(variable))?.filter(|list| !list.is_empty()) {
        draft.train.insert("env".into(), Map::from_iter(variables).into());
    }
    Ok(())
}
