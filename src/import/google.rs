//! What AI Platform and Vertex AI have in common.

use serde_json::{Value as Json, json};

use super::config::{Node, Result};
use super::draft::{self, Draft};

pub fn read_algorithm(parent: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let words: [(&[&str], _); 3] = [
        (&["ALGORITHM_UNSPECIFIED", "0"], "auto"),
        (&["GRID_SEARCH", "2"], "grid"),
        (&["RANDOM_SEARCH", "3"], "random"),
    ];
    draft.set("sampler", parent.optional("algorithm", |algorithm| algorithm.word(&words))?.unwrap_or("auto"));
    Ok(())
}

/// Takes the rules that stop a trial early.
pub fn read_stopping(rules: &[Option<Node<'_>>], draft: &mut Draft) {
    for rule in rules.iter().flatten().filter(|rule| rule.is_on()) {
        draft.set("scheduler", "median");
        rule.leave("`scheduler: median` takes its place, and compares trials step by step");
    }
}

pub fn goal(parent: &Node<'_>) -> Result<&'static str> {
    let words: [(&[&str], _); 2] =
        [(&["MAXIMIZE", "1", "GOAL_TYPE_UNSPECIFIED", "0"], "maximize"), (&["MINIMIZE", "2"], "minimize")];
    let Some(goal) = parent.get("goal") else {
        parent.note("has no `goal`, so the metric is maximized, as the service would");
        return Ok("maximize");
    };
    goal.word(&words)
}

/// The start of a command that runs a Python module.
pub fn python_module(module: &Node<'_>) -> Result<Vec<String>> {
    Ok(vec!["python".into(), "-m".into(), module.text()?])
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    Log,
    ReverseLog,
}

fn scale(scale: &Node<'_>) -> Result<Scale> {
    scale.word(&[
        (&["UNIT_LINEAR_SCALE", "1", "NONE", "SCALE_TYPE_UNSPECIFIED", "0"], Scale::Linear),
        (&["UNIT_LOG_SCALE", "2"], Scale::Log),
        (&["UNIT_REVERSE_LOG_SCALE", "3"], Scale::ReverseLog),
    ])
}

/// A parameter of type `float` or `int`.
pub fn range(kind: &str, parameter: &Node<'_>, bounds: &Node<'_>) -> Result<Json> {
    // The services leave out a bound of 0 when they print a job.
    let min = bounds.optional("minValue", Node::number)?.unwrap_or(0.into());
    let max = match bounds.get("maxValue") {
        None if min.as_f64() < Some(0.0) => 0.into(),
        _ => bounds.required("maxValue")?.number()?,
    };
    let mut range = json!({"type": kind, "min": min, "max": max});
    if let Some(node) = parameter.get("scaleType") {
        match scale(&node)? {
            Scale::Linear => {}
            Scale::Log => range["log"] = true.into(),
            Scale::ReverseLog => node.leave("there is no reverse log scale, so the range is searched evenly"),
        }
    }
    Ok(range)
}

pub fn choice(parameter: &Node<'_>, values: Vec<impl Into<Json>>) -> Result<Json> {
    if let Some(node) = parameter.get("scaleType")
        && scale(&node)? != Scale::Linear
    {
        node.leave("the values of a choice have no scale");
    }
    Ok(draft::choice(values.into_iter().map(Into::into).collect()))
}
