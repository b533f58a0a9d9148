//! The `tuner` command, and the examples.

use serde_json::json;
use tuner_proto::v1::{self, oracle_client::OracleClient, parameter::Domain};

use crate::support::{LONG_TTL, Rig, Signal, column};

#[test]
fn the_digits_example_reaches_its_accuracy_over_three_executions() {
    let rig = Rig::example("digits");
    rig.edit("study.yaml", "max_trials: 30", "max_trials: 1");
    let table = rig.run("tuner run study.yaml").expect(0, &["trial 1 completed"]).stdout;
    assert!(table.contains(" ± ") && table.contains("3/3"), "{table}");
    assert!(rig.run("tuner best digits --json").json()[0]["score"].as_f64().unwrap() >= 0.97);
}

#[test]
fn the_penguins_example_trains_on_text_columns_and_missing_cells() {
    let rig = Rig::example("penguins");
    assert!(rig.run("tuner check study.yaml").expect(0, &[]).stdout.contains("text, 2 values, 9 missing"));
    let best = rig.run("tuner run study.yaml --json").json();
    // The masses themselves vary by 800 g.
    assert!(best[0]["score"].as_f64().unwrap() < 400.0, "{best}");
}

#[test]
fn a_fault_in_the_file_or_its_data_is_caught_before_training_with_its_line() {
    for (from, to, words) in [
        ("max_trials", "max_trails", ["study.yaml: line 6", "did you mean `max_trials`?"]),
        ("path: digits.csv", "path: digit.csv", ["`train.data.path`", "did you mean `digits.csv`?"]),
        ("target: label", "target: lable", ["`train.data.target`", "did you mean `label`?"]),
        ("  units: ", "  unit: ", ["`space.unit`", "did you mean `units`?"]),
        ("metric: val_accuracy", "metric: val_acc", ["line 4", "did you mean `val_accuracy`?"]),
        ("model: mlp", "model: mpl", ["`train.model`", "`mlp`"]),
    ] {
        let rig = Rig::example("digits");
        rig.edit("study.yaml", "units: 128, ", "");
        rig.edit("study.yaml", from, to);
        rig.run("tuner run study.yaml").expect(2, &words);
        assert!(!rig.path("tuner-data").exists());
    }
    Rig::new().run("tuner check absent.yaml").expect(2, &["cannot read absent.yaml"]);
}

#[test]
fn raising_the_budget_runs_only_the_extra_trials() {
    let rig = Rig::scripted("max_trials: 5", "", "");
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig.edit("study.yaml", "max_trials: 5", "max_trials: 8");
    rig.run("tuner run study.yaml").expect(0, &["kept 5 finished trials"]);
    assert_eq!(rig.starts(), [1; 8]);
}

#[test]
fn a_changed_goal_is_refused_by_name_until_fresh_sets_the_old_study_aside() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    rig.run("tuner run study.yaml").expect(0, &[]);
    let old = rig.trials();
    rig.edit("study.yaml", "minimize", "maximize");
    rig.run("tuner run study.yaml").expect(2, &["line 1: `objective.goal`", "minimize", "--fresh"]);
    rig.run("tuner run study.yaml --fresh").expect(0, &["kept as `demo.old1`"]);
    assert_eq!(rig.run("tuner trials demo.old1 --json").json(), json!(old));
    assert_eq!(rig.journal("start").len(), 4);
}

#[tokio::test]
async fn an_edited_file_need_not_list_the_parameters_that_a_client_added() {
    let rig = Rig::new();
    rig.write("study.yaml", "{name: demo, objective: {metric: m, goal: min}, max_trials: 2, space: {a: {type: bool}}}");
    let _oracle = rig.serve(LONG_TTL);
    let mut client = OracleClient::connect(format!("http://{}", rig.address())).await.unwrap();
    let (study, worker_id) = ("demo".to_owned(), "client".to_owned());
    client
        .create_trial(v1::CreateTrialRequest { study: study.clone(), worker_id, ..Default::default() })
        .await
        .unwrap();
    let range = v1::parameter::IntRange { min: 1, max: 3, step: Some(1), log: false };
    let default = Some(tuner_core::Value::Int(2).into());
    let added = v1::Parameter { name: "added".into(), domain: Some(Domain::Int(range)), when: Vec::new(), default };
    client.update_space(v1::UpdateSpaceRequest { study, parameters: vec![added] }).await.unwrap();

    rig.edit("study.yaml", "max_trials: 2", "max_trials: 5");
    assert_eq!(rig.run("tuner create study.yaml --oracle ORACLE --json").json()["max_trials"], 5);
    assert_eq!(rig.run("tuner space demo --json").json()["added"]["default"], 2);
    rig.edit("study.yaml", "a: {type: bool}", "");
    rig.run("tuner create study.yaml --oracle ORACLE").expect(2, &["line 1: `space.a`: the parameter was removed"]);
}

#[test]
fn a_dry_run_lists_the_points_that_a_real_one_tries_and_stores_nothing() {
    let rig = Rig::scripted("sampler: random, max_trials: 4, points: [{x: 7}]", "", "");
    let points = rig.run("tuner run study.yaml --dry-run --json").json();
    assert!(!rig.path("tuner-data").exists());
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(points, json!(column(&rig.trials(), "params")));
    assert_eq!(points[0], json!({"x": 7}));
}

#[test]
fn queries_answer_alike_by_address_and_by_folder_with_or_without_an_oracle() {
    let rig = Rig::scripted("max_trials: 3, executions_per_trial: 2", "a: {type: bool}", "");
    let oracle = rig.serve(LONG_TTL);
    rig.run("tuner best demo").expect(1, &["no trial of `demo` has completed"]);
    rig.worker("node").finish().expect(0, &[]);
    let answers = |place: &str| {
        ["status demo", "space demo --json", "trials demo", "trials demo --csv", "best demo --json"]
            .map(|query| rig.run(&format!("tuner {query} {place}")).expect(0, &[]).stdout)
    };
    let by_address = answers("--oracle ORACLE");
    assert!(by_address[0].contains("3 of 3 ended: 3 completed"), "{}", by_address[0]);
    assert_eq!(answers("--dir tuner-data"), by_address);
    rig.run("tuner status demi --oracle ORACLE").expect(2, &["did you mean `demo`?"]);
    oracle.kill();
    assert_eq!(answers("--dir tuner-data"), by_address);
    rig.run("tuner status demo --oracle ORACLE").expect(1, &["cannot reach the oracle"]);
}

#[test]
fn ctrl_c_stops_a_run_and_says_how_to_go_on() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    let hold = rig.hold(2, 1);
    let run = rig.start("tuner run study.yaml --workers 1");
    hold.reached();
    run.signal(Signal::INT);
    run.finish().expect(1, &["interrupted; run the same command to go on"]);
    assert_eq!(column(&rig.trials(), "state"), ["completed", "pending"]);
}
