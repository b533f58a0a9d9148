//! A sweep's `command`, whose macros say how the script takes its parameters.

use serde_json::{Value as Json, json};

use crate::import::config::{Node, Result};
use crate::import::draft::Draft;

const DEFAULT: [&str; 3] = ["${interpreter}", "${program}", "${args}"];
/// The file in a copy of which the parameters are set, for `${args_json_file}`.
const JSON_FILE: &str = "sweep_args.json";

pub fn read(sweep: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let words = sweep.optional("command", Node::texts)?.filter(|words| !words.is_empty());
    let words = words.unwrap_or_else(|| DEFAULT.map(String::from).into());
    let program = sweep.optional("program", Node::text)?;
    let mut passes_parameters = false;
    for (index, word) in words.iter().enumerate() {
        match word.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
            _ if word.contains("${envvar:") => {
                sweep.remark(format!("`{word}` is left as it is; write the variable's value into `train.command`"));
                draft.command.push(draft.literal(word));
            }
            None => draft.command.push(draft.literal(word)),
            // It only finds the next word in `PATH`, or lets it set a variable.
            Some("env") if words.get(index + 1).is_some_and(|next| next.contains('=')) => {
                draft.command.push("env".into())
            }
            Some("env") => {}
            Some("interpreter") => draft.command.push("python".to_owned()),
            Some("program") => {
                let program = program.clone().unwrap_or_else(|| Draft::unknown_script(sweep));
                draft.command.push(draft.literal(&program));
            }
            Some(name) if pass_parameters(name, index + 1 == words.len(), sweep, draft) => passes_parameters = true,
            Some(_) => {
                sweep.remark(format!("`{word}` is no macro of W&B, and is left out of the command as it is there"))
            }
        }
    }
    if !passes_parameters {
        pass_parameters("args", true, sweep, draft);
        sweep.remark("the command has no `${args}`, and `wandb.config` is not set; the script gets `--name=value`");
    }
    Ok(())
}

/// Passes the parameters as the macro `name` does, if there is one of that name.
fn pass_parameters(name: &str, is_last: bool, sweep: &Node<'_>, draft: &mut Draft) -> bool {
    // Each with the words for one parameter, and the style that appends the same.
    let (words, style): (&[&str], _) = match name {
        "args" | "args_no_boolean_flags" => (&["--#={#}"], "equals"),
        "args_no_equals" => (&["--#", "{#}"], "space"),
        "args_no_hyphens" => (&["#={#}"], "plain"),
        "args_append_hydra" => (&["+#={#}"], "hydra"),
        "args_override_hydra" => (&["++#={#}"], "hydra"),
        "args_json" => {
            let object = json_object(sweep, draft);
            draft.command.push(object);
            draft.set_train("null_as", "null");
            return true;
        }
        "args_json_file" => {
            draft.command.push("{config}".to_owned());
            draft.set_train("config", JSON_FILE);
            sweep.remark(format!("`${{{name}}}` becomes a copy of `{JSON_FILE}`; create that file, with `{{}}` in it"));
            return true;
        }
        _ => return false,
    };
    let has_bare_flags = name == "args_no_boolean_flags";
    if has_bare_flags {
        draft.set_train("bare_flags", true);
        if !is_last {
            sweep.remark(format!("`${{{name}}}` moves to the end of the command"));
        }
    } else if !is_last || style == "hydra" {
        let placed = draft.space.keys().flat_map(|name| words.iter().map(move |word| word.replace('#', name)));
        draft.command.extend(placed);
    }
    if style == "plain" {
        sweep.remark("if the script uses Hydra, set `style: hydra`, which gives each trial its own output folder");
    }
    if style != "equals" && (is_last || style == "hydra") {
        draft.set_train("style", style);
    }
    if style != "hydra" {
        spell_as_python(draft, has_bare_flags);
    }
    true
}

/// W&B writes `True` and `None`, and a script that evaluates its arguments knows no other spelling.
fn spell_as_python(draft: &mut Draft, has_bare_flags: bool) {
    let mut has_null = false;
    for value in draft.space.values_mut().flat_map(values_mut) {
        match value {
            Json::Bool(is_on) if !has_bare_flags => *value = if *is_on { "True" } else { "False" }.into(),
            Json::Null => has_null = true,
            _ => {}
        }
    }
    if has_null {
        draft.set_train("null_as", "None");
    }
}

/// The values that a choice or a fixed parameter lists.
fn values_mut(parameter: &mut Json) -> Vec<&mut Json> {
    let Json::Object(keys) = parameter else { return vec![parameter] };
    let values = keys.iter_mut().flat_map(|(key, value)| match (key.as_str(), value) {
        ("values", Json::Array(values)) => values.iter_mut().collect(),
        ("value", value) => vec![value],
        _ => Vec::new(),
    });
    values.collect()
}

/// One word of JSON, with a placeholder for each value.
fn json_object(sweep: &Node<'_>, draft: &mut Draft) -> String {
    let entries = draft.space.iter_mut().map(|(name, parameter)| {
        let values = values_mut(parameter);
        let texts = values.iter().filter(|value| value.is_string()).count();
        if (1..values.len()).contains(&texts) {
            sweep.remark(format!("`{name}` has text among other values, so in `${{args_json}}` all of them are text"));
        }
        let quote = if texts > 0 { "\"" } else { "" };
        format!("{}: {quote}{{{name}}}{quote}", json!(name))
    });
    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
}
