//! The GPUs that a worker may use. It asks `nvidia-smi`, which comes with the driver, and never opens one itself.

use std::io::ErrorKind;
use std::process::{Command, Output};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail};

/// A GPU that has fallen off its bus can make `nvidia-smi` hang.
const PATIENCE: Duration = Duration::from_secs(120);
/// With this exit status, the driver works and has nothing to show, as in a job that was given no GPU.
const NO_DEVICES: i32 = 6;

/// A line of `nvidia-smi -L`, with the MIG instances below it.
#[derive(Debug)]
struct Gpu {
    index: usize,
    uuid: String,
    instances: Vec<String>,
}

/// Each GPU or MIG instance, as `CUDA_VISIBLE_DEVICES` names it.
pub fn visible() -> Result<Vec<String>> {
    let mask = std::env::var("CUDA_VISIBLE_DEVICES").ok();
    // A mask that hides everything is reason enough not to ask.
    if mask.is_some() && select(mask.as_deref(), None).is_empty() {
        return Ok(Vec::new());
    }
    let gpus = list().context("the GPUs cannot be listed; mend the NVIDIA driver, or pass `--devices cpu`")?;
    Ok(select(mask.as_deref(), gpus.as_deref()))
}

/// Gives `None` on a machine without `nvidia-smi`.
fn list() -> Result<Option<Vec<Gpu>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(Command::new("nvidia-smi").arg("-L").output()));
    let Output { status, stdout, stderr } = match receiver.recv_timeout(PATIENCE).context("`nvidia-smi -L` hangs")? {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        output => output.context("cannot run `nvidia-smi`")?,
    };
    let [stdout, stderr] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match status.code() {
        Some(0) => parse(&stdout).map(Some),
        Some(NO_DEVICES) => Ok(Some(Vec::new())),
        _ => bail!("`nvidia-smi -L` ended with {status}: {}", format!("{stdout}{stderr}").trim()),
    }
}

fn parse(listing: &str) -> Result<Vec<Gpu>> {
    let mut gpus: Vec<Gpu> = Vec::new();
    for line in listing.lines().map(str::trim) {
        let uuid = line.rsplit_once("(UUID: ").and_then(|(_, rest)| rest.strip_suffix(')')).map(str::to_owned);
        let index = line.strip_prefix("GPU ").and_then(|rest| rest.split_once(':')?.0.parse().ok());
        match (index, uuid, gpus.last_mut()) {
            (Some(index), Some(uuid), _) => gpus.push(Gpu { index, uuid, instances: Vec::new() }),
            (None, Some(uuid), Some(gpu)) if line.starts_with("MIG ") => gpu.instances.push(uuid),
            _ if line.is_empty() || line.starts_with("No devices") || line.starts_with("WARNING") => {}
            _ => bail!("`nvidia-smi -L` says: {line}"),
        }
    }
    Ok(gpus)
}

/// As in CUDA itself, the list in `mask` ends at its first entry that names no GPU. Without `gpus` to check it
/// against, a scheduler's mask is taken on trust. A GPU that is split stands for its instances.
fn select(mask: Option<&str>, gpus: Option<&[Gpu]>) -> Vec<String> {
    let all = || gpus.into_iter().flatten();
    let has_instances = all().any(|gpu| !gpu.instances.is_empty());
    let ids_of = |gpu: &Gpu, name: String| match (gpu.instances.is_empty(), has_instances) {
        (false, _) => gpu.instances.clone(),
        // Beside a GPU that is split, CUDA counts otherwise than `nvidia-smi`.
        (true, true) => vec![gpu.uuid.clone()],
        (true, false) => vec![name],
    };
    let Some(mask) = mask else { return all().flat_map(|gpu| ids_of(gpu, gpu.index.to_string())).collect() };
    let named = |entry: &str| {
        let (index, own) = (entry.parse::<usize>().ok(), vec![entry.to_owned()]);
        let is_named =
            |gpu: &&Gpu| index == Some(gpu.index) || (entry.starts_with("GPU-") && gpu.uuid.starts_with(entry));
        match all().find(is_named) {
            Some(gpu) => Some(ids_of(gpu, entry.to_owned())),
            // An instance has several spellings, of which the listing shows one.
            None if entry.starts_with("MIG-") => (gpus.is_none() || has_instances).then_some(own),
            None => (gpus.is_none() && (index.is_some() || entry.starts_with("GPU-"))).then_some(own),
        }
    };
    mask.split(',').map(str::trim).map_while(named).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "GPU 0: NVIDIA A100 (UUID: GPU-aaaa-1)\nGPU 1: NVIDIA A100 (UUID: GPU-bbbb-2)\n";
    const SPLIT: &str = "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aaaa-1)
  MIG 3g.20gb     Device  0: (UUID: MIG-cccc-3)
  MIG 1g.5gb      Device  1: (UUID: MIG-dddd-4)
GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-bbbb-2)
";

    fn seen(mask: Option<&str>, listing: &str) -> Vec<String> {
        select(mask, Some(&parse(listing).unwrap()))
    }

    #[test]
    fn a_schedulers_mask_decides_which_gpus_are_seen() {
        assert_eq!(seen(None, WHOLE), ["0", "1"]);
        assert_eq!(seen(Some("1"), WHOLE), ["1"]);
        assert_eq!(seen(Some("GPU-bbbb, 0"), WHOLE), ["GPU-bbbb", "0"]);
        assert_eq!(seen(Some("0,7,1"), WHOLE), ["0"]);
        assert_eq!(select(Some("3,GPU-a,x"), None), ["3", "GPU-a"]);
        for nothing in ["", "-1", "NoDevFiles", "MIG-cccc-3"] {
            assert!(seen(Some(nothing), WHOLE).is_empty());
        }
    }

    #[test]
    fn each_mig_instance_counts_and_its_gpu_does_not() {
        assert_eq!(seen(None, SPLIT), ["MIG-cccc-3", "MIG-dddd-4", "GPU-bbbb-2"]);
        assert_eq!(seen(Some("0"), SPLIT), ["MIG-cccc-3", "MIG-dddd-4"]);
        assert_eq!(seen(Some("MIG-dddd-4"), SPLIT), ["MIG-dddd-4"]);
    }

    #[test]
    fn a_gpu_that_does_not_answer_is_an_error() {
        let listing = format!("{WHOLE}Unable to determine the device handle for gpu 0000:3B:00.0: Unknown Error\n");
        assert!(parse(&listing).unwrap_err().to_string().contains("0000:3B:00.0"));
        assert!(parse("No devices found.\n").unwrap().is_empty());
    }

    proptest::proptest! {
        #[test]
        fn a_damaged_listing_is_refused_or_has_no_more_gpus_than_lines(
            bytes in crate::damage::damaged(&[SPLIT.as_bytes()], "GPU MIG (UUID: ) 0:"),
        ) {
            let text = String::from_utf8_lossy(&bytes);
            if let Ok(gpus) = parse(&text) {
                assert!(select(None, Some(&gpus)).len() <= text.lines().count());
            }
        }
    }
}
