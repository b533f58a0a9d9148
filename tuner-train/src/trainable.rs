//! What a model must do to be tuned.

use std::error::Error;

use tuner_core::Metrics;
use tuner_core::spec::{SpecError, StudySpec};

use crate::Context;

/// A model that trains one step at a time. Each attempt sets one up in a process of its own.
///
/// An error from [`setup`](Self::setup) or [`step`](Self::step) fails the attempt, which is then
/// retried. Return a [`SetupError`] where no retry and no other parameters could help.
pub trait Trainable: Sized {
    /// Refuses a study that this model cannot train, such as one with an unknown setting.
    ///
    /// It runs before every attempt, so it should be cheap and read no data.
    fn check(_study: &StudySpec) -> Result<(), SpecError> {
        Ok(())
    }

    /// Builds the model for one execution, taking all randomness from [`Context::seed`].
    fn setup(context: &Context) -> anyhow::Result<Self>;

    /// Trains one step, usually an epoch, and returns its metrics.
    fn step(&mut self) -> anyhow::Result<Metrics>;
}

/// Something is missing or wrong whatever the parameters, such as the data or the device.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SetupError(Box<dyn Error + Send + Sync>);

impl SetupError {
    /// Marks an error, or a message, as a fault of the set-up.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}
