//! `tuner copy`, and backups of an oracle on PostgreSQL.

use std::fs;

use super::group::page;
use crate::releases;
use crate::support::{LONG_TTL, Rig, Servers, wait_until};

fn copy_to_servers(rig: &Rig, Servers { database, artifacts }: &Servers) {
    rig.run(&format!("tuner copy tuner-data {database} --artifacts {artifacts}")).prints(&["and read them back"]);
    fs::rename(rig.path("tuner-data"), rig.path("original")).unwrap();
}

#[test]
#[ignore = "needs tests/servers"]
fn the_folders_of_every_release_resume_to_the_same_end_after_a_move_to_postgres_and_back() {
    releases::check_all(|rig| {
        let servers = Servers::new(rig);
        copy_to_servers(rig, &servers);
        rig.run(&format!("tuner copy {} tuner-data", servers.database)).expect(0, &[]);
    });
}

#[test]
#[ignore = "needs tests/servers"]
fn a_worker_delivers_to_the_copy_what_it_finished_while_the_oracle_was_moved() {
    let rig = Rig::scripted("max_trials: 2", "", "checkpoint_every: 1");
    let (servers, oracle, hold) = (Servers::new(&rig), rig.serve(LONG_TTL), rig.hold(1, 3));
    let worker = rig.worker("node");
    rig.wait_for_checkpoint(2);
    let Servers { database, artifacts } = &servers;
    let copy = |from: &str, to: &str| rig.run(&format!("tuner copy {from} {to} --artifacts {artifacts}"));
    copy("tuner-data", database).expect(2, &["an oracle is running on tuner-data"]);
    oracle.kill();
    drop(hold);
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    rig.run(&format!("tuner copy tuner-data {database}")).expect(2, &["--artifacts"]);
    copy(database, "elsewhere").expect(2, &["there are no studies in postgres://tuner@"]);
    copy_to_servers(&rig, &servers);
    copy("original", database).expect(2, &["has studies already"]);

    servers.serve(&rig);
    let _oracle = rig.oracle(LONG_TTL);
    worker.finish().expect(0, &["the study has finished"]);
    assert_eq!(rig.starts(), [1, 1]);
    copy(database, "elsewhere").expect(2, &["an oracle is running on postgres://tuner@"]);

    for command in ["backup backup", "report demo --out report.html", "model demo --out model --dir backup"] {
        rig.run(&format!("tuner {command}")).expect(0, &[]);
    }
    for command in ["trials demo --full --csv", "trace demo", "logs demo"] {
        let [served, saved] = ["tuner-data", "backup"].map(|dir| rig.run(&format!("tuner {command} --dir {dir}")));
        assert_eq!(served.expect(0, &[]).stdout, saved.expect(0, &[]).stdout);
    }
}

#[test]
#[ignore = "needs tests/servers"]
fn reports_and_charts_are_the_same_on_both_databases() {
    let rig = Rig::new();
    rig.write(
        "train.sh",
        r#"
        for argument; do export "${argument#--}"; done
        for step in 1 2 3 4 5 6; do
            echo "{\"step\": $step, \"loss\": $((x * step % 7 + TUNER_SEED % 4)), \"size\": $x}" >>"$TUNER_METRICS_FILE"
        done"#,
    );
    let space = "space: {x: {type: int, min: 1, max: 99}, kind: [a, B, 3, 0.5]}, train: {command: [sh, train.sh], max_steps: 6}";
    let studies = [
        ("front", "objectives: [{metric: loss, goal: min}, {metric: size, goal: max}], constraints: {size: {max: 80}}"),
        ("pruned", "objective: {metric: loss, goal: min}, scheduler: {type: asha, min_steps: 2}"),
        ("confirmed", "objective: {metric: loss, goal: max, score: mean}, executions_per_trial: 2, confirm: {top: 2}"),
    ];
    for (name, goals) in studies {
        rig.write(
            "study.yaml",
            &format!("{{name: {name}, max_trials: 12, sampler: random, seed: 1, {goals}, {space}}}"),
        );
        rig.run("tuner run study.yaml --workers 2").expect(0, &[]);
    }
    let servers = Servers::new(&rig);
    copy_to_servers(&rig, &servers);
    let oracles = ["--dir original".to_owned(), format!("--database {}", servers.database)]
        .map(|options| rig.start(&format!("oracle-server --listen 127.0.0.1:0 {options}")));
    oracles[1].wait_for_log("leading");
    let addresses = oracles.each_ref().map(|oracle| oracle.address());

    for (name, _) in studies {
        for command in [
            "trials --full --csv",
            "trials --json --where kind>0 --sort=-x",
            "trials --json --where kind!=B --sort kind",
            "trials --json --sort best",
            "trace",
            "best --json",
            "lineage --json",
        ] {
            let line = |address| format!("tuner {command} --oracle {address} {name}");
            let [first, second] = addresses.each_ref().map(|address| rig.run(&line(address)).expect(0, &[]).stdout);
            assert_eq!(first, second, "{}", line(&addresses[1]));
        }
        for path in ["?filter=x%3E20&trial=1&trial=2", "/trials/1", "/compare?trial=1,2,3"] {
            let [first, second] = addresses.each_ref().map(|address| {
                let page = page(address, &format!("/studies/{name}{path}"));
                // The lines of its charts. Their words may say how long ago something was.
                Vec::from_iter(page.split(" points=\"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()))
            });
            assert!(!first.is_empty() && first == second, "{name}{path}:\n{first:?}\n{second:?}");
        }
    }
}
