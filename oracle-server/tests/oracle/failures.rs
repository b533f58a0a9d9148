//! Failed attempts, diverged trials and a wrong set-up. Lost workers are in `leases`.

use tuner_proto::v1::FailureKind::{Crash, Diverged, OutOfMemory, Setup, TimeLimit, Unspecified};
use tuner_proto::v1::{ExecutionState, StudyState, TrialState};

use crate::support::*;

#[tokio::test]
async fn a_failed_attempt_is_retried_and_then_fails_its_trial_which_keeps_the_finished_work() {
    let rig = Rig::new(&format!("{ENDLESS}\nexecutions_per_trial: 3\nmax_retries: 3")).await;
    // Retries are counted per execution, so this one is not held against the next.
    let retry = rig.fail(&rig.work("w").await, Crash).await.unwrap();
    let mut next = rig.finish(&retry, 1.0).await;
    for (attempt, kind) in (1..).zip([Crash, OutOfMemory, TimeLimit, Unspecified]) {
        let work = next.unwrap();
        assert_eq!(place(&work), (1, 2, attempt));
        next = rig.fail(&work, kind).await;
    }
    let trial = rig.trial(1).await;
    assert_eq!((trial.state(), trial.score, trial.message.as_str()), (TrialState::Failed, None, "it broke"));
    let states: Vec<_> = trial.executions.iter().map(|execution| execution.state()).collect();
    assert_eq!(states, [ExecutionState::Completed, ExecutionState::Failed, ExecutionState::Skipped]);
    assert_eq!(place(&rig.work("w").await), (2, 1, 1));
}

#[tokio::test]
async fn a_study_whose_every_attempt_crashes_halts_with_the_cause_until_it_is_run_again() {
    let rig = Rig::new(ENDLESS).await;
    for _ in 0..5 {
        let mut next = Some(rig.work("w").await);
        while let Some(work) = next {
            next = rig.fail(&work, Crash).await;
        }
    }
    assert_mentions(&rig.stopped("w").await.reason, &["5 trials failed in a row", "it broke"]);
    assert_eq!(rig.count("SELECT count(*) FROM attempts").await, 15);

    rig.update(file(STUDY, ENDLESS)).await.unwrap();
    rig.fail(&rig.work("w").await, Diverged).await;
    assert_eq!(rig.study().await.state(), StudyState::Running, "the count starts anew");
}

#[tokio::test]
async fn failed_trials_count_towards_the_budget() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 3\nmax_retries: 0")).await;
    rig.fail(&rig.work("w").await, Crash).await;
    let (executions, stopped) = rig.drain().await;
    assert_eq!((executions, stopped.state()), (2, StudyState::Finished));
}

#[tokio::test]
async fn abort_halts_at_the_first_failed_trial_and_still_takes_running_work() {
    let rig = Rig::new(&format!("{ENDLESS}\non_error: abort\nmax_retries: 0")).await;
    let running = rig.work("a").await;
    rig.fail(&rig.work("b").await, Crash).await;
    assert_mentions(&rig.stopped("b").await.reason, &["trial 2 failed", "`abort`", "it broke"]);
    rig.finish(&running, 1.0).await;
    assert_eq!((rig.study().await.state(), rig.best(1).await), (StudyState::Halted, vec![1]));
}

#[tokio::test]
async fn diverging_is_not_retried_and_halts_only_a_study_where_nothing_has_worked() {
    let study = format!("{ENDLESS}\nmax_consecutive_failures: 2");
    let (hopeless, sound) = (Rig::new(&study).await, Rig::new(&study).await);
    sound.run(1.0).await;
    for rig in [&hopeless, &sound] {
        rig.run(f64::NAN).await;
        assert_eq!(rig.fail(&rig.work("w").await, Diverged).await, None);
    }
    assert_eq!(hopeless.study().await.state(), StudyState::Halted);
    assert_eq!(sound.study().await.state(), StudyState::Running);
}

#[tokio::test]
async fn a_wrong_setup_halts_a_study_without_a_score_and_spends_no_retry() {
    let rig = Rig::new("max_retries: 0").await;
    assert_eq!(rig.fail(&rig.work("w").await, Setup).await, None);
    assert_mentions(&rig.stopped("other").await.reason, &["cannot start", "it broke"]);
    rig.update(file(STUDY, "max_retries: 0")).await.unwrap();
    assert_eq!(place(&rig.work("w").await), (1, 1, 2));
}

