//! The command that a study names in `on_end`, as a process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use humantime::format_duration;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

/// The file in the oracle's folder that has the latest command's output.
const LOG: &str = "on-end.log";
/// How much of its end a warning quotes.
const QUOTED_BYTES: u64 = 500;

/// What an oracle does about the `on_end` of its studies.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum OnEnd {
    /// It refuses a study that has one.
    #[default]
    Refuse,
    /// It takes such a study, and leaves the command to a later oracle in the same folder.
    Defer,
    /// It runs this command for this study, in `workdir`, and defers any other.
    Only { study: String, command: Vec<String>, workdir: PathBuf },
    /// It runs them all, in its own working directory.
    Run,
}

/// One run of a command.
pub(crate) struct Run<'a> {
    pub program: &'a str,
    pub arguments: &'a [String],
    pub workdir: &'a Path,
    pub variables: Vec<(&'static str, String)>,
    /// The oracle's.
    pub folder: &'a Path,
    pub limit: Duration,
    /// The beginnings of the variables with which the oracle reaches its database and its bucket.
    pub withheld: &'a [&'static str],
}

impl Run<'_> {
    /// Runs it to its end, and says what went wrong, if anything did. Dropping the future kills the command.
    pub async fn problem(&self) -> Option<String> {
        let what = match tokio::time::timeout(self.limit, self.status()).await {
            Ok(Ok(status)) if status.success() => return None,
            Ok(Ok(status)) => format!("ended with {status}"),
            Ok(Err(error)) => format!("could not be started in {}: {error}", self.workdir.display()),
            Err(_) => format!("was killed after {}; start longer work in the background", format_duration(self.limit)),
        };
        let output = self.last_output().unwrap_or_default();
        let heading = if output.is_empty() { "" } else { ". Its last output: " };
        Some(format!("`on_end` failed: `{}` {what}{heading}{output}", self.program))
    }

    async fn status(&self) -> io::Result<ExitStatus> {
        // A file and no pipe, which a process that it leaves in the background would keep open.
        let log = File::create(self.folder.join(LOG))?;
        let mut command = Command::new(self.program);
        command.args(self.arguments).current_dir(self.workdir).process_group(0);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // These are the oracle's own options, among which are its tokens.
        let prefixes = [self.withheld, &["TUNER_"]].concat();
        let is_own = |name: &OsString| prefixes.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()));
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_own(name)) {
            command.env_remove(name);
        }
        // A reason may quote a child's output, and a variable cannot hold every byte of that.
        command.envs(self.variables.iter().map(|(name, value)| (name, value.replace('\0', ""))));
        command.env("TUNER_DIR", std::path::absolute(self.folder)?);
        Group(command.spawn()?).0.wait().await
    }

    fn last_output(&self) -> io::Result<String> {
        let (mut log, mut end) = (File::open(self.folder.join(LOG))?, Vec::new());
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(QUOTED_BYTES)))?;
        log.take(QUOTED_BYTES).read_to_end(&mut end)?;
        Ok(String::from_utf8_lossy(&end).trim().to_owned())
    }
}

/// A child whose process group is killed, unless it has ended by itself.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}
