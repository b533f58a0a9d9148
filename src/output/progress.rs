//! Live progress: a line for each trial that ends and, on a terminal, a bar below them.

use std::fmt::Display;
use std::io::{self, Write};

use anstream::adapter::strip_str;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tuner_core::Overview;
use tuner_proto::Update;

use super::warnings::Warned;
use super::{Cell, note, printable, study, trials};

const WITH_END: &str = "{bar:24} {pos}/{len} trials, about {eta} left  {wide_msg}";
const WITHOUT_END: &str = "{spinner} {pos} trials in {elapsed}  {wide_msg}";

/// A display on stderr. Logs are written through it, so that they do not tear the bar.
#[derive(Debug, Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        Self(ProgressBar::hidden())
    }

    /// Shows the bar, if stderr is a terminal.
    pub fn begin(&self, study: &Overview) {
        let planned = study.status.tally.planned(&study.spec);
        if let Ok(style) = ProgressStyle::with_template(if planned.is_some() { WITH_END } else { WITHOUT_END }) {
            self.0.set_style(style);
        }
        self.show(study);
        self.0.reset_eta();
        self.0.set_draw_target(ProgressDrawTarget::stderr());
        self.0.enable_steady_tick(std::time::Duration::from_millis(250));
    }

    pub fn update(&self, update: &Update) {
        let Overview { spec, best, .. } = &update.study;
        for trial in update.trials.iter().filter(|trial| trial.state.has_ended()) {
            let description = trial.description().map(|text| Cell::from(text).for_people());
            let result = Vec::from_iter(trials::result(spec, trial).into_iter().chain(description)).join("; ");
            let is_best = best.as_ref().is_some_and(|best| best.number == trial.number);
            let (settings, mark) =
                (trials::settings(&spec.space, &trial.params), if is_best { "  (best)" } else { "" });
            self.0.suspend(|| note(format_args!("trial {} {}: {result}  {settings}{mark}", trial.number, trial.state)));
        }
        self.show(&update.study);
    }

    pub fn warn(&self, study: &Overview, warned: &mut Warned) {
        if !study.warnings.iter().all(|warning| warned.has_seen(warning)) {
            self.0.suspend(|| warned.print_new(&study.warnings));
        }
    }

    pub fn note(&self, text: impl Display) {
        self.0.suspend(|| note(text));
    }

    fn show(&self, study: &Overview) {
        let best = study.best.as_ref().and_then(trials::score).map(|score| format!("; best {score}"));
        self.0.set_message(format!("{}{}", study::counts(study.status.tally), best.unwrap_or_default()));
        self.0.set_length(study.status.tally.planned(&study.spec).unwrap_or(u64::MAX));
        self.0.set_position(study.status.tally.ended().into());
    }

    pub fn end(&self) {
        self.0.finish_and_clear();
    }
}

impl Write for Progress {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // A log may quote users' text, whose escapes cannot be told from the logger's own colours.
        let safe = printable(&strip_str(&String::from_utf8_lossy(line)).to_string());
        self.0.suspend(|| io::stderr().write_all(safe.as_bytes())).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
