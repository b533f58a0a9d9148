//! Whether a command that exited with status 0 has really finished.

use tuner_core::spec::{ScoredStep, StudySpec};
use tuner_core::{Params, Value};

use super::output::Tail;
use super::traceback;

/// What Lightning prints before it abandons training, and exits with status 0.
const ABANDONED: [&str; 2] = ["Received SIGTERM: 15", "Detected KeyboardInterrupt"];
const PIPE: &str = "a pipe such as `| tee` hides a failure unless the shell has `set -o pipefail`";

/// What is known of a command that exited with status 0, though its worker had not asked it to end.
pub struct Run<'a> {
    pub study: &'a StudySpec,
    pub params: &'a Params,
    pub tails: &'a [Tail],
    /// Its process group was sent SIGTERM or SIGINT, which it may have done itself to clean up.
    pub was_signalled: bool,
    pub steps_done: Option<u64>,
    pub is_improving: bool,
    pub has_final_objective: bool,
}

/// Each holds words that follow the command's name.
#[derive(Debug, PartialEq)]
pub enum Doubt {
    /// It plainly did not finish, so its attempt fails, and is resumed.
    CutShort(String),
    /// It may have finished, so it keeps its score.
    Warning(String),
}

impl Run<'_> {
    pub fn doubt(&self) -> Option<Doubt> {
        match (self.signal(), self.traceback()) {
            (Some(Doubt::Warning(_)), traceback @ Some(Doubt::CutShort(_))) => traceback,
            (signal, traceback) => signal.or(traceback).or_else(|| self.silent_stop()),
        }
    }

    fn signal(&self) -> Option<Doubt> {
        let is_abandoned = self.tails.iter().any(|tail| ABANDONED.iter().any(|words| tail.text.contains(words)));
        if !(is_abandoned || self.was_signalled || self.last_lines().any(|line| tells_of_signal(&line))) {
            return None;
        }
        let what = format!("was told to end{}, but not by the worker, and exited with status 0", self.position());
        let has_no_result = self.steps_done.is_none() && !self.has_final_objective;
        Some(if has_no_result || self.is_short() || (is_abandoned && !self.has_done_all()) {
            Doubt::CutShort(what)
        } else {
            Doubt::Warning(format!("{what}. Its score is kept, though it may have been cut short"))
        })
    }

    fn traceback(&self) -> Option<Doubt> {
        let objective = self.study.objective.metric.to_lowercase();
        let found = self.tails.iter().filter_map(|tail| {
            let traceback = traceback::last(&tail.text)?;
            let went_on = tail.has_later_steps || has_value(&traceback.sequel.to_lowercase(), &objective);
            Some((traceback.is_outermost && !went_on, traceback.exception))
        });
        let earlier = self.tails.iter().any(|tail| tail.had_traceback).then_some((false, "see its log"));
        let (is_last, exception) = found.max_by_key(|(is_last, _)| *is_last).or(earlier)?;
        let what = format!("printed a traceback ({exception:.200})");
        // Python itself exits with status 1, unless the script has handled the exception.
        if !is_last || self.is_python() {
            return Some(Doubt::Warning(format!("{what}, but exited with status 0, so it counts as finished")));
        }
        let what = format!("{what}{}, and yet exited with status 0; {PIPE}", self.position());
        Some(if !self.has_final_objective && (self.steps_done.is_none() || self.is_short()) {
            Doubt::CutShort(what)
        } else if self.has_final_objective || self.has_done_all() {
            Doubt::Warning(format!("{what}. Its score is kept, since training seems to have ended before"))
        } else {
            Doubt::Warning(format!("{what}. Its score is kept, though it may lack steps"))
        })
    }

    /// Early stopping waits for steps that are no better, so it does not end on a best one. Nor does it skip folds.
    fn silent_stop(&self) -> Option<Doubt> {
        let done = self.steps_done? as f64;
        let sets_length = |value: &Value| value.as_f64().is_some_and(|length| length == done || length == done + 1.0);
        let objective = &self.study.objective;
        let sign = match objective.score {
            ScoredStep::Mean => format!("so the mean of `{}` is over fewer folds", objective.metric),
            _ if self.is_improving => format!("and `{}` was still improving", objective.metric),
            _ => return None,
        };
        let is_odd = self.is_short() && !self.has_final_objective && !self.params.values().any(sets_length);
        let what = format!("ended{} (`max_steps`), {sign}", self.position());
        is_odd.then(|| Doubt::Warning(format!("{what}. Its score is kept, though it may have been cut short")))
    }

    /// Steps may count from 0.
    fn has_done_all(&self) -> bool {
        self.reach().is_some_and(|(done, most)| done + 1 >= most)
    }

    /// Whether it lacks steps, and has not said that it stopped by its own rule.
    fn is_short(&self) -> bool {
        let objective = self.study.objective.metric.to_lowercase();
        let says_so = |tail: &Tail| {
            let text = tail.last_lines().to_lowercase();
            let since_last_step = text.lines().rev().position(|line| has_value(line, &objective));
            text.lines().rev().take(since_last_step.map_or(usize::MAX, |lines| lines + 1)).any(tells_of_early_stop)
        };
        self.reach().is_some() && !self.has_done_all() && !self.tails.iter().any(says_so)
    }

    fn reach(&self) -> Option<(u64, u64)> {
        self.steps_done.zip(self.study.top_step().map(u64::from))
    }

    fn position(&self) -> String {
        self.reach().map(|(done, most)| format!(" after step {done} of {most}")).unwrap_or_default()
    }

    fn is_python(&self) -> bool {
        let program = self.study.command().and_then(|command| command.words.first()?.rsplit('/').next());
        program.is_some_and(|name| name.starts_with("python"))
    }

    fn last_lines(&self) -> impl Iterator<Item = String> {
        self.tails.iter().flat_map(|tail| tail.last_lines().lines()).map(str::to_lowercase)
    }
}

