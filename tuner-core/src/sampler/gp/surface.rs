//! The sampler's process, fitted to explain scores instead of to improve on them.

use rand_chacha::ChaCha8Rng;

use super::fit::{Targets, fit};
use super::kernel::Points;
use super::process::Process;
use crate::Params;
use crate::sampler::encoding::Encoding;
use crate::space::Space;

/// The value that is expected at each point of a space.
pub(crate) struct Surface {
    encoding: Encoding,
    process: Process,
}

impl Surface {
    /// The values should have about unit variance. They are not warped.
    pub fn fit(space: &Space, trials: &[(&Params, f64)]) -> Option<Self> {
        let encoding = Encoding::new(space);
        let points: Vec<_> = trials.iter().map(|(params, _)| encoding.encode(params)).collect();
        let targets = Targets::plain(trials.iter().map(|(_, value)| *value).collect(), 0.0);
        let process = fit(Points::new(&encoding, points.iter().map(Vec::as_slice)), &targets)?;
        Some(Self { encoding, process })
    }

    pub fn at(&self, params: &Params) -> f64 {
        self.process.mean_at(&self.encoding.encode(params))
    }

    /// Draws a point, and gives how the value changes as each searched parameter in turn is drawn again.
    pub fn random_changes(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let point = self.encoding.settle(vec![f64::NAN; self.encoding.len()], rng);
        let value = self.process.mean_at(&point);
        let change = |index: usize| {
            let mut moved = point.clone();
            moved[index] = f64::NAN;
            self.process.mean_at(&self.encoding.settle(moved, rng)) - value
        };
        (0..point.len()).map(change).collect()
    }
}
