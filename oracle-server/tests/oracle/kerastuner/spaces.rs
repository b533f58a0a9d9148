//! Discovering a space from workers, and showing it to them.

use tuner_proto::keras_tuner::Sampling;
use tuner_proto::v1::StudyState;

use super::*;

const GRID: &str = "sampler: grid";

fn value(kind: Kind) -> kt::Value {
    kt::Value { kind: Some(kind) }
}

fn text(text: &str) -> kt::Value {
    value(Kind::StringValue(text.into()))
}

fn when(parent: &str, value: kt::Value) -> kt::Condition {
    let parent = kt::condition::Parent { name: parent.into(), values: vec![value] };
    kt::Condition { kind: Some(kt::condition::Kind::Parent(parent)) }
}

fn int(name: &str, min_value: i64, max_value: i64, conditions: &[kt::Condition]) -> kt::Int {
    let (sampling, conditions) = (Sampling::Linear.into(), conditions.to_vec());
    kt::Int { name: name.into(), min_value, max_value, step: 1, sampling, default: min_value, conditions }
}

fn float(name: &str, min_value: f64, max_value: f64, step: f64, sampling: Sampling) -> kt::Float {
    let sampling = sampling.into();
    kt::Float { name: name.into(), min_value, max_value, step, sampling, default: min_value, conditions: Vec::new() }
}

fn choice(name: &str, values: Vec<kt::Value>) -> kt::Choice {
    kt::Choice { name: name.into(), default: values.first().cloned(), values, ..Default::default() }
}

fn ints(int_space: Vec<kt::Int>) -> Space {
    Space { int_space, ..Default::default() }
}

fn floats(float_space: Vec<kt::Float>) -> Space {
    Space { float_space, ..Default::default() }
}

/// Every point of a space that is declared before the search begins.
async fn grid(space: Space) -> Vec<String> {
    let rig = served(GRID).await;
    let tuner = Tuner::new(&rig, "a");
    tuner.declare(&space).await;
    tuner.search(&space).await
}

#[tokio::test]
async fn others_wait_while_the_first_trial_discovers_the_space() {
    let rig = served(GRID).await;
    let (tuner, other) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    let first = tuner.work().await;
    assert_eq!(values(&first), "");
    other.assert_idle().await;

    let space = ints(vec![kt::Int { default: 2, ..int("n", 1, 3, &[]) }]);
    tuner.update(&first, 0, &[("loss", 0.0)]).await;
    let (points, ()) = tokio::join!(other.search(&space), tuner.end(&first, TrialStatus::Completed, &space));
    assert_eq!(points, ["n=1", "n=3"]);
    assert_eq!(values(&tuner.best(1).await[0]), "n=2");
}

#[tokio::test]
async fn the_studys_own_parameter_wins_and_the_others_are_added() {
    let rig = served("sampler: grid\nspace: {n: 7}").await;
    let points = Tuner::new(&rig, "a").search(&ints(vec![int("n", 1, 3, &[]), int("m", 1, 2, &[])])).await;
    assert_eq!(points, ["n=7", "m=2 n=7"]);
}

#[tokio::test]
async fn a_discovery_does_not_lift_a_halt() {
    let rig = served(&format!("{ENDLESS}\non_error: abort")).await;
    let (a, b) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    let (failing, late) = (a.work().await, b.work().await);
    a.end(&failing, TrialStatus::Failed, &Space::default()).await;
    b.update(&late, 0, &[("loss", 1.0)]).await;
    b.end(&late, TrialStatus::Completed, &ints(vec![int("n", 1, 3, &[])])).await;
    assert_eq!((rig.study().await.state(), rig.best(1).await), (StudyState::Halted, vec![2]));
}

#[tokio::test]
async fn a_file_that_never_named_the_discovered_parameters_can_raise_the_budget() {
    let rig = served("sampler: grid\nmax_trials: 2").await;
    let (tuner, space) = (Tuner::new(&rig, "a"), ints(vec![int("n", 1, 9, &[])]));
    assert_eq!(tuner.search(&space).await, ["", "n=2"]);
    rig.update(file(STUDY, "sampler: grid\nmax_trials: 3")).await.unwrap();
    assert_eq!(tuner.search(&space).await, ["n=3"]);
}

