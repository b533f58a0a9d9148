//! Which edits a study may take once it has trials.

use std::fmt::Display;

use super::{Data, Objective, ScoredStep, SpecError, StudySpec, Train, read};
use crate::space::{Parameter, Space};
use crate::{Params, Tally};

impl StudySpec {
    /// This study with parameters added or replaced, checked as its file would be.
    pub fn with_parameters(&self, parameters: Vec<(String, Parameter)>) -> Result<Self, SpecError> {
        let own = self.space.iter().map(|(name, parameter)| (name.to_owned(), parameter.clone()));
        let space = Space::new(own.chain(parameters).collect())?;
        let points = self.points.iter().enumerate().map(|(index, point)| space.admit(index, point));
        let mut spec = Self { points: points.collect::<Result<_, _>>()?, space, ..self.clone() };
        read::check(&mut spec)?;
        Ok(spec)
    }

    /// This study with more points to try first.
    pub(crate) fn with_points(&self, points: Vec<Params>) -> Result<Self, SpecError> {
        read::check_points(points.len())?;
        let mut spec = self.clone();
        points.iter().try_for_each(|point| spec.add_point(point))?;
        read::check_points(spec.points.len())?;
        spec.check_points_from(self.points.len())?;
        Ok(spec)
    }

    fn add_point(&mut self, point: &Params) -> Result<(), SpecError> {
        let point = self.space.admit(self.points.len(), point)?;
        for list in [&mut self.points, &mut self.added_points] {
            if !list.contains(&point) {
                list.push(point.clone());
            }
        }
        Ok(())
    }

    /// What this stored study becomes by an edit of its `file`, whose author never wrote down what clients added.
    pub fn edited(&self, mut file: Self, tally: Tally) -> Result<Self, SpecError> {
        if self.define_by_run && file.define_by_run && tally.trials > 0 {
            file.space = file.space.widened(self.space.iter().map(|(name, parameter)| (name, &parameter.domain)))?;
        } else if file.train.is_none() && tally.trials > 0 {
            let stored = self.space.iter().map(|(name, parameter)| (name.to_owned(), parameter.clone()));
            let added =
                stored.filter(|(name, parameter)| parameter.default.is_some() && file.space.get(name).is_none());
            // If they no longer fit, the next check names the change that is at fault.
            file = file.with_parameters(added.collect()).unwrap_or(file);
        }
        self.check_change(&file, tally)?;
        let rules = file.rules()?;
        for point in self.added_points.iter().filter(|point| rules.broken_by(point).is_none()) {
            // A point that no longer fits the space or its rules is no reason to refuse the file.
            let _ = file.add_point(point);
        }
        Ok(file)
    }

    /// Refuses a change that would make the stored trials mean something else.
    pub fn check_change(&self, new: &Self, tally: Tally) -> Result<(), SpecError> {
        if tally.trials == 0 {
            return Ok(());
        }
        unchanged(&["seed"], self.seed, new.seed)?;
        unchanged(&["executions_per_trial"], self.executions_per_trial, new.executions_per_trial)?;
        // Such trials never relied on the space.
        if !self.define_by_run {
            unchanged(&["define_by_run"], false, new.define_by_run)?;
            check_space(&self.space, &new.space)?;
        }
        if tally.has_score() {
            let scheduler = |spec: &Self| or_unset(spec.scheduler.map(|scheduler| serde_json::json!(scheduler)));
            unchanged(&["scheduler"], scheduler(self), scheduler(new))?;
            check_objective(&self.objective, &new.objective)?;
            // What clients of their own have trained is not known, so it cannot be said to differ.
            if self.train.is_some() {
                check_train(self.train.as_ref(), new.train.as_ref())?;
            }
        }
        Ok(())
    }

    /// Whether the checkpoints of this study's unfinished executions are of use to `new`.
    pub fn resumes_as(&self, new: &Self) -> bool {
        // A model's checkpoint remembers its best step, and a rung its scores, which depend on the objective.
        let keeps_objective = self.objective == new.objective || (self.model().is_none() && self.scheduler.is_none());
        self.trains_like(new) && keeps_objective && self.scheduler == new.scheduler
    }

    /// Whether an execution of `other` computes the same as one of this study.
    pub(crate) fn trains_like(&self, other: &Self) -> bool {
        // For a mean, a worker makes steps of a command's folds.
        let counts_folds = |spec: &Self| spec.command().is_some() && spec.objective.score == ScoredStep::Mean;
        counts_folds(self) == counts_folds(other) && check_train(self.train.as_ref(), other.train.as_ref()).is_ok()
    }
}

