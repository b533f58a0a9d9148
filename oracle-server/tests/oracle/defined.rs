//! Trials that their clients define, prune or add.

use serde_json::{Value as Json, json};
use tuner_proto::v1::{StudyState, TrialState};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, file};

const BY_RUN: &str = "define_by_run: true";

fn definition(name: &str, value: i64, max: i64) -> Json {
    json!({"params": {name: {"intValue": value}}, "parameters": [{"name": name, "int": {"min": 0, "max": max}}]})
}

impl Rig {
    async fn stored_space(&self) -> Json {
        serde_json::from_str::<Json>(&self.study().await.spec).unwrap()["space"].take()
    }
}

#[tokio::test]
async fn the_space_grows_with_its_trials_is_never_used_up_and_survives_a_restart_and_its_file() {
    let rig = Rig::new(BY_RUN).await;
    let first = [rig.work("a").await, rig.work("b").await, rig.work("c").await];
    for (work, definition) in first.iter().zip([definition("n", 1, 1), definition("n", 2, 3), definition("m", 0, 1)]) {
        let attributes = json!({"note": "[1, 2]"});
        let report =
            json!({"lease": work.lease, "metrics": {"loss": 1}, "definition": definition, "attributes": attributes});
        rig.answer("ReportExecution", report).await;
    }
    let rig = rig.restart().await;
    rig.update(file(STUDY, BY_RUN)).await.unwrap();
    let space = rig.stored_space().await;
    assert_eq!((&space["n"]["max"], &space["m"]["max"]), (&json!(3), &json!(1)));
    let trial = rig.trial(2).await;
    assert_eq!((Vec::from_iter(trial.params.keys()), &*trial.attributes["note"]), (vec![&"n".to_owned()], "[1,2]"));
    for _ in 0..20 {
        let work = rig.work("a").await;
        assert_eq!(work.trial.as_ref().unwrap().params.len(), 2);
        rig.finish(&work, 0.5).await;
    }
}

#[tokio::test]
async fn a_refused_definition_changes_nothing() {
    let rig = Rig::new(&format!("{BY_RUN}\nspace: {{kind: [a, b]}}")).await;
    let (work, before) = (rig.work("a").await, rig.stored_space().await);
    for (fields, words) in [
        (json!({"definition": definition("kind", 1, 3)}), "cannot also be an int"),
        (json!({"definition": definition("n", 1, -1)}), "is above `max`"),
        (json!({"definition": {"params": {"n": {"intValue": 1}}}}), "unknown parameter"),
        (json!({"definition": {"params": {"kind": {"floatValue": "NaN"}}}}), "finite"),
        (json!({"attributes": {"note": "not JSON"}}), "expected JSON"),
        (json!({"attributes": {"note": format!("{}{}", "[".repeat(127), "]".repeat(127))}}), "nested"),
    ] {
        let mut report = fields;
        report["lease"] = work.lease.clone().into();
        assert_mentions(&rig.refusal("ReportExecution", report).await, &["400", words]);
    }
    assert_eq!((rig.stored_space().await, rig.trial(1).await.state()), (before, TrialState::Running));

    let fixed = Rig::new(ENDLESS).await;
    let report = json!({"lease": fixed.work("a").await.lease, "definition": definition("x", 1, 1)});
    assert_mentions(&fixed.refusal("ReportExecution", report).await, &["define_by_run"]);
}

#[tokio::test]
async fn a_trial_that_prunes_itself_keeps_its_score_so_far_and_is_not_ranked() {
    let rig = Rig::new(ENDLESS).await;
    for (trial, losses, score) in [(1, &[3.0, 2.0][..], Some(2.0)), (2, &[], None)] {
        let work = rig.work("a").await;
        rig.curve(&work, losses).await;
        rig.answer("ReportExecution", json!({"lease": work.lease, "pruned": true})).await;
        let trial = rig.trial(trial).await;
        assert_eq!((trial.state(), trial.score, trial.executions[0].score), (TrialState::Pruned, None, score));
    }
    assert!(rig.restart().await.best(5).await.is_empty());
}

#[tokio::test]
async fn added_trials_are_ranked_halt_nothing_and_are_not_added_twice() {
    let rig = Rig::new(&format!("{BY_RUN}\non_error: abort")).await;
    let trials = json!([
        {"report": {"definition": definition("n", 1, 9), "metrics": {"loss": 2}}},
        {"report": {"failure": {"message": "it broke"}}},
        {"report": {"definition": definition("n", 2, 9)}, "steps": [{"step": 1, "metrics": {"loss": 1}}]},
        {"report": {}},
        {"report": {"definition": definition("n", 7, 9)}, "pending": true},
    ]);
    let request = json!({"study": STUDY, "trials": trials, "trialsBefore": 0});
    assert_eq!(rig.answer("AddTrials", request.clone()).await["first"], 1);
    assert_mentions(&rig.refusal("AddTrials", request).await, &["has 5 trials"]);
    let rig = rig.restart().await;
    let study = rig.study().await;
    assert_eq!((rig.best(5).await, study.state(), study.tally.unwrap().failed), (vec![3, 1], StudyState::Running, 2));
    assert_eq!(rig.work("a").await.trial.unwrap().number, 5);

    let trained = Rig::new("train: {command: [t]}").await;
    assert_mentions(&trained.refusal("AddTrials", json!({"study": STUDY})).await, &["has `train`"]);
}

#[tokio::test]
async fn without_define_by_run_an_added_trial_is_a_whole_point_of_the_space() {
    let rig = Rig::new(ENDLESS).await;
    let request = |params| json!({"study": STUDY, "trials": [{"report": {"definition": {"params": params}}}]});
    assert_mentions(&rig.refusal("AddTrials", request(json!({"x": {"floatValue": 2}}))).await, &["from 0.0 to 1.0"]);
    assert_mentions(&rig.refusal("AddTrials", request(json!({}))).await, &["no value for `x`"]);
    rig.answer("AddTrials", request(json!({"x": {"floatValue": 1}}))).await;
    assert!(rig.update(file(STUDY, &format!("{BY_RUN}\n{ENDLESS}"))).await.is_err());
}

#[tokio::test]
async fn when_define_by_run_ends_a_waiting_trial_becomes_a_point_of_the_new_space() {
    let rig = Rig::new(BY_RUN).await;
    let waiting = json!({"report": {"definition": definition("n", 7, 9)}, "pending": true});
    rig.answer("AddTrials", json!({"study": STUDY, "trials": [waiting]})).await;
    rig.update(file(STUDY, "space: {n: {type: int, min: 0, max: 100}, m: 3}")).await.unwrap();
    let work = rig.answer("CreateTrial", json!({"study": STUDY, "workerId": "w"})).await;
    assert_eq!(work["assignment"]["trial"]["params"], json!({"n": {"intValue": "7"}, "m": {"intValue": "3"}}));
}
