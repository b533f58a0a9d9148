//! The devices that slots train on.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::gpu;

/// The value of `--devices`: `auto`, or a slot for each entry of a list such as `cuda:0,cuda:1+2,cpu`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Devices(Option<Vec<Vec<usize>>>);

impl FromStr for Devices {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let slot = |entry: &str| {
            let ordinals = match entry.trim() {
                "cpu" => Some(Vec::new()),
                "cuda" => Some(vec![0]),
                entry => entry.strip_prefix("cuda:").and_then(|list| list.split('+').map(|n| n.parse().ok()).collect()),
            };
            ordinals.ok_or_else(|| {
                format!("expected `auto`, or entries like `cpu`, `cuda:0` and `cuda:0+1`; found `{entry}`")
            })
        };
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self(None)),
            list => list.split(',').map(slot).collect::<Result<_, _>>().map(|slots| Self(Some(slots))),
        }
    }
}

impl Devices {
    /// The device of each slot. `count` repeats or cuts the list; `cpu_slots` is the number that `auto`
    /// gives without a GPU.
    pub(crate) fn resolve(&self, count: Option<usize>, cpu_slots: usize, can_use_gpus: bool) -> Result<Vec<Device>> {
        let wants_gpus = self.0.as_ref().is_none_or(|slots| slots.iter().any(|slot| !slot.is_empty()));
        let gpus = match wants_gpus.then(gpu::visible).transpose() {
            // It would train on the CPU whatever the driver said.
            Err(_) if self.0.is_none() && !can_use_gpus => Vec::new(),
            gpus => gpus?.unwrap_or_default(),
        };
        let slots = match &self.0 {
            Some(slots) => slots.clone(),
            None if can_use_gpus && !gpus.is_empty() => (0..gpus.len()).map(|ordinal| vec![ordinal]).collect(),
            None => {
                if !gpus.is_empty() {
                    tracing::warn!("leaving {} GPU(s) unused: {NO_CUDA}", gpus.len());
                }
                vec![Vec::new(); cpu_slots]
            }
        };
        let devices = slots.into_iter().map(|ordinals| Device::new(ordinals, &gpus)).collect::<Result<Vec<_>>>()?;
        if let Some(device) = devices.iter().find(|device| device.is_gpu() && !can_use_gpus) {
            bail!("cannot train on `{device}`: {NO_CUDA}");
        }
        Ok(devices.iter().cycle().take(count.unwrap_or(devices.len())).cloned().collect())
    }
}

const NO_CUDA: &str = "this program was built without CUDA; build it with `--features cuda`";

/// The CPU, or one or more GPUs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Device {
    /// Positions among the GPUs that the worker sees.
    ordinals: Vec<usize>,
    /// The same GPUs as the driver knows them: indexes or UUIDs.
    ids: Vec<String>,
}

impl Device {
    fn new(ordinals: Vec<usize>, gpus: &[String]) -> Result<Self> {
        let id = |&ordinal: &usize| match gpus.get(ordinal) {
            Some(id) => Ok(id.clone()),
            None => bail!(
                "`cuda:{ordinal}` was asked for, but {} visible here; check `nvidia-smi -L` and \
                 CUDA_VISIBLE_DEVICES, or use `--devices cpu`",
                if gpus.is_empty() { "no GPU is".to_owned() } else { format!("only {} GPU(s) are", gpus.len()) }
            ),
        };
        Ok(Self { ids: ordinals.iter().map(id).collect::<Result<_>>()?, ordinals })
    }

    pub fn is_gpu(&self) -> bool {
        !self.ids.is_empty()
    }

    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The value of `CUDA_VISIBLE_DEVICES` that hides all other GPUs.
    pub fn visible(&self) -> String {
        self.ids.join(",")
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ordinals: Vec<String> = self.ordinals.iter().map(usize::to_string).collect();
        if ordinals.is_empty() { f.write_str("cpu") } else { write!(f, "cuda:{}", ordinals.join("+")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_counts_gpus_within_the_mask() {
        let device = Device::new(vec![1, 0], &["3".to_owned(), "GPU-bbbb".to_owned()]).unwrap();
        assert_eq!((device.to_string().as_str(), device.visible().as_str()), ("cuda:1+0", "GPU-bbbb,3"));
    }

    proptest::proptest! {
        #[test]
        fn a_damaged_list_is_refused_or_has_a_slot_for_each_entry(
            bytes in crate::damage::damaged(&[b"cpu,cuda:0+1,cuda", b"auto"], "cpu cuda: auto + GPU- MIG-"),
        ) {
            let text = String::from_utf8_lossy(&bytes);
            if let Ok(Devices(Some(slots))) = text.parse() {
                assert_eq!(slots.len(), text.split(',').count());
            }
        }
    }

    #[test]
    fn a_bad_entry_is_named() {
        assert!("cpu,gpu0".parse::<Devices>().unwrap_err().contains("`gpu0`"));
        assert_eq!("CPU, cuda:0+1".parse(), Ok(Devices(Some(vec![vec![], vec![0, 1]]))));
    }
}
