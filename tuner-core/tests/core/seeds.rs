//! Stored studies go on with these very numbers, so no release may change them.

use std::sync::Arc;
use std::time::Duration;

use tuner_core::Params;
use tuner_core::lifecycle::{Study, StudySummary};

use crate::support::{search, shown, spec};

fn execution_seeds(seed: u64) -> Vec<u32> {
    let spec = spec(&format!("seed: {seed}\nexecutions_per_trial: 2"));
    let mut study = Study::new(Arc::new(spec), StudySummary::default(), Vec::new(), Duration::MAX);
    (0..2).for_each(|_| study.add_trial(Some(Params::new())));
    (1..=2).flat_map(|trial| &study.open_trial(trial).unwrap().executions).map(|execution| execution.seed).collect()
}

fn draws(seed: u64) -> Vec<String> {
    let space = "space:
  x: {type: float, min: 0, max: 1}
  n: {type: int, min: 1, max: 1000, log: true}
  c: {type: choice, values: [a, b, c]}";
    search(&spec(&format!("seed: {seed}\nsampler: random\n{space}"))).take(2).map(shown).collect()
}

#[test]
fn the_seeds_of_executions_never_change() {
    assert_eq!(execution_seeds(0), [65627647, 2095065805, 295540136, 1735096329]);
    assert_eq!(execution_seeds(42), [536619962, 336768352, 1601467007, 1006368868]);
}

#[test]
fn random_draws_never_change() {
    assert_eq!(draws(0), ["x=0.6704768947665962 n=228 c=b", "x=0.15927150071053553 n=55 c=b"]);
    assert_eq!(draws(42), ["x=0.8380356155232985 n=23 c=c", "x=0.4056522694526612 n=1 c=a"]);
}
