//! A search config of LibKGE.
//!
//! Each trial trains on a copy of the config itself, with its parameters set. So all other options stay where they
//! are, and LibKGE translates older names and values as it does in a search of its own.

mod options;
mod searches;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::{Value as Json, json};

use self::options::Options;
use super::config::{Node, Result};
use super::draft::Draft;

const DEFAULT_METRIC: &str = "mean_reciprocal_rank_filtered_with_test";
/// Each kind of search by the name of its section, and by its older name.
const SEARCHES: [[&str; 2]; 4] =
    [["ax_search", "ax"], ["grid_search", "grid"], ["manual_search", "manual"], ["grash_search", "grash"]];
/// LibKGE refuses a folder that exists. What it leaves there is the trial's model.
const FOLDER: &str = "{checkpoint_dir}/kge";

fn is_in_search(name: &str) -> bool {
    SEARCHES.iter().any(|[section, _]| name.split('.').next() == Some(section))
}

pub fn is_search(config: &Node<'_>) -> bool {
    config.peek().as_object().is_some_and(|keys| keys.keys().any(|key| is_in_search(key)))
}

pub fn read(config: &Node<'_>, path: &Path) -> Result<Draft> {
    let mut options = Options::of(config);
    let mut draft = Draft::default();
    let search = match options.take("search.type") {
        Some(kind) => kind.word(&SEARCHES.each_ref().map(|names| (&names[..], names[0])))?,
        None => {
            SEARCHES.map(|[section, _]| section).into_iter().find(|it| options.has_section(it)).unwrap_or("ax_search")
        }
    };
    match search {
        "grid_search" => searches::read_grid(&mut options, &mut draft),
        "manual_search" => searches::read_manual(&mut options, &mut draft),
        section => searches::read_ax(section, &mut options, &mut draft),
    }?;
    if draft.space.is_empty() {
        return Err(config.error(format!("`{search}` has no parameters; is `search.type` right?")));
    }
    draft.read_parallel_limit(options.take("search.num_workers"))?;
    if let Some(rule) = options.take("search.on_error") {
        draft.set("on_error", rule.text()?);
    }
    if let Some(devices) = options.take("search.device_pool") {
        devices.leave("give the workers their `--devices`");
    }

    // A parameter overrules the option of its name. Of a choice, only one value can rank the trials.
    let setting = |name: &str| match draft.space.get(name) {
        Some(parameter) => parameter.pointer("/values/0").or(Some(parameter)),
        None => options.get(name).map(Node::peek),
    };
    let metric = setting("valid.metric").and_then(Json::as_str).unwrap_or(DEFAULT_METRIC).to_owned();
    let is_off =
        |flag: &Json| *flag == false || flag.as_str().is_some_and(|word| ["False", "no", "off"].contains(&word));
    let goal = if setting("valid.metric_max").is_some_and(is_off) { "minimize" } else { "maximize" };
    draft.objective = json!({"metric": metric, "goal": goal});
    draft.command = ["kge", "start", "{config}", "--job.type", "train", "--folder", FOLDER].map(String::from).into();
    draft.set_train("config", path.to_string_lossy());
    draft.set_train("code", ".");
    let trace = format!("{FOLDER}/trace.yaml");
    draft.set_train("metrics", json!({"file": trace, "pattern": trace_pattern(&metric), "step": "epoch"}));
    for (name, option) in options.rest() {
        let is_of_search = is_in_search(&name) || name.starts_with("search.");
        let is_default =
            [".class_name", ".run", ".+++"].iter().any(|end| name.ends_with(end)) || *option.value() == json!([]);
        option.value();
        if is_of_search && !is_default {
            option.note("is not carried over");
        }
    }
    Ok(draft)
}

/// The trace has each event on one line, with its keys in alphabetical order.
fn trace_pattern(metric: &str) -> String {
    let escaped: String =
        metric.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect();
    let mut keys = [
        ("epoch", r"epoch: (?P<epoch>\d+)".to_owned()),
        ("event", "event: eval_completed".to_owned()),
        (metric, format!("(?P<name>{escaped}): (?P<value>[^,}}]+)")),
    ];
    keys.sort();
    keys.map(|(_, pattern)| format!(r"\b{pattern}")).join(".*")
}
