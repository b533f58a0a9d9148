//! The command and variables of a container, which Vertex AI describes as Kubernetes does.

use serde_json::{Map, Value as Json};
use tuner_core::limits;

use super::config::{Node, Result};
use super::draft::Draft;

pub struct Container {
    /// Empty where the image's entry point names it.
    program: Vec<String>,
    arguments: Vec<String>,
    env: Map<String, Json>,
}

/// `default_program` stands in for a missing `command`, and `provided` has the variables that the service sets.
/// `translate` gives what one word of the config is in a study file.
pub fn read(
    container: &Node<'_>,
    default_program: &[String],
    provided: &[(&str, &str)],
    translate: impl Fn(&str) -> Result<Vec<String>>,
) -> Result<Container> {
    let fill = |word: &str, env: &Map<String, Json>| {
        let value = |name: &str| {
            let of_service = provided.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
            let value = env.get(name).and_then(Json::as_str).or(of_service).map(str::to_owned);
            // In lower case it is more likely a command for a shell.
            if value.is_none() && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_') {
                container.remark(format!("`$({name})` is left as it is, since the config sets no such variable"));
            }
            value
        };
        let too_long = || container.error("with its variables written out, this is too long for a study file");
        translate(word)?.iter().map(|word| expand(word, value).ok_or_else(too_long)).collect::<Result<Vec<_>>>()
    };
    let mut env = Map::new();
    for variable in container.optional("env", Node::items)?.unwrap_or_default() {
        let name = variable.required("name")?.text()?;
        if let Some(source) = variable.get("valueFrom") {
            source.leave(&format!("set `{name}` where the workers run"));
            continue;
        }
        let value = fill(&variable.optional("value", Node::text)?.unwrap_or_default(), &env)?;
        env.insert(name, value.join(" ").into());
    }
    let filled = |words: &[String]| words.iter().map(|word| fill(word, &env)).collect::<Result<Vec<_>>>();
    let program = filled(container.optional("command", Node::texts)?.as_deref().unwrap_or(default_program))?.concat();
    let arguments = filled(&container.optional("args", Node::texts)?.unwrap_or_default())?.concat();
    Ok(Container { program, arguments, env })
}

impl Container {
    pub fn apply(self, config: &Node<'_>, draft: &mut Draft) {
        draft.start_command(&self.program, config);
        draft.command.extend(self.arguments);
        if !self.env.is_empty() {
            draft.set_train("env", self.env);
        }
    }
}

/// Replaces each `$(NAME)` that has a value, and `$$` with `$`, unless that is too long for a study.
fn expand(word: &str, value: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (mut expanded, mut rest) = (String::new(), word);
    while let Some((before, after)) = rest.split_once('$') {
        let reference = after.strip_prefix('(').and_then(|inside| inside.split_once(')'));
        let (text, next) = match reference.and_then(|(name, next)| Some((value(name)?, next))) {
            Some(found) => found,
            None => ("$".to_owned(), after.strip_prefix('$').unwrap_or(after)),
        };
        expanded.extend([before, &text]);
        rest = Some(next).filter(|_| expanded.len() <= limits::SPEC_BYTES)?;
    }
    Some(expanded + rest)
}
