//! The command within a `trialTemplate`, whatever kind of job wraps it.

use serde_json::Value as Json;
use tuner_core::hint;
use tuner_core::spec::Document;

use crate::import::config::{Config, Node, Result};
use crate::import::container;
use crate::import::draft::Draft;

const REFERENCE: &str = "${trialParameters.";
const ONLY_COMMAND: &str = "only the command and `env` of its main container are, and run on the worker as they are, \
                            in no container. Mend any path into the image";

/// Before `v1beta1`, a parameter was named as its option, such as `--lr`.
pub fn parameter_name(name: &str) -> &str {
    name.trim_start_matches('-')
}

pub fn read(spec: &Node<'_>, others: &[Document], draft: &mut Draft) -> Result<()> {
    let Some(template) = spec.get("trialTemplate") else {
        draft.start_command(&[], spec);
        return Ok(());
    };
    if let Some(job) = template.get("trialSpec") {
        read_job(&job, &template, spec, draft)?;
        job.leave(ONLY_COMMAND);
    } else if let Some((source, text)) = job_as_text(&template, others) {
        let within = |error| source.error(format!("in this template, {error}"));
        let document = Document::from_yaml(&without_go_actions(&text)).map_err(within)?;
        let config = Config::new(&document);
        read_job(&config.root(), &template, spec, draft).map_err(within)?;
        config.root().value();
        config.notes().into_iter().for_each(|note| source.remark(note));
        source.leave(ONLY_COMMAND);
    } else {
        draft.start_command(&[], spec);
    }
    Ok(())
}

/// A job in a Go template, or in a `ConfigMap` of the same file.
fn job_as_text<'a>(template: &Node<'a>, others: &[Document]) -> Option<(Node<'a>, String)> {
    if let Some(raw) = template.get("goTemplate").and_then(|it| it.get("rawTemplate")) {
        return Some((raw.clone(), raw.text().ok()?));
    }
    let source = template.get("configMap")?;
    let (name, key) = (&source.peek()["configMapName"], source.peek()["templatePath"].as_str()?);
    let mut maps = others.iter().map(Document::values).filter(|map| map["metadata"]["name"] == *name);
    Some((source.clone(), maps.find_map(|map| map["data"][key].as_str())?.to_owned()))
}

/// Leaves YAML. The lines of the loop over the parameters go, and its words with `{{.Name}}` stay.
fn without_go_actions(text: &str) -> String {
    let is_action = |line: &str| line.trim_start().starts_with("{{");
    let lines: Vec<_> = text.lines().map(|line| if is_action(line) { "" } else { line }).collect();
    lines.join("\n").replace("{{.Trial}}", "trial-{{.Number}}").replace("{{.NameSpace}}", "default")
}

fn read_job(job: &Node<'_>, template: &Node<'_>, spec: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let primary = template.optional("primaryContainerName", Node::text)?;
    let rank = |container: &&Node<'_>| {
        let json = container.peek();
        (json["name"].as_str() != primary.as_deref(), !json.to_string().contains(REFERENCE))
    };
    let all = containers(job);
    let Some(main) = all.iter().min_by_key(rank) else {
        draft.start_command(&[], job);
        return Ok(());
    };
    let references = references(template, job, draft)?;
    let declared = spec.required("parameters")?.list(|parameter| parameter.required("name")?.text())?;
    let translate = |word: &str| {
        let word = draft.literal(word).replace("{{.Number}}", "{trial}");
        if word.contains("{{.") || word.contains("{{- ") {
            return Ok(go_loop(&word, &declared));
        }
        let word =
            references.iter().fold(word, |word, (name, text)| word.replace(&format!("{REFERENCE}{name}}}"), text));
        match word.split_once(REFERENCE).and_then(|(_, rest)| rest.split('}').next()) {
            Some(name) => {
                let known = hint::alternatives(name, "trial parameters", references.iter().map(|(name, _)| name));
                Err(main.error(format!("`trialParameters` has no `{name}`; {known}")))
            }
            None => Ok(vec![word]),
        }
    };
    container::read(main, &[], &[], translate)?.apply(main, draft);

    for word in draft.command.iter().filter(|word| ["{{.", "{{inputs.", "$(params."].iter().any(|it| word.contains(it)))
    {
        job.remark(format!("{} needs a value that the cluster would give it; write that in", hint::quoted(word)));
    }
    let env = draft.train.get("env").map(Json::to_string).unwrap_or_default();
    let places = |text: &str| draft.space.keys().any(|name| text.contains(&format!("{{{name}}}")));
    if places(&env) && !draft.command.iter().any(|word| places(word)) {
        draft.set_train("append_params", false);
    }
    Ok(())
}

/// Writes out the loop over the parameters, which lies within `word` or else around it.
fn go_loop(word: &str, parameters: &[String]) -> Vec<String> {
    let each = |body: &str| {
        let value = |name: &str| format!("{{{}}}", parameter_name(name));
        Vec::from_iter(parameters.iter().map(|it| body.replace("{{.Name}}", it).replace("{{.Value}}", &value(it))))
    };
    let has_parameter = |text: &str| text.contains("{{.Name}}") || text.contains("{{.Value}}");
    if !word.contains("{{- ") {
        return if has_parameter(word) { each(word) } else { vec![word.to_owned()] };
    }
    // Such an action takes the spaces before it along.
    let parts = word.split("{{- ").enumerate().map(|(index, part)| match part.split_once("}}") {
        Some((_, body)) if index > 0 && has_parameter(body) => each(body.trim_end()).concat(),
        Some((_, text)) if index > 0 => text.trim_end().to_owned(),
        _ => part.trim_end().to_owned(),
    });
    Vec::from_iter(Some(parts.collect::<String>()).filter(|word| !word.is_empty()))
}

/// All that looks like a container, in the file's order.
fn containers<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let json = node.peek();
    if json["image"].is_string() || json["command"].is_array() {
        return vec![node.clone()];
    }
    node.children().iter().flat_map(containers).collect()
}

/// The name of each trial parameter, and what takes its place.
fn references(template: &Node<'_>, job: &Node<'_>, draft: &Draft) -> Result<Vec<(String, String)>> {
    let reference = |parameter: &Node<'_>| {
        parameter.get("description");
        let reference = parameter.required("reference")?;
        let target = reference.text()?;
        let text = match target.strip_prefix("${trialSpec.").and_then(|rest| rest.strip_suffix('}')) {
            Some("Name") => "trial-{trial}".to_owned(),
            Some(key) => draft.literal(metadata(job.peek(), key).unwrap_or("default")),
            None if draft.space.contains_key(parameter_name(&target)) => format!("{{{}}}", parameter_name(&target)),
            None => {
                let known = hint::alternatives(&target, "parameters", draft.space.keys());
                return Err(reference.error(format!("there is no parameter `{target}`; {known}")));
            }
        };
        Ok((parameter.required("name")?.text()?, text))
    };
    template.optional("trialParameters", |list| list.list(reference)).map(Option::unwrap_or_default)
}

/// What `${trialSpec.KEY}` stands for.
fn metadata<'a>(job: &'a Json, key: &str) -> Option<&'a str> {
    match key.strip_suffix(']').and_then(|key| key.split_once('[')) {
        Some((section, name)) => &job["metadata"][section.to_lowercase()][name],
        None if key == "Kind" => &job["kind"],
        None if key == "APIVersion" => &job["apiVersion"],
        None => &job["metadata"][key.to_lowercase()],
    }
    .as_str()
}
