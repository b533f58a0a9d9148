//! `name=value` pairs in the lines of stdout.

use tuner_core::{Metrics, limits};

use super::collector::{Collector, Findings, Record, step};
use crate::lines::Lines;

/// A line break, and the two ways in which a progress bar goes back to redraw its line.
const BREAKS: &[u8] = b"\n\r\x08";

/// Reads stdout as it comes. Of a line that is redrawn it keeps the last state of each step, since the earlier
/// ones are from within that step.
#[derive(Default)]
pub struct Printed {
    lines: Lines,
    line: Line,
    records: Vec<Record>,
}

/// What the states of an unfinished line have said.
#[derive(Default)]
struct Line {
    step: Option<Record>,
    /// Those of the latest state alone, so that a running value cannot pass for a final one.
    finals: Option<Record>,
}

impl Printed {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.lines.cut_at(BREAKS, bytes, |state, end| {
            let text = anstream::adapter::strip_str(&String::from_utf8_lossy(state)).to_string();
            if !text.trim().is_empty() {
                self.records.extend(self.line.redraw(read_pairs(&text)));
            }
            if end == b'\n' {
                let Line { step, finals } = std::mem::take(&mut self.line);
                self.records.extend(step.into_iter().chain(finals));
            }
        });
    }
}

impl Line {
    /// Gives the step that this state leaves behind, if it begins another.
    fn redraw(&mut self, mut state: Option<Record>) -> Option<Record> {
        self.finals = state.take_if(|state| state.step.is_none());
        let state = state?;
        match &mut self.step {
            Some(same) if same.step == state.step && same.metrics.len() <= limits::METRICS_PER_REPORT => {
                same.metrics.merge(state.metrics);
                None
            }
            earlier => earlier.replace(state),
        }
    }
}

impl Collector for Printed {
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool {
        if has_exited {
            self.feed(b"\n");
        }
        findings.records.append(&mut self.records);
        false
    }
}

/// The pairs in a line, if it has any. `step=3` or, failing that, `epoch=3` makes them a point of a curve.
fn read_pairs(line: &str) -> Option<Record> {
    let mut pairs: Vec<(&str, &str)> = line
        .match_indices('=')
        .filter_map(|(at, _)| Some((name_before(&line[..at])?, word_after(&line[at + 1..]))))
        .collect();
    let step = ["step", "epoch"].into_iter().find_map(|key| {
        let index = pairs.iter().position(|(name, _)| name.eq_ignore_ascii_case(key))?;
        // As in `epoch=3/10`.
        let found = step(pairs[index].1.split('/').next()?.parse().ok()?)?;
        pairs.remove(index);
        Some(found)
    });
    let metrics: Metrics = pairs.into_iter().filter_map(|(name, value)| Some((name, value.parse().ok()?))).collect();
    (!metrics.is_empty()).then_some(Record { step, metrics, checkpoint: None })
}

/// An echoed option, such as `--lr=0.1`, has no name.
fn name_before(text: &str) -> Option<&str> {
    let name = text.trim_end().rsplit(|c: char| !c.is_alphanumeric() && !"_-/.@".contains(c)).next()?;
    let name = name.trim_start_matches('.');
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(name)
}

fn word_after(text: &str) -> &str {
    let word = text.trim_start().split(|c: char| c.is_whitespace() || ";|)]}=".contains(c)).next().unwrap_or_default();
    match word.split_once(',') {
        // `0,21` and `1,024` are not 0 and 1.
        Some((_, rest)) if rest.starts_with(|c: char| c.is_ascii_digit()) => word,
        Some((number, _)) => number,
        None => word,
    }
    .trim_end_matches(['.', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<(Option<u64>, Metrics)> {
        read_pairs(line).map(|record| (record.step, record.metrics))
    }

    #[test]
    fn several_pairs_with_a_step_make_a_point() {
        let metrics = [("val/loss", 0.21), ("hits@10", 1e-5), ("acc", f64::NAN)].into();
        assert_eq!(read("[INFO] epoch=3/10, val/loss=0.21,hits@10 = 1e-5 (acc=nan)."), Some((Some(3), metrics)));
        assert_eq!(read("epoch=1 step=0 loss=-.5"), Some((Some(0), [("epoch", 1.0), ("loss", -0.5)].into())));
        assert_eq!(read("Done: accuracy=0.98."), Some((None, [("accuracy", 0.98)].into())));
    }

    #[test]
    fn a_progress_bar_gives_the_last_state_of_each_step_once_it_has_moved_on() {
        let mut printed = Printed::default();
        let mut print = |text: &str, has_exited| {
            let mut findings = Findings::default();
            printed.feed(text.as_bytes());
            printed.collect(&mut findings, has_exited);
            findings.records.iter().map(|record| (record.step, record.metrics.get("loss").unwrap())).collect::<Vec<_>>()
        };
        assert_eq!(print("step=1 loss=9\rstep=1 loss=\x1b[1m1\x1b[0m\r", false), []);
        assert_eq!(print("step=2 loss=2\x08\x08loss=7\rstep=3 loss=3\r", false), [(Some(1), 1.0), (Some(2), 2.0)]);
        assert_eq!(print("\nloss=8\rloss=4\r \r", true), [(Some(3), 3.0), (None, 4.0)]);
    }

    #[test]
    fn what_only_looks_like_a_metric_is_passed_over() {
        for line in ["--lr=0.1", "optimizer=adam time=3s acc=95%", "loss=0,21", "x==1", "=====", "step=3", "é= =é"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
