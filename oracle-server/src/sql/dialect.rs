//! Each query is written once, for SQLite, in SQL that PostgreSQL can also take.
//!
//! The functions and operators that PostgreSQL lacks are defined in its schema. Here is the rest: the syntax that
//! differs, and the one character that its text cannot hold.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

const REWORDINGS: [(&str, &str); 5] = [
    // As a join, a long list may be searched once for every row.
    ("NOT IN (SELECT value FROM json_each(", "!= ALL(("),
    ("IN (SELECT value FROM json_each(", "= ANY(("),
    // To SQLite this is an inner join in a fixed order, so ours all have an `ON`.
    ("CROSS JOIN", "JOIN"),
    ("json_group_array(", "array_agg("),
    // With floats, PostgreSQL fails if their squares overflow, as those of a diverging loss do.
    ("avg(value)", "round(avg(value::text::numeric), 320)::float8"),
];

/// Users' text is only ever bound, so all of `sql` is ours.
pub(super) fn for_postgres(sql: &str) -> String {
    let sql = REWORDINGS.iter().fold(sql.to_owned(), |sql, (from, to)| sql.replace(from, to));
    let mut parts = sql.split("INDEXED BY ");
    let start = parts.next().unwrap_or_default().to_owned();
    let sql = parts.fold(start, |sql, part| sql + part.trim_start_matches(|it: char| it.is_alphabetic() || it == '_'));

    let mut parts = sql.split('?');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.zip(1..).fold(start, |sql, (part, position)| match part.starts_with(|it: char| it.is_ascii_digit()) {
        true => sql + "$" + part,
        false => sql + "$" + &position.to_string() + part,
    })
}

/// Text without NUL, which sorts as the original does.
pub(super) fn escape(text: String) -> String {
    if text.contains(['\0', '\x01']) { text.replace('\x01', "\x01\x02").replace('\0', "\x01\x01") } else { text }
}

pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if text.contains('\x01') { text.replace("\x01\x01", "\0").replace("\x01\x02", "\x01").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_numbered_and_hints_dropped() {
        assert_eq!(
            for_postgres("SELECT 1 FROM a INDEXED BY a_by_b CROSS JOIN c ON (d, e) = (?, ?) LIMIT ?"),
            "SELECT 1 FROM a  JOIN c ON (d, e) = ($1, $2) LIMIT $3"
        );
        assert_eq!(for_postgres("SELECT ?2, ?1, ?12"), "SELECT $2, $1, $12");
    }

    proptest::proptest! {
        #[test]
        fn escaped_text_reads_back_and_keeps_its_order(a in "[\0-\x03a]{0,6}", b in "[\0-\x03a]{0,6}") {
            let (first, second) = (escape(a.clone()), escape(b.clone()));
            assert!(!first.contains('\0'));
            assert_eq!((unescape(&first), first.cmp(&second)), (a.as_str().into(), a.cmp(&b)));
        }
    }
}
