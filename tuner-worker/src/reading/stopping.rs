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
    /// The step of the latest checkpoint that the command has named, or resumed from.
    last_named: Option<u64>,
    cut: Option<(u64, Cut)>,
    /// Later steps are dropped, so that the score does not depend on how fast the command is stopped. It is the step of
    /// the cut, unless a paused command runs on to a checkpoint.
    limit: u64,
    /// Whether a step after the limit has been reported.
    is_past_limit: bool,
}

impl<'a> Stopping<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        let cut = resumed.last_step.filter(|_| resumed.is_out_of_patience(study)).map(|step| (step, Cut::Patience));
        let (last_named, limit) = (resumed.last_step, cut.map_or(u64::MAX, |(step, _)| step));
        Self { study, resumed, progress: resumed, pause_at, last_named, cut, limit, is_past_limit: false }
    }

    /// Whether a step lies after the resumed checkpoint, and not after the limit. Without the first check, a source
    /// that counts from 0 would overwrite the last stored step of one that counts from 1.
    pub fn counts(&self, step: u64) -> bool {
        Some(step) > self.resumed.last_step && step <= self.limit
    }

    /// Whether a step is of use only if the execution is promoted.
    pub fn is_after_pause(&self, step: u64) -> bool {
        matches!(self.cut, Some((cut, Cut::Pause)) if step > cut)
    }

    /// Notes a step that does not count.
    pub fn pass_over(&mut self, step: u64) {
        self.is_past_limit |= Some(step) > self.resumed.last_step;
    }

    pub fn observe(&mut self, step: u64, value: f64) {
        self.progress.observe(self.study, step, value);
        let is_out_of_patience = self.progress.is_out_of_patience(self.study);
        let is_at_rung = !self.study.is_top_step(step) && self.pause_at.is_some_and(|rung| step >= rung);
        match self.cut {
            // It is left to the promoted attempt to end there, with its final metrics.
            Some(_) if is_out_of_patience && self.is_after_pause(step) => self.give_up_running_on(),
            None if is_out_of_patience => (self.cut, self.limit) = (Some((step, Cut::Patience)), step),
            None if is_at_rung => (self.cut, self.limit) = (Some((step, Cut::Pause)), self.limit_of_pause(step)),
            _ => {}
        }
    }

    /// How far a command that is paused at `step` may run on to reach a checkpoint: one step, and as many more as it
    /// would have to repeat. It stays below the next rung, which only a promoted trial may reach.
    fn limit_of_pause(&self, step: u64) -> u64 {
        let further = match self.last_named {
            Some(named) if named >= step => 0,
            Some(named) => 1 + step - named,
            None => 1,
        };
        let before_rung = self.study.rung_steps().find(|rung| *rung > step).map_or(u64::MAX, |rung| rung - 1);
        step.saturating_add(further).min(before_rung)
    }

    /// Notes that the command has named a checkpoint. From a pause on, the first is all that is needed.
    pub fn note_checkpoint(&mut self, step: u64) {
        self.last_named = self.last_named.max(Some(step));
        if self.cut.is_some_and(|(cut, _)| step >= cut) {
            self.limit = self.limit.min(step);
        }
    }

    /// Drops the steps after a pause, if the command has run on.
    pub fn give_up_running_on(&mut self) {
        if let Some((cut, _)) = self.cut {
            self.is_past_limit |= self.progress.last_step > Some(cut);
            self.limit = cut;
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
    /// step or to reach the limit, unless it has exited, or shows by going on that it will not.
    pub fn cut(&self, last_saved: Option<u64>, has_exited: bool) -> Option<Cut> {
        let (step, cut) = self.cut?;
        let reached = if self.limit > step { self.progress.last_step } else { last_saved };
        (cut != Cut::Pause || has_exited || self.is_past_limit || reached >= Some(self.limit)).then_some(cut)
    }
}
