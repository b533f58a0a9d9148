//! Every point of a finite space, in order.

use rand_chacha::ChaCha8Rng;

use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

/// The invalid points that one suggestion passes before it gives up.
const MOST_INVALID: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Grid {
    /// Every point from the start up to this one has been tried, or is invalid.
    cursor: Option<Params>,
}

impl Grid {
    pub fn starting_at(point: Params) -> Self {
        Self { cursor: Some(point) }
    }
}

impl Sampler for Grid {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let cursor = self.cursor.get_or_insert_with(|| space.first_point(|domain| domain.draw(rng)));
        let mut effort = MOST_INVALID;
        loop {
            let reach = match history.rules().broken_by(cursor) {
                Some(rule) => {
                    effort = effort.checked_sub(1)?;
                    rule.reach()
                }
                None if history.contains(cursor) => usize::MAX,
                None => return Some(cursor.clone()),
            };
            *cursor = space.point_after(cursor, reach, |domain| domain.draw(rng))?;
        }
    }
}
