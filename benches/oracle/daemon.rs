//! The oracle under test, and what the kernel knows of it.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use tonic::transport::Channel;
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::oracle_client::OracleClient;
use tuner_proto::v1::{self, Assignment};

use crate::common::support::{Process, Rig};
use crate::common::{is_on_postgres, use_servers};

pub type Grpc = OracleClient<Channel>;

pub struct Daemon {
    process: Process,
    pub address: String,
    pub rig: Rig,
}

impl Daemon {
    /// An oracle with the study `bench`.
    pub async fn with_study(sampler: &str) -> Self {
        let rig = Rig::new();
        use_servers(&rig);
        let daemon = Self::start(rig);
        daemon.create("bench", sampler).await;
        daemon
    }

    fn start(rig: Rig) -> Self {
        let process = rig.oracle("30s");
        if is_on_postgres() {
            process.wait_for_log("leading");
        }
        Self { address: process.address(), process, rig }
    }

    /// After `kill -9`.
    pub fn restart(self) -> Self {
        self.process.kill();
        Self::start(self.rig)
    }

    /// Makes or changes a study of ten floats, without a budget.
    pub async fn create(&self, name: &str, sampler: &str) {
        self.create_with(name, sampler, "objective: {metric: loss, goal: minimize}").await;
    }

    pub async fn create_with(&self, name: &str, sampler: &str, goals: &str) {
        let space: String = (0..10).map(|index| format!("x{index}: {{type: float, min: 0, max: 1}}, ")).collect();
        let spec = format!("{{name: {name}, {goals}, sampler: {sampler}, space: {{{space}}}}}");
        let request = v1::UpdateStudyRequest { spec, allow_missing: true, ..Default::default() };
        self.connect().await.update_study(request).await.unwrap();
    }

    /// A connection of its own, as each worker has.
    pub async fn connect(&self) -> Grpc {
        connect(&self.address).await
    }

    pub async fn completed(&self, study: &str) -> u32 {
        let found = self.connect().await.get_study(v1::GetStudyRequest { study: study.to_owned() }).await.unwrap();
        found.into_inner().study.unwrap().tally.unwrap().completed
    }

    pub fn cpu(&self) -> Duration {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        let user_and_system = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        // Linux counts these in hundredths of a second.
        Duration::from_millis(10 * user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
    }

    pub fn mib(&self, name: &str) -> f64 {
        field(&format!("/proc/{}/status", self.process.id()), name) as f64 / 1024.0
    }

    pub fn wake_ups(&self) -> u64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
        threads
            .map(|task| field(&format!("{}/status", task.unwrap().path().display()), "voluntary_ctxt_switches"))
            .sum()
    }

    pub fn database_bytes(&self) -> u64 {
        self.rig.path("tuner-data/oracle.db").metadata().map_or(0, |file| file.len())
    }
}

pub async fn connect(address: &str) -> Grpc {
    OracleClient::connect(format!("http://{address}")).await.unwrap()
}

fn field(file: &str, name: &str) -> u64 {
    let text = fs::read_to_string(file).unwrap();
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    value.split_whitespace().next().unwrap().parse().unwrap()
}

/// Asks as a worker does, with a rising request id that makes a retry safe.
pub async fn claim(grpc: &mut Grpc, study: &str, worker: &str) -> Assignment {
    let request = v1::CreateTrialRequest {
        study: study.to_owned(),
        worker_id: worker.to_owned(),
        request_id: format!("{:016x}", UNIX_EPOCH.elapsed().unwrap().as_nanos()),
        ..Default::default()
    };
    match grpc.create_trial(request).await.unwrap().into_inner().answer.unwrap() {
        Answer::Assignment(work) => work,
        answer => panic!("expected an assignment, found {answer:?}"),
    }
}
