//! Words for people: near names, quotes, lists, counts, numbers and lengths of time.

use std::time::{Duration, SystemTime};

use crate::precision::Precision;

const MOST_LISTED: usize = 30;
const MOST_QUOTED: usize = 60;

/// The known name that `name` was most likely meant to be, if any is close.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    // Comparing takes the product of the two lengths.
    let name = name[..name.floor_char_boundary(crate::limits::NAME_BYTES)].to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= 0.8)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// The start of what a file held, in backticks.
pub fn quoted(text: &str) -> String {
    let shown = text[..text.floor_char_boundary(MOST_QUOTED)].lines().next().unwrap_or_default();
    format!("`{shown}{}`", if shown.len() < text.len() { "…" } else { "" })
}

/// The first and the last characters of a long text, since similar texts tend to differ at the end.
pub fn abridged(text: &str, first: usize, last: usize) -> String {
    let characters = Vec::from_iter(text.chars());
    if characters.len() <= first + 1 + last {
        return text.to_owned();
    }
    characters[..first].iter().chain(&['…']).chain(&characters[characters.len() - last..]).collect()
}

/// Names in backticks, joined by commas. A long list is cut short.
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() {
        0 => "none".to_owned(),
        count if count <= MOST_LISTED => names.join(", "),
        count => format!("{} and {} more", names[..MOST_LISTED].join(", "), count - MOST_LISTED),
    }
}

/// Suggests the nearest name and lists all of them: "did you mean `b`? The keys are `a`, `b`".
pub fn alternatives<S: AsRef<str>>(name: &str, plural: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(near) => format!("did you mean `{}`? The {plural} are {}", near.as_ref(), list(&known)),
        None if known.is_empty() => format!("there are no {plural}"),
        None => format!("the {plural} are {}", list(&known)),
    }
}

/// "1 trial", "2 trials".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// A length of time in its two largest units. One below zero, from clocks that disagree, is none.
pub fn seconds(length: f64) -> String {
    let whole = length.round() as u64;
    match whole {
        0..10 => format!("{}s", (length.max(0.0) * 10.0).round() / 10.0),
        10..60 => format!("{whole}s"),
        60..3600 => format!("{}m {}s", whole / 60, whole % 60),
        3600..86_400 => format!("{}h {}m", whole / 3600, whole / 60 % 60),
        _ => format!("{}d {}h", whole / 86_400, whole / 3600 % 24),
    }
}

/// Unix seconds, as in "2026-03-01 14:05:09 UTC".
pub fn moment(unix_seconds: f64) -> String {
    // The formatter refuses years of five digits.
    let since = Duration::try_from_secs_f64(unix_seconds.min(2e11)).unwrap_or_default();
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + since).to_string().replace('T', " ").replace('Z', " UTC")
}

/// A number to four significant digits, or as a whole number where it has more than those.
pub fn number(value: f64) -> String {
    Precision::USUAL.number(value)
}

/// A score to about four digits, without trailing zeros.
pub(crate) fn brief(score: f64) -> String {
    format!("{:?}", format!("{score:.3e}").parse().unwrap_or(score))
}

/// A mean with its deviation, to the same decimal place.
pub fn mean_and_deviation(mean: f64, deviation: Option<f64>) -> String {
    Precision::USUAL.mean_and_deviation(mean, deviation)
}

/// Text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:/".contains(it));
    if is_plain && !text.is_empty() { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Users' text with its control characters spelled out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if drives_terminal(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// The controls, with those that reorder a line.
pub fn drives_terminal(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_at_any_size() {
        assert_eq!([0.98123, 312.456, 123456.7, 1.5e-7].map(number), ["0.9812", "312.5", "123457", "1.500e-7"]);
        assert_eq!(mean_and_deviation(3.0, Some(7_f64.sqrt())), "3.000 ± 2.646");
    }

    #[test]
    fn a_length_of_time_has_two_units_at_most() {
        assert_eq!([-3.0, 0.44, 59.6, 3725.0, 90_000.0].map(seconds), ["0s", "0.4s", "1m 0s", "1h 2m", "1d 1h"]);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\rb\nc"), "a\\u{1b}[2J\\rb\nc");
    }

    #[test]
    fn a_name_cannot_add_to_a_command() {
        assert_eq!(shell_word("a'; rm $x"), r"'a'\''; rm $x'");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["loss", "val_loss", "accuracy", "val_accuracy"];
        assert_eq!(nearest("val_acc", known), Some("val_accuracy"));
        assert_eq!(nearest("Loss", known), Some("loss"));
        assert_eq!(nearest("bleu", known), None);
    }
}
