//! Training a finished search's leaders again. Each was chosen for a good score, so only fresh seeds can rank them
//! without that luck. A confirmation is a trial of its own, which gives it those seeds.

use super::Study;
use crate::{StudyState, Trial};

impl Study {
    /// How many leaders the caller should offer to [`Self::confirm`], if the study has come to that.
    pub fn leaders_to_confirm(&self) -> Option<u32> {
        self.spec.confirm.filter(|_| self.status().state == StudyState::Finished).map(|confirm| confirm.top)
    }

    /// Adds a confirmation of a leader that has none.
    pub fn confirm(&mut self, leader: Trial) {
        let Some(confirm) = self.spec.confirm else { return };
        let trial = self.next_trial(leader.params, confirm.executions);
        self.add(Trial { confirms: Some(leader.number), code: leader.code, ..trial });
    }
}
