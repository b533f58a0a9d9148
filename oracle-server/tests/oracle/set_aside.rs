//! Setting trials aside, stopping one, training a point again, and notes.

use tonic::Code;
use tuner_core::{Annotation, Params, Value};
use tuner_proto::v1::{self, Decision, StudyState, TrialState};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, assert_refused, file, numbers, place, seed, x};

const GRID: &str = "space: {x: {type: int, min: 1, max: 3}}\nsampler: grid";

#[tokio::test]
async fn a_trial_that_is_set_aside_is_neither_ranked_nor_tried_until_it_is_brought_back() {
    let rig = Rig::new(&format!("{GRID}\nkeep_models: 1\ntarget_score: 0")).await;
    for loss in [2.0, -9.0] {
        rig.run_with_model(&[("loss", loss)]).await;
    }
    assert_eq!(rig.study().await.state(), StudyState::Finished);
    rig.client().set_trials_aside(STUDY, vec![2], "a leak".into()).await.unwrap();
    let rig = rig.restart().await;
    assert_eq!((rig.best(5).await, rig.trial(2).await.set_aside), (vec![1], "a leak".into()));
    rig.run_with_model(&[("loss", 1.0)]).await;
    assert_eq!((rig.trial(3).await.params, rig.with_models().await), (rig.trial(2).await.params, vec![2, 3]));
    let request = v1::ListTrialsRequest { study: STUDY.into(), order_by: "best".into(), ..Default::default() };
    assert_eq!(numbers(&rig.grpc().list_trials(request).await.unwrap().into_inner().trials), [3, 1, 2]);

    rig.client().bring_trials_back(STUDY, Vec::new()).await.unwrap();
    assert_eq!((rig.best(5).await, rig.study().await.state()), (vec![2, 3, 1], StudyState::Finished));
    assert_eq!(rig.client().model(STUDY, None, None).await.unwrap().trial.number, 2);
}

#[tokio::test]
async fn a_false_winner_prunes_no_others_while_it_is_set_aside() {
    let rig = Rig::new(&format!("scheduler: {{type: asha, min_steps: 1, max_steps: 2}}\n{ENDLESS}")).await;
    let first_step = async |loss| {
        let work = rig.work("w").await;
        let decision = rig.step(&work, Some(1), &[("loss", loss)]).await.unwrap();
        rig.report(&work, &[]).await.unwrap();
        decision
    };
    first_step(0.0).await;
    rig.client().set_trials_aside(STUDY, vec![1], String::new()).await.unwrap();
    assert_eq!(first_step(2.0).await, Decision::Continue);
    rig.client().bring_trials_back(STUDY, vec![1]).await.unwrap();
    assert_eq!(first_step(1.0).await, Decision::Stop);
}

#[tokio::test]
async fn a_refused_list_sets_nothing_aside() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    for (trials, code, part) in [(vec![1, 2], Code::NotFound, "no trial 2"), (vec![], Code::InvalidArgument, "trials")]
    {
        let request = v1::SetTrialsAsideRequest { study: STUDY.into(), trials, ..Default::default() };
        assert_refused(rig.grpc().set_trials_aside(request).await, code, part);
    }
    assert_eq!(rig.best(1).await, [1]);
}

#[tokio::test]
async fn a_stopped_trial_keeps_its_score_so_far_and_its_workers_go_on_to_others() {
    let rig = Rig::new(&format!("executions_per_trial: 3\nmax_parallel_trials: 1\n{ENDLESS}")).await;
    let (first, second) = (rig.work("a").await, rig.work("b").await);
    rig.curve(&first, &[3.0, 2.0]).await;
    for _ in 0..2 {
        assert_mentions(&rig.client().stop_trial(STUDY, 1).await.unwrap().message.unwrap(), &["stopped by hand"]);
    }
    let rig = rig.restart().await;
    assert_eq!(rig.heartbeat(&second).await.unwrap(), Decision::Stop);
    assert_eq!(rig.finish(&first, 0.0).await, None);
    let trial = rig.trial(1).await;
    assert_eq!((trial.state(), trial.executions[0].score), (TrialState::Pruned, Some(2.0)));
    assert_eq!(place(&rig.work("a").await), (2, 1, 1));
}

#[tokio::test]
async fn a_point_that_was_tried_is_named_or_trained_again_on_fresh_seeds() {
    let rig = Rig::new(&format!("{GRID}\nmax_trials: 1")).await;
    let first = rig.work("w").await;
    rig.finish(&first, 1.0).await;
    let add = async |again| {
        let points = [1, 2].map(|x| Params::from([("x".to_owned(), Value::Int(x))])).into();
        let (study, tried) = rig.client().add_or_repeat_points(STUDY, points, again).await.unwrap();
        (study.status.tally.trials, tried)
    };
    assert_eq!(add(false).await, (1, vec![Some(1), None]));
    assert_eq!([add(true).await.0, add(true).await.0], [2, 2]);
    let again = rig.work("w").await;
    assert!(x(&again) == x(&first) && seed(&again) != seed(&first));
}

#[tokio::test]
async fn a_point_is_trained_again_to_the_top_even_if_the_space_has_lost_it() {
    let study =
        |min| format!("{}\nscheduler: {{type: hyperband, min_steps: 1, max_steps: 3}}", GRID.replace("min: 1", min));
    let rig = Rig::new(&study("min: 1")).await;
    let first = rig.work("w").await;
    rig.curve(&first, &[1.0]).await;
    rig.end(&first).await.unwrap();
    rig.update(file(STUDY, &study("min: 2"))).await.unwrap();
    assert_mentions(&rig.trial(1).await.message, &["stopped by a change of the space"]);
    let point = Params::from([("x".to_owned(), Value::Float(1.0))]);
    rig.client().add_or_repeat_points(STUDY, vec![point], true).await.unwrap();
    rig.update(file(STUDY, &study("min: 2"))).await.unwrap();
    let again = rig.work("w").await;
    assert_eq!((x(&again), again.pause_at), (1.0, None));
}

#[tokio::test]
async fn notes_outlast_a_restart_an_edit_and_the_end_of_their_trial() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.work("w").await;
    let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
    let annotate = async |trial, note: Option<&str>, add, remove| {
        rig.client().annotate(STUDY, trial, Annotation::new(note.map(Into::into), words(add), words(remove))).await
    };
    for trial in [None, Some(1)] {
        annotate(trial, Some("it's <odd>"), &["b", "a"], &[]).await.unwrap();
        annotate(trial, None, &["c"], &["b"]).await.unwrap();
        assert_mentions(&annotate(trial, Some("lost"), &[" "], &[]).await.unwrap_err().to_string(), &["a tag"]);
    }
    rig.finish(&work, 1.0).await;
    rig.update(file(STUDY, ENDLESS)).await.unwrap();
    let rig = rig.restart().await;
    let (study, trial) = (rig.study().await, rig.trial(1).await);
    for notes in [(study.note, study.tags), (trial.note, trial.tags)] {
        assert_eq!(notes, ("it's <odd>".to_owned(), words(&["a", "c"])));
    }
}
