//! Which steps of an attempt count: those after its checkpoint, and up to where `patience` or a pause ends it.

use tuner_core::Progress;
use tuner_core::spec::StudySpec;

/// Why a command need not go on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cut {
    Patience,
    Pause,
}

#[derive(Debug)]
pub struct Stopping<'a> {
    study: &'a StudySpec,
    /// As it was at the checkpoint that this attempt resumed from.
    resumed: Progress,
    pub progress: Progress,
    pause_at: Option<u64>,
    /// Later steps are dropped, so that the score does not depend on how fast the command is stopped.
    cut: Option<(u64, Cut)>,
    /// Whether a step after the cut has been reported.
    is_past_cut: bool,
}

impl<'a> Stopping<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        let cut = resumed.last_step.filter(|_| resumed.is_out_of_patience(study)).map(|step| (step, Cut::Patience));
        Self { study, resumed, progress: resumed, pause_at, cut, is_past_cut: false }
    }

    /// Whether a step lies after the resumed checkpoint, and not after the cut. Without the first check, a source
    /// that counts from 0 would overwrite the last stored step of one that counts from 1.
    pub fn counts(&self, step: u64) -> bool {
        Some(step) > self.resumed.last_step && self.cut.is_none_or(|(cut, _)| step <= cut)
    }

    /// Notes a step that does not count.
    pub fn pass_over(&mut self, step: u64) {
        self.is_past_cut |= Some(step) > self.resumed.last_step;
    }

    pub fn observe(&mut self, step: u64, value: f64) {
        self.progress.observe(self.study, step, value);
        if self.progress.is_out_of_patience(self.study) {
            self.cut.get_or_insert((step, Cut::Patience));
        } else if !self.study.is_top_step(step) && self.pause_at.is_some_and(|rung| step >= rung) {
            self.cut.get_or_insert((step, Cut::Pause));
        }
    }

    /// The objective's curve is withdrawn.
    pub fn start_over(&mut self) {
        self.progress = self.resumed;
    }

    pub fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// Why the command should end now, given the step of its latest checkpoint. At a pause it first gets to save that
    /// step, unless it has exited, or shows by going on that it will not.
    pub fn cut(&self, last_saved: Option<u64>, has_exited: bool) -> Option<Cut> {
        let (step, cut) = self.cut?;
        (cut != Cut::Pause || has_exited || self.is_past_cut || last_saved >= Some(step)).then_some(cut)
    }
}
