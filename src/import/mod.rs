//! `tuner import`: the study file that is equivalent to another tuner's config.

mod ai_platform;
mod config;
mod container;
mod documents;
mod draft;
mod google;
mod katib;
mod libkge;
#[cfg(test)]
mod tests;
mod vertex;
mod wandb;

use std::path::Path;

use anyhow::Result;
use tuner_core::spec::{Document, SpecError, StudySpec};

use self::config::{Config, Node};
use self::draft::Draft;
use crate::output::{note, print};
use crate::study_file::read_text;
use crate::{BadInput, yaml};

#[derive(Debug)]
struct Imported {
    study_file: String,
    /// What was not carried over, or needs filling in. The file repeats these as comments.
    notes: Vec<String>,
}

pub fn run(path: &Path) -> Result<()> {
    let text = read_text(path).map_err(|error| BadInput(format!("cannot read {}: {error}", path.display())))?;
    let imported = import(&text, path).map_err(|error| BadInput(format!("{}: {error}", path.display())))?;
    print(imported.study_file.trim_end())?;
    imported.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    Ok(())
}

/// The study is called after the file at `path`, unless the config names its job.
fn import(text: &str, path: &Path) -> Result<Imported, SpecError> {
    let (document, others) = documents::read(text, katib::is_experiment)?;
    let config = Config::new(&document);
    let root = config.root();
    let draft = read(&root, &others, path).map_err(|error| document.locate(error))?;
    if !others.is_empty() {
        root.remark("the file's other YAML documents are not carried over");
    }
    let study = draft.into_study(&path.file_stem().unwrap_or_default().to_string_lossy());
    let notes = config.notes();
    let study_file = yaml::write(&study, &notes);
    // A line would point into a file that nobody has seen.
    StudySpec::parse(&study_file)
        .map_err(|error| root.error(format!("this makes no study: {}", error.on_line(None))))?;
    Ok(Imported { study_file, notes })
}

fn read(root: &Node<'_>, others: &[Document], path: &Path) -> Result<Draft, SpecError> {
    let has = |key| root.get(key).is_some();
    if katib::is_experiment(root.peek()) {
        katib::read(root, others)
    } else if has("studySpec") {
        vertex::read(root)
    } else if has("method") && has("parameters") {
        wandb::read(root)
    } else if has("trainingInput") || has("hyperparameters") {
        ai_platform::read(root)
    } else if libkge::is_search(root) {
        libkge::read(root, path)
    } else {
        Err(root.error(
            "expected `trainingInput` (AI Platform), `studySpec` (Vertex AI), `method` with `parameters` (W&B), \
             `kind: Experiment` (Katib), `ax_search`, `grid_search` or `manual_search` (LibKGE), an SQLite database (Optuna), \
             or a project's folder (KerasTuner)",
        ))
    }
}
