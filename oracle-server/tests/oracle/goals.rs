//! Several objectives, and constraints.

use tonic::Code;
use tuner_proto::v1::{Decision, StudyState};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, assert_refused, file};

const TWO: &str = "objectives: [{metric: loss, goal: minimize}, {metric: speed, goal: maximize}]";

async fn front(rig: &Rig) -> Vec<u32> {
    rig.client().front(STUDY, 1000).await.unwrap().iter().map(|trial| trial.number).collect()
}

#[tokio::test]
async fn the_front_and_the_kept_models_are_the_feasible_trials_that_none_beats() {
    let rig = Rig::new(&format!("{TWO}\nconstraints: {{size: {{max: 10}}}}\nkeep_models: 1\n{ENDLESS}")).await;
    let results = [(1., 1., 5.), (3., 3., 5.), (0., 9., 11.), (1., 2., 10.), (4., 2., 5.), (9., 8., 5.), (3., 3., 1.)];
    for (loss, speed, size) in results {
        rig.run_with_model(&[("loss", loss), ("speed", speed), ("size", size)]).await;
    }
    let rig = rig.restart().await;
    assert_eq!((front(&rig).await, rig.with_models().await), (vec![4, 2, 6], vec![2, 4, 6]));
    // A released client gets the primary objective's order, in which a tie goes to the trial on the front.
    assert_eq!((rig.best(10).await, rig.study().await.best.unwrap().values), (vec![4, 1, 2, 7, 5, 6], vec![1.0, 2.0]));
    assert_eq!(rig.trial(3).await.infeasible, "`size` is 11.0, and must be at most 10");

    let edit =
        async |bound| rig.update(file(STUDY, &format!("{TWO}\nconstraints: {bound}\nkeep_models: 1\n{ENDLESS}"))).await;
    assert_refused(edit("{sise: {max: 10}}").await, Code::FailedPrecondition, "did you mean `size`");
    edit("{size: {max: 0}}").await.unwrap();
    assert_eq!((front(&rig).await, rig.with_models().await), (Vec::new(), vec![2, 4, 6]));
}

#[tokio::test]
async fn a_changed_bound_ranks_the_stored_trials_anew() {
    let study = |most| format!("constraints: {{size: {{max: {most}}}}}\ntarget_score: 1\n{ENDLESS}");
    let rig = Rig::new(&study(10)).await;
    rig.run_with_model(&[("loss", 0.5), ("size", 20.0)]).await;
    assert_eq!((rig.study().await.state(), rig.study().await.best), (StudyState::Running, None));
    assert_mentions(&rig.client().model(STUDY, None, None).await.unwrap_err().to_string(), &["is infeasible"]);
    rig.run_with_model(&[("loss", 2.0), ("size", 5.0)]).await;
    rig.run_with_model(&[("loss", 0.1), ("size", f64::NAN)]).await;
    assert_eq!(rig.best(5).await, [2]);
    assert_eq!(rig.update(file(STUDY, &study(30))).await.unwrap().state(), StudyState::Finished);
    assert_eq!((rig.best(5).await, rig.client().model(STUDY, None, None).await.unwrap().trial.number), (vec![1, 2], 1));
    rig.update(file(STUDY, ENDLESS)).await.unwrap();
    assert_eq!(rig.best(5).await, [3, 1, 2]);
}

#[tokio::test]
async fn a_misspelt_metric_halts_the_study_and_its_mend_keeps_the_trial() {
    let study = |name| format!("constraints: {{{name}: {{max: 10}}}}\n{ENDLESS}");
    let rig = Rig::new(&study("latncy")).await;
    let work = rig.work("w").await;
    rig.step(&work, Some(1), &[("loss", 1.0), ("latency", 3.0), ("size", 7.0)]).await.unwrap();
    rig.step(&work, Some(2), &[("loss", 0.5), ("latency", 4.0)]).await.unwrap();
    rig.report(&work, &[]).await.unwrap();
    assert_mentions(&rig.stopped("w").await.reason, &["did not report `latncy`", "did you mean `latency`"]);
    // It was not reported at the scored step.
    let mended = rig.update(file(STUDY, &study("size"))).await.unwrap();
    assert_eq!(mended.state(), StudyState::Running);
    assert_eq!(mended.best.unwrap().executions[0].metrics["size"], 7.0);
}

#[tokio::test]
async fn an_infeasible_trial_does_not_prune_the_feasible_ones() {
    let scheduler = "scheduler: {type: asha, min_steps: 1, max_steps: 2}";
    let mut rig = Rig::new(&format!("{scheduler}\nconstraints: {{size: {{max: 10}}}}\n{ENDLESS}")).await;
    for loss in [1.0, 2.0, 3.0] {
        let work = rig.work("w").await;
        assert_eq!(rig.step(&work, Some(1), &[("loss", loss)]).await.unwrap(), Decision::Continue);
        rig.report(&work, &[("size", 99.0)]).await.unwrap();
        rig = if loss == 2.0 { rig.restart().await } else { rig };
    }
}
