//! Reading output as a worker does, and scoring it as the oracle does.

use std::collections::BTreeMap;
use std::time::Instant;

use tuner_core::score::Verdict;
use tuner_core::spec::StudySpec;
use tuner_core::{Metrics, Progress};

use crate::collect::{Collector, Findings, Patterns, Place, TextReader, Wanted};
use crate::reading::Reader;

/// A study that minimizes `objective`, unless `goal` says otherwise. `train` has further keys of that section.
pub fn study(objective: &str, goal: &str, train: &str) -> StudySpec {
    let text = format!("{{name: s, objective: {{metric: {objective:?}, {goal}}}, train: {{command: [x], {train}}}}}");
    StudySpec::parse(&text).unwrap()
}

pub fn minimizing(objective: &str) -> StudySpec {
    study(objective, "goal: min", "")
}

pub struct Attempt<'a> {
    study: &'a StudySpec,
    pub reader: Reader<'a>,
    streams: [TextReader; 2],
    findings: Findings,
    pub now: Instant,
    curves: BTreeMap<String, BTreeMap<u64, f64>>,
}

#[derive(Debug)]
pub struct Stored {
    pub score: Option<f64>,
    pub curve: Vec<(u64, f64)>,
    pub curves: BTreeMap<String, BTreeMap<u64, f64>>,
    pub finals: Metrics,
    pub warnings: Vec<String>,
    pub unclear: Option<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(study: &'a StudySpec) -> Self {
        let patterns = study.command().unwrap().metrics.clone().unwrap_or_default().patterns;
        let stream = |place| TextReader::new(place, Wanted::of(study), Patterns::compile(&patterns).unwrap());
        let (reader, streams) =
            (Reader::new(study, Progress::default(), None), [Place::Stdout, Place::Stderr].map(stream));
        Self { study, reader, streams, findings: Findings::default(), now: Instant::now(), curves: BTreeMap::new() }
    }

    pub fn print(&mut self, place: Place, text: impl AsRef<[u8]>) -> &mut Self {
        self.read(place, text.as_ref(), false)
    }

    fn read(&mut self, place: Place, bytes: &[u8], is_last: bool) -> &mut Self {
        let (stream, mut records) = (&mut self.streams[usize::from(place == Place::Stderr)], Vec::new());
        stream.read(bytes, is_last, &mut self.findings.sightings, |record| records.push(record));
        self.reader.take(place, records, &mut self.findings, self.now);
        self
    }

    pub fn collect(&mut self, place: Place, collector: &mut dyn Collector, has_exited: bool) -> &mut Self {
        while collector.collect(&mut self.findings, has_exited) {}
        self.reader.take(place, std::mem::take(&mut self.findings.records), &mut self.findings, self.now);
        self
    }

    /// The objective's curve as the oracle has it by now.
    pub fn sent(&mut self) -> Vec<(u64, f64)> {
        for step in self.reader.take_steps() {
            step.erase.iter().for_each(|name| _ = self.curves.remove(name));
            for (name, value) in step.metrics {
                self.curves.entry(name).or_default().insert(step.step.unwrap(), value);
            }
        }
        self.curves.get(&self.study.objective.metric).cloned().unwrap_or_default().into_iter().collect()
    }

    pub fn end(&mut self) -> Stored {
        self.read(Place::Stdout, b"", true).read(Place::Stderr, b"", true);
        let (outcome, curve) = (self.reader.finish(&mut self.findings), self.sent());
        let score = match self.study.objective.judge(&curve, &outcome.finals) {
            Verdict::Scored { score, .. } if outcome.unclear.is_none() => Some(score),
            _ => None,
        };
        let (curves, warnings) = (self.curves.clone(), self.findings.all_warnings.clone());
        Stored { score, curve, curves, finals: outcome.finals, warnings, unclear: outcome.unclear }
    }
}

pub fn read(study: &StudySpec, stdout: &str) -> Stored {
    Attempt::new(study).print(Place::Stdout, stdout).end()
}

impl Stored {
    /// Asserts that nothing was said, and gives the objective's curve.
    #[track_caller]
    pub fn quiet(&self) -> &[(u64, f64)] {
        assert!(self.warnings.is_empty() && self.unclear.is_none(), "{self:#?}");
        &self.curve
    }

    #[track_caller]
    pub fn scores(&self, score: f64) -> &Self {
        assert!(self.score.is_some_and(|own| (own - score).abs() < 1e-9), "expected {score} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn warns(&self, words: &str) -> &Self {
        assert!(self.warnings.iter().any(|warning| warning.contains(words)), "expected {words:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn stops(&self, words: &str) -> &Self {
        assert!(self.unclear.as_ref().is_some_and(|it| it.contains(words)), "expected {words:?} in {self:#?}");
        self
    }
}
