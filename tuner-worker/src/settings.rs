//! What a worker is set to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use tuner_core::Digest;
use tuner_core::spec::{Command, StudySpec};
use tuner_proto::Address;

use crate::device::Devices;
use crate::stand_in::StandIn;

pub const NO_MODELS: &str = "this program was built without the `models` feature, so it only runs commands";

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    pub oracle: Address,
    /// Serve only this study, and end with it.
    pub study: Option<String>,
    /// Where the slots keep their files.
    pub dir: PathBuf,
    pub devices: Devices,
    /// Repeats or cuts the list of devices to this many slots.
    pub slots: Option<NonZeroUsize>,
    /// The number of slots that `auto` gives without a GPU.
    pub cpu_slots: NonZeroUsize,
    /// For a worker that stands for a whole cluster: it has at least this many slots, which can form a gang together.
    pub(crate) nodes: Option<usize>,
    /// The name or address by which the other members of a gang reach this machine.
    pub address: Option<String>,
    pub commands: Commands,
    /// The snapshots of code in which [`Commands::Only`] may run.
    pub snapshots: Vec<Digest>,
    /// Where commands run, whatever their studies say. For a study with code, it holds the paths to link to.
    pub workdir: Option<PathBuf>,
    pub stand_in: Option<StandIn>,
}

/// The commands that a worker may run.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "each slot has only one")]
pub enum Commands {
    None,
    Only(Command),
    Any,
}

impl Settings {
    pub fn new(oracle: Address, dir: PathBuf) -> Self {
        Self {
            oracle,
            study: None,
            dir,
            devices: Devices::default(),
            slots: None,
            cpu_slots: NonZeroUsize::MIN,
            nodes: None,
            address: None,
            commands: Commands::None,
            snapshots: Vec::new(),
            workdir: None,
            stand_in: None,
        }
    }

    /// For the only worker of a study: lets its slots form the study's gangs among themselves.
    pub fn stand_for_cluster(&mut self, study: &StudySpec) {
        self.nodes = Some(study.nodes() as usize).filter(|nodes| *nodes > 1);
    }

    pub(crate) fn check_allowed(&self, study: &StudySpec) -> Result<()> {
        let Some(command) = study.command() else { return Ok(()) };
        match (&self.commands, study.code_snapshot()) {
            (Commands::Any, _) => Ok(()),
            (Commands::Only(allowed), code) if allowed == command => match code {
                Some(code) if !self.snapshots.contains(&code.artifact.sha256) => {
                    bail!("this worker is not allowed to run code that was sent after it started; start it again")
                }
                _ => Ok(()),
            },
            _ => bail!("this worker is not allowed to run that command"),
        }
    }
}
