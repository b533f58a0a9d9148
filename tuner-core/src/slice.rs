//! The expected score over two parameters, with the others held at one trial's values.

use crate::importance::{Model, TRUSTED};
use crate::space::{Domain, Parameter};
use crate::spec::StudySpec;
use crate::{Params, Value};

/// The values at which a range is looked at, and the most of a choice.
const SAMPLES: usize = 25;
/// A range is worth widening if its last samples gain this share of all that the slice spans.
const GAIN_AT_EDGE: f64 = 0.01;
const EDGE_SAMPLES: usize = 2;

/// A grid of expected scores.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// The values of each of the two parameters, in order.
    pub axes: [Vec<Value>; 2],
    /// By the first axis, and then the second. There is none where a parameter does not exist.
    pub scores: Vec<Vec<Option<f64>>>,
    /// Wider ranges, for the parameters along which the score still improves at an end.
    pub wider: Vec<(String, Domain)>,
}

impl Slice {
    pub fn of(spec: &StudySpec, model: &Model, names: [&str; 2], held: &Params) -> Option<Self> {
        let domains = [&spec.space.get(names[0])?.domain, &spec.space.get(names[1])?.domain];
        let axes = domains.map(samples);
        let score = |values: [&Value; 2]| {
            let choose = |name: &str, parameter: &Parameter| {
                let own = names.iter().position(|own| *own == name).map(|axis| values[axis]);
                own.or(held.get(name)).cloned().unwrap_or_else(|| parameter.domain.at_unit(0.5))
            };
            let point = spec.space.build(choose);
            let exists = names.iter().all(|name| point.contains_key(*name));
            exists.then(|| model.score_at(&point)).filter(|score| score.is_finite())
        };
        let scores: Vec<Vec<_>> = axes[0].iter().map(|x| axes[1].iter().map(|y| score([x, y])).collect()).collect();

        let loss = |[x, y]: [usize; 2]| scores[x][y].map(|score| spec.objective.goal.loss(score));
        let cells = || (0..axes[0].len()).flat_map(|x| (0..axes[1].len()).map(move |y| [x, y]));
        let (best, least) = cells().filter_map(|cell| Some((cell, loss(cell)?))).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let span = cells().filter_map(loss).fold(least, f64::max) - least;
        let wider = |axis: usize| {
            let last = axes[axis].len() - 1;
            let is_upper = [0, last].contains(&best[axis]).then_some(best[axis] > 0)?;
            let mut inner = best;
            inner[axis] = if is_upper { last.checked_sub(EDGE_SAMPLES)? } else { EDGE_SAMPLES.min(last) };
            let improves = loss(inner)? - least > GAIN_AT_EDGE * span && model.importance.explained >= TRUSTED;
            Some((names[axis].to_owned(), domains[axis].extended(is_upper).filter(|_| improves)?))
        };
        let wider = (0..2).filter_map(wider).collect();
        Some(Self { axes, scores, wider })
    }
}

fn samples(domain: &Domain) -> Vec<Value> {
    let mut values = match domain.axis() {
        Some(_) => (0..SAMPLES).map(|index| domain.at_unit(index as f64 / (SAMPLES - 1) as f64)).collect(),
        None => domain.extremes(),
    };
    values.dedup();
    values.truncate(SAMPLES);
    values
}
