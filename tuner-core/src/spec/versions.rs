//! What study files have gained since release 0.1.0, whose programs refuse a spec with any key that they do not know.

use super::{Data, Program, Rule, SamplerKind, ScoredStep, StudySpec, Style, Train};
use crate::Value;

/// Something new that a worker must understand in order to train a study that uses it.
struct Feature {
    name: &'static str,
    is_used: fn(&StudySpec) -> bool,
}

const FEATURES: &[Feature] = &[
    Feature { name: "train.data.encoding", is_used: |spec| has_data(spec, |data| data.encoding.is_some()) },
    Feature { name: "train.data.dates", is_used: |spec| has_data(spec, |data| !data.dates.is_empty()) },
    Feature { name: "train.data.header", is_used: |spec| has_data(spec, |data| data.header == Some(false)) },
    Feature {
        name: "train.data.missing",
        is_used: |spec| has_data(spec, |data| data.missing.as_ref().is_some_and(|missing| !missing.is_empty())),
    },
    Feature { name: "train.metrics", is_used: |spec| spec.command().is_some_and(|command| command.metrics.is_some()) },
    Feature { name: "objective.score: mean", is_used: |spec| spec.objective.score == ScoredStep::Mean },
    Feature { name: "train.style", is_used: |spec| spec.command().is_some_and(|it| it.style != Style::Equals) },
    Feature { name: "train.null_as", is_used: |spec| spec.command().is_some_and(|it| it.null_as.is_some()) },
    Feature { name: "train.config", is_used: |spec| spec.command().is_some_and(|it| it.config.is_some()) },
    Feature { name: "new placeholders", is_used: has_added_placeholders },
    Feature { name: "null, lists or maps as values", is_used: |spec| !spec.space.has_only_scalars() },
    Feature { name: "train.code", is_used: |spec| spec.code().is_some() },
    Feature { name: "train.forks", is_used: |spec| spec.command().is_some_and(|it| it.forks) },
    Feature { name: "train.nodes", is_used: |spec| spec.nodes() > 1 },
    Feature { name: "train.pretrained", is_used: |spec| spec.train.iter().any(|train| train.pretrained.is_some()) },
    Feature { name: "train.data.text", is_used: |spec| has_data(spec, |data| data.text.is_some()) },
    Feature { name: "scheduler: auto", is_used: StudySpec::is_scheduled_by_search },
    Feature { name: "scheduler: pbt", is_used: StudySpec::is_population_based },
    Feature { name: "unchecked train.command", is_used: has_faulty_command },
];

fn has_added_placeholders(spec: &StudySpec) -> bool {
    spec.command().is_some_and(|command| command.has_added_placeholders(&spec.space))
}

fn has_data(spec: &StudySpec, is_so: fn(&Data) -> bool) -> bool {
    spec.train.iter().flat_map(|train| &train.data).any(is_so)
}

/// Release 0.1.0 could store a command that its own programs then refuse to read.
fn has_faulty_command(spec: &StudySpec) -> bool {
    spec.command().is_some_and(|command| command.check(&spec.space).is_err())
}

/// The features that this version of the worker has.
pub fn features() -> Vec<String> {
    FEATURES.iter().map(|feature| feature.name.to_owned()).collect()
}

impl StudySpec {
    /// The features that a worker needs for this study.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        FEATURES.iter().filter(|feature| (feature.is_used)(self)).map(|feature| feature.name)
    }

    /// The study without the parts that only the oracle uses, which can be long, or new to a worker.
    pub fn for_workers(&self) -> Self {
        let mut spec = Self { sampler: SamplerKind::Auto, ..self.clone() };
        (spec.points, spec.added_points) = Default::default();
        spec.train.iter_mut().flat_map(|train| &mut train.data).for_each(Data::remove_confirmations);
        spec.remove_new_oracle_keys();
        spec
    }

    fn remove_new_oracle_keys(&mut self) {
        (self.require, self.valid_points, self.keep_failed_up_to, self.attributes) = Default::default();
        (self.objectives, self.constraints, self.confirm, self.warm_start, self.mutate, self.on_end) =
            Default::default();
        self.scheduler.iter_mut().for_each(|scheduler| scheduler.total_steps = None);
        self.space.remove_outside_defaults();
    }

    /// Leaves only the keys of release 0.1.0, so that its programs can list this study among the others.
    pub fn remove_new_keys(&mut self) {
        self.remove_new_oracle_keys();
        self.define_by_run = false;
        self.scheduler.take_if(|scheduler| matches!(scheduler.rule, Rule::Auto { .. } | Rule::Pbt));
        if self.objective.score == ScoredStep::Mean {
            self.objective.score = ScoredStep::Last;
        }
        let points = self.points.iter_mut().chain(&mut self.added_points);
        points.flat_map(|point| point.values_mut()).chain(self.space.values_mut()).for_each(Value::make_scalar);
        // Those programs take a new placeholder for a typing error, if it is like the name of a parameter.
        if has_faulty_command(self) || has_added_placeholders(self) {
            self.train = None;
        }
        if let Some(Train { program: Program::Command(command), .. }) = &mut self.train {
            (command.metrics, command.nodes) = (None, None);
            (command.style, command.null_as, command.config, command.forks) = Default::default();
        }
        for data in self.train.iter_mut().flat_map(|train| &mut train.data) {
            (data.encoding, data.header, data.missing, data.text) = Default::default();
            data.dates.clear();
        }
        if let Some(train) = &mut self.train {
            (train.code, train.pretrained) = (None, None);
            train.pinned.remove(Train::PRETRAINED);
        }
    }
}
