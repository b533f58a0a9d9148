//! An oracle in a temporary folder, and the calls that most tests make on its study `demo`.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use oracle_server::{Clock, Config, Folder, Oracle};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tonic::transport::Channel;
use tonic::{Code, Status};
use tuner_core::work::{Report, SnapshotKind};
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::oracle_client::OracleClient;
use tuner_proto::v1::upload_artifact_request::{Data, Part};
use tuner_proto::v1::{self, Assignment, Decision, FailureKind};

use crate::database::{Database, use_servers};

pub const TTL: Duration = Duration::from_secs(30);
pub const SHORT_TTL: Duration = Duration::from_millis(100);

pub const STUDY: &str = "demo";
/// A space that never runs out.
pub const ENDLESS: &str = "space: {x: {type: float, min: 0, max: 1}}";

type Reply<T> = Result<T, Status>;

pub struct Rig {
    pub oracle: Oracle,
    grpc: OracleClient<Channel>,
    config: Config,
    folder: TempDir,
    /// The URL of its database, if that is on a server.
    server: Option<String>,
}

impl Rig {
    /// An oracle whose study `demo` minimizes `loss`, and has the keys in `rest`. Only [`Self::pass`] moves its clock.
    pub async fn new(rest: &str) -> Self {
        let rig = Self::configured(|config| (config.lease_ttl, config.clock) = (TTL, Clock::stopped())).await;
        rig.create(file(STUDY, rest)).await.unwrap();
        rig
    }

    /// The same, for a test of the folder itself: it holds the database and the artifacts even if there are servers.
    pub async fn in_folder(rest: &str) -> Self {
        let rig = Self::configured_in_folder(|config| (config.lease_ttl, config.clock) = (TTL, Clock::stopped())).await;
        rig.create(file(STUDY, rest)).await.unwrap();
        rig
    }

    /// An oracle without a study.
    pub async fn configured(configure: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut config = Config::new(Folder::new(folder.path()));
        let server = use_servers(&mut config).await;
        configure(&mut config);
        Self::start(config, server, folder).await
    }

    pub async fn configured_in_folder(configure: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut config = Config::new(Folder::new(folder.path()));
        configure(&mut config);
        Self::start(config, None, folder).await
    }

    pub async fn start(config: Config, server: Option<String>, folder: TempDir) -> Self {
        let oracle = Oracle::start(config.clone()).await.unwrap();
        // The server may not have ended the session of the oracle before it yet.
        while server.is_some() && oracle.set_aside("no such study").await.is_err() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let channel = Channel::from_shared(format!("http://{}", oracle.address())).unwrap().connect_lazy();
        Self { oracle, grpc: OracleClient::new(channel), config, folder, server }
    }

    /// Stops the oracle, and leaves its folder.
    pub async fn stop(self) -> TempDir {
        self.oracle.shut_down().await;
        self.folder
    }

    pub async fn restart(self) -> Self {
        self.restart_with(|_| {}).await
    }

    pub async fn restart_with(self, change: impl FnOnce(&mut Config)) -> Self {
        let mut config = self.config.clone();
        change(&mut config);
        Self::start(config, self.server.clone(), self.stop().await).await
    }

    pub fn pass(&self, time: Duration) {
        self.config.clock.advance(time);
    }

    /// The typed client.
    pub fn client(&self) -> tuner_proto::Client {
        tuner_proto::Client::new(&self.folder().running_oracle().unwrap())
    }

    pub fn folder(&self) -> Folder {
        self.config.folder.clone()
    }

    pub fn grpc(&self) -> OracleClient<Channel> {
        self.grpc.clone()
    }

    /// A connection of the test's own to the oracle's database.
    pub async fn database(&self) -> Database {
        Database::connect(&self.config, self.server.as_deref()).await
    }

    pub async fn count(&self, query: &'static str) -> i64 {
        self.database().await.column(query).await[0]
    }

    /// Whether the oracle has an artifact.
    pub async fn has(&self, digest: &tuner_core::Digest) -> bool {
        let found = self.grpc().download_artifact(v1::DownloadArtifactRequest { sha256: digest.to_string() }).await;
        found.inspect_err(|status| assert_eq!(status.code(), Code::NotFound, "{status}")).is_ok()
    }

    pub async fn create(&self, spec: String) -> Reply<v1::Study> {
        Ok(self.grpc().create_study(v1::CreateStudyRequest { spec }).await?.into_inner().study.unwrap())
    }

    pub async fn update(&self, spec: String) -> Reply<v1::Study> {
        let request = v1::UpdateStudyRequest { spec, ..Default::default() };
        Ok(self.grpc().update_study(request).await?.into_inner().study.unwrap())
    }

    pub async fn delete(&self) -> Reply<()> {
        self.grpc().delete_study(v1::DeleteStudyRequest { study: STUDY.into() }).await.map(drop)
    }

