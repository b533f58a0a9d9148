//! What a worker is set to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use tuner_core::spec::Command;
use tuner_proto::Address;

use crate::device::Devices;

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
    pub commands: Commands,
    /// Where commands run, whatever their studies say.
    pub workdir: Option<PathBuf>,
}

/// The commands that a worker may run.
#[derive(Debug, Clone, PartialEq)]
pub enum Commands {
    None,
    Only(Command),
    Any,
}

impl Commands {
    pub(crate) fn allow(&self, command: &Command) -> bool {
        match self {
            Self::None => false,
            Self::Only(allowed) => allowed == command,
            Self::Any => true,
        }
    }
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
            commands: Commands::None,
            workdir: None,
        }
    }
}
