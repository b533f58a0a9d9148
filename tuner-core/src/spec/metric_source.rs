//! `train.metrics`: where a command's metrics are, when the usual places will not do.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::field::{Field, Result};

/// With the memory of one compiled pattern, this bounds what a worker spends on them.
const MOST_PATTERNS: usize = 32;
const PATTERN_BYTES: usize = 512 * 1024;

/// Where a command's metrics are, and what counts its steps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MetricSource {
    /// Regular expressions for the lines of the output, or of `file`.
    #[serde(default, rename = "pattern", skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<String>,
    /// A file that the command writes. It may hold placeholders and wildcards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The name of the number that counts steps, or [`Self::EACH_REPORT`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

impl MetricSource {
    /// As `step`, it makes each report of the objective the next step.
    pub const EACH_REPORT: &str = "report";

    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return Err(field.expected("a mapping, such as `{file: results.csv}` or `{pattern: 'loss is (\\S+)'}`"));
        }
        field.only(&["pattern", "file", "step"])?;
        let patterns = field.optional("pattern", |field| field.one_or_more(pattern))?.unwrap_or_default();
        if patterns.len() > MOST_PATTERNS {
            return Err(field.error(format!("there may be {MOST_PATTERNS} patterns, found {}", patterns.len())));
        }
        Ok(Self { patterns, file: field.optional("file", Field::text)?, step: field.optional("step", Field::name)? })
    }

    /// Compiles one of the `patterns`, or says what is wrong with it.
    pub fn compile(pattern: &str) -> std::result::Result<Regex, String> {
        let built = RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).dfa_size_limit(PATTERN_BYTES).build();
        let regex = built.map_err(|error| error.to_string())?;
        let has_group = |name| regex.capture_names().any(|group| group == Some(name));
        if regex.captures_len() == 1 {
            return Err("the pattern has no group; put the number in parentheses, as in `loss is (\\S+)`".to_owned());
        }
        if has_group("name") && !has_group("value") {
            return Err("a pattern with the group `name` needs the group `value` too".to_owned());
        }
        Ok(regex)
    }
}

fn pattern(field: &Field<'_>) -> Result<String> {
    let text = field.text()?;
    MetricSource::compile(&text).map_err(|problem| field.error(problem))?;
    Ok(text)
}
