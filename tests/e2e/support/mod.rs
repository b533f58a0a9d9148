//! A folder in which a test runs an oracle, workers and commands.

mod disk;
mod members;
mod process;
mod servers;

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use rustix::process::Signal;
use serde_json::Value as Json;
use tempfile::TempDir;
use tuner_proto::Client;

pub use self::disk::Disk;
pub use self::members::{Member, Role};
pub use self::process::{Log, Output, Process, is_alive, signal, wait_for, wait_until};
pub use self::servers::Servers;

/// Longer than any test, which therefore cannot pass by waiting for a lease to expire.
pub const LONG_TTL: &str = "1h";

pub struct Rig {
    folder: TempDir,
    processes: Cell<u32>,
    address: RefCell<String>,
    /// Variables for every program.
    env: RefCell<Vec<(&'static str, PathBuf)>>,
    relays_logs: Cell<bool>,
}

impl Rig {
    pub fn new() -> Self {
        // With a loopback address of its own, an oracle can come back on its port: nobody else can have taken it.
        let [a, b, c] = [(); 3].map(|()| rand::random_range(2..255_u8));
        let address = RefCell::new(format!("127.{a}.{b}.{c}:0"));
        let folder = tempfile::tempdir().unwrap();
        Self { folder, processes: Cell::new(0), address, env: RefCell::default(), relays_logs: Cell::new(false) }
    }

    /// A rig whose `study.yaml` trains the scripted model for four steps. `settings` are top-level keys.
    pub fn scripted(settings: &str, space: &str, train: &str) -> Self {
        let rig = Self::new();
        rig.script(settings, space, train);
        rig
    }

