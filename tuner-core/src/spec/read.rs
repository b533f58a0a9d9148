//! From a study file's tree to a checked [`StudySpec`].

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::field::{Field, Result};
use super::scheduler::MOST_RUNGS;
use super::{Confirm, SamplerKind, Scheduler, ScoredStep, SpecError, StudySpec, Train};
use super::{command, conflicts, goals, read_space, require, scheduler};
use crate::{Params, limits};

/// A study as a user writes it.
pub(super) fn file(json: &Json, written: &Json) -> Result<StudySpec> {
    for (path, value) in [
        (["added_points"].as_slice(), &json["added_points"]),
        (&["train", "pinned"], &json["train"]["pinned"]),
        (&["train", "code", "pinned"], &json["train"]["code"]["pinned"]),
    ] {
        if !value.is_null() {
            return Err(SpecError::new(path, "the tuner keeps this key for itself; take it out of the file"));
        }
    }
    request(json, written)
}

/// A study as a program sends it: with its data pinned, and perhaps just as the oracle gave it out.
pub(super) fn request(json: &Json, written: &Json) -> Result<StudySpec> {
    check_points(json["points"].as_array().map_or(0, Vec::len))?;
    let spec = from_root(&Field::root(json, written))?;
    // That is the form in which it goes to the oracle.
    match spec.to_json().len() {
        ..=limits::SPEC_BYTES => Ok(spec),
        bytes => Err(SpecError::syntax(
            None,
            format!(
                "as JSON with its defaults, a study may have {} bytes, and this one has {bytes}",
                limits::SPEC_BYTES
            ),
        )),
    }
}

fn from_root(root: &Field<'_>) -> Result<StudySpec> {
    if !root.is_mapping() {
        return Err(root.expected("a study, with keys such as `name`, `objective` and `space`"));
    }
    let keys = [
        "name",
        "objective",
        "objectives",
        "constraints",
        "max_trials",
        "max_duration",
        "max_parallel_trials",
        "target_score",
        "executions_per_trial",
        "seed",
        "space",
        "define_by_run",
        "require",
        "sampler",
        "warm_start",
        "scheduler",
        "mutate",
        "confirm",
        "racing",
        "points",
        "on_error",
        "on_end",
        "max_retries",
        "max_consecutive_failures",
        "keep_models",
        "keep_failed_up_to",
        "attributes",
        "train",
    ];
    if let Some(field) = root.get("total_steps") {
        return Err(field.error("this is a key of the scheduler, as in `scheduler: {type: auto, total_steps: 1000}`"));
    }
    // The added points are among `points` too, and the oracle knows which they are. The valid ones are counted anew.
    root.only_and(&keys, &["added_points", "valid_points"])?;
    let name = root.required("name", "my-study")?.name()?;
    let (objective, objectives) = goals::objectives(root)?;
    let space = root.optional("space", read_space::space)?.unwrap_or_default();
    let points = root.optional("points", |field| field.list(point))?.unwrap_or_default();
    let train = root.optional("train", |field| Train::read(field, scheduler::top_for_train(root)?))?;
    let top = train.as_ref().and_then(|train| train.max_steps);
    let mut spec = StudySpec {
        name,
        objective,
        objectives,
        constraints: root.optional("constraints", goals::constraints)?.unwrap_or_default(),
        max_trials: scheduler::max_trials(root)?,
        max_duration: root.optional("max_duration", Field::duration)?,
        max_parallel_trials: root.optional("max_parallel_trials", Field::positive)?,
        target_score: root.optional("target_score", Field::number)?,
        executions_per_trial: root
            .optional("executions_per_trial", |field| field.count(1..=limits::EXECUTIONS))?
            .unwrap_or(1),
        seed: root.optional("seed", seed)?.unwrap_or(0),
        points: points.iter().enumerate().map(|(index, point)| space.admit(index, point)).collect::<Result<_>>()?,
        added_points: Vec::new(),
        space,
        define_by_run: root.optional("define_by_run", Field::flag)?.unwrap_or(false),
        require: root.optional("require", require::read)?.unwrap_or_default(),
        valid_points: None,
        sampler: root.optional("sampler", Field::word)?.unwrap_or_default(),
        warm_start: root.optional("warm_start", sources)?.unwrap_or_default(),
        scheduler: root.optional("scheduler", |field| Scheduler::read(field, top))?.flatten(),
        mutate: root.optional("mutate", |field| field.one_or_more(Field::name))?.unwrap_or_default(),
        confirm: None,
        racing: root.optional("racing", Field::flag)?.unwrap_or(false),
        on_error: root.optional("on_error", Field::word)?.unwrap_or_default(),
        on_end: root.optional("on_end", |field| field.list(command::word))?.unwrap_or_default(),
        max_retries: root.optional("max_retries", |field| field.count(0..=u32::MAX))?.unwrap_or(2),
        max_consecutive_failures: root.optional("max_consecutive_failures", Field::positive)?.unwrap_or(5),
        keep_models: root.optional("keep_models", |field| field.count(0..=u32::MAX))?.unwrap_or(3),
        keep_failed_up_to: root.optional("keep_failed_up_to", size)?,
        attributes: root.optional("attributes", Field::deserialize)?.unwrap_or_default(),
        train,
    };
    let folds = spec.has_folds().then_some(spec.executions_per_trial);
    spec.confirm = root.optional("confirm", |field| Confirm::read(field, folds))?;
    check(&mut spec)?;
    Ok(spec)
}

