//! Commands that run under a keeper.

use std::ffi::OsStr;

use tokio::process::Command;

use super::keeper;

/// A command for [`Child::spawn`](super::Child::spawn). The arguments, environment and folder given to it reach `program`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    kept(keeper::ROLE, program)
}

/// The same, for a [`ForkServer`](super::ForkServer).
pub fn server_command(program: impl AsRef<OsStr>) -> Command {
    kept(keeper::SERVER_ROLE, program)
}

fn kept(role: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(keeper::THIS_PROGRAM);
    command.arg0(keeper::NAME).arg(role).arg(program);
    // A child has no need to reach the oracle, or its database.
    command.env_remove("TUNER_TOKEN_FILE").env_remove("TUNER_ORACLE").env_remove("TUNER_DATABASE");
    command
}

/// Sets a variable for a child, unless the worker was started with one of its own.
pub fn default_env(command: &mut Command, name: &str, value: usize) {
    if std::env::var_os(name).is_none() {
        command.env(name, value.to_string());
    }
}
