//! What one cell means: a number, a missing value or a word.

use serde::{Deserialize, Serialize};

const MISSING: [&str; 16] = [
    "", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "(null)", "(blank)", "<na>", "#n/a", "#na", "#null!", "\\n",
    "?",
];
const PLACEHOLDERS: [&str; 8] = ["none", "nil", "missing", "-", "--", "–", "—", "."];

const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// What parts thousands under either decimal mark.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The sign that parts a number's whole from its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Whether the cell can only mean that there is no value.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}

/// Whether the cell means that there is no value, unless it names a class, as `none` or `-` may.
pub fn is_blank(cell: &str) -> bool {
    is_missing(cell) || PLACEHOLDERS.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}

/// Whether the cell is a number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    any_number(cell).is_some()
}

/// The cell's number under a decimal point, or else under a comma.
pub fn any_number(cell: &str) -> Option<f64> {
    number(cell, DecimalMark::Point).or_else(|| number(cell, DecimalMark::Comma))
}

/// What stands around the number in a cell such as `5 kg`, `'5'` or `="5"`.
pub fn wrapping(cell: &str) -> Option<(&str, &str)> {
    let rest = cell.trim_start_matches(['\'', '"', '=']);
    let number = rest.trim_end_matches(|c: char| !c.is_ascii_digit());
    is_number(number).then(|| (&cell[..cell.len() - rest.len()], &rest[number.len()..]))
}

/// The only decimal mark under which the cell is a number, if there is just one.
pub fn mark(cell: &str) -> Option<DecimalMark> {
    match (number(cell, DecimalMark::Point), number(cell, DecimalMark::Comma)) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// Whether the cell is one number under one decimal mark and another under the other, as `1,234` is.
pub fn is_ambiguous(cell: &str) -> bool {
    number(cell, DecimalMark::Point).zip(number(cell, DecimalMark::Comma)).is_some_and(|(a, b)| a != b)
}

/// The cell's number, if it has one that training can represent.
pub fn number(cell: &str, mark: DecimalMark) -> Option<f64> {
    let plain = if mark == DecimalMark::Comma && cell.contains('.') { None } else { cell.parse().ok() };
    plain.or_else(|| formatted(cell, mark)).filter(|number: &f64| number.abs() <= f32::MAX.into())
}

/// A number as a spreadsheet shows it, such as `−1 234,5`, `$1,200`, `(3.50)`, `3.50-` or `12%`.
fn formatted(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (point, group) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |rest| (rest, 100.0));
    let cell = without_currency(cell);
    let in_accounts = || cell.strip_suffix('-').or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let negative = cell.strip_prefix(['-', '−']).or_else(in_accounts);
    let sign = if negative.is_some() { "-" } else { "" };
    let digits = without_currency(negative.unwrap_or(cell));

    let (whole, fraction) = digits.split_at(digits.find([point, 'e', 'E']).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole.split(|c| c == group || GAPS.contains(&c)).collect();
    let is_grouped_well = match groups[..] {
        [first, ref rest @ ..] if !rest.is_empty() => {
            let first = first.trim_start_matches('+');
            (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    if !is_grouped_well || fraction.contains(group) {
        return None;
    }
    format!("{sign}{}{}", groups.concat(), fraction.replace(point, "."))
        .parse()
        .ok()
        .map(|number: f64| number / divisor)
}

fn without_currency(cell: &str) -> &str {
    cell.trim_matches(CURRENCIES).trim()
}

#[cfg(test)]
mod tests {
    use DecimalMark::{Comma, Point};

    use super::*;

    #[test]
    fn numbers_read_as_spreadsheets_show_them() {
        for (cell, mark, value) in [
            ("-1.5e3", Point, -1500.0),
            ("1,5E-02", Comma, 0.015),
            ("1,234,567.5", Point, 1_234_567.5),
            ("1.234", Comma, 1234.0),
            ("−1\u{a0}234,5 €", Comma, -1234.5),
            ("-$1,200", Point, -1200.0),
            ("(3.50)", Point, -3.5),
            ("1.234,5-", Comma, -1234.5),
            ("12.5 %", Point, 0.125),
        ] {
            assert_eq!(number(cell, mark), Some(value), "{cell}");
        }
    }

    #[test]
    fn what_only_resembles_a_number_is_none() {
        for cell in ["1.2.3", "12 34", "2024-01-02", "--1", "-1-", "-", "inf", "1e99", "$", "1,2,3", "e", "5 kg"] {
            assert!(!is_number(cell), "{cell}");
        }
    }

    #[test]
    fn only_three_digits_after_a_short_whole_part_leave_the_mark_open() {
        assert!(is_ambiguous("1,234") && is_ambiguous("12.500"));
        assert_eq!(["0,234", "1,23", "1234.567", "12"].map(mark), [Some(Comma), Some(Comma), Some(Point), None]);
    }
}
