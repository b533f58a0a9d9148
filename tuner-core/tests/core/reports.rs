//! Queries, advice on the best trial, and the study_activity of a study.

use std::time::Duration;

use tuner_core::activity::{TrainingTime, Work, WorkerView};
use tuner_core::advice::{Advice, Lead, advise};
use tuner_core::query::TrialQuery;
use tuner_core::score::Score;
use tuner_core::study_activity::{Standstill, standstill, time_left};
use tuner_core::{Execution, ExecutionState, Overview, Status, StudyState, Tally, Trial, TrialState, Value};

use crate::support::{assert_mentions, spec};

const SPACE: &str = "space:
  lr: {type: float, min: 1e-4, max: 1, log: true}
  layers: {type: int, min: 1, max: 4}
  optimizer: {type: choice, values: [adamw, 'a b,c', '']}
  score: {type: bool}
  '-x<\"y': {type: int, min: 0, max: 1}";

#[test]
fn a_query_reads_back_what_it_prints() {
    let spec = spec(SPACE);
    let filter =
        r#" lr < 1e-2, optimizer=="a b,c" and optimizer!="" loss>=1 params.score=true "-x<\"y"=1 state=Failed"#;
    let query = TrialQuery::parse(&spec, filter, "--x<\"y").unwrap();
    assert_eq!(
        query.filter(),
        r#"lr<0.01 optimizer="a b,c" optimizer!="" score>=1 params.score=true "params.-x<\"y"=1 state=failed"#
    );
    assert_eq!(TrialQuery::parse(&spec, &query.filter(), &query.order.to_string()).unwrap(), query);
    assert_eq!(TrialQuery::parse(&spec, "", "-best").unwrap().order.to_string(), "-score");
}

#[test]
fn a_bad_query_names_its_cause_and_the_nearest_name() {
    for (filter, order, cause) in [
        ("layer>1", "", "did you mean `layers`?"),
        ("", "-stdev", "did you mean `stddev`?"),
        ("optimizer=adam", "", "did you mean `adamw`?"),
        ("state=complete", "", "did you mean `completed`?"),
        ("state<failed", "", "only `=` and `!=`"),
        ("lr<small", "", "expected a number, found `small`"),
        ("score<NaN", "", "expected a number"),
        ("lr<1 layers", "", "at `layers`"),
        ("lr=>1", "", "at `lr=>1`"),
        ("optimizer=\"open", "", "expected a condition"),
        (&"lr<1 ".repeat(101), "", "100 conditions"),
    ] {
        assert_mentions(TrialQuery::parse(&spec(SPACE), filter, order).unwrap_err(), &[cause]);
    }
}

fn trial(number: u32, params: &[(&str, Value)], scores: &[f64]) -> Trial {
    let execution = |score: &f64| Execution {
        number: 1,
        state: ExecutionState::Completed,
        seed: 1,
        attempts: 1,
        score: Some(*score),
        best_step: None,
        steps: 0,
        checkpoint_step: None,
        metrics: Default::default(),
        failure: None,
        setbacks: Default::default(),
        climb: Default::default(),
    };
    let Score { mean, stddev } = Score::of(scores).unwrap();
    Trial {
        state: TrialState::Completed,
        score: Some(mean),
        stddev,
        executions: scores.iter().map(execution).collect(),
        ..Trial::new(number, params.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect(), [])
    }
}

#[test]
fn a_lead_is_doubted_only_while_the_seeds_can_explain_it() {
    let advice = |leader, runner_up| advise(&spec(""), &[trial(7, &[], leader), trial(2, &[], runner_up)]);
    // With a deviation of 1 and three seeds each, the 95% margin is 1.74.
    assert_eq!(advice(&[1.0, 2.0, 3.0], &[2.7, 3.7, 4.7]), [Advice::WithinNoise { leader: 7, runner_up: 2 }]);
    assert_eq!(advice(&[1.0, 2.0, 3.0], &[2.8, 3.8, 4.8]), []);
    assert_eq!(advice(&[1.0], &[1.0]), []);
}

