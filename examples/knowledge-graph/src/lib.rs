//! A model of your own, tuned through the public API: ComplEx embeddings of a knowledge graph.

mod complex;
mod embeddings;
mod graph;
mod ranking;
mod settings;

use tuner_train::StudySpec;
use tuner_worker::{Hooks, Trial, Worker};

/// A worker that trains `train.model: complex`, besides the built-in models.
pub fn worker() -> Worker {
    Worker::new().model::<complex::ComplEx>("complex").hooks(TestReport)
}

/// Prints the test figures of the trial that validation chose.
struct TestReport;

impl Hooks for TestReport {
    fn search_end(&self, _study: &StudySpec, best: Option<&Trial>) {
        let Some(best) = best else { return };
        for execution in &best.executions {
            let tested = execution.metrics.iter().filter(|(name, _)| name.starts_with("test_"));
            let figures: Vec<_> = tested.map(|(name, value)| format!("{name} {value:.4}")).collect();
            if !figures.is_empty() {
                eprintln!("Best trial {}, execution {}: {}.", best.number, execution.number, figures.join(", "));
            }
        }
    }
}
