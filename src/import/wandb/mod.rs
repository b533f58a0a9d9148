//! A sweep of Weights & Biases.

mod command;
mod parameters;
#[cfg(test)]
mod tests;

use serde_json::json;

use super::config::{Node, Result};
use super::draft::Draft;

/// Stands where the sweep names no metric, which only a Bayesian one must.
const UNKNOWN_METRIC: &str = "YOUR_METRIC";

pub fn read(sweep: &Node<'_>) -> Result<Draft> {
    let mut draft = Draft::default();
    draft.name = sweep.optional("name", Node::text)?;
    let method = sweep.required("method")?;
    let words: [(&[&str], _); 4] =
        [(&["bayes", "bayesian"], "auto"), (&["random"], "random"), (&["grid"], "grid"), (&["custom"], "custom")];
    let mut sampler = method.word(&words)?;
    if sampler == "custom" {
        method.leave("`sampler: auto` takes its place");
        sampler = "auto";
    }
    draft.set("sampler", sampler);
    draft.max_trials = sweep.optional("runCap", Node::count)?.filter(|count| *count > 0);
    if draft.max_trials.is_none() && sampler != "grid" {
        sweep.remark("the sweep has no `run_cap`; add `max_trials`, or the study runs until its space is used up");
    }
    read_metric(sweep, &mut draft)?;
    sweep.optional("earlyTerminate", |rule| read_stopping(rule, &mut draft))?;
    parameters::read(&sweep.required("parameters")?, "", &mut draft)?;
    command::read(sweep, &mut draft)?;
    draft.set_train("code", ".");
    sweep.remark(
        "`wandb.log` is not read: the script must print its metric, as in `name=0.5` with `epoch=3`, or write it to \
         TensorBoard or to a file that `train.metrics` names. `tuner try` shows what is read",
    );
    Ok(draft)
}

fn read_metric(sweep: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let mut metrics = sweep.optional("metrics", Node::items)?.unwrap_or_default().into_iter();
    let metric = sweep.get("metric").or_else(|| metrics.next());
    metrics.for_each(|other| other.leave("it is stored, but ranks trials only if you list it in `objectives`"));
    let Some(metric) = metric else {
        sweep.remark("the sweep names no `metric`; fill in `objective`");
        draft.objective = json!({"metric": UNKNOWN_METRIC, "goal": "minimize", "score": "last"});
        return Ok(());
    };
    let words: [(&[&str], _); 2] = [
        (&["minimize", "minimise", "minimum", "min"], "minimize"),
        (&["maximize", "maximise", "maximum", "max"], "maximize"),
    ];
    let (name, goal) = (metric.required("name")?.text()?, metric.optional("goal", |goal| goal.word(&words))?);
    if goal.is_none() {
        metric.note("has no `goal`, so it is minimized, as W&B would");
    }
    // W&B ranks a run by its summary, which is the last value.
    draft.objective = json!({"metric": name, "goal": goal.unwrap_or("minimize"), "score": "last"});
    if let Some(target) = metric.optional("target", Node::number)? {
        draft.set("target_score", target);
    }
    Ok(())
}

/// W&B's `hyperband` stops runs and never pauses one, which is `asha` here.
fn read_stopping(rule: &Node<'_>, draft: &mut Draft) -> Result<()> {
    if !rule.required("type")?.text()?.eq_ignore_ascii_case("hyperband") {
        rule.leave("only `hyperband` has a scheduler like it");
        return Ok(());
    }
    let eta = rule.optional("eta", Node::float)?.unwrap_or(3.0);
    let first = match (rule.optional("maxIter", Node::float)?, rule.optional("s", Node::float)?) {
        (Some(last), Some(bands)) => Some(last / eta.powf(bands)),
        _ => rule.optional("minIter", Node::float)?,
    };
    let (min_steps, factor) = (first.unwrap_or(1.0).max(1.0) as u32, eta.round().max(2.0) as u32);
    draft.set("scheduler", json!({"type": "asha", "min_steps": min_steps, "factor": factor}));
    rule.note(
        "becomes `scheduler: asha`, which counts the steps that the script reports, not its calls of `wandb.log`",
    );
    Ok(())
}
