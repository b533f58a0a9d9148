//! All the slots of one worker.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error_span, info, warn};
use tuner_core::lifecycle;
use tuner_core::spec::Command;
use tuner_core::work::{Abilities, Request};
use tuner_proto::{Address, Client};
use tuner_train::HAS_CUDA;

use crate::data::DataCache;
use crate::device::{Device, Devices};
use crate::folder::SlotFolder;
use crate::hooks::{HookRunner, Hooks};
use crate::link::Link;
use crate::room;
use crate::slot::{self, End, Site, Slot};

const WAIT_FOR_WORK: Duration = Duration::from_secs(10);

/// What a worker does, and with what.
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

pub struct Pool {
    settings: Settings,
    models: Vec<String>,
    devices: Vec<Device>,
    client: Client,
    hooks: Option<Arc<HookRunner>>,
}

impl Pool {
    pub(crate) fn new(settings: Settings, models: Vec<String>, hooks: Option<Arc<dyn Hooks>>) -> Result<Self> {
        let slots = settings.slots.map(NonZeroUsize::get);
        let can_use_gpus = HAS_CUDA || settings.commands != Commands::None;
        let devices = settings.devices.resolve(slots, settings.cpu_slots.get(), can_use_gpus)?;
        if settings.commands == Commands::Any && !HAS_CUDA && devices.iter().any(Device::is_gpu) {
            warn!("this program was built without CUDA, so its GPU slots run commands but train no models");
        }
        let client = Client::new(&settings.oracle);
        let hooks = hooks.map(|hooks| Arc::new(HookRunner::new(hooks, client.clone())));
        Ok(Self { settings, models, devices, client, hooks })
    }

    /// The slots' devices, as `--devices` lists them.
    pub fn devices(&self) -> String {
        self.devices.iter().map(Device::to_string).collect::<Vec<_>>().join(",")
    }

    /// Works until the study ends or `shutdown` is cancelled.
    pub async fn run(&self, shutdown: &CancellationToken) -> Result<()> {
        info!(oracle = %self.settings.oracle, devices = self.devices(), "worker started");
        let outcome = self.serve(shutdown).await;
        if let Some(hooks) = &self.hooks {
            hooks.end_searches(true).await;
        }
        outcome
    }

    async fn serve(&self, shutdown: &CancellationToken) -> Result<()> {
        loop {
            let Some(slots) = shutdown.run_until_cancelled(self.slots(shutdown.child_token())).await else {
                return Ok(());
            };
            let ends = run_slots(slots?).await?;
            if ends.contains(&End::Finished) {
                return self.conclude().await;
            } else if ends.contains(&End::OtherOracle) {
                warn!("another oracle now answers at {}; results for the first stay on disk", self.settings.oracle);
                continue;
            }
            for end in ends {
                match end {
                    End::Halted(reason) => bail!("the study halted: {reason}"),
                    End::Dismissed(reason) if !shutdown.is_cancelled() => bail!("{reason}"),
                    _ => {}
                }
            }
        }
    }

    /// Takes folders that belong to the oracle which answers now, so that results go to no other.
    async fn slots(&self, shutdown: CancellationToken) -> Result<Vec<Slot>> {
        let link = Link::new(self.client.clone());
        let oracle = link.enter().await?;
        if oracle.is_empty() || !oracle.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            bail!("expected the oracle's id to be hexadecimal, found {oracle:?}");
        }
        let root = std::path::absolute(self.settings.dir.join(&oracle))?;
        let folders = take_folders(&root, self.devices.len()).await?;
        for folder in &folders {
            slot::recover(folder, &link).await?;
        }
        let site = Arc::new(Site {
            link,
            oracle,
            data: DataCache::open(root.join("data")),
            hooks: self.hooks.clone(),
            commands: self.settings.commands.clone(),
            workdir: self.settings.workdir.clone(),
        });
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let threads = (std::thread::available_parallelism().map_or(1, NonZeroUsize::get) / self.devices.len()).max(1);
        let slot = |(folder, device): (SlotFolder, &Device)| Slot {
            request: Request {
                study: self.settings.study.clone(),
                worker: lifecycle::Worker {
                    id: folder.id().to_owned(),
                    host: host.clone(),
                    device: device.to_string(),
                },
                id: None,
                abilities: Some(Abilities {
                    features: tuner_core::spec::features(),
                    models: if device.is_gpu() && !HAS_CUDA { Vec::new() } else { self.models.clone() },
                    commands: self.settings.commands != Commands::None,
                }),
                wait: WAIT_FOR_WORK,
            },
            folder,
            device: device.clone(),
            threads,
            site: site.clone(),
            shutdown: shutdown.clone(),
        };
        Ok(folders.into_iter().zip(&self.devices).map(slot).collect())
    }

    async fn conclude(&self) -> Result<()> {
        let name = self.settings.study.as_deref().unwrap_or_default();
        if self.client.study(name).await.is_ok_and(|study| study.best.is_none()) {
            bail!("study `{name}` has finished, but no trial completed");
        }
        info!(study = name, "the study has finished");
        Ok(())
    }
}

/// Waits for as long as the disk has no room for them.
async fn take_folders(root: &Path, count: usize) -> Result<Vec<SlotFolder>> {
    let mut has_warned = false;
    loop {
        match SlotFolder::take(root, count) {
            Err(error) if error.downcast_ref().is_some_and(room::is_lacking) => {
                if !std::mem::replace(&mut has_warned, true) {
                    warn!("there is no room in {}: {}; waiting for some", root.display(), error.root_cause());
                }
                tokio::time::sleep(room::LOOK_EVERY).await;
            }
            taken => return taken,
        }
    }
}

async fn run_slots(slots: Vec<Slot>) -> Result<Vec<End>> {
    let mut running = JoinSet::new();
    for slot in slots {
        let (span, shutdown) = (error_span!("slot", device = %slot.device), slot.shutdown.clone());
        running.spawn(
            async move {
                let end = slot.run().await;
                match &end {
                    Err(_) | Ok(End::OtherOracle) => shutdown.cancel(),
                    Ok(End::Dismissed(reason)) => warn!("leaving the study: {reason}"),
                    Ok(End::Finished | End::Halted(_) | End::Shutdown) => {}
                }
                end
            }
            .instrument(span),
        );
    }
    running.join_all().await.into_iter().collect()
}