#[tokio::test]
async fn steps_that_multiply_give_kerastuners_own_values() {
    let doubling =
        |sampling: Sampling| ints(vec![kt::Int { step: 2, sampling: sampling.into(), ..int("n", 2, 16, &[]) }]);
    assert_eq!(grid(doubling(Sampling::Log)).await, ["n=2", "n=4", "n=8", "n=16"]);
    assert_eq!(grid(doubling(Sampling::ReverseLog)).await, ["n=2", "n=10", "n=14", "n=16"]);
    let tenfold = floats(vec![float("lr", 1e-3, 0.1, 10.0, Sampling::Log)]);
    assert_eq!(grid(tenfold).await, ["lr=0.001", "lr=0.01", "lr=0.1"]);
}

#[tokio::test]
async fn a_reverse_log_range_crowds_near_its_maximum() {
    let points = grid(floats(vec![float("x", 1.0, 1000.0, 0.0, Sampling::ReverseLog)])).await;
    assert_eq!((points.len(), points[0].as_str(), points[31].as_str()), (32, "x=1.0", "x=1000.0"));
    assert!(points[16].starts_with("x=97"), "{points:?}");
}

#[tokio::test]
async fn a_default_off_the_steps_stays_the_value_that_earlier_trials_used() {
    let space = ints(vec![kt::Int { step: 10, default: 15, ..int("n", 10, 30, &[]) }]);
    assert_eq!(grid(space).await, ["n=10", "n=15", "n=20", "n=30"]);
}

#[tokio::test]
async fn a_condition_on_true_matches_a_choice_of_booleans_sent_as_ints() {
    let space = Space {
        choice_space: vec![choice("deep", vec![value(Kind::IntValue(1)), value(Kind::IntValue(0))])],
        ..ints(vec![int("n", 1, 2, &[when("deep", value(Kind::BooleanValue(true)))])])
    };
    assert_eq!(grid(space).await, ["deep=1 n=1", "deep=1 n=2", "deep=0"]);
}

#[tokio::test]
async fn one_name_has_a_range_of_its_own_under_each_condition() {
    let (mlp, cnn) = ([when("model", text("mlp"))], [when("model", text("cnn"))]);
    let in_wide_cnn = [cnn[0].clone(), when("n", value(Kind::IntValue(8)))];
    let space = Space {
        choice_space: vec![choice("model", vec![text("mlp"), text("cnn")])],
        ..ints(vec![int("pad", 0, 0, &in_wide_cnn), int("n", 1, 2, &mlp), int("n", 7, 8, &cnn)])
    };
    let rig = served(GRID).await;
    let tuner = Tuner::new(&rig, "a");
    assert_eq!(tuner.search(&space).await, ["", "model=mlp n=2", "model=cnn n=7", "model=cnn n=8 pad=0"]);
    assert_eq!(point(&rig.trial(3).await), "model=cnn n when model is cnn=7");
    let mut shown = tuner.space().await;
    shown.int_space.rotate_right(1);
    assert_eq!(shown, space);
}

#[tokio::test]
async fn what_cannot_be_searched_is_left_to_its_default_and_spoils_nothing_else() {
    let space = Space {
        float_space: vec![
            float("nan", f64::NAN, 1.0, f64::NAN, Sampling::Log),
            float("endless", f64::NEG_INFINITY, f64::INFINITY, 0.0, Sampling::Linear),
            float("negative", -2.0, 1.0, 0.0, Sampling::ReverseLog),
        ],
        choice_space: vec![choice("none", Vec::new()), choice("kindless", vec![kt::Value::default()])],
        fixed_space: vec![kt::Fixed::default()],
        ..ints(vec![
            int("", 1, 2, &[]),
            int("backwards", i64::MAX, i64::MIN, &[]),
            int("orphan", 1, 2, &[when("nobody", text("x"))]),
            int("never", 1, 2, &[when("n", text("x"))]),
            int("n", 1, 2, &[]),
        ])
    };
    assert_eq!(grid(space).await, ["n=1", "n=2"]);
}

#[tokio::test]
async fn a_configured_space_is_shown_in_a_form_that_workers_can_read() {
    let rig = served(
        "space:
  lr: {type: float, min: 0.001, max: 1, log: true}
  units: {type: int, min: 8, max: 64, step: 8, log: true}
  mixed: {type: choice, values: [auto, 3]}",
    )
    .await;
    let expected = Space {
        float_space: vec![float("lr", 0.001, 1.0, 0.0, Sampling::Log)],
        choice_space: vec![choice("mixed", vec![text("auto"), text("3")])],
        ..ints(vec![kt::Int { step: 8, ..int("units", 8, 64, &[]) }])
    };
    assert_eq!(Tuner::new(&rig, "a").space().await, expected);
}