/// The checks across keys, which every spec passes before it is stored.
pub(super) fn check(spec: &mut StudySpec) -> Result<()> {
    conflicts::check(spec)?;
    check_sampler(spec)?;
    check_scheduler(spec)?;
    spec.check_rules()?;
    check_mean(spec)?;
    spec.command().map_or(Ok(()), |command| command.check(&spec.space))
}

pub(super) fn check_points(count: usize) -> Result<()> {
    if count > limits::POINTS {
        return Err(SpecError::new(["points"], format!("a study may list {} points, found {count}", limits::POINTS)));
    }
    Ok(())
}

fn check_sampler(spec: &StudySpec) -> Result<()> {
    let continuous = spec.space.iter().find(|(_, parameter)| parameter.domain.levels().is_none());
    match (spec.sampler, continuous) {
        (SamplerKind::Grid, Some((name, _))) => Err(SpecError::new(
            ["space", name],
            "a grid cannot cover a continuous range; give it a `step`, make it a choice, or use another sampler",
        )),
        (SamplerKind::Manual, _) if spec.points.is_empty() => {
            Err(SpecError::new(["sampler"], "`manual` tries only the listed points; add `points`"))
        }
        _ => Ok(()),
    }
}

fn check_scheduler(spec: &StudySpec) -> Result<()> {
    match spec.scheduler.zip(spec.top_step()) {
        Some((Scheduler { max_steps: Some(own), .. }, top)) if own != top => {
            Err(SpecError::new(["scheduler", "max_steps"], format!("`train.max_steps` is {top}; leave this out")))
        }
        Some((Scheduler { min_steps: 1, .. }, 1)) => {
            Err(SpecError::new(["scheduler"], "`max_steps` is 1, which leaves no earlier step to compare trials at"))
        }
        Some((Scheduler { min_steps, .. }, top)) if min_steps >= top => Err(SpecError::new(
            ["scheduler", "min_steps"],
            format!("the first rung, at step {min_steps}, must come before the last step, {top}"),
        )),
        Some((Scheduler { min_steps, .. }, top)) if spec.is_population_based() && top / min_steps > MOST_RUNGS => {
            let problem =
                format!("members may pause {MOST_RUNGS} times; make this {} or more", top.div_ceil(MOST_RUNGS));
            Err(SpecError::new(["scheduler", "min_steps"], problem))
        }
        _ => Ok(()),
    }
}

fn check_mean(spec: &StudySpec) -> Result<()> {
    let Some(train) = spec.train.as_ref().filter(|_| spec.objective.score == ScoredStep::Mean) else { return Ok(()) };
    if spec.model().is_some() {
        let problem = "`mean` averages folds, whereas a model's steps are stages of one training; use `best` or `last`";
        return Err(SpecError::new(["objective", "score"], problem));
    }
    if train.patience.is_some() {
        let problem = "with `score: mean` every step counts, so stopping early would leave folds out; take this out";
        return Err(SpecError::new(["train", "patience"], problem));
    }
    Ok(())
}

fn sources(field: &Field<'_>) -> Result<Vec<String>> {
    let names = IndexSet::<_>::from_iter(field.one_or_more(Field::name)?);
    if names.len() > limits::SOURCES {
        return Err(field.error(format!("a study may start from {} others, found {}", limits::SOURCES, names.len())));
    }
    Ok(names.into_iter().collect())
}

fn seed(field: &Field<'_>) -> Result<u64> {
    u64::try_from(field.int()?).map_err(|_| field.expected("a whole number of 0 or more"))
}

fn size(field: &Field<'_>) -> Result<u64> {
    let size = field.text().ok().and_then(|text| text.trim().parse::<bytesize::ByteSize>().ok());
    size.map(|size| size.as_u64()).ok_or_else(|| field.expected("a size, such as `500MB` or `20GiB`"))
}

fn point(field: &Field<'_>) -> Result<Params> {
    field.entries()?.map(|(name, field)| Ok((name.to_owned(), field.value()?))).collect()
}
