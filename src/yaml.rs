//! Writing a study file as a person would lay it out.

use serde_json::Value as Json;

/// Words that some reader of YAML takes for something other than text.
const KEYWORDS: [&str; 12] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];

/// The notes come first, as comments.
pub fn write(study: &Json, notes: &[String]) -> String {
    let mut lines: Vec<String> = notes.iter().map(|note| format!("# {}", escape_unprintable(note))).collect();
    if !lines.is_empty() {
        lines.push(String::new());
    }
    for (key, value) in study.as_object().into_iter().flatten() {
        match value {
            Json::Object(section) if key != "objective" && !section.is_empty() => {
                lines.extend([String::new(), format!("{key}:")]);
                lines.extend(section.iter().map(|pair| format!("  {}", entry(pair))));
            }
            _ => lines.push(entry((key, value))),
        }
    }
    lines.join("\n") + "\n"
}

fn entry((key, value): (&String, &Json)) -> String {
    format!("{}: {}", text(key), inline(value))
}

pub fn inline(value: &Json) -> String {
    match value {
        Json::String(string) => text(string),
        Json::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

/// In quotes, unless it is plainly a word or an option.
pub fn text(text: &str) -> String {
    let word = text.trim_start_matches('-');
    let is_plain = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=".contains(c))
        && !KEYWORDS.contains(&word.to_ascii_lowercase().as_str());
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// A string in YAML and in JSON alike.
pub fn quoted(text: &str) -> String {
    escape_unprintable(&Json::from(text).to_string())
}

/// Spells out what YAML forbids or takes for the end of a line, which is more than JSON does.
fn escape_unprintable(text: &str) -> String {
    let is_unprintable =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    text.chars().map(|c| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tuner_core::spec::Document;

    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_reads_back_as_a_key_a_value_and_a_note(text in r"[-a-z0-9./=_]{0,4}|[ -~]{0,6}|(?s).{0,6}") {
            let study = json!({"name": text, "space": {&text: [text, {&text: text}]}});
            let file = write(&study, std::slice::from_ref(&text));
            assert_eq!(Document::from_yaml(&file).unwrap().written(), &study, "{file}");
        }
    }
}
