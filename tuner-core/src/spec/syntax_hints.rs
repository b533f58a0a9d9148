//! Causes of syntax errors that come with copied text, and that a parser's message does not name.

pub(super) const COMMENT: &str = "a comment starts with `#`, not `//` or `/*`";

/// The likely cause of a syntax error at this line, in any format.
pub(super) fn in_line(line: &str) -> Option<&'static str> {
    if line.contains('\u{a0}') {
        Some("this line has a no-break space; use a plain one")
    } else if line.starts_with("```") {
        Some("this line is a fence from Markdown; take it out")
    } else {
        line.trim_start().starts_with("//").then_some(COMMENT)
    }
}

/// The line of a comment, if that is the first thing that keeps `text` from being JSON.
pub(super) fn comment_in_json(text: &str) -> Option<u64> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let rest = text.lines().nth(error.line().checked_sub(1)?)?.get(error.column().checked_sub(1)?..)?;
    (rest.starts_with("//") || rest.starts_with("/*")).then_some(error.line() as u64)
}
