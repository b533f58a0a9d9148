//! Processes that a test starts, signals and waits for.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// Only a broken product runs into this.
const PATIENCE: Duration = Duration::from_secs(300);

#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut check: impl FnMut() -> bool) {
    wait_for(what, || check().then_some(()));
}

pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal).unwrap();
}

pub fn is_alive(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// One of the three programs, in an environment that holds none of the user's settings.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tuner-test-rig"));
    command.arg0(name).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("CUDA_VISIBLE_DEVICES", "");
    command
}

/// A process that is killed when the test is done with it.
pub struct Process {
    child: Child,
    files: PathBuf,
    relay: Option<JoinHandle<()>>,
}

/// Where a process writes its log.
pub enum Log {
    File,
    /// To the same file through a pipe, which no limit on the process's files touches.
    Relayed,
    /// To a device that is always full.
    Full,
}

/// What a process left behind.
#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    /// Its output goes to `files`, with an extension for each stream.
    pub fn start(command: &mut Command, files: PathBuf, log: Log) -> Self {
        let stream = |name| File::create(files.with_extension(name)).unwrap();
        let (stderr, relay) = match (log, stream("err")) {
            (Log::File, file) => (Stdio::from(file), None),
            (Log::Relayed, file) => (Stdio::piped(), Some(file)),
            (Log::Full, _) => (File::options().write(true).open("/dev/full").unwrap().into(), None),
        };
        let mut child = command.stdin(Stdio::null()).stdout(stream("out")).stderr(stderr).spawn().unwrap();
        let relay = relay.zip(child.stderr.take()).map(|(mut file, mut pipe)| {
            std::thread::spawn(move || {
                std::io::copy(&mut pipe, &mut file).unwrap();
            })
        });
        Self { child, files, relay }
    }

    pub fn stdout(&self) -> String {
        fs::read_to_string(self.files.with_extension("out")).unwrap()
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(self.files.with_extension("err")).unwrap()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        wait_until(words, || self.stderr().contains(words));
    }

    /// Waits for an oracle to listen.
    #[track_caller]
    pub fn address(&self) -> String {
        wait_for("the oracle to listen", || {
            Some(self.stderr().split_once("listening on ")?.1.split_once(' ')?.0.to_owned())
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, which: Signal) {
        signal(self.id(), which);
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// `kill -9`.
    pub fn kill(self) {}

    #[track_caller]
    pub fn finish(mut self) -> Output {
        let code = wait_for("a process to end", || self.child.try_wait().unwrap()).code();
        self.relay.take().into_iter().for_each(|relay| relay.join().unwrap());
        Output { code, stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("--- {}\n{}", self.files.display(), self.stderr());
        }
    }
}

impl Output {
    /// Checks the exit status, and that stderr has each of `words`.
    #[track_caller]
    pub fn expect(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "expected `{word}` in:\n{}", self.stderr);
        }
        self
    }

    /// Checks that it succeeded, and that its results hold these words.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        let output = self.expect(0, &[]);
        words.iter().for_each(|word| assert!(output.stdout.contains(word), "expected `{word}` in:\n{}", output.stdout));
        output
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.expect(0, &[]).stdout).unwrap()
    }
}
