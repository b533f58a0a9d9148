//! Results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use tuner_core::hint::printable;

/// The reader of stdout has all it wants, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("stdout is closed")]
pub struct Closed;

/// Prints a result.
pub fn print(text: impl Display) -> io::Result<()> {
    write(&(printable(&text.to_string()) + "\n"))
}

/// Prints a part of a long result, which is already safe for a terminal. Gives [`Closed`] if no more is wanted.
pub fn stream(part: &str) -> anyhow::Result<()> {
    if is_read(part)? { Ok(()) } else { Err(Closed.into()) }
}

pub fn write(safe: &str) -> io::Result<()> {
    is_read(safe).map(drop)
}

fn is_read(safe: &str) -> io::Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(safe.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

/// Prints something that is not a result, and is not worth failing over.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}
