//! Reports whose objective is missing, or cannot be read without a guess.

use tuner_core::work::Report;
use tuner_proto::v1::{Decision, ExecutionState, StudyState};

use crate::support::*;

fn unclear() -> Report {
    Report { metrics: [("loss", 0.1)].into(), unclear: Some("there are two losses".into()), ..Report::default() }
}

#[tokio::test]
async fn an_unclear_number_halts_the_study_and_no_edit_turns_it_into_a_score() {
    for objective in ["loss, goal: minimize", "other, goal: minimize", "loss, score: mean, goal: minimize"] {
        let rig = Rig::new("").await;
        let work = rig.work("w").await;
        rig.step(&work, Some(1), &[("loss", 0.2), ("other", 0.3)]).await.unwrap();
        rig.send(&work, unclear()).await;
        assert_mentions(&rig.stopped("w").await.reason, &["there are two losses", "run the study again"]);

        let rig = rig.restart().await;
        let mended = file(STUDY, "").replace("loss, goal: minimize", objective);
        assert_eq!(rig.update(mended).await.unwrap().state(), StudyState::Running, "{objective}");
        assert_eq!(place(&rig.work("w").await), (1, 1, 2), "{objective}");
    }
}

#[tokio::test]
async fn an_unclear_number_voids_a_ruling_though_other_trials_have_scores() {
    let rig = Rig::new(&format!("{ENDLESS}\nscheduler: {{type: asha, max_steps: 9}}")).await;
    rig.run(1.0).await;
    let work = rig.work("w").await;
    assert_eq!(rig.step(&work, Some(1), &[("loss", 2.0)]).await.unwrap(), Decision::Stop);
    rig.send(&work, unclear()).await;
    assert_mentions(&rig.stopped("w").await.reason, &["there are two losses", "fresh study"]);
    let execution = rig.trial(2).await.executions.remove(0);
    assert_eq!((execution.state(), execution.score), (ExecutionState::Unscored, None));
}

#[tokio::test]
async fn the_halt_for_a_missing_objective_repeats_the_warnings() {
    let rig = Rig::new("").await;
    let warnings = vec!["`loss` was seen\nin line 3".to_owned()];
    rig.send(&rig.work("w").await, Report { warnings, ..Report::default() }).await;
    assert_mentions(&rig.stopped("w").await.reason, &["without reporting", "`loss` was seen in line 3"]);
}
