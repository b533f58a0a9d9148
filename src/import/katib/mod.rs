//! An `Experiment` of Katib.

mod collector;
mod template;
#[cfg(test)]
mod tests;

use serde_json::{Value as Json, json};
use tuner_core::spec::{Document, MetricSource};

use self::template::parameter_name;
use super::config::{Node, Result};
use super::draft::{self, Draft, Range};

pub fn is_experiment(document: &Json) -> bool {
    document["kind"] == "Experiment"
}

/// `others` are the file's other documents, of which one may hold the trial's template.
pub fn read(experiment: &Node<'_>, others: &[Document]) -> Result<Draft> {
    let _ = ["kind", "apiVersion"].map(|key| experiment.get(key));
    let spec = experiment.required("spec")?;
    if let Some(search) = spec.get("nasConfig") {
        return Err(search.error("a search for an architecture has no parameters that a study could take"));
    }
    let mut draft = Draft::default();
    draft.name = experiment.optional("metadata", |metadata| metadata.optional("name", Node::text))?.flatten();
    read_objective(&spec.required("objective")?, &mut draft)?;
    draft.max_trials = spec.optional("maxTrialCount", Node::count)?.filter(|count| *count > 0);
    if draft.max_trials.is_none() {
        spec.note("has no `maxTrialCount`; add `max_trials`, or the study runs until its space is used up");
    }
    for parameter in spec.required("parameters")?.items()? {
        let id = parameter.required("name")?;
        draft.add_parameter(&id, parameter_name(&id.text()?).to_owned(), domain(&parameter)?)?;
    }
    spec.optional("algorithm", |algorithm| read_algorithm(algorithm, &mut draft))?;
    draft.read_failure_limit(spec.get("maxFailedTrialCount"))?;
    draft.read_parallel_limit(spec.get("parallelTrialCount"))?;
    template::read(&spec, others, &mut draft)?;
    spec.optional("metricsCollectorSpec", |collector| collector::read(collector, &mut draft))?;
    // Katib counts the reports, and needs no step in them.
    draft.train.entry("metrics").or_insert(json!({}))["step"] = MetricSource::EACH_REPORT.into();
    spec.optional("earlyStopping", |rule| read_stopping(rule, &mut draft))?;
    Ok(draft)
}

fn read_objective(objective: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let metric = objective.required("objectiveMetricName")?.text()?;
    let goal = objective.required("type")?.word(&[(&["minimize"], "minimize"), (&["maximize"], "maximize")])?;
    // Every metric is stored, with all its steps.
    objective.get("additionalMetricNames");
    let mut score = "best";
    for strategy in objective.optional("metricStrategies", Node::items)?.unwrap_or_default() {
        let (name, value) = (strategy.required("name")?.text()?, strategy.required("value")?);
        match value.word(&[(&["latest"], "last"), (&["min"], "minimize"), (&["max"], "maximize")])? {
            _ if name != metric => {
                strategy.leave("other metrics are shown at the step that the objective is scored at")
            }
            "last" => score = "last",
            direction if direction != goal => strategy.leave("a trial is scored at its best step, not its worst"),
            _ => {}
        }
    }
    draft.objective = json!({"metric": metric, "goal": goal, "score": score});
    if let Some(target) = objective.optional("goal", Node::number)? {
        draft.set("target_score", target);
    }
    Ok(())
}

