//! Tables in a log: names in one line, and numbers in the lines below.

use std::borrow::Cow;

use super::line::{Line, MOST_VALUES, Value};
use super::{name, number};
use crate::collect::record::{Form, Wanted};

const LONGEST_HEADER: usize = 4096;
const BORDERS: [char; 5] = ['|', '│', '┃', '\t', ','];

/// The latest header that has the objective or a counter among its names.
#[derive(Debug, Default)]
pub struct Table {
    header: String,
    /// The word that starts its first row. Rows with another are about something else, such as a single class.
    subject: Option<String>,
}

impl Table {
    /// Takes a line in which no value was found, and gives what it says if it is a row.
    pub fn read(&mut self, text: &str, wanted: &Wanted) -> Option<Line> {
        // A progress bar may follow, after a colon.
        let bar = memchr::memchr_iter(b':', text.as_bytes()).find(|colon| text[colon + 1..].starts_with(' '));
        let text = text[..bar.unwrap_or(text.len())].trim_ascii();
        if text.len() > LONGEST_HEADER {
            return None;
        }
        let mut words = text.as_bytes().split(|byte| matches!(byte, b' ' | b'\t' | b',' | b'|'));
        if words.any(|word| word.first().is_some_and(u8::is_ascii_digit)) {
            return self.row(text, wanted).filter(|row| row.position.is_counted() || row.has_objective());
        }
        let has_wanted = |names: Vec<&str>| {
            let mut group = None;
            let is_wanted =
                |name: Cow<'_, str>| name::fit(&name, &wanted.objective).is_some() || wanted.counter(&name).is_some();
            names.len() > 1 && names.into_iter().map(|name| grouped(name, &mut group)).any(is_wanted)
        };
        if has_wanted(words_of(text)) || has_wanted(cells(text)) {
            *self = Self { header: text.to_owned(), subject: None };
        }
        None
    }

    fn row(&mut self, text: &str, wanted: &Wanted) -> Option<Line> {
        if self.header.is_empty() {
            return None;
        }
        let mut cuts = [cells, words_of].into_iter().map(|cut| (cut(&self.header), cut(text)));
        let (names, row) = cuts.find(|(names, row)| names.len() == row.len() && row.len() > 1)?;
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && number::whole_text(cell).is_none();
        let subject = Some(row[0]).filter(|cell| is_word(cell));
        if 2 * row.iter().filter(|cell| is_word(cell)).count() > row.len() {
            return None;
        }
        let split = subject.filter(|subject| name::Split::of(subject).is_some());
        if split.is_none()
            && subject.is_some_and(|subject| self.subject.get_or_insert_with(|| subject.into()) != subject)
        {
            return None;
        }
        let (mut line, mut group) = (Line::default(), None);
        for (name, cell) in names.into_iter().zip(row).take(MOST_VALUES) {
            let name = grouped(name, &mut group);
            let counter = wanted.counter(&name).zip(number::count(cell));
            if !counter.is_some_and(|(counter, (number, total, _))| line.position.count(counter, number, total))
                && let Some(number) = number::whole_text(cell)
            {
                let name = split.map_or(name.to_string(), |split| format!("{split} {name}"));
                let is_objective = name::fit(&name, &wanted.objective).is_some();
                line.values.push(Value { name, number, form: Form::Column, is_objective });
            }
        }
        Some(line)
    }
}

/// Cuts at borders and at wide gaps, which leaves names of several words whole.
fn cells(text: &str) -> Vec<&str> {
    text.split(BORDERS).flat_map(|part| part.split("  ")).map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

fn words_of(text: &str) -> Vec<&str> {
    text.split(BORDERS).flat_map(str::split_whitespace).collect()
}

/// YOLO groups its columns, as in `Box(P  R  mAP50)`, and may have the same ones for `Mask`.
fn grouped<'a>(mut name: &'a str, group: &mut Option<&'a str>) -> Cow<'a, str> {
    if let Some((opened, first)) = name.split_once('(').filter(|_| !name.contains(')')) {
        (*group, name) = (Some(opened), first);
    }
    match *group {
        Some(opened) => {
            group.take_if(|_| name.ends_with(')'));
            format!("{opened} {}", name.trim_end_matches(')')).into()
        }
        None => name.into(),
    }
}
