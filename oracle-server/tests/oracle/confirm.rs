//! Confirming the leaders on fresh seeds.

use std::collections::HashSet;

use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{self, Assignment, FailureKind, StudyState};

use crate::support::{Rig, STUDY, assert_mentions, file, place, request, seed, x};

const STUDY_KEYS: &str = "space: {x: {type: int, min: 1, max: 9}}\nsampler: grid\nconfirm: {top: 2, executions: 3}";

/// A lower `x` is really better, but the first run of `x = 3` is lucky.
fn loss(work: &Assignment) -> f64 {
    match place(work) {
        (3, ..) => 0.0,
        (_, execution, _) => x(work) + f64::from(execution) / 100.0,
    }
}

/// Works until the study stops, with a restart before each claim. Gives the seeds.
async fn run(mut rig: Rig) -> (Rig, Vec<u32>) {
    let mut seeds = Vec::new();
    loop {
        rig = rig.restart().await;
        let Answer::Assignment(work) = rig.ask(request("w")).await.unwrap() else { return (rig, seeds) };
        let mut next = Some(work);
        while let Some(work) = next {
            assert_eq!(rig.study().await.state(), StudyState::Running);
            seeds.push(seed(&work));
            next = rig.finish(&work, loss(&work)).await;
        }
    }
}

#[tokio::test]
async fn a_lucky_leader_loses_its_place_to_the_one_that_holds() {
    let (rig, seeds) = run(Rig::new(&format!("{STUDY_KEYS}\nmax_trials: 4")).await).await;
    assert_eq!((seeds.len(), HashSet::<_>::from_iter(seeds).len()), (10, 10));
    let confirmed = Vec::from_iter(rig.trials().await.iter().map(|trial| trial.confirms));
    assert_eq!(confirmed, [None, None, None, None, Some(3), Some(1)]);
    assert_eq!((rig.study().await.state(), rig.best(9).await), (StudyState::Finished, vec![6, 5, 2, 4]));

    let advice = rig.grpc().get_advice(v1::GetAdviceRequest { study: STUDY.into() }).await.unwrap().into_inner();
    assert!(advice.lead.is_some_and(|lead| lead.is_clear && (lead.leader, lead.runner_up) == (6, 5)));
    assert_mentions(&advice.messages[0], &["Trial 6 is really ahead of trial 5"]);
}

#[tokio::test]
async fn a_study_that_goes_on_confirms_only_its_new_leaders() {
    let (rig, _) = run(Rig::new(&format!("{STUDY_KEYS}\nmax_trials: 3")).await).await;
    rig.update(file(STUDY, &format!("{STUDY_KEYS}\nmax_trials: 4"))).await.unwrap();
    let (rig, seeds) = run(rig).await;
    assert_eq!(seeds.len(), 1);
    // Its confirmation goes with it, and trial 2 moves up.
    let study = rig.client().set_trials_aside(STUDY, vec![1], String::new()).await.unwrap();
    assert_eq!((study.status.tally.set_aside, study.status.state), (2, tuner_core::StudyState::Running));
    let (rig, seeds) = run(rig).await;
    assert_eq!((seeds.len(), rig.study().await.best.unwrap().confirms), (3, Some(2)));
}

#[tokio::test]
async fn a_leader_whose_confirmation_has_no_score_is_warned_of_until_it_is_confirmed_anew() {
    let rig = Rig::new(&format!("{STUDY_KEYS}\nmax_trials: 2")).await;
    rig.run(1.0).await;
    rig.run(2.0).await;
    rig.fail(&rig.work("w").await, FailureKind::Diverged).await;
    let (rig, _) = run(rig).await;
    let study = rig.study().await;
    assert_eq!(study.best.unwrap().confirms, Some(2));
    assert_mentions(&study.warnings[0].message, &["trial 1 was among the leaders", "set trial 3 aside"]);
    rig.client().set_trials_aside(STUDY, vec![3], String::new()).await.unwrap();
    let study = run(rig).await.0.study().await;
    assert_eq!((study.best.unwrap().confirms, study.warnings), (Some(1), Vec::new()));
}

#[tokio::test]
async fn a_leader_that_proves_infeasible_gives_its_turn_to_the_next() {
    let rig = Rig::new(&format!("{STUDY_KEYS}\nmax_trials: 3\nconstraints: {{size: {{max: 1}}}}")).await;
    while let Answer::Assignment(work) = rig.ask(request("w")).await.unwrap() {
        let size = if place(&work).0 > 3 && x(&work) < 3.0 { 2.0 } else { 1.0 };
        rig.report(&work, &[("loss", x(&work)), ("size", size)]).await.unwrap();
    }
    assert_eq!((rig.best(9).await, rig.trial(6).await.confirms), (vec![6], Some(3)));
}

#[tokio::test]
async fn without_the_key_a_confirmation_ranks_by_its_score() {
    let (rig, _) = run(Rig::new(&format!("{STUDY_KEYS}\nmax_trials: 2")).await).await;
    rig.update(file(STUDY, STUDY_KEYS.rsplit_once('\n').unwrap().0)).await.unwrap();
    rig.run(1.5).await;
    assert_eq!(rig.best(9).await, [3, 5, 4]);
}

#[tokio::test]
async fn the_claim_that_ends_a_search_gets_a_confirmation_that_no_rung_stops() {
    let keys = "scheduler: {type: hyperband, min_steps: 1, max_steps: 3}\nmax_trials: 2\nracing: true";
    let rig = Rig::new(&format!("{STUDY_KEYS}\n{keys}\nmax_duration: 1h")).await;
    for _ in 0..3 {
        let work = rig.work("w").await;
        rig.curve(&work, &[1.0, 1.0, 1.0][..work.pause_at.unwrap_or(3) as usize]).await;
        rig.report(&work, &[]).await.unwrap();
    }
    let (first, second) = (rig.work("w").await, rig.work("other").await);
    assert_eq!([&first, &second].map(|work| (place(work), work.pause_at)), [((3, 1, 1), None), ((3, 2, 1), None)]);
}
