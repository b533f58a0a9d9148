//! `tuner copy`, and backups of an oracle on PostgreSQL.

use std::fs;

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
