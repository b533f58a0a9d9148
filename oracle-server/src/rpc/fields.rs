//! Reading the fields that many requests share.

use tonic::Status;
use tuner_core::spec::StudySpec;
use tuner_proto::convert::{self, Invalid};

use crate::Error;
use crate::lease::CountedLease;

pub(super) fn lease(text: &str, steps_before: Option<u64>) -> Result<CountedLease, Status> {
    if text.is_empty() {
        return Err(Invalid::new("lease", "expected the lease of an assignment, found none").into());
    }
    Ok(CountedLease { lease: text.parse()?, steps_before })
}

pub(super) fn study(name: String) -> Result<String, Invalid> {
    convert::name("study", name)
}

pub(super) fn spec(text: &str) -> Result<StudySpec, Error> {
    StudySpec::parse(text).map_err(Error::BadSpec)
}

/// proto3 has no absent number, only 0.
pub(super) fn given(number: u32) -> Option<u32> {
    (number > 0).then_some(number)
}

pub(super) fn trial_number(field: &'static str, number: i32) -> Result<u32, Invalid> {
    let not_positive = || Invalid::new(field, format!("trials count from 1, found {number}"));
    u32::try_from(number).ok().filter(|number| *number > 0).ok_or_else(not_positive)
}
