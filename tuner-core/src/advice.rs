//! What to know before trusting a study's best trial.

use std::fmt;

use indexmap::IndexMap;

pub use crate::lead::{Lead, interval};
use crate::space::Domain;
use crate::spec::StudySpec;
use crate::{Trial, Value};

/// The share of a range, on its own scale, that counts as its edge.
const EDGE: f64 = 0.05;

/// A doubt about the best trial. It displays as a sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Advice {
    /// The [`Lead`] over the runner-up is not clear.
    WithinNoise { leader: u32, runner_up: u32 },
    /// The leader's `value` lies at or near `bound`, so a better one may lie beyond.
    AtEdge { parameter: String, value: Value, bound: Value, is_upper: bool },
}

/// The doubts about the first of `best`, which holds a study's best trials in order. Two are enough.
pub fn advise(spec: &StudySpec, best: &[Trial]) -> Vec<Advice> {
    let Some(leader) = best.first() else { return Vec::new() };
    let unclear = Lead::of(spec, best).filter(|lead| !lead.is_clear);
    let noise = unclear.map(|Lead { leader, runner_up, .. }| Advice::WithinNoise { leader, runner_up });
    let edges = spec.space.iter().filter_map(|(name, it)| at_edge(name, &it.domain, leader.params.get(name)?));
    noise.into_iter().chain(edges).collect()
}

/// What users are told of a study's best trials: each doubt, how to mend it, and whether a confirmed winner holds.
pub fn sentences(spec: &StudySpec, best: &[Trial]) -> Vec<String> {
    let confirmed =
        Lead::of(spec, best).filter(|lead| lead.is_clear && best.iter().take(2).all(|it| it.confirms.is_some()));
    let wider = wider_ranges(spec, best);
    let sentence = |advice: Advice| {
        let edit = match &advice {
            Advice::AtEdge { parameter, is_upper, .. } => {
                wider.get(parameter).map(|wider| (parameter, wider, *is_upper))
            }
            Advice::WithinNoise { .. } => None,
        };
        let Some((name, wider, is_upper)) = edit else { return advice.to_string() };
        let (key, bound) = if is_upper { ("max", wider.extremes().pop()) } else { ("min", Some(wider.at(0))) };
        let bound = bound.map(|bound| bound.to_string()).unwrap_or_default();
        format!("{advice} For that, set `{key}: {bound}` for `{name}` in the study file, and apply it again.")
    };
    let verdicts = confirmed.map(|lead| lead.to_string()).into_iter().chain(best.first().and_then(inherited_score));
    verdicts.chain(advise(spec, best).into_iter().map(sentence)).collect()
}

fn inherited_score(trial: &Trial) -> Option<String> {
    let (number, step) = (trial.number, trial.executions.first()?.best_step?);
    trial.parent.filter(|parent| step <= parent.step).map(|_| {
        format!("Trial {number} has its score and its model from step {step}, which had the values of an ancestor.")
    })
}

/// A wider range for each parameter whose best value lies at an edge that can move.
pub fn wider_ranges(spec: &StudySpec, best: &[Trial]) -> IndexMap<String, Domain> {
    let wider = |advice| match advice {
        Advice::AtEdge { parameter, is_upper, .. } => {
            spec.space.get(&parameter)?.domain.extended(is_upper).map(|domain| (parameter, domain))
        }
        Advice::WithinNoise { .. } => None,
    };
    advise(spec, best).into_iter().filter_map(wider).collect()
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
    // Beyond the edge, it is from before the range was narrowed on purpose.
    (0.0..=EDGE).contains(&position.min(1.0 - position)).then(|| Advice::AtEdge {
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