fn refusal(path: &[&str], change: impl Display) -> SpecError {
    SpecError::new(path, format!("{change}, and the stored trials would then mean something else"))
}

fn unchanged<T: PartialEq + Display>(path: &[&str], old: T, new: T) -> Result<(), SpecError> {
    if old == new { Ok(()) } else { Err(refusal(path, format_args!("it was {old} and is now {new}"))) }
}

fn or_unset(value: Option<impl Display>) -> String {
    value.map_or_else(|| "not set".to_owned(), |value| value.to_string())
}

fn check_space(old: &Space, new: &Space) -> Result<(), SpecError> {
    for (name, old) in old.iter() {
        let new = new.get(name).ok_or_else(|| refusal(&["space", name], "the parameter was removed"))?;
        unchanged(&["space", name], &old.domain, &new.domain)?;
        if old.when != new.when {
            return Err(refusal(&["space", name, "when"], "the conditions changed"));
        }
        if old.default.is_some() {
            unchanged(&["space", name, "default"], or_unset(old.default.as_ref()), or_unset(new.default.as_ref()))?;
        }
    }
    match new.iter().find(|(name, parameter)| old.get(name).is_none() && parameter.default.is_none()) {
        Some((name, _)) => Err(SpecError::new(
            ["space", name],
            "a new parameter needs a `default`, which is the value that the earlier trials used",
        )),
        None => Ok(()),
    }
}

fn check_objective(old: &Objective, new: &Objective) -> Result<(), SpecError> {
    unchanged(&["objective", "metric"], &old.metric, &new.metric)?;
    unchanged(&["objective", "goal"], old.goal, new.goal)?;
    unchanged(&["objective", "score"], old.score, new.score)
}

/// Settings of `train` that decide where a run happens and how it is supervised, and not what it computes.
const SUPERVISION: &[&str] = &["timeout", "stall_timeout", "grace", "checkpoint_every", "workdir"];

fn check_train(old: Option<&Train>, new: Option<&Train>) -> Result<(), SpecError> {
    let (mut old, mut new) = (old.cloned(), new.cloned());
    if let (Some(old), Some(new)) = (&mut old, &mut new) {
        forget_pinned_paths(old, new)?;
        // Each trial records its own code, which it can run only while the study says where that belongs.
        if let (Some(_), None) = (old.code.take(), new.code.take()) {
            return Err(refusal(&["train", "code"], "it was removed"));
        }
        // The warning about a guessed encoding asks the user to name it, and a wrong name must be open to correction.
        old.data.iter_mut().chain(&mut new.data).for_each(|data| data.encoding = None);
        old.data.iter_mut().chain(&mut new.data).for_each(Data::remove_confirmations);
    }
    first_difference(&mut vec!["train"], &serde_json::json!(old), &serde_json::json!(new))
}

/// A file is known by its content where both studies pin it, so it may move but not change.
fn forget_pinned_paths(old: &mut Train, new: &mut Train) -> Result<(), SpecError> {
    let (old_pins, new_pins) = (std::mem::take(&mut old.pinned), std::mem::take(&mut new.pinned));
    for (key, path) in [old, new].into_iter().filter_map(|train| train.data.as_mut()).flat_map(Data::files_mut) {
        match old_pins.get(key).zip(new_pins.get(key)) {
            Some((old, new)) if old != new => return Err(refusal(&["train", "data", key], "its content has changed")),
            Some(_) => path.clear(),
            None => {}
        }
    }
    Ok(())
}

fn first_difference<'a>(
    path: &mut Vec<&'a str>,
    old: &'a serde_json::Value,
    new: &'a serde_json::Value,
) -> Result<(), SpecError> {
    let (Some(old_keys), Some(new_keys)) = (old.as_object(), new.as_object()) else {
        let shown = |json: &serde_json::Value| or_unset(Some(json).filter(|json| !json.is_null()));
        return unchanged(path, shown(old), shown(new));
    };
    for key in old_keys.keys().chain(new_keys.keys()) {
        if path.len() > 1 || !SUPERVISION.contains(&key.as_str()) {
            path.push(key);
            first_difference(path, &old[key], &new[key])?;
            path.pop();
        }
    }
    Ok(())
}
