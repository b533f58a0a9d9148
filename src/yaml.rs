//! Writing a study file as a person would lay it out.

use serde::Serialize;
use serde_json::{Value as Json, json};
use serde_saphyr::FlowSeq;

use crate::output::{inert, printable};

/// What YAML forbids in a comment or may take for its end, besides the control characters.
const NOT_IN_COMMENTS: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

/// The notes come first, as comments. Each setting and each entry of a section has one line.
pub fn write(study: &Json, notes: &[String]) -> String {
    let comment = |note: &String| note.replace(|c: char| c.is_control() || NOT_IN_COMMENTS.contains(&c), " ");
    let mut lines: Vec<String> = notes.iter().map(|note| format!("# {}", comment(note))).collect();
    if !lines.is_empty() {
        lines.push(String::new());
    }
    for (key, value) in study.as_object().into_iter().flatten() {
        match value {
            Json::Object(section) if key != "objective" && !section.is_empty() => {
                lines.extend([String::new(), format!("{key}:")]);
                lines.extend(section.iter().map(|(key, value)| format!("  {}: {}", inline(key), inline(value))));
            }
            _ => lines.push(format!("{key}: {}", inline(value))),
        }
    }
    lines.join("\n") + "\n"
}

/// A key or a value on one line, which may stand anywhere in a file.
pub fn inline(value: &(impl Serialize + ?Sized)) -> String {
    // Quoting is strictest within brackets.
    let list = serde_saphyr::to_string(&FlowSeq([value])).unwrap_or_default();
    match list.strip_prefix('[').and_then(|rest| rest.strip_suffix("]\n")) {
        Some(item) if printable(item) == item => item.to_owned(),
        // JSON is YAML too, and escapes what would be garbled on its way to a terminal.
        _ => inert(json!(value).to_string()),
    }
}

#[cfg(test)]
mod tests {
    use tuner_core::spec::Document;

    use super::*;

    #[test]
    fn text_that_yaml_gives_a_meaning_reads_back_after_printing() {
        let long = "word ".repeat(40);
        for text in ["<<", "~", "-", "---", "? a", "=", "1_0", "007", "0o7", ".inf", "no", "a:", "\u{202e}a", &long] {
            let study = json!({"name": text, "space": {text: [text, {text: text}]}});
            let file = printable(&write(&study, &[text.to_owned()]));
            assert_eq!(Document::from_yaml(&file).unwrap().written(), &study, "{file}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_reads_back_as_a_key_a_value_and_a_note(text in r"[-a-z0-9./=_]{0,4}|[ -~]{0,6}|(?s).{0,6}") {
            let study = json!({"name": text, "space": {&text: [text, {&text: text}]}});
            let file = write(&study, std::slice::from_ref(&text));
            assert_eq!(Document::from_yaml(&file).unwrap().written(), &study, "{file}");
        }
    }
}
