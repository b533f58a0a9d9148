//! The protocol between a worker and its child, and the child's side of it.
//!
//! The child reads a [`Job`] from a file and writes [`Event`]s to its stdout, one JSON line each.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context as _;
use candle_core::Device;
use serde::{Deserialize, Serialize};
use tuner_core::spec::StudySpec;
use tuner_core::{Failure, FailureKind, Metrics, Params};

use crate::{Context, HAS_CUDA, Models, SetupError};

/// One attempt at an execution.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub study: StudySpec,
    pub params: Params,
    pub seed: u32,
    /// Train on CUDA device 0, which the worker has made the slot's own.
    pub gpu: bool,
}

/// What the child tells its worker: steps from 1, then one of the two endings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Step { step: u64, metrics: Metrics },
    Finished { metrics: Metrics },
    Failed(Failure),
}

/// Trains the job in `job_file`. It takes over the process's stdout for good.
pub fn run(models: &Models, job_file: &Path) -> ExitCode {
    let outcome = take_stdout().and_then(|mut events| {
        keep_freed_memory();
        let outcome = read_job(job_file).and_then(|job| train(models, job, &mut events));
        conclude(outcome, &mut events)
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("cannot report to the worker: {error}");
        ExitCode::FAILURE
    })
}

/// Keeps the real stdout for events, and sends whatever else is printed to stderr.
fn take_stdout() -> io::Result<File> {
    let events = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(events.into())
}

/// Every batch frees tensors that the next one allocates again. Left to itself, glibc hands those
/// pages back to the kernel each time, and faulting them in again can cost more than the arithmetic.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator's settings have no safe interface")]
    // SAFETY: `mallopt` takes two integers, and changes only when the allocator calls the kernel.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 30);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}

fn read_job(file: &Path) -> anyhow::Result<Job> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(file)?)?);
    read().with_context(|| format!("cannot read the job in {}", file.display()))
}

fn train(models: &Models, job: Job, events: &mut impl Write) -> anyhow::Result<()> {
    let Job { study, params, seed, gpu } = job;
    let train = study.train.clone().ok_or_else(|| SetupError::new("the study has no `train` section"))?;
    let model = models.get(&train.model).map_err(SetupError::new)?;
    (model.check)(&study).map_err(SetupError::new)?;
    let device = if gpu { open_gpu(seed)? } else { Device::Cpu };
    (model.train)(&Context { study, train, params, seed, device }, &mut |step, metrics| {
        metrics.check().map_err(anyhow::Error::msg).with_context(|| format!("the metrics of step {step}"))?;
        Ok(send(&Event::Step { step, metrics }, events)?)
    })
}

fn open_gpu(seed: u32) -> anyhow::Result<Device> {
    let mend = if HAS_CUDA { "check the driver and `--devices`" } else { "build with `--features cuda`" };
    let device =
        Device::new_cuda(0).map_err(|error| SetupError::new(format!("cannot open the GPU: {error}; {mend}")))?;
    // Otherwise a model that uses the device's own generator would draw alike in every execution.
    device.set_seed(seed.into())?;
    Ok(device)
}

fn conclude(outcome: anyhow::Result<()>, events: &mut impl Write) -> io::Result<ExitCode> {
    match outcome {
        Ok(()) => send(&Event::Finished { metrics: Metrics::new() }, events).map(|()| ExitCode::SUCCESS),
        Err(error) => send(&Event::Failed(failure(&error)), events).map(|()| ExitCode::FAILURE),
    }
}

fn failure(error: &anyhow::Error) -> Failure {
    // candle has no variant for these, only the driver's words.
    const OUT_OF_MEMORY: [&str; 2] = ["CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED"];
    let message = format!("{error:#}");
    let kind = if error.is::<SetupError>() || error.chain().any(|cause| cause.is::<SetupError>()) {
        FailureKind::Setup
    } else if OUT_OF_MEMORY.iter().any(|code| message.contains(code)) {
        FailureKind::OutOfMemory
    } else {
        FailureKind::Crash
    };
    Failure::new(kind, message)
}

