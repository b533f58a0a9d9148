//! Studies, data files and attempts for tests.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use candle_core::Device;
use flate2::write::GzEncoder;
use tempfile::TempDir;
use tuner_core::spec::{SpecError, StudySpec};
use tuner_core::{Metrics, Params};

use crate::child::{self, Event, Job};
use crate::context::data_of;
use crate::data::{Dataset, InputKind};
use crate::training::Worker;
use crate::{Context, Generator, Models};

/// A study of three steps, from the YAML of its space and of the other keys of `train`.
pub fn study(metric: &str, space: &str, train: &str) -> StudySpec {
    let objective = format!("{{metric: {metric}, goal: minimize}}");
    StudySpec::parse(&format!("name: test\nobjective: {objective}\nspace: {space}\ntrain: {{max_steps: 3, {train}}}"))
        .unwrap()
}

/// The keys of `train` for an MLP on an example's data.
pub fn example(name: &str, target: &str) -> String {
    let path = format!("{}/../examples/{name}/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    format!("model: mlp, data: {{path: {path:?}, target: {target}}}")
}

/// The only point of a space of fixed values.
pub fn fixed_params(study: &StudySpec) -> Params {
    study.space.iter().map(|(name, parameter)| (name.to_owned(), parameter.domain.extremes().remove(0))).collect()
}

pub fn context(study: &StudySpec, seed: u32) -> Context {
    let train = study.train.clone().unwrap();
    Context { study: study.clone(), train, params: fixed_params(study), seed, device: Device::Cpu }
}

/// Reads `content` as a data file, with `keys` as the rest of `train.data`.
pub fn dataset(content: impl AsRef<[u8]>, keys: &str) -> Result<Dataset, SpecError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let study = study("loss", "{}", &format!("model: mlp, data: {{path: {:?}, {keys}}}", file.path()));
    Dataset::load(data_of(&study)?, InputKind::Numbers, study.seed)
}

pub fn idx(kind: u8, dims: &[u32], values: &[u8]) -> Vec<u8> {
    let sizes: Vec<u8> = dims.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, kind, dims.len() as u8], &sizes[..], values].concat()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// IDX files of noisy 7×6 images, each with a stripe: across for the label 3, and down for 8.
pub struct Stripes(pub TempDir);

impl Stripes {
    pub fn new() -> Self {
        let (folder, mut generator) = (tempfile::tempdir().unwrap(), Generator::new(1));
        for (name, count) in [("train", 200), ("test", 60)] {
            let labels: Vec<u8> = [3, 8].into_iter().cycle().take(count).collect();
            let mut pixels = Vec::new();
            for &label in &labels {
                let stripe = generator.bits() % 6;
                let is_lit = |pixel: u64| stripe == if label == 3 { pixel / 6 } else { pixel % 6 };
                pixels.extend((0..42).map(|pixel| (generator.bits() % 100) as u8 + 150 * u8::from(is_lit(pixel))));
            }
            let images = idx(0x08, &[count as u32, 7, 6], &pixels);
            let images = if name == "train" { gzip(images) } else { images };
            fs::write(folder.path().join(format!("{name}-images")), images).unwrap();
            fs::write(folder.path().join(format!("{name}-labels")), idx(0x08, &[count as u32], &labels)).unwrap();
        }
        Self(folder)
    }

    /// The keys of `train` for a CNN on these files, with `keys` as the rest of `train.data`.
    pub fn train(&self, keys: &str) -> String {
        let [a, b, c, d] =
            ["train-images", "train-labels", "test-images", "test-labels"].map(|name| self.0.path().join(name));
        format!("model: cnn, data: {{path: {a:?}, labels: {b:?}, test: {c:?}, test_labels: {d:?}, {keys}}}")
    }
}

/// A first attempt on the CPU, which has no folder yet.
pub fn job(study: StudySpec) -> Job {
    let params = fixed_params(&study);
    Job { study, params, seed: 7, gpu: false, folder: PathBuf::new(), resume: None, pause_at: None }
}

/// A job that was trained in this process. Like a worker, it moves each checkpoint away at once.
pub struct Attempt {
    pub events: Vec<Event>,
    folder: TempDir,
    stop_at: u64,
}

impl Attempt {
    pub fn run(models: &Models, job: Job) -> Self {
        Self::stopped_at(u64::MAX, models, job)
    }

    pub fn stopped_at(stop_at: u64, models: &Models, job: Job) -> Self {
        let mut attempt = Self { events: Vec::new(), folder: tempfile::tempdir().unwrap(), stop_at };
        let ending = child::attempt(models, &Job { folder: attempt.folder.path().into(), ..job }, &mut attempt);
        attempt.events.push(ending);
        attempt
    }

    pub fn steps(&self) -> Vec<Metrics> {
        let metrics =
            |event: &Event| if let Event::Step { metrics, .. } = event { Some(metrics.clone()) } else { None };
        self.events.iter().filter_map(metrics).collect()
    }

    pub fn checkpoints(&self) -> impl Iterator<Item = PathBuf> {
        let moved = |event: &Event| if let Event::Checkpoint { path, .. } = event { Some(moved(path)) } else { None };
        self.events.iter().filter_map(moved)
    }

    /// The final metrics, the exported folder and its step.
    pub fn finished(&self) -> (&Metrics, &Path, u64) {
        let Some(Event::Finished { metrics, model, step }) = self.events.last() else { panic!("{:?}", self.events) };
        (metrics, model, *step)
    }

    /// All that [`finished`](Self::finished) tells, with the files' content in place of their folder.
    pub fn result(&self) -> (Metrics, BTreeMap<PathBuf, Vec<u8>>, u64) {
        let (metrics, model, step) = self.finished();
        let files = fs::read_dir(model).unwrap().map(Result::unwrap);
        (metrics.clone(), files.map(|file| (file.file_name().into(), fs::read(file.path()).unwrap())).collect(), step)
    }
}

fn moved(checkpoint: &Path) -> PathBuf {
    checkpoint.with_extension("moved")
}

impl Worker for Attempt {
    fn send(&mut self, event: &Event) -> anyhow::Result<()> {
        if let Event::Checkpoint { path, .. } = event {
            fs::rename(path, moved(path))?;
        }
        self.events.push(event.clone());
        Ok(())
    }

    fn defer_stop(&mut self) -> anyhow::Result<()> {
        Ok(())
    }

    fn wants_stop(&self) -> bool {
        matches!(self.events.last(), Some(Event::Step { step, .. }) if *step >= self.stop_at)
    }
}
