//! Values in the grammar of Hydra's overrides.

use crate::Value;

/// The key of the folder in which Hydra writes. By default it is named after the second in which a run starts.
pub(super) const OUTPUT_FOLDER: &str = "hydra.run.dir";

pub(super) fn sets_output_folder(word: &str) -> bool {
    word.contains(&format!("{OUTPUT_FOLDER}="))
}

pub(super) fn value(value: &Value) -> String {
    match value {
        Value::Text(text) if !is_plain(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(self::value).collect::<Vec<_>>().join(",")),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(name, item)| format!("{}:{}", key(name), self::value(item)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
        plain => plain.to_string(),
    }
}

/// Whether Hydra reads it as this very text without quotes.
fn is_plain(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '/')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-./".contains(it))
        && !["null", "true", "false", "inf", "nan"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A backslash escapes only where a run of them ends at a quote.
fn quoted(text: &str) -> String {
    let escaped = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("'{}'", text.split('\'').map(escaped).collect::<Vec<_>>().join("\\'"))
}

/// The key of a map cannot be quoted.
fn key(name: &str) -> String {
    name.chars().flat_map(|it| "\\()[]{}:=, \t".contains(it).then_some('\\').into_iter().chain([it])).collect()
}
