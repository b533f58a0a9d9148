//! A column of dates: how it is spelt, and the numbers that a network gets for it.

use std::f64::consts::TAU;

use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use serde::{Deserialize, Serialize};
use tuner_core::hint::quoted;

use super::cell;
use super::table::Table;

/// The spellings that need not be named. `%B` reads `Mar` too.
#[rustfmt::skip]
const FORMATS: &[&str] = &[
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日", "%Y-%B-%d", "%Y-%m-%d %H",
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%d/%B/%Y", "%d%B%Y",
    "%B %d, %Y", "%B %d %Y", "%B-%d-%Y", "%A, %d %B %Y", "%A, %B %d, %Y", "%A %B %d %H:%M:%S %Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d.%m.%y", "%d-%B-%y", "%d %B %y",
    "%Y-%m", "%Y/%m", "%m/%Y", "%B %Y", "%B-%Y", "%B-%y", "%YQ%q", "%Y-Q%q", "Q%q %Y", "%G-W%V",
];
/// Any of these may follow a date.
const TIMES: [&str; 6] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M.%S", "%H%M%S"];
/// The cells from which a column is told to hold dates.
const SAMPLE: usize = 20;

/// In seconds: a day, a week and a year.
const CYCLES: [f64; 3] = [86_400.0, 604_800.0, 31_556_952.0];

/// Seconds since 1970 by the writer's own clock, since the hour of the day matters more than the zone.
fn seconds(cell: &str, format: &str) -> Option<f64> {
    let mut parsed = Parsed::new();
    let rest = parse_and_remainder(&mut parsed, cell, StrftimeItems::new(format)).ok()?;
    // This fails where the cell has given its own.
    let _ = parsed.set_minute(0);
    let date = parsed.to_naive_date().ok().or_else(|| first_day(parsed.clone()));
    let date = date.filter(|date| (1000..=9999).contains(&date.year()))?;
    let time = match rest.trim_start_matches([' ', ',', 'T']) {
        "" => parsed.to_naive_time().unwrap_or(NaiveTime::MIN),
        rest => TIMES.iter().find_map(|format| {
            NaiveTime::parse_and_remainder(rest, format).ok().filter(|(_, zone)| is_zone(zone)).map(|(time, _)| time)
        })?,
    };
    Some(date.and_time(time).and_utc().timestamp() as f64)
}

/// The day on which a week, a month or a quarter begins.
fn first_day(mut period: Parsed) -> Option<NaiveDate> {
    if let Some(quarter) = period.quarter() {
        period.set_month(i64::from(quarter) * 3 - 2).ok()?;
    }
    if period.isoweek().is_some() { period.set_weekday(Weekday::Mon) } else { period.set_day(1) }.ok()?;
    period.to_naive_date().ok()
}

/// Nothing, or the like of `Z`, `UTC` and `+02:00`.
fn is_zone(text: &str) -> bool {
    let offset = text.trim().trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_clock = |digits: &str| digits.chars().all(|c| c.is_ascii_digit() || c == ':');
    offset.is_empty() || offset.strip_prefix(['+', '-']).is_some_and(is_clock)
}

fn present(table: &Table, column: usize) -> impl Iterator<Item = &str> {
    table.cells(column).filter(|cell| !cell::is_blank(cell))
}

pub fn is_date(cell: &str) -> bool {
    FORMATS.iter().any(|format| seconds(cell, format).is_some())
}

/// Whether nearly all of the column's first cells are dates.
pub fn are_dates(table: &Table, column: usize) -> bool {
    nearly_all(table, column, is_date)
}

/// Whether the cells could be dates in any spelling: each has a year, and little else but short numbers.
pub fn may_be_dates(table: &Table, column: usize) -> bool {
    nearly_all(table, column, |cell| {
        let numbers = || cell.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).count();
        numbers().any(|digits| digits.parse().is_ok_and(|year: u32| (1900..2100).contains(&year)))
            && numbers().all(|digits| digits.len() <= 4)
            && words <= numbers().count()
    })
}

