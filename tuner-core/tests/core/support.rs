//! Studies in a line or two.

use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::Search;
use tuner_core::spec::StudySpec;

/// A study file whose own keys, `rest`, begin on line 3.
pub fn file(rest: &str) -> String {
    format!("name: demo\nobjective: {{metric: loss, goal: minimize}}\n{rest}\n")
}

pub fn spec(rest: &str) -> StudySpec {
    StudySpec::parse(&file(rest)).unwrap_or_else(|error| panic!("{error}\n{rest}"))
}

/// The points of a new search, until it has none left.
pub fn search(spec: &StudySpec) -> impl Iterator<Item = Params> + use<> {
    let mut search = Search::new(Arc::new(spec.clone()));
    std::iter::from_fn(move || search.suggest())
}

/// A point as `a=1 b=x`.
pub fn shown(point: Params) -> String {
    point.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in: {text}");
    }
}