#[test]
fn folds_are_compared_in_pairs() {
    let folds = spec("executions_per_trial: 3\ntrain: {command: [fit, --fold, '{execution_index}']}");
    let is_clear =
        |spec, leader, runner_up| Lead::of(spec, &[trial(7, &[], leader), trial(2, &[], runner_up)]).unwrap().is_clear;
    let (seeds, ahead, behind) = (spec(""), [1.0, 5.0, 9.0], [1.2, 5.3, 9.25]);
    assert_eq!([&folds, &seeds].map(|spec| is_clear(spec, &ahead, &behind)), [true, false]);
    assert!(!is_clear(&folds, &ahead, &[1.9, 4.9, 9.0]));
    // Only the training code may know that they are folds.
    assert!(is_clear(&seeds, &[1.0, 5.0, 9.0, 3.0, 7.0], &[1.01, 5.01, 9.01, 3.01, 7.5]));
}

#[test]
fn an_edge_is_measured_on_the_parameters_own_scale() {
    let advice = |name, value| advise(&spec(SPACE), &[trial(1, &[(name, value)], &[1.0])]);
    assert_eq!(advice("lr", Value::Float(1e-3)), []);
    assert_mentions(&advice("lr", Value::Float(0.7))[0], &["`lr` lies near the upper edge of its range, 1.0"]);
    assert_mentions(&advice("layers", Value::Int(1))[0], &["on the lower edge"]);
    assert_eq!([advice("layers", Value::Int(2)), advice("-x<\"y", Value::Int(1))], [[], []]);
}

/// Four trials of two executions have taken 800 seconds.
fn study(state: StudyState, settings: &str) -> Overview {
    let tally = Tally { trials: 6, running: 2, completed: 4, completed_executions: 8, ..Tally::default() };
    Overview {
        warnings: Vec::new(),
        notes: Default::default(),
        spec: spec(&format!("{SPACE}\nexecutions_per_trial: 2\n{settings}")),
        status: Status { state, reason: None, tally, time: TrainingTime { kept: 700.0, lost: 100.0 } },
        elapsed: Duration::from_secs(400),
        best: None,
    }
}

fn busy_since(started_at: f64) -> WorkerView {
    let work = Some(Work { study: "demo".into(), trial: 1, execution: 1, attempt: 1, started_at, step: None });
    let (id, host, device) = Default::default();
    WorkerView {
        id,
        host,
        device,
        seen_at: started_at,
        has_left: false,
        is_silent: false,
        work,
        problem: None,
        refusal: None,
        node: None,
    }
}

#[test]
fn the_time_left_is_shared_by_the_busy_workers_and_capped_by_the_clock() {
    let workers = [busy_since(980.0), busy_since(940.0), WorkerView { is_silent: true, ..busy_since(0.0) }];
    let left = |settings| time_left(&study(StudyState::Running, settings), &workers, 1000.0).map(|it| it.as_secs());
    assert_eq!(left("max_trials: 10"), Some((12 * 100 - 20 - 60) / 2));
    assert_eq!(left("max_trials: 5"), Some((2 * 100 + 80 + 40) / 2), "all six trials that have begun will finish");
    let many = [980.0, 940.0, 940.0, 940.0].map(busy_since);
    assert_eq!(time_left(&study(StudyState::Running, "max_trials: 6"), &many, 1000.0), Some(Duration::from_secs(80)));
    assert_eq!(left("max_trials: 10\nmax_duration: 10m"), Some(200));
    assert_eq!(left(""), None);
}

#[test]
fn a_standstill_has_its_reason() {
    let why = |state, workers: &[WorkerView]| standstill(&study(state, ""), workers);
    let busy = || busy_since(0.0);
    let silent = || WorkerView { is_silent: true, ..busy() };
    assert_eq!(why(StudyState::Running, &[WorkerView { has_left: true, ..busy() }]), Some(Standstill::NoWorkers));
    assert_eq!(why(StudyState::Running, &[silent()]), Some(Standstill::SilentWorkers));
    assert_eq!(
        why(StudyState::Running, &[silent(), WorkerView { work: None, ..busy() }]),
        Some(Standstill::IdleWorkers)
    );
    assert_eq!(why(StudyState::Paused, &[silent()]), Some(Standstill::Paused));
    assert_eq!([why(StudyState::Paused, &[busy()]), why(StudyState::Finished, &[])], [None, None]);
}
