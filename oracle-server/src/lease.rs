//! The token that proves ownership of an attempt.

use std::fmt;
use std::str::FromStr;

use tuner_core::ExecutionId;
use tuner_core::lifecycle::{Attempt, AttemptId};

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StudyId(pub u32);

/// An attempt's key with a random secret. So a lease needs no index to be found, and one from
/// another database never matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lease {
    pub study: StudyId,
    pub attempt: AttemptId,
    pub secret: u64,
}

impl Lease {
    pub fn of(study: StudyId, attempt: &Attempt) -> Self {
        Self { study, attempt: attempt.id, secret: attempt.secret }
    }

    pub fn execution(self) -> ExecutionId {
        self.attempt.execution
    }

    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(5, '-');
        let mut number = || parts.next()?.parse().ok();
        let study = StudyId(number()?);
        let execution = ExecutionId { trial: number()?, execution: number()? };
        let attempt = AttemptId { execution, number: number()? };
        Some(Self { study, attempt, secret: u64::from_str_radix(parts.next()?, 16).ok()? })
    }
}

/// A lease, with how many steps its holder has had acknowledged, if it counts them.
#[derive(Debug, Clone, Copy)]
pub struct CountedLease {
    pub lease: Lease,
    pub steps_before: Option<u64>,
}

impl From<Lease> for CountedLease {
    fn from(lease: Lease) -> Self {
        Self { lease, steps_before: None }
    }
}

impl fmt::Display for Lease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ExecutionId { trial, execution } = self.execution();
        write!(f, "{}-{trial}-{execution}-{}-{:016x}", self.study.0, self.attempt.number, self.secret)
    }
}

impl FromStr for Lease {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or(Error::NoLease)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_is_refused_or_reads_back(text in "([0-9]{1,10}-){4}[0-9a-f]{1,17}|[-+0-9é ]{0,20}|.*") {
            if let Ok(lease) = text.parse::<Lease>() {
                assert_eq!(Lease::parse(&lease.to_string()), Some(lease));
            }
        }
    }
}
