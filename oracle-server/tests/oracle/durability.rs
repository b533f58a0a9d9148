//! What survives a restart, or a write that fails.

use oracle_server::{Config, Folder, Oracle, Reader, StartError};
use tokio::task::JoinSet;
use tonic::Code;
use tuner_proto::v1::{self, FailureKind, StudyState, TrialState};

use crate::support::*;

#[tokio::test]
async fn after_a_restart_only_the_missing_execution_runs() {
    let rig = Rig::new("executions_per_trial: 3").await;
    let second = rig.finish(&rig.work("w").await, 1.0).await.unwrap();
    let third = rig.finish(&second, 2.0).await.unwrap();

    let rig = rig.restart().await;
    rig.assert_idle("other").await;
    assert_eq!(rig.finish(&second, 9.0).await.unwrap(), third, "the first answer must survive too");
    assert_eq!(rig.finish(&third, 6.0).await, None);
    assert_eq!(rig.trial(1).await.score, Some(3.0));
    assert_eq!(rig.count("SELECT count(*) FROM attempts").await, 3);
}

#[tokio::test]
async fn a_request_id_is_remembered_across_a_restart() {
    let rig = Rig::new(ENDLESS).await;
    let ask = v1::CreateTrialRequest { request_id: "r1".into(), ..request("w") };
    let work = assigned(rig.ask(ask.clone()).await);
    assert_eq!(assigned(rig.restart().await.ask(ask).await), work);
}

#[tokio::test]
async fn restarts_do_not_change_the_trials() {
    let study = "max_trials: 5
executions_per_trial: 2
seed: 3
space: {lr: {type: float, min: 1e-5, max: 1, log: true}, n: {type: int, min: 1, max: 3}}
points: [{n: 2}]";
    let unbroken = Rig::new(study).await;
    unbroken.drain().await;

    let mut rig = Rig::new(study).await;
    for _ in 0..5 {
        let mut next = Some(rig.work("w").await);
        while let Some(work) = next {
            rig = rig.restart().await;
            next = rig.finish(&work, seed(&work).into()).await;
        }
    }
    assert_eq!(rig.stopped("w").await.state(), StudyState::Finished);
    assert_eq!(rig.trials().await, unbroken.trials().await);
}

#[tokio::test]
async fn spent_retries_and_a_halt_survive_a_restart() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_retries: 1\non_error: abort")).await;
    let retry = rig.fail(&rig.work("w").await, FailureKind::Crash).await.unwrap();
    let rig = rig.restart().await;
    assert_eq!(rig.fail(&retry, FailureKind::Crash).await, None);
    assert_mentions(&rig.restart().await.stopped("w").await.reason, &["trial 1 failed", "it broke"]);
}

#[tokio::test]
async fn a_second_oracle_is_kept_out_of_the_folder() {
    let rig = Rig::new("").await;
    let second = Oracle::start(Config::new(rig.folder())).await;
    assert!(matches!(second, Err(StartError::Locked { .. })), "{second:?}");
    assert_eq!(rig.folder().running_oracle().unwrap().to_string(), format!("http://{}", rig.oracle.address()));
}

#[tokio::test]
async fn a_folder_can_be_read_after_its_oracle_has_stopped() {
    let rig = Rig::in_folder("").await;
    rig.run(0.5).await;
    let kept = rig.stop().await;
    let folder = Folder::new(kept.path());
    assert!(folder.running_oracle().is_none());
    assert!(!kept.path().join("oracle.db-wal").exists(), "a clean stop leaves everything in one file");
    let reader = Reader::open(&folder).await.unwrap();
    assert_eq!(reader.study(STUDY).await.unwrap().best.unwrap().score, Some(0.5));
}

#[tokio::test]
async fn a_refused_command_does_not_spoil_its_batch() {
    let rig = Rig::new("").await;
    let superseded = rig.work("w").await;
    let live = rig.work("w").await;
    let mut calls = JoinSet::new();
    for step in 0..200 {
        let lease = if step % 2 == 0 { &live.lease } else { &superseded.lease }.clone();
        let request = v1::ReportStepRequest { lease, step: Some(step), metrics: metrics(&[("loss", 1.0)]) };
        let mut grpc = rig.grpc();
        calls.spawn(async move { (step, grpc.report_step(request).await.err().map(|status| status.code())) });
    }
    for (step, refusal) in calls.join_all().await {
        assert_eq!(refusal, (step % 2 == 1).then_some(Code::Aborted), "step {step}");
    }
    assert_eq!(rig.trial(1).await.executions[0].steps, 100);
}

#[tokio::test]
async fn a_failed_write_leaves_no_trace_and_can_be_sent_again() {
    // The first fails in the middle of a command, and the second as its batch is committed.
    for is_at_commit in [false, true] {
        let rig = Rig::new(ENDLESS).await;
        let work = rig.work("w").await;
        let mut database = rig.database().await;
        match is_at_commit {
            false => database.reject("UPDATE ON attempts", "true", "disk on fire").await,
            true => database.roll_back("UPDATE ON studies", "disk on fire").await,
        }
        assert_refused(rig.report(&work, &[("loss", 1.0), ("ghost", 1.0)]).await, Code::Unavailable, "disk on fire");
        assert_eq!(rig.trial(1).await.state(), TrialState::Running);

        database.mend().await;
        rig.finish(&work, 2.0).await;
        assert_eq!(rig.trial(1).await.executions[0].metrics, metrics(&[("loss", 2.0)]));
        let tally = v1::Tally { trials: 1, completed: 1, completed_executions: 1, ..Default::default() };
        assert_eq!(rig.study().await.tally, Some(tally));
    }
}

#[tokio::test]
async fn a_point_that_could_not_be_stored_is_not_skipped() {
    let rig = Rig::new("sampler: grid\nspace: {n: {type: int, min: 1, max: 3}}").await;
    rig.run(1.0).await;
    let mut database = rig.database().await;
    database.reject("INSERT ON trials", "true", "disk on fire").await;
    assert_refused(rig.ask(request("w")).await, Code::Unavailable, "disk on fire");
    database.mend().await;
    rig.drain().await;
    assert_eq!(rig.trials().await.iter().map(point).collect::<Vec<_>>(), ["n=1", "n=2", "n=3"]);
}

#[tokio::test]
async fn a_request_that_the_store_rejects_fails_no_other() {
    let rig = Rig::new("").await;
    let (work, mut database) = (rig.work("w").await, rig.database().await);
    database.reject("INSERT ON metrics", "new.step % 50 = 7", "unlucky step").await;
    let mut calls = JoinSet::new();
    for step in 0..200 {
        let (mut grpc, metrics) = (rig.grpc(), metrics(&[("loss", 1.0)]));
        let request = v1::ReportStepRequest { lease: work.lease.clone(), step: Some(step), metrics };
        calls.spawn(async move { (step, grpc.report_step(request).await) });
    }
    for (step, reply) in calls.join_all().await {
        match step % 50 {
            7 => assert_refused(reply, Code::Unavailable, "unlucky step"),
            _ => assert!(reply.is_ok(), "step {step}: {reply:?}"),
        }
    }
    assert_eq!(rig.trial(1).await.executions[0].steps, 196);
    assert_eq!(rig.client().oracle_problem().await.unwrap(), None);
}
