//! How a child process ended.

use std::fmt;

use rustix::process::Signal;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The kernel killed it to free memory.
    OutOfMemory,
    /// It could not be started, for this reason.
    Unstarted(String),
}

impl Exit {
    /// A shell passes on a signal as 128 plus its number.
    pub fn is_by(&self, signal: Signal) -> bool {
        [Self::Signal(signal.as_raw()), Self::Code(128 + signal.as_raw())].contains(self)
    }

    /// Whether somebody asked the child to end, as opposed to its crashing.
    pub fn is_by_request(&self) -> bool {
        self.is_by(Signal::TERM) || self.is_by(Signal::INT)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with status {code}"),
            Self::Signal(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(f, "was killed by signal {signal} ({name})"),
                None => write!(f, "was killed by signal {signal}"),
            },
            Self::OutOfMemory => f.write_str("ran out of memory, and the kernel killed it"),
            Self::Unstarted(cause) => write!(f, "could not be started: {cause}"),
        }
    }
}
