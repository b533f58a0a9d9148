//! A table that may mean something else gets a warning, and the key that `init` writes ends it.

use crate::support::Rig;

fn with_table(header: &str, row: fn(usize) -> String) -> Rig {
    let rig = Rig::new();
    rig.write("table.csv", &format!("{header}{}", String::from_iter((0..240).map(|index| row(index) + "\n"))));
    rig
}

fn write_study(rig: &Rig, trials: u32, data: &str) {
    let train = format!("{{model: mlp, max_steps: 2, data: {{path: table.csv, {data}}}}}");
    let space = "{lr: {type: float, min: 0.01, max: 0.02}, units: 4}";
    let objective = "{metric: val_loss, goal: minimize}";
    rig.write(
        "own.yaml",
        &format!("{{name: own, objective: {objective}, max_trials: {trials}, space: {space}, train: {train}}}"),
    );
}

#[test]
fn a_file_without_a_header_is_named_and_then_trains_and_predicts() {
    let rig = with_table("", |row| format!("{}.25,{}", row % 50, row % 2));
    rig.run("tuner init --data table.csv --target 0").expect(2, &["line 1", "`--header` to `false`"]);
    write_study(&rig, 1, "target: '0'");
    rig.run("tuner check own.yaml").expect(0, &["warning: ", "line 1 is taken for the header"]);

    rig.run("tuner init --data table.csv --target column2 --header false").expect(0, &["no header", "rows     240"]);
    write_study(&rig, 1, "target: column2, header: false");
    assert!(!rig.run("tuner run own.yaml").expect(0, &[]).stderr.contains("header"));
    rig.run("tuner model own --out model").expect(0, &[]);
    rig.write("new.csv", "3.25\n4.25\n");
    assert_eq!(rig.run("tuner predict model new.csv").expect(0, &[]).stdout.lines().count(), 3);
}

#[test]
fn counts_dates_and_marks_are_warned_of_and_init_writes_their_keys() {
    let rig = with_table("day,visits\n", |row| {
        let visits = if row % 17 == 0 { -200 } else { row as i32 / 12 };
        format!("2023-{:02}-{:02},{visits}", row / 24 + 1, row % 24 / 2 + 1)
    });
    write_study(&rig, 1, "target: visits");
    rig.run("tuner run own.yaml").expect(0, &["`-200` in `visits`", "column `day` holds dates"]);
    write_study(&rig, 1, "target: visits, dates: day, missing: -200");
    rig.run("tuner check own.yaml").expect(0, &["taken for 20 classes", "`regression`"]);

    rig.run("tuner init --data table.csv --target visits").expect(0, &["note: the study has `task: regression`"]);
    let study = rig.read("study.yaml");
    assert!(["val_rmse", "missing: {visits: [-200]}", "dates: {day: "].iter().all(|it| study.contains(it)), "{study}");
    let checked = rig.run("tuner check study.yaml").expect(0, &[]);
    assert!(checked.stdout.contains("15 dropped") && !checked.stderr.contains("warning"), "{checked:?}");
}

#[test]
fn a_study_with_scores_may_confirm_its_reading_but_not_change_it() {
    let rig = with_table("x,y\n", |row| format!("{},{row}.5", if row % 9 == 0 { 9999 } else { row }));
    write_study(&rig, 1, "target: y");
    rig.run("tuner run own.yaml").expect(0, &["`9999` in `x`"]);
    write_study(&rig, 2, "target: y, missing: 9999");
    rig.run("tuner run own.yaml").expect(2, &["`train.data.missing`", "would then mean something else"]);
    write_study(&rig, 2, "target: y, missing: [], header: true");
    assert!(!rig.run("tuner run own.yaml").expect(0, &["2 completed"]).stderr.contains("9999"));
}
