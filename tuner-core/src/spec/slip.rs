//! What comes along when a file is copied from elsewhere, and of which a parser's message gives no idea.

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

pub(super) const COMMENT: &str = "a comment starts with `#`, not `//` or `/*`";
