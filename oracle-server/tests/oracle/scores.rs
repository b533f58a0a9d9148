//! From reported metrics to scores.

use tuner_proto::v1::{self, ExecutionState, FailureKind, StudyState, TrialState};

use crate::support::*;

#[tokio::test]
async fn a_trial_keeps_every_execution_and_scores_their_mean() {
    let rig = Rig::new("executions_per_trial: 3").await;
    let mut next = Some(rig.work("w").await);
    for loss in [1.0, 2.0, 6.0] {
        assert_eq!(rig.trial(1).await.score, None);
        next = rig.finish(&next.unwrap(), loss).await;
    }
    let trial = rig.trial(1).await;
    assert_eq!(trial.executions.iter().map(v1::Execution::score).collect::<Vec<_>>(), [1.0, 2.0, 6.0]);
    assert_eq!((trial.state(), trial.score, trial.stddev), (TrialState::Completed, Some(3.0), Some(7_f64.sqrt())));
}

#[tokio::test]
async fn reports_merge_and_other_metrics_leave_the_score_alone() {
    let rig = Rig::new("").await;
    let work = rig.work("w").await;
    for (step, loss) in [(5, 0.25), (10, 0.5)] {
        rig.step(&work, Some(step), &[("loss", loss)]).await.unwrap();
    }
    for step in 1..=10 {
        rig.step(&work, Some(step), &[("train_loss", step as f64)]).await.unwrap();
    }
    rig.step(&work, None, &[("test_accuracy", 0.9)]).await.unwrap();
    rig.report(&work, &[("seconds", 7.0)]).await.unwrap();

    let execution = rig.trial(1).await.executions.remove(0);
    assert_eq!((execution.score, execution.best_step, execution.steps), (Some(0.25), Some(5), 10));
    let kept = metrics(&[("loss", 0.25), ("train_loss", 5.0), ("test_accuracy", 0.9), ("seconds", 7.0)]);
    assert_eq!(execution.metrics, kept);
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 14);
}

#[tokio::test]
async fn each_execution_keeps_its_own_curve() {
    let rig = Rig::new("executions_per_trial: 3").await;
    let mut next = Some(rig.work("w").await);
    while let Some(work) = next {
        let steps = (1..=5)
            .map(|step| v1::Step { step: Some(step), metrics: metrics(&[("loss", 1.0)]), erase: Vec::new() })
            .collect();
        rig.grpc()
            .report_steps(v1::ReportStepsRequest { steps_before: None, lease: work.lease.clone(), steps, log: None })
            .await
            .unwrap();
        next = rig.report(&work, &[]).await.unwrap();
    }
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 15);
}

#[tokio::test]
async fn the_objective_says_which_step_is_scored() {
    for (objective, step) in [("minimize", 0), ("maximize", 1), ("minimize, score: last", 2)] {
        let rig = Rig::new("").await;
        rig.update(file(STUDY, "").replace("minimize", objective)).await.unwrap();
        let work = rig.work("w").await;
        for (step, loss) in [(2, 2.0), (0, 1.0), (1, 3.0)] {
            rig.step(&work, Some(step), &[("loss", loss)]).await.unwrap();
        }
        rig.report(&work, &[]).await.unwrap();
        assert_eq!(rig.trial(1).await.executions[0].best_step, Some(step), "{objective}");
    }
}

#[tokio::test]
async fn a_mean_averages_every_metric_and_is_compared_at_rungs() {
    let rig = Rig::new("").await;
    let rest = format!("{ENDLESS}\nscheduler: {{type: asha, min_steps: 2, max_steps: 3}}");
    rig.update(file(STUDY, &rest).replace("minimize", "minimize, score: mean")).await.unwrap();
    for losses in [[1.0, 2.0, 6.0], [4.0, 0.0, 0.0]] {
        let work = rig.work("w").await;
        rig.step(&work, Some(1), &[("size", 10.0)]).await.unwrap();
        rig.step(&work, Some(2), &[("size", 20.0)]).await.unwrap();
        rig.curve(&work, &losses).await;
        rig.report(&work, &[]).await.unwrap();
    }
    let (whole, pruned) = (rig.trial(1).await.executions.remove(0), rig.trial(2).await.executions.remove(0));
    assert_eq!((whole.score, whole.best_step), (Some(3.0), Some(3)));
    assert_eq!(whole.metrics, metrics(&[("loss", 3.0), ("size", 15.0)]));
    assert_eq!((pruned.state(), pruned.score), (ExecutionState::Pruned, Some(2.0)));
}

#[tokio::test]
async fn non_finite_values_are_shown_but_never_ranked() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(f64::NAN).await;
    rig.run(f64::NEG_INFINITY).await;
    let work = rig.work("w").await;
    for (step, loss) in [(1, f64::NAN), (2, 4.0), (3, f64::NEG_INFINITY)] {
        rig.step(&work, Some(step), &[("loss", loss)]).await.unwrap();
    }
    rig.report(&work, &[]).await.unwrap();

    let trials = rig.trials().await;
    assert!(trials[0].executions[0].metrics["loss"].is_nan());
    assert_eq!(trials[0].executions[0].failure.as_ref().unwrap().kind(), FailureKind::Diverged);
    assert_eq!(trials[1].executions[0].metrics["loss"], f64::NEG_INFINITY);
    assert_eq!(trials[2].score, Some(4.0));
    assert_eq!(rig.best(10).await, [3]);
}

#[tokio::test]
async fn a_misspelt_objective_halts_after_one_execution_which_counts_once_it_is_mended() {
    let named = |metric: &str| file(STUDY, "executions_per_trial: 2").replace("loss", metric);
    let rig = Rig::new("").await;
    rig.update(named("val_acc")).await.unwrap();
    let work = rig.work("w").await;
    rig.step(&work, Some(1), &[("val_accuracy", 0.75), ("loss", 2.0)]).await.unwrap();
    assert_eq!(rig.report(&work, &[]).await.unwrap(), None);
    let stopped = rig.stopped("w").await;
    assert_eq!(stopped.state(), StudyState::Halted);
    assert_mentions(&stopped.reason, &["`val_acc`", "did you mean `val_accuracy`?", "`loss`"]);

    let rig = rig.restart().await;
    assert_eq!(rig.update(named("val_accuracy")).await.unwrap().state(), StudyState::Running);
    let first = rig.trial(1).await.executions.remove(0);
    assert_eq!((first.state(), first.score, first.failure), (ExecutionState::Completed, Some(0.75), None));
    assert_eq!(place(&rig.work("w").await), (1, 2, 1));
}

#[tokio::test]
async fn mended_training_code_runs_the_unscored_execution_again() {
    let rig = Rig::new("max_retries: 0").await;
    rig.report(&rig.work("w").await, &[]).await.unwrap();
    rig.update(file(STUDY, "max_retries: 0")).await.unwrap();
    rig.run(1.0).await;
    assert_eq!(rig.trial(1).await.score, Some(1.0));
}

#[tokio::test]
async fn a_missing_objective_is_a_failed_attempt_once_the_name_has_worked() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let retry = rig.report(&rig.work("w").await, &[]).await.unwrap().unwrap();
    assert_eq!(place(&retry), (2, 1, 2));
}
