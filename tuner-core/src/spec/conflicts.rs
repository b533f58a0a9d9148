//! Keys that have no sound meaning together.

use super::field::Result;
use super::{SamplerKind, ScoredStep, SpecError, StudySpec};
use crate::hint;

/// A key, whether it is at fault, and why.
type Conflict<'a> = (&'a str, bool, &'a str);

fn refuse_first<'a>(conflicts: impl IntoIterator<Item = Conflict<'a>>) -> Result<()> {
    match conflicts.into_iter().find(|(_, is_at_fault, _)| *is_at_fault) {
        Some((key, _, problem)) => Err(SpecError::new(key.split('.'), problem)),
        None => Ok(()),
    }
}

pub(super) fn check(spec: &StudySpec) -> Result<()> {
    if spec.define_by_run {
        check_define_by_run(spec)?;
    }
    if !spec.objectives.is_empty() {
        check_several_objectives(spec)?;
    }
    if spec.is_population_based() {
        check_population(spec)?;
    }
    let is_auto = spec.is_scheduled_by_search();
    let learns = matches!(spec.sampler, SamplerKind::Auto | SamplerKind::Gp | SamplerKind::Tpe);
    refuse_first([
        (
            "scheduler",
            (is_auto || spec.is_population_based()) && spec.top_step().is_none(),
            "this scheduler must know where training ends; add `max_steps`, here or under `train`",
        ),
        (
            "scheduler.total_steps",
            spec.scheduler.is_some_and(|it| it.total_steps.is_some()) && spec.top_step().is_none(),
            "steps can be counted only where training has a known end; add `max_steps`, here or under `train`",
        ),
        (
            "scheduler",
            is_auto && spec.objective.score == ScoredStep::Mean,
            "`auto` predicts where a learning curve ends, and folds make no such curve; use `median` or `asha`",
        ),
        (
            "train.nodes",
            spec.command().is_some_and(|it| it.forks && it.nodes.is_some()),
            "a command that `forks` runs on one node; take one of the two out",
        ),
        ("mutate", !spec.mutate.is_empty() && !spec.is_population_based(), "this key goes only with `scheduler: pbt`"),
        (
            "warm_start",
            !spec.warm_start.is_empty() && !learns,
            "only the samplers `auto`, `gp` and `tpe` learn from trials; use one of them, or take this out",
        ),
        ("warm_start", spec.warm_start.contains(&spec.name), "a study cannot start from itself; name another"),
    ])
}

fn check_define_by_run(spec: &StudySpec) -> Result<()> {
    let conflicts = [
        ("train", spec.train.is_some()),
        ("require", !spec.require.is_empty()),
        ("executions_per_trial", spec.executions_per_trial > 1),
        ("sampler", matches!(spec.sampler, SamplerKind::Grid | SamplerKind::Manual)),
        ("confirm", spec.confirm.is_some()),
        ("scheduler", spec.is_population_based()),
    ];
    let problem = "this needs a space that is known; take `define_by_run` out";
    refuse_first(conflicts.map(|(key, is_at_fault)| (key, is_at_fault, problem)))
}

fn check_several_objectives(spec: &StudySpec) -> Result<()> {
    let one_score = "this compares trials by one score, and would cut off those that are good at another objective; \
                     take it out, or keep one objective and make the others `constraints`";
    refuse_first([
        ("scheduler", spec.scheduler.is_some(), one_score),
        ("racing", spec.racing, one_score),
        (
            "confirm",
            spec.confirm.is_some(),
            "several objectives have a front and no single winner to confirm; raise `executions_per_trial` instead",
        ),
    ])
}

fn check_population(spec: &StudySpec) -> Result<()> {
    if let Some(name) = spec.mutate.iter().find(|name| spec.space.searched().all(|(searched, _)| searched != *name)) {
        let known = hint::alternatives(name, "searched parameters", spec.space.searched().map(|(name, _)| name));
        return Err(SpecError::new(["mutate"], format!("{} is not searched; {known}", hint::quoted(name))));
    }
    let is_parent = |name: &String| spec.space.iter().any(|(_, parameter)| parameter.when.contains_key(name));
    refuse_first([
        (
            "mutate",
            spec.mutate.iter().any(is_parent),
            "a parameter that others depend on through `when` cannot change during training; take it out of this list",
        ),
        (
            "scheduler",
            spec.mutated().next().is_none(),
            "`pbt` changes the float parameters during training, and there is none; list others under `mutate`",
        ),
        ("max_trials", spec.max_trials < Some(2), "under `pbt` this is the size of the population; make it 2 or more"),
        (
            "executions_per_trial",
            spec.executions_per_trial > 1,
            "under `pbt` a trial goes on from another's checkpoint, so it has no seeds to repeat; take this out",
        ),
        (
            "confirm",
            spec.confirm.is_some(),
            "the winner of `pbt` owes its score to its ancestors, so its values alone cannot confirm it; take this out",
        ),
        (
            "constraints",
            !spec.constraints.is_empty(),
            "`pbt` copies the members with the best scores, whatever their other metrics; take one of the two out",
        ),
        (
            "objective.score",
            spec.objective.score == ScoredStep::Mean,
            "`mean` averages folds, whereas `pbt` needs stages of one training; use `best` or `last`",
        ),
    ])
}
