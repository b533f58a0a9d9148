//! A slot: one device, which trains one execution at a time.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;
use tuner_core::work::Request;

use crate::data::DataCache;
use crate::device::Device;
use crate::folder::SlotFolder;
use crate::gpu::SlotGpus;
use crate::hooks::HookRunner;
use crate::link::Link;
use crate::process::ForkServer;
use crate::rendezvous::ReservedPort;
use crate::settings::Settings;

pub struct Slot {
    pub folder: SlotFolder,
    pub device: Device,
    pub gpus: SlotGpus,
    /// Why it can train nothing, once that has shown.
    pub unfit: OnceLock<String>,
    /// Where the processes of a distributed command meet.
    pub port: ReservedPort,
    /// How many threads a child may compute on.
    pub threads: usize,
    pub request: Request,
    /// The id of the oracle that the folder belongs to.
    pub oracle: String,
    pub link: Link,
    pub settings: Settings,
    pub data: Arc<DataCache>,
    pub fork_server: ForkServer,
    pub hooks: Option<Arc<HookRunner>>,
    pub shutdown: CancellationToken,
}
