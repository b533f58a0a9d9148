//! Random search, without repeats.

use rand_chacha::ChaCha8Rng;

use super::{History, Sampler};
use crate::space::{Domain, Space};
use crate::{Params, Value, seed};

const DRAWS: usize = 64;

pub(super) struct Random;

impl Sampler for Random {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        let mut point = Params::new();
        for _ in 0..DRAWS {
            point = self::point(space, rng);
            if !history.contains(&point) {
                return Some(point);
            }
        }
        // Few points are left, if any, and only a walk through the space can tell which.
        let mut wrapped = false;
        while history.contains(&point) {
            point = match space.point_after(&point, |domain| draw(domain, rng)) {
                Some(next) => next,
                None if wrapped => return None,
                None => {
                    wrapped = true;
                    space.first_point(|domain| draw(domain, rng))
                }
            };
        }
        Some(point)
    }
}

pub(super) fn point(space: &Space, rng: &mut ChaCha8Rng) -> Params {
    space.build(|_, parameter| draw(&parameter.domain, rng))
}

pub(super) fn draw(domain: &Domain, rng: &mut ChaCha8Rng) -> Value {
    domain.at_unit(seed::unit(rng))
}
