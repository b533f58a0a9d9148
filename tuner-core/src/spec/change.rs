//! Which edits a study may take once it has trials.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::NonZeroU32;
use std::time::Duration;

use super::{Data, Objective, Program, Scheduler, ScoredStep, SpecError, StudySpec, Train, read};
use crate::space::{Parameter, Space};
use crate::{Params, Tally, Trial};

impl StudySpec {
    /// This study with parameters added or replaced, checked as its file would be. An added point that no longer fits
    /// is dropped, since it stands in no file from which it could be taken out.
    pub fn with_parameters(&self, parameters: Vec<(String, Parameter)>) -> Result<Self, SpecError> {
        let space = self.space_with(parameters)?;
        let stays = |point: &&Params| !self.added_points.contains(point) || space.admit(0, point).is_ok();
        let points = self.points.iter().filter(stays).enumerate().map(|(index, point)| space.admit(index, point));
        let (points, added_points) =
            (points.collect::<Result<_, _>>()?, self.added_points.iter().filter(stays).cloned());
        let mut spec = Self { points, added_points: added_points.collect(), space, ..self.clone() };
        read::check(&mut spec)?;
        Ok(spec)
    }

    /// This study with one parameter replaced, and without any point that it then rules out.
    #[doc(hidden)]
    pub fn with_range(&self, name: String, parameter: Parameter) -> Result<Self, SpecError> {
        let space = self.space_with(vec![(name.clone(), parameter.clone())])?;
        let points = self.points.iter().filter(|point| space.admit(0, point).is_ok()).cloned().collect();
        Self { points, ..self.clone() }.with_parameters(vec![(name, parameter)])
    }

    fn space_with(&self, parameters: Vec<(String, Parameter)>) -> Result<Space, SpecError> {
        let own = self.space.iter().map(|(name, parameter)| (name.to_owned(), parameter.clone()));
        Space::new(own.chain(parameters).collect())
    }

    /// This study with other limits, checked as its file would be. Under `pbt`, the trials are no limit and stay.
    #[doc(hidden)]
    pub fn with_budget(
        &self,
        trials: Option<NonZeroU32>,
        duration: Option<Duration>,
        steps: Option<NonZeroU32>,
    ) -> Result<Self, SpecError> {
        let mut spec = self.clone();
        spec.max_trials = if self.is_population_based() { self.max_trials } else { trials.map(u32::from) };
        spec.max_duration = duration;
        if let Some(scheduler) = &mut spec.scheduler {
            scheduler.total_steps = steps.map(u32::from);
        }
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

    /// Points to add, each with the values that follow from it. Every trial that has those has tried it. One that
    /// the space does not hold stays as it is, since a trial from before an edit may have it.
    #[doc(hidden)]
    pub fn implied_by(&self, points: &[Params]) -> Result<Vec<Params>, SpecError> {
        read::check_points(points.len())?;
        let implied =
            |point: &Params| self.space.admit(0, point).map_or(point.clone(), |it| self.space.implied_by(&it));
        Ok(points.iter().map(implied).collect())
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
        if tally.has_score() {
            self.keep_first_rung(&mut file);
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
        // A mean over more seeds estimates the same score, but one over other folds does not.
        if new.executions_per_trial < self.executions_per_trial || new.has_folds() {
            unchanged(&["executions_per_trial"], self.executions_per_trial, new.executions_per_trial)?;
        }
        // Such trials never relied on the space.
        if !self.define_by_run {
            unchanged(&["define_by_run"], false, new.define_by_run)?;
            check_space(&self.space, &new.space)?;
        }
        if tally.has_score() {
            let old = self.raised_to(new);
            let scheduler = |spec: &Self| or_unset(spec.ladder().map(|scheduler| serde_json::json!(scheduler)));
            unchanged(&["scheduler"], scheduler(&old), scheduler(new))?;
            check_objective(&self.objective, &new.objective)?;
            // What clients of their own have trained is not known, so it cannot be said to differ.
            if self.train.is_some() {
                check_train(old.train.as_ref(), new.train.as_ref())?;
            }
        }
        Ok(())
    }

    /// Whether the checkpoints of this study's unfinished executions are of use to `new`.
    pub fn resumes_as(&self, new: &Self) -> bool {
        // A model's checkpoint remembers its best step, and a rung its scores, which depend on the objective.
        let keeps_objective = self.objective == new.objective || (self.model().is_none() && self.scheduler.is_none());
        self.trains_like(new) && keeps_objective && self.raised_to(new).ladder() == new.ladder()
    }

    /// Whether an execution of `other` computes the same as one of this study.
    pub(crate) fn trains_like(&self, other: &Self) -> bool {
        // For a mean, a worker makes steps of a command's folds.
        let counts_folds = |spec: &Self| spec.command().is_some() && spec.objective.score == ScoredStep::Mean;
        counts_folds(self) == counts_folds(other)
            && check_train(self.raised_to(other).train.as_ref(), other.train.as_ref()).is_ok()
    }

    /// This study as if it had always run the command of `other`, for a user who says that the two train the same.
    #[doc(hidden)]
    pub fn with_command_of(&self, other: &Self) -> Self {
        let mut spec = self.clone();
        if let Some((train, command)) = spec.train.as_mut().filter(|_| self.command().is_some()).zip(other.command()) {
            train.program = Program::Command(command.clone());
        }
        spec
    }

    /// The study as a trial that began before some of its edits runs it.
    pub fn for_trial(&self, trial: &Trial) -> Cow<'_, Self> {
        let mut spec = Cow::Borrowed(self);
        if trial.code.as_ref() != self.code_snapshot() {
            spec = Cow::Owned(self.with_code(trial.code.clone()));
        }
        if let Some(steps) = trial.max_steps {
            spec = Cow::Owned(spec.with_max_steps(steps));
        }
        if self.train.is_some() && !self.space.holds(&trial.params) {
            spec.to_mut().space = self.space.holding(&trial.params);
        }
        spec
    }

    fn with_max_steps(&self, steps: u32) -> Self {
        let mut spec = self.clone();
        let of_train = spec.train.iter_mut().flat_map(|train| &mut train.max_steps);
        of_train.chain(spec.scheduler.iter_mut().flat_map(|it| &mut it.max_steps)).for_each(|top| *top = steps);
        spec
    }

    /// This study's last step, if `new` raises it. With `score: mean` that would add folds.
    #[doc(hidden)]
    pub fn top_raised_by(&self, new: &Self) -> Option<u32> {
        self.top_step().filter(|old| Some(*old) < new.top_step() && self.objective.score != ScoredStep::Mean)
    }

    fn raised_to(&self, new: &Self) -> Cow<'_, Self> {
        match self.top_raised_by(new).and(new.top_step()) {
            Some(top) => Cow::Owned(self.with_max_steps(top)),
            None => Cow::Borrowed(self),
        }
    }

