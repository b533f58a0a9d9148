//! A study's `points`.
//!
//! A listed point counts as tried once any trial has all of its values. So the list can be edited
//! and reordered between runs, and nothing about it has to be stored.

use std::collections::VecDeque;

use rand_chacha::ChaCha8Rng;

use super::History;
use crate::Params;
use crate::space::Space;
use crate::spec::StudySpec;

pub(super) struct Listed {
    /// Positions in the list, with the points that have a value for every active parameter.
    whole: VecDeque<(usize, Params)>,
    /// The points that leave some values to chance.
    partial: VecDeque<(usize, Params)>,
}

impl Listed {
    pub fn new(spec: &StudySpec) -> Self {
        let space = &spec.space;
        // An added point comes twice, and counts as tried the second time.
        let points = spec.added_points.iter().chain(&spec.points);
        let (whole, partial) = points.map(|point| space.implied_by(point)).enumerate().partition(|(_, point)| {
            space.iter().all(|(name, parameter)| point.contains_key(name) || !parameter.is_active(point))
        });
        Self { whole, partial }
    }

    pub fn next(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        loop {
            while self.whole.pop_front_if(|(_, point)| history.contains(point)).is_some() {}
            while self.partial.pop_front_if(|(_, point)| history.covers(point)).is_some() {}
            let lists = [&mut self.whole, &mut self.partial].into_iter().filter(|list| !list.is_empty());
            let list = lists.min_by_key(|list| list[0].0)?;
            match history.rules().complete(space, &list[0].1, rng) {
                Ok(point) => return Some(point),
                // It was added before the rule that it breaks.
                Err(_) => drop(list.pop_front()),
            }
        }
    }
}
