//! What to know before trusting a study's best trial.

use std::fmt;

use crate::racing::student_95;
use crate::space::Domain;
use crate::spec::StudySpec;
use crate::{Trial, Value};

/// The share of a range, on its own scale, that counts as its edge.
const EDGE: f64 = 0.05;

/// A doubt about the best trial. It displays as a sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Advice {
    /// A one-sided t-test at 95% cannot tell the leader from the runner-up.
    WithinNoise { leader: u32, runner_up: u32 },
    /// The leader's `value` lies at or near `bound`, so a better one may lie beyond.
    AtEdge { parameter: String, value: Value, bound: Value, is_upper: bool },
}

/// The doubts about the first of `best`, which holds a study's best trials in order. Two are enough.
pub fn advise(spec: &StudySpec, best: &[Trial]) -> Vec<Advice> {
    let Some(leader) = best.first() else { return Vec::new() };
    let noise = best.get(1).and_then(|runner_up| within_noise(leader, runner_up));
    let edges = spec.space.iter().filter_map(|(name, it)| at_edge(name, &it.domain, leader.params.get(name)?));
    noise.into_iter().chain(edges).collect()
}

/// With one execution a trial, the noise is unknown and nothing is said.
fn within_noise(leader: &Trial, runner_up: &Trial) -> Option<Advice> {
    let (m, n) = (leader.scores().len() as f64, runner_up.scores().len() as f64);
    let degrees = m + n - 2.0;
    let variance = ((m - 1.0) * leader.stddev?.powi(2) + (n - 1.0) * runner_up.stddev?.powi(2)) / degrees;
    let margin = student_95(degrees) * (variance * (1.0 / m + 1.0 / n)).sqrt();
    ((leader.score? - runner_up.score?).abs() <= margin)
        .then_some(Advice::WithinNoise { leader: leader.number, runner_up: runner_up.number })
}

fn at_edge(name: &str, domain: &Domain, value: &Value) -> Option<Advice> {
    let (Domain::Float { log, .. } | Domain::Int { log, .. }) = *domain else { return None };
    // A range of two values is all edge.
    if domain.levels().is_some_and(|levels| levels < 3) {
        return None;
    }
    let [min, max] = <[Value; 2]>::try_from(domain.extremes()).ok()?;
    let scaled = |value: &Value| value.as_f64().map(|number| if log { number.ln() } else { number });
    let position = (scaled(value)? - scaled(&min)?) / (scaled(&max)? - scaled(&min)?);
    let is_upper = position > 0.5;
    (position.min(1.0 - position) <= EDGE).then(|| Advice::AtEdge {
        parameter: name.to_owned(),
        value: value.clone(),
        bound: if is_upper { max } else { min },
        is_upper,
    })
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WithinNoise { leader, runner_up } => {
                write!(f, "Trial {leader} is within seed noise of trial {runner_up}, so either may be the better one.")
            }
            Self::AtEdge { parameter, value, bound, is_upper } => {
                let place = if value == bound { "on" } else { "near" };
                let (edge, beyond) = if *is_upper { ("upper", "higher") } else { ("lower", "lower") };
                write!(
                    f,
                    "The best `{parameter}` lies {place} the {edge} edge of its range, {bound}; \
                     if it can go {beyond}, search there too."
                )
            }
        }
    }
}
