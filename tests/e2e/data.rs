//! Every worker trains on the bytes that the study was created with, however they were saved.

use std::fs::{self, File};

use crate::limits::gzip;
use crate::support::{LONG_TTL, Rig};

fn with_data() -> Rig {
    let rig = Rig::scripted("max_trials: 1", "", "data: {path: data}");
    rig.write("data/part.txt", "first");
    rig
}

#[test]
fn data_may_move_between_runs_but_not_change() {
    let rig = with_data();
    rig.run("tuner run study.yaml").expect(0, &[]);
    fs::rename(rig.path("data"), rig.path("moved")).unwrap();
    rig.script("max_trials: 2", "", "data: {path: moved}");
    rig.run("tuner run study.yaml").expect(0, &["2 completed"]);
    rig.write("moved/part.txt", "second");
    rig.run("tuner run study.yaml").expect(2, &["line 3: `train.data.path`: its content has changed"]);
    assert_eq!(rig.artifacts().len(), 3, "two models, and only the first data");
}

#[test]
fn damaged_data_in_the_oracle_is_named_with_its_mend() {
    let rig = with_data();
    let _oracle = rig.serve(LONG_TTL);
    fs::write(&rig.artifacts()[0], "rot").unwrap();
    rig.worker("node").finish().expect(1, &["`train.data.path`; `tuner create` sends it again"]);
    rig.run("tuner create study.yaml").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
}

#[test]
fn a_damaged_copy_on_a_worker_is_fetched_again() {
    let rig = with_data();
    rig.run("tuner run study.yaml").expect(0, &[]);
    let only_entry = |folder: std::path::PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let copy = only_entry(only_entry(rig.path("tuner-data/worker")).join("data")).join("data/part.txt");
    fs::write(&copy, "wrong").unwrap();
    rig.edit("study.yaml", "max_trials: 1", "max_trials: 2");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(fs::read_to_string(copy).unwrap(), "first");
}

#[test]
fn large_data_stays_at_its_path_and_a_different_copy_is_refused() {
    let rig = with_data();
    File::create(rig.path("data/large.bin")).unwrap().set_len(257 << 20).unwrap();
    let _oracle = rig.serve(LONG_TTL);
    assert!(rig.artifacts().is_empty());
    rig.write("data/part.txt", "other");
    rig.worker("node").finish().expect(1, &["is not the data that the study was created with"]);
    rig.write("data/part.txt", "first");
    rig.run("tuner create study.yaml").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
}

#[test]
fn a_table_trains_to_the_same_score_however_it_was_saved() {
    let clean = Rig::example("penguins").read("penguins.csv").replace("Dream", "Île Rêve");
    let (header, rows) = clean.split_once('\n').unwrap();
    let indexed: String = rows.lines().enumerate().map(|(index, row)| format!("{index},{row}\n\n")).collect();
    let european = format!("sep=,\nPenguins\n\n{}\n{rows},,,,,,,\n", header.to_uppercase().replace('_', " "));
    let european = european.replace(',', ";").replace('.', ",").replace(";NA", ";#N/A").replace('\n', "\r\n");
    let quoted: String = clean.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\"\t\""))).collect();
    let files = [
        clean.clone().into_bytes(),
        // Latin-1, which has these letters where the Western code page of Windows does.
        european.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{quoted}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(format!("\u{feff},{header}\n{indexed}").replace("NA", "").as_bytes()),
    ];
    let scores = files.map(|file| {
        let rig = Rig::new();
        rig.write(
            "study.yaml",
            "{name: demo, objective: {metric: val_rmse, goal: minimize}, max_trials: 1,
              train: {model: mlp, data: {path: table, target: body_mass_g, ignore: year}, max_steps: 2}}",
        );
        fs::write(rig.path("table"), file).unwrap();
        rig.run("tuner run study.yaml").expect(0, &[]);
        rig.trials()[0]["score"].as_f64().unwrap()
    });
    assert_eq!(scores, [scores[0]; 4]);
}

/// `да` and `нет` in Windows-1251.
const YES_AND_NO: [&[u8]; 2] = [b"\xe4\xe0", b"\xed\xe5\xf2"];

#[test]
fn utf_8_with_one_row_in_a_code_page_is_refused() {
    let rig = Rig::new();
    let rows: String = (0..40).map(|row| format!("{row},{}\n", ["да", "нет"][row % 2])).collect();
    fs::write(rig.path("table.csv"), [b"x,y\n", rows.as_bytes(), b"40,", YES_AND_NO[0]].concat()).unwrap();
    rig.run("tuner init --data table.csv --target y").expect(2, &["line 42 is not text in UTF-8", "`--encoding`"]);
}

#[test]
fn an_encoding_is_named_to_init_in_the_study_and_to_predict() {
    let rig = Rig::new();
    let row = |row: usize| [format!("{},", row % 2).as_bytes(), YES_AND_NO[row % 2], b"\n"].concat();
    fs::write(rig.path("table.csv"), [b"x,y\n".to_vec(), (0..200).flat_map(row).collect()].concat()).unwrap();
    rig.run("tuner init guessed --data table.csv --target y").expect(0, &["is a guess", "`--encoding`"]);
    rig.run("tuner check guessed/study.yaml").expect(0, &["warning: ", "is a guess", "`train.data.encoding`"]);
    rig.run("tuner init --data table.csv --target y --encoding russian").expect(2, &["found `russian`"]);

    rig.run("tuner init --data table.csv --target y --encoding cp1251").expect(0, &["да (100), нет (100)"]);
    rig.edit("study.yaml", "max_trials: 30", "max_trials: 1");
    assert!(!rig.run("tuner run study.yaml").expect(0, &[]).stderr.contains("guess"));
    rig.run("tuner model table --out model").expect(0, &[]);
    rig.run("tuner predict model table.csv").expect(0, &["is a guess; name its encoding in `--encoding`"]);
    let named = rig.run("tuner predict model table.csv --encoding cp1251").expect(0, &["accuracy 1.000"]);
    assert!(named.stdout.starts_with("y,probability\nда,") && !named.stderr.contains("warning"), "{named:?}");
    rig.write("new.csv", "x,y\n1,нет\n");
    assert!(rig.run("tuner predict model new.csv").expect(0, &["accuracy 1.000"]).stdout.contains("\nнет,"));
}
