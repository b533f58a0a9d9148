//! Random search, without repeats.

use rand_chacha::ChaCha8Rng;

use super::grid::Grid;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;
use crate::space::rules::REDRAWS;

const DRAWS: usize = 64;

pub(super) struct Random;

impl Sampler for Random {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let (mut tried, mut redraws) = (None, REDRAWS);
        for _ in 0..DRAWS {
            match history.rules().draw(space, |_, _| None, &mut redraws, rng) {
                Ok(point) if history.contains(&point) => tried = Some(point),
                Ok(point) => return Some(point),
                Err(_) => break,
            }
        }
        // Few points are left, if any, and only a walk through the space can tell which.
        let start = tried.unwrap_or_else(|| point(space, rng));
        Grid::starting_at(start).suggest(space, history, rng).or_else(|| Grid::default().suggest(space, history, rng))
    }
}

pub(super) fn point(space: &Space, rng: &mut ChaCha8Rng) -> Params {
    space.build(|_, parameter| parameter.domain.draw(rng))
}
