//! A warm start's source, placed in this study's space.

use rand_chacha::ChaCha8Rng;

use super::Source;
use super::encoding::{Encoding, Kind, Point};
use crate::Params;
use crate::space::Space;

/// The trials of a source that are used, which bounds the cost of its model.
const MOST_TRIALS: usize = 200;
const MOST_STARTS: usize = 4;
/// Two starts differ in a category, or in a number by this share of its range.
const APART: f64 = 0.15;

pub(super) struct Precedent {
    /// Each point with its loss, best first. They may lie outside the space.
    pub trials: Vec<(Point, f64)>,
    /// The points of this space that are nearest to its best trials, leaving out those close to a better one.
    pub starts: Vec<Params>,
}

impl Precedent {
    /// `None` if the source says nothing of any searched parameter. `rng` draws the values that it lacks.
    pub fn new(source: &Source, space: &Space, encoding: &Encoding, rng: &mut ChaCha8Rng) -> Option<Self> {
        let placed = |(params, loss): &(Params, f64)| {
            let mut params = params.clone();
            space.complete(&mut params);
            (encoding.encode(&params), *loss)
        };
        let is_usable = |(point, loss): &(Point, f64)| loss.is_finite() && point.iter().any(|x| !x.is_nan());
        let trials: Vec<_> = source.trials.iter().map(placed).filter(is_usable).take(MOST_TRIALS).collect();

        let mut starts = Vec::<&Point>::new();
        for (point, _) in &trials {
            if starts.len() < MOST_STARTS && starts.iter().all(|start| are_apart(encoding, start, point)) {
                starts.push(point);
            }
        }
        let nearest = |point: &&Point| encoding.decode(space, &encoding.settle(point.to_vec(), rng));
        let starts = starts.iter().map(nearest).collect();
        (!trials.is_empty()).then_some(Self { trials, starts })
    }
}

fn are_apart(encoding: &Encoding, a: &[f64], b: &[f64]) -> bool {
    encoding.kinds().zip(a.iter().zip(b)).any(|(kind, (a, b))| match kind {
        Kind::Number(_) => (a.clamp(0.0, 1.0) - b.clamp(0.0, 1.0)).abs() > APART,
        Kind::Category { .. } => (a - b).abs() > 0.0,
    })
}
