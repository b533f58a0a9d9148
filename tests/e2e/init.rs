use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Output, Rig};

const PENGUINS: &str = include_str!("../../examples/penguins/penguins.csv");

/// `tuner init`, with arguments that may hold anything.
fn init(rig: &Rig, arguments: &[&str]) -> Output {
    rig.spawn(rig.command("tuner init").args(arguments)).finish()
}

fn study(rig: &Rig, file: &str) -> Json {
    rig.spawn(rig.command("tuner check --json").arg(file)).finish().json()["study"].take()
}

fn run_one_trial(rig: &Rig, file: &str, name: &str) -> Json {
    let text = rig.read(file);
    rig.edit(file, text.lines().find(|line| line.starts_with("max_trials")).unwrap(), "max_trials: 1");
    rig.run(&format!("tuner run {file}")).expect(0, &[]);
    rig.run(&format!("tuner best {name} --json")).json()[0].take()
}

#[test]
fn an_empty_folder_gets_a_study_that_runs() {
    let rig = Rig::new();
    assert!(rig.run("tuner init").expect(0, &[]).stdout.ends_with("  tuner run study.yaml\n"));
    assert!(rig.read("study.yaml").contains("CC BY 4.0"));
    rig.edit("study.yaml", "max_steps: 20", "max_steps: 3");
    assert!(run_one_trial(&rig, "study.yaml", "digits")["score"].as_f64().unwrap() > 0.8);
}

#[test]
fn no_file_is_overwritten() {
    for name in ["study.yaml", "digits.csv"] {
        let rig = Rig::new();
        rig.write(&format!("here/{name}"), "mine");
        rig.run("tuner init here").expect(2, &[name, "already exists"]);
        assert_eq!(rig.read(&format!("here/{name}")), "mine");
        assert_eq!(fs::read_dir(rig.path("here")).unwrap().count(), 1);

        fs::remove_file(rig.path(&format!("here/{name}"))).unwrap();
        rig.run("tuner init here").expect(0, &[]);
        fs::remove_file(rig.path("here/study.yaml")).unwrap();
        rig.run("tuner init here").expect(0, &[]);
    }
}

#[test]
fn a_table_gets_a_study_that_learns_from_another_folder() {
    let rig = Rig::new();
    rig.write("data/penguins.csv", PENGUINS);
    rig.run("tuner init studies/mass --data data/penguins.csv --target body_mass_g").expect(0, &["regression"]);
    assert!(rig.read("studies/mass/study.yaml").contains("path: ../../data/penguins.csv\n"));
    // Guessing the mean would be off by 800 g.
    let rmse = run_one_trial(&rig, "studies/mass/study.yaml", "penguins")["score"].as_f64().unwrap();
    assert!((100.0..500.0).contains(&rmse), "{rmse}");
}

#[test]
fn the_study_follows_the_table() {
    for (rows, period, metric, scheduled) in [(100, 2, "val_accuracy", false), (5000, 10, "val_loss", true)] {
        let rig = Rig::new();
        let lines: String = (0..rows).map(|row| format!("{row},{},{}\n", row % 7, row % period == 0)).collect();
        rig.write("rows.csv", &format!("Id,x,y\n{lines}"));
        rig.run("tuner init --data rows.csv --target y").expect(0, &[]);
        let study = study(&rig, "study.yaml");
        assert_eq!(study["objective"]["metric"], metric);
        assert_eq!(study["train"]["data"]["ignore"], json!(["Id"]));
        assert_eq!(study["scheduler"]["type"] == "asha", scheduled);
    }
}

#[test]
fn a_mistake_is_named_and_leaves_nothing_behind() {
    let rig = Rig::new();
    rig.write("penguins.csv", PENGUINS);
    rig.write("rooms.csv", "rooms,y\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n5+,5.5\n1,1.2\n2,2.2\n3,3.2\n");
    for (arguments, words) in [
        ("--data penguins.csv --target specie", "did you mean `species`?"),
        ("--data pinguins.csv --target species", "did you mean `penguins.csv`?"),
        ("--data penguins.csv --target sex --task regression", "regression needs numbers"),
        ("--data penguins.csv --target sex --metric val_mae", "`--metric`"),
        ("--data penguins.csv", "`--target`"),
        ("--data rooms.csv --target y", "`--categorical`"),
        ("--target species", "--data"),
        ("--metric bleu -- train", "`--goal maximize`"),
        ("-- train {data}", "`--data`"),
        ("-- train --lr 0.1 --lr=0.2", "`lr` two values"),
        ("-- OMP_NUM_THREADS=1 train", "put `env` before it"),
    ] {
        rig.run(&format!("tuner init new {arguments}")).expect(2, &[words]);
        assert!(!rig.path("new").exists());
    }
    init(&rig, &["--", "python train.py"]).expect(2, &["without the quotes"]);
    rig.run("tuner init penguins.csv").expect(2, &["is a file"]);
    rig.run("tuner init new --data rooms.csv --target y --categorical rooms").expect(0, &[]);
}

#[test]
fn a_command_is_tuned_from_where_it_was_typed() {
    let rig = Rig::new();
    rig.write("fit.sh", r#"echo "epoch=1 val/accuracy=$2""#);
    rig.run("tuner init search --metric val/accuracy -- sh fit.sh --lr 0.02").expect(0, &["to maximize"]);
    let best = run_one_trial(&rig, "search/study.yaml", "fit");
    assert_eq!((&best["params"], &best["score"]), (&json!({"lr": 0.02}), &json!(0.02)));
}

#[test]
fn a_module_gives_the_study_its_name() {
    let rig = Rig::new();
    rig.run("tuner init -- python -m vision.train --lr 0.1").expect(0, &[]);
    assert_eq!(study(&rig, "study.yaml")["name"], "vision");
}

#[test]
fn users_text_stays_text() {
    let rig = Rig::new();
    let words = ["echo", "", "null", "1e3", "a: b # c", "it's \"so\"", "[x], {y: z}", "two\nlines\u{2028}", "*\\"];
    let name = "no: #1";
    let output = init(&rig, &[&["it's here", "--name", name, "--metric", "\"loss\"", "--"], &words[..]].concat());
    assert!(output.expect(0, &[]).stdout.contains(r"tuner try 'it'\''s here/study.yaml'"));
    let written = study(&rig, "it's here/study.yaml");
    assert_eq!((&written["name"], &written["train"]["command"]), (&json!(name), &json!(words)));

    rig.write("1: #a.csv", &PENGUINS.replacen("species", "{kind}: #1", 1));
    init(&rig, &["--data", "1: #a.csv", "--target", "{kind}: #1"]).expect(0, &[]);
    let written = study(&rig, "study.yaml");
    assert_eq!((&written["name"], &written["train"]["data"]["target"]), (&json!("1: #a"), &json!("{kind}: #1")));
}
