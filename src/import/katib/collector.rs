//! A `metricsCollectorSpec`: where Katib finds the metrics.

use std::path::Path;

use serde_json::{Map, Value as Json};
use tuner_core::spec::MetricSource;

use crate::import::config::{Node, Result};
use crate::import::draft::Draft;

const DEFAULT_FILE: &str = "/var/log/katib/metrics.log";
const DEFAULT_EVENTS: &str = "/var/log/katib/tfevent";

pub fn read(spec: &Node<'_>, draft: &mut Draft) -> Result<()> {
    let kind = spec.optional("collector", |collector| collector.optional("kind", Node::text))?.flatten();
    let source = |key| spec.get("source")?.get(key);
    let path = |default: &str| -> Result<String> {
        let Some(place) = source("fileSystemPath") else { return Ok(default.to_owned()) };
        // The file itself tells these.
        let _ = ["kind", "format"].map(|key| place.get(key));
        Ok(place.optional("path", Node::text)?.unwrap_or_else(|| default.to_owned()))
    };
    let mut metrics = Map::new();
    match kind.as_deref().unwrap_or("StdOut") {
        "StdOut" => {}
        "File" => {
            let path = path(DEFAULT_FILE)?;
            let file = move_to_log_dir(&path, true, spec, draft).map(|within| format!("{{log_dir}}/{within}"));
            if file.is_none() {
                spec.note(format_args!(
                    "names `{path}`, which the command does not; trials on one machine would share that file, \
                     so have the script write it in `{{log_dir}}`"
                ));
            }
            metrics.insert("file".into(), file.unwrap_or(path).into());
        }
        "TensorFlowEvent" => match move_to_log_dir(&path(DEFAULT_EVENTS)?, false, spec, draft).as_deref() {
            Some("") => {}
            // Other folders may have the same tag.
            Some(folder) => {
                let tag = draft.objective["metric"].as_str().unwrap_or_default();
                draft.objective["metric"] = format!("{folder}/{tag}").into();
            }
            None => spec.note("names a folder that the command does not; have the script write in `{log_dir}`"),
        },
        other => {
            spec.leave(&format!("there is no collector like `{other}`; have the script print `name=value`"));
            return Ok(());
        }
    }
    let formats = source("filter").and_then(|filter| filter.get("metricsFormat"));
    let formats = formats.map(|formats| formats.items()).transpose()?.unwrap_or_default();
    let mut patterns = Vec::new();
    for format in formats {
        let pattern = with_literal_braces(&format.text()?);
        match MetricSource::compile(&pattern) {
            Ok(_) => patterns.push(pattern),
            Err(problem) => format.leave(problem.lines().last().unwrap_or_default()),
        }
    }
    if !patterns.is_empty() {
        metrics.insert("pattern".into(), patterns.into());
    }
    if !metrics.is_empty() {
        draft.set_train("metrics", metrics);
    }
    Ok(())
}

/// Each trial of Katib has its own disk. So where the command names `path` or a folder above it, it gets the
/// attempt's own folder instead. Gives what `path` then is within that.
fn move_to_log_dir(path: &str, is_file: bool, spec: &Node<'_>, draft: &mut Draft) -> Option<String> {
    let path = Path::new(path.trim_end_matches('/'));
    let env = draft.train.get_mut("env").and_then(Json::as_object_mut).into_iter().flat_map(Map::values_mut);
    let env = env.filter_map(|value| if let Json::String(text) = value { Some(text) } else { None });
    let mut words: Vec<&mut String> = draft.command.iter_mut().chain(env).collect();
    let (named, start) = path.ancestors().filter(|named| named.file_name().is_some()).find_map(|named| {
        let start = if is_file && named == path { named.parent()? } else { named };
        words.iter().any(|word| replace_path(word, named, "") != **word).then_some((named, start))
    })?;
    if named != path {
        spec.note(format_args!(
            "reads within `{}`, so the command gets the empty `{{log_dir}}` in its place; undo that where it is an input",
            named.display()
        ));
    }
    let moved = Path::new("{log_dir}").join(named.strip_prefix(start).ok()?);
    let moved = moved.to_string_lossy();
    words.iter_mut().for_each(|word| **word = replace_path(word, named, moved.trim_end_matches('/')));
    Some(path.strip_prefix(start).ok()?.to_string_lossy().into_owned())
}

/// Replaces `path` where it stands whole, and so not in `/data/input` for `/data`.
fn replace_path(word: &str, path: &Path, with: &str) -> String {
    let parts = word.split_inclusive(|c: char| c.is_whitespace() || "=\"';>".contains(c));
    let replace = |part: &str| {
        let text = part.trim_end_matches(|c: char| c.is_whitespace() || "\"';".contains(c));
        if Path::new(text) == path { format!("{with}{}", &part[text.len()..]) } else { part.to_owned() }
    };
    parts.map(replace).collect()
}

/// In Go, a brace that starts no count such as `{2,3}` stands for itself.
fn with_literal_braces(pattern: &str) -> String {
    let mut pieces = pattern.split('{');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let inside = piece.split_once('}').map_or("", |(inside, _)| inside);
        let is_count =
            inside.starts_with(|c: char| c.is_ascii_digit()) && inside.chars().all(|c| "0123456789,".contains(c));
        let is_special = is_count || ["\\", "\\p", "\\P", "\\x"].iter().any(|start| escaped.ends_with(start));
        escaped.extend([if is_special { "{" } else { "\\{" }, piece]);
    }
    escaped
}
