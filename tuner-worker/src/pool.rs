//! All the slots of one worker.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error_span, info, warn};
use tuner_core::gang::{Node, Rendezvous};
use tuner_core::lifecycle;
use tuner_core::work::{Abilities, Request};
use tuner_proto::Client;

use crate::data::DataCache;
use crate::device::Device;
use crate::disk_space;
use crate::folder::SlotFolder;
use crate::gpu::SlotGpus;
use crate::hooks::{HookRunner, Hooks};
use crate::link::Link;
use crate::rendezvous::{self, ReservedPort};
use crate::serve::{self, Stop};
use crate::settings::{Commands, NO_MODELS, Settings};
use crate::slot::Slot;

#[cfg(feature = "models")]
const HAS_CUDA: bool = tuner_train::HAS_CUDA;
#[cfg(not(feature = "models"))]
const HAS_CUDA: bool = false;

const WAIT_FOR_WORK: Duration = Duration::from_secs(10);

pub struct Pool {
    settings: Settings,
    models: Vec<String>,
    devices: Vec<Device>,
    client: Client,
    hooks: Option<Arc<HookRunner>>,
}

impl Pool {
    pub(crate) fn new(settings: Settings, models: Vec<String>, hooks: Option<Arc<dyn Hooks>>) -> Result<Self> {
        match settings.commands {
            _ if !models.is_empty() => {}
            Commands::None => bail!("{NO_MODELS}; pass `--allow-commands`"),
            Commands::Only(_) | Commands::Any => info!("{NO_MODELS}"),
        }
        let slots = settings.slots.map(NonZeroUsize::get);
        let can_use_gpus = HAS_CUDA || settings.commands != Commands::None;
        let mut devices = settings.devices.resolve(slots, settings.cpu_slots.get(), can_use_gpus)?;
        if let Some(nodes) = settings.nodes {
            devices = devices.iter().cycle().take(devices.len().max(nodes)).cloned().collect();
            if (1..devices.len()).any(|slot| devices[slot].is_gpu() && devices[..slot].contains(&devices[slot])) {
                warn!("members of a gang will share a GPU here, which NCCL refuses; `--devices cpu` avoids that");
            }
        }
        if settings.commands == Commands::Any && !HAS_CUDA && !models.is_empty() && devices.iter().any(Device::is_gpu) {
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
            let stops = run_slots(slots?).await?;
            if stops.contains(&Stop::Finished) {
                return self.conclude().await;
            } else if stops.contains(&Stop::OtherOracle) {
                warn!("another oracle now answers at {}; results for the first stay on disk", self.settings.oracle);
                continue;
            }
            for stop in stops {
                match stop {
                    Stop::Halted(reason) => bail!("the study halted: {reason}"),
                    Stop::Dismissed(reason) if !shutdown.is_cancelled() => bail!("{reason}"),
                    _ => {}
                }
            }
        }
    }

    /// Takes folders that belong to the oracle which answers now, so that results go to no other.
    async fn slots(&self, shutdown: CancellationToken) -> Result<Vec<Slot>> {
        let (link, oracle) = Link::open(self.client.clone()).await?;
        let root = std::path::absolute(self.settings.dir.join(&oracle))?;
        let folders = take_folders(&root, self.devices.len()).await?;
        for folder in &folders {
            serve::recover(folder, &link).await?;
        }
        let data = Arc::new(DataCache::open(root.join("data")));
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let threads = (std::thread::available_parallelism().map_or(1, NonZeroUsize::get) / self.devices.len()).max(1);
        let address = match &self.settings.address {
            Some(address) => address.clone(),
            None => rendezvous::own_address(&self.settings.oracle).await.map_or(host.clone(), |it| it.to_string()),
        };
        let first_id = folders.first().map(|folder| folder.id().to_owned()).unwrap_or_default();
        let slot = |((folder, device), gpus): ((SlotFolder, &Device), SlotGpus)| {
            let port = ReservedPort::new().context("cannot reserve a port")?;
            let worker =
                lifecycle::Worker { id: folder.id().to_owned(), host: host.clone(), device: device.to_string() };
            let node = Node {
                id: if self.settings.nodes.is_some() { worker.id.clone() } else { first_id.clone() },
                rendezvous: Rendezvous { host: address.clone(), port: port.number() },
            };
            Ok(Slot {
                request: self.request(worker, node, device),
                folder,
                device: device.clone(),
                gpus,
                unfit: OnceLock::new(),
                port,
                threads,
                oracle: oracle.clone(),
                link: link.clone(),
                settings: self.settings.clone(),
                data: data.clone(),
                fork_server: Default::default(),
                hooks: self.hooks.clone(),
                shutdown: shutdown.clone(),
            })
        };
        folders
            .into_iter()
            .zip(&self.devices)
            .zip(SlotGpus::of(self.devices.iter().map(Device::ids)))
            .map(slot)
            .collect()
    }

    fn request(&self, worker: lifecycle::Worker, node: Node, device: &Device) -> Request {
        let abilities = Abilities {
            features: tuner_core::spec::features(),
            models: if device.is_gpu() && !HAS_CUDA { Vec::new() } else { self.models.clone() },
            commands: self.settings.commands != Commands::None,
        };
        let (study, node) = (self.settings.study.clone(), abilities.commands.then_some(node));
        Request { study, worker, id: None, abilities: Some(abilities), wait: WAIT_FOR_WORK, node }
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

/// Waits for as long as the disk has no space for them.
async fn take_folders(root: &Path, count: usize) -> Result<Vec<SlotFolder>> {
    let mut has_warned = false;
    loop {
        match SlotFolder::take(root, count) {
            Err(error) if error.downcast_ref().is_some_and(disk_space::is_out_of_space) => {
                if !std::mem::replace(&mut has_warned, true) {
                    warn!("there is no room in {}: {}; waiting for some", root.display(), error.root_cause());
                }
                tokio::time::sleep(disk_space::CHECK_EVERY).await;
            }
            taken => return taken,
        }
    }
}

async fn run_slots(slots: Vec<Slot>) -> Result<Vec<Stop>> {
    let mut running = JoinSet::new();
    for slot in slots {
        let (span, shutdown) = (error_span!("slot", device = %slot.device), slot.shutdown.clone());
        running.spawn(
            async move {
                let stop = slot.run().await;
                match &stop {
                    Err(_) | Ok(Stop::OtherOracle) => shutdown.cancel(),
                    Ok(Stop::Dismissed(reason)) => warn!("leaving the study: {reason}"),
                    Ok(Stop::Finished | Stop::Halted(_) | Stop::Shutdown) => {}
                }
                stop
            }
            .instrument(span),
        );
    }
    running.join_all().await.into_iter().collect()
}
