//! A checked study.

use std::ops::Not;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Bounds, Code, Command, Confirm, Objective, PinnedCode, Program, Rule, Scheduler, Train};
use crate::space::{Domain, Parameter, Space};
use crate::word::words;
use crate::{Attributes, CodeSnapshot, Digest, Params};

/// A checked study: a search space, an objective, a budget and what to train.
///
/// Its serde form is how it is stored and sent: a study file in JSON, with the defaults of release 0.1.0 written out.
/// Reading that form back skips unknown keys, and applies none of the checks for users' files. A new key must be left
/// out at its default, and be entered in `versions.rs`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StudySpec {
    pub name: String,
    /// The only objective, or the first of `objectives`.
    pub objective: Objective,
    /// Empty unless there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objectives: Vec<Objective>,
    /// A trial is ranked only if the mean of each of these metrics is within its bounds.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub constraints: IndexMap<String, Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_trials: Option<u32>,
    #[serde(default, with = "humantime_serde", skip_serializing_if = "Option::is_none")]
    pub max_duration: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_parallel_trials: Option<u32>,
    /// No more trials start once one is this good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_score: Option<f64>,
    pub executions_per_trial: u32,
    pub seed: u64,
    pub space: Space,
    /// Whether the study's clients say which parameters a trial had once it has run. The space then grows to hold them.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub define_by_run: bool,
    /// Expressions over the parameters, all of which a point must meet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// How many points meet `require`, where they could be counted. It is kept because counting takes time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) valid_points: Option<u64>,
    pub sampler: SamplerKind,
    /// Other studies that the sampler learns from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warm_start: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduler: Option<Scheduler>,
    /// The parameters that `pbt` changes. With none listed, those are the floats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutate: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<Confirm>,
    /// Whether a trial's remaining executions are skipped once it very probably cannot be the best.
    pub racing: bool,
    /// Points to try first. Each may leave parameters out.
    pub points: Vec<Params>,
    /// Those of the points that were added to the live study. They go first, and outlast an edit of its file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added_points: Vec<Params>,
    pub on_error: OnError,
    /// A program with its arguments, which the oracle runs when the study finishes or halts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_end: Vec<String>,
    pub max_retries: u32,
    pub max_consecutive_failures: u32,
    /// How many of the best trials keep their models.
    pub keep_models: u32,
    /// The bytes of checkpoints and models that failed trials may keep for a retry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_failed_up_to: Option<u64>,
    #[serde(default, skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
    /// Absent in a study for clients that call the oracle themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train: Option<Train>,
}

impl StudySpec {
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Every objective, with the primary one first.
    pub fn all_objectives(&self) -> &[Objective] {
        if self.objectives.is_empty() { std::slice::from_ref(&self.objective) } else { &self.objectives }
    }

    /// The metrics that the later objectives and the constraints name, each once.
    pub fn further_metrics(&self) -> impl Iterator<Item = &str> {
        let objectives = || self.objectives.iter().skip(1).map(|objective| &objective.metric);
        let others = self.constraints.keys().filter(move |name| objectives().all(|objective| objective != *name));
        objectives().chain(others).map(String::as_str)
    }

    /// As in "maximize accuracy and minimize size, with latency at most 20".
    #[doc(hidden)]
    pub fn goals(&self) -> String {
        let objectives =
            self.all_objectives().iter().map(|objective| format!("{} {}", objective.goal, objective.metric));
        let constraints = self.constraints.iter().map(|(metric, bounds)| format!("{metric} {bounds}"));
        let parts = [Vec::from_iter(objectives), Vec::from_iter(constraints)].map(|part| part.join(" and "));
        if self.constraints.is_empty() { parts.concat() } else { parts.join(", with ") }
    }

    /// The name of the model that the study trains, if it trains one.
    pub fn model(&self) -> Option<&str> {
        match &self.train.as_ref()?.program {
            Program::Model(name) => Some(name),
            Program::Command(_) => None,
        }
    }

    /// The command that the study runs, if it runs one.
    pub fn command(&self) -> Option<&Command> {
        match &self.train.as_ref()?.program {
            Program::Command(command) => Some(command),
            Program::Model(_) => None,
        }
    }

    /// How many workers train each execution together.
    pub fn nodes(&self) -> u32 {
        self.command().and_then(|command| command.nodes).unwrap_or(1)
    }

    pub fn code(&self) -> Option<&Code> {
        self.train.as_ref()?.code.as_ref()
    }

    /// The code that new trials run.
    pub fn code_snapshot(&self) -> Option<&CodeSnapshot> {
        Some(&self.code()?.pinned.as_ref()?.snapshot)
    }

    /// The study as a trial with this code runs it.
    pub fn with_code(&self, snapshot: Option<CodeSnapshot>) -> Self {
        let mut spec = self.clone();
        for code in spec.train.iter_mut().flat_map(|train| &mut train.code) {
            code.pinned =
                code.pinned.take().zip(snapshot.clone()).map(|(pinned, snapshot)| PinnedCode { snapshot, ..pinned });
        }
        spec
    }

