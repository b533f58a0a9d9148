//! The `scheduler` section.

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use crate::word::words;

const DEFAULT_POPULATION: u32 = 8;
/// Without a top, rungs end where steps do.
const HIGHEST_STEP: u64 = 1 << 62;
/// Only those of `pbt`, which are evenly spaced, can come near this.
pub(super) const MOST_RUNGS: u32 = 1_000;

words! {
    pub enum Kind {
        None = "none",
        Auto = "auto",
        Asha = "asha",
        Hyperband = "hyperband",
        Median = "median",
        Pbt = "pbt",
    }
}

/// When trials are compared, and what happens to the worse ones.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scheduler {
    #[serde(flatten)]
    pub rule: Rule,
    /// The step of the first rung.
    pub min_steps: u32,
    /// The step of the top, for a study whose `train` does not give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    /// No more trials start once all executions have trained this many steps together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_steps: Option<u32>,
}

/// What a scheduler does at a rung.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Rule {
    /// Stops all but the best one in `factor`.
    Asha { factor: u32 },
    /// Pauses every trial, and promotes the best one in `factor`. Each further bracket skips one more rung.
    Hyperband { factor: u32, brackets: u32 },
    /// Stops a trial that is worse than the median of at least `min_trials` others.
    Median { min_trials: u32 },
    /// Pauses every trial, and leaves it to a model of the curves which one goes on.
    Auto { factor: u32 },
    /// Pauses every trial each `min_steps`, and replaces the worst by changed copies of the best.
    Pbt,
}

impl Rule {
    /// The first rung of a study whose file names none.
    pub(super) fn default_min_steps(self, top: Option<u32>) -> u32 {
        let share = match self {
            Self::Auto { .. } => 12,
            Self::Pbt => 10,
            Self::Asha { .. } | Self::Hyperband { .. } | Self::Median { .. } => return 1,
        };
        top.map_or(1, |top| (top / share).max(1))
    }
}

impl Scheduler {
    /// Reads a word, or a mapping with that word as its `type`. `top` is `train.max_steps`.
    pub(super) fn read(field: &Field<'_>, top: Option<u32>) -> Result<Option<Self>> {
        let only = |own: &[&str]| match field.is_mapping() {
            true => field.only(&[&["type", "min_steps", "max_steps", "total_steps"], own].concat()),
            false => Ok(()),
        };
        let count = |key, range, default| Ok(field.optional(key, |field| field.count(range))?.unwrap_or(default));
        let factor = |default| count("factor", 2..=100, default);
        let rule = match kind(field)? {
            Kind::None => return only(&[]).map(|()| None),
            Kind::Auto => only(&["factor"]).and(factor(4)).map(|factor| Rule::Auto { factor })?,
            Kind::Asha => only(&["factor"]).and(factor(3)).map(|factor| Rule::Asha { factor })?,
            Kind::Hyperband => {
                only(&["factor", "brackets"])?;
                Rule::Hyperband { factor: factor(3)?, brackets: count("brackets", 1..=10, 1)? }
            }
            Kind::Median => {
                only(&["min_trials"])?;
                Rule::Median { min_trials: count("min_trials", 1..=u32::MAX, 3)? }
            }
            Kind::Pbt => only(&["population"]).map(|()| Rule::Pbt)?,
        };
        let max_steps = field.optional("max_steps", Field::positive)?;
        let min_steps = count("min_steps", 1..=u32::MAX, rule.default_min_steps(top.or(max_steps)))?;
        Ok(Some(Self { rule, min_steps, max_steps, total_steps: field.optional("total_steps", Field::positive)? }))
    }

    pub(super) fn rung_steps(self, top: Option<u32>) -> impl Iterator<Item = u64> {
        let (first, top) = (u64::from(self.min_steps), top.map_or(HIGHEST_STEP, u64::from));
        let next = move |step: &u64| match self.rule {
            Rule::Asha { factor } | Rule::Hyperband { factor, .. } | Rule::Auto { factor } => {
                step.checked_mul(factor.into())
            }
            Rule::Median { .. } => Some(step + step.div_ceil(4)),
            Rule::Pbt => Some(step + first),
        };
        std::iter::successors(Some(first), next).take_while(move |step| *step < top).take(MOST_RUNGS as usize)
    }
}

fn kind(field: &Field<'_>) -> Result<Kind> {
    if field.is_mapping() { field.required("type", "auto")?.word() } else { field.word() }
}

/// A study's `max_trials`. Under `pbt` that is the size of the population, by whichever name it is given.
pub(super) fn max_trials(root: &Field<'_>) -> Result<Option<u32>> {
    let max_trials = root.optional("max_trials", Field::positive)?;
    let Some(scheduler) = root.get("scheduler").filter(|field| kind(field) == Ok(Kind::Pbt)) else {
        return Ok(max_trials);
    };
    let population = scheduler.optional("population", |field| match (field.count(2..=u32::MAX)?, max_trials) {
        (size, Some(trials)) if size != trials => {
            Err(field.error(format!("`max_trials` is {trials}, and under `pbt` it is the population; leave one out")))
        }
        (size, _) => Ok(size),
    })?;
    Ok(population.or(max_trials).or(Some(DEFAULT_POPULATION)))
}

/// The scheduler's `max_steps`, where it is also that of `train`. Under a released scheduler it is not, since a stored
/// study would then differ from its file.
pub(super) fn top_for_train(root: &Field<'_>) -> Result<Option<u32>> {
    match root.get("scheduler") {
        Some(field) if matches!(kind(&field)?, Kind::Auto | Kind::Pbt) => field.optional("max_steps", Field::positive),
        _ => Ok(None),
    }
}