#[tokio::test]
async fn a_wrong_setup_dismisses_only_its_worker_once_there_is_a_score() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_retries: 0")).await;
    rig.run(1.0).await;
    assert_eq!(rig.fail(&rig.work("bare").await, Setup).await, None);
    let stopped = rig.stopped("bare").await;
    assert_eq!(stopped.state(), StudyState::Running);
    assert_mentions(&stopped.reason, &["this one cannot", "it broke"]);
    assert_eq!(place(&rig.work("w").await), (2, 1, 2));

    rig.release("bare").await;
    assert_eq!(place(&rig.work("bare").await), (3, 1, 1));
}

#[tokio::test]
async fn a_retry_goes_to_another_worker_even_after_a_restart() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 2")).await;
    let (doomed, other) = (rig.work("a").await, rig.work("b").await);
    assert_eq!(rig.fail(&doomed, OutOfMemory).await, None);
    let rig = rig.restart().await;
    rig.assert_idle("a").await;
    rig.finish(&other, 1.0).await;
    assert_eq!(place(&rig.work("b").await), (1, 1, 2));
}

#[tokio::test]
async fn a_slot_that_fails_where_others_succeed_is_dismissed_and_fails_no_trial() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 10")).await;
    let slow = rig.work("w").await;
    for _ in 0..3 {
        assert_eq!(rig.fail(&rig.work("broken").await, Crash).await, None);
    }
    rig.assert_idle("broken").await;
    rig.finish(&slow, 1.0).await;
    for _ in 0..3 {
        rig.run(1.0).await;
    }
    assert_mentions(&rig.stopped("broken").await.reason, &["check its device"]);
    rig.drain().await;
    assert_eq!(rig.study().await.tally.unwrap().completed, 10);
}

const PROGRAMS: &str = "sampler: grid
space: {prog: {type: choice, values: [missing, sound]}}
train: {command: ['{prog}']}";

#[tokio::test]
async fn a_point_whose_program_is_missing_fails_alone_and_can_be_retried() {
    let rig = Rig::new(PROGRAMS).await;
    assert_eq!(rig.fail(&rig.work("w").await, Setup).await, None);
    rig.run(1.0).await;
    assert_eq!(rig.stopped("w").await.state(), StudyState::Finished);
    let trial = rig.trial(1).await;
    assert_eq!((trial.state(), trial.message.as_str()), (TrialState::Failed, "it broke"));

    rig.client().retry_trials(STUDY, Vec::new()).await.unwrap();
    rig.run(0.5).await;
    assert_eq!(rig.best(9).await, [1, 2]);
}

#[tokio::test]
async fn a_point_that_cannot_start_is_tried_on_every_live_worker_first() {
    let rig = Rig::new(PROGRAMS).await;
    let (first, other) = (rig.work("a").await, rig.work("b").await);
    rig.fail(&first, Setup).await;
    rig.assert_idle("a").await;
    rig.finish(&other, 1.0).await;
    rig.fail(&rig.work("b").await, Setup).await;
    let trial = rig.trial(1).await;
    assert_eq!((trial.state(), trial.executions[0].attempts), (TrialState::Failed, 2));
}

#[tokio::test]
async fn a_node_that_breaks_fails_no_trial_however_often_it_returns_and_is_listed_with_the_cause() {
    let rig = Rig::new(&format!("train: {{command: [fixed]}}\n{ENDLESS}")).await;
    rig.run(1.0).await;
    for _ in 0..9 {
        rig.release("w").await;
        rig.fail(&rig.work("w").await, Setup).await;
        assert_eq!(rig.stopped("w").await.state(), StudyState::Running);
    }
    let workers = rig.client().workers(Some(STUDY)).await.unwrap();
    assert_mentions(workers[0].refusal.as_ref().unwrap(), &["dismissed", "it broke"]);

    rig.client().resume_study(STUDY).await.unwrap();
    assert_eq!(place(&rig.work("w").await), (2, 1, 10), "resuming takes dismissed workers back");
}

#[tokio::test]
async fn running_out_of_memory_on_a_shared_gpu_spends_no_retry_but_only_once() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_retries: 0")).await;
    let failure = tuner_core::Failure::new(tuner_core::FailureKind::OutOfMemory, "no room");
    for needs_whole_gpu in [false, true] {
        let work = rig.work("w").await;
        assert_eq!((place(&work).0, work.needs_whole_gpu), (1, needs_whole_gpu));
        rig.send(&work, tuner_core::work::Report { shared_gpu: true, ..failure.clone().into() }).await;
    }
    assert_eq!(place(&rig.work("w").await).0, 2);
}
