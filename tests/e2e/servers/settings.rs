//! Wrong settings, and the secrets among the right ones.

use super::group::Group;
use crate::support::{LONG_TTL, Rig, Servers, wait_until};

#[track_caller]
fn assert_no_secret(text: &str) {
    for secret in Servers::secrets() {
        assert!(!text.contains(&secret), "{secret} in:\n{text}");
    }
}

#[test]
#[ignore = "needs tests/servers"]
fn an_oracle_that_could_not_lead_says_why_and_shows_no_secret() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let (servers, [password, key, _]) = (Servers::new(&rig), Servers::secrets());
    let (database, artifacts) = (&servers.database, &servers.artifacts);
    let start = |options: String| rig.command(&format!("oracle-server --listen 127.0.0.1:0 {options}"));
    let refused = |command: &mut _, code, words| drop(rig.spawn(command).finish().expect(code, &[words]));

    refused(&mut start(format!("--database {}", database.replace(&password, "wrong"))), 1, "password authentication");
    refused(&mut start(format!("--database {database}_missing")), 1, "does not exist");
    refused(&mut start(format!("--database {database}?sslmod=require")), 2, "the parameter `sslmod`");
    refused(&mut start(format!("--database {database}?sslmode=require")), 1, "TLS");
    refused(&mut start(format!("--database {database} --artifacts s3://{key}@tuner")), 2, "holds no keys");
    refused(&mut start(format!("--database {database} --artifacts s3://missing")), 1, "NoSuchBucket");
    let both = format!("--database {database} --artifacts {artifacts}");
    refused(start(both.clone()).env("AWS_ACCESS_KEY_ID", format!("{key}0")), 1, "AccessDenied");

    refused(start(both.clone()).env("AWS_ENDPOINT_URL", &Servers::addresses()[1]), 1, "`AWS_ENDPOINT_URL`");
    rig.run(&format!("tuner copy tuner-data {}", database.replace("//", "/"))).expect(2, &["expected a URL"]);

    let leader = rig.spawn(&mut start(both));
    leader.wait_for_log("leading");
    leader.address();
    refused(&mut start(format!("--dir b --database {database} --artifacts {artifacts}/other")), 1, "the same place");
    leader.kill();
    refused(&mut start(String::new()), 2, "start it with `--database`");
    rig.run("tuner studies").expect(1, &["whose studies are in postgres://tuner@"]);
    rig.run("tuner create study.yaml --dir own").expect(0, &[]);
    refused(&mut start(format!("--dir own --database {database}")), 2, "has a database of its own");

    servers.sql("INSERT INTO tuner._sqlx_migrations VALUES (9999, 'later', now(), true, '', 0)");
    refused(&mut start(format!("--database {database}")), 2, "newer version of this program (schema 9999");
    assert_no_secret(&rig.logs());
    servers.serve(&rig);
    assert_no_secret(&rig.run("oracle-server --help").stdout);
}

#[test]
#[ignore = "needs tests/servers"]
fn no_secret_reaches_a_log_a_page_or_on_end_which_can_still_query_its_oracle() {
    let on_end = "on_end: [sh, -c, 'env >seen; ./tuner best $TUNER_STUDY >best']";
    let rig = Rig::scripted(&format!("max_trials: 1, {on_end}"), "", "checkpoint_every: 1");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tuner-test-rig"), rig.path("tuner")).unwrap();
    let [password, ..] = Servers::secrets();
    rig.set_env("PGPASSWORD", password.into());
    rig.set_env("TUNER_LOG", "trace".into());
    let group = Group::start(&rig, 1, "--allow-commands");
    rig.worker("node").finish().expect(0, &[]);
    wait_until("`on_end` to end", || group.servers.sql("SELECT count(*) FROM tuner.due_ends") == "0");
    assert!(
        rig.read("seen").contains("TUNER_STUDY=demo") && rig.read("best").contains("completed"),
        "{}",
        rig.read("best")
    );
    let pages = ["/", "/studies/demo", "/metrics"].map(|path| group.members[0].page(path));
    assert_no_secret(&[rig.logs(), rig.read("seen"), rig.read("tuner-data/oracle.server"), pages.concat()].concat());
}

#[test]
#[ignore = "needs tests/servers"]
fn a_database_that_would_not_sync_commits_does_so_for_the_oracle() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let servers = Servers::new(&rig);
    servers.sql(&format!("ALTER DATABASE {} SET synchronous_commit = off", servers.sql("SELECT current_database()")));
    servers.serve(&rig);
    let _oracle = rig.oracle(LONG_TTL);
    servers.sql("ALTER TABLE tuner.studies ADD CHECK (current_setting('synchronous_commit') = 'on')");
    rig.run("tuner create study.yaml").expect(0, &[]);
}