/// Writes the line in one piece, and unbuffered.
fn send(event: &Event, events: &mut impl Write) -> io::Result<()> {
    let mut line = serde_json::to_vec(event)?;
    line.push(b'\n');
    events.write_all(&line)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use anyhow::{anyhow, bail};

    use super::*;
    use crate::Trainable;
    use crate::mlp::Mlp;
    use crate::testing::{example, fixed_params, study};

    /// Reports one step, then fails as its parameter `fault` says.
    struct Faulty {
        fault: String,
        has_stepped: bool,
    }

    impl Trainable for Faulty {
        fn setup(context: &Context) -> anyhow::Result<Self> {
            Ok(Self { fault: context.text("fault", "")?.to_owned(), has_stepped: false })
        }

        fn step(&mut self) -> anyhow::Result<Metrics> {
            match self.fault.as_str() {
                _ if !std::mem::replace(&mut self.has_stepped, true) => Ok([("loss", 1.0)].into()),
                "wrapped" => Err(anyhow!(SetupError::new("no such file")).context("loading")),
                "memory" => bail!(r#"DriverError(CUDA_ERROR_OUT_OF_MEMORY, "out of memory")"#),
                _ => bail!("broken"),
            }
        }
    }

    /// An MLP that prints.
    struct Chatty(Mlp);

    impl Trainable for Chatty {
        fn setup(context: &Context) -> anyhow::Result<Self> {
            Mlp::setup(context).map(Self)
        }

        fn step(&mut self) -> anyhow::Result<Metrics> {
            print!("chatter");
            io::stdout().flush()?;
            self.0.step()
        }
    }

    fn job(study: StudySpec) -> Job {
        Job { params: fixed_params(&study), study, seed: 7, gpu: false }
    }

    fn parse(lines: &str) -> Vec<Event> {
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn events(job: Job) -> Vec<Event> {
        let mut lines = Vec::new();
        conclude(train(&Models::built_in().with::<Faulty>("faulty"), job, &mut lines), &mut lines).unwrap();
        parse(str::from_utf8(&lines).unwrap())
    }

    #[test]
    fn an_error_is_reported_by_its_kind_after_the_steps_before_it() {
        for (fault, kind, words) in [
            ("other", FailureKind::Crash, "broken"),
            ("wrapped", FailureKind::Setup, "loading: no such file"),
            ("memory", FailureKind::OutOfMemory, "out of memory"),
        ] {
            let events = events(job(study("loss", &format!("{{fault: {fault}}}"), "model: faulty")));
            let [Event::Step { step: 1, .. }, Event::Failed(failure)] = &events[..] else { panic!("{events:?}") };
            assert_eq!(failure.kind, kind);
            assert!(failure.message.contains(words), "{failure:?}");
        }
    }

    #[test]
    fn a_study_that_cannot_be_trained_is_a_setup_failure_before_any_step() {
        let penguins = example("penguins", "species");
        let mut cases = vec![
            (job(study("loss", "{}", "model: mpl")), "`faulty`, `mlp`"),
            (job(study("loss", "{unit: 3}", &penguins)), "did you mean `units`"),
            (job(study("loss", "{}", "model: mlp, data: {path: absent.csv, target: y}")), "absent.csv"),
            (job(study("val_rmse", "{}", &penguins)), "`val_accuracy`"),
        ];
        if !HAS_CUDA {
            cases.push((Job { gpu: true, ..job(study("loss", "{}", &penguins)) }, "--features cuda"));
        }
        for (job, words) in cases {
            let events = events(job);
            let [Event::Failed(failure)] = &events[..] else { panic!("{events:?}") };
            assert_eq!(failure.kind, FailureKind::Setup);
            assert!(failure.message.contains(words), "{failure:?}");
        }
    }

    #[test]
    fn another_process_sends_the_same_bits_whatever_the_model_prints() {
        const JOB_FILE: &str = "TUNER_TEST_JOB_FILE";
        if let Some(file) = std::env::var_os(JOB_FILE) {
            println!("\nevents:");
            run(&Models::built_in().with::<Chatty>("mlp"), file.as_ref());
            return;
        }
        let job = job(study("val_loss", "{dropout: 0.2}", &example("penguins", "species")));
        let file = tempfile::NamedTempFile::new().unwrap();
        serde_json::to_writer(&file, &job).unwrap();
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["another_process_sends_the_same_bits", "--nocapture"])
            .env(JOB_FILE, file.path())
            .output()
            .unwrap();

        let sent = parse(str::from_utf8(&output.stdout).unwrap().split_once("events:\n").unwrap().1);
        assert!(matches!(
            sent[..],
            [Event::Step { step: 1, .. }, _, Event::Step { step: 3, .. }, Event::Finished { .. }]
        ));
        assert_eq!(sent, events(job));
        assert!(str::from_utf8(&output.stderr).unwrap().contains("chatter"));
    }
}
