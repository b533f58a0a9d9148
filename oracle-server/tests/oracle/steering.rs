//! Steering a live study, and its limits.

use std::time::Duration;

use tonic::Code;
use tuner_core::{Params, Value};
use tuner_proto::v1::{self, FailureKind, StudyState, TrialState};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, assert_refused, assigned, file, place, point, waiting};

#[tokio::test]
async fn a_paused_study_takes_results_but_begins_nothing_until_it_is_resumed() {
    let rig = Rig::new(&format!("executions_per_trial: 2\n{ENDLESS}")).await;
    let work = rig.work("w").await;
    rig.grpc().pause_study(v1::PauseStudyRequest { study: STUDY.into() }).await.unwrap();
    assert_eq!(rig.finish(&work, 1.0).await, None);
    let rig = rig.restart().await;
    rig.assert_idle("w").await;
    assert_eq!(rig.study().await.state(), StudyState::Paused);
    let resume = async { rig.grpc().resume_study(v1::ResumeStudyRequest { study: STUDY.into() }).await.unwrap() };
    let (answer, _) = tokio::join!(rig.ask(waiting("w")), resume);
    assert_eq!(place(&assigned(answer)), (1, 2, 1));
}

#[tokio::test]
async fn retry_trains_only_what_did_not_finish_and_lifts_the_halt() {
    let rig =
        Rig::new(&format!("executions_per_trial: 3\nmax_retries: 0\non_error: abort\nmax_trials: 1\n{ENDLESS}")).await;
    let second = rig.finish(&rig.work("w").await, 1.0).await.unwrap();
    rig.fail(&second, FailureKind::Crash).await;
    let retry = async |trials| rig.grpc().retry_trials(v1::RetryTrialsRequest { study: STUDY.into(), trials }).await;
    assert_refused(retry(vec![1, 2]).await, Code::NotFound, "no trial 2");
    assert_eq!(rig.study().await.state(), StudyState::Halted);
    retry(Vec::new()).await.unwrap();
    retry(vec![1]).await.unwrap();
    assert_eq!(rig.drain().await.0, 2);
    let (trial, tally) = (rig.trial(1).await, rig.study().await.tally.unwrap());
    assert_eq!(
        (trial.state(), trial.executions[0].attempts, tally.completed, tally.failed),
        (TrialState::Completed, 1, 1, 0)
    );
}

#[tokio::test]
async fn an_added_point_is_tried_next_and_once() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let add = async |x: f64| {
        let points = vec![Params::from([("x".to_owned(), Value::Float(x))]).into()];
        rig.grpc().add_points(v1::AddPointsRequest { study: STUDY.into(), points, again: false }).await
    };
    assert_refused(add(7.0).await, Code::InvalidArgument, "a float from 0.0 to 1.0");
    for _ in 0..2 {
        add(0.25).await.unwrap();
        rig.update(file(STUDY, ENDLESS)).await.unwrap();
        rig.run(1.0).await;
    }
    let points: Vec<bool> = rig.trials().await.iter().map(|trial| point(trial) == "x=0.25").collect();
    assert_eq!(points, [false, true, false]);
}

#[tokio::test]
async fn extra_workers_share_executions_instead_of_passing_the_parallel_limit() {
    let rig = Rig::new(&format!("max_parallel_trials: 1\nexecutions_per_trial: 2\n{ENDLESS}")).await;
    let (a, b) = (rig.work("a").await, rig.work("b").await);
    assert_eq!((place(&a), place(&b)), ((1, 1, 1), (1, 2, 1)));
    rig.assert_idle("c").await;
    rig.finish(&a, 1.0).await;
    rig.finish(&b, 1.0).await;
    assert_eq!(place(&rig.work("c").await), (2, 1, 1));
}

#[tokio::test]
async fn a_study_ends_at_its_target_once_its_running_trials_have_and_goes_on_for_a_better_one() {
    let rig = Rig::new(&format!("target_score: 0.5\n{ENDLESS}")).await;
    rig.run(0.6).await;
    let running = rig.work("other").await;
    rig.run(0.5).await;
    rig.assert_idle("w").await;
    rig.finish(&running, 0.9).await;
    let rig = rig.restart().await;
    assert_mentions(&rig.stopped("w").await.reason, &["target of 0.5"]);
    rig.update(file(STUDY, &format!("target_score: 0.1\n{ENDLESS}"))).await.unwrap();
    assert_eq!(place(&rig.work("w").await), (4, 1, 1));
}

#[tokio::test]
async fn a_study_without_a_budget_ends_at_its_time_limit_and_stays_ended() {
    let rig = Rig::new(&format!("max_duration: 1h\nsampler: random\n{ENDLESS}")).await;
    for _ in 0..2 {
        let work = rig.work("w").await;
        rig.pass(Duration::from_secs(1800));
        rig.finish(&work, 1.0).await;
    }
    assert_mentions(&rig.stopped("w").await.reason, &["time limit of 1h"]);
    rig.restart().await.stopped("w").await;
}

fn x(value: f64) -> Params {
    Params::from([("x".to_owned(), Value::Float(value))])
}

#[tokio::test]
async fn added_points_go_before_the_listed_ones_even_after_an_edit_and_a_restart() {
    let study = format!("max_trials: 4\npoints: [{{x: 0.1}}, {{x: 0.2}}, {{x: 0.3}}]\n{ENDLESS}");
    let rig = Rig::new(&study).await;
    rig.run(1.0).await;
    rig.client().add_points(STUDY, vec![x(0.9), x(0.3)]).await.unwrap();
    rig.update(file(STUDY, &study)).await.unwrap();
    let rig = rig.restart().await;
    rig.drain().await;
    assert_eq!(rig.trials().await.iter().map(point).collect::<Vec<_>>(), ["x=0.1", "x=0.9", "x=0.3", "x=0.2"]);
}

#[tokio::test]
async fn added_points_count_towards_the_limit_on_points() {
    let listed: Vec<String> = (0..9_999).map(|n| format!("{{x: 0.{n:04}}}")).collect();
    let rig = Rig::new(&format!("points: [{}]\n{ENDLESS}", listed.join(", "))).await;
    rig.client().add_points(STUDY, vec![x(1.0)]).await.unwrap();
    let refusal = rig.client().add_points(STUDY, vec![x(0.99999)]).await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["10000 points, found 10001"]);
}
