//! Whether the row that was taken for the header is one of the data.

use std::collections::HashSet;

use crate::data::table::Table;
use crate::data::{cell, dates};

/// The rows with which the header is compared.
const SAMPLE: usize = 1_000;

/// What a column's name looks like beside its cells.
#[derive(PartialEq)]
enum Likeness {
    /// A word above numbers, which leaves no doubt.
    Name,
    Unlike,
    Alike,
    Unknown,
}

pub fn is_data(table: &Table) -> bool {
    let mut votes = 0;
    for column in table.named_columns() {
        match likeness(table, column) {
            Likeness::Name => return false,
            Likeness::Unlike => votes -= 1,
            Likeness::Alike => votes += 1,
            Likeness::Unknown => {}
        }
    }
    votes > 0 && !are_numbered(&Vec::from_iter(table.names.iter().filter_map(|name| cell::any_number(name))))
}

fn likeness(table: &Table, column: usize) -> Likeness {
    let name = table.names[column].as_str();
    let cells: Vec<_> = table.cells(column).take(SAMPLE).filter(|cell| !cell::is_blank(cell)).collect();
    let numbers: Vec<_> = cells.iter().filter_map(|cell| cell::any_number(cell)).collect();
    if cells.is_empty() || cell::is_blank(name) {
        Likeness::Unknown
    } else if cells.contains(&name) || (dates::is_date(name) && dates::are_dates(table, column)) {
        Likeness::Alike
    } else if numbers.len() == cells.len() {
        let Some(number) = cell::any_number(name) else { return Likeness::Name };
        let (least, most) = numbers.iter().fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(*it), b.max(*it)));
        let spread = most - least;
        if (least - spread..=most + spread).contains(&number) { Likeness::Alike } else { Likeness::Unknown }
    } else if HashSet::<_>::from_iter(&cells).len() * 2 <= cells.len() {
        // The other labels repeat, and this one does not.
        Likeness::Unlike
    } else {
        Likeness::Unknown
    }
}

/// Names such as pixels 0 to 783, or years.
fn are_numbered(names: &[f64]) -> bool {
    let [first, second, ..] = *names else { return false };
    let steps = || names.windows(2).map(|pair| pair[1] - pair[0]);
    let are_years = names.iter().all(|name| (1800.0..2200.0).contains(name)) && steps().all(|step| step > 0.0);
    let are_even =
        second > first && steps().all(|step| step == second - first) && (names.len() > 2 || *names == [0.0, 1.0]);
    names.iter().all(|name| name.fract() == 0.0) && (are_years || are_even)
}