/// Whether a number follows the name anywhere in the text.
fn has_value(text: &str, name: &str) -> bool {
    let is_number =
        |rest: &str| rest.chars().find(|it| it.is_alphanumeric() || *it == '\n').is_some_and(char::is_numeric);
    text.split(name).skip(1).any(is_number)
}

/// As in "early stopping at epoch 7", but not "early stopping counter: 1 of 5" or an echoed setting.
fn tells_of_early_stop(line: &str) -> bool {
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| line.contains(phrase));
    has(&["early stop", "stopping early", "stopped early"]) && !has(&["counter", "stopping patience"])
}

/// As in "caught SIGTERM", but not "installed a handler for SIGTERM".
fn tells_of_signal(line: &str) -> bool {
    let has = |words: &[&str]| line.split(|it: char| !it.is_alphabetic()).any(|word| words.contains(&word));
    has(&["received", "caught", "got"]) && (has(&["sigterm", "sigint"]) || line.contains("signal 15"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILS: Option<bool> = Some(true);
    const WARNS: Option<bool> = Some(false);
    const CRASH: &str = "Traceback (most recent call last):\n  File \"t.py\", line 9, in <module>\n    fit()\n\
                         ValueError: loss is NaN\n";

    /// Whether a command of up to 9 steps fails, if it is in doubt at all.
    fn judge(program: &str, steps_done: Option<u64>, text: &str, edit: fn(&mut Run<'_>)) -> Option<bool> {
        let train = format!("{{command: [{program}], max_steps: 9}}");
        let study = format!("{{name: s, objective: {{metric: loss, goal: min}}, train: {train}}}");
        let (study, params) = (StudySpec::parse(&study).unwrap(), Params::from([("epochs".to_owned(), Value::Int(5))]));
        let tails = [Tail { text: text.to_owned(), ..Tail::default() }];
        let mut run = Run {
            study: &study,
            params: &params,
            tails: &tails,
            was_signalled: false,
            steps_done,
            is_improving: false,
            has_final_objective: false,
        };
        edit(&mut run);
        run.doubt().map(|doubt| matches!(doubt, Doubt::CutShort(_)))
    }

    #[test]
    fn a_traceback_fails_an_attempt_only_if_it_plainly_ended_the_training() {
        let handled = CRASH.replace("<module>", "fit");
        let ranked: String = CRASH.lines().map(|line| format!("[rank0]: {line}\n")).collect();
        let table = [
            (Some(2), CRASH.to_owned(), FAILS),
            (None, CRASH.to_owned(), FAILS),
            (Some(2), format!("{ranked}wandb: Synced 5 files\n"), FAILS),
            (Some(2), format!("{CRASH}Exception ignored in: <function __del__>\n{handled}"), FAILS),
            (Some(2), format!("{handled}\nSet the environment variable HYDRA_FULL_ERROR=1\n"), FAILS),
            (Some(8), CRASH.to_owned(), WARNS),
            (Some(2), format!("Epoch 2: early stopping\n{CRASH}"), WARNS),
            (Some(2), format!("Early stopping is on\nepoch=2 loss=0.4\n{CRASH}"), FAILS),
            (Some(2), format!("Early stopping counter: 1 of 5\n{CRASH}"), FAILS),
            (Some(2), format!("{CRASH}epoch=2 loss=0.4\n"), WARNS),
            (Some(2), handled, WARNS),
        ];
        for (steps, text, expected) in table {
            assert_eq!(judge("sh", steps, &text, |_| {}), expected, "{text}");
        }
        assert_eq!(judge("sh", Some(2), CRASH, |run| run.has_final_objective = true), WARNS);
        assert_eq!(judge("/bin/python3", Some(2), CRASH, |_| {}), WARNS);
    }

    #[test]
    fn a_signal_fails_an_attempt_that_lacks_steps() {
        let lightning = include_str!("../../fixtures/logs/lightning_tqdm_sigterm.stderr");
        for text in [lightning, "caught SIGTERM, saving\n"] {
            assert_eq!([2, 9].map(|done| judge("python", Some(done), text, |_| {})), [FAILS, WARNS], "{text}");
        }
        assert_eq!(judge("python", None, lightning, |run| run.has_final_objective = true), FAILS);
        assert_eq!(judge("sh", Some(2), "", |run| run.was_signalled = true), FAILS);
        assert_eq!(judge("sh", None, "", |run| (run.was_signalled, run.has_final_objective) = (true, true)), WARNS);
        assert_eq!(judge("sh", Some(2), "installed a handler for SIGTERM\n", |_| {}), None);
    }

    #[test]
    fn an_early_end_is_marked_only_if_no_rule_explains_it() {
        let improving: fn(&mut Run<'_>) = |run| run.is_improving = true;
        assert_eq!([2, 5, 8].map(|done| judge("sh", Some(done), "", improving)), [WARNS, None, None]);
        assert_eq!(judge("sh", Some(2), "Target reached, stopping early\n", improving), None);
        assert_eq!(judge("sh", Some(2), "", |_| {}), None);
    }
}