fn domain(parameter: &Node<'_>) -> Result<Json> {
    let space = parameter.required("feasibleSpace")?;
    let kinds: [(&[&str], _); 4] =
        [(&["double"], Some(false)), (&["int"], Some(true)), (&["categorical"], None), (&["discrete"], None)];
    let Some(is_int) = parameter.required("parameterType")?.word(&kinds)? else {
        // Katib has only text. Where a number is spelt as it prints, the script cannot tell the difference.
        let value = |text: String| {
            let number = text.parse::<serde_json::Number>().ok().filter(|number| number.to_string() == text);
            number.map_or(text.into(), Json::Number)
        };
        return Ok(draft::choice(space.required("list")?.texts()?.into_iter().map(value).collect()));
    };
    let (min, max) = (space.required("min")?.float()?, space.required("max")?.float()?);
    let step = space.get("step").filter(|step| step.peek() != "").map(|step| step.float()).transpose()?;
    let mut is_log = false;
    if let Some(distribution) = space.get("distribution") {
        let is_even;
        (is_log, is_even) = distribution.word(&[
            (&["uniform", "unknown"], (false, true)),
            (&["logUniform"], (true, true)),
            (&["normal"], (false, false)),
            (&["logNormal"], (true, false)),
        ])?;
        if !is_even {
            distribution.leave("the range is searched evenly");
        }
    }
    Ok(Range { min, max, step, is_int, is_log }.into())
}

/// The `algorithmSettings` of an algorithm or of a rule for stopping.
struct Settings<'a>(Vec<(String, Node<'a>)>);

impl<'a> Settings<'a> {
    fn of(algorithm: &Node<'a>) -> Result<Self> {
        let settings = algorithm.get("algorithmSettings").map(|list| list.items()).transpose()?.unwrap_or_default();
        let named = settings.into_iter().map(|setting| Ok((setting.required("name")?.text()?, setting)));
        named.collect::<Result<_>>().map(Self)
    }

    fn take(&mut self, name: &str) -> Option<Node<'a>> {
        let place = self.0.iter().position(|(known, _)| known == name)?;
        self.0.remove(place).1.get("value")
    }

    fn count(&mut self, name: &str) -> Result<Option<u64>> {
        self.take(name).map(|value| value.count()).transpose()
    }

    fn leave_rest(self) {
        self.0.iter().for_each(|(name, setting)| setting.leave(&format!("there is no setting like `{name}`")));
    }
}

fn read_algorithm(algorithm: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let (name, mut settings) = (algorithm.required("algorithmName")?, Settings::of(algorithm)?);
    let text = name.text()?.to_lowercase();
    let sampler = match text.as_str() {
        same @ ("random" | "grid" | "tpe" | "sobol") => same,
        "multivariate-tpe" => "tpe",
        "bayesianoptimization" => "gp",
        "hyperband" => read_hyperband(&mut settings, draft).map(|()| "random")?,
        _ => {
            name.leave("`sampler: auto` takes its place");
            "auto"
        }
    };
    draft.set("sampler", sampler);
    if let Some(seed) = settings.take("random_state") {
        seed.count().map_or_else(|_| seed.leave("it is no seed"), |seed| draft.set("seed", seed));
    }
    settings.leave_rest();
    Ok(())
}

/// Katib gives each trial its length in a parameter. Here each gets the whole length, and is paused on the way.
fn read_hyperband(settings: &mut Settings<'_>, draft: &mut Draft) -> Result<()> {
    draft.set("scheduler", json!({"type": "hyperband", "factor": settings.count("eta")?.unwrap_or(3)}));
    if let (Some(resource), Some(length)) = (settings.take("resource_name"), settings.count("r_l")?) {
        let name = resource.text()?;
        draft.space.insert(parameter_name(&name).to_owned(), length.into());
        draft.set_train("max_steps", length);
        resource.note(format_args!("fixes `{name}` at {length}; the script must report its metric after each one"));
    }
    Ok(())
}

fn read_stopping(rule: &Node<'_>, draft: &mut Draft) -> Result<()> {
    if rule.optional("algorithmName", Node::text)?.as_deref() != Some("medianstop") {
        rule.leave("only `medianstop` has a scheduler like it");
        return Ok(());
    }
    if draft.train.contains_key("max_steps") {
        rule.note("takes the place of `hyperband`, since a study has one scheduler");
    }
    let mut settings = Settings::of(rule)?;
    let min_steps = settings.count("start_step")?.unwrap_or(4).max(1);
    let min_trials = settings.count("min_trials_required")?.unwrap_or(3).max(1);
    draft.set("scheduler", json!({"type": "median", "min_steps": min_steps, "min_trials": min_trials}));
    settings.leave_rest();
    Ok(())
}
