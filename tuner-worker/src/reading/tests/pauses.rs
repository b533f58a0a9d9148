//! How far a paused command runs on, and what is kept of that.

use std::time::Instant;

use tuner_core::Progress;
use tuner_core::spec::StudySpec;

use crate::collect::{Findings, Patterns, Place, TextReader, Wanted};
use crate::reading::Reader;

/// Runs a command that saves every so many steps until it is ended. Its loss falls up to step 27, and the rungs are at
/// 1, 3, 9 and 27. Gives its last step, and the steps that are kept after the pause.
fn run(train: &str, pause_at: u64, every: u64) -> (u64, Vec<u64>) {
    let train = format!("{{command: [x], max_steps: 81, {train}}}");
    let study = format!("{{name: s, objective: {{metric: loss, goal: min}}, scheduler: hyperband, train: {train}}}");
    let study = StudySpec::parse(&study).unwrap();
    let (mut reader, mut findings) = (Reader::new(&study, Progress::default(), Some(pause_at)), Findings::default());
    let mut text = TextReader::new(Place::Stdout, Wanted::of(&study), Patterns::compile(&[]).unwrap());
    let (mut step, mut saved) = (0_u64, None);
    while reader.stopping().cut(saved.filter(|saved| *saved <= pause_at), false).is_none() {
        step += 1;
        let (line, mut records) = (format!("step={step} loss={}\n", 1 + step.abs_diff(27)), Vec::new());
        text.read(line.as_bytes(), false, &mut findings.sightings, |record| records.push(record));
        if step.is_multiple_of(every) {
            (records[0].checkpoint, saved) = (Some("file".to_owned()), Some(step));
        }
        reader.take(Place::MetricsFile, records, &mut findings, Instant::now());
    }
    assert!(reader.take_steps().map(|sent| sent.step).eq((1..=pause_at).map(Some)));
    let kept = saved.and_then(|saved| reader.take_steps_after_pause(saved));
    (step, kept.into_iter().flatten().filter_map(|kept| kept.step).collect())
}

#[test]
fn a_paused_command_runs_on_to_a_checkpoint_that_is_near() {
    assert_eq!([1, 3, 9].map(|rung| run("", rung, 2)), [(2, vec![2]), (4, vec![4]), (10, vec![10])]);
    assert_eq!(run("", 27, 10), (30, vec![28, 29, 30]));
    assert_eq!(run("", 9, 3), (9, vec![]));
}

#[test]
fn it_runs_on_for_one_step_more_than_it_would_have_to_repeat() {
    assert_eq!(run("", 27, 25), (30, vec![]));
    assert_eq!(run("", 27, u64::MAX), (28, vec![]));
}

#[test]
fn it_runs_on_neither_to_the_next_rung_nor_past_its_patience() {
    assert_eq!(run("", 8, 5), (9, vec![]));
    assert_eq!(run("patience: 2", 27, 10), (29, vec![]));
    assert_eq!(run("patience: 3", 27, 10), (30, vec![]));
}
