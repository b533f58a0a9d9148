//! Creating, changing, setting aside and deleting studies.

use tonic::Code;
use tuner_proto::v1::{self, StudyState};

use crate::support::*;

async fn listed(rig: &Rig) -> Vec<(String, StudyState)> {
    let studies = rig.grpc().list_studies(v1::ListStudiesRequest::default()).await.unwrap().into_inner().studies;
    studies.iter().map(|study| (study.name.clone(), study.state())).collect()
}

#[tokio::test]
async fn creating_a_study_again_is_safe_but_cannot_change_it() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    assert_eq!(rig.create(file(STUDY, ENDLESS)).await.unwrap(), rig.study().await);
    assert_refused(rig.create(file(STUDY, "")).await, Code::AlreadyExists, "UpdateStudy");
}

#[tokio::test]
async fn an_update_creates_a_study_only_when_asked_to() {
    let rig = Rig::new("").await;
    assert_refused(rig.update(file("demos", "")).await, Code::NotFound, "did you mean `demo`?");
    rig.grpc()
        .update_study(v1::UpdateStudyRequest { spec: file("another", ""), allow_missing: true, ..Default::default() })
        .await
        .unwrap();
    assert_eq!(listed(&rig).await, [("another".into(), StudyState::Running), (STUDY.into(), StudyState::Running)]);
}

#[tokio::test]
async fn raising_the_budget_from_five_to_eight_runs_three_more() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 5")).await;
    assert_eq!(rig.drain().await.0, 5);
    let rig = rig.restart().await;
    rig.update(file(STUDY, &format!("{ENDLESS}\nmax_trials: 8"))).await.unwrap();
    assert_eq!(rig.drain().await.0, 3);
}

#[tokio::test]
async fn lowering_the_budget_lets_running_trials_finish() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let work = rig.work("w").await;
    rig.update(file(STUDY, &format!("{ENDLESS}\nmax_trials: 1"))).await.unwrap();
    rig.finish(&work, 0.5).await;
    assert_eq!(rig.stopped("w").await.state(), StudyState::Finished);
    assert_eq!(rig.best(2).await, [2, 1]);
}

#[tokio::test]
async fn a_removed_parameter_is_refused_and_named() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let before = rig.study().await;
    let refusal = rig.update(file(STUDY, &ENDLESS.replace("{x:", "{y:"))).await;
    let change = "`space.x`: the parameter was removed";
    assert_refused(refusal, Code::FailedPrecondition, change);
    assert_eq!(rig.study().await, before);
}

#[tokio::test]
async fn deleting_a_study_ends_its_leases_and_frees_its_name() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let old = rig.work("w").await;
    rig.delete().await.unwrap();
    assert_refused(rig.delete().await, Code::NotFound, "no study `demo`");
    let rows = "SELECT (SELECT count(*) FROM trials) + (SELECT count(*) FROM executions)
                     + (SELECT count(*) FROM attempts) + (SELECT count(*) FROM metrics)";
    assert_eq!(rig.count(rows).await, 0);

    rig.create(file(STUDY, ENDLESS)).await.unwrap();
    assert_eq!(place(&rig.work("w").await), (1, 1, 1));
    assert_refused(rig.heartbeat(&old).await, Code::NotFound, "deleted");
}

#[tokio::test]
async fn a_study_that_is_set_aside_keeps_its_trials_under_another_name() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    assert_eq!(rig.oracle.set_aside(STUDY).await.unwrap().as_deref(), Some("demo.old1"));
    assert_eq!(rig.oracle.set_aside(STUDY).await.unwrap(), None);
    rig.create(file(STUDY, "")).await.unwrap();

    let rig = rig.restart().await;
    assert_eq!(listed(&rig).await, [(STUDY.into(), StudyState::Running), ("demo.old1".into(), StudyState::Halted)]);
    assert_eq!((rig.trials().await.len(), rig.count("SELECT count(*) FROM trials").await), (0, 1));
}
