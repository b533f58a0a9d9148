//! YAML within the limits, and its errors in words that name the mend.

use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, NonFiniteFloatPolicy};

use super::yaml_value::Yaml;
use super::{SpecError, syntax_hints};
use crate::limits;

pub(super) fn parse(text: &str) -> Result<Yaml, SpecError> {
    // A web page's spaces would become part of the key, and put it in another section.
    if let Some(line) = (1..).zip(text.lines()).find_map(|(number, line)| is_indented(line, '\u{a0}').then_some(number))
    {
        return Err(SpecError::syntax(Some(line), "this line is indented with no-break spaces; use plain ones"));
    }
    // YAML would take the comment for the start of the next key or value.
    if let Some(line) = syntax_hints::comment_in_json(text) {
        return Err(SpecError::syntax(Some(line), syntax_hints::COMMENT));
    }
    let options = serde_saphyr::options! {
        // Otherwise a choice `no` would become `false`, and `007` would become 7.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // As text, `.inf` is refused by the key that wants a number, which the error can then name.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        // These count what an alias stands for, each time that it is used.
        budget: serde_saphyr::budget! {
            max_depth: limits::NESTING,
            max_nodes: limits::SPEC_VALUES,
            max_total_scalar_bytes: limits::SPEC_BYTES,
            max_aliases: limits::SPEC_VALUES,
            max_anchors: limits::SPEC_VALUES,
            max_merge_keys: limits::SPEC_VALUES,
            // Hundreds of parameters may well share one range.
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(&error, text))
}

/// Refuses JSON that has a key twice, of which `serde_json` silently keeps the last.
pub(super) fn check_keys_of_json(text: &str) -> Result<(), SpecError> {
    // YAML would stop at these characters, which JSON allows.
    let text = &text.replace(|c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    // JSON has no aliases, so its size is limit enough.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_nodes: usize::MAX, max_events: usize::MAX },
    };
    match serde_saphyr::from_str_with_options::<serde::de::IgnoredAny>(text, options) {
        Err(error) if matches!(error.original_error(), Error::DuplicateMappingKey { .. }) => {
            Err(explain(error.original_error(), text))
        }
        _ => Ok(()),
    }
}

fn is_indented(line: &str, with: char) -> bool {
    line.trim_start_matches(' ').starts_with(with) && !line.trim().is_empty()
}

fn explain(error: &Error, text: &str) -> SpecError {
    let line = error.location().map(|location| location.line());
    let problem = match error.original_error() {
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            format!("lists and mappings may be nested {} deep, and these are deeper", limits::NESTING)
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
            "with its aliases written out, a file may have {} values and {} bytes, and this one has more",
            limits::SPEC_VALUES,
            limits::SPEC_BYTES
        ),
        _ => {
            let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            // The parser may stumble only on the line after a mistake.
            let mut nearby = (1..)
                .zip(text.lines())
                .filter(|(number, _)| line.is_some_and(|line| (*number..number + 2).contains(&line)));
            if let Some((line, cause)) = nearby.find_map(|(number, content)| Some((number, cause(content, &message)?)))
            {
                return SpecError::syntax(Some(line), cause);
            }
            let is_json = text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
            let problem = message.split_once(" at line ").map_or(message.as_str(), |(problem, _)| problem);
            format!("this is not valid {}: {problem}", if is_json { "JSON" } else { "YAML" })
        }
    };
    SpecError::syntax(line, problem)
}

/// A common cause, of which the parser's `message` gives no idea or no mend.
fn cause(line: &str, message: &str) -> Option<&'static str> {
    let has_tab = is_indented(line, '\t') && message.contains("tab");
    has_tab
        .then_some("this line is indented with a tab, which YAML forbids; use spaces")
        .or_else(|| syntax_hints::in_line(line))
}