    /// Makes the study's paths relative to `folder`, where its file is. That is also where a command runs by default,
    /// unless it lies outside the study's code.
    pub fn resolve_paths(&mut self, folder: &Path) {
        let Some(train) = &mut self.train else { return };
        // A spec must stay expressible in JSON.
        let folder = PathBuf::from(folder.to_string_lossy().as_ref());
        if let Some(data) = &mut train.data {
            data.resolve_paths(&folder);
        }
        if let Some(code) = &mut train.code {
            code.resolve_paths(&folder);
        }
        if let Program::Command(Command { workdir, .. }) = &mut train.program {
            let code = train.code.as_ref().map(|code| &code.path).filter(|code| !folder.starts_with(code));
            *workdir = Some(workdir.as_ref().map_or(code.unwrap_or(&folder).clone(), |workdir| folder.join(workdir)));
        }
    }

    /// The seed of an execution.
    pub fn seed_of(&self, trial: u32, execution: u32) -> u32 {
        crate::seed::for_execution(self.seed, trial, execution)
    }

    /// The step at which a scheduler's rungs end, if that is known.
    pub fn top_step(&self) -> Option<u32> {
        self.train.as_ref().and_then(|train| train.max_steps).or_else(|| self.scheduler?.max_steps)
    }

    /// The steps at which the scheduler compares trials, in order. A higher top only adds to them.
    pub fn rung_steps(&self) -> impl Iterator<Item = u64> + use<> {
        let top = self.top_step();
        self.scheduler.into_iter().flat_map(move |scheduler| scheduler.rung_steps(top))
    }

    /// Whether training is about to end at `step`, so that a scheduler has nothing to decide there.
    pub fn is_top_step(&self, step: u64) -> bool {
        self.top_step().is_some_and(|top| step >= top.into())
    }

    /// Whether the scheduler is `auto`, for which the search chooses the paused trial that goes on.
    pub fn is_scheduled_by_search(&self) -> bool {
        self.scheduler.is_some_and(|scheduler| matches!(scheduler.rule, Rule::Auto { .. }))
    }

    /// Whether the scheduler is `pbt`.
    pub fn is_population_based(&self) -> bool {
        self.scheduler.is_some_and(|scheduler| scheduler.rule == Rule::Pbt)
    }

    /// The parameters that `pbt` changes.
    #[doc(hidden)]
    pub fn mutated(&self) -> impl Iterator<Item = (&str, &Parameter)> {
        let is_parent = |name: &str| self.space.iter().any(|(_, other)| other.when.contains_key(name));
        self.space.searched().filter(move |(name, parameter)| match self.mutate.as_slice() {
            [] => matches!(parameter.domain, Domain::Float { .. }) && !is_parent(name),
            listed => listed.iter().any(|listed| listed == name),
        })
    }

    /// Whether an execution's number picks its data, so that it compares with the same one of another trial.
    pub fn has_folds(&self) -> bool {
        self.executions_per_trial > 1 && self.command().is_some_and(|command| command.has_folds(&self.space))
    }

    /// The pinned code and data that the oracle holds, as opposed to the data that workers read from its path.
    pub fn stored_data(&self) -> impl Iterator<Item = &Digest> {
        let code = self.code_snapshot().map(|snapshot| &snapshot.artifact);
        self.train.iter().flat_map(Train::stored).chain(code).map(|artifact| &artifact.sha256)
    }

    /// The bytes of checkpoints and models that the failed trials may keep together.
    pub fn failed_trial_bytes(&self) -> u64 {
        self.keep_failed_up_to.unwrap_or(crate::limits::FAILED_TRIAL_BYTES)
    }

    /// The number of points that meet `require`, unless the space is continuous or too large to count.
    pub fn point_count(&self) -> Option<u64> {
        let count = if self.require.is_empty() { self.space.size() } else { self.valid_points };
        count.filter(|_| !self.define_by_run)
    }

    /// The most trials that the study can have, where its budget or its space sets a bound.
    pub fn planned_trials(&self) -> Option<u64> {
        let points = match self.sampler {
            SamplerKind::Manual => Some(self.points.len() as u64),
            _ => None,
        };
        [self.max_trials.map(u64::from), self.point_count(), points].into_iter().flatten().min()
    }
}

words! {
    /// How new points are chosen, once the listed ones have been tried.
    #[derive(Default)]
    pub enum SamplerKind {
        #[default]
        Auto = "auto",
        Gp = "gp",
        Tpe = "tpe",
        Sobol = "sobol",
        Random = "random",
        Grid = "grid",
        Manual = "manual",
    }
}

words! {
    /// What a failed trial does to its study.
    #[derive(Default)]
    pub enum OnError {
        #[default]
        Continue = "continue",
        Abort = "abort",
    }
}
