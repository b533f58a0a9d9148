//! Printing. Results go to stdout, and everything else to stderr.

pub mod progress;
pub mod study;
mod table;
pub mod trials;

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
pub use tuner_core::hint::counted;

pub use self::table::{Cell, Table};

/// Prints a result.
pub fn print(text: impl Display) -> io::Result<()> {
    to_stdout(|stdout| writeln!(stdout, "{}", printable(&text.to_string())))
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    to_stdout(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// A reader that has all it wants, such as `head`, is no failure.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints something that is not a result, and is not worth failing over.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// Users' text with its control characters spelled out, so that it cannot drive the terminal.
fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A number to four significant digits, or as a whole number where it has more than those.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if (1e-4..1e9).contains(&size) => format!("{value:.*}", decimals(value)),
        _ => format!("{value:.3e}"),
    }
}

fn decimals(value: f64) -> usize {
    (3.0 - value.abs().log10().floor()).max(0.0) as usize
}

/// A mean with its deviation, to the same decimal place.
pub fn mean_and_deviation(mean: f64, deviation: Option<f64>) -> String {
    match deviation {
        None => number(mean),
        Some(deviation) if (1e-4..1e9).contains(&mean.abs()) && deviation < 1e9 => {
            format!("{mean:.0$} ± {deviation:.0$}", decimals(mean))
        }
        Some(deviation) => format!("{} ± {}", number(mean), number(deviation)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_at_any_size() {
        assert_eq!([0.98123, 312.456, 123456.7, 1.5e-7].map(number), ["0.9812", "312.5", "123457", "1.500e-7"]);
        assert_eq!(mean_and_deviation(3.0, Some(7_f64.sqrt())), "3.000 ± 2.646");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\rb\nc"), "a\\u{1b}[2J\\rb\nc");
    }
}
