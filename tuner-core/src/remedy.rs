//! What went wrong in a study, and what lets it go on, in the same words on a terminal and on a page.

use indexmap::IndexMap;

use crate::activity::{TrainingTime, WorkerView};
use crate::command_hints::Hints;
use crate::hint::{counted, moment, seconds};
use crate::query::TrialQuery;
use crate::study_activity::Presence;
use crate::{Overview, Status, StudyState, Trial, TrialState, halt};

/// The latest failed trials, among which a common cause is sought.
const FAILURES_READ: u32 = 100;

/// What to do, and the commands for it in their order.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Remedy {
    pub words: &'static str,
    pub commands: Vec<String>,
}

impl Remedy {
    /// For a study that is paused or halted, or has ended with failed trials.
    pub fn of(Overview { spec, status, .. }: &Overview, hints: &Hints, has_oracle: bool) -> Option<Self> {
        let about = |command| hints.command(command, &spec.name, "");
        let reason = status.reason.as_deref().unwrap_or_default();
        let retry = || match spec.code() {
            None => ("mend the cause, and train the failed trials again", vec![about("retry")]),
            Some(_) => (
                "mend the cause, send the new code, and train the failed trials again",
                vec![hints.create(), about("retry")],
            ),
        };
        let (words, mut commands) = match status.state {
            StudyState::Halted if halt::is_by_failed_trials(reason) => retry(),
            StudyState::Finished if status.tally.failed > 0 => retry(),
            StudyState::Halted if !halt::is_for_fresh(reason) => (
                "edit the study file or the training code, and apply the file",
                Vec::from_iter(has_oracle.then(|| hints.create())),
            ),
            StudyState::Halted | StudyState::Paused => ("let it go on", vec![about("resume")]),
            StudyState::Finished | StudyState::Running => return None,
        };
        commands.extend((!has_oracle).then(|| hints.run()));
        Some(Self { words, commands })
    }
}

impl std::fmt::Display for Remedy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: `{}`", self.words, self.commands.join("`, then `"))
    }
}

/// Whether a study has finished with failed trials, which a retry would reopen.
pub fn ended_with_failures(status: &Status) -> bool {
    status.state == StudyState::Finished && status.tally.failed > 0
}

/// Whether a study has finished with nothing but failures to show.
pub fn has_failed(status: &Status) -> bool {
    ended_with_failures(status) && status.tally.completed == 0
}

/// A study's state as people are shown it.
pub fn state_word(status: &Status) -> &'static str {
    if has_failed(status) { "failed" } else { status.state.as_str() }
}

/// The failure that most of a study's latest failed trials have.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CommonCause {
    /// As in "all 3 failed trials".
    pub share: String,
    /// The latest trial that has it, with its message.
    pub trial: u32,
    pub message: String,
}

impl CommonCause {
    /// Finds the trials for [`Self::of`].
    pub fn query() -> TrialQuery {
        TrialQuery { states: vec![TrialState::Failed], ..TrialQuery::default() }.latest(FAILURES_READ)
    }

    /// Messages count as one if their first and last lines differ only in numbers.
    pub fn of(failed: &[Trial]) -> Option<Self> {
        let mut alike = IndexMap::<String, Vec<&Trial>>::new();
        for trial in failed {
            let gist = gist(trial.message.as_deref().unwrap_or_default());
            alike.entry(gist.replace(|it: char| it.is_ascii_digit() || it == '.', "")).or_default().push(trial);
        }
        let most = alike.into_values().rev().max_by_key(Vec::len)?;
        let latest = if failed.len() == FAILURES_READ as usize { "the latest " } else { "" };
        let share = match (most.len(), failed.len()) {
            (1, 1) => "the failed trial".to_owned(),
            (count, all) if count == all => format!("all {latest}{all} failed trials"),
            (count, all) => format!("{count} of {latest}{all} failed trials"),
        };
        Some(Self { share, trial: most.first()?.number, message: most.first()?.message.clone()? })
    }
}

impl std::fmt::Display for CommonCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "in {}: {}", self.share, gist(&self.message))
    }
}

/// The first line says how a program ended, and the last usually why.
pub fn gist(message: &str) -> String {
    let mut lines = message.trim().lines();
    [lines.next(), lines.next_back()].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// As in "4s lost to crashes and interruptions (3.0%)".
pub fn time_lost(status: &Status) -> Option<String> {
    let TrainingTime { kept, lost } = status.time;
    let only_failures = status.tally.failed > 0 && !status.tally.has_score();
    let cause = if only_failures { "failures" } else { "crashes and interruptions" };
    let length = if lost < 0.1 { "under 0.1s".to_owned() } else { seconds(lost) };
    (lost > 0.0).then(|| format!("{length} lost to {cause} ({:.1}%)", 100.0 * lost / (kept + lost)))
}

/// As in "1 attempt has been silent since …". What it trained is counted only once another worker takes over.
pub fn silent_attempts(workers: &[WorkerView]) -> Option<String> {
    let silent = || workers.iter().filter(|worker| worker.work.is_some() && Presence::of(worker) == Presence::Silent);
    let since = silent().map(|worker| worker.seen_at).reduce(f64::max)?;
    let mut attempts: Vec<_> = silent().flat_map(|it| &it.work).map(|work| (work.trial, work.execution)).collect();
    // The members of a gang share one.
    attempts.sort_unstable();
    attempts.dedup();
    let (count, since) = (counted(attempts.len() as u64, "attempt"), moment(since));
    Some(format!("{count} silent since {since}, whose steps after the last checkpoint may be lost"))
}
