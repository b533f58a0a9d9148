//! The reasons for a halt that applying the study file would not mend. Only their words are stored, so
//! these must never change.

const IN_A_ROW: &str = " trials failed in a row. The last was trial ";
const ABORTED: &str = " failed, and `on_error` is `abort`: ";
const SET_ASIDE: &str = "set aside for a fresh ";

pub(crate) fn after_streak(streak: u32, trial: u32, cause: &str) -> String {
    format!("{streak}{IN_A_ROW}{trial}: {cause}")
}

pub(crate) fn on_error(trial: u32, cause: &str) -> String {
    format!("trial {trial}{ABORTED}{cause}")
}

pub(crate) fn for_fresh(study: &str) -> String {
    format!("{SET_ASIDE}`{study}`")
}

pub(crate) fn is_by_failed_trials(reason: &str) -> bool {
    let after_number = reason.trim_start_matches("trial ").trim_start_matches(|it: char| it.is_ascii_digit());
    after_number.starts_with(IN_A_ROW) || after_number.starts_with(ABORTED)
}

pub(crate) fn is_for_fresh(reason: &str) -> bool {
    reason.starts_with(SET_ASIDE)
}
