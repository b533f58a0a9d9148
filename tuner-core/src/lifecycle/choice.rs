//! Taking the search's choice of what a free worker does.

use super::Study;
use crate::TrialState;
use crate::sampler::Choice;

impl Study {
    /// Whether the study can still do what its search chose a moment ago.
    pub fn allows(&self, choices: &[Choice]) -> bool {
        let is_paused = |number| self.open.get(number).is_some_and(|trial| trial.state == TrialState::Paused);
        let starts = choices.iter().filter(|choice| matches!(choice, Choice::Start(_) | Choice::Exhausted));
        starts.count() <= self.trials_left() as usize
            && choices.iter().all(|choice| !matches!(choice, Choice::Continue(trial) if !is_paused(trial)))
    }

    /// Takes a choice that it [allows](Self::allows).
    pub fn take_choice(&mut self, choice: Choice) {
        match choice {
            Choice::Start(params) => self.add_trial(Some(params)),
            Choice::Exhausted => self.add_trial(None),
            Choice::Continue(trial) => drop(self.unpause(trial, false)),
            Choice::Nothing => self.has_nothing_to_continue = true,
        }
    }

    /// Whether the search should be asked about the paused trials, even if none may start.
    pub(super) fn awaits_choice(&self) -> bool {
        let may_go_on = !self.has_nothing_to_continue && self.cut_short().is_none();
        self.spec.is_scheduled_by_search() && !self.paused.is_empty() && may_go_on
    }

    /// Whether the search wants none of the paused trials, and no result is on its way that could change that.
    pub(super) fn has_given_up_on_paused(&self) -> bool {
        self.has_nothing_to_continue && self.trials_left() == 0 && self.open.len() == self.paused.len()
    }
}
