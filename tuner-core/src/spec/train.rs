//! The `train` section: what a worker runs for each execution.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use super::{Code, Command, Data};
use crate::{Artifact, Digest};

const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(6 * 3600);
const DEFAULT_GRACE: Duration = Duration::from_secs(5);

/// What a worker runs for each execution.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Train {
    #[serde(flatten)]
    pub program: Program,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Data>,
    /// The weights that the model `text` starts from: a folder, or the name of a model on Hugging Face.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pretrained: Option<PathBuf>,
    /// The content of `pretrained` and of the data's files, by their keys, so that every worker has the same bytes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pinned: BTreeMap<String, Artifact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// Without `code`, the content of the scripts that the command names. It is stored and sent beside the study, so
    /// that older programs can read every study that has it.
    #[serde(skip)]
    pub scripts: BTreeMap<String, Digest>,
    /// A model trains up to this step, and always has one. For a command, it is the last step that it reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    /// Training stops after this many reports of the objective without an improvement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patience: Option<u32>,
    /// The least change that counts as an improvement for `patience`.
    pub min_delta: f64,
    /// The steps between checkpoints. When absent, their cost decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint_every: Option<u32>,
    /// The longest that one attempt may take.
    #[serde(default, with = "humantime_serde", skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Duration>,
    /// The longest that an attempt may go without a step or any output.
    #[serde(with = "humantime_serde")]
    pub stall_timeout: Duration,
    /// How long a child has between SIGTERM and SIGKILL.
    #[serde(with = "humantime_serde")]
    pub grace: Duration,
}

/// What does the training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", from = "ProgramKeys")]
pub enum Program {
    /// The name of a built-in model, or of one in a user's own worker.
    Model(String),
    #[serde(untagged)]
    Command(Command),
}

/// A program among the other keys of `train`, which may include some that this version does not know.
#[derive(Deserialize)]
#[serde(untagged)]
enum ProgramKeys {
    Model { model: String },
    Command(Command),
}

impl From<ProgramKeys> for Program {
    fn from(keys: ProgramKeys) -> Self {
        match keys {
            ProgramKeys::Model { model } => Self::Model(model),
            ProgramKeys::Command(command) => Self::Command(command),
        }
    }
}

impl Program {
    fn read(train: &Field<'_>) -> Result<Self> {
        match (train.get("model"), train.get("command")) {
            (Some(model), None) => match Command::KEYS.into_iter().chain(["code"]).find_map(|key| train.get(key)) {
                Some(stray) => Err(stray.error("this key goes only with `command`")),
                None => model.name().map(Self::Model),
            },
            (None, Some(command)) => match train.get("pretrained") {
                Some(stray) => Err(stray.error("this key goes only with `model: text`")),
                None => Command::read(train, &command).map(Self::Command),
            },
            (Some(_), Some(command)) => Err(command.error("give `model` or `command`, not both")),
            (None, None) => Err(train.error("add what to train, as in `model: mlp` or `command: [python, train.py]`")),
        }
    }
}

impl Train {
    /// The key of `pretrained` in [`Self::pinned`].
    pub const PRETRAINED: &str = "pretrained";

    /// The pinned files that the oracle holds, as opposed to the data that workers read from its path.
    #[doc(hidden)]
    pub fn stored(&self) -> impl Iterator<Item = &Artifact> {
        let stored = self.pinned.iter().filter(|(key, artifact)| *key == Self::PRETRAINED || artifact.is_stored_data());
        stored.map(|(_, artifact)| artifact)
    }

    /// Whether the steps before the last depend on where that is, as under a schedule of the learning rate.
    pub(crate) fn depends_on_max_steps(&self) -> bool {
        self.pretrained.is_some() || matches!(&self.program, Program::Command(command) if command.names_max_steps())
    }

    /// `top` is the default of `max_steps`.
    pub(super) fn read(field: &Field<'_>, top: Option<u32>) -> Result<Self> {
        let own = ["model", "pretrained", "data", "code", "max_steps", "patience", "min_delta", "checkpoint_every"];
        field.only_and(
            &[own.as_slice(), &["timeout", "stall_timeout", "grace"], &Command::KEYS].concat(),
            &["pinned"],
        )?;
        let program = Program::read(field)?;
        if matches!(program, Program::Model(_)) && top.is_none() {
            field.required("max_steps", "30")?;
        }
        Ok(Self {
            program,
            data: field.optional("data", Data::read)?,
            pretrained: field.optional("pretrained", Field::text)?.map(PathBuf::from),
            code: field.optional("code", Code::read)?,
            scripts: BTreeMap::new(),
            max_steps: field.optional("max_steps", Field::positive)?.or(top),
            pinned: field.optional("pinned", pinned)?.unwrap_or_default(),
            patience: field.optional("patience", Field::positive)?,
            min_delta: field.optional("min_delta", min_delta)?.unwrap_or(0.0),
            checkpoint_every: field.optional("checkpoint_every", Field::positive)?,
            timeout: field.optional("timeout", Field::duration)?,
            stall_timeout: field.optional("stall_timeout", Field::duration)?.unwrap_or(DEFAULT_STALL_TIMEOUT),
            grace: field.optional("grace", Field::duration)?.unwrap_or(DEFAULT_GRACE),
        })
    }
}

fn min_delta(field: &Field<'_>) -> Result<f64> {
    field.number().ok().filter(|delta| *delta >= 0.0).ok_or_else(|| field.expected("a number of 0 or more"))
}

fn pinned(field: &Field<'_>) -> Result<BTreeMap<String, Artifact>> {
    field.only(&[Data::FILE_KEYS.as_slice(), &[Train::PRETRAINED]].concat())?;
    field.deserialize()
}