    pub async fn ask(&self, request: v1::CreateTrialRequest) -> Reply<Answer> {
        Ok(self.grpc().create_trial(request).await?.into_inner().answer.unwrap())
    }

    pub async fn work(&self, worker: &str) -> Assignment {
        assigned(self.ask(request(worker)).await)
    }

    pub async fn assert_idle(&self, worker: &str) {
        let answer = self.ask(request(worker)).await;
        assert!(matches!(answer, Ok(Answer::Idle(_))), "expected `idle`, found {answer:?}");
    }

    pub async fn stopped(&self, worker: &str) -> v1::Stopped {
        match self.ask(request(worker)).await {
            Ok(Answer::Stopped(stopped)) => stopped,
            answer => panic!("expected `stopped`, found {answer:?}"),
        }
    }

    pub async fn heartbeat(&self, work: &Assignment) -> Reply<Decision> {
        Ok(self.grpc().heartbeat(v1::HeartbeatRequest { lease: work.lease.clone() }).await?.get_ref().decision())
    }

    pub async fn step(&self, work: &Assignment, step: Option<i64>, values: &[(&str, f64)]) -> Reply<Decision> {
        let request = v1::ReportStepRequest { lease: work.lease.clone(), step, metrics: metrics(values) };
        Ok(self.grpc().report_step(request).await?.get_ref().decision())
    }

    /// Ends an attempt with final metrics, and gives the worker's next one.
    pub async fn report(&self, work: &Assignment, values: &[(&str, f64)]) -> Reply<Option<Assignment>> {
        let (lease, metrics) = (work.lease.clone(), metrics(values));
        let request = v1::ReportExecutionRequest { lease, metrics, ..Default::default() };
        Ok(self.grpc().report_execution(request).await?.into_inner().next)
    }

    /// Ends an attempt with a report from the typed client.
    pub async fn send(&self, work: &Assignment, report: Report) {
        self.client().report_execution(&work.lease, report, true).await.unwrap();
    }

    /// Reports `loss` at the steps from 1 on.
    pub async fn curve(&self, work: &Assignment, losses: &[f64]) {
        for (step, loss) in (1..).zip(losses) {
            self.step(work, Some(step), &[("loss", *loss)]).await.unwrap();
        }
    }

    pub async fn finish(&self, work: &Assignment, loss: f64) -> Option<Assignment> {
        self.report(work, &[("loss", loss)]).await.unwrap()
    }

    pub async fn fail(&self, work: &Assignment, kind: FailureKind) -> Option<Assignment> {
        let failure = Some(v1::Failure { kind: kind.into(), message: "it broke".into() });
        let request = v1::ReportExecutionRequest { lease: work.lease.clone(), failure, ..Default::default() };
        self.grpc().report_execution(request).await.unwrap().into_inner().next
    }

    pub async fn end(&self, work: &Assignment) -> Reply<v1::Trial> {
        Ok(self.grpc().end_trial(v1::EndTrialRequest { lease: work.lease.clone() }).await?.into_inner().trial.unwrap())
    }

    pub async fn release(&self, worker: &str) {
        self.client().release_worker(worker).await.unwrap();
    }

    /// Uploads data that no study uses, and gives its hash.
    pub async fn upload(&self, bytes: Vec<u8>) -> tuner_core::Digest {
        let digest = tuner_core::Digest::from(<[u8; 32]>::from(Sha256::digest(&bytes)));
        let parts = [Part::Data(Data {}), Part::Chunk(bytes.into()), Part::Sha256(digest.to_string())];
        let messages = parts.map(|part| v1::UploadArtifactRequest { part: Some(part) });
        self.grpc().upload_artifact(tokio_stream::iter(messages)).await.unwrap();
        digest
    }

