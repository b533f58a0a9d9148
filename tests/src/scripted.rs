//! A model that keeps its own record of what it ran, and misbehaves on request.
//!
//! While the test's folder has a file `hold-A-S`, the A-th attempt of the test waits before step S.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::json;
use tuner_train::{Context, Metrics, SetupError, Trainable};

use crate::journal;

/// Stands for memory that a trainer never frees.
static HAS_LEAKED: AtomicBool = AtomicBool::new(false);

pub struct Scripted {
    folder: PathBuf,
    seed: u32,
    x: f64,
    pause: Duration,
    /// The loss falls until this step, and then rises.
    best_step: u32,
    /// A process crashes after this many steps.
    crash_every: u32,
    /// Bytes that make a checkpoint large.
    ballast: u64,
    attempt: usize,
    step: u32,
    steps_here: u32,
}

impl Scripted {
    fn record(&self, event: &str, pid: u32) -> Result<()> {
        let gpus = std::env::var("CUDA_VISIBLE_DEVICES").ok();
        let (seed, step, attempt) = (self.seed, self.step, std::env::var("TUNER_ATTEMPT")?.parse::<u32>()?);
        journal::append(
            &json!({"event": event, "seed": seed, "attempt": attempt, "step": step, "pid": pid, "gpus": gpus}),
        )
    }
}

impl Trainable for Scripted {
    fn setup(context: &Context) -> Result<Self> {
        let folder = journal::folder()?;
        let attempt = fs::read_to_string(folder.join("journal")).unwrap_or_default().matches("\"start\"").count() + 1;
        let model = Self {
            folder,
            seed: context.seed(),
            x: context.float("x", 0.0)?,
            pause: Duration::from_millis(context.int("pause_ms", 0)?),
            best_step: context.int("best_step", u32::MAX)?,
            crash_every: context.int("crash_every", u32::MAX)?,
            ballast: context.int::<u64>("ballast_mib", 0)? << 20,
            attempt,
            step: 0,
            steps_here: 0,
        };
        model.record("start", process::id())?;

        if HAS_LEAKED.swap(true, Ordering::Relaxed) {
            anyhow::bail!("CUDA_ERROR_OUT_OF_MEMORY");
        }
        match std::env::var("TEST_FAULT").as_deref() {
            Ok("setup") => return Err(SetupError::new("the data is not on this node").into()),
            Ok("crash") => anyhow::bail!("this device is broken"),
            Ok("driver") => anyhow::bail!("DriverError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION)"),
            _ => {}
        }
        if model.x >= context.float("crash_from", f64::INFINITY)? {
            eprintln!("x is too large");
            process::abort();
        }
        if context.flag("daemon", false)? {
            model.record("daemon", Command::new("setsid").args(["sleep", "600"]).spawn()?.id())?;
        }
        Ok(model)
    }

    fn step(&mut self) -> Result<Metrics> {
        anyhow::ensure!(self.steps_here < self.crash_every, "a regular crash");
        (self.step, self.steps_here) = (self.step + 1, self.steps_here + 1);
        let hold = self.folder.join(format!("hold-{}-{}", self.attempt, self.step));
        if hold.exists() {
            self.record("held", process::id())?;
        }
        while hold.exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(self.pause);
        self.record("step", process::id())?;
        let curve = 1.0 / f64::from(self.step) + f64::from(self.step.saturating_sub(self.best_step));
        Ok([("loss", self.x + f64::from(self.seed % 1000) / 1e4 + curve)].into())
    }

    fn save(&self, folder: &Path) -> Result<()> {
        let mut ballast = BufWriter::with_capacity(1 << 20, File::create(folder.join("ballast"))?);
        io::copy(&mut io::repeat(1).take(self.ballast), &mut ballast)?;
        ballast.flush()?;
        Ok(fs::write(folder.join("state"), format!("{} {}", self.seed, self.step))?)
    }

    fn load(&mut self, folder: &Path) -> Result<()> {
        let state = fs::read_to_string(folder.join("state"))?;
        self.step = state.strip_prefix(&format!("{} ", self.seed)).context("another execution's state")?.parse()?;
        anyhow::ensure!(fs::metadata(folder.join("ballast"))?.len() == self.ballast, "the ballast is short");
        Ok(())
    }

    fn finish(&mut self) -> Result<Metrics> {
        Ok([("weights_of", f64::from(self.step))].into())
    }
}
