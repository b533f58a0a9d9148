//! `tuner compare`, `tuner trials --full` and `tuner report`.

use serde_json::json;

use crate::support::{LONG_TTL, Rig, column};

/// The studies `demo`, whose scores differ in the fifth digit, and `other`.
fn two_studies() -> Rig {
    let script = r#"echo "step=1 loss=0.5000$((3 - TUNER_TRIAL)) seed=$TUNER_SEED"; echo "size=$TUNER_EXECUTION""#;
    let rig = Rig::shell("sampler: manual, points: [{x: 1}, {x: 2}], executions_per_trial: 2", "code: .", script);
    rig.edit("study.yaml", "space: {", "space: {kind: '=1+1', ");
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig.edit("study.yaml", "name: demo", "name: other");
    rig.edit("train.sh", "0.5000", "0.4000");
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig
}

#[test]
fn trials_and_studies_compare_alike_by_folder_and_by_address() {
    let rig = two_studies();
    let _oracle = rig.oracle(LONG_TTL);
    for place in ["", "--oracle ORACLE"] {
        let compare = |words: &str| rig.run(&format!("tuner compare {words} {place}"));
        compare("demo --trial 1-2,2").prints(&[
            "0.50002 ± 0.00000  0.50001",
            "1.500 ± 0.707",
            "\ncode  ",
            "all: kind==1+1",
        ]);
        let trials = compare("demo --json").json();
        assert_eq!(column(trials["trials"].as_array().unwrap(), "number"), [2, 1]);
        assert_eq!(trials["differing"], json!(["x"]));

        compare("demo other").prints(&["minimize loss", "+------", "b  other"]);
        let studies = compare("demo other --json").json();
        let records = studies[1]["records"].as_array().unwrap();
        assert_eq!(column(records, "score"), [0.40002, 0.40001]);
        assert_eq!(records[1]["seconds"], studies[1]["seconds"]);

        compare("demo 2").expect(2, &["`--trial 2`"]);
        compare("demo --trial 3").expect(2, &["no trial 3"]);
        compare("demo other --trial 1").expect(2, &["one study"]);
    }
}

#[test]
fn the_full_table_has_each_executions_seed_duration_and_metrics() {
    let rig = two_studies();
    let _oracle = rig.oracle(LONG_TTL);
    let table = rig.run("tuner trials demo --csv --full --sort best").expect(0, &[]).stdout;
    assert_eq!(rig.run("tuner trials demo --csv --full --sort best --oracle ORACLE").stdout, table);
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    let cells = |name: &str| {
        let column = rows[0].iter().position(|own| *own == name).expect(name);
        Vec::from_iter(rows[1..].iter().map(|row| row[column]))
    };
    assert_eq!((cells("number"), cells("size")), (vec!["2", "2", "1", "1"], vec!["1.0", "2.0", "1.0", "2.0"]));
    assert_eq!(cells("metrics.seed"), Vec::from_iter(cells("seed").iter().map(|seed| format!("{seed}.0"))));
    assert!(cells("seconds").iter().all(|seconds| seconds.parse::<f64>().unwrap() > 0.0), "{table}");
    assert_eq!(cells("kind"), ["'=1+1"; 4]);
    assert!(!rig.run("tuner trials demo --full").prints(&["0.50002"]).stdout.contains("0.5000 "));
}

#[test]
fn a_report_is_written_from_a_folder_or_an_oracle() {
    let rig = two_studies();
    rig.run("tuner report demo --out folder.html").expect(0, &[]);
    let _oracle = rig.oracle(LONG_TTL);
    rig.run("tuner report demo --out oracle.html --oracle ORACLE").expect(0, &[]);
    for report in [rig.read("folder.html"), rig.read("oracle.html")] {
        assert!(report.contains("0.50001") && !report.contains("href=\"/"), "{report}");
    }
    rig.run("tuner report dem --out none.html").expect(2, &["did you mean `demo`?"]);
    rig.run("tuner report demo --out no/such/folder.html").expect(2, &["cannot write"]);
}
