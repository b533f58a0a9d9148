//! JSON that is safe on a terminal.

use std::io;

use serde::Serialize;
use tuner_core::hint::drives_terminal;

use super::streams::write;

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    write(&(inert(serde_json::to_string_pretty(value)?) + "\n"))
}

pub fn json_line(value: &impl Serialize) -> io::Result<String> {
    Ok(inert(serde_json::to_string(value)?) + "\n")
}

/// Escapes the control characters that JSON allows in a string.
pub fn inert(json: String) -> String {
    if !json.contains(drives_terminal) {
        return json;
    }
    let escape = |it: char| if drives_terminal(it) { format!("\\u{:04x}", u32::from(it)) } else { it.to_string() };
    json.chars().map(escape).collect()
}

/// An array that is printed a part at a time, as [`print_json`] would print the whole.
#[derive(Default)]
pub struct JsonArray {
    has_begun: bool,
}

impl JsonArray {
    pub fn part(&mut self, items: &[impl Serialize]) -> io::Result<String> {
        let array = inert(serde_json::to_string_pretty(items)?);
        let Some(inner) = array.strip_prefix('[').and_then(|rest| rest.strip_suffix("\n]")) else {
            return Ok(String::new());
        };
        Ok(format!("{}{inner}", if std::mem::replace(&mut self.has_begun, true) { ',' } else { '[' }))
    }

    pub fn end(self) -> &'static str {
        if self.has_begun { "\n]\n" } else { "[]\n" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_in_parts_is_the_array_in_one() {
        let mut array = JsonArray::default();
        let parts = [&[][..], &[1, 2], &[], &[3]].map(|part| array.part(part).unwrap()).concat() + array.end();
        assert_eq!(parts, serde_json::to_string_pretty(&[1, 2, 3]).unwrap() + "\n");
    }

    #[test]
    fn control_characters_are_escaped_and_read_back() {
        let text = "é\u{1b}\u{7f}\u{9b}2J\u{202e}";
        let line = json_line(&text).unwrap();
        assert_eq!(line, "\"é\\u001b\\u007f\\u009b2J\\u202e\"\n");
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
