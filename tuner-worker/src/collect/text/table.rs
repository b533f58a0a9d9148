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
    /// Whether a row has had a step and the objective.
    has_curve: bool,
    /// Other text has followed, after which only a row with every cell counts.
    is_interrupted: bool,
}

impl Table {
    /// Takes a line in which no value was found, and gives what it says if it is a row.
    pub fn read(&mut self, text: &str, wanted: &Wanted) -> Option<Line> {
        // A progress bar may follow, after a colon.
        let bar = memchr::memchr_iter(b':', text.as_bytes()).find(|colon| text[colon + 1..].starts_with(' '));
        let text = text[..bar.unwrap_or(text.len())].trim_ascii_end();
        if text.len() > LONGEST_HEADER {
            return None;
        }
        let (numbers, words) = count_words(text);
        if numbers >= words && numbers > 0 {
            let row = self.row(text, wanted);
            return row.filter(|row| row.position.is_counted() || row.has_objective() || row.is_unreadable);
        }
        self.is_interrupted |= words > 0;
        // Names do not make a sentence, and most lines need no cutting to tell that they have none that is wanted.
        let is_sentence = || text.contains(" the ") || text.ends_with("...");
        let may_be_wanted = |word: &str| name::may_fit(word, &wanted.objective) || wanted.counter(word).is_some();
        if numbers > 0 || is_sentence() || !text.split(|it| it == ' ' || BORDERS.contains(&it)).any(may_be_wanted) {
            return None;
        }
        let has_wanted = |names: Vec<&str>| {
            let mut group = None;
            let is_wanted =
                |name: Cow<'_, str>| name::fit(&name, &wanted.objective).is_some() || wanted.counter(&name).is_some();
            names.len() > 1 && names.into_iter().map(|name| grouped(name, &mut group)).any(is_wanted)
        };
        if has_wanted(words_of(text)) || has_wanted(cells(text)) {
            *self = Self { header: text.to_owned(), ..Self::default() };
        }
        None
    }

    fn row(&mut self, text: &str, wanted: &Wanted) -> Option<Line> {
        if self.header.is_empty() {
            return None;
        }
        let with_gaps = || if self.is_interrupted { None } else { aligned(&self.header, text) };
        let Some((names, row)) = columns(&self.header, text).or_else(with_gaps) else {
            let is_unreadable = self.has_curve && !self.is_interrupted && text.contains('.');
            return Some(Line { is_unreadable, ..Line::default() });
        };
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && number::whole_text(cell).is_none();
        let subject = Some(row[0]).filter(|cell| is_word(cell));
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
            if counter.is_some_and(|(counter, (number, total, _))| line.position.count(counter, number, total)) {
                continue;
            }
            let name = split.map_or(name.to_string(), |split| format!("{split} {name}"));
            let is_objective = name::fit(&name, &wanted.objective).is_some();
            match number::whole_text(cell) {
                Some(number) => line.values.push(Value { name, number, form: Form::Column, is_objective }),
                None => line.is_unreadable |= is_objective && line.position.has_step() && cell.contains('.'),
            }
        }
        self.has_curve |= line.has_objective() && line.position.has_step();
        self.is_interrupted = false;
        Some(line)
    }
}

/// How many of a line's words are numbers, and how many begin with a letter.
fn count_words(text: &str) -> (usize, usize) {
    let parts = text.as_bytes().split(|byte| matches!(byte, b' ' | b'\t' | b',' | b'|'));
    parts.fold((0, 0), |(numbers, words), part| match part {
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] | b"nan" | b"NaN" | b"inf" => (numbers + 1, words),
        [first, ..] if first.is_ascii_alphabetic() => (numbers, words + 1),
        _ => (numbers, words),
    })
}

/// The names of a header, and the cell of a row for each.
fn columns<'a>(header: &'a str, row: &'a str) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    // A mark such as `*` may follow the best rows.
    let unmarked = row.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '%');
    let rows = [Some(unmarked).filter(|it| it.len() < row.len()), Some(row)].into_iter().flatten();
    let cuts = rows.flat_map(|row| [cells, words_of, between_borders].map(|cut| (cut, row)));
    cuts.map(|(cut, row)| (cut(header), cut(row))).find(|(names, row)| names.len() == row.len() && row.len() > 1)
}

/// Where cells are empty, each of the others must stand below one name.
fn aligned<'a>(header: &'a str, row: &'a str) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    let span = |line: &str, part: &str| {
        let start = part.as_ptr().addr() - line.as_ptr().addr();
        (start, start + part.len())
    };
    let (all, filled) = (cells(header), words_of(row));
    let name_above = |cell: &&str| {
        let (start, end) = span(row, cell);
        let mut above = all.iter().filter(|name| matches!(span(header, name), (from, to) if from < end && start < to));
        above.next().copied().filter(|_| above.next().is_none())
    };
    let names: Vec<&str> = filled.iter().map(name_above).collect::<Option<_>>()?;
    let are_distinct = names.windows(2).all(|pair| pair[0].as_ptr() != pair[1].as_ptr());
    (names.len() > 1 && are_distinct).then_some((names, filled))
}

fn between_borders(text: &str) -> Vec<&str> {
    text.split(BORDERS).map(str::trim).collect()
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