    /// Uploads a checkpoint that names its trial and its step.
    pub async fn checkpoint(&self, work: &Assignment, step: i64) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{} {step}", place(work).0)).unwrap();
        self.client().upload_snapshot(&work.lease, SnapshotKind::Checkpoint, step as u64, file.path()).await.unwrap();
    }

    /// Takes a trial of one execution, and finishes it with a model and these metrics.
    pub async fn run_with_model(&self, values: &[(&str, f64)]) {
        let work = self.work("w").await;
        self.step(&work, Some(1), values).await.unwrap();
        self.checkpoint(&work, 1).await;
        assert_eq!(self.report(&work, &[]).await.unwrap(), None);
    }

    /// The numbers of the trials that have a model.
    pub async fn with_models(&self) -> Vec<u32> {
        let sql = "SELECT DISTINCT trial FROM snapshots WHERE kind = 'model' ORDER BY 1";
        self.database().await.column::<i64>(sql).await.into_iter().map(|trial| trial as u32).collect()
    }

    /// Takes a trial of one execution, and finishes it.
    pub async fn run(&self, loss: f64) {
        assert_eq!(self.finish(&self.work("w").await, loss).await, None);
    }

    pub async fn drain(&self) -> (usize, v1::Stopped) {
        drain(self.grpc(), "w".into()).await
    }

    pub async fn study(&self) -> v1::Study {
        self.grpc().get_study(v1::GetStudyRequest { study: STUDY.into() }).await.unwrap().into_inner().study.unwrap()
    }

    pub async fn trial(&self, number: i32) -> v1::Trial {
        let request = v1::GetTrialRequest { study: STUDY.into(), number };
        self.grpc().get_trial(request).await.unwrap().into_inner().trial.unwrap()
    }

    pub async fn trials(&self) -> Vec<v1::Trial> {
        let request = v1::ListTrialsRequest { study: STUDY.into(), page_size: 1000, ..Default::default() };
        self.grpc().list_trials(request).await.unwrap().into_inner().trials
    }

    /// The numbers of the best trials.
    pub async fn best(&self, count: i32) -> Vec<u32> {
        let request = v1::GetBestTrialsRequest { study: STUDY.into(), count, front: false };
        numbers(&self.grpc().get_best_trials(request).await.unwrap().into_inner().trials)
    }
}

/// Six completed trials of about 1 MB each, which together pass the 4 MiB that a client accepts by default.
pub async fn with_large_trials() -> Rig {
    let rig = Rig::new(&format!("space: {{x: {{type: float, min: 0, max: 1}}, note: {}}}", "n".repeat(900_000))).await;
    for _ in 0..6 {
        rig.run(1.0).await;
    }
    rig
}

/// Works until told to stop, and says how many executions that took. Each scores its own seed.
pub async fn drain(mut grpc: OracleClient<Channel>, worker: String) -> (usize, v1::Stopped) {
    let mut executions = 0;
    loop {
        let mut next = match grpc.create_trial(waiting(&worker)).await.unwrap().into_inner().answer.unwrap() {
            Answer::Assignment(work) => Some(work),
            Answer::Idle(idle) => panic!("{worker} was kept waiting: {}", idle.reason),
            Answer::Stopped(stopped) => return (executions, stopped),
        };
        while let Some(work) = next {
            executions += 1;
            let metrics = metrics(&[("loss", seed(&work).into())]);
            let report = v1::ReportExecutionRequest { lease: work.lease, metrics, ..Default::default() };
            next = grpc.report_execution(report).await.unwrap().into_inner().next;
        }
    }
}

pub fn file(name: &str, rest: &str) -> String {
    format!("name: {name}\nobjective: {{metric: loss, goal: minimize}}\n{rest}\n")
}

pub fn request(worker: &str) -> v1::CreateTrialRequest {
    v1::CreateTrialRequest { study: STUDY.into(), worker_id: worker.into(), ..Default::default() }
}

pub fn waiting(worker: &str) -> v1::CreateTrialRequest {
    v1::CreateTrialRequest { wait_seconds: 60.0, ..request(worker) }
}

#[track_caller]
pub fn assigned(answer: Reply<Answer>) -> Assignment {
    match answer {
        Ok(Answer::Assignment(work)) => work,
        answer => panic!("expected an assignment, found {answer:?}"),
    }
}

/// The numbers of an assignment's trial, execution and attempt.
pub fn place(work: &Assignment) -> (u32, u32, u32) {
    let execution = work.execution.as_ref().unwrap();
    (work.trial.as_ref().unwrap().number, execution.number, execution.attempts)
}

pub fn seed(work: &Assignment) -> u32 {
    work.execution.as_ref().unwrap().seed
}

/// The value of the parameter `x`.
pub fn x(work: &Assignment) -> f64 {
    tuner_core::Value::try_from(work.trial.as_ref().unwrap().params["x"].clone()).unwrap().as_f64().unwrap()
}

pub fn numbers(trials: &[v1::Trial]) -> Vec<u32> {
    trials.iter().map(|trial| trial.number).collect()
}

/// A trial's point as `a=1 b=x`.
pub fn point(trial: &v1::Trial) -> String {
    let shown = |(name, value): (&String, &v1::Value)| {
        format!("{name}={}", tuner_core::Value::try_from(value.clone()).unwrap())
    };
    trial.params.iter().map(shown).collect::<Vec<_>>().join(" ")
}

pub fn metrics(values: &[(&str, f64)]) -> BTreeMap<String, f64> {
    values.iter().map(|&(name, value)| (name.to_owned(), value)).collect()
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in: {text}");
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(reply: Reply<T>, code: Code, part: &str) {
    let status = reply.unwrap_err();
    assert_eq!(status.code(), code, "{status}");
    assert_mentions(status.message(), &[part]);
}
