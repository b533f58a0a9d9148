//! Numbers, times and users' text, as they are shown. The templates do the escaping.

use std::time::SystemTime;

use maud::{Markup, html};
use tuner_core::hint::{abridged, seconds};
use tuner_core::precision::Precision;
use tuner_core::remedy::gist;
use tuner_core::sampler::Outcome;
use tuner_core::space::Parameter;
use tuner_core::{Trial, Value};

/// A number without trailing zeros.
pub fn short(value: f64, precision: Precision) -> String {
    let rounded = precision.round(value);
    match rounded.abs() {
        0.0 | 1e-3..1e4 => rounded.to_string(),
        1e4..1e9 => precision.number(value),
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

pub fn value(value: &Value, precision: Precision) -> String {
    match value {
        Value::Float(float) => short(*float, precision),
        other => printable(&other.to_string()),
    }
}

/// A parameter's name, with the conditions under which it exists.
pub fn parameter(name: &str, parameter: &Parameter) -> String {
    if parameter.when.is_empty() { name.to_owned() } else { format!("{name}, if {}", parameter.conditions()) }
}

/// A trial's mean, or else the score that it had when it was pruned or paused.
pub fn reached(trial: &Trial) -> Option<f64> {
    match trial.outcome() {
        Outcome::Completed { mean: score, .. } | Outcome::Pruned { score, .. } => trial.score.or(Some(score)),
        Outcome::Running | Outcome::Failed => None,
    }
}

/// That score, and then its deviation to the same decimal place, or its step.
pub fn score(trial: &Trial, precision: Precision) -> Option<(String, String)> {
    let score = reached(trial)?;
    if let Outcome::Pruned { step, .. } = trial.outcome() {
        return Some((precision.number(score), format!("at step {step}")));
    }
    let both = precision.mean_and_deviation(score, trial.stddev);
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

/// A message without what a program printed.
pub fn headline(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// `text`, and then a line with the gist of why a trial ended and of what is noted on it, if there is any.
pub fn with_description(text: String, trial: &Trial) -> String {
    trial.description().iter().fold(text, |text, more| format!("{text}\n{}", printable(&clipped(&gist(more), 300))))
}

/// Names in about `most` characters each. Of two that would then read alike, the part where they differ is kept.
pub fn apart(names: &[impl AsRef<str>], most: usize) -> Vec<String> {
    let short: Vec<String> = names.iter().map(|name| abridged(name.as_ref(), (most - 1) / 2, most / 2)).collect();
    let names: Vec<Vec<char>> = names.iter().map(|name| name.as_ref().chars().collect()).collect();
    let distinct = |(name, own): (&Vec<char>, &String)| {
        if name.len() <= most {
            return own.clone();
        }
        let alike = names.iter().zip(&short).filter(|(other, short)| *other != name && *short == own);
        let shared = alike.map(|(other, _)| name.iter().zip(other).take_while(|(a, b)| a == b).count());
        let (Some(first), Some(last)) = (shared.clone().min(), shared.max()) else { return own.clone() };
        let from = first.saturating_sub(most / 3);
        format!("…{}", clipped(&String::from_iter(&name[from..]), most.saturating_sub(2).max(last + 1 - from)))
    };
    names.iter().zip(&short).map(distinct).collect()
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
        assert_eq!(apart(&["efficientnet_b3", "resnet50"], 9), ["effi…t_b3", "resnet50"]);
        let names = ["encoder_layer_1_dropout", "encoder_layer_2_dropout"];
        assert_eq!(apart(&names, 9), ["…er_1_dr…", "…er_2_dr…"]);
    }

    #[test]
    fn neighbouring_ticks_differ() {
        assert_eq!([tick(0.98125, 5e-5), tick(2.5e-7, 5e-8), tick(3e6, 1e6)], ["0.98125", "2.5e-7", "3e6"]);
    }
}