    pub fn script(&self, settings: &str, space: &str, train: &str) {
        let study = format!(
            "{{name: demo, objective: {{metric: loss, goal: minimize}},
              space: {{x: {{type: int, min: 1, max: 99}}, {space}}},
              train: {{model: scripted, max_steps: 4, grace: 2s, {train}}}, {settings}}}"
        );
        self.write("study.yaml", &study);
    }

    /// A rig whose study runs `script` in a shell, with the parameter `x`. `settings` are top-level keys.
    pub fn shell(settings: &str, train: &str, script: &str) -> Self {
        let rig = Self::new();
        let study = format!(
            "{{name: demo, objective: {{metric: loss, goal: minimize}}, space: {{x: {{type: int, min: 1, max: 99}}}},
              train: {{command: [sh, train.sh], {train}}}, {settings}}}"
        );
        rig.write("study.yaml", &study);
        // `say` writes a line of metrics. `save STEP LOSS` writes one that names a checkpoint, which holds the step.
        let helpers = r#"
            say() { echo "$1" >> "$TUNER_METRICS_FILE"; }
            save() {
                echo "$1" > "$TUNER_CHECKPOINT_DIR/step-$1.txt"
                say "{\"step\": $1, \"loss\": $2, \"checkpoint\": \"step-$1.txt\"}"
            }
        "#;
        rig.write("train.sh", &format!("{helpers}\n{script}\n"));
        rig
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{text}");
        self.write(name, &text.replace(from, to));
    }

    /// Copies an example's files into the rig.
    pub fn example(name: &str) -> Self {
        let rig = Self::new();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name)).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), rig.folder.path().join(file.file_name())).unwrap();
        }
        rig
    }

    /// A program with its arguments, in which `ORACLE` stands for the oracle's address.
    pub fn command(&self, line: &str) -> Command {
        let line = line.replace("ORACLE", &self.address.borrow());
        let mut words = line.split_whitespace();
        let mut command = process::program(words.next().unwrap());
        command.args(words).current_dir(self.folder.path()).env("TEST_FOLDER", self.folder.path());
        command.envs(self.env.borrow().iter().cloned());
        command
    }

    pub fn set_env(&self, name: &'static str, value: PathBuf) {
        self.env.borrow_mut().push((name, value));
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        self.spawn_with(command, if self.relays_logs.get() { Log::Relayed } else { Log::File })
    }

    pub fn spawn_with(&self, command: &mut Command, log: Log) -> Process {
        self.processes.set(self.processes.get() + 1);
        Process::start(command, self.path(&format!("process-{}", self.processes.get())), log)
    }

    /// What every process so far has logged, in whole lines.
    pub fn logs(&self) -> String {
        let log = |number| self.read(&format!("process-{number}.err"));
        (1..=self.processes.get())
            .map(log)
            .map(|log| log[..log.rfind('\n').map_or(0, |end| end + 1)].to_owned())
            .collect()
    }

    /// The live processes that stem from this rig.
    pub fn members(&self) -> Vec<Member> {
        members::in_folder(self.folder.path())
    }

    pub fn start(&self, line: &str) -> Process {
        self.spawn(&mut self.command(line))
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Output {
        self.start(line).finish()
    }

    /// Starts the oracle, at the same address each time.
    pub fn oracle(&self, ttl: &str) -> Process {
        let oracle = self.start(&format!("oracle-server --listen ORACLE --lease-ttl {ttl}"));
        self.address.replace(oracle.address());
        oracle
    }

    /// Makes `ORACLE` stand for these addresses.
    pub fn set_addresses(&self, addresses: String) {
        self.address.replace(addresses);
    }

    /// Starts the oracle, and creates the study on it.
    pub fn serve(&self, ttl: &str) -> Process {
        let oracle = self.oracle(ttl);
        self.run("tuner create study.yaml --oracle ORACLE").expect(0, &[]);
        oracle
    }

    pub fn worker_command(&self, dir: &str) -> Command {
        self.command(&format!("tuner-worker --oracle ORACLE --study demo --allow-commands --dir {dir}"))
    }

    pub fn worker(&self, dir: &str) -> Process {
        self.spawn(&mut self.worker_command(dir))
    }

    pub fn trials(&self) -> Vec<Json> {
        self.run("tuner trials demo --json").json().as_array().unwrap().clone()
    }

    /// One field of every execution, in order.
    pub fn executions(&self, field: &str) -> Vec<Json> {
        let trials = self.trials();
        trials
            .iter()
            .flat_map(|trial| trial["executions"].as_array().unwrap())
            .map(|each| each[field].clone())
            .collect()
    }

    /// The trainers' own records of one kind.
    pub fn journal(&self, event: &str) -> Vec<Json> {
        let text = self.read("journal");
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
        entries.filter(|entry| entry["event"] == event).collect()
    }

    /// How often the trainers themselves say that each execution was started, in order.
    pub fn starts(&self) -> Vec<usize> {
        let starts = self.journal("start");
        self.executions("seed")
            .iter()
            .map(|seed| starts.iter().filter(|start| start["seed"] == *seed).count())
            .collect()
    }

    /// Whether the first slot of the worker in `dir` has a result in its outbox.
    pub fn has_pending_result(&self, dir: &str) -> bool {
        fs::read_dir(self.path(dir)).unwrap().flatten().any(|oracle| oracle.path().join("slot-1/outbox.json").exists())
    }

    /// The folder of the first slot of the worker in `dir`.
    pub fn slot(&self, dir: &str) -> PathBuf {
        fs::read_dir(self.path(dir)).unwrap().next().unwrap().unwrap().path().join("slot-1")
    }

    /// Ends the lease of the worker in `dir` as its expiry would, without the wait.
    pub fn expire_lease(&self, dir: &str) {
        let id = fs::read_to_string(self.slot(dir).join("id")).unwrap();
        self.call(async |client| client.release_worker(&id).await);
    }

    /// Where the oracle listens.
    pub fn address(&self) -> std::net::SocketAddr {
        self.address.borrow().parse().unwrap()
    }

    /// Waits for a command to write a process id to `file`.
    pub fn pid_in(&self, file: &str) -> u32 {
        wait_for(file, || self.read(file).trim().parse().ok())
    }

    /// Waits until the oracle lists a slot of the study as blocked, with these words.
    #[track_caller]
    pub fn wait_for_blocked_slot(&self, words: &str) {
        let workers = || self.call(async |client| client.workers(Some("demo")).await);
        wait_until(words, || workers().into_iter().filter_map(|worker| worker.problem).any(|why| why.contains(words)));
    }

    pub fn call<T>(&self, call: impl AsyncFnOnce(Client) -> Result<T, tuner_proto::Error>) -> T {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let address = self.address.borrow().parse().unwrap();
        runtime.block_on(async { call(Client::new(&address)).await }).unwrap()
    }

    /// The files that the oracle keeps.
    pub fn artifacts(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("tuner-data/artifacts")).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|path| path.is_file()).collect()
    }

    /// Waits until the oracle has the first execution's checkpoint of `step`.
    pub fn wait_for_checkpoint(&self, step: u32) {
        wait_until("a checkpoint", || self.executions("checkpoint_step").first().is_some_and(|found| *found == step));
    }

    /// Makes the test's `attempt`-th attempt wait before `step`.
    pub fn hold(&self, attempt: u32, step: u32) -> Hold<'_> {
        let name = format!("hold-{attempt}-{step}");
        self.write(&name, "");
        Hold { rig: self, file: self.path(&name), earlier: self.journal("held").len() }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for member in self.members() {
                eprintln!("--- killing {:?} {}", member.role, member.pid);
                member.signal(Signal::KILL);
            }
            self.folder.disable_cleanup(true);
            eprintln!("--- the test's files are kept in {}", self.folder.path().display());
        }
    }
}

/// A point at which a trainer waits, until this is dropped.
pub struct Hold<'a> {
    rig: &'a Rig,
    file: PathBuf,
    earlier: usize,
}

impl Hold<'_> {
    /// Waits for a trainer to get there, and gives its process id.
    pub fn reached(&self) -> u32 {
        wait_for("a trainer to be held", || self.rig.journal("held").get(self.earlier).map(pid))
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
    }
}

pub fn pid(entry: &Json) -> u32 {
    entry["pid"].as_u64().unwrap().try_into().unwrap()
}

/// One field of each object.
pub fn column(objects: &[Json], field: &str) -> Vec<Json> {
    objects.iter().map(|object| object[field].clone()).collect()
}
