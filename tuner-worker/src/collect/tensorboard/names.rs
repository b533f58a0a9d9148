//! The metric name of each curve. A curve is one tag in one run folder, and no two curves share a name.

use std::collections::{HashMap, HashSet};

use super::event::Scalar;
use crate::collect::collector::Findings;

const MOST_CURVES: usize = 4096;
const LONGEST_TAG: usize = 1024;

pub struct Names {
    objective: String,
    /// By run folder and tag.
    curves: HashMap<(String, String), Vec<String>>,
    taken: HashSet<String>,
}

impl Names {
    pub fn new(objective: &str) -> Self {
        Self { objective: objective.to_owned(), curves: HashMap::new(), taken: HashSet::new() }
    }

    /// The names to report a scalar under, which are chosen at its curve's first value.
    pub fn of(&mut self, run: &str, scalar: &Scalar, findings: &mut Findings) -> &[String] {
        let (tag, curve) = (&scalar.tag, (run.to_owned(), scalar.tag.clone()));
        if !self.curves.contains_key(&curve) {
            let is_objective = || usual_name(run, tag) == self.objective || spells(run, tag, &self.objective);
            // The objective has a higher limit, so that other tags cannot crowd it out.
            let most = if is_objective() { 2 * MOST_CURVES } else { MOST_CURVES };
            if self.curves.len() >= most || tag.len() > LONGEST_TAG {
                findings.warn(format_args!("TensorBoard's tags are too many or too long, so this is dropped: {tag}"));
                return &[];
            }
            // Keras repeats its validation curves by iteration, which would pass for further steps.
            let is_repeat = tag.starts_with("evaluation_") && tag.ends_with("_vs_iterations") && !is_objective();
            let names = if scalar.is_foreign || is_repeat { Vec::new() } else { self.choose(run, tag, findings) };
            self.curves.insert(curve.clone(), names);
        }
        &self.curves[&curve]
    }

    fn choose(&mut self, run: &str, tag: &str, findings: &mut Findings) -> Vec<String> {
        let (usual, full) = (usual_name(run, tag), full_name(run, tag));
        let wants_objective = usual == self.objective || spells(run, tag, &self.objective);
        let mut names = Vec::from_iter([usual, full.clone()].into_iter().find(|name| self.taken.insert(name.clone())));
        if wants_objective && !names.contains(&self.objective) {
            let objective = &self.objective;
            if self.taken.insert(objective.clone()) {
                names.push(objective.clone());
            } else {
                findings.warn(format_args!(
                    "several TensorBoard curves answer to `{objective}`, and the first one read is scored; \
                     name the objective with its folder, as in `{full}`"
                ));
            }
        }
        names
    }
}

/// What Keras itself calls the metric, or else the tag.
fn usual_name(run: &str, tag: &str) -> String {
    match (last_folder(run), tag.strip_prefix("epoch_")) {
        (_, Some(name)) if name.starts_with("val_") => name.to_owned(),
        // In graph mode, Keras writes its training curves at the top.
        ("train" | "", Some(name)) => name.to_owned(),
        ("validation", Some(name)) => format!("val_{name}"),
        _ => tag.to_owned(),
    }
}

fn full_name(run: &str, tag: &str) -> String {
    format!("{}/{tag}", if run.is_empty() { "." } else { run })
}

/// Whether `objective` is the whole tag, alone or after the last folders of its run.
fn spells(run: &str, tag: &str, objective: &str) -> bool {
    let is_whole_tag = match (last_folder(run), tag.strip_prefix("epoch_")) {
        // Keras uses the same tag in `train`, which is the curve that it meant when there was one folder.
        ("validation", Some(name)) if !name.starts_with("val_") => objective.strip_prefix("epoch_val_") == Some(name),
        _ => objective == tag,
    };
    // Outer folders may be left out, as they are often named after the time.
    let with_folders =
        objective.len() > tag.len() && format!("/{}", full_name(run, tag)).ends_with(&format!("/{objective}"));
    is_whole_tag || with_folders
}

fn last_folder(run: &str) -> &str {
    run.rsplit('/').next().unwrap_or(run)
}