fn nearly_all(table: &Table, column: usize, is_so: fn(&str) -> bool) -> bool {
    let (so, others): (Vec<_>, Vec<_>) = present(table, column).take(SAMPLE).partition(|cell| is_so(cell));
    so.len() > 4 * others.len()
}

/// The usual spelling that reads the most cells. Two that read them all, and differently, are an error.
pub fn format_of(table: &Table, column: usize) -> Result<&'static str, String> {
    let run = |format: &str| present(table, column).take_while(|cell| seconds(cell, format).is_some()).count();
    let runs = Vec::from_iter(FORMATS.iter().map(|&format| (run(format), format)));
    let longest = runs.iter().map(|(run, _)| *run).max().unwrap_or(0);
    let mut best = runs.into_iter().filter(|(run, _)| *run == longest).map(|(_, format)| format);
    let first = best.next().unwrap_or(FORMATS[0]);
    let dispute = best.filter(|_| longest == present(table, column).count()).find_map(|other| {
        Some((other, present(table, column).find(|cell| seconds(cell, first) != seconds(cell, other))?))
    });
    let Some((other, cell)) = dispute else { return Ok(first) };
    let name = &table.names[column];
    Err(format!(
        "the date {} in column {} could be `{first}` or `{other}`; \
         say which in `train.data.dates`, as in `{{{name}: \"{first}\"}}`",
        quoted(cell),
        quoted(name)
    ))
}

/// Each cell's seconds, with NaN for a missing one.
pub fn read(table: &Table, column: usize, format: &str) -> Result<Vec<f64>, String> {
    let values = table.rows.iter().map(|row| {
        let cell = row.cell(column);
        seconds(cell, format).or_else(|| cell::is_blank(cell).then_some(f64::NAN)).ok_or_else(|| {
            let (line, cell, name) = (row.line, quoted(cell), quoted(&table.names[column]));
            format!(
                "line {line}: expected a date like `{format}` in column {name}, found {cell}; \
                 mend or empty the cell, or give the column its format in `train.data.dates`"
            )
        })
    });
    values.collect()
}

/// One number that a date gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Seconds,
    /// With the cosine, the place in a cycle of so many seconds, whose end is next to its start.
    Sine(f64),
    Cosine(f64),
}

impl Part {
    /// The time itself, and each cycle that `times` go through twice, at more than one place in it.
    pub fn all(times: &[f64]) -> Vec<Self> {
        let first = times.iter().copied().fold(f64::INFINITY, f64::min);
        let any = |is_so: &dyn Fn(f64) -> bool| times.iter().any(|time| is_so(time - first));
        let cycles = CYCLES.into_iter().filter(|cycle| any(&|it| it >= 2.0 * cycle) && any(&|it| it % cycle > 0.0));
        [Self::Seconds].into_iter().chain(cycles.flat_map(|cycle| [Self::Sine(cycle), Self::Cosine(cycle)])).collect()
    }

    pub fn of(self, times: &[f64]) -> Vec<f64> {
        // libm gives the same bits on every machine.
        let part = |&time: &f64| match self {
            Self::Seconds => time,
            Self::Sine(cycle) => libm::sin(time % cycle / cycle * TAU),
            Self::Cosine(cycle) => libm::cos(time % cycle / cycle * TAU),
        };
        times.iter().map(part).collect()
    }
}

/// How an input comes from a column of dates.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DateInput {
    pub format: String,
    pub part: Part,
}

impl DateInput {
    /// A new file may spell its dates in another way, if that leaves no doubt.
    pub fn read(&self, table: &Table, column: usize) -> Result<Vec<f64>, String> {
        let respelt =
            |problem| format_of(table, column).and_then(|format| read(table, column, format)).or(Err(problem));
        Ok(self.part.of(&read(table, column, &self.format).or_else(respelt)?))
    }
}
