//! The child that trains a model. It reads a [`Job`] from a file and writes [`Event`]s to its stdout, one JSON line each.
//!
//! SIGTERM and SIGINT make it finish its step and checkpoint it. Before the first step there is
//! nothing to save, so they end it at once, without an event.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context as _;
use candle_core::Device;
use signal_hook::consts::{SIGINT, SIGTERM};
use tuner_core::{Failure, FailureKind};

pub use crate::protocol::{Event, Job};
use crate::training::Worker;
use crate::{Context, Models, SetupError, gpu};

/// Waking other threads costs more than they save on a smaller matrix product.
const FEWEST_SHARED_MULTIPLICATIONS: usize = 1 << 24;

/// Trains the job in `job_file`. It takes over the process's stdout for good.
pub fn run(models: &Models, job_file: &Path) -> ExitCode {
    let report = || {
        let mut parent = Parent { events: take_stdout()?, wants_stop: Arc::default() };
        keep_freed_memory();
        gemm::set_threading_threshold(FEWEST_SHARED_MULTIPLICATIONS);
        let ending = read_job(job_file).map_or_else(failed, |job| attempt(models, &job, &mut parent));
        parent.send(&ending)?;
        anyhow::Ok(if matches!(ending, Event::Failed(_) | Event::Unfit(_)) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
    };
    report().unwrap_or_else(|error| {
        eprintln!("cannot report to the worker: {error:#}");
        ExitCode::FAILURE
    })
}

/// The worker at the other end of the pipe.
struct Parent {
    events: File,
    wants_stop: Arc<AtomicBool>,
}

impl Worker for Parent {
    /// Writes the line in one piece, and unbuffered.
    fn send(&mut self, event: &Event) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(event)?;
        line.push(b'\n');
        Ok(self.events.write_all(&line)?)
    }

    fn defer_stop(&mut self) -> anyhow::Result<()> {
        for signal in [SIGTERM, SIGINT] {
            signal_hook::flag::register(signal, Arc::clone(&self.wants_stop))?;
        }
        Ok(())
    }

    fn wants_stop(&self) -> bool {
        self.wants_stop.load(Ordering::Relaxed)
    }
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

/// Trains `job`, and returns its ending.
pub(crate) fn attempt(models: &Models, job: &Job, worker: &mut dyn Worker) -> Event {
    train(models, job, worker).unwrap_or_else(failed)
}

fn train(models: &Models, job: &Job, worker: &mut dyn Worker) -> anyhow::Result<Event> {
    let Job { study, params, seed, .. } = job.clone();
    let train = study.train.clone().ok_or_else(|| SetupError::new("the study has no `train` section"))?;
    let model = models.get(study.model().unwrap_or_default()).map_err(SetupError::new)?;
    (model.check)(&study).map_err(SetupError::new)?;
    let device = if job.gpu { gpu::open(seed)? } else { Device::Cpu };
    (model.train)(&Context { study, train, params, seed, device }, job, worker)
}

fn failed(error: anyhow::Error) -> Event {
    let message = format!("{error:#}");
    if let Some(problem) = gpu::unfit(&message) {
        return Event::Unfit(problem);
    }
    let kind = if gpu::is_out_of_memory(&message) {
        FailureKind::OutOfMemory
    } else if error.is::<SetupError>() || error.chain().any(|cause| cause.is::<SetupError>()) {
        FailureKind::Setup
    } else {
        FailureKind::Crash
    };
    Event::Failed(Failure::new(kind, message))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use anyhow::{anyhow, bail};
    use tuner_core::Metrics;

    use super::*;
    use crate::built_in::Numeric;
    use crate::testing::{Attempt, example, job, study};
    use crate::{HAS_CUDA, Trainable};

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
                "driver" => bail!("DriverError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, ...)"),
                _ => bail!("broken"),
            }
        }

        fn save(&self, _: &Path) -> anyhow::Result<()> {
            Ok(())
        }

        fn load(&mut self, _: &Path) -> anyhow::Result<()> {
            Ok(())
        }
    }

    /// An MLP that prints, and whose process is asked to stop during its second step.
    struct Chatty {
        mlp: Numeric,
        steps: u32,
    }

    impl Trainable for Chatty {
        fn setup(context: &Context) -> anyhow::Result<Self> {
            Ok(Self { mlp: Numeric::setup(context)?, steps: 0 })
        }

        fn step(&mut self) -> anyhow::Result<Metrics> {
            print!("chatter");
            io::stdout().flush()?;
            self.steps += 1;
            if self.steps == 2 {
                signal_hook::low_level::raise(SIGTERM)?;
            }
            self.mlp.step()
        }

        fn save(&self, folder: &Path) -> anyhow::Result<()> {
            self.mlp.save(folder)
        }

        fn load(&mut self, folder: &Path) -> anyhow::Result<()> {
            self.mlp.load(folder)
        }
    }

    fn events(job: Job) -> Vec<Event> {
        Attempt::run(&Models::built_in().with::<Faulty>("faulty"), job).events
    }

    #[test]
    fn an_error_is_reported_by_its_kind_after_the_steps_before_it() {
        for (fault, kind, words) in [
            ("other", FailureKind::Crash, "broken"),
            ("wrapped", FailureKind::Setup, "loading: no such file"),
            ("memory", FailureKind::OutOfMemory, "out of memory"),
        ] {
            let events =
                events(job(study("loss", &format!("{{fault: {fault}}}"), "model: faulty, checkpoint_every: 9")));
            let [Event::Step { step: 1, .. }, Event::Failed(failure)] = &events[..] else { panic!("{events:?}") };
            assert_eq!(failure.kind, kind);
            assert!(failure.message.contains(words), "{failure:?}");
        }
    }

    #[test]
    fn a_driver_that_is_too_old_is_no_failure_of_the_trial() {
        let events = events(job(study("loss", "{fault: driver}", "model: faulty")));
        assert!(matches!(events.last(), Some(Event::Unfit(problem)) if problem.contains("upgrade the driver")));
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
    fn a_signalled_process_leaves_a_checkpoint_that_another_goes_on_from_whatever_the_model_prints() {
        const JOB_FILE: &str = "TUNER_TEST_JOB_FILE";
        if let Some(file) = std::env::var_os(JOB_FILE) {
            println!("\nevents:");
            run(&Models::built_in().with::<Chatty>("mlp"), file.as_ref());
            return;
        }
        let train = format!("checkpoint_every: 9, {}", example("penguins", "species"));
        let folder = tempfile::tempdir().unwrap();
        let job = Job { folder: folder.path().into(), ..job(study("val_loss", "{dropout: 0.2}", &train)) };
        let file = folder.path().join("job.json");
        fs::write(&file, serde_json::to_vec(&job).unwrap()).unwrap();
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["a_signalled_process_leaves_a_checkpoint", "--nocapture"])
            .env(JOB_FILE, file)
            .output()
            .unwrap();
        assert!(str::from_utf8(&output.stderr).unwrap().contains("chatter"));

        let lines = str::from_utf8(&output.stdout).unwrap().split_once("events:\n").unwrap().1.lines();
        let sent: Vec<Event> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        let [first, second, Event::Checkpoint { step: 2, path }, Event::Interrupted] = &sent[..] else {
            panic!("{sent:?}")
        };
        let resumed = events(Job { resume: Some(path.clone()), ..job.clone() });
        assert_eq!(events(job)[..3], [first, second, &resumed[0]].map(Event::clone));
    }
}
