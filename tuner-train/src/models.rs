//! The models that a worker can train, by name.

use std::collections::BTreeMap;

use tuner_core::hint;
use tuner_core::spec::{SpecError, StudySpec};

use crate::built_in::{Kind, Numeric, Text};
use crate::protocol::{Event, Job};
use crate::training::{Worker, train};
use crate::{Context, Trainable};

/// The models that a worker can train, each under the name that `train.model` gives it.
#[derive(Debug, Clone)]
pub struct Models(BTreeMap<String, Model>);

impl Models {
    /// The models that come with the tuner.
    pub fn built_in() -> Self {
        let text = Self(BTreeMap::new()).with::<Text>(Text::NAME);
        Kind::ALL.into_iter().fold(text, |models, kind| models.with::<Numeric>(kind.name()))
    }

    /// Adds a model, in place of any other of that name.
    #[must_use]
    pub fn with<T: Trainable>(mut self, name: impl Into<String>) -> Self {
        self.0.insert(name.into(), Model { check: T::check, train: train::<T> });
        self
    }

    /// The models' names, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// Asks the study's model, which must be one of these, whether it can train the study.
    pub fn check(&self, study: &StudySpec) -> Result<(), SpecError> {
        study.model().map_or(Ok(()), |name| (self.get(name)?.check)(study))
    }

    pub(crate) fn get(&self, name: &str) -> Result<Model, SpecError> {
        self.0.get(name).copied().ok_or_else(|| {
            let known = hint::alternatives(name, "models of this worker", self.0.keys());
            SpecError::new(["train", "model"], format!("unknown model `{name}`; {known}"))
        })
    }
}

/// A [`Trainable`] with its type erased.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Model {
    pub check: fn(&StudySpec) -> Result<(), SpecError>,
    pub train: fn(&Context, &Job, &mut dyn Worker) -> anyhow::Result<Event>,
}
