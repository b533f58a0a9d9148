//! What a model must do to be tuned.

use std::path::Path;

use anyhow::Result;
use tuner_core::Metrics;
use tuner_core::spec::{SpecError, StudySpec};

use crate::Context;

/// A model that trains one step at a time. Each attempt sets one up in a process of its own.
///
/// An error from any method fails the attempt, which is then retried from its last checkpoint.
/// Return a [`SetupError`](crate::SetupError) where no retry and no other parameters could help.
///
/// ```
/// use std::path::Path;
///
/// use anyhow::Result;
/// use tuner_train::candle_core::Tensor;
/// use tuner_train::{Context, Generator, Metrics, State, Trainable, Tuning, Weights};
///
/// struct Bowl {
///     point: Tensor,
///     state: State,
/// }
///
/// impl Trainable for Bowl {
///     fn setup(context: &Context) -> Result<Self> {
///         let (mut weights, mut generator) = (Weights::new(), Generator::new(context.seed().into()));
///         let point = weights.add("point", generator.normal(1.0, 8, context.device())?)?;
///         let tuning = Tuning { lr: context.float("lr", 0.01)?, ..Tuning::default() };
///         Ok(Self { point, state: State::new(weights, tuning, generator)? })
///     }
///
///     fn step(&mut self) -> Result<Metrics> {
///         let loss = self.point.sqr()?.sum_all()?;
///         self.state.optimizer.minimize(&loss)?;
///         Ok([("loss", f64::from(loss.to_scalar::<f32>()?))].into())
///     }
///
///     fn save(&self, folder: &Path) -> Result<()> {
///         self.state.save(folder)
///     }
///
///     fn load(&mut self, folder: &Path) -> Result<()> {
///         self.state.load(folder)
///     }
/// }
/// ```
pub trait Trainable: Sized {
    /// Refuses a study that this model cannot train, such as one with an unknown setting.
    ///
    /// It runs before every attempt, so it should be cheap and read no data.
    fn check(_study: &StudySpec) -> Result<(), SpecError> {
        Ok(())
    }

    /// Builds the model for one execution, taking all randomness from [`Context::seed`].
    fn setup(context: &Context) -> Result<Self>;

    /// Trains one step, usually an epoch, and returns its metrics.
    fn step(&mut self) -> Result<Metrics>;

    /// Writes all that the next step depends on into an empty folder.
    ///
    /// It runs for each checkpoint and each new best step, so it should be quick. It need not sync.
    fn save(&self, folder: &Path) -> Result<()>;

    /// Goes back to what [`save`](Self::save) wrote, perhaps on another node. It must not change the files.
    ///
    /// It follows [`setup`](Self::setup) in a resumed attempt, and the last step if an earlier one was better.
    /// Under `pbt` the files may be those of a trial with other parameters, so it should leave the settings as they are.
    fn load(&mut self, folder: &Path) -> Result<()>;

    /// Measures the model once, with the scored step's weights. The metrics merge with that step's.
    fn finish(&mut self) -> Result<Metrics> {
        Ok(Metrics::new())
    }

    /// Writes the model that users get into an empty folder, after [`finish`](Self::finish).
    fn export(&self, folder: &Path) -> Result<()> {
        self.save(folder)
    }
}
