//! The default: a Gaussian process while trials are few and so precious, and TPE as they become many.

use rand_chacha::ChaCha8Rng;

use super::gp::Gp;
use super::opening::Opening;
use super::tpe::Tpe;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

/// Beyond this, a few hundred trials cannot tell a length scale for each parameter.
const MOST_GP_DIMENSIONS: usize = 64;
/// Up to about this many trials, the Gaussian process makes every suggestion.
const GP_TRIALS: u64 = 250;

pub(super) struct Auto {
    gp: Gp,
    tpe: Tpe,
}

impl Auto {
    pub fn new(opening: Opening) -> Self {
        Self { gp: Gp::new(opening.clone()), tpe: Tpe::new(opening) }
    }
}

impl Sampler for Auto {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        // The Gaussian process would rate points that no trial can have.
        let suits_gp = history.encoding().len() <= MOST_GP_DIMENSIONS && !history.has_unknown_branches();
        if suits_gp && is_turn_of_gp(history.len().into()) {
            self.gp.suggest(space, history, rng)
        } else {
            self.tpe.suggest(space, history, rng)
        }
    }
}

/// The turns thin out with the square of the history, so that all the later ones together cost no
/// more than the first [`GP_TRIALS`].
fn is_turn_of_gp(trials: u64) -> bool {
    let turns_left = |trials| GP_TRIALS * GP_TRIALS / trials;
    trials < GP_TRIALS || turns_left(trials) > turns_left(trials + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_study_fits_a_bounded_number_of_gaussian_processes() {
        assert!((0..GP_TRIALS).all(is_turn_of_gp));
        assert_eq!((0..1_000_000).filter(|trials| is_turn_of_gp(*trials)).count() as u64, 2 * GP_TRIALS);
    }
}
