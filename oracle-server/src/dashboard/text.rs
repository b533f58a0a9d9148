//! Numbers, times and users' text, as they are shown. The templates do the escaping.

use std::time::{Duration, SystemTime};

use maud::{Markup, html};
use tuner_core::hint::{mean_and_deviation, number, seconds};
use tuner_core::{Trial, Value};

/// A number to four significant digits, without trailing zeros.
pub fn short(value: f64) -> String {
    let rounded = format!("{value:.3e}").parse().ok().filter(|it: &f64| it.is_finite()).unwrap_or(value);
    match rounded.abs() {
        0.0 | 1e-3..1e4 => rounded.to_string(),
        1e4..1e9 => number(value),
        _ => format!("{rounded:e}"),
    }
}

/// A label on an axis whose ticks are `step` apart.
pub fn tick(value: f64, step: f64) -> String {
    match value.abs() {
        0.0 if !(1e-3..1e5).contains(&step) => "0".to_owned(),
        ..1e6 if (1e-3..1e5).contains(&step) => format!("{value:.*}", (-step.log10() - 1e-9).ceil().max(0.0) as usize),
        size => {
            let digits = (size.log10().floor() - step.log10().floor()).clamp(0.0, 15.0);
            if (1e-2..1e3).contains(&size) {
                format!("{value:.*}", (digits - size.log10().floor()) as usize)
            } else {
                format!("{value:.*e}", digits as usize)
            }
        }
    }
}

pub fn value(value: &Value) -> String {
    match value {
        Value::Float(float) => short(*float),
        other => printable(&other.to_string()),
    }
}

/// A trial's mean, and its deviation if it has one, to the same decimal place.
pub fn score(trial: &Trial) -> Option<(String, String)> {
    let both = mean_and_deviation(trial.score?, trial.stddev);
    let (mean, deviation) = both.split_once(' ').unwrap_or((&both, ""));
    Some((mean.to_owned(), deviation.to_owned()))
}

/// A label on an axis of time whose ticks are `step` seconds apart.
pub fn time_tick(length: f64, step: f64) -> String {
    if step < 1.0 {
        return format!("{}s", tick(length, step));
    }
    let label = seconds(length);
    label.split(" 0").next().unwrap_or_default().to_owned()
}

/// The present, in Unix seconds.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

pub fn ago(moment: f64) -> String {
    match (now() - moment).round() {
        ..5.0 => "just now".to_owned(),
        length => format!("{} ago", seconds(length)),
    }
}

pub fn moment(unix_seconds: f64) -> String {
    // The formatter refuses years of five digits.
    let since = Duration::try_from_secs_f64(unix_seconds.min(2e11)).unwrap_or_default();
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + since).to_string().replace('T', " ").replace('Z', " UTC")
}

/// A stored word, such as `out_of_memory`, for people to read.
pub fn words(word: &str) -> String {
    word.replace('_', " ")
}

pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A name without its middle, since similar names tend to differ at the end.
pub fn abridged(name: &str, most: usize) -> String {
    let characters: Vec<_> = name.chars().collect();
    if characters.len() <= most {
        return name.to_owned();
    }
    let tail = most / 3;
    characters[..most - tail - 1].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// Text with a mark in place of each control character, which a browser would hide or drop.
pub fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\r' | '\t'), "\u{fffd}")
}

/// One of our own messages, with a capital, and with what it has in backticks as code.
pub fn sentence(message: &str) -> Markup {
    let mut message = printable(message);
    if let Some(first) = message.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if message.matches('`').count() % 2 == 1 {
        return html! { (message) };
    }
    html! {
        @for (index, part) in message.split('`').enumerate() { @if index % 2 == 0 { (part) } @else { code { (part) } } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similar_names_stay_apart() {
        assert_eq!(["efficientnet_b3", "resnet50"].map(|name| abridged(name, 9)), ["effic…_b3", "resnet50"]);
    }

    #[test]
    fn neighbouring_ticks_differ() {
        assert_eq!([tick(0.98125, 5e-5), tick(2.5e-7, 5e-8), tick(3e6, 1e6)], ["0.98125", "2.5e-7", "3e6"]);
    }
}