    /// The scheduler without its budget, on which no stored trial depends.
    fn ladder(&self) -> Option<Scheduler> {
        self.scheduler.map(|scheduler| Scheduler { total_steps: None, ..scheduler })
    }

    /// The default of the first rung depends on the top. A study keeps the one that it began with.
    fn keep_first_rung(&self, file: &mut Self) {
        let top = file.top_step();
        if let Some((old, new)) = self.scheduler.zip(file.scheduler.as_mut())
            && old.rule == new.rule
            && new.min_steps == new.rule.default_min_steps(top)
        {
            // A higher top has no lower default.
            new.min_steps = old.min_steps.min(new.min_steps);
        }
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

/// A range or a list may change freely, since each trial stores its own values. What may not change is which
/// parameters a stored trial had, and the values that it had without storing them.
fn check_space(old_space: &Space, new_space: &Space) -> Result<(), SpecError> {
    for (name, old) in old_space.iter() {
        let Some(new) = new_space.get(name) else {
            if old.can_exist_in(new_space) {
                let change = "the parameter was removed, rather than given one value";
                return Err(refusal(&["space", name], change));
            }
            continue;
        };
        if !old.exists_like(new, old_space, new_space) {
            return Err(refusal(&["space", name, "when"], "the conditions changed"));
        }
        if let Some(default) = &old.default
            && !new.default.as_ref().is_some_and(|new| new.same_as(default))
        {
            let change = format!("it was {default} and is now {}", or_unset(new.default.as_ref()));
            return Err(refusal(&["space", name, "default"], change));
        }
    }
    let lacks_default = |(name, new): &(&str, &Parameter)| {
        old_space.get(name).is_none() && new.default.is_none() && new.can_exist_in(old_space)
    };
    match new_space.iter().find(lacks_default) {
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
    match old_pins.get(Train::PRETRAINED).zip(new_pins.get(Train::PRETRAINED)) {
        Some((old, new)) if old != new => return Err(refusal(&["train", "pretrained"], "its content has changed")),
        Some(_) => (old.pretrained, new.pretrained) = (None, None),
        None => {}
    }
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
