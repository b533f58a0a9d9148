//! Text and numbers that the two databases would treat differently, were the store not to see to it.

use tuner_core::query::TrialQuery;
use tuner_core::spec::StudySpec;
use tuner_proto::v1::{self, FailureKind};

use crate::support::*;

const ODD: [&str; 7] = ["a", "B", "\0", "\u{1}", "\u{1}\u{1}", "\\u0000", "é"];

fn sorted() -> Vec<&'static str> {
    let mut sorted = ODD.to_vec();
    sorted.sort_unstable();
    sorted
}

#[tokio::test]
async fn a_message_with_any_character_reads_back() {
    let (rig, message) = (Rig::new(&format!("max_retries: 0\n{ENDLESS}")).await, ODD.concat());
    let failure = Some(v1::Failure { kind: FailureKind::Crash.into(), message: message.clone() });
    let lease = rig.work("w").await.lease;
    rig.grpc().report_execution(v1::ReportExecutionRequest { lease, failure, ..Default::default() }).await.unwrap();
    assert_eq!(rig.restart().await.trial(1).await.executions[0].failure.as_ref().unwrap().message, message);
}

#[tokio::test]
async fn names_sort_by_their_bytes() {
    let (rig, names) = (Rig::new(ENDLESS).await, ["B", "Z", "_x", "a", "loss", "é"]);
    let work = rig.work("w").await;
    rig.step(&work, Some(1), &names.map(|name| (name, 1.0))).await.unwrap();
    rig.report(&work, &[]).await.unwrap();
    assert_eq!(rig.client().metric_names(STUDY).await.unwrap(), names);
    assert_eq!(rig.client().result_names(STUDY).await.unwrap(), names);
}

#[tokio::test]
async fn choices_with_any_character_are_sorted_and_found() {
    let rest = format!("sampler: grid\nspace: {{c: {}}}", serde_json::json!(ODD));
    let (rig, spec) = (Rig::new(&rest).await, StudySpec::parse(&file(STUDY, &rest)).unwrap());
    rig.drain().await;
    let found = async |filter: &str, order| {
        let trials = rig.client().page_of_trials(STUDY, &TrialQuery::parse(&spec, filter, order).unwrap()).await;
        Vec::from_iter(trials.unwrap().into_iter().map(|trial| trial.params["c"].to_string()))
    };
    assert_eq!(found("", "c").await, sorted());
    assert_eq!(found("c=B", "").await, ["B"]);
}

#[tokio::test]
async fn the_means_of_huge_tiny_and_infinite_values_are_numbers_like_any_other() {
    let rig = Rig::configured(|_| {}).await;
    rig.create("{name: demo, objective: {metric: loss, goal: min, score: mean}}".into()).await.unwrap();
    let work = rig.work("w").await;
    for (step, sign) in [(1, 1.0), (2, 0.0)] {
        let values = [("loss", 1.0), ("huge", sign * 1e300), ("tiny", sign * 5e-324), ("infinite", 1.0 / sign)];
        rig.step(&work, Some(step), &values).await.unwrap();
    }
    rig.report(&work, &[]).await.unwrap();
    let means = metrics(&[("loss", 1.0), ("huge", 5e299), ("tiny", 0.0), ("infinite", f64::INFINITY)]);
    assert_eq!(rig.trial(1).await.executions[0].metrics, means);
}

#[tokio::test]
async fn of_two_values_for_one_step_in_one_batch_the_later_stays() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.work("w").await;
    let step = |loss| v1::Step { step: Some(1), metrics: metrics(&[("loss", loss)]), erase: Vec::new() };
    let steps = vec![step(f64::NAN), step(2.0), step(3.0)];
    rig.grpc()
        .report_steps(v1::ReportStepsRequest { lease: work.lease.clone(), steps, ..Default::default() })
        .await
        .unwrap();
    rig.report(&work, &[]).await.unwrap();
    assert_eq!(rig.trial(1).await.score, Some(3.0));
}
