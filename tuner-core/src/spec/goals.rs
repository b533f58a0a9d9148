//! What a study seeks: `objective` or `objectives`, `constraints` and `confirm`.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use crate::word::words;
use crate::{hint, limits};

/// The metric by which trials are ranked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Objective {
    pub metric: String,
    pub goal: Goal,
    pub score: ScoredStep,
}

words! {
    /// Which way the objective improves.
    pub enum Goal {
        Minimize = "minimize" | "minimise" | "min",
        Maximize = "maximize" | "maximise" | "max",
    }
}

impl Goal {
    /// `score` with the sign that makes lower better.
    pub fn loss(self, score: f64) -> f64 {
        match self {
            Self::Minimize => score,
            Self::Maximize => -score,
        }
    }
}

words! {
    /// The step at which an execution is scored.
    #[derive(Default)]
    pub enum ScoredStep {
        #[default]
        Best = "best",
        Last = "last",
        /// The score is the mean of all steps, such as folds, and belongs to the last.
        Mean = "mean",
    }
}

/// The values that a constrained metric may have. Both ends are inclusive, and at least one is given.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bounds {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

impl Bounds {
    /// NaN is within no bounds.
    pub fn contains(&self, value: f64) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }

    fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return Err(field.expected("a bound, such as `{max: 20}` or `{min: 0.9}`"));
        }
        field.only(&["min", "max"])?;
        match (field.optional("min", Field::number)?, field.optional("max", Field::number)?) {
            (None, None) => Err(field.error("give it a `min`, a `max` or both")),
            (Some(min), Some(max)) if min > max => {
                Err(field.error(format!("`min` ({min}) is above `max` ({max}); swap them")))
            }
            (min, max) => Ok(Self { min, max }),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (Some(min), Some(max)) => write!(f, "from {min} to {max}"),
            (Some(min), None) => write!(f, "at least {min}"),
            (None, Some(max)) => write!(f, "at most {max}"),
            (None, None) => f.write_str("any number"),
        }
    }
}

/// How a study's leaders are trained again at its end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirm {
    /// How many leaders.
    pub top: u32,
    /// The fresh seeds of each.
    pub executions: u32,
}

impl Confirm {
    /// Where executions are folds, their number is given.
    pub(super) fn read(field: &Field<'_>, folds: Option<u32>) -> Result<Self> {
        if !field.is_mapping() {
            return Err(field.expected("a mapping, such as `{top: 3, executions: 5}`"));
        }
        field.only(&["top", "executions"])?;
        let top = field.optional("top", |field| field.count(2..=limits::CONFIRMED))?.unwrap_or(3);
        let executions = field.optional("executions", |field| match (field.count(2..=limits::EXECUTIONS)?, folds) {
            (count, Some(folds)) if count != folds => {
                Err(field.error(format!("each execution is one of {folds} folds; leave this out")))
            }
            (count, _) => Ok(count),
        })?;
        Ok(Self { top, executions: executions.or(folds).unwrap_or(5) })
    }
}

/// The primary objective and, if there are several, all of them.
pub(super) fn objectives(root: &Field<'_>) -> Result<(Objective, Vec<Objective>)> {
    let Some(field) = root.get("objectives") else {
        let field = root.required("objective", "{metric: val_loss, goal: minimize}")?;
        if field.is_list() {
            return Err(field.error("this key takes one objective; for a list, name it `objectives`"));
        }
        return Ok((objective(&field, None)?, Vec::new()));
    };
    let fields = field.list(|item| Ok(item.clone()))?;
    let Some(first) = fields.first().filter(|_| (2..=limits::OBJECTIVES).contains(&fields.len())) else {
        let (most, found) = (limits::OBJECTIVES, fields.len());
        return Err(field.error(format!("expected 2 to {most} objectives, found {found}; a single one is `objective`")));
    };
    let primary = objective(first, None)?;
    let mut all = vec![primary.clone()];
    for field in &fields[1..] {
        let next = objective(field, Some(&primary))?;
        if all.iter().any(|earlier| earlier.metric == next.metric) {
            return Err(field.error(format!("{} is listed twice; remove one", hint::quoted(&next.metric))));
        }
        all.push(next);
    }
    // The stored form has both keys.
    match root.get("objective") {
        Some(field) if objective(&field, None)? != primary => {
            Err(field.error("give `objective` or `objectives`, not both; the first of the list is the primary one"))
        }
        _ => Ok((primary, all)),
    }
}

fn objective(field: &Field<'_>, primary: Option<&Objective>) -> Result<Objective> {
    if !field.is_mapping() {
        return Err(field.expected("a metric and a goal, such as `{metric: val_loss, goal: minimize}`"));
    }
    field.only(&["metric", "goal", "score"])?;
    let shared = primary.map(|primary| primary.score);
    let score = field.optional("score", |field| match field.word()? {
        score if shared.is_none_or(|shared| shared == score) => Ok(score),
        _ => Err(field.error("all objectives are read at the step that the first one scores; leave this out")),
    })?;
    Ok(Objective {
        metric: field.required("metric", "val_loss")?.name()?,
        goal: field.required("goal", "minimize")?.word()?,
        score: score.or(shared).unwrap_or_default(),
    })
}

pub(super) fn constraints(field: &Field<'_>) -> Result<IndexMap<String, Bounds>> {
    if !field.is_mapping() {
        return Err(field.expected("metrics with their bounds, such as `{latency_ms: {max: 20}}`"));
    }
    let constraint = |(metric, field): (&str, Field<'_>)| {
        limits::check_name(metric).map_err(|problem| field.error(problem))?;
        Ok((metric.to_owned(), Bounds::read(&field)?))
    };
    let all: IndexMap<_, _> = field.entries()?.map(constraint).collect::<Result<_>>()?;
    if all.len() > limits::CONSTRAINTS {
        return Err(field.error(format!("a study may have {} constraints, found {}", limits::CONSTRAINTS, all.len())));
    }
    Ok(all)
}
