//! Who owns an execution, and what a repeated call gets.

use tonic::Code;
use tuner_proto::v1::{self, Decision, FailureKind, TrialState};

use crate::support::*;

#[tokio::test]
async fn losing_the_reply_to_each_call_once_loses_and_doubles_nothing() {
    let rig = Rig::new(&format!("{ENDLESS}\nexecutions_per_trial: 2")).await;
    let ask = v1::CreateTrialRequest { request_id: "r1".into(), ..request("w") };
    let mut work = assigned(rig.ask(ask.clone()).await);
    assert_eq!(assigned(rig.ask(ask).await), work);
    for loss in [1.0, 3.0] {
        for _ in 0..2 {
            assert_eq!(rig.heartbeat(&work).await.unwrap(), Decision::Continue);
            assert_eq!(rig.step(&work, Some(1), &[("loss", loss)]).await.unwrap(), Decision::Continue);
        }
        let next = rig.report(&work, &[]).await.unwrap();
        assert_eq!(rig.report(&work, &[]).await.unwrap(), next);
        work = next.unwrap_or(work);
    }
    let trial = rig.end(&work).await.unwrap();
    assert_eq!(rig.end(&work).await.unwrap(), trial);
    assert_eq!(trial.score, Some(2.0));
    assert!(trial.executions.iter().all(|execution| (execution.attempts, execution.steps) == (1, 1)));
    assert_eq!(rig.trials().await, [trial]);
}

#[tokio::test]
async fn a_repeated_failure_spends_one_retry() {
    let rig = Rig::new("max_retries: 1").await;
    let work = rig.work("w").await;
    let retry = rig.fail(&work, FailureKind::Crash).await.unwrap();
    assert_eq!(rig.fail(&work, FailureKind::Crash).await.unwrap(), retry);
    rig.finish(&retry, 1.0).await;
    assert_eq!(rig.trial(1).await.score, Some(1.0));
}

#[tokio::test]
async fn the_first_report_stands() {
    let rig = Rig::new("").await;
    let work = rig.work("w").await;
    rig.finish(&work, 1.0).await;
    rig.finish(&work, 0.0).await;
    assert_eq!(rig.step(&work, Some(1), &[("loss", 0.0)]).await.unwrap(), Decision::Stop);
    assert_eq!(rig.trial(1).await.score, Some(1.0));
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 1);
}

#[tokio::test]
async fn repeats_that_share_a_transaction_with_their_request_get_its_answer() {
    let rig = Rig::new(&format!("sampler: random\n{ENDLESS}")).await;
    let mut calls = tokio::task::JoinSet::new();
    for call in 0..200 {
        let mut grpc = rig.grpc();
        let request = v1::CreateTrialRequest { request_id: "1".into(), ..request(&format!("w{}", call / 4)) };
        calls.spawn(async move { grpc.create_trial(request).await.map(|reply| reply.into_inner().answer.unwrap()) });
    }
    let mut places: Vec<_> = calls.join_all().await.into_iter().map(|answer| place(&assigned(answer))).collect();
    places.sort_unstable();
    assert_eq!(places, Vec::from_iter((0..200).map(|call| (call / 4 + 1, 1, 1))));
}

#[tokio::test]
async fn two_workers_may_use_the_same_request_id() {
    let rig = Rig::new(ENDLESS).await;
    for (worker, trial) in [("a", 1), ("b", 2)] {
        let work = assigned(rig.ask(v1::CreateTrialRequest { request_id: "1".into(), ..request(worker) }).await);
        assert_eq!(place(&work), (trial, 1, 1));
    }
}

#[tokio::test]
async fn another_worker_takes_over_after_the_ttl_and_the_late_report_is_refused() {
    let rig = Rig::new("").await;
    let silent = rig.work("silent").await;
    rig.step(&silent, Some(9), &[("loss", 0.0)]).await.unwrap();
    rig.pass(TTL / 2);
    rig.assert_idle("heir").await;
    rig.pass(TTL / 2);
    let heir = rig.work("heir").await;
    assert_eq!((place(&heir), seed(&heir)), ((1, 1, 2), seed(&silent)));

    assert_refused(rig.heartbeat(&silent).await, Code::Aborted, "superseded");
    assert_refused(rig.report(&silent, &[("loss", 0.0)]).await, Code::Aborted, "superseded");
    assert_refused(rig.end(&silent).await, Code::Aborted, "superseded");
    rig.step(&heir, Some(1), &[("loss", 5.0)]).await.unwrap();
    rig.report(&heir, &[]).await.unwrap();
    assert_eq!(rig.trial(1).await.score, Some(5.0), "the lost attempt's steps must not count");
}

#[tokio::test]
async fn an_expired_lease_that_nobody_took_still_works() {
    let rig = Rig::new("").await;
    let work = rig.work("w").await;
    rig.pass(10 * TTL);
    assert_eq!(rig.heartbeat(&work).await.unwrap(), Decision::Continue);
    rig.finish(&work, 1.0).await;
    assert_eq!(rig.trial(1).await.score, Some(1.0));
}

#[tokio::test]
async fn a_worker_that_asks_again_gets_its_execution_back_under_a_new_lease() {
    let rig = Rig::new(&format!("{ENDLESS}\nexecutions_per_trial: 3")).await;
    let old = rig.finish(&rig.work("w").await, 1.0).await.unwrap();
    let new = rig.work("w").await;
    assert_eq!(place(&new), (1, 2, 2));
    assert_refused(rig.heartbeat(&old).await, Code::Aborted, "superseded");
}

#[tokio::test]
async fn a_released_worker_frees_its_execution_at_once() {
    let rig = Rig::new("").await;
    rig.work("gone").await;
    rig.assert_idle("heir").await;
    rig.release("gone").await;
    assert_eq!(place(&rig.work("heir").await), (1, 1, 2));
}

#[tokio::test]
async fn ending_a_trial_hands_back_an_unfinished_attempt_for_free() {
    let rig = Rig::new("max_retries: 0").await;
    let work = rig.work("a").await;
    assert_eq!(rig.end(&work).await.unwrap().state(), TrialState::Pending);
    let heir = rig.work("b").await;
    assert_eq!(rig.end(&work).await.unwrap().state(), TrialState::Running, "a repeat must leave the heir alone");
    assert_refused(rig.report(&work, &[("loss", 0.0)]).await, Code::Aborted, "handed back");
    rig.finish(&heir, 1.0).await;
    assert_eq!(rig.trial(1).await.score, Some(1.0));
}

#[tokio::test]
async fn ending_a_trial_hands_back_a_next_that_its_worker_never_heard_of() {
    let rig = Rig::new("executions_per_trial: 2").await;
    let work = rig.work("a").await;
    rig.finish(&work, 1.0).await.unwrap();
    rig.end(&work).await.unwrap();
    assert_eq!(place(&rig.work("b").await), (1, 2, 2));
}

#[tokio::test]
async fn a_worker_that_is_leaving_gets_no_next() {
    let rig = Rig::new("executions_per_trial: 2").await;
    let (lease, metrics) = (rig.work("a").await.lease, metrics(&[("loss", 1.0)]));
    let report = v1::ReportExecutionRequest { lease, metrics, leaving: true, ..Default::default() };
    assert_eq!(rig.grpc().report_execution(report).await.unwrap().into_inner().next, None);
    assert_eq!(place(&rig.work("b").await), (1, 2, 1));
}
