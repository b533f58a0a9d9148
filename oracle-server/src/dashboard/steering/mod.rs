//! Changing a study from its pages. The port lets only a writer's own page post these forms.

mod actions;
mod fields;
mod forms;

pub use self::actions::submit;
pub use self::forms::{of_study, of_trial, widen};
