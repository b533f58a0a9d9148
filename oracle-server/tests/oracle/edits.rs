//! Changing ranges, steps, seeds and the command of a study that has results.

use serde_json::Value as Json;
use tonic::Code;
use tuner_proto::v1::{self, Assignment, Decision, TrialState};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, assert_refused, file, place, point, x};

fn spec_of(work: &Assignment) -> Json {
    serde_json::from_str(&work.spec).unwrap()
}

#[tokio::test]
async fn a_narrowed_range_keeps_its_results_and_holds_every_new_point() {
    let range = |min, max| format!("space: {{x: {{type: int, min: {min}, max: {max}}}}}\nsampler: grid");
    let rig = Rig::new(&range(1, 4)).await;
    rig.run(1.0).await;
    rig.run(2.0).await;
    // It has no work to lose.
    rig.end(&rig.work("w").await).await.unwrap();
    rig.update(file(STUDY, &range(4, 5))).await.unwrap();
    let rig = rig.restart().await;
    assert_mentions(&rig.drain().await.1.reason, &["all 2 points"]);
    let mut points = Vec::from_iter(rig.trials().await.iter().map(point));
    points.sort();
    assert_eq!((points, rig.best(1).await), (["x=1", "x=2", "x=4", "x=5"].map(String::from).into(), vec![1]));
}

#[tokio::test]
async fn the_advised_range_can_be_sent_back_and_is_then_searched() {
    let rig = Rig::new("space: {x: {type: int, min: 1, max: 5}}\nsampler: grid").await;
    for loss in [5.0, 4.0, 3.0, 2.0, 1.0] {
        rig.run(loss).await;
    }
    let advice = rig.grpc().get_advice(v1::GetAdviceRequest { study: STUDY.into() }).await.unwrap().into_inner();
    assert_mentions(&advice.messages[0], &["set `max: 7` for `x`"]);
    let request = v1::UpdateSpaceRequest { study: STUDY.into(), parameters: advice.wider_ranges };
    rig.grpc().update_space(request).await.unwrap();
    assert_eq!(x(&rig.work("w").await), 6.0);
}

#[tokio::test]
async fn a_trial_of_a_dropped_choice_is_still_run_with_all_its_parameters() {
    let rest = "sampler: grid\nexecutions_per_trial: 2\ntrain: {command: [train]}";
    let rig = Rig::new(&format!("space: {{kind: [sgd, adam], m: {{type: bool, when: {{kind: sgd}}}}}}\n{rest}")).await;
    let first = rig.work("w").await;
    rig.update(file(STUDY, &format!("space: {{kind: adam}}\n{rest}"))).await.unwrap();
    let second = rig.finish(&first, 1.0).await.unwrap();
    let space = &spec_of(&second)["space"];
    assert!(space["m"].is_object() && space["kind"]["values"][0] == "sgd", "{space}");
    rig.finish(&second, 1.0).await;
    assert_eq!(point(rig.work("w").await.trial.as_ref().unwrap()), "kind=adam");
}

#[tokio::test]
async fn a_default_outside_its_range_is_shown_for_old_trials_and_given_to_no_new_one() {
    let space = |more| format!("train: {{command: [train]}}\nspace: {{x: {{type: float, min: 0, max: 1}}{more}}}");
    let rig = Rig::new(&format!("points: [{{x: 0.5}}]\n{}", space(""))).await;
    rig.run(1.0).await;
    let wider = space(", decay: {type: float, min: 1e-6, max: 0.1, log: true, default: 0}");
    rig.update(file(STUDY, &format!("points: [{{x: 0.25}}]\n{wider}"))).await.unwrap();
    let work = rig.work("w").await;
    assert_eq!(point(&rig.trial(1).await), "decay=0.0 x=0.5");
    assert!(x(&work) == 0.25 && !point(work.trial.as_ref().unwrap()).contains("decay=0.0 "));
    // A released worker would refuse it.
    assert_eq!(spec_of(&work)["space"]["decay"]["default"], Json::Null);
}

#[tokio::test]
async fn more_steps_and_seeds_apply_to_the_trials_that_are_not_bound_to_the_old_ones() {
    let study = |steps, executions| {
        let train = format!("train: {{command: [train], max_steps: {steps}}}\nexecutions_per_trial: {executions}");
        format!("{train}\nscheduler: {{type: hyperband, min_steps: 1, factor: 2}}\n{ENDLESS}")
    };
    let rig = Rig::new(&study(2, 1)).await;
    for loss in [1.0, 2.0] {
        let work = rig.work("w").await;
        rig.curve(&work, &[loss]).await;
        rig.report(&work, &[]).await.unwrap();
    }
    let promoted = rig.work("w").await;
    rig.update(file(STUDY, &study(8, 2))).await.unwrap();
    assert_eq!(rig.step(&promoted, Some(2), &[("loss", 0.5)]).await.unwrap(), Decision::Continue);
    assert_eq!(rig.report(&promoted, &[]).await.unwrap(), None);
    let work = rig.work("w").await;
    assert_eq!((place(&work), &spec_of(&work)["train"]["max_steps"]), ((3, 1, 1), &8.into()));
    let trials = rig.trials().await;
    let seen = trials.iter().map(|trial| (trial.state(), trial.max_steps, trial.executions.len()));
    let expected = [(TrialState::Completed, Some(2), 1), (TrialState::Paused, None, 1), (TrialState::Running, None, 2)];
    assert_eq!(Vec::from_iter(seen), expected);
    assert_refused(rig.update(file(STUDY, &study(4, 2))).await, Code::FailedPrecondition, "`train.max_steps`");
    assert_refused(rig.update(file(STUDY, &study(8, 1))).await, Code::FailedPrecondition, "`executions_per_trial`");
}

#[tokio::test]
async fn a_command_that_is_said_to_train_the_same_keeps_its_trials_and_checkpoints() {
    let study = |train| file(STUDY, &format!("train: {train}\n{ENDLESS}"));
    let rig = Rig::new(&format!("train: {{command: [python, a.py]}}\n{ENDLESS}")).await;
    rig.run(1.0).await;
    let work = rig.work("w").await;
    rig.curve(&work, &[2.0]).await;
    rig.checkpoint(&work, 1).await;
    let update = async |spec| {
        rig.grpc().update_study(v1::UpdateStudyRequest { spec, same_training: true, ..Default::default() }).await
    };
    let unbuffered = study("{command: [python, -u, a.py], env: {A: b}}");
    assert_refused(rig.update(unbuffered.clone()).await, Code::FailedPrecondition, "`train.command`");
    assert_refused(update(study("{command: [other], patience: 3}")).await, Code::FailedPrecondition, "patience");
    assert!(!rig.study().await.spec.contains("other"));
    update(unbuffered).await.unwrap();
    let again = rig.work("w").await;
    assert_eq!((&spec_of(&again)["train"]["command"][1], again.resume.is_some()), (&"-u".into(), true));
}
