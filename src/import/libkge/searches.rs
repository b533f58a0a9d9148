//! The parameters of each kind of search.

use serde_json::{Map, Value as Json, json};

use super::options::Options;
use crate::import::config::{Node, Result};
use crate::import::draft::{self, Draft, Range};

/// The parameter that tells a manual search's configurations apart. LibKGE allows any option under `user`.
const CONFIGURATION: &str = "user.folder";

/// GraSH has the parameters of Ax, in a `section` of its own.
pub fn read_ax(section: &str, options: &mut Options<'_>, draft: &mut Draft) -> Result<()> {
    let mut take = |key: &str| options.take(&format!("{section}.{key}"));
    let [trials, sobol_trials, seed, parameters, constraints] =
        ["num_trials", "num_sobol_trials", "sobol_seed", "parameters", "parameter_constraints"].map(&mut take);
    let is_ax = section == "ax_search";
    let trials = trials.map(|count| count.count()).transpose()?.unwrap_or(if is_ax { 10 } else { 64 });
    draft.max_trials = Some(trials);
    draft.set("sampler", if is_ax { "auto" } else { "random" });
    if let Some(count) = sobol_trials {
        match count.float()? {
            all if all >= trials as f64 => draft.set("sampler", "sobol"),
            1.0.. => count.leave("the sampler decides when it has enough trials to learn from"),
            _ => {}
        }
    }
    if let Some(seed) = seed {
        draft.set("seed", seed.count()?);
    }
    let Some(parameters) = parameters else { return Ok(()) };
    if !is_ax {
        parameters.remark("GraSH is not carried over: every trial trains on the whole graph, and `asha` ends bad ones");
        draft.set("scheduler", "asha");
    }
    for parameter in parameters.items()? {
        let id = parameter.required("name")?;
        let name = options.spelling(&id.text()?);
        if name != id.text()? {
            id.note(format_args!("becomes `{name}`, the name that the rest of the file has for it"));
        }
        draft.add_parameter(&id, name, ax_domain(&parameter)?)?;
    }
    if let Some(constraints) = constraints.map(|list| list.texts()).transpose()?.filter(|list| !list.is_empty()) {
        let is_in_name = |c: char| c.is_alphanumeric() || "._".contains(c);
        let respelt = |constraint: &String| -> String {
            let pieces = constraint.split_inclusive(|c| !is_in_name(c));
            let pieces = pieces.map(|piece| piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len()));
            pieces.map(|(name, sign)| options.spelling(name) + sign).collect()
        };
        draft.set("require", constraints.iter().map(respelt).collect::<Json>());
    }
    Ok(())
}

fn ax_domain(parameter: &Node<'_>) -> Result<Json> {
    // These only tell Ax's model how to see a choice.
    let _ = ["isOrdered", "isNumerical", "sortValues"].map(|key| parameter.get(key));
    let value_type = parameter.optional("valueType", Node::text)?;
    // LibKGE refuses an int for an option that is a float.
    let typed = |node: &Node<'_>| {
        Ok(if value_type.as_deref() == Some("float") { node.float()?.into() } else { node.value().clone() })
    };
    let kind = parameter.required("type")?;
    match kind.text()?.as_str() {
        "fixed" => typed(&parameter.required("value")?).map(draft::fixed),
        "choice" => parameter.required("values")?.list(typed).map(draft::choice),
        "range" => {
            let bounds = parameter.required("bounds")?;
            let [min, max] = &bounds.items()?[..] else { return Err(bounds.error("expected `[least, most]`")) };
            let is_int = value_type.map_or(min.peek().is_i64() && max.peek().is_i64(), |it| it == "int");
            let is_log = parameter.get("logScale").is_some_and(|scale| scale.is_on());
            Ok(Range { min: min.float()?, max: max.float()?, step: None, is_int, is_log }.into())
        }
        _ => Err(kind.expected("one of `range`, `choice`, `fixed`")),
    }
}

pub fn read_grid(options: &mut Options<'_>, draft: &mut Draft) -> Result<()> {
    draft.set("sampler", "grid");
    for (name, values) in options.take_all("grid_search.parameters.").into_iter().filter(|(name, _)| name != "+++") {
        let choice = draft::choice(values.list(|value| Ok(value.value().clone()))?);
        draft.add_parameter(&values, options.spelling(&name), choice)?;
    }
    Ok(())
}

/// Each configuration is a point. An option exists only in those that set it, so the others keep the file's value.
pub fn read_manual(options: &mut Options<'_>, draft: &mut Draft) -> Result<()> {
    let Some(list) = options.take("manual_search.configurations") else { return Ok(()) };
    let mut points = Vec::new();
    for configuration in list.items()? {
        let mut point = Map::from_iter([(CONFIGURATION.to_owned(), configuration.required("folder")?.text()?.into())]);
        let own = Options::of(&configuration).rest().into_iter().filter(|(name, _)| name != "folder");
        point.extend(own.map(|(name, value)| (options.spelling(&name), value.value().clone())));
        points.push(point);
    }
    for name in points.iter().flat_map(Map::keys) {
        if !draft.space.contains_key(name) {
            let setters = || points.iter().filter(|point| point.contains_key(name));
            let mut parameter = draft::choice(setters().map(|point| point[name].clone()).collect());
            if setters().count() < points.len() {
                parameter["when"] =
                    json!({CONFIGURATION: Json::from_iter(setters().map(|it| it[CONFIGURATION].clone()))});
            }
            draft.add_parameter(&list, name.clone(), parameter)?;
        }
    }
    draft.set("sampler", "manual");
    draft.set("points", points);
    Ok(())
}
