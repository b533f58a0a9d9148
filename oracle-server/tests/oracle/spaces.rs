//! Using up a space, and adding to it.

use std::collections::HashSet;

use tonic::{Code, Status};
use tuner_core::Value;
use tuner_proto::v1::{self, StudyState, parameter};

use crate::support::*;

fn int(name: &str, max: i64, default: Option<i64>) -> v1::Parameter {
    v1::Parameter {
        name: name.into(),
        domain: Some(parameter::Domain::Int(parameter::IntRange { min: 1, max, step: Some(1), log: false })),
        when: Vec::new(),
        default: default.map(|default| Value::Int(default).into()),
    }
}

async fn add(rig: &Rig, parameters: Vec<v1::Parameter>) -> Result<Vec<v1::Parameter>, Status> {
    let request = v1::UpdateSpaceRequest { study: STUDY.into(), parameters };
    Ok(rig.grpc().update_space(request).await?.into_inner().parameters)
}

async fn space(rig: &Rig) -> Vec<v1::Parameter> {
    rig.grpc().get_space(v1::GetSpaceRequest { study: STUDY.into() }).await.unwrap().into_inner().parameters
}

async fn points(rig: &Rig) -> Vec<String> {
    rig.trials().await.iter().map(point).collect()
}

#[tokio::test]
async fn adam_or_sgd_with_two_momenta_is_a_grid_of_three() {
    let rig = Rig::new(
        "sampler: grid
space:
  kind: {type: choice, values: [adam, sgd]}
  momentum: {type: choice, values: [0, 0.9], when: {kind: sgd}}",
    )
    .await;
    rig.drain().await;
    assert_eq!(points(&rig).await, ["kind=adam", "kind=sgd momentum=0.0", "kind=sgd momentum=0.9"]);
}

#[tokio::test]
async fn random_search_uses_up_a_small_space_and_says_so() {
    let space = "space: {a: {type: int, min: 1, max: 10}, b: {type: float, min: 0.1, max: 1, step: 0.1}}";
    let rig = Rig::new(&format!("{space}\nmax_trials: 200")).await;
    for _ in 0..50 {
        rig.run(1.0).await;
    }
    let rig = rig.restart().await;
    let (executions, stopped) = rig.drain().await;
    assert_eq!((executions, stopped.state()), (50, StudyState::Finished));
    assert_mentions(&stopped.reason, &["space exhausted"]);
    assert_eq!(points(&rig).await.into_iter().collect::<HashSet<_>>().len(), 100);
}

#[tokio::test]
async fn a_manual_study_goes_on_when_a_point_is_added() {
    let listing = |points: &str| format!("{ENDLESS}\nsampler: manual\npoints: [{points}]");
    let rig = Rig::new(&listing("{x: 0.5}")).await;
    assert_mentions(&rig.drain().await.1.reason, &["every listed point"]);
    rig.update(file(STUDY, &listing("{x: 1}, {x: 0.5}"))).await.unwrap();
    rig.drain().await;
    assert_eq!(points(&rig).await, ["x=0.5", "x=1.0"]);
}

#[tokio::test]
async fn earlier_trials_are_taken_to_have_used_the_default_of_a_new_parameter() {
    let rig = Rig::new("sampler: grid\nspace: {a: {type: int, min: 1, max: 2}}").await;
    rig.drain().await;
    let whole = [int("a", 2, None), int("b", 2, Some(1))];
    for _ in 0..2 {
        assert_eq!(add(&rig, vec![int("b", 2, Some(1))]).await.unwrap(), whole);
    }
    let rig = rig.restart().await;
    assert_eq!(space(&rig).await, whole);
    assert_eq!(rig.drain().await.0, 2);
    assert_eq!(points(&rig).await, ["a=1 b=1", "a=2 b=1", "a=1 b=2", "a=2 b=2"]);
}

#[tokio::test]
async fn a_refused_change_of_the_space_changes_nothing() {
    let rig = Rig::new("space: {a: {type: int, min: 1, max: 2}}").await;
    rig.run(1.0).await;
    for (parameter, code, part) in [
        (int("b", 2, None), Code::FailedPrecondition, "needs a `default`"),
        (int("b", 0, Some(1)), Code::InvalidArgument, "swap them"),
        (int("", 2, Some(1)), Code::InvalidArgument, "expected a name"),
        (v1::Parameter { domain: None, ..int("b", 2, None) }, Code::InvalidArgument, "`float`"),
    ] {
        assert_refused(add(&rig, vec![int("sound", 2, Some(1)), parameter]).await, code, part);
    }
    assert_eq!(space(&rig).await, [int("a", 2, None)]);
}

#[tokio::test]
async fn every_kind_of_parameter_can_be_copied_from_one_study_to_another() {
    let source = Rig::new(
        "space:
  lr: {type: float, min: 1e-4, max: 1, log: true}
  rate: {type: float, min: 0, max: 1, step: 0.25, default: 0.5}
  kind: {type: choice, values: [a, 1, true]}
  flag: {type: bool, when: {kind: [a, 1]}}
  batch: 64",
    )
    .await;
    let copy = Rig::new("").await;
    add(&copy, space(&source).await).await.unwrap();
    assert_eq!(copy.study().await.spec, source.study().await.spec);
}
