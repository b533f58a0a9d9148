//! A database and a place in the bucket, on the servers that `tests/servers` has started.

use std::process::Command;

use super::Rig;

pub struct Servers {
    /// With its password.
    pub database: String,
    pub artifacts: String,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this through `tests/servers`"))
}

impl Servers {
    /// Makes a new database, and gives the rig's programs the keys to the bucket.
    pub fn new(rig: &Rig) -> Self {
        let (server, name) = (variable("TEST_POSTGRES"), format!("test_{:x}", rand::random::<u64>()));
        psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
        for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"] {
            rig.set_env(name, variable(name).into());
        }
        Self { database: format!("{server}/{name}"), artifacts: format!("{}/{name}", variable("TEST_BUCKET")) }
    }

    /// Makes every oracle of the rig use them.
    pub fn serve(&self, rig: &Rig) {
        rig.set_env("TUNER_DATABASE", self.database.clone().into());
        rig.set_env("TUNER_ARTIFACTS", self.artifacts.clone().into());
    }

    pub fn sql(&self, sql: &str) -> String {
        psql(&self.database, sql)
    }

    /// The `host:port` of PostgreSQL, and that of the bucket.
    pub fn addresses() -> [String; 2] {
        ["TEST_POSTGRES", "AWS_ENDPOINT_URL"].map(|name| variable(name).rsplit(['@', '/']).next().unwrap().to_owned())
    }

    pub fn secrets() -> [String; 3] {
        let password = variable("TEST_POSTGRES").split([':', '@']).nth(2).unwrap().to_owned();
        [password, variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY")]
    }

    /// `mode` is `fast`, or `immediate` for a crash. That hits every test, so only one may be running.
    pub fn restart_postgres(mode: &str) {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/servers"));
        assert!(script.args(["--restart-postgres", mode]).status().unwrap().success());
    }
}

fn psql(url: &str, sql: &str) -> String {
    let output =
        Command::new("psql").args(["--no-psqlrc", "--tuples-only", "--no-align", "--command", sql, url]).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
