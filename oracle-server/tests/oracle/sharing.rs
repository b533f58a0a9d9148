//! Many workers, and many studies.

use std::collections::HashSet;

use tokio::task::JoinSet;
use tonic::Code;
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{self, StudyState};

use crate::support::*;

fn training(model: &str) -> String {
    format!("{ENDLESS}\ntrain: {{model: {model}, max_steps: 1}}")
}

/// A request for work in any study that trains `mlp`.
fn roaming(request: v1::CreateTrialRequest) -> v1::CreateTrialRequest {
    let abilities = Some(v1::Abilities { features: Vec::new(), models: vec!["mlp".into()], commands: false });
    v1::CreateTrialRequest { study: String::new(), abilities, ..request }
}

/// What a request that waits is answered, once `event` has happened.
async fn woken_by(rig: &Rig, request: v1::CreateTrialRequest, event: impl Future) -> Result<Answer, tonic::Status> {
    let later = async {
        // A write that is sent after the request gives it the time to start waiting.
        rig.release("nobody").await;
        event.await
    };
    // Half of the request's own wait, at the end of which it would look again by itself.
    let limit = std::time::Duration::from_secs(30);
    tokio::join!(biased; tokio::time::timeout(limit, rig.ask(request)), later).0.expect("the worker was not woken")
}

#[tokio::test(flavor = "multi_thread")]
async fn sixty_four_workers_start_together_and_train_each_execution_once() {
    let rig = Rig::new(&format!("{ENDLESS}\nsampler: random\nmax_trials: 100\nexecutions_per_trial: 2")).await;
    let workers: JoinSet<_> = (0..64).map(|worker| drain(rig.grpc(), format!("w{worker}"))).collect();
    let ends = workers.join_all().await;
    assert!(ends.iter().all(|(_, stopped)| stopped.state() == StudyState::Finished));
    assert_eq!(ends.iter().map(|(executions, _)| executions).sum::<usize>(), 200);
    let tally = v1::Tally { trials: 100, completed: 100, completed_executions: 200, ..Default::default() };
    assert_eq!(rig.study().await.tally, Some(tally));

    let alone = Rig::new(&format!("{ENDLESS}\nsampler: random\nmax_trials: 100\nexecutions_per_trial: 2")).await;
    alone.drain().await;
    assert_eq!(rig.trials().await, alone.trials().await, "random search does not depend on who asks when");
}

#[tokio::test(flavor = "multi_thread")]
async fn eight_workers_get_one_each_of_eight_grid_points() {
    let rig = Rig::new("sampler: grid\nspace: {a: {type: bool}, b: {type: int, min: 1, max: 4}}").await;
    let ask = |worker| {
        let mut grpc = rig.grpc();
        async move { grpc.create_trial(request(&format!("w{worker}"))).await.unwrap().into_inner().answer.unwrap() }
    };
    let answers = (0..8).map(ask).collect::<JoinSet<_>>().join_all().await;
    let points: HashSet<_> = answers.into_iter().map(|answer| point(&assigned(Ok(answer)).trial.unwrap())).collect();
    assert_eq!(points.len(), 8);
    rig.assert_idle("ninth").await;
}

#[tokio::test]
async fn idle_workers_share_the_executions_of_the_last_trial() {
    let rig = Rig::new("executions_per_trial: 3").await;
    let shares = [rig.work("a").await, rig.work("b").await, rig.work("c").await];
    assert_eq!(shares.each_ref().map(place), [(1, 1, 1), (1, 2, 1), (1, 3, 1)]);
    rig.assert_idle("d").await;
    for (work, loss) in shares.iter().rev().zip([1.0, 2.0, 6.0]) {
        assert_eq!(rig.finish(work, loss).await, None);
    }
    assert_eq!(rig.trial(1).await.score, Some(3.0));
}

#[tokio::test]
async fn a_waiting_worker_is_woken_by_work_and_by_the_end() {
    let rig = Rig::new("").await;
    let first = rig.work("a").await;
    let second = assigned(woken_by(&rig, waiting("b"), rig.end(&first)).await);
    let last = woken_by(&rig, waiting("a"), rig.finish(&second, 1.0)).await;
    assert!(matches!(last, Ok(Answer::Stopped(_))), "{last:?}");
}

#[tokio::test]
async fn a_waiting_worker_is_woken_by_a_new_study() {
    let rig = Rig::new("").await;
    let answer = woken_by(&rig, roaming(waiting("w")), rig.create(file("new", &training("mlp")))).await;
    assert_eq!(assigned(answer).study, "new");
}

#[tokio::test]
async fn a_waiting_worker_learns_that_its_study_was_deleted() {
    let rig = Rig::new("").await;
    rig.work("a").await;
    assert_refused(woken_by(&rig, waiting("b"), rig.delete()).await, Code::NotFound, "no study `demo`");
}

#[tokio::test]
async fn a_wait_ends_in_idle() {
    let rig = Rig::new("").await;
    rig.work("a").await;
    let answer = rig.ask(v1::CreateTrialRequest { wait_seconds: 0.05, ..request("b") }).await;
    assert!(matches!(answer, Ok(Answer::Idle(_))), "{answer:?}");
}

#[tokio::test]
async fn a_worker_serves_in_turn_the_studies_that_it_can_train() {
    let rig = Rig::new(ENDLESS).await;
    for (name, model) in [("a", "mlp"), ("foreign", "cnn"), ("b", "mlp")] {
        rig.create(file(name, &training(model))).await.unwrap();
    }
    let mut served = Vec::new();
    for _ in 0..4 {
        let interrupted = assigned(rig.ask(roaming(request("w"))).await);
        let work = assigned(rig.ask(roaming(request("w"))).await);
        assert_eq!(work.study, interrupted.study, "its own unfinished work comes first");
        rig.finish(&work, 1.0).await;
        served.push(work.study);
    }
    assert_eq!(served, ["a", "b", "a", "b"]);
}

#[tokio::test]
async fn a_worker_that_names_a_study_it_cannot_train_is_told_why() {
    let rig = Rig::new(&training("cnn")).await;
    let named = v1::CreateTrialRequest { study: STUDY.into(), ..roaming(request("w")) };
    assert_refused(rig.ask(named).await, Code::FailedPrecondition, "the model `cnn`");
    assert_eq!(rig.trials().await, []);
}

#[test]
fn searches_need_no_more_than_one_blocking_thread() {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(1).build().unwrap();
    runtime.block_on(async {
        let rig = Rig::in_folder(&format!("{ENDLESS}\nsampler: tpe")).await;
        let (one, other) = tokio::join!(rig.work("one"), rig.work("other"));
        assert_eq!(place(&one).0 + place(&other).0, 1 + 2);
    });
}
