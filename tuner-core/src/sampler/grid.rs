//! Every point of a finite space, in order.

use rand_chacha::ChaCha8Rng;

use super::random::draw;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

#[derive(Default)]
pub(super) struct Grid {
    /// Every point before this one has been tried.
    cursor: Option<Params>,
}

impl Sampler for Grid {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let cursor = self.cursor.get_or_insert_with(|| space.first_point(|domain| draw(domain, rng)));
        while history.contains(cursor) {
            *cursor = space.point_after(cursor, |domain| draw(domain, rng))?;
        }
        Some(cursor.clone())
    }
}
