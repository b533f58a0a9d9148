//! AI Platform's `hptuning_config.yaml`: a job, or its `trainingInput` alone.

use serde_json::{Value as Json, json};

use super::config::{Node, Result};
use super::draft::Draft;
use super::google;

const DEFAULT_METRIC: &str = "training/hptuning/metric";

pub fn read(job: &Node<'_>) -> Result<Draft> {
    let input = job.get("trainingInput").unwrap_or_else(|| job.clone());
    let tuning = input.required("hyperparameters")?;
    let metric = tuning.optional("hyperparameterMetricTag", Node::text)?.filter(|tag| !tag.is_empty());

    let mut draft = Draft::default();
    draft.name = job.optional("jobId", Node::text)?;
    // The service ranks a trial by its final metric.
    draft.objective =
        json!({"metric": metric.as_deref().unwrap_or(DEFAULT_METRIC), "goal": google::goal(&tuning)?, "score": "last"});
    draft.max_trials = Some(tuning.optional("maxTrials", Node::count)?.unwrap_or(1).max(1));
    google::read_algorithm(&tuning, &mut draft)?;
    draft.read_failure_limit(tuning.get("maxFailedTrials"))?;
    draft.read_parallel_limit(tuning.get("maxParallelTrials"))?;
    google::read_stopping(&[tuning.get("enableTrialEarlyStopping")], &mut draft);
    for parameter in tuning.required("params")?.items()? {
        let id = parameter.required("parameterName")?;
        draft.add_parameter(&id, id.text()?, domain(&parameter)?)?;
    }
    read_command(&input, &mut draft)?;
    Ok(draft)
}

#[derive(Clone, Copy)]
enum Kind {
    Range(&'static str),
    Categorical,
    Discrete,
}

fn domain(parameter: &Node<'_>) -> Result<Json> {
    let kind = parameter.required("type")?.word(&[
        (&["DOUBLE"], Kind::Range("float")),
        (&["INTEGER"], Kind::Range("int")),
        (&["CATEGORICAL"], Kind::Categorical),
        (&["DISCRETE"], Kind::Discrete),
    ])?;
    match kind {
        Kind::Range(kind) => google::range(kind, parameter, parameter),
        Kind::Categorical => google::choice(parameter, parameter.required("categoricalValues")?.texts()?),
        Kind::Discrete => google::choice(parameter, parameter.required("discreteValues")?.list(Node::number)?),
    }
}

fn read_command(input: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let container = |key| input.get("masterConfig")?.get(key);
    let program = match container("containerCommand") {
        Some(command) => command.texts()?,
        None => input.optional("pythonModule", google::python_module)?.unwrap_or_default(),
    };
    draft.start_command(&draft.literals(&program), input);
    if let Some(arguments) = container("containerArgs").or_else(|| input.get("args")) {
        draft.command.extend(draft.literals(&arguments.texts()?));
    }
    if let Some(folder) = input.get("jobDir") {
        draft.command.push("--job-dir={log_dir}".to_owned());
        folder.note("becomes `{log_dir}`, a folder that is read for TensorBoard events and not kept");
    }
    Ok(())
}
