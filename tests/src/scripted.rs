//! A model that keeps its own record of what it ran, and misbehaves on request.
//!
//! It appends to `journal` in the folder that `TEST_FOLDER` names. While that folder has a file
//! `hold-A-S`, the A-th attempt of the test waits before step S.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tuner_core::Metrics;
use tuner_train::{Context, SetupError, Trainable};

/// Stands for memory that a trainer never frees.
static HAS_LEAKED: AtomicBool = AtomicBool::new(false);

pub struct Scripted {
    folder: PathBuf,
    seed: u32,
    x: f64,
    pause: Duration,
    attempt: usize,
    step: u32,
}

impl Scripted {
    fn record(&self, event: &str, pid: u32) -> Result<()> {
        let gpus = std::env::var("CUDA_VISIBLE_DEVICES").ok();
        let entry = json!({"event": event, "seed": self.seed, "step": self.step, "pid": pid, "gpus": gpus});
        let mut journal = File::options().create(true).append(true).open(self.folder.join("journal"))?;
        Ok(journal.write_all(format!("{entry}\n").as_bytes())?)
    }
}

impl Trainable for Scripted {
    fn setup(context: &Context) -> Result<Self> {
        let folder = PathBuf::from(std::env::var("TEST_FOLDER")?);
        let attempt = fs::read_to_string(folder.join("journal")).unwrap_or_default().matches("\"start\"").count() + 1;
        let pause = Duration::from_millis(context.int("pause_ms", 0)?);
        let model = Self { folder, seed: context.seed(), x: context.float("x", 0.0)?, pause, attempt, step: 0 };
        model.record("start", process::id())?;

        if HAS_LEAKED.swap(true, Ordering::Relaxed) {
            anyhow::bail!("CUDA_ERROR_OUT_OF_MEMORY");
        }
        match std::env::var("TEST_FAULT").as_deref() {
            Ok("setup") => return Err(SetupError::new("the data is not on this node").into()),
            Ok("crash") => anyhow::bail!("this device is broken"),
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
        self.step += 1;
        let hold = self.folder.join(format!("hold-{}-{}", self.attempt, self.step));
        if hold.exists() {
            self.record("held", process::id())?;
        }
        while hold.exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(self.pause);
        self.record("step", process::id())?;
        Ok([("loss", self.x + f64::from(self.seed % 1000) / 1e4 + 1.0 / f64::from(self.step))].into())
    }
}
