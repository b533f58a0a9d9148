//! The names that methods had in release 0.1.0.

use super::{Study, StudySummary};

impl Study {
    #[deprecated = "renamed to `summary`"]
    pub fn standing(&self) -> &StudySummary {
        self.summary()
    }

    #[deprecated = "renamed to `trials_left`"]
    pub fn room(&self) -> u32 {
        self.trials_left()
    }

    #[deprecated = "renamed to `parallel_trials_left`"]
    pub fn parallel_room(&self) -> u32 {
        self.parallel_trials_left()
    }
}
