//! The record that trainers and hooks keep of what they ran, in the folder that `TEST_FOLDER` names.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use tuner_train::StudySpec;
use tuner_worker::{Execution, Hooks, Trial, Work};

pub fn folder() -> Result<PathBuf> {
    Ok(std::env::var("TEST_FOLDER")?.into())
}

pub fn append(entry: &serde_json::Value) -> Result<()> {
    let mut journal = File::options().create(true).append(true).open(folder()?.join("journal"))?;
    Ok(journal.write_all(format!("{entry}\n").as_bytes())?)
}

pub struct Recorder;

fn record(name: &str, score: Option<f64>) {
    let entry = json!({"event": "hook", "name": name, "score": score, "pid": std::process::id()});
    append(&entry).expect("the journal is writable");
}

impl Hooks for Recorder {
    fn search_begin(&self, _: &StudySpec) {
        record("search_begin", None);
    }

    fn trial_begin(&self, _: &Work) {
        record("trial_begin", None);
        panic!("a user's hook may do this");
    }

    fn execution_begin(&self, _: &Work) {
        record("execution_begin", None);
    }

    fn execution_end(&self, _: &Work, execution: Option<&Execution>) {
        record("execution_end", execution.and_then(|execution| execution.score));
    }

    fn trial_end(&self, _: &Work, trial: Option<&Trial>) {
        record("trial_end", trial.and_then(|trial| trial.score));
    }

    fn search_end(&self, _: &StudySpec, best: Option<&Trial>) {
        record("search_end", best.and_then(|best| best.score));
    }
}
