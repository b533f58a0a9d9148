// Written by generate.py for one release. Never edit it.

use crate::any;

async fn knowledge_graph__worker() {
    use knowledge_graph::worker as _;
    let _: tuner_worker::Worker = knowledge_graph::worker();
}

async fn oracle_server__Access() {
    use oracle_server::Access as _;
    let _ = oracle_server::Access::Open;
    let _ = oracle_server::Access::ReadOnlyWithout(any::<tuner_proto::Token>());
    let _ = oracle_server::Access::Token(any::<tuner_proto::Token>());
    if let oracle_server::Access::Tokens { write: field, .. } = &any::<oracle_server::Access>() { let _: &tuner_proto::Token = field; }
    if let oracle_server::Access::Tokens { read: field, .. } = &any::<oracle_server::Access>() { let _: &tuner_proto::Token = field; }
    { fn implements() where oracle_server::Access: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Backup() {
    use oracle_server::Backup as _;
    let _: Result<oracle_server::Backup, oracle_server::BackupError> = <oracle_server::Backup>::begin(any::<&std::path::Path>()).await;
    let _: Result<oracle_server::BackupSummary, oracle_server::BackupError> = <oracle_server::Backup>::of_folder(any::<oracle_server::Backup>(), any::<&oracle_server::Reader>(), any::<&oracle_server::Folder>()).await;
    let _: Result<oracle_server::BackupSummary, oracle_server::BackupError> = <oracle_server::Backup>::of_oracle(any::<oracle_server::Backup>(), any::<&tuner_proto::Client>()).await;
    { fn implements() where oracle_server::Backup: std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__BackupError() {
    use oracle_server::BackupError as _;
    let _ = oracle_server::BackupError::Occupied(any::<std::path::PathBuf>());
    if let oracle_server::BackupError::Write { path: field, .. } = &any::<oracle_server::BackupError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::BackupError::Write { source: field, .. } = &any::<oracle_server::BackupError>() { let _: &std::io::Error = field; }
    let _ = oracle_server::BackupError::BrokeOff;
    let _ = oracle_server::BackupError::Folder(any::<oracle_server::Error>());
    let _ = oracle_server::BackupError::Oracle(any::<tuner_proto::Error>());
    { fn implements() where oracle_server::BackupError: From<oracle_server::Error> + From<tuner_proto::Error> + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn oracle_server__BackupSummary() {
    use oracle_server::BackupSummary as _;
    let _: &u64 = &any::<oracle_server::BackupSummary>().artifacts;
    let _: &u64 = &any::<oracle_server::BackupSummary>().bytes;
    let _: &Vec<tuner_core::Digest> = &any::<oracle_server::BackupSummary>().damaged;
    { fn implements() where oracle_server::BackupSummary: serde::Serialize + Default + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Changed() {
    use oracle_server::Changed as _;
    let _: &_ = &any::<oracle_server::Changed>().id;
    let _: &tuner_core::Overview = &any::<oracle_server::Changed>().study;
    let _: &Vec<tuner_core::Trial> = &any::<oracle_server::Changed>().trials;
    let _: &i64 = &any::<oracle_server::Changed>().revision;
    let _: &bool = &any::<oracle_server::Changed>().more;
    { fn implements() where oracle_server::Changed: std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Config() {
    use oracle_server::Config as _;
    let _: &oracle_server::Folder = &any::<oracle_server::Config>().folder;
    let _: &String = &any::<oracle_server::Config>().listen;
    let _: &std::time::Duration = &any::<oracle_server::Config>().lease_ttl;
    let _: &oracle_server::Access = &any::<oracle_server::Config>().access;
    let _: &bool = &any::<oracle_server::Config>().insecure;
    let _: &Option<oracle_server::Tls> = &any::<oracle_server::Config>().tls;
    let _: &usize = &any::<oracle_server::Config>().max_connections;
    let _: &oracle_server::KerasTuner = &any::<oracle_server::Config>().kerastuner;
    let _: oracle_server::Config = <oracle_server::Config>::new(any::<oracle_server::Folder>());
    { fn implements() where oracle_server::Config: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Dashboard() {
    use oracle_server::Dashboard as _;
    let _: Result<oracle_server::Dashboard, oracle_server::StartError> = <oracle_server::Dashboard>::bind(any::<&oracle_server::Config>()).await;
    let _: std::net::SocketAddr = <oracle_server::Dashboard>::address(any::<&oracle_server::Dashboard>());
    let _: () = <oracle_server::Dashboard>::serve(any::<oracle_server::Dashboard>()).await;
    { fn implements() where oracle_server::Dashboard: Send + Sync {} }
}

async fn oracle_server__Error() {
    use oracle_server::Error as _;
    if let oracle_server::Error::NoStudy { name: field, .. } = &any::<oracle_server::Error>() { let _: &String = field; }
    if let oracle_server::Error::NoStudy { known: field, .. } = &any::<oracle_server::Error>() { let _: &Vec<String> = field; }
    let _ = oracle_server::Error::StudyReplaced(any::<String>());
    if let oracle_server::Error::NoTrial { study: field, .. } = &any::<oracle_server::Error>() { let _: &String = field; }
    if let oracle_server::Error::NoTrial { number: field, .. } = &any::<oracle_server::Error>() { let _: &u32 = field; }
    if let oracle_server::Error::NoTrial { trials: field, .. } = &any::<oracle_server::Error>() { let _: &u32 = field; }
    let _ = oracle_server::Error::NoLease;
    let _ = oracle_server::Error::NoArtifact(any::<tuner_core::Digest>());
    let _ = oracle_server::Error::NoModel(any::<String>());
    let _ = oracle_server::Error::Superseded;
    let _ = oracle_server::Error::StudyExists(any::<String>());
    let _ = oracle_server::Error::BadSpec(any::<tuner_core::spec::SpecError>());
    let _ = oracle_server::Error::BadChange(any::<tuner_core::spec::SpecError>());
    let _ = oracle_server::Error::Unable(any::<String>());
    let _ = oracle_server::Error::Store(any::<std::sync::Arc<_>>());
    let _ = oracle_server::Error::Disk(any::<std::sync::Arc<std::io::Error>>());
    let _ = oracle_server::Error::ShuttingDown;
    { fn implements() where oracle_server::Error: Clone + From<std::io::Error> + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
    { fn implements() where oracle_server::BackupError: From<oracle_server::Error> {} }
    { fn implements() where tonic::Status: From<oracle_server::Error> {} }
    { fn implements() where oracle_server::StartError: From<oracle_server::Error> {} }
}

async fn oracle_server__Folder() {
    use oracle_server::Folder as _;
    { async fn generic<Impl0>() where Impl0: Into<std::path::PathBuf> + 'static { let _: oracle_server::Folder = <oracle_server::Folder>::new(any::<Impl0>()); } }
    let _: &std::path::Path = <oracle_server::Folder>::path(any::<&oracle_server::Folder>());
    let _: std::path::PathBuf = <oracle_server::Folder>::artifact(any::<&oracle_server::Folder>(), any::<&tuner_core::Digest>());
    let _: Option<tuner_proto::Address> = <oracle_server::Folder>::running_oracle(any::<&oracle_server::Folder>());
    { fn implements() where oracle_server::Folder: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Found() {
    use oracle_server::Found as _;
    let _: &Vec<tuner_core::Trial> = &any::<oracle_server::Found>().trials;
    let _: &u32 = &any::<oracle_server::Found>().total;
    { fn implements() where oracle_server::Found: std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__KerasTuner() {
    use oracle_server::KerasTuner as _;
    let _: &Vec<oracle_server::KerasTunerPort> = &any::<oracle_server::KerasTuner>().ports;
    let _: &std::time::Duration = &any::<oracle_server::KerasTuner>().timeout;
    let _: &bool = &any::<oracle_server::KerasTuner>().insecure;
    { fn implements() where oracle_server::KerasTuner: clap::Args + clap::FromArgMatches + Clone + Default + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__KerasTunerPort() {
    use oracle_server::KerasTunerPort as _;
    let _: &String = &any::<oracle_server::KerasTunerPort>().study;
    let _: &String = &any::<oracle_server::KerasTunerPort>().listen;
    { fn implements() where oracle_server::KerasTunerPort: Clone + std::fmt::Debug + Send + Sync + std::str::FromStr {} }
}

async fn oracle_server__Oracle() {
    use oracle_server::Oracle as _;
    let _: Result<oracle_server::Oracle, oracle_server::StartError> = <oracle_server::Oracle>::start(any::<oracle_server::Config>()).await;
    let _: std::net::SocketAddr = <oracle_server::Oracle>::address(any::<&oracle_server::Oracle>());
    let _: String = <oracle_server::Oracle>::page_of(any::<&str>());
    let _: &[std::net::SocketAddr] = <oracle_server::Oracle>::kerastuner_addresses(any::<&oracle_server::Oracle>());
    let _: Result<Option<String>, oracle_server::Error> = <oracle_server::Oracle>::set_aside(any::<&oracle_server::Oracle>(), any::<&str>()).await;
    let _: () = <oracle_server::Oracle>::broken(any::<&oracle_server::Oracle>()).await;
    let _: () = <oracle_server::Oracle>::shut_down(any::<oracle_server::Oracle>()).await;
    { fn implements() where oracle_server::Oracle: std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Reader() {
    use oracle_server::Reader as _;
    let _: Result<Vec<tuner_core::activity::AttemptView>, oracle_server::Error> = <oracle_server::Reader>::attempts(any::<&oracle_server::Reader>(), any::<&str>(), any::<Option<u32>>(), any::<u32>()).await;
    let _: Result<oracle_server::Found, oracle_server::Error> = <oracle_server::Reader>::find_trials(any::<&oracle_server::Reader>(), any::<&str>(), any::<&tuner_core::query::TrialQuery>()).await;
    let _: Result<Vec<tuner_core::Trial>, oracle_server::Error> = <oracle_server::Reader>::page_of_trials(any::<&oracle_server::Reader>(), any::<&str>(), any::<&tuner_core::query::TrialQuery>()).await;
    let _: Result<oracle_server::Reader, oracle_server::StartError> = <oracle_server::Reader>::open(any::<&oracle_server::Folder>()).await;
    let _: Result<Vec<tuner_core::Overview>, oracle_server::Error> = <oracle_server::Reader>::studies(any::<&oracle_server::Reader>()).await;
    let _: Result<tuner_core::Overview, oracle_server::Error> = <oracle_server::Reader>::study(any::<&oracle_server::Reader>(), any::<&str>()).await;
    let _: Result<tuner_core::Trial, oracle_server::Error> = <oracle_server::Reader>::trial(any::<&oracle_server::Reader>(), any::<&str>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::Trial>, oracle_server::Error> = <oracle_server::Reader>::trials(any::<&oracle_server::Reader>(), any::<&str>(), any::<u32>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::Trial>, oracle_server::Error> = <oracle_server::Reader>::best_trials(any::<&oracle_server::Reader>(), any::<&str>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::work::AttemptLog>, oracle_server::Error> = <oracle_server::Reader>::logs(any::<&oracle_server::Reader>(), any::<&str>(), any::<u32>(), any::<Option<u32>>()).await;
    let _: Result<tuner_core::KeptModel, oracle_server::Error> = <oracle_server::Reader>::model(any::<&oracle_server::Reader>(), any::<&str>(), any::<Option<u32>>(), any::<Option<u32>>()).await;
    let _: Result<oracle_server::Changed, oracle_server::Error> = <oracle_server::Reader>::changed(any::<&oracle_server::Reader>(), any::<&str>(), any::<Option<i64>>(), any::<u32>()).await;
    let _: Result<tuner_core::trace::StepPage, oracle_server::Error> = <oracle_server::Reader>::steps(any::<&oracle_server::Reader>(), any::<&str>(), any::<tuner_core::trace::StepRange>()).await;
    let _: Result<Vec<String>, oracle_server::Error> = <oracle_server::Reader>::metric_names(any::<&oracle_server::Reader>(), any::<&str>()).await;
    let _: Result<Vec<tuner_core::activity::WorkerView>, oracle_server::Error> = <oracle_server::Reader>::workers(any::<&oracle_server::Reader>(), any::<Option<&str>>()).await;
    { fn implements() where oracle_server::Reader: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__StartError() {
    use oracle_server::StartError as _;
    if let oracle_server::StartError::Folder { path: field, .. } = &any::<oracle_server::StartError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::StartError::Folder { source: field, .. } = &any::<oracle_server::StartError>() { let _: &std::io::Error = field; }
    if let oracle_server::StartError::Locked { path: field, .. } = &any::<oracle_server::StartError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::StartError::Empty { path: field, .. } = &any::<oracle_server::StartError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::StartError::Database { path: field, .. } = &any::<oracle_server::StartError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::StartError::Database { cause: field, .. } = &any::<oracle_server::StartError>() { let _: &oracle_server::Unusable = field; }
    if let oracle_server::StartError::Listen { address: field, .. } = &any::<oracle_server::StartError>() { let _: &String = field; }
    if let oracle_server::StartError::Listen { source: field, .. } = &any::<oracle_server::StartError>() { let _: &std::io::Error = field; }
    if let oracle_server::StartError::Exposed { address: field, .. } = &any::<oracle_server::StartError>() { let _: &String = field; }
    if let oracle_server::StartError::Tls { path: field, .. } = &any::<oracle_server::StartError>() { let _: &std::path::PathBuf = field; }
    if let oracle_server::StartError::Tls { problem: field, .. } = &any::<oracle_server::StartError>() { let _: &String = field; }
    if let oracle_server::StartError::Unguarded { address: field, .. } = &any::<oracle_server::StartError>() { let _: &String = field; }
    if let oracle_server::StartError::Unguarded { risk: field, .. } = &any::<oracle_server::StartError>() { let _: &&'static str = field; }
    let _ = oracle_server::StartError::Reflection(any::<_>());
    let _ = oracle_server::StartError::Load(any::<oracle_server::Error>());
    { fn implements() where oracle_server::StartError: From<oracle_server::Error> + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn oracle_server__Tls() {
    use oracle_server::Tls as _;
    let _: Result<oracle_server::Tls, oracle_server::StartError> = <oracle_server::Tls>::read(any::<&std::path::Path>(), any::<&std::path::Path>());
    { fn implements() where oracle_server::Tls: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn oracle_server__Unusable() {
    use oracle_server::Unusable as _;
    if let oracle_server::Unusable::Newer { found: field, .. } = &any::<oracle_server::Unusable>() { let _: &i64 = field; }
    if let oracle_server::Unusable::Newer { known: field, .. } = &any::<oracle_server::Unusable>() { let _: &i64 = field; }
    let _ = oracle_server::Unusable::Older;
    let _ = oracle_server::Unusable::OtherSchema;
    let _ = oracle_server::Unusable::Foreign;
    let _ = oracle_server::Unusable::Damaged(any::<String>());
    let _ = oracle_server::Unusable::UnfinishedBackup;
    let _ = oracle_server::Unusable::Disk(any::<_>());
    let _ = oracle_server::Unusable::Other(any::<_>());
    { fn implements() where oracle_server::Unusable: std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn oracle_server__listen() {
    use oracle_server::listen as _;
    let _: Result<String, &'static str> = oracle_server::listen(any::<&str>());
}

async fn oracle_server__main() {
    use oracle_server::main as _;
    let _: std::process::ExitCode = oracle_server::main();
}

async fn tuner__main() {
    use tuner::main as _;
    let _: std::process::ExitCode = tuner::main(any::<tuner_worker::Worker>());
}

async fn tuner_core__Artifact() {
    use tuner_core::Artifact as _;
    let _: &tuner_core::Digest = &any::<tuner_core::Artifact>().sha256;
    let _: &u64 = &any::<tuner_core::Artifact>().bytes;
    let _: bool = <tuner_core::Artifact>::is_stored_data(any::<&tuner_core::Artifact>());
    { fn implements() where tuner_core::Artifact: serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__Climb() {
    use tuner_core::Climb as _;
    let _: &u32 = &any::<tuner_core::Climb>().rungs;
    let _: &Option<tuner_core::Ruling> = &any::<tuner_core::Climb>().ruling;
    let _: &bool = &any::<tuner_core::Climb>().is_finalist;
    { fn implements() where tuner_core::Climb: Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Digest() {
    use tuner_core::Digest as _;
    let _: &str = <tuner_core::Digest>::as_str(any::<&tuner_core::Digest>());
    { fn implements() where tuner_core::Digest: serde::Serialize + Clone + Eq + PartialEq + From<[u8; 32]> + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__Execution() {
    use tuner_core::Execution as _;
    let _: &u32 = &any::<tuner_core::Execution>().number;
    let _: &tuner_core::ExecutionState = &any::<tuner_core::Execution>().state;
    let _: &u32 = &any::<tuner_core::Execution>().seed;
    let _: &u32 = &any::<tuner_core::Execution>().attempts;
    let _: &Option<f64> = &any::<tuner_core::Execution>().score;
    let _: &Option<u64> = &any::<tuner_core::Execution>().best_step;
    let _: &u64 = &any::<tuner_core::Execution>().steps;
    let _: &Option<u64> = &any::<tuner_core::Execution>().checkpoint_step;
    let _: &tuner_core::Metrics = &any::<tuner_core::Execution>().metrics;
    let _: &Option<tuner_core::Failure> = &any::<tuner_core::Execution>().failure;
    let _: &tuner_core::Setbacks = &any::<tuner_core::Execution>().setbacks;
    let _: &tuner_core::Climb = &any::<tuner_core::Execution>().climb;
    { fn implements() where tuner_core::Execution: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__ExecutionId() {
    use tuner_core::ExecutionId as _;
    let _: &u32 = &any::<tuner_core::ExecutionId>().trial;
    let _: &u32 = &any::<tuner_core::ExecutionId>().execution;
    { fn implements() where tuner_core::ExecutionId: Clone + Eq + Ord + PartialEq + PartialOrd + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::trace::StepRange: From<tuner_core::ExecutionId> {} }
}

async fn tuner_core__ExecutionState() {
    use tuner_core::ExecutionState as _;
    let _ = tuner_core::ExecutionState::Pending;
    let _ = tuner_core::ExecutionState::Running;
    let _ = tuner_core::ExecutionState::Unscored;
    let _ = tuner_core::ExecutionState::Paused;
    let _ = tuner_core::ExecutionState::Completed;
    let _ = tuner_core::ExecutionState::Pruned;
    let _ = tuner_core::ExecutionState::Failed;
    let _ = tuner_core::ExecutionState::Skipped;
    let _: &'static str = <tuner_core::ExecutionState>::as_str(any::<tuner_core::ExecutionState>());
    { fn implements() where tuner_core::ExecutionState: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__Failure() {
    use tuner_core::Failure as _;
    let _: &tuner_core::FailureKind = &any::<tuner_core::Failure>().kind;
    let _: &String = &any::<tuner_core::Failure>().message;
    { async fn generic<Impl0>() where Impl0: AsRef<str> + 'static { let _: tuner_core::Failure = <tuner_core::Failure>::new(any::<tuner_core::FailureKind>(), any::<Impl0>()); } }
    { fn implements() where tuner_core::Failure: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Report: From<tuner_core::Failure> {} }
}

async fn tuner_core__FailureKind() {
    use tuner_core::FailureKind as _;
    let _ = tuner_core::FailureKind::Crash;
    let _ = tuner_core::FailureKind::OutOfMemory;
    let _ = tuner_core::FailureKind::TimeLimit;
    let _ = tuner_core::FailureKind::Diverged;
    let _ = tuner_core::FailureKind::Setup;
    let _: &'static str = <tuner_core::FailureKind>::as_str(any::<tuner_core::FailureKind>());
    { fn implements() where tuner_core::FailureKind: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__KeptModel() {
    use tuner_core::KeptModel as _;
    let _: &tuner_core::Trial = &any::<tuner_core::KeptModel>().trial;
    let _: &u32 = &any::<tuner_core::KeptModel>().execution;
    let _: &tuner_core::Snapshot = &any::<tuner_core::KeptModel>().snapshot;
    { fn implements() where tuner_core::KeptModel: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__Mark() {
    use tuner_core::Mark as _;
    let _: &u32 = &any::<tuner_core::Mark>().rung;
    let _: &u32 = &any::<tuner_core::Mark>().trial;
    let _: &Option<f64> = &any::<tuner_core::Mark>().score;
    { fn implements() where tuner_core::Mark: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Metrics() {
    use tuner_core::Metrics as _;
    let _: tuner_core::Metrics = <tuner_core::Metrics>::new();
    let _: Option<f64> = <tuner_core::Metrics>::get(any::<&tuner_core::Metrics>(), any::<&str>());
    { async fn generic<Impl0>() where Impl0: Into<String> + 'static { let _: () = <tuner_core::Metrics>::insert(any::<&mut tuner_core::Metrics>(), any::<Impl0>(), any::<f64>()); } }
    let _: () = <tuner_core::Metrics>::remove(any::<&mut tuner_core::Metrics>(), any::<&str>());
    let _: () = <tuner_core::Metrics>::merge(any::<&mut tuner_core::Metrics>(), any::<tuner_core::Metrics>());
    let _: _ = <tuner_core::Metrics>::iter(any::<&tuner_core::Metrics>());
    let _: usize = <tuner_core::Metrics>::len(any::<&tuner_core::Metrics>());
    let _: bool = <tuner_core::Metrics>::is_empty(any::<&tuner_core::Metrics>());
    let _: Result<(), String> = <tuner_core::Metrics>::check(any::<&tuner_core::Metrics>());
    { fn implements() where tuner_core::Metrics: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + std::iter::IntoIterator + Send + Sync {} }
}

async fn tuner_core__Noise() {
    use tuner_core::Noise as _;
    { fn implements() where tuner_core::Noise: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__Overview() {
    use tuner_core::Overview as _;
    let _: &tuner_core::spec::StudySpec = &any::<tuner_core::Overview>().spec;
    let _: &tuner_core::Status = &any::<tuner_core::Overview>().status;
    let _: &std::time::Duration = &any::<tuner_core::Overview>().elapsed;
    let _: &Option<tuner_core::Trial> = &any::<tuner_core::Overview>().best;
    { fn implements() where tuner_core::Overview: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__Params() {
    use tuner_core::Params as _;
    let _: indexmap::IndexMap<String, tuner_core::Value> = any::<tuner_core::Params>();
}

async fn tuner_core__Progress() {
    use tuner_core::Progress as _;
    let _: &Option<u64> = &any::<tuner_core::Progress>().last_step;
    let _: &Option<u64> = &any::<tuner_core::Progress>().scored_step;
    let _: &Option<f64> = &any::<tuner_core::Progress>().best;
    let _: &Option<f64> = &any::<tuner_core::Progress>().anchor;
    let _: &u32 = &any::<tuner_core::Progress>().reports_since_anchor;
    let _: tuner_core::Progress = <tuner_core::Progress>::of(any::<&tuner_core::spec::StudySpec>(), any::<&[(u64, f64)]>());
    let _: () = <tuner_core::Progress>::observe(any::<&mut tuner_core::Progress>(), any::<&tuner_core::spec::StudySpec>(), any::<u64>(), any::<f64>());
    let _: bool = <tuner_core::Progress>::is_out_of_patience(any::<&tuner_core::Progress>(), any::<&tuner_core::spec::StudySpec>());
    { fn implements() where tuner_core::Progress: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Ruling() {
    use tuner_core::Ruling as _;
    let _: &u64 = &any::<tuner_core::Ruling>().step;
    let _: &tuner_core::work::Decision = &any::<tuner_core::Ruling>().decision;
    { fn implements() where tuner_core::Ruling: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Setbacks() {
    use tuner_core::Setbacks as _;
    let _: &u32 = &any::<tuner_core::Setbacks>().failed;
    let _: &u32 = &any::<tuner_core::Setbacks>().lost;
    { fn implements() where tuner_core::Setbacks: Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Snapshot() {
    use tuner_core::Snapshot as _;
    let _: &u64 = &any::<tuner_core::Snapshot>().step;
    let _: &tuner_core::Artifact = &any::<tuner_core::Snapshot>().artifact;
    { fn implements() where tuner_core::Snapshot: Clone + Eq + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__Status() {
    use tuner_core::Status as _;
    let _: &tuner_core::StudyState = &any::<tuner_core::Status>().state;
    let _: &Option<String> = &any::<tuner_core::Status>().reason;
    let _: &tuner_core::Tally = &any::<tuner_core::Status>().tally;
    let _: &tuner_core::activity::TrainingTime = &any::<tuner_core::Status>().time;
    { fn implements() where tuner_core::Status: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__StudyState() {
    use tuner_core::StudyState as _;
    let _ = tuner_core::StudyState::Running;
    let _ = tuner_core::StudyState::Paused;
    let _ = tuner_core::StudyState::Finished;
    let _ = tuner_core::StudyState::Halted;
    let _: &'static str = <tuner_core::StudyState>::as_str(any::<tuner_core::StudyState>());
    { fn implements() where tuner_core::StudyState: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__Tally() {
    use tuner_core::Tally as _;
    let _: &u32 = &any::<tuner_core::Tally>().trials;
    let _: &u32 = &any::<tuner_core::Tally>().running;
    let _: &u32 = &any::<tuner_core::Tally>().paused;
    let _: &u32 = &any::<tuner_core::Tally>().completed;
    let _: &u32 = &any::<tuner_core::Tally>().pruned;
    let _: &u32 = &any::<tuner_core::Tally>().failed;
    let _: &u32 = &any::<tuner_core::Tally>().completed_executions;
    let _: u32 = <tuner_core::Tally>::ended(any::<&tuner_core::Tally>());
    let _: bool = <tuner_core::Tally>::has_score(any::<&tuner_core::Tally>());
    { fn implements() where tuner_core::Tally: serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__Trial() {
    use tuner_core::Trial as _;
    let _: &u32 = &any::<tuner_core::Trial>().number;
    let _: &tuner_core::TrialState = &any::<tuner_core::Trial>().state;
    let _: &tuner_core::Params = &any::<tuner_core::Trial>().params;
    let _: &Option<f64> = &any::<tuner_core::Trial>().score;
    let _: &Option<f64> = &any::<tuner_core::Trial>().stddev;
    let _: &Option<String> = &any::<tuner_core::Trial>().message;
    let _: &Vec<tuner_core::Execution> = &any::<tuner_core::Trial>().executions;
    let _: Vec<f64> = <tuner_core::Trial>::scores(any::<&tuner_core::Trial>());
    let _: tuner_core::sampler::Outcome = <tuner_core::Trial>::outcome(any::<&tuner_core::Trial>());
    { fn implements() where tuner_core::Trial: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__TrialState() {
    use tuner_core::TrialState as _;
    let _ = tuner_core::TrialState::Pending;
    let _ = tuner_core::TrialState::Running;
    let _ = tuner_core::TrialState::Paused;
    let _ = tuner_core::TrialState::Completed;
    let _ = tuner_core::TrialState::Pruned;
    let _ = tuner_core::TrialState::Failed;
    let _: &'static str = <tuner_core::TrialState>::as_str(any::<tuner_core::TrialState>());
    let _: bool = <tuner_core::TrialState>::has_ended(any::<tuner_core::TrialState>());
    { fn implements() where tuner_core::TrialState: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__UnknownWord() {
    use tuner_core::UnknownWord as _;
    { fn implements() where tuner_core::UnknownWord: std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__Value() {
    use tuner_core::Value as _;
    let _ = tuner_core::Value::Bool(any::<bool>());
    let _ = tuner_core::Value::Int(any::<i64>());
    let _ = tuner_core::Value::Float(any::<f64>());
    let _ = tuner_core::Value::Text(any::<String>());
    let _: Option<f64> = <tuner_core::Value>::as_f64(any::<&tuner_core::Value>());
    let _: Option<i64> = <tuner_core::Value>::as_i64(any::<&tuner_core::Value>());
    let _: Option<&str> = <tuner_core::Value>::as_str(any::<&tuner_core::Value>());
    let _: Option<bool> = <tuner_core::Value>::as_bool(any::<&tuner_core::Value>());
    { fn implements() where tuner_core::Value: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + From<&'static str> + From<bool> + From<f64> + From<i64> + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Send + Sync {} }
}

async fn tuner_core__activity() {
    use tuner_core::activity as _;
}

async fn tuner_core__activity__AttemptView() {
    use tuner_core::activity::AttemptView as _;
    let _: &u32 = &any::<tuner_core::activity::AttemptView>().trial;
    let _: &u32 = &any::<tuner_core::activity::AttemptView>().execution;
    let _: &u32 = &any::<tuner_core::activity::AttemptView>().attempt;
    let _: &String = &any::<tuner_core::activity::AttemptView>().worker;
    let _: &String = &any::<tuner_core::activity::AttemptView>().host;
    let _: &String = &any::<tuner_core::activity::AttemptView>().device;
    let _: &f64 = &any::<tuner_core::activity::AttemptView>().started_at;
    let _: &f64 = &any::<tuner_core::activity::AttemptView>().seen_at;
    let _: &Option<f64> = &any::<tuner_core::activity::AttemptView>().ended_at;
    let _: &Option<tuner_core::activity::Fate> = &any::<tuner_core::activity::AttemptView>().outcome;
    let _: &Option<tuner_core::Failure> = &any::<tuner_core::activity::AttemptView>().failure;
    let _: &Option<u64> = &any::<tuner_core::activity::AttemptView>().resumed_from;
    let _: &f64 = &any::<tuner_core::activity::AttemptView>().lost;
    { fn implements() where tuner_core::activity::AttemptView: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__activity__Fate() {
    use tuner_core::activity::Fate as _;
    let _ = tuner_core::activity::Fate::Completed;
    let _ = tuner_core::activity::Fate::Paused;
    let _ = tuner_core::activity::Fate::Pruned;
    let _ = tuner_core::activity::Fate::Failed;
    let _ = tuner_core::activity::Fate::HandedBack;
    let _ = tuner_core::activity::Fate::Lost;
    let _: &'static str = <tuner_core::activity::Fate>::as_str(any::<tuner_core::activity::Fate>());
    { fn implements() where tuner_core::activity::Fate: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__activity__TrainingTime() {
    use tuner_core::activity::TrainingTime as _;
    let _: &f64 = &any::<tuner_core::activity::TrainingTime>().kept;
    let _: &f64 = &any::<tuner_core::activity::TrainingTime>().lost;
    { fn implements() where tuner_core::activity::TrainingTime: serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync + std::ops::AddAssign {} }
}

async fn tuner_core__activity__Work() {
    use tuner_core::activity::Work as _;
    let _: &String = &any::<tuner_core::activity::Work>().study;
    let _: &u32 = &any::<tuner_core::activity::Work>().trial;
    let _: &u32 = &any::<tuner_core::activity::Work>().execution;
    let _: &u32 = &any::<tuner_core::activity::Work>().attempt;
    let _: &f64 = &any::<tuner_core::activity::Work>().started_at;
    let _: &Option<u64> = &any::<tuner_core::activity::Work>().step;
    { fn implements() where tuner_core::activity::Work: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__activity__WorkerView() {
    use tuner_core::activity::WorkerView as _;
    let _: &String = &any::<tuner_core::activity::WorkerView>().id;
    let _: &String = &any::<tuner_core::activity::WorkerView>().host;
    let _: &String = &any::<tuner_core::activity::WorkerView>().device;
    let _: &f64 = &any::<tuner_core::activity::WorkerView>().seen_at;
    let _: &bool = &any::<tuner_core::activity::WorkerView>().has_left;
    let _: &bool = &any::<tuner_core::activity::WorkerView>().is_silent;
    let _: &Option<tuner_core::activity::Work> = &any::<tuner_core::activity::WorkerView>().work;
    { fn implements() where tuner_core::activity::WorkerView: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__advice() {
    use tuner_core::advice as _;
}

async fn tuner_core__advice__Advice() {
    use tuner_core::advice::Advice as _;
    if let tuner_core::advice::Advice::WithinNoise { leader: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &u32 = field; }
    if let tuner_core::advice::Advice::WithinNoise { runner_up: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &u32 = field; }
    if let tuner_core::advice::Advice::AtEdge { parameter: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &String = field; }
    if let tuner_core::advice::Advice::AtEdge { value: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &tuner_core::Value = field; }
    if let tuner_core::advice::Advice::AtEdge { bound: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &tuner_core::Value = field; }
    if let tuner_core::advice::Advice::AtEdge { is_upper: field, .. } = &any::<tuner_core::advice::Advice>() { let _: &bool = field; }
    { fn implements() where tuner_core::advice::Advice: Clone + PartialEq + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__advice__advise() {
    use tuner_core::advice::advise as _;
    let _: Vec<tuner_core::advice::Advice> = tuner_core::advice::advise(any::<&tuner_core::spec::StudySpec>(), any::<&[tuner_core::Trial]>());
}

async fn tuner_core__hint() {
    use tuner_core::hint as _;
}

async fn tuner_core__hint__alternatives() {
    use tuner_core::hint::alternatives as _;
    { async fn generic<S, Impl1>() where S: AsRef<str> + 'static, Impl1: std::iter::IntoIterator<Item = S> + 'static { let _: String = tuner_core::hint::alternatives::<S>(any::<&str>(), any::<&str>(), any::<Impl1>()); } }
}

async fn tuner_core__hint__counted() {
    use tuner_core::hint::counted as _;
    { async fn generic<Impl0>() where Impl0: Into<u64> + 'static { let _: String = tuner_core::hint::counted(any::<Impl0>(), any::<&str>()); } }
}

async fn tuner_core__hint__list() {
    use tuner_core::hint::list as _;
    { async fn generic<S, Impl1>() where S: AsRef<str> + 'static, Impl1: std::iter::IntoIterator<Item = S> + 'static { let _: String = tuner_core::hint::list::<S>(any::<Impl1>()); } }
}

async fn tuner_core__hint__mean_and_deviation() {
    use tuner_core::hint::mean_and_deviation as _;
    let _: String = tuner_core::hint::mean_and_deviation(any::<f64>(), any::<Option<f64>>());
}

async fn tuner_core__hint__nearest() {
    use tuner_core::hint::nearest as _;
    { async fn generic<S, Impl1>() where S: AsRef<str> + 'static, Impl1: std::iter::IntoIterator<Item = S> + 'static { let _: Option<S> = tuner_core::hint::nearest::<S>(any::<&str>(), any::<Impl1>()); } }
}

async fn tuner_core__hint__number() {
    use tuner_core::hint::number as _;
    let _: String = tuner_core::hint::number(any::<f64>());
}

async fn tuner_core__hint__quoted() {
    use tuner_core::hint::quoted as _;
    let _: String = tuner_core::hint::quoted(any::<&str>());
}

async fn tuner_core__hint__seconds() {
    use tuner_core::hint::seconds as _;
    let _: String = tuner_core::hint::seconds(any::<f64>());
}

async fn tuner_core__hint__shell_word() {
    use tuner_core::hint::shell_word as _;
    let _: String = tuner_core::hint::shell_word(any::<&str>());
}

async fn tuner_core__importance() {
    use tuner_core::importance as _;
}

async fn tuner_core__importance__FEWEST_TRIALS() {
    use tuner_core::importance::FEWEST_TRIALS as _;
    let _: &usize = &tuner_core::importance::FEWEST_TRIALS;
}

async fn tuner_core__importance__Importance() {
    use tuner_core::importance::Importance as _;
    let _: &Vec<(String, f64)> = &any::<tuner_core::importance::Importance>().shares;
    let _: &f64 = &any::<tuner_core::importance::Importance>().explained;
    let _: Option<tuner_core::importance::Importance> = <tuner_core::importance::Importance>::of(any::<&tuner_core::spec::StudySpec>(), any::<&[(&tuner_core::Params, f64)]>());
    { fn implements() where tuner_core::importance::Importance: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__importance__MOST_PARAMETERS() {
    use tuner_core::importance::MOST_PARAMETERS as _;
    let _: &usize = &tuner_core::importance::MOST_PARAMETERS;
}

async fn tuner_core__importance__MOST_TRIALS() {
    use tuner_core::importance::MOST_TRIALS as _;
    let _: &usize = &tuner_core::importance::MOST_TRIALS;
}

async fn tuner_core__lifecycle() {
    use tuner_core::lifecycle as _;
}

async fn tuner_core__lifecycle__Attempt() {
    use tuner_core::lifecycle::Attempt as _;
    let _: &tuner_core::lifecycle::AttemptId = &any::<tuner_core::lifecycle::Attempt>().id;
    let _: &u64 = &any::<tuner_core::lifecycle::Attempt>().secret;
    let _: &tuner_core::lifecycle::Worker = &any::<tuner_core::lifecycle::Attempt>().worker;
    { fn implements() where tuner_core::lifecycle::Attempt: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__AttemptId() {
    use tuner_core::lifecycle::AttemptId as _;
    let _: &tuner_core::ExecutionId = &any::<tuner_core::lifecycle::AttemptId>().execution;
    let _: &u32 = &any::<tuner_core::lifecycle::AttemptId>().number;
    { fn implements() where tuner_core::lifecycle::AttemptId: Clone + Eq + PartialEq + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_core__lifecycle__Change() {
    use tuner_core::lifecycle::Change as _;
    if let tuner_core::lifecycle::Change::Trial { before: field, .. } = &any::<tuner_core::lifecycle::Change>() { let _: &Option<Box<tuner_core::Trial>> = field; }
    if let tuner_core::lifecycle::Change::Trial { after: field, .. } = &any::<tuner_core::lifecycle::Change>() { let _: &Box<tuner_core::Trial> = field; }
    let _ = tuner_core::lifecycle::Change::Started(any::<tuner_core::lifecycle::Attempt>());
    let _ = tuner_core::lifecycle::Change::Ended(any::<tuner_core::lifecycle::Attempt>(), any::<tuner_core::lifecycle::Outcome>());
    let _ = tuner_core::lifecycle::Change::Restarted(any::<tuner_core::ExecutionId>());
    let _ = tuner_core::lifecycle::Change::Marked(any::<tuner_core::Mark>());
    let _ = tuner_core::lifecycle::Change::MarksCleared(any::<Option<u32>>());
    { fn implements() where tuner_core::lifecycle::Change: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Claim() {
    use tuner_core::lifecycle::Claim as _;
    let _: &&tuner_core::lifecycle::Worker = &any::<tuner_core::lifecycle::Claim>().worker;
    let _: &u64 = &any::<tuner_core::lifecycle::Claim>().secret;
    let _: &std::time::Instant = &any::<tuner_core::lifecycle::Claim>().now;
    { fn implements() where tuner_core::lifecycle::Claim<'static>: Clone + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__lifecycle__Ending() {
    use tuner_core::lifecycle::Ending as _;
    let _ = tuner_core::lifecycle::Ending::Finished(any::<tuner_core::lifecycle::Measured>());
    let _ = tuner_core::lifecycle::Ending::Failed(any::<tuner_core::Failure>());
    let _ = tuner_core::lifecycle::Ending::HandedBack;
    let _ = tuner_core::lifecycle::Ending::Lost;
    { fn implements() where tuner_core::lifecycle::Ending: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Measured() {
    use tuner_core::lifecycle::Measured as _;
    let _: &tuner_core::score::Verdict = &any::<tuner_core::lifecycle::Measured>().verdict;
    let _: &u64 = &any::<tuner_core::lifecycle::Measured>().steps;
    let _: &tuner_core::Metrics = &any::<tuner_core::lifecycle::Measured>().metrics;
    { fn implements() where tuner_core::lifecycle::Measured: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Offer() {
    use tuner_core::lifecycle::Offer as _;
    let _ = tuner_core::lifecycle::Offer::Work(any::<tuner_core::lifecycle::Attempt>());
    let _ = tuner_core::lifecycle::Offer::NeedsTrial;
    if let tuner_core::lifecycle::Offer::Idle { reason: field, .. } = &any::<tuner_core::lifecycle::Offer>() { let _: &String = field; }
    if let tuner_core::lifecycle::Offer::Idle { until: field, .. } = &any::<tuner_core::lifecycle::Offer>() { let _: &std::time::Instant = field; }
    if let tuner_core::lifecycle::Offer::Stopped { reason: field, .. } = &any::<tuner_core::lifecycle::Offer>() { let _: &String = field; }
    if let tuner_core::lifecycle::Offer::Dismissed { reason: field, .. } = &any::<tuner_core::lifecycle::Offer>() { let _: &String = field; }
    { fn implements() where tuner_core::lifecycle::Offer: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Outcome() {
    use tuner_core::lifecycle::Outcome as _;
    let _ = tuner_core::lifecycle::Outcome::Completed;
    let _ = tuner_core::lifecycle::Outcome::Paused;
    let _ = tuner_core::lifecycle::Outcome::Pruned;
    let _ = tuner_core::lifecycle::Outcome::Failed(any::<tuner_core::Failure>());
    let _ = tuner_core::lifecycle::Outcome::HandedBack;
    let _ = tuner_core::lifecycle::Outcome::Lost;
    let _: tuner_core::activity::Fate = <tuner_core::lifecycle::Outcome>::fate(any::<&tuner_core::lifecycle::Outcome>());
    { fn implements() where tuner_core::lifecycle::Outcome: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Standing() {
    use tuner_core::lifecycle::Standing as _;
    let _: &tuner_core::Tally = &any::<tuner_core::lifecycle::Standing>().tally;
    let _: &Option<String> = &any::<tuner_core::lifecycle::Standing>().halt;
    let _: &bool = &any::<tuner_core::lifecycle::Standing>().is_paused;
    let _: &bool = &any::<tuner_core::lifecycle::Standing>().exhausted;
    let _: &u32 = &any::<tuner_core::lifecycle::Standing>().failure_streak;
    let _: &Option<f64> = &any::<tuner_core::lifecycle::Standing>().best;
    let _: &tuner_core::Noise = &any::<tuner_core::lifecycle::Standing>().noise;
    let _: &std::time::Duration = &any::<tuner_core::lifecycle::Standing>().elapsed;
    let _: &tuner_core::activity::TrainingTime = &any::<tuner_core::lifecycle::Standing>().time;
    { fn implements() where tuner_core::lifecycle::Standing: Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Study() {
    use tuner_core::lifecycle::Study as _;
    let _: tuner_core::lifecycle::Offer = <tuner_core::lifecycle::Study>::claim(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::lifecycle::Claim<'_>>());
    let _: Option<tuner_core::lifecycle::Attempt> = <tuner_core::lifecycle::Study>::carry_on(any::<&mut tuner_core::lifecycle::Study>(), any::<u32>(), any::<tuner_core::lifecycle::Claim<'_>>());
    let _: bool = <tuner_core::lifecycle::Study>::employs(any::<&tuner_core::lifecycle::Study>(), any::<&str>());
    let _: () = <tuner_core::lifecycle::Study>::release(any::<&mut tuner_core::lifecycle::Study>(), any::<&str>());
    let _: Option<tuner_core::Ruling> = <tuner_core::lifecycle::Study>::ruling(any::<&tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>());
    let _: Option<u64> = <tuner_core::lifecycle::Study>::pause_step(any::<&tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>());
    let _: bool = <tuner_core::lifecycle::Study>::is_new_rung(any::<&tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<u64>());
    let _: Option<tuner_core::Ruling> = <tuner_core::lifecycle::Study>::reach_rung(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<u64>(), any::<&[(u64, f64)]>());
    let _: () = <tuner_core::lifecycle::Study>::rule(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<tuner_core::Ruling>(), any::<tuner_core::lifecycle::Measured>());
    let _: () = <tuner_core::lifecycle::Study>::end(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<tuner_core::lifecycle::Ending>());
    let _: tuner_core::Status = <tuner_core::lifecycle::Study>::status(any::<&tuner_core::lifecycle::Study>());
    let _: () = <tuner_core::lifecycle::Study>::count_time(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::activity::TrainingTime>());
    let _: u32 = <tuner_core::lifecycle::Study>::room(any::<&tuner_core::lifecycle::Study>());
    let _: u32 = <tuner_core::lifecycle::Study>::parallel_room(any::<&tuner_core::lifecycle::Study>());
    let _: () = <tuner_core::lifecycle::Study>::set_paused(any::<&mut tuner_core::lifecycle::Study>(), any::<bool>());
    let _: Result<(), tuner_core::spec::SpecError> = <tuner_core::lifecycle::Study>::add_points(any::<&mut tuner_core::lifecycle::Study>(), any::<Vec<tuner_core::Params>>());
    let _: () = <tuner_core::lifecycle::Study>::retry(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::Trial>());
    let _: Vec<tuner_core::ExecutionId> = <tuner_core::lifecycle::Study>::unscored(any::<&tuner_core::lifecycle::Study>());
    let _: () = <tuner_core::lifecycle::Study>::set_aside(any::<&mut tuner_core::lifecycle::Study>(), any::<String>());
    let _: Result<(), tuner_core::spec::SpecError> = <tuner_core::lifecycle::Study>::update(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::spec::StudySpec>(), any::<Vec<(tuner_core::ExecutionId, tuner_core::lifecycle::Measured)>>());
    let _: tuner_core::lifecycle::Study = <tuner_core::lifecycle::Study>::new(any::<std::sync::Arc<tuner_core::spec::StudySpec>>(), any::<tuner_core::lifecycle::Standing>(), any::<Vec<tuner_core::Trial>>(), any::<std::time::Duration>());
    let _: () = <tuner_core::lifecycle::Study>::restore_marks(any::<&mut tuner_core::lifecycle::Study>(), any::<&[tuner_core::Mark]>());
    let _: () = <tuner_core::lifecycle::Study>::restore_live(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::lifecycle::Attempt>(), any::<std::time::Instant>());
    let _: () = <tuner_core::lifecycle::Study>::restore_failed(any::<&mut tuner_core::lifecycle::Study>(), any::<&tuner_core::lifecycle::Attempt>());
    let _: &std::sync::Arc<tuner_core::spec::StudySpec> = <tuner_core::lifecycle::Study>::spec(any::<&tuner_core::lifecycle::Study>());
    let _: &tuner_core::lifecycle::Standing = <tuner_core::lifecycle::Study>::standing(any::<&tuner_core::lifecycle::Study>());
    let _: Option<&tuner_core::Trial> = <tuner_core::lifecycle::Study>::open_trial(any::<&tuner_core::lifecycle::Study>(), any::<u32>());
    let _: Option<&tuner_core::lifecycle::Attempt> = <tuner_core::lifecycle::Study>::live(any::<&tuner_core::lifecycle::Study>(), any::<tuner_core::lifecycle::AttemptId>());
    let _: () = <tuner_core::lifecycle::Study>::renew(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<std::time::Instant>());
    let _: () = <tuner_core::lifecycle::Study>::renew_until(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<std::time::Instant>(), any::<std::time::Instant>());
    let _: () = <tuner_core::lifecycle::Study>::checkpointed(any::<&mut tuner_core::lifecycle::Study>(), any::<tuner_core::ExecutionId>(), any::<u64>());
    let _: Option<&tuner_core::Trial> = <tuner_core::lifecycle::Study>::just_completed(any::<&tuner_core::lifecycle::Study>(), any::<u32>());
    let _: Vec<tuner_core::lifecycle::Change> = <tuner_core::lifecycle::Study>::take_changes(any::<&mut tuner_core::lifecycle::Study>());
    let _: () = <tuner_core::lifecycle::Study>::add_trial(any::<&mut tuner_core::lifecycle::Study>(), any::<Option<tuner_core::Params>>());
    { fn implements() where tuner_core::lifecycle::Study: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__lifecycle__Worker() {
    use tuner_core::lifecycle::Worker as _;
    let _: &String = &any::<tuner_core::lifecycle::Worker>().id;
    let _: &String = &any::<tuner_core::lifecycle::Worker>().host;
    let _: &String = &any::<tuner_core::lifecycle::Worker>().device;
    { fn implements() where tuner_core::lifecycle::Worker: Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__limits() {
    use tuner_core::limits as _;
}

async fn tuner_core__limits__CHOICES() {
    use tuner_core::limits::CHOICES as _;
    let _: &usize = &tuner_core::limits::CHOICES;
}

async fn tuner_core__limits__EXECUTIONS() {
    use tuner_core::limits::EXECUTIONS as _;
    let _: &u32 = &tuner_core::limits::EXECUTIONS;
}

async fn tuner_core__limits__LOG_BYTES() {
    use tuner_core::limits::LOG_BYTES as _;
    let _: &u64 = &tuner_core::limits::LOG_BYTES;
}

async fn tuner_core__limits__MESSAGE_BYTES() {
    use tuner_core::limits::MESSAGE_BYTES as _;
    let _: &usize = &tuner_core::limits::MESSAGE_BYTES;
}

async fn tuner_core__limits__METRICS_PER_REPORT() {
    use tuner_core::limits::METRICS_PER_REPORT as _;
    let _: &usize = &tuner_core::limits::METRICS_PER_REPORT;
}

async fn tuner_core__limits__MODELS() {
    use tuner_core::limits::MODELS as _;
    let _: &usize = &tuner_core::limits::MODELS;
}

async fn tuner_core__limits__NAME_BYTES() {
    use tuner_core::limits::NAME_BYTES as _;
    let _: &usize = &tuner_core::limits::NAME_BYTES;
}

async fn tuner_core__limits__NESTING() {
    use tuner_core::limits::NESTING as _;
    let _: &usize = &tuner_core::limits::NESTING;
}

async fn tuner_core__limits__PARAMETERS() {
    use tuner_core::limits::PARAMETERS as _;
    let _: &usize = &tuner_core::limits::PARAMETERS;
}

async fn tuner_core__limits__POINTS() {
    use tuner_core::limits::POINTS as _;
    let _: &usize = &tuner_core::limits::POINTS;
}

async fn tuner_core__limits__SNAPSHOT_BYTES() {
    use tuner_core::limits::SNAPSHOT_BYTES as _;
    let _: &u64 = &tuner_core::limits::SNAPSHOT_BYTES;
}

async fn tuner_core__limits__SPEC_BYTES() {
    use tuner_core::limits::SPEC_BYTES as _;
    let _: &usize = &tuner_core::limits::SPEC_BYTES;
}

async fn tuner_core__limits__SPEC_VALUES() {
    use tuner_core::limits::SPEC_VALUES as _;
    let _: &usize = &tuner_core::limits::SPEC_VALUES;
}

async fn tuner_core__limits__STEPS_PER_REPORT() {
    use tuner_core::limits::STEPS_PER_REPORT as _;
    let _: &usize = &tuner_core::limits::STEPS_PER_REPORT;
}

async fn tuner_core__limits__STORED_DATA_BYTES() {
    use tuner_core::limits::STORED_DATA_BYTES as _;
    let _: &u64 = &tuner_core::limits::STORED_DATA_BYTES;
}

async fn tuner_core__limits__check_name() {
    use tuner_core::limits::check_name as _;
    let _: Result<(), String> = tuner_core::limits::check_name(any::<&str>());
}

async fn tuner_core__limits__clip() {
    use tuner_core::limits::clip as _;
    let _: String = tuner_core::limits::clip(any::<&str>());
}

async fn tuner_core__outlook() {
    use tuner_core::outlook as _;
}

async fn tuner_core__outlook__Presence() {
    use tuner_core::outlook::Presence as _;
    let _ = tuner_core::outlook::Presence::Busy;
    let _ = tuner_core::outlook::Presence::Idle;
    let _ = tuner_core::outlook::Presence::Silent;
    let _ = tuner_core::outlook::Presence::Gone;
    let _: &'static str = <tuner_core::outlook::Presence>::as_str(any::<tuner_core::outlook::Presence>());
    let _: tuner_core::outlook::Presence = <tuner_core::outlook::Presence>::of(any::<&tuner_core::activity::WorkerView>());
    { fn implements() where tuner_core::outlook::Presence: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__outlook__Standstill() {
    use tuner_core::outlook::Standstill as _;
    let _ = tuner_core::outlook::Standstill::Halted;
    let _ = tuner_core::outlook::Standstill::Paused;
    let _ = tuner_core::outlook::Standstill::NoWorkers;
    let _ = tuner_core::outlook::Standstill::SilentWorkers;
    let _ = tuner_core::outlook::Standstill::IdleWorkers;
    let _: &'static str = <tuner_core::outlook::Standstill>::as_str(any::<tuner_core::outlook::Standstill>());
    { fn implements() where tuner_core::outlook::Standstill: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__outlook__standstill() {
    use tuner_core::outlook::standstill as _;
    let _: Option<tuner_core::outlook::Standstill> = tuner_core::outlook::standstill(any::<&tuner_core::Overview>(), any::<&[tuner_core::activity::WorkerView]>());
}

async fn tuner_core__outlook__time_left() {
    use tuner_core::outlook::time_left as _;
    let _: Option<std::time::Duration> = tuner_core::outlook::time_left(any::<&tuner_core::Overview>(), any::<&[tuner_core::activity::WorkerView]>(), any::<f64>());
}

async fn tuner_core__query() {
    use tuner_core::query as _;
}

async fn tuner_core__query__Comparison() {
    use tuner_core::query::Comparison as _;
    let _ = tuner_core::query::Comparison::Equal;
    let _ = tuner_core::query::Comparison::Unequal;
    let _ = tuner_core::query::Comparison::Less;
    let _ = tuner_core::query::Comparison::AtMost;
    let _ = tuner_core::query::Comparison::Greater;
    let _ = tuner_core::query::Comparison::AtLeast;
    let _: &'static str = <tuner_core::query::Comparison>::sign(any::<tuner_core::query::Comparison>());
    let _: bool = <tuner_core::query::Comparison>::is_by_size(any::<tuner_core::query::Comparison>());
    { fn implements() where tuner_core::query::Comparison: Clone + Eq + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__query__Condition() {
    use tuner_core::query::Condition as _;
    let _: &tuner_core::query::Field = &any::<tuner_core::query::Condition>().field;
    let _: &tuner_core::query::Comparison = &any::<tuner_core::query::Condition>().comparison;
    let _: &tuner_core::Value = &any::<tuner_core::query::Condition>().value;
    { fn implements() where tuner_core::query::Condition: Clone + PartialEq + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__query__Field() {
    use tuner_core::query::Field as _;
    let _ = tuner_core::query::Field::Number;
    let _ = tuner_core::query::Field::State;
    let _ = tuner_core::query::Field::Score;
    let _ = tuner_core::query::Field::Stddev;
    let _ = tuner_core::query::Field::Parameter(any::<String>());
    { fn implements() where tuner_core::query::Field: Clone + Eq + PartialEq + Default + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__query__Order() {
    use tuner_core::query::Order as _;
    let _: &tuner_core::query::Field = &any::<tuner_core::query::Order>().field;
    let _: &bool = &any::<tuner_core::query::Order>().descending;
    let _: Result<tuner_core::query::Order, tuner_core::query::QueryError> = <tuner_core::query::Order>::parse(any::<&tuner_core::spec::StudySpec>(), any::<&str>());
    { fn implements() where tuner_core::query::Order: Clone + Eq + PartialEq + Default + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__query__QueryError() {
    use tuner_core::query::QueryError as _;
    { fn implements() where tuner_core::query::QueryError: Clone + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__query__TrialQuery() {
    use tuner_core::query::TrialQuery as _;
    let _: &Vec<tuner_core::TrialState> = &any::<tuner_core::query::TrialQuery>().states;
    let _: &Vec<tuner_core::query::Condition> = &any::<tuner_core::query::TrialQuery>().conditions;
    let _: &tuner_core::query::Order = &any::<tuner_core::query::TrialQuery>().order;
    let _: &u32 = &any::<tuner_core::query::TrialQuery>().offset;
    let _: &u32 = &any::<tuner_core::query::TrialQuery>().limit;
    let _: Result<tuner_core::query::TrialQuery, tuner_core::query::QueryError> = <tuner_core::query::TrialQuery>::parse(any::<&tuner_core::spec::StudySpec>(), any::<&str>(), any::<&str>());
    let _: String = <tuner_core::query::TrialQuery>::filter(any::<&tuner_core::query::TrialQuery>());
    let _: u32 = <tuner_core::query::TrialQuery>::bookmark(any::<&tuner_core::query::TrialQuery>(), any::<usize>(), any::<u32>());
    let _: tuner_core::query::TrialQuery = <tuner_core::query::TrialQuery>::starting_at(any::<tuner_core::query::TrialQuery>(), any::<u32>());
    { fn implements() where tuner_core::query::TrialQuery: Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__sampler() {
    use tuner_core::sampler as _;
}

async fn tuner_core__sampler__Outcome() {
    use tuner_core::sampler::Outcome as _;
    let _ = tuner_core::sampler::Outcome::Running;
    if let tuner_core::sampler::Outcome::Completed { mean: field, .. } = &any::<tuner_core::sampler::Outcome>() { let _: &f64 = field; }
    if let tuner_core::sampler::Outcome::Completed { stddev: field, .. } = &any::<tuner_core::sampler::Outcome>() { let _: &Option<f64> = field; }
    if let tuner_core::sampler::Outcome::Completed { count: field, .. } = &any::<tuner_core::sampler::Outcome>() { let _: &u32 = field; }
    if let tuner_core::sampler::Outcome::Pruned { step: field, .. } = &any::<tuner_core::sampler::Outcome>() { let _: &u64 = field; }
    if let tuner_core::sampler::Outcome::Pruned { score: field, .. } = &any::<tuner_core::sampler::Outcome>() { let _: &f64 = field; }
    let _ = tuner_core::sampler::Outcome::Failed;
    { fn implements() where tuner_core::sampler::Outcome: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__sampler__Search() {
    use tuner_core::sampler::Search as _;
    let _: tuner_core::sampler::Search = <tuner_core::sampler::Search>::new(any::<std::sync::Arc<tuner_core::spec::StudySpec>>());
    let _: u32 = <tuner_core::sampler::Search>::trials(any::<&tuner_core::sampler::Search>());
    let _: () = <tuner_core::sampler::Search>::observe(any::<&mut tuner_core::sampler::Search>(), any::<u32>(), any::<tuner_core::Params>(), any::<tuner_core::sampler::Outcome>());
    let _: Option<tuner_core::Params> = <tuner_core::sampler::Search>::suggest(any::<&mut tuner_core::sampler::Search>());
    { fn implements() where tuner_core::sampler::Search: Send {} }
}

async fn tuner_core__sampler__without_history() {
    use tuner_core::sampler::without_history as _;
    let _: Option<tuner_core::Params> = tuner_core::sampler::without_history(any::<&tuner_core::spec::StudySpec>(), any::<u32>());
}

async fn tuner_core__score() {
    use tuner_core::score as _;
}

async fn tuner_core__score__Score() {
    use tuner_core::score::Score as _;
    let _: &f64 = &any::<tuner_core::score::Score>().mean;
    let _: &Option<f64> = &any::<tuner_core::score::Score>().stddev;
    let _: Option<tuner_core::score::Score> = <tuner_core::score::Score>::of(any::<&[f64]>());
    { fn implements() where tuner_core::score::Score: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__score__Verdict() {
    use tuner_core::score::Verdict as _;
    if let tuner_core::score::Verdict::Scored { score: field, .. } = &any::<tuner_core::score::Verdict>() { let _: &f64 = field; }
    if let tuner_core::score::Verdict::Scored { step: field, .. } = &any::<tuner_core::score::Verdict>() { let _: &Option<u64> = field; }
    let _ = tuner_core::score::Verdict::Diverged;
    let _ = tuner_core::score::Verdict::Missing;
    { fn implements() where tuner_core::score::Verdict: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__space() {
    use tuner_core::space as _;
}

async fn tuner_core__space__Domain() {
    use tuner_core::space::Domain as _;
    if let tuner_core::space::Domain::Float { min: field, .. } = &any::<tuner_core::space::Domain>() { let _: &f64 = field; }
    if let tuner_core::space::Domain::Float { max: field, .. } = &any::<tuner_core::space::Domain>() { let _: &f64 = field; }
    if let tuner_core::space::Domain::Float { step: field, .. } = &any::<tuner_core::space::Domain>() { let _: &Option<f64> = field; }
    if let tuner_core::space::Domain::Float { log: field, .. } = &any::<tuner_core::space::Domain>() { let _: &bool = field; }
    if let tuner_core::space::Domain::Int { min: field, .. } = &any::<tuner_core::space::Domain>() { let _: &i64 = field; }
    if let tuner_core::space::Domain::Int { max: field, .. } = &any::<tuner_core::space::Domain>() { let _: &i64 = field; }
    if let tuner_core::space::Domain::Int { step: field, .. } = &any::<tuner_core::space::Domain>() { let _: &i64 = field; }
    if let tuner_core::space::Domain::Int { log: field, .. } = &any::<tuner_core::space::Domain>() { let _: &bool = field; }
    if let tuner_core::space::Domain::Choice { values: field, .. } = &any::<tuner_core::space::Domain>() { let _: &Vec<tuner_core::Value> = field; }
    let _ = tuner_core::space::Domain::Bool;
    if let tuner_core::space::Domain::Fixed { value: field, .. } = &any::<tuner_core::space::Domain>() { let _: &tuner_core::Value = field; }
    let _: tuner_core::space::Domain = <tuner_core::space::Domain>::choice(any::<Vec<tuner_core::Value>>());
    let _: Option<u64> = <tuner_core::space::Domain>::levels(any::<&tuner_core::space::Domain>());
    let _: Result<tuner_core::Value, String> = <tuner_core::space::Domain>::admit(any::<&tuner_core::space::Domain>(), any::<&tuner_core::Value>());
    let _: Vec<tuner_core::Value> = <tuner_core::space::Domain>::extremes(any::<&tuner_core::space::Domain>());
    { fn implements() where tuner_core::space::Domain: serde::Serialize + Clone + PartialEq + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__space__Parameter() {
    use tuner_core::space::Parameter as _;
    let _: &tuner_core::space::Domain = &any::<tuner_core::space::Parameter>().domain;
    let _: &indexmap::IndexMap<String, Vec<tuner_core::Value>> = &any::<tuner_core::space::Parameter>().when;
    let _: &Option<tuner_core::Value> = &any::<tuner_core::space::Parameter>().default;
    let _: String = <tuner_core::space::Parameter>::conditions(any::<&tuner_core::space::Parameter>());
    { fn implements() where tuner_core::space::Parameter: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__space__Space() {
    use tuner_core::space::Space as _;
    let _: Option<u64> = <tuner_core::space::Space>::size(any::<&tuner_core::space::Space>());
    let _: Result<tuner_core::space::Space, tuner_core::spec::SpecError> = <tuner_core::space::Space>::new(any::<indexmap::IndexMap<String, tuner_core::space::Parameter>>());
    let _: Option<&tuner_core::space::Parameter> = <tuner_core::space::Space>::get(any::<&tuner_core::space::Space>(), any::<&str>());
    let _: _ = <tuner_core::space::Space>::iter(any::<&tuner_core::space::Space>());
    let _: _ = <tuner_core::space::Space>::searched(any::<&tuner_core::space::Space>());
    let _: _ = <tuner_core::space::Space>::names(any::<&tuner_core::space::Space>());
    let _: bool = <tuner_core::space::Space>::is_empty(any::<&tuner_core::space::Space>());
    let _: () = <tuner_core::space::Space>::complete(any::<&tuner_core::space::Space>(), any::<&mut tuner_core::Params>());
    let _: () = <tuner_core::space::Space>::arrange(any::<&tuner_core::space::Space>(), any::<&mut tuner_core::Params>());
    { fn implements() where tuner_core::space::Space: serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec() {
    use tuner_core::spec as _;
}

async fn tuner_core__spec__Command() {
    use tuner_core::spec::Command as _;
    let _: &Vec<String> = &any::<tuner_core::spec::Command>().words;
    let _: &Option<std::path::PathBuf> = &any::<tuner_core::spec::Command>().workdir;
    let _: &std::collections::BTreeMap<String, String> = &any::<tuner_core::spec::Command>().env;
    let _: &bool = &any::<tuner_core::spec::Command>().append_params;
    let _: &bool = &any::<tuner_core::spec::Command>().bare_flags;
    { async fn generic<Impl0>() where Impl0: std::ops::Fn(&str) -> Option<String> + 'static { let _: Vec<String> = <tuner_core::spec::Command>::arguments(any::<&tuner_core::spec::Command>(), any::<&tuner_core::space::Space>(), any::<&tuner_core::Params>(), any::<Impl0>()); } }
    { fn implements() where tuner_core::spec::Command: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__Data() {
    use tuner_core::spec::Data as _;
    let _: &std::path::PathBuf = &any::<tuner_core::spec::Data>().path;
    let _: &Option<std::path::PathBuf> = &any::<tuner_core::spec::Data>().labels;
    let _: &Option<std::path::PathBuf> = &any::<tuner_core::spec::Data>().test;
    let _: &Option<std::path::PathBuf> = &any::<tuner_core::spec::Data>().test_labels;
    let _: &Option<String> = &any::<tuner_core::spec::Data>().target;
    let _: &Option<tuner_core::spec::Task> = &any::<tuner_core::spec::Data>().task;
    let _: &Vec<String> = &any::<tuner_core::spec::Data>().ignore;
    let _: &Vec<String> = &any::<tuner_core::spec::Data>().categorical;
    let _: &Option<bool> = &any::<tuner_core::spec::Data>().decimal_comma;
    let _: &Option<[u32; 3]> = &any::<tuner_core::spec::Data>().shape;
    let _: &Option<u32> = &any::<tuner_core::spec::Data>().limit;
    let _: &f64 = &any::<tuner_core::spec::Data>().validation;
    let _: _ = <tuner_core::spec::Data>::files_mut(any::<&mut tuner_core::spec::Data>());
    { fn implements() where tuner_core::spec::Data: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__Document() {
    use tuner_core::spec::Document as _;
    let _: Result<tuner_core::spec::Document, tuner_core::spec::SpecError> = <tuner_core::spec::Document>::from_yaml(any::<&str>());
    let _: Result<tuner_core::spec::Document, tuner_core::spec::SpecError> = <tuner_core::spec::Document>::from_toml(any::<&str>());
    let _: &serde_json::Value = <tuner_core::spec::Document>::written(any::<&tuner_core::spec::Document>());
    let _: Result<tuner_core::spec::StudySpec, tuner_core::spec::SpecError> = <tuner_core::spec::Document>::spec(any::<&tuner_core::spec::Document>());
    let _: tuner_core::spec::SpecError = <tuner_core::spec::Document>::locate(any::<&tuner_core::spec::Document>(), any::<tuner_core::spec::SpecError>());
    { fn implements() where tuner_core::spec::Document: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__FILLED_IN() {
    use tuner_core::spec::FILLED_IN as _;
    let _: &[&str; 4] = &tuner_core::spec::FILLED_IN;
}

async fn tuner_core__spec__Goal() {
    use tuner_core::spec::Goal as _;
    let _ = tuner_core::spec::Goal::Minimize;
    let _ = tuner_core::spec::Goal::Maximize;
    let _: &'static str = <tuner_core::spec::Goal>::as_str(any::<tuner_core::spec::Goal>());
    let _: f64 = <tuner_core::spec::Goal>::loss(any::<tuner_core::spec::Goal>(), any::<f64>());
    { fn implements() where tuner_core::spec::Goal: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__spec__Objective() {
    use tuner_core::spec::Objective as _;
    let _: &String = &any::<tuner_core::spec::Objective>().metric;
    let _: &tuner_core::spec::Goal = &any::<tuner_core::spec::Objective>().goal;
    let _: &tuner_core::spec::ScoredStep = &any::<tuner_core::spec::Objective>().score;
    let _: tuner_core::score::Verdict = <tuner_core::spec::Objective>::judge(any::<&tuner_core::spec::Objective>(), any::<&[(u64, f64)]>(), any::<&tuner_core::Metrics>());
    { fn implements() where tuner_core::spec::Objective: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__OnError() {
    use tuner_core::spec::OnError as _;
    let _ = tuner_core::spec::OnError::Continue;
    let _ = tuner_core::spec::OnError::Abort;
    let _: &'static str = <tuner_core::spec::OnError>::as_str(any::<tuner_core::spec::OnError>());
    { fn implements() where tuner_core::spec::OnError: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__spec__Program() {
    use tuner_core::spec::Program as _;
    let _ = tuner_core::spec::Program::Model(any::<String>());
    let _ = tuner_core::spec::Program::Command(any::<tuner_core::spec::Command>());
    { fn implements() where tuner_core::spec::Program: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__Rule() {
    use tuner_core::spec::Rule as _;
    if let tuner_core::spec::Rule::Asha { factor: field, .. } = &any::<tuner_core::spec::Rule>() { let _: &u32 = field; }
    if let tuner_core::spec::Rule::Hyperband { factor: field, .. } = &any::<tuner_core::spec::Rule>() { let _: &u32 = field; }
    if let tuner_core::spec::Rule::Hyperband { brackets: field, .. } = &any::<tuner_core::spec::Rule>() { let _: &u32 = field; }
    if let tuner_core::spec::Rule::Median { min_trials: field, .. } = &any::<tuner_core::spec::Rule>() { let _: &u32 = field; }
    { fn implements() where tuner_core::spec::Rule: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__spec__SamplerKind() {
    use tuner_core::spec::SamplerKind as _;
    let _ = tuner_core::spec::SamplerKind::Auto;
    let _ = tuner_core::spec::SamplerKind::Gp;
    let _ = tuner_core::spec::SamplerKind::Tpe;
    let _ = tuner_core::spec::SamplerKind::Sobol;
    let _ = tuner_core::spec::SamplerKind::Random;
    let _ = tuner_core::spec::SamplerKind::Grid;
    let _ = tuner_core::spec::SamplerKind::Manual;
    let _: &'static str = <tuner_core::spec::SamplerKind>::as_str(any::<tuner_core::spec::SamplerKind>());
    { fn implements() where tuner_core::spec::SamplerKind: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__spec__Scheduler() {
    use tuner_core::spec::Scheduler as _;
    let _: &tuner_core::spec::Rule = &any::<tuner_core::spec::Scheduler>().rule;
    let _: &u32 = &any::<tuner_core::spec::Scheduler>().min_steps;
    let _: &Option<u32> = &any::<tuner_core::spec::Scheduler>().max_steps;
    { fn implements() where tuner_core::spec::Scheduler: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__spec__ScoredStep() {
    use tuner_core::spec::ScoredStep as _;
    let _ = tuner_core::spec::ScoredStep::Best;
    let _ = tuner_core::spec::ScoredStep::Last;
    let _: &'static str = <tuner_core::spec::ScoredStep>::as_str(any::<tuner_core::spec::ScoredStep>());
    { fn implements() where tuner_core::spec::ScoredStep: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__spec__SpecError() {
    use tuner_core::spec::SpecError as _;
    { async fn generic<S, Impl1, Impl2>() where S: AsRef<str> + 'static, Impl1: std::iter::IntoIterator<Item = S> + 'static, Impl2: Into<String> + 'static { let _: tuner_core::spec::SpecError = <tuner_core::spec::SpecError>::new::<S>(any::<Impl1>(), any::<Impl2>()); } }
    { fn implements() where tuner_core::spec::SpecError: Clone + PartialEq + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_core__spec__StudySpec() {
    use tuner_core::spec::StudySpec as _;
    let _: &String = &any::<tuner_core::spec::StudySpec>().name;
    let _: &tuner_core::spec::Objective = &any::<tuner_core::spec::StudySpec>().objective;
    let _: &Option<u32> = &any::<tuner_core::spec::StudySpec>().max_trials;
    let _: &Option<std::time::Duration> = &any::<tuner_core::spec::StudySpec>().max_duration;
    let _: &Option<u32> = &any::<tuner_core::spec::StudySpec>().max_parallel_trials;
    let _: &Option<f64> = &any::<tuner_core::spec::StudySpec>().target_score;
    let _: &u32 = &any::<tuner_core::spec::StudySpec>().executions_per_trial;
    let _: &u64 = &any::<tuner_core::spec::StudySpec>().seed;
    let _: &tuner_core::space::Space = &any::<tuner_core::spec::StudySpec>().space;
    let _: &tuner_core::spec::SamplerKind = &any::<tuner_core::spec::StudySpec>().sampler;
    let _: &Option<tuner_core::spec::Scheduler> = &any::<tuner_core::spec::StudySpec>().scheduler;
    let _: &bool = &any::<tuner_core::spec::StudySpec>().racing;
    let _: &Vec<tuner_core::Params> = &any::<tuner_core::spec::StudySpec>().points;
    let _: &Vec<tuner_core::Params> = &any::<tuner_core::spec::StudySpec>().added_points;
    let _: &tuner_core::spec::OnError = &any::<tuner_core::spec::StudySpec>().on_error;
    let _: &u32 = &any::<tuner_core::spec::StudySpec>().max_retries;
    let _: &u32 = &any::<tuner_core::spec::StudySpec>().max_consecutive_failures;
    let _: &u32 = &any::<tuner_core::spec::StudySpec>().keep_models;
    let _: &Option<tuner_core::spec::Train> = &any::<tuner_core::spec::StudySpec>().train;
    let _: Result<tuner_core::spec::StudySpec, tuner_core::spec::SpecError> = <tuner_core::spec::StudySpec>::with_parameters(any::<&tuner_core::spec::StudySpec>(), any::<Vec<(String, tuner_core::space::Parameter)>>());
    let _: Result<(), tuner_core::spec::SpecError> = <tuner_core::spec::StudySpec>::check_change(any::<&tuner_core::spec::StudySpec>(), any::<&tuner_core::spec::StudySpec>(), any::<tuner_core::Tally>());
    let _: bool = <tuner_core::spec::StudySpec>::resumes_as(any::<&tuner_core::spec::StudySpec>(), any::<&tuner_core::spec::StudySpec>());
    let _: Result<tuner_core::spec::StudySpec, tuner_core::spec::SpecError> = <tuner_core::spec::StudySpec>::parse(any::<&str>());
    let _: Result<tuner_core::spec::StudySpec, tuner_core::spec::SpecError> = <tuner_core::spec::StudySpec>::from_json(any::<&str>());
    let _: String = <tuner_core::spec::StudySpec>::to_json(any::<&tuner_core::spec::StudySpec>());
    let _: Option<&str> = <tuner_core::spec::StudySpec>::model(any::<&tuner_core::spec::StudySpec>());
    let _: Option<&tuner_core::spec::Command> = <tuner_core::spec::StudySpec>::command(any::<&tuner_core::spec::StudySpec>());
    let _: () = <tuner_core::spec::StudySpec>::resolve_paths(any::<&mut tuner_core::spec::StudySpec>(), any::<&std::path::Path>());
    let _: Option<u32> = <tuner_core::spec::StudySpec>::top_step(any::<&tuner_core::spec::StudySpec>());
    let _: bool = <tuner_core::spec::StudySpec>::is_top_step(any::<&tuner_core::spec::StudySpec>(), any::<u64>());
    let _: _ = <tuner_core::spec::StudySpec>::stored_data(any::<&tuner_core::spec::StudySpec>());
    let _: tuner_core::spec::StudySpec = <tuner_core::spec::StudySpec>::for_workers(any::<&tuner_core::spec::StudySpec>());
    let _: Option<u64> = <tuner_core::spec::StudySpec>::planned_trials(any::<&tuner_core::spec::StudySpec>());
    { fn implements() where tuner_core::spec::StudySpec: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__spec__Task() {
    use tuner_core::spec::Task as _;
    let _ = tuner_core::spec::Task::Classification;
    let _ = tuner_core::spec::Task::Regression;
    let _: &'static str = <tuner_core::spec::Task>::as_str(any::<tuner_core::spec::Task>());
    { fn implements() where tuner_core::spec::Task: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__spec__Train() {
    use tuner_core::spec::Train as _;
    let _: &tuner_core::spec::Program = &any::<tuner_core::spec::Train>().program;
    let _: &Option<tuner_core::spec::Data> = &any::<tuner_core::spec::Train>().data;
    let _: &std::collections::BTreeMap<String, tuner_core::Artifact> = &any::<tuner_core::spec::Train>().pinned;
    let _: &Option<u32> = &any::<tuner_core::spec::Train>().max_steps;
    let _: &Option<u32> = &any::<tuner_core::spec::Train>().patience;
    let _: &f64 = &any::<tuner_core::spec::Train>().min_delta;
    let _: &Option<u32> = &any::<tuner_core::spec::Train>().checkpoint_every;
    let _: &Option<std::time::Duration> = &any::<tuner_core::spec::Train>().timeout;
    let _: &std::time::Duration = &any::<tuner_core::spec::Train>().stall_timeout;
    let _: &std::time::Duration = &any::<tuner_core::spec::Train>().grace;
    { fn implements() where tuner_core::spec::Train: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__trace() {
    use tuner_core::trace as _;
}

async fn tuner_core__trace__StepId() {
    use tuner_core::trace::StepId as _;
    let _: &tuner_core::ExecutionId = &any::<tuner_core::trace::StepId>().execution;
    let _: &u64 = &any::<tuner_core::trace::StepId>().step;
    { fn implements() where tuner_core::trace::StepId: Clone + Eq + Ord + PartialEq + PartialOrd + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__trace__StepPage() {
    use tuner_core::trace::StepPage as _;
    let _: &Vec<tuner_core::trace::TracedStep> = &any::<tuner_core::trace::StepPage>().steps;
    let _: &Option<tuner_core::trace::StepId> = &any::<tuner_core::trace::StepPage>().next;
    { fn implements() where tuner_core::trace::StepPage: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__trace__StepRange() {
    use tuner_core::trace::StepRange as _;
    let _: &Option<u32> = &any::<tuner_core::trace::StepRange>().trial;
    let _: &Option<u32> = &any::<tuner_core::trace::StepRange>().execution;
    let _: &Option<tuner_core::trace::StepId> = &any::<tuner_core::trace::StepRange>().start;
    { fn implements() where tuner_core::trace::StepRange: Clone + Eq + PartialEq + From<tuner_core::ExecutionId> + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_core__trace__TracedStep() {
    use tuner_core::trace::TracedStep as _;
    let _: &tuner_core::trace::StepId = &any::<tuner_core::trace::TracedStep>().id;
    let _: &bool = &any::<tuner_core::trace::TracedStep>().is_scored;
    let _: &tuner_core::Metrics = &any::<tuner_core::trace::TracedStep>().metrics;
    { fn implements() where tuner_core::trace::TracedStep: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work() {
    use tuner_core::work as _;
}

async fn tuner_core__work__Abilities() {
    use tuner_core::work::Abilities as _;
    let _: &Vec<String> = &any::<tuner_core::work::Abilities>().models;
    let _: &bool = &any::<tuner_core::work::Abilities>().commands;
    let _: Result<(), String> = <tuner_core::work::Abilities>::check(any::<&tuner_core::work::Abilities>(), any::<&tuner_core::spec::StudySpec>());
    { fn implements() where tuner_core::work::Abilities: Clone + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Answer() {
    use tuner_core::work::Answer as _;
    let _ = tuner_core::work::Answer::Work(any::<Box<tuner_core::work::Assignment>>());
    if let tuner_core::work::Answer::Idle { reason: field, .. } = &any::<tuner_core::work::Answer>() { let _: &String = field; }
    if let tuner_core::work::Answer::Stopped { reason: field, .. } = &any::<tuner_core::work::Answer>() { let _: &String = field; }
    if let tuner_core::work::Answer::Stopped { study: field, .. } = &any::<tuner_core::work::Answer>() { let _: &tuner_core::StudyState = field; }
    { fn implements() where tuner_core::work::Answer: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Assignment() {
    use tuner_core::work::Assignment as _;
    let _: &String = &any::<tuner_core::work::Assignment>().lease;
    let _: &String = &any::<tuner_core::work::Assignment>().oracle;
    let _: &std::time::Duration = &any::<tuner_core::work::Assignment>().heartbeat;
    let _: &std::sync::Arc<tuner_core::spec::StudySpec> = &any::<tuner_core::work::Assignment>().study;
    let _: &u32 = &any::<tuner_core::work::Assignment>().trial;
    let _: &tuner_core::Params = &any::<tuner_core::work::Assignment>().params;
    let _: &u32 = &any::<tuner_core::work::Assignment>().execution;
    let _: &u32 = &any::<tuner_core::work::Assignment>().seed;
    let _: &u32 = &any::<tuner_core::work::Assignment>().attempt;
    let _: &Option<tuner_core::work::Resume> = &any::<tuner_core::work::Assignment>().resume;
    let _: &Option<u64> = &any::<tuner_core::work::Assignment>().pause_at;
    { fn implements() where tuner_core::work::Assignment: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__AttemptLog() {
    use tuner_core::work::AttemptLog as _;
    let _: &u32 = &any::<tuner_core::work::AttemptLog>().trial;
    let _: &u32 = &any::<tuner_core::work::AttemptLog>().execution;
    let _: &u32 = &any::<tuner_core::work::AttemptLog>().attempt;
    let _: &String = &any::<tuner_core::work::AttemptLog>().host;
    let _: &String = &any::<tuner_core::work::AttemptLog>().device;
    let _: &String = &any::<tuner_core::work::AttemptLog>().outcome;
    let _: &Option<String> = &any::<tuner_core::work::AttemptLog>().message;
    let _: &String = &any::<tuner_core::work::AttemptLog>().output;
    { fn implements() where tuner_core::work::AttemptLog: serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Decision() {
    use tuner_core::work::Decision as _;
    let _ = tuner_core::work::Decision::Continue;
    let _ = tuner_core::work::Decision::Stop;
    let _ = tuner_core::work::Decision::Pause;
    let _: &'static str = <tuner_core::work::Decision>::as_str(any::<tuner_core::work::Decision>());
    { fn implements() where tuner_core::work::Decision: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__work__LogChunk() {
    use tuner_core::work::LogChunk as _;
    let _: &u64 = &any::<tuner_core::work::LogChunk>().offset;
    let _: &Vec<u8> = &any::<tuner_core::work::LogChunk>().bytes;
    let _: u64 = <tuner_core::work::LogChunk>::end(any::<&tuner_core::work::LogChunk>());
    { fn implements() where tuner_core::work::LogChunk: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Report() {
    use tuner_core::work::Report as _;
    let _: &tuner_core::Metrics = &any::<tuner_core::work::Report>().metrics;
    let _: &Option<tuner_core::Failure> = &any::<tuner_core::work::Report>().failure;
    { fn implements() where tuner_core::work::Report: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + From<tuner_core::Failure> + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Request() {
    use tuner_core::work::Request as _;
    let _: &Option<String> = &any::<tuner_core::work::Request>().study;
    let _: &tuner_core::lifecycle::Worker = &any::<tuner_core::work::Request>().worker;
    let _: &Option<String> = &any::<tuner_core::work::Request>().id;
    let _: &Option<tuner_core::work::Abilities> = &any::<tuner_core::work::Request>().abilities;
    let _: &std::time::Duration = &any::<tuner_core::work::Request>().wait;
    { fn implements() where tuner_core::work::Request: Clone + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__Resume() {
    use tuner_core::work::Resume as _;
    let _: &tuner_core::Snapshot = &any::<tuner_core::work::Resume>().checkpoint;
    let _: &tuner_core::Progress = &any::<tuner_core::work::Resume>().progress;
    { fn implements() where tuner_core::work::Resume: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_core__work__SnapshotKind() {
    use tuner_core::work::SnapshotKind as _;
    let _ = tuner_core::work::SnapshotKind::Checkpoint;
    let _ = tuner_core::work::SnapshotKind::Model;
    let _: &'static str = <tuner_core::work::SnapshotKind>::as_str(any::<tuner_core::work::SnapshotKind>());
    { fn implements() where tuner_core::work::SnapshotKind: serde::Deserialize<'static> + serde::Serialize + Clone + Eq + PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + Copy + Send + Sync + std::str::FromStr {} }
}

async fn tuner_core__work__Step() {
    use tuner_core::work::Step as _;
    let _: &Option<u64> = &any::<tuner_core::work::Step>().step;
    let _: &tuner_core::Metrics = &any::<tuner_core::work::Step>().metrics;
    let _: &Vec<String> = &any::<tuner_core::work::Step>().erase;
    { fn implements() where tuner_core::work::Step: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_process__Logging() {
    use tuner_process::Logging as _;
    let _: () = <tuner_process::Logging>::init(any::<tuner_process::Logging>());
    { fn implements() where tuner_process::Logging: clap::Args + clap::FromArgMatches + Clone + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_process__init_logging() {
    use tuner_process::init_logging as _;
    { async fn generic<Impl0>() where Impl0: for<'a> tracing_subscriber::fmt::MakeWriter<'a> + Send + Sync + 'static { let _: () = tuner_process::init_logging(any::<&str>(), any::<Impl0>()); } }
}

async fn tuner_process__raise_file_limit() {
    use tuner_process::raise_file_limit as _;
    let _: () = tuner_process::raise_file_limit();
}

async fn tuner_process__shutdown_token() {
    use tuner_process::shutdown_token as _;
    let _: std::io::Result<tokio_util::sync::CancellationToken> = tuner_process::shutdown_token();
}

async fn tuner_proto__Address() {
    use tuner_proto::Address as _;
    let _: tuner_proto::Address = <tuner_proto::Address>::with_token(any::<tuner_proto::Address>(), any::<Option<tuner_proto::Token>>());
    let _: tuner_proto::Address = <tuner_proto::Address>::with_trust(any::<tuner_proto::Address>(), any::<Option<tuner_proto::Trust>>());
    let _: tuner_proto::Address = <tuner_proto::Address>::with_options(any::<tuner_proto::Address>(), any::<Option<tuner_proto::Token>>(), any::<Option<tuner_proto::Trust>>());
    { fn implements() where tuner_proto::Address: Clone + TryFrom<std::net::SocketAddr> + std::fmt::Debug + std::fmt::Display + Send + Sync + std::str::FromStr {} }
}

async fn tuner_proto__BackupPiece() {
    use tuner_proto::BackupPiece as _;
    let _ = tuner_proto::BackupPiece::Chunk(any::<prost::bytes::Bytes>());
    let _ = tuner_proto::BackupPiece::Artifact(any::<tuner_core::Digest>());
    let _ = tuner_proto::BackupPiece::End;
    { fn implements() where tuner_proto::BackupPiece: Clone + PartialEq + TryFrom<tuner_proto::v1::BackupResponse> + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_proto::v1::BackupResponse: From<tuner_proto::BackupPiece> {} }
}

async fn tuner_proto__BackupPieces() {
    use tuner_proto::BackupPieces as _;
    let _: Result<Option<tuner_proto::BackupPiece>, tuner_proto::Error> = <tuner_proto::BackupPieces>::next(any::<&mut tuner_proto::BackupPieces>()).await;
    { fn implements() where tuner_proto::BackupPieces: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__Client() {
    use tuner_proto::Client as _;
    let _: Result<tuner_core::Artifact, tuner_proto::Error> = <tuner_proto::Client>::upload_snapshot(any::<&tuner_proto::Client>(), any::<&str>(), any::<tuner_core::work::SnapshotKind>(), any::<u64>(), any::<&std::path::Path>()).await;
    let _: Result<tuner_core::Artifact, tuner_proto::Error> = <tuner_proto::Client>::upload_data(any::<&tuner_proto::Client>(), any::<&std::path::Path>()).await;
    let _: Result<std::path::PathBuf, tuner_proto::Error> = <tuner_proto::Client>::download(any::<&tuner_proto::Client>(), any::<&tuner_core::Artifact>(), any::<&std::path::Path>()).await;
    let _: Result<Option<tuner_core::work::Resume>, tuner_proto::Error> = <tuner_proto::Client>::discard_checkpoint(any::<&tuner_proto::Client>(), any::<&str>(), any::<u64>()).await;
    let _: Result<tuner_core::KeptModel, tuner_proto::Error> = <tuner_proto::Client>::model(any::<&tuner_proto::Client>(), any::<&str>(), any::<Option<u32>>(), any::<Option<u32>>()).await;
    let _: Result<tuner_proto::BackupPieces, tuner_proto::Error> = <tuner_proto::Client>::backup(any::<&tuner_proto::Client>()).await;
    let _: Result<tuner_core::Trial, tuner_proto::Error> = <tuner_proto::Client>::trial(any::<&tuner_proto::Client>(), any::<&str>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::Trial>, tuner_proto::Error> = <tuner_proto::Client>::page_of_trials(any::<&tuner_proto::Client>(), any::<&str>(), any::<&tuner_core::query::TrialQuery>()).await;
    let _: Result<Vec<tuner_core::Trial>, tuner_proto::Error> = <tuner_proto::Client>::best_trials(any::<&tuner_proto::Client>(), any::<&str>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::work::AttemptLog>, tuner_proto::Error> = <tuner_proto::Client>::logs(any::<&tuner_proto::Client>(), any::<&str>(), any::<u32>(), any::<Option<u32>>()).await;
    let _: Result<Vec<tuner_core::activity::AttemptView>, tuner_proto::Error> = <tuner_proto::Client>::attempts(any::<&tuner_proto::Client>(), any::<&str>(), any::<Option<u32>>(), any::<u32>()).await;
    let _: Result<Vec<tuner_core::activity::WorkerView>, tuner_proto::Error> = <tuner_proto::Client>::workers(any::<&tuner_proto::Client>(), any::<Option<&str>>()).await;
    let _: Result<tuner_core::trace::StepPage, tuner_proto::Error> = <tuner_proto::Client>::steps(any::<&tuner_proto::Client>(), any::<&str>(), any::<tuner_core::trace::StepRange>()).await;
    let _: Result<Vec<String>, tuner_proto::Error> = <tuner_proto::Client>::metric_names(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::put_study(any::<&tuner_proto::Client>(), any::<&tuner_core::spec::StudySpec>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::study(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::pause_study(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::resume_study(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::retry_trials(any::<&tuner_proto::Client>(), any::<&str>(), any::<Vec<u32>>()).await;
    let _: Result<tuner_core::Overview, tuner_proto::Error> = <tuner_proto::Client>::add_points(any::<&tuner_proto::Client>(), any::<&str>(), any::<Vec<tuner_core::Params>>()).await;
    let _: Result<(), tuner_proto::Error> = <tuner_proto::Client>::delete_study(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<Vec<tuner_core::Overview>, tuner_proto::Error> = <tuner_proto::Client>::studies(any::<&tuner_proto::Client>()).await;
    let _: Result<tuner_proto::Watch, tuner_proto::Error> = <tuner_proto::Client>::watch(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_proto::Watch, tuner_proto::Error> = <tuner_proto::Client>::watch_from_start(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<String, tuner_proto::Error> = <tuner_proto::Client>::oracle_id(any::<&tuner_proto::Client>()).await;
    let _: Result<tuner_core::work::Answer, tuner_proto::Error> = <tuner_proto::Client>::create_trial(any::<&tuner_proto::Client>(), any::<tuner_core::work::Request>()).await;
    let _: Result<tuner_core::work::Decision, tuner_proto::Error> = <tuner_proto::Client>::heartbeat(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<tuner_core::work::Decision, tuner_proto::Error> = <tuner_proto::Client>::report_steps(any::<&tuner_proto::Client>(), any::<&str>(), any::<&[tuner_core::work::Step]>(), any::<Option<&tuner_core::work::LogChunk>>()).await;
    let _: Result<Option<tuner_core::work::Assignment>, tuner_proto::Error> = <tuner_proto::Client>::report_execution(any::<&tuner_proto::Client>(), any::<&str>(), any::<tuner_core::work::Report>(), any::<bool>()).await;
    let _: Result<tuner_core::Trial, tuner_proto::Error> = <tuner_proto::Client>::end_trial(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: Result<(), tuner_proto::Error> = <tuner_proto::Client>::release_worker(any::<&tuner_proto::Client>(), any::<&str>()).await;
    let _: tuner_proto::Client = <tuner_proto::Client>::new(any::<&tuner_proto::Address>());
    let _: &tuner_proto::Address = <tuner_proto::Client>::address(any::<&tuner_proto::Client>());
    { fn implements() where tuner_proto::Client: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__DESCRIPTORS() {
    use tuner_proto::DESCRIPTORS as _;
    let _: &&[u8] = &tuner_proto::DESCRIPTORS;
}

async fn tuner_proto__Error() {
    use tuner_proto::Error as _;
    if let tuner_proto::Error::Unavailable { address: field, .. } = &any::<tuner_proto::Error>() { let _: &String = field; }
    if let tuner_proto::Error::Unavailable { cause: field, .. } = &any::<tuner_proto::Error>() { let _: &String = field; }
    let _ = tuner_proto::Error::NotFound(any::<String>());
    let _ = tuner_proto::Error::Superseded(any::<String>());
    let _ = tuner_proto::Error::Refused(any::<String>());
    let _ = tuner_proto::Error::Denied(any::<String>());
    let _ = tuner_proto::Error::NoRoom(any::<String>());
    let _ = tuner_proto::Error::Damaged(any::<String>());
    if let tuner_proto::Error::File { path: field, .. } = &any::<tuner_proto::Error>() { let _: &std::path::PathBuf = field; }
    if let tuner_proto::Error::File { cause: field, .. } = &any::<tuner_proto::Error>() { let _: &std::io::Error = field; }
    let _ = tuner_proto::Error::Invalid(any::<tuner_proto::convert::Invalid>());
    { fn implements() where tuner_proto::Error: From<tuner_proto::convert::Invalid> + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_proto__Token() {
    use tuner_proto::Token as _;
    let _: tuner_proto::Token = <tuner_proto::Token>::from_bits(any::<u128>());
    { async fn generic<Impl0>() where Impl0: AsRef<std::path::Path> + 'static { let _: Result<tuner_proto::Token, String> = <tuner_proto::Token>::read(any::<Impl0>()); } }
    let _: &str = <tuner_proto::Token>::reveal(any::<&tuner_proto::Token>());
    { fn implements() where tuner_proto::Token: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__Trust() {
    use tuner_proto::Trust as _;
    { async fn generic<Impl0>() where Impl0: AsRef<std::path::Path> + 'static { let _: Result<tuner_proto::Trust, String> = <tuner_proto::Trust>::read(any::<Impl0>()); } }
    let _: tuner_proto::Trust = <tuner_proto::Trust>::exactly(any::<Vec<u8>>());
    let _: Result<Vec<_>, String> = <tuner_proto::Trust>::certificates(any::<&std::path::Path>());
    { fn implements() where tuner_proto::Trust: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__Update() {
    use tuner_proto::Update as _;
    let _: &tuner_core::Overview = &any::<tuner_proto::Update>().study;
    let _: &Vec<tuner_core::Trial> = &any::<tuner_proto::Update>().trials;
    let _: &bool = &any::<tuner_proto::Update>().more;
    { fn implements() where tuner_proto::Update: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__Watch() {
    use tuner_proto::Watch as _;
    let _: Result<tuner_proto::Update, tuner_proto::Error> = <tuner_proto::Watch>::next(any::<&mut tuner_proto::Watch>()).await;
    { fn implements() where tuner_proto::Watch: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__archive() {
    use tuner_proto::archive as _;
}

async fn tuner_proto__archive__DATA() {
    use tuner_proto::archive::DATA as _;
    let _: &&str = &tuner_proto::archive::DATA;
}

async fn tuner_proto__archive__UnpackError() {
    use tuner_proto::archive::UnpackError as _;
    let _ = tuner_proto::archive::UnpackError::Damaged;
    let _ = tuner_proto::archive::UnpackError::Io(any::<std::io::Error>());
    { fn implements() where tuner_proto::archive::UnpackError: From<std::io::Error> + std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_proto__archive__measure_data() {
    use tuner_proto::archive::measure_data as _;
    let _: std::io::Result<tuner_core::Artifact> = tuner_proto::archive::measure_data(any::<&std::path::Path>());
}

async fn tuner_proto__archive__pack() {
    use tuner_proto::archive::pack as _;
    { async fn generic<Impl0>() where Impl0: std::io::Write + 'static { let _: std::io::Result<tuner_core::Artifact> = tuner_proto::archive::pack(any::<&std::path::Path>(), any::<&std::ffi::OsStr>(), any::<Impl0>()); } }
}

async fn tuner_proto__archive__unpack() {
    use tuner_proto::archive::unpack as _;
    { async fn generic<Impl0>() where Impl0: std::io::Read + 'static { let _: Result<std::path::PathBuf, tuner_proto::archive::UnpackError> = tuner_proto::archive::unpack(any::<Impl0>(), any::<&tuner_core::Artifact>(), any::<&std::path::Path>()); } }
}

async fn tuner_proto__archive__walk() {
    use tuner_proto::archive::walk as _;
    let _: _ = tuner_proto::archive::walk(any::<&std::path::Path>());
}

async fn tuner_proto__convert() {
    use tuner_proto::convert as _;
}

async fn tuner_proto__convert__Invalid() {
    use tuner_proto::convert::Invalid as _;
    { async fn generic<Impl0>() where Impl0: ToString + 'static { let _: tuner_proto::convert::Invalid = <tuner_proto::convert::Invalid>::new(any::<&'static str>(), any::<Impl0>()); } }
    { fn implements() where tuner_proto::convert::Invalid: std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
    { fn implements() where tuner_proto::Error: From<tuner_proto::convert::Invalid> {} }
    { fn implements() where tonic::Status: From<tuner_proto::convert::Invalid> {} }
}

async fn tuner_proto__convert__digest() {
    use tuner_proto::convert::digest as _;
    let _: Result<tuner_core::Digest, tuner_proto::convert::Invalid> = tuner_proto::convert::digest(any::<&str>());
}

async fn tuner_proto__convert__name() {
    use tuner_proto::convert::name as _;
    let _: Result<String, tuner_proto::convert::Invalid> = tuner_proto::convert::name(any::<&'static str>(), any::<String>());
}

async fn tuner_proto__convert__parameters() {
    use tuner_proto::convert::parameters as _;
    let _: Vec<tuner_proto::v1::Parameter> = tuner_proto::convert::parameters(any::<&tuner_core::space::Space>());
}

async fn tuner_proto__convert__step() {
    use tuner_proto::convert::step as _;
    let _: Result<u64, tuner_proto::convert::Invalid> = tuner_proto::convert::step(any::<i64>());
}

async fn tuner_proto__convert__steps() {
    use tuner_proto::convert::steps as _;
    let _: Result<Vec<tuner_core::work::Step>, tuner_proto::convert::Invalid> = tuner_proto::convert::steps(any::<Vec<tuner_proto::v1::Step>>());
}

async fn tuner_proto__keras_tuner() {
    use tuner_proto::keras_tuner as _;
}

async fn tuner_proto__keras_tuner__Boolean() {
    use tuner_proto::keras_tuner::Boolean as _;
    let _: &String = &any::<tuner_proto::keras_tuner::Boolean>().name;
    let _: &bool = &any::<tuner_proto::keras_tuner::Boolean>().default;
    let _: &Vec<tuner_proto::keras_tuner::Condition> = &any::<tuner_proto::keras_tuner::Boolean>().conditions;
    { fn implements() where tuner_proto::keras_tuner::Boolean: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Choice() {
    use tuner_proto::keras_tuner::Choice as _;
    let _: &String = &any::<tuner_proto::keras_tuner::Choice>().name;
    let _: &Vec<tuner_proto::keras_tuner::Value> = &any::<tuner_proto::keras_tuner::Choice>().values;
    let _: &Option<tuner_proto::keras_tuner::Value> = &any::<tuner_proto::keras_tuner::Choice>().default;
    let _: &bool = &any::<tuner_proto::keras_tuner::Choice>().ordered;
    let _: &Vec<tuner_proto::keras_tuner::Condition> = &any::<tuner_proto::keras_tuner::Choice>().conditions;
    { fn implements() where tuner_proto::keras_tuner::Choice: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Condition() {
    use tuner_proto::keras_tuner::Condition as _;
    let _: &Option<tuner_proto::keras_tuner::condition::Kind> = &any::<tuner_proto::keras_tuner::Condition>().kind;
    { fn implements() where tuner_proto::keras_tuner::Condition: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__CreateTrialRequest() {
    use tuner_proto::keras_tuner::CreateTrialRequest as _;
    let _: &String = &any::<tuner_proto::keras_tuner::CreateTrialRequest>().tuner_id;
    { fn implements() where tuner_proto::keras_tuner::CreateTrialRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__CreateTrialResponse() {
    use tuner_proto::keras_tuner::CreateTrialResponse as _;
    let _: &Option<tuner_proto::keras_tuner::Trial> = &any::<tuner_proto::keras_tuner::CreateTrialResponse>().trial;
    { fn implements() where tuner_proto::keras_tuner::CreateTrialResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__EndTrialRequest() {
    use tuner_proto::keras_tuner::EndTrialRequest as _;
    let _: &Option<tuner_proto::keras_tuner::Trial> = &any::<tuner_proto::keras_tuner::EndTrialRequest>().trial;
    { fn implements() where tuner_proto::keras_tuner::EndTrialRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__EndTrialResponse() {
    use tuner_proto::keras_tuner::EndTrialResponse as _;
    { fn implements() where tuner_proto::keras_tuner::EndTrialResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Fixed() {
    use tuner_proto::keras_tuner::Fixed as _;
    let _: &String = &any::<tuner_proto::keras_tuner::Fixed>().name;
    let _: &Option<tuner_proto::keras_tuner::Value> = &any::<tuner_proto::keras_tuner::Fixed>().value;
    let _: &Vec<tuner_proto::keras_tuner::Condition> = &any::<tuner_proto::keras_tuner::Fixed>().conditions;
    { fn implements() where tuner_proto::keras_tuner::Fixed: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Float() {
    use tuner_proto::keras_tuner::Float as _;
    let _: &String = &any::<tuner_proto::keras_tuner::Float>().name;
    let _: &f64 = &any::<tuner_proto::keras_tuner::Float>().min_value;
    let _: &f64 = &any::<tuner_proto::keras_tuner::Float>().max_value;
    let _: &f64 = &any::<tuner_proto::keras_tuner::Float>().step;
    let _: &i32 = &any::<tuner_proto::keras_tuner::Float>().sampling;
    let _: &f64 = &any::<tuner_proto::keras_tuner::Float>().default;
    let _: &Vec<tuner_proto::keras_tuner::Condition> = &any::<tuner_proto::keras_tuner::Float>().conditions;
    let _: tuner_proto::keras_tuner::Sampling = <tuner_proto::keras_tuner::Float>::sampling(any::<&tuner_proto::keras_tuner::Float>());
    let _: () = <tuner_proto::keras_tuner::Float>::set_sampling(any::<&mut tuner_proto::keras_tuner::Float>(), any::<tuner_proto::keras_tuner::Sampling>());
    { fn implements() where tuner_proto::keras_tuner::Float: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetBestTrialsRequest() {
    use tuner_proto::keras_tuner::GetBestTrialsRequest as _;
    let _: &i64 = &any::<tuner_proto::keras_tuner::GetBestTrialsRequest>().num_trials;
    { fn implements() where tuner_proto::keras_tuner::GetBestTrialsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetBestTrialsResponse() {
    use tuner_proto::keras_tuner::GetBestTrialsResponse as _;
    let _: &Vec<tuner_proto::keras_tuner::Trial> = &any::<tuner_proto::keras_tuner::GetBestTrialsResponse>().trials;
    { fn implements() where tuner_proto::keras_tuner::GetBestTrialsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetSpaceRequest() {
    use tuner_proto::keras_tuner::GetSpaceRequest as _;
    { fn implements() where tuner_proto::keras_tuner::GetSpaceRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetSpaceResponse() {
    use tuner_proto::keras_tuner::GetSpaceResponse as _;
    let _: &Option<tuner_proto::keras_tuner::HyperParameters> = &any::<tuner_proto::keras_tuner::GetSpaceResponse>().hyperparameters;
    { fn implements() where tuner_proto::keras_tuner::GetSpaceResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetTrialRequest() {
    use tuner_proto::keras_tuner::GetTrialRequest as _;
    let _: &String = &any::<tuner_proto::keras_tuner::GetTrialRequest>().trial_id;
    { fn implements() where tuner_proto::keras_tuner::GetTrialRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__GetTrialResponse() {
    use tuner_proto::keras_tuner::GetTrialResponse as _;
    let _: &Option<tuner_proto::keras_tuner::Trial> = &any::<tuner_proto::keras_tuner::GetTrialResponse>().trial;
    { fn implements() where tuner_proto::keras_tuner::GetTrialResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__HyperParameters() {
    use tuner_proto::keras_tuner::HyperParameters as _;
    let _: &Option<tuner_proto::keras_tuner::hyper_parameters::Space> = &any::<tuner_proto::keras_tuner::HyperParameters>().space;
    let _: &Option<tuner_proto::keras_tuner::hyper_parameters::Values> = &any::<tuner_proto::keras_tuner::HyperParameters>().values;
    { fn implements() where tuner_proto::keras_tuner::HyperParameters: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Int() {
    use tuner_proto::keras_tuner::Int as _;
    let _: &String = &any::<tuner_proto::keras_tuner::Int>().name;
    let _: &i64 = &any::<tuner_proto::keras_tuner::Int>().min_value;
    let _: &i64 = &any::<tuner_proto::keras_tuner::Int>().max_value;
    let _: &i64 = &any::<tuner_proto::keras_tuner::Int>().step;
    let _: &i32 = &any::<tuner_proto::keras_tuner::Int>().sampling;
    let _: &i64 = &any::<tuner_proto::keras_tuner::Int>().default;
    let _: &Vec<tuner_proto::keras_tuner::Condition> = &any::<tuner_proto::keras_tuner::Int>().conditions;
    let _: tuner_proto::keras_tuner::Sampling = <tuner_proto::keras_tuner::Int>::sampling(any::<&tuner_proto::keras_tuner::Int>());
    let _: () = <tuner_proto::keras_tuner::Int>::set_sampling(any::<&mut tuner_proto::keras_tuner::Int>(), any::<tuner_proto::keras_tuner::Sampling>());
    { fn implements() where tuner_proto::keras_tuner::Int: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__MetricHistory() {
    use tuner_proto::keras_tuner::MetricHistory as _;
    let _: &Vec<tuner_proto::keras_tuner::MetricObservation> = &any::<tuner_proto::keras_tuner::MetricHistory>().observations;
    let _: &bool = &any::<tuner_proto::keras_tuner::MetricHistory>().maximize;
    { fn implements() where tuner_proto::keras_tuner::MetricHistory: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__MetricObservation() {
    use tuner_proto::keras_tuner::MetricObservation as _;
    let _: &Vec<f32> = &any::<tuner_proto::keras_tuner::MetricObservation>().value;
    let _: &i64 = &any::<tuner_proto::keras_tuner::MetricObservation>().step;
    { fn implements() where tuner_proto::keras_tuner::MetricObservation: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__MetricsTracker() {
    use tuner_proto::keras_tuner::MetricsTracker as _;
    let _: &std::collections::BTreeMap<String, tuner_proto::keras_tuner::MetricHistory> = &any::<tuner_proto::keras_tuner::MetricsTracker>().metrics;
    { fn implements() where tuner_proto::keras_tuner::MetricsTracker: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Sampling() {
    use tuner_proto::keras_tuner::Sampling as _;
    let _ = tuner_proto::keras_tuner::Sampling::None;
    let _ = tuner_proto::keras_tuner::Sampling::Linear;
    let _ = tuner_proto::keras_tuner::Sampling::Log;
    let _ = tuner_proto::keras_tuner::Sampling::ReverseLog;
    let _: bool = <tuner_proto::keras_tuner::Sampling>::is_valid(any::<i32>());
    let _: Option<tuner_proto::keras_tuner::Sampling> = <tuner_proto::keras_tuner::Sampling>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::keras_tuner::Sampling>::as_str_name(any::<&tuner_proto::keras_tuner::Sampling>());
    let _: Option<tuner_proto::keras_tuner::Sampling> = <tuner_proto::keras_tuner::Sampling>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::keras_tuner::Sampling: Clone + Eq + Ord + PartialEq + PartialOrd + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where i32: From<tuner_proto::keras_tuner::Sampling> {} }
}

async fn tuner_proto__keras_tuner__Trial() {
    use tuner_proto::keras_tuner::Trial as _;
    let _: &Option<tuner_proto::keras_tuner::HyperParameters> = &any::<tuner_proto::keras_tuner::Trial>().hyperparameters;
    let _: &String = &any::<tuner_proto::keras_tuner::Trial>().trial_id;
    let _: &i32 = &any::<tuner_proto::keras_tuner::Trial>().status;
    let _: &Option<tuner_proto::keras_tuner::MetricsTracker> = &any::<tuner_proto::keras_tuner::Trial>().metrics;
    let _: &Option<tuner_proto::keras_tuner::trial::Score> = &any::<tuner_proto::keras_tuner::Trial>().score;
    let _: tuner_proto::keras_tuner::TrialStatus = <tuner_proto::keras_tuner::Trial>::status(any::<&tuner_proto::keras_tuner::Trial>());
    let _: () = <tuner_proto::keras_tuner::Trial>::set_status(any::<&mut tuner_proto::keras_tuner::Trial>(), any::<tuner_proto::keras_tuner::TrialStatus>());
    { fn implements() where tuner_proto::keras_tuner::Trial: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__TrialStatus() {
    use tuner_proto::keras_tuner::TrialStatus as _;
    let _ = tuner_proto::keras_tuner::TrialStatus::Unknown;
    let _ = tuner_proto::keras_tuner::TrialStatus::Running;
    let _ = tuner_proto::keras_tuner::TrialStatus::Idle;
    let _ = tuner_proto::keras_tuner::TrialStatus::Invalid;
    let _ = tuner_proto::keras_tuner::TrialStatus::Stopped;
    let _ = tuner_proto::keras_tuner::TrialStatus::Completed;
    let _ = tuner_proto::keras_tuner::TrialStatus::Failed;
    let _: bool = <tuner_proto::keras_tuner::TrialStatus>::is_valid(any::<i32>());
    let _: Option<tuner_proto::keras_tuner::TrialStatus> = <tuner_proto::keras_tuner::TrialStatus>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::keras_tuner::TrialStatus>::as_str_name(any::<&tuner_proto::keras_tuner::TrialStatus>());
    let _: Option<tuner_proto::keras_tuner::TrialStatus> = <tuner_proto::keras_tuner::TrialStatus>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::keras_tuner::TrialStatus: Clone + Eq + Ord + PartialEq + PartialOrd + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where i32: From<tuner_proto::keras_tuner::TrialStatus> {} }
}

async fn tuner_proto__keras_tuner__UpdateSpaceRequest() {
    use tuner_proto::keras_tuner::UpdateSpaceRequest as _;
    let _: &Option<tuner_proto::keras_tuner::HyperParameters> = &any::<tuner_proto::keras_tuner::UpdateSpaceRequest>().hyperparameters;
    { fn implements() where tuner_proto::keras_tuner::UpdateSpaceRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__UpdateSpaceResponse() {
    use tuner_proto::keras_tuner::UpdateSpaceResponse as _;
    { fn implements() where tuner_proto::keras_tuner::UpdateSpaceResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__UpdateTrialRequest() {
    use tuner_proto::keras_tuner::UpdateTrialRequest as _;
    let _: &String = &any::<tuner_proto::keras_tuner::UpdateTrialRequest>().trial_id;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::keras_tuner::UpdateTrialRequest>().metrics;
    let _: &i64 = &any::<tuner_proto::keras_tuner::UpdateTrialRequest>().step;
    { fn implements() where tuner_proto::keras_tuner::UpdateTrialRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__UpdateTrialResponse() {
    use tuner_proto::keras_tuner::UpdateTrialResponse as _;
    let _: &Option<tuner_proto::keras_tuner::Trial> = &any::<tuner_proto::keras_tuner::UpdateTrialResponse>().trial;
    { fn implements() where tuner_proto::keras_tuner::UpdateTrialResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__Value() {
    use tuner_proto::keras_tuner::Value as _;
    let _: &Option<tuner_proto::keras_tuner::value::Kind> = &any::<tuner_proto::keras_tuner::Value>().kind;
    { fn implements() where tuner_proto::keras_tuner::Value: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__condition() {
    use tuner_proto::keras_tuner::condition as _;
}

async fn tuner_proto__keras_tuner__condition__Kind() {
    use tuner_proto::keras_tuner::condition::Kind as _;
    let _ = tuner_proto::keras_tuner::condition::Kind::Parent(any::<tuner_proto::keras_tuner::condition::Parent>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::keras_tuner::condition::Kind>::encode(any::<&tuner_proto::keras_tuner::condition::Kind>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::keras_tuner::condition::Kind>::merge(any::<&mut Option<tuner_proto::keras_tuner::condition::Kind>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::keras_tuner::condition::Kind>::encoded_len(any::<&tuner_proto::keras_tuner::condition::Kind>());
    { fn implements() where tuner_proto::keras_tuner::condition::Kind: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__condition__Parent() {
    use tuner_proto::keras_tuner::condition::Parent as _;
    let _: &String = &any::<tuner_proto::keras_tuner::condition::Parent>().name;
    let _: &Vec<tuner_proto::keras_tuner::Value> = &any::<tuner_proto::keras_tuner::condition::Parent>().values;
    { fn implements() where tuner_proto::keras_tuner::condition::Parent: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__hyper_parameters() {
    use tuner_proto::keras_tuner::hyper_parameters as _;
}

async fn tuner_proto__keras_tuner__hyper_parameters__Space() {
    use tuner_proto::keras_tuner::hyper_parameters::Space as _;
    let _: &Vec<tuner_proto::keras_tuner::Float> = &any::<tuner_proto::keras_tuner::hyper_parameters::Space>().float_space;
    let _: &Vec<tuner_proto::keras_tuner::Int> = &any::<tuner_proto::keras_tuner::hyper_parameters::Space>().int_space;
    let _: &Vec<tuner_proto::keras_tuner::Choice> = &any::<tuner_proto::keras_tuner::hyper_parameters::Space>().choice_space;
    let _: &Vec<tuner_proto::keras_tuner::Boolean> = &any::<tuner_proto::keras_tuner::hyper_parameters::Space>().boolean_space;
    let _: &Vec<tuner_proto::keras_tuner::Fixed> = &any::<tuner_proto::keras_tuner::hyper_parameters::Space>().fixed_space;
    { fn implements() where tuner_proto::keras_tuner::hyper_parameters::Space: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__hyper_parameters__Values() {
    use tuner_proto::keras_tuner::hyper_parameters::Values as _;
    let _: &std::collections::BTreeMap<String, tuner_proto::keras_tuner::Value> = &any::<tuner_proto::keras_tuner::hyper_parameters::Values>().values;
    { fn implements() where tuner_proto::keras_tuner::hyper_parameters::Values: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__oracle_client() {
    use tuner_proto::keras_tuner::oracle_client as _;
}

async fn tuner_proto__keras_tuner__oracle_client__OracleClient() {
    use tuner_proto::keras_tuner::oracle_client::OracleClient as _;
    { async fn generic<D>() where D: 'static, D: TryInto<tonic::transport::Endpoint> + 'static, D::Error: Into<tonic::codegen::StdError> + 'static { let _: Result<tuner_proto::keras_tuner::oracle_client::OracleClient<tonic::transport::Channel>, tonic::transport::Error> = <tuner_proto::keras_tuner::oracle_client::OracleClient<tonic::transport::Channel>>::connect::<D>(any::<D>()).await; } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::new(any::<T>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::with_origin(any::<T>(), any::<tonic::codegen::http::Uri>()); } }
    { async fn generic<T, F>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, F: 'static, F: tonic::service::Interceptor + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: Default + 'static, T: tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>, Response = tonic::codegen::http::Response<<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody>> + 'static, <T as tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>>>::Error: Into<tonic::codegen::StdError> + Send + Sync + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<tonic::codegen::InterceptedService<T, F>> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::with_interceptor::<F>(any::<T>(), any::<F>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::send_compressed(any::<tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::accept_compressed(any::<tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::max_decoding_message_size(any::<tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<usize>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::keras_tuner::oracle_client::OracleClient<T> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::max_encoding_message_size(any::<tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<usize>()); } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::GetSpaceRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::GetSpaceResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::get_space(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::UpdateSpaceRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::UpdateSpaceResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::update_space(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::CreateTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::CreateTrialResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::create_trial(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::UpdateTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::UpdateTrialResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::update_trial(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::EndTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::EndTrialResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::end_trial(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::GetTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::GetTrialResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::get_trial(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::keras_tuner::GetBestTrialsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::keras_tuner::GetBestTrialsResponse>, tonic::Status> = <tuner_proto::keras_tuner::oracle_client::OracleClient<T>>::get_best_trials(any::<&mut tuner_proto::keras_tuner::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
}

async fn tuner_proto__keras_tuner__oracle_server() {
    use tuner_proto::keras_tuner::oracle_server as _;
}

async fn tuner_proto__keras_tuner__oracle_server__Oracle() {
    use tuner_proto::keras_tuner::oracle_server::Oracle as _;
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::GetSpaceResponse>, tonic::Status>> + Send)>> = <This>::get_space(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::GetSpaceRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::UpdateSpaceResponse>, tonic::Status>> + Send)>> = <This>::update_space(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::UpdateSpaceRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::CreateTrialResponse>, tonic::Status>> + Send)>> = <This>::create_trial(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::CreateTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::UpdateTrialResponse>, tonic::Status>> + Send)>> = <This>::update_trial(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::UpdateTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::EndTrialResponse>, tonic::Status>> + Send)>> = <This>::end_trial(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::EndTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::GetTrialResponse>, tonic::Status>> + Send)>> = <This>::get_trial(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::GetTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::keras_tuner::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::keras_tuner::GetBestTrialsResponse>, tonic::Status>> + Send)>> = <This>::get_best_trials(any::<&This>(), any::<tonic::Request<tuner_proto::keras_tuner::GetBestTrialsRequest>>()); } }
}

async fn tuner_proto__keras_tuner__oracle_server__OracleServer() {
    use tuner_proto::keras_tuner::oracle_server::OracleServer as _;
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::new(any::<T>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::from_arc(any::<std::sync::Arc<T>>()); } }
    { async fn generic<T, F>() where T: 'static, F: 'static, F: tonic::service::Interceptor + 'static { let _: tonic::codegen::InterceptedService<tuner_proto::keras_tuner::oracle_server::OracleServer<T>, F> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::with_interceptor::<F>(any::<T>(), any::<F>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::accept_compressed(any::<tuner_proto::keras_tuner::oracle_server::OracleServer<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::send_compressed(any::<tuner_proto::keras_tuner::oracle_server::OracleServer<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::max_decoding_message_size(any::<tuner_proto::keras_tuner::oracle_server::OracleServer<T>>(), any::<usize>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::keras_tuner::oracle_server::OracleServer<T> = <tuner_proto::keras_tuner::oracle_server::OracleServer<T>>::max_encoding_message_size(any::<tuner_proto::keras_tuner::oracle_server::OracleServer<T>>(), any::<usize>()); } }
}

async fn tuner_proto__keras_tuner__oracle_server__SERVICE_NAME() {
    use tuner_proto::keras_tuner::oracle_server::SERVICE_NAME as _;
    let _: &&str = &tuner_proto::keras_tuner::oracle_server::SERVICE_NAME;
}

async fn tuner_proto__keras_tuner__trial() {
    use tuner_proto::keras_tuner::trial as _;
}

async fn tuner_proto__keras_tuner__trial__Score() {
    use tuner_proto::keras_tuner::trial::Score as _;
    let _: &f32 = &any::<tuner_proto::keras_tuner::trial::Score>().value;
    let _: &i64 = &any::<tuner_proto::keras_tuner::trial::Score>().step;
    { fn implements() where tuner_proto::keras_tuner::trial::Score: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_proto__keras_tuner__value() {
    use tuner_proto::keras_tuner::value as _;
}

async fn tuner_proto__keras_tuner__value__Kind() {
    use tuner_proto::keras_tuner::value::Kind as _;
    let _ = tuner_proto::keras_tuner::value::Kind::IntValue(any::<i64>());
    let _ = tuner_proto::keras_tuner::value::Kind::FloatValue(any::<f64>());
    let _ = tuner_proto::keras_tuner::value::Kind::StringValue(any::<String>());
    let _ = tuner_proto::keras_tuner::value::Kind::BooleanValue(any::<bool>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::keras_tuner::value::Kind>::encode(any::<&tuner_proto::keras_tuner::value::Kind>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::keras_tuner::value::Kind>::merge(any::<&mut Option<tuner_proto::keras_tuner::value::Kind>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::keras_tuner::value::Kind>::encoded_len(any::<&tuner_proto::keras_tuner::value::Kind>());
    { fn implements() where tuner_proto::keras_tuner::value::Kind: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1() {
    use tuner_proto::v1 as _;
}

async fn tuner_proto__v1__Abilities() {
    use tuner_proto::v1::Abilities as _;
    let _: &Vec<String> = &any::<tuner_proto::v1::Abilities>().models;
    let _: &bool = &any::<tuner_proto::v1::Abilities>().commands;
    { fn implements() where tuner_proto::v1::Abilities: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::work::Abilities: TryFrom<tuner_proto::v1::Abilities> {} }
}

async fn tuner_proto__v1__AddPointsRequest() {
    use tuner_proto::v1::AddPointsRequest as _;
    let _: &String = &any::<tuner_proto::v1::AddPointsRequest>().study;
    let _: &Vec<tuner_proto::v1::Point> = &any::<tuner_proto::v1::AddPointsRequest>().points;
    { fn implements() where tuner_proto::v1::AddPointsRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__AddPointsResponse() {
    use tuner_proto::v1::AddPointsResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::AddPointsResponse>().study;
    { fn implements() where tuner_proto::v1::AddPointsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Artifact() {
    use tuner_proto::v1::Artifact as _;
    let _: &String = &any::<tuner_proto::v1::Artifact>().sha256;
    let _: &u64 = &any::<tuner_proto::v1::Artifact>().bytes;
    { fn implements() where tuner_proto::v1::Artifact: prost::Message + Clone + Eq + PartialEq + From<tuner_core::Artifact> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::Artifact: TryFrom<tuner_proto::v1::Artifact> {} }
}

async fn tuner_proto__v1__Assignment() {
    use tuner_proto::v1::Assignment as _;
    let _: &String = &any::<tuner_proto::v1::Assignment>().lease;
    let _: &Option<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::Assignment>().trial;
    let _: &Option<tuner_proto::v1::Execution> = &any::<tuner_proto::v1::Assignment>().execution;
    let _: &f64 = &any::<tuner_proto::v1::Assignment>().heartbeat_seconds;
    let _: &String = &any::<tuner_proto::v1::Assignment>().study;
    let _: &String = &any::<tuner_proto::v1::Assignment>().spec;
    let _: &String = &any::<tuner_proto::v1::Assignment>().oracle_id;
    let _: &Option<tuner_proto::v1::Resume> = &any::<tuner_proto::v1::Assignment>().resume;
    let _: &Option<i64> = &any::<tuner_proto::v1::Assignment>().pause_at;
    let _: i64 = <tuner_proto::v1::Assignment>::pause_at(any::<&tuner_proto::v1::Assignment>());
    { fn implements() where tuner_proto::v1::Assignment: prost::Message + Clone + PartialEq + From<tuner_core::work::Assignment> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Assignment: TryFrom<tuner_proto::v1::Assignment> {} }
}

async fn tuner_proto__v1__AttemptLog() {
    use tuner_proto::v1::AttemptLog as _;
    let _: &u32 = &any::<tuner_proto::v1::AttemptLog>().trial;
    let _: &u32 = &any::<tuner_proto::v1::AttemptLog>().execution;
    let _: &u32 = &any::<tuner_proto::v1::AttemptLog>().attempt;
    let _: &String = &any::<tuner_proto::v1::AttemptLog>().host;
    let _: &String = &any::<tuner_proto::v1::AttemptLog>().device;
    let _: &String = &any::<tuner_proto::v1::AttemptLog>().outcome;
    let _: &String = &any::<tuner_proto::v1::AttemptLog>().message;
    let _: &String = &any::<tuner_proto::v1::AttemptLog>().output;
    { fn implements() where tuner_proto::v1::AttemptLog: prost::Message + Clone + Eq + PartialEq + From<tuner_core::work::AttemptLog> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::work::AttemptLog: From<tuner_proto::v1::AttemptLog> {} }
}

async fn tuner_proto__v1__AttemptView() {
    use tuner_proto::v1::AttemptView as _;
    let _: &u32 = &any::<tuner_proto::v1::AttemptView>().trial;
    let _: &u32 = &any::<tuner_proto::v1::AttemptView>().execution;
    let _: &u32 = &any::<tuner_proto::v1::AttemptView>().attempt;
    let _: &String = &any::<tuner_proto::v1::AttemptView>().worker;
    let _: &String = &any::<tuner_proto::v1::AttemptView>().host;
    let _: &String = &any::<tuner_proto::v1::AttemptView>().device;
    let _: &f64 = &any::<tuner_proto::v1::AttemptView>().started_at;
    let _: &f64 = &any::<tuner_proto::v1::AttemptView>().seen_at;
    let _: &Option<f64> = &any::<tuner_proto::v1::AttemptView>().ended_at;
    let _: &String = &any::<tuner_proto::v1::AttemptView>().outcome;
    let _: &Option<tuner_proto::v1::Failure> = &any::<tuner_proto::v1::AttemptView>().failure;
    let _: &Option<u64> = &any::<tuner_proto::v1::AttemptView>().resumed_from;
    let _: &f64 = &any::<tuner_proto::v1::AttemptView>().lost_seconds;
    let _: f64 = <tuner_proto::v1::AttemptView>::ended_at(any::<&tuner_proto::v1::AttemptView>());
    let _: u64 = <tuner_proto::v1::AttemptView>::resumed_from(any::<&tuner_proto::v1::AttemptView>());
    { fn implements() where tuner_proto::v1::AttemptView: prost::Message + Clone + PartialEq + From<tuner_core::activity::AttemptView> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::activity::AttemptView: TryFrom<tuner_proto::v1::AttemptView> {} }
}

async fn tuner_proto__v1__BackupRequest() {
    use tuner_proto::v1::BackupRequest as _;
    { fn implements() where tuner_proto::v1::BackupRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__BackupResponse() {
    use tuner_proto::v1::BackupResponse as _;
    let _: &Option<tuner_proto::v1::backup_response::Piece> = &any::<tuner_proto::v1::BackupResponse>().piece;
    { fn implements() where tuner_proto::v1::BackupResponse: prost::Message + Clone + Eq + PartialEq + From<tuner_proto::BackupPiece> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_proto::BackupPiece: TryFrom<tuner_proto::v1::BackupResponse> {} }
}

async fn tuner_proto__v1__CreateStudyRequest() {
    use tuner_proto::v1::CreateStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::CreateStudyRequest>().spec;
    { fn implements() where tuner_proto::v1::CreateStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__CreateStudyResponse() {
    use tuner_proto::v1::CreateStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::CreateStudyResponse>().study;
    { fn implements() where tuner_proto::v1::CreateStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__CreateTrialRequest() {
    use tuner_proto::v1::CreateTrialRequest as _;
    let _: &String = &any::<tuner_proto::v1::CreateTrialRequest>().study;
    let _: &String = &any::<tuner_proto::v1::CreateTrialRequest>().worker_id;
    let _: &String = &any::<tuner_proto::v1::CreateTrialRequest>().request_id;
    let _: &f64 = &any::<tuner_proto::v1::CreateTrialRequest>().wait_seconds;
    let _: &Option<tuner_proto::v1::Abilities> = &any::<tuner_proto::v1::CreateTrialRequest>().abilities;
    let _: &String = &any::<tuner_proto::v1::CreateTrialRequest>().host;
    let _: &String = &any::<tuner_proto::v1::CreateTrialRequest>().device;
    { fn implements() where tuner_proto::v1::CreateTrialRequest: prost::Message + Clone + PartialEq + From<tuner_core::work::Request> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Request: TryFrom<tuner_proto::v1::CreateTrialRequest> {} }
}

async fn tuner_proto__v1__CreateTrialResponse() {
    use tuner_proto::v1::CreateTrialResponse as _;
    let _: &Option<tuner_proto::v1::create_trial_response::Answer> = &any::<tuner_proto::v1::CreateTrialResponse>().answer;
    { fn implements() where tuner_proto::v1::CreateTrialResponse: prost::Message + Clone + PartialEq + From<tuner_core::work::Answer> + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Decision() {
    use tuner_proto::v1::Decision as _;
    let _ = tuner_proto::v1::Decision::Unspecified;
    let _ = tuner_proto::v1::Decision::Continue;
    let _ = tuner_proto::v1::Decision::Stop;
    let _ = tuner_proto::v1::Decision::Pause;
    let _: bool = <tuner_proto::v1::Decision>::is_valid(any::<i32>());
    let _: Option<tuner_proto::v1::Decision> = <tuner_proto::v1::Decision>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::v1::Decision>::as_str_name(any::<&tuner_proto::v1::Decision>());
    let _: Option<tuner_proto::v1::Decision> = <tuner_proto::v1::Decision>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::v1::Decision: Clone + Eq + Ord + PartialEq + PartialOrd + From<tuner_core::work::Decision> + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::work::Decision: TryFrom<tuner_proto::v1::Decision> {} }
    { fn implements() where i32: From<tuner_proto::v1::Decision> {} }
}

async fn tuner_proto__v1__DeleteStudyRequest() {
    use tuner_proto::v1::DeleteStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::DeleteStudyRequest>().study;
    { fn implements() where tuner_proto::v1::DeleteStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__DeleteStudyResponse() {
    use tuner_proto::v1::DeleteStudyResponse as _;
    { fn implements() where tuner_proto::v1::DeleteStudyResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__DiscardCheckpointRequest() {
    use tuner_proto::v1::DiscardCheckpointRequest as _;
    let _: &String = &any::<tuner_proto::v1::DiscardCheckpointRequest>().lease;
    let _: &i64 = &any::<tuner_proto::v1::DiscardCheckpointRequest>().step;
    { fn implements() where tuner_proto::v1::DiscardCheckpointRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__DiscardCheckpointResponse() {
    use tuner_proto::v1::DiscardCheckpointResponse as _;
    let _: &Option<tuner_proto::v1::Resume> = &any::<tuner_proto::v1::DiscardCheckpointResponse>().resume;
    { fn implements() where tuner_proto::v1::DiscardCheckpointResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__DownloadArtifactRequest() {
    use tuner_proto::v1::DownloadArtifactRequest as _;
    let _: &String = &any::<tuner_proto::v1::DownloadArtifactRequest>().sha256;
    { fn implements() where tuner_proto::v1::DownloadArtifactRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__DownloadArtifactResponse() {
    use tuner_proto::v1::DownloadArtifactResponse as _;
    let _: &prost::bytes::Bytes = &any::<tuner_proto::v1::DownloadArtifactResponse>().chunk;
    { fn implements() where tuner_proto::v1::DownloadArtifactResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__EndTrialRequest() {
    use tuner_proto::v1::EndTrialRequest as _;
    let _: &String = &any::<tuner_proto::v1::EndTrialRequest>().lease;
    { fn implements() where tuner_proto::v1::EndTrialRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__EndTrialResponse() {
    use tuner_proto::v1::EndTrialResponse as _;
    let _: &Option<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::EndTrialResponse>().trial;
    { fn implements() where tuner_proto::v1::EndTrialResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Execution() {
    use tuner_proto::v1::Execution as _;
    let _: &u32 = &any::<tuner_proto::v1::Execution>().number;
    let _: &i32 = &any::<tuner_proto::v1::Execution>().state;
    let _: &u32 = &any::<tuner_proto::v1::Execution>().seed;
    let _: &u32 = &any::<tuner_proto::v1::Execution>().attempts;
    let _: &Option<f64> = &any::<tuner_proto::v1::Execution>().score;
    let _: &Option<i64> = &any::<tuner_proto::v1::Execution>().best_step;
    let _: &i64 = &any::<tuner_proto::v1::Execution>().steps;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::v1::Execution>().metrics;
    let _: &Option<tuner_proto::v1::Failure> = &any::<tuner_proto::v1::Execution>().failure;
    let _: &Option<i64> = &any::<tuner_proto::v1::Execution>().checkpoint_step;
    let _: tuner_proto::v1::ExecutionState = <tuner_proto::v1::Execution>::state(any::<&tuner_proto::v1::Execution>());
    let _: () = <tuner_proto::v1::Execution>::set_state(any::<&mut tuner_proto::v1::Execution>(), any::<tuner_proto::v1::ExecutionState>());
    let _: f64 = <tuner_proto::v1::Execution>::score(any::<&tuner_proto::v1::Execution>());
    let _: i64 = <tuner_proto::v1::Execution>::best_step(any::<&tuner_proto::v1::Execution>());
    let _: i64 = <tuner_proto::v1::Execution>::checkpoint_step(any::<&tuner_proto::v1::Execution>());
    { fn implements() where tuner_proto::v1::Execution: prost::Message + Clone + PartialEq + From<tuner_core::Execution> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::Execution: TryFrom<tuner_proto::v1::Execution> {} }
}

async fn tuner_proto__v1__ExecutionState() {
    use tuner_proto::v1::ExecutionState as _;
    let _ = tuner_proto::v1::ExecutionState::Unspecified;
    let _ = tuner_proto::v1::ExecutionState::Pending;
    let _ = tuner_proto::v1::ExecutionState::Running;
    let _ = tuner_proto::v1::ExecutionState::Completed;
    let _ = tuner_proto::v1::ExecutionState::Failed;
    let _ = tuner_proto::v1::ExecutionState::Skipped;
    let _ = tuner_proto::v1::ExecutionState::Unscored;
    let _ = tuner_proto::v1::ExecutionState::Paused;
    let _ = tuner_proto::v1::ExecutionState::Pruned;
    let _: bool = <tuner_proto::v1::ExecutionState>::is_valid(any::<i32>());
    let _: Option<tuner_proto::v1::ExecutionState> = <tuner_proto::v1::ExecutionState>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::v1::ExecutionState>::as_str_name(any::<&tuner_proto::v1::ExecutionState>());
    let _: Option<tuner_proto::v1::ExecutionState> = <tuner_proto::v1::ExecutionState>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::v1::ExecutionState: Clone + Eq + Ord + PartialEq + PartialOrd + From<tuner_core::ExecutionState> + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::ExecutionState: TryFrom<tuner_proto::v1::ExecutionState> {} }
    { fn implements() where i32: From<tuner_proto::v1::ExecutionState> {} }
}

async fn tuner_proto__v1__Failure() {
    use tuner_proto::v1::Failure as _;
    let _: &String = &any::<tuner_proto::v1::Failure>().message;
    let _: &i32 = &any::<tuner_proto::v1::Failure>().kind;
    let _: tuner_proto::v1::FailureKind = <tuner_proto::v1::Failure>::kind(any::<&tuner_proto::v1::Failure>());
    let _: () = <tuner_proto::v1::Failure>::set_kind(any::<&mut tuner_proto::v1::Failure>(), any::<tuner_proto::v1::FailureKind>());
    { fn implements() where tuner_proto::v1::Failure: prost::Message + Clone + Eq + PartialEq + From<tuner_core::Failure> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::Failure: From<tuner_proto::v1::Failure> {} }
}

async fn tuner_proto__v1__FailureKind() {
    use tuner_proto::v1::FailureKind as _;
    let _ = tuner_proto::v1::FailureKind::Unspecified;
    let _ = tuner_proto::v1::FailureKind::Crash;
    let _ = tuner_proto::v1::FailureKind::OutOfMemory;
    let _ = tuner_proto::v1::FailureKind::TimeLimit;
    let _ = tuner_proto::v1::FailureKind::Diverged;
    let _ = tuner_proto::v1::FailureKind::Setup;
    let _: bool = <tuner_proto::v1::FailureKind>::is_valid(any::<i32>());
    let _: Option<tuner_proto::v1::FailureKind> = <tuner_proto::v1::FailureKind>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::v1::FailureKind>::as_str_name(any::<&tuner_proto::v1::FailureKind>());
    let _: Option<tuner_proto::v1::FailureKind> = <tuner_proto::v1::FailureKind>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::v1::FailureKind: Clone + Eq + Ord + PartialEq + PartialOrd + From<tuner_core::FailureKind> + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::FailureKind: TryFrom<tuner_proto::v1::FailureKind> {} }
    { fn implements() where i32: From<tuner_proto::v1::FailureKind> {} }
}

async fn tuner_proto__v1__GetBestTrialsRequest() {
    use tuner_proto::v1::GetBestTrialsRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetBestTrialsRequest>().study;
    let _: &i32 = &any::<tuner_proto::v1::GetBestTrialsRequest>().count;
    { fn implements() where tuner_proto::v1::GetBestTrialsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetBestTrialsResponse() {
    use tuner_proto::v1::GetBestTrialsResponse as _;
    let _: &Vec<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::GetBestTrialsResponse>().trials;
    { fn implements() where tuner_proto::v1::GetBestTrialsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__GetLogsRequest() {
    use tuner_proto::v1::GetLogsRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetLogsRequest>().study;
    let _: &i32 = &any::<tuner_proto::v1::GetLogsRequest>().trial;
    let _: &u32 = &any::<tuner_proto::v1::GetLogsRequest>().execution;
    let _: &String = &any::<tuner_proto::v1::GetLogsRequest>().page_token;
    { fn implements() where tuner_proto::v1::GetLogsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetLogsResponse() {
    use tuner_proto::v1::GetLogsResponse as _;
    let _: &Vec<tuner_proto::v1::AttemptLog> = &any::<tuner_proto::v1::GetLogsResponse>().attempts;
    let _: &String = &any::<tuner_proto::v1::GetLogsResponse>().next_page_token;
    { fn implements() where tuner_proto::v1::GetLogsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__GetModelRequest() {
    use tuner_proto::v1::GetModelRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetModelRequest>().study;
    let _: &u32 = &any::<tuner_proto::v1::GetModelRequest>().trial;
    let _: &u32 = &any::<tuner_proto::v1::GetModelRequest>().execution;
    { fn implements() where tuner_proto::v1::GetModelRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetModelResponse() {
    use tuner_proto::v1::GetModelResponse as _;
    let _: &Option<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::GetModelResponse>().trial;
    let _: &u32 = &any::<tuner_proto::v1::GetModelResponse>().execution;
    let _: &Option<tuner_proto::v1::Snapshot> = &any::<tuner_proto::v1::GetModelResponse>().model;
    { fn implements() where tuner_proto::v1::GetModelResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__GetOracleRequest() {
    use tuner_proto::v1::GetOracleRequest as _;
    { fn implements() where tuner_proto::v1::GetOracleRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__GetOracleResponse() {
    use tuner_proto::v1::GetOracleResponse as _;
    let _: &String = &any::<tuner_proto::v1::GetOracleResponse>().oracle_id;
    let _: &String = &any::<tuner_proto::v1::GetOracleResponse>().version;
    { fn implements() where tuner_proto::v1::GetOracleResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetSpaceRequest() {
    use tuner_proto::v1::GetSpaceRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetSpaceRequest>().study;
    { fn implements() where tuner_proto::v1::GetSpaceRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetSpaceResponse() {
    use tuner_proto::v1::GetSpaceResponse as _;
    let _: &Vec<tuner_proto::v1::Parameter> = &any::<tuner_proto::v1::GetSpaceResponse>().parameters;
    { fn implements() where tuner_proto::v1::GetSpaceResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__GetStudyRequest() {
    use tuner_proto::v1::GetStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetStudyRequest>().study;
    { fn implements() where tuner_proto::v1::GetStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetStudyResponse() {
    use tuner_proto::v1::GetStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::GetStudyResponse>().study;
    { fn implements() where tuner_proto::v1::GetStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__GetTrialRequest() {
    use tuner_proto::v1::GetTrialRequest as _;
    let _: &String = &any::<tuner_proto::v1::GetTrialRequest>().study;
    let _: &i32 = &any::<tuner_proto::v1::GetTrialRequest>().number;
    { fn implements() where tuner_proto::v1::GetTrialRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__GetTrialResponse() {
    use tuner_proto::v1::GetTrialResponse as _;
    let _: &Option<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::GetTrialResponse>().trial;
    { fn implements() where tuner_proto::v1::GetTrialResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__HeartbeatRequest() {
    use tuner_proto::v1::HeartbeatRequest as _;
    let _: &String = &any::<tuner_proto::v1::HeartbeatRequest>().lease;
    { fn implements() where tuner_proto::v1::HeartbeatRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__HeartbeatResponse() {
    use tuner_proto::v1::HeartbeatResponse as _;
    let _: &i32 = &any::<tuner_proto::v1::HeartbeatResponse>().decision;
    let _: tuner_proto::v1::Decision = <tuner_proto::v1::HeartbeatResponse>::decision(any::<&tuner_proto::v1::HeartbeatResponse>());
    let _: () = <tuner_proto::v1::HeartbeatResponse>::set_decision(any::<&mut tuner_proto::v1::HeartbeatResponse>(), any::<tuner_proto::v1::Decision>());
    { fn implements() where tuner_proto::v1::HeartbeatResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__Idle() {
    use tuner_proto::v1::Idle as _;
    let _: &String = &any::<tuner_proto::v1::Idle>().reason;
    { fn implements() where tuner_proto::v1::Idle: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListAttemptsRequest() {
    use tuner_proto::v1::ListAttemptsRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListAttemptsRequest>().study;
    let _: &u32 = &any::<tuner_proto::v1::ListAttemptsRequest>().trial;
    let _: &i32 = &any::<tuner_proto::v1::ListAttemptsRequest>().count;
    { fn implements() where tuner_proto::v1::ListAttemptsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListAttemptsResponse() {
    use tuner_proto::v1::ListAttemptsResponse as _;
    let _: &Vec<tuner_proto::v1::AttemptView> = &any::<tuner_proto::v1::ListAttemptsResponse>().attempts;
    { fn implements() where tuner_proto::v1::ListAttemptsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ListMetricNamesRequest() {
    use tuner_proto::v1::ListMetricNamesRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListMetricNamesRequest>().study;
    { fn implements() where tuner_proto::v1::ListMetricNamesRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListMetricNamesResponse() {
    use tuner_proto::v1::ListMetricNamesResponse as _;
    let _: &Vec<String> = &any::<tuner_proto::v1::ListMetricNamesResponse>().names;
    { fn implements() where tuner_proto::v1::ListMetricNamesResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListStepsRequest() {
    use tuner_proto::v1::ListStepsRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListStepsRequest>().study;
    let _: &u32 = &any::<tuner_proto::v1::ListStepsRequest>().trial;
    let _: &u32 = &any::<tuner_proto::v1::ListStepsRequest>().execution;
    let _: &Option<tuner_proto::v1::StepId> = &any::<tuner_proto::v1::ListStepsRequest>().start;
    { fn implements() where tuner_proto::v1::ListStepsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListStepsResponse() {
    use tuner_proto::v1::ListStepsResponse as _;
    let _: &Vec<tuner_proto::v1::TracedStep> = &any::<tuner_proto::v1::ListStepsResponse>().steps;
    let _: &Option<tuner_proto::v1::StepId> = &any::<tuner_proto::v1::ListStepsResponse>().next;
    { fn implements() where tuner_proto::v1::ListStepsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ListStudiesRequest() {
    use tuner_proto::v1::ListStudiesRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListStudiesRequest>().page_token;
    { fn implements() where tuner_proto::v1::ListStudiesRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListStudiesResponse() {
    use tuner_proto::v1::ListStudiesResponse as _;
    let _: &Vec<tuner_proto::v1::Study> = &any::<tuner_proto::v1::ListStudiesResponse>().studies;
    let _: &String = &any::<tuner_proto::v1::ListStudiesResponse>().next_page_token;
    { fn implements() where tuner_proto::v1::ListStudiesResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ListTrialsRequest() {
    use tuner_proto::v1::ListTrialsRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListTrialsRequest>().study;
    let _: &i32 = &any::<tuner_proto::v1::ListTrialsRequest>().page_size;
    let _: &String = &any::<tuner_proto::v1::ListTrialsRequest>().page_token;
    let _: &Vec<i32> = &any::<tuner_proto::v1::ListTrialsRequest>().states;
    let _: &String = &any::<tuner_proto::v1::ListTrialsRequest>().filter;
    let _: &String = &any::<tuner_proto::v1::ListTrialsRequest>().order_by;
    let _: &u32 = &any::<tuner_proto::v1::ListTrialsRequest>().skip;
    let _: std::iter::FilterMap<std::iter::Cloned<std::slice::Iter<'_, i32>>, _> = <tuner_proto::v1::ListTrialsRequest>::states(any::<&tuner_proto::v1::ListTrialsRequest>());
    let _: () = <tuner_proto::v1::ListTrialsRequest>::push_states(any::<&mut tuner_proto::v1::ListTrialsRequest>(), any::<tuner_proto::v1::TrialState>());
    { fn implements() where tuner_proto::v1::ListTrialsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListTrialsResponse() {
    use tuner_proto::v1::ListTrialsResponse as _;
    let _: &Vec<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::ListTrialsResponse>().trials;
    let _: &String = &any::<tuner_proto::v1::ListTrialsResponse>().next_page_token;
    { fn implements() where tuner_proto::v1::ListTrialsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ListWorkersRequest() {
    use tuner_proto::v1::ListWorkersRequest as _;
    let _: &String = &any::<tuner_proto::v1::ListWorkersRequest>().study;
    { fn implements() where tuner_proto::v1::ListWorkersRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ListWorkersResponse() {
    use tuner_proto::v1::ListWorkersResponse as _;
    let _: &Vec<tuner_proto::v1::WorkerView> = &any::<tuner_proto::v1::ListWorkersResponse>().workers;
    { fn implements() where tuner_proto::v1::ListWorkersResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__LogChunk() {
    use tuner_proto::v1::LogChunk as _;
    let _: &i64 = &any::<tuner_proto::v1::LogChunk>().offset;
    let _: &prost::bytes::Bytes = &any::<tuner_proto::v1::LogChunk>().bytes;
    { fn implements() where tuner_proto::v1::LogChunk: prost::Message + Clone + Eq + PartialEq + From<tuner_core::work::LogChunk> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::work::LogChunk: TryFrom<tuner_proto::v1::LogChunk> {} }
}

async fn tuner_proto__v1__Parameter() {
    use tuner_proto::v1::Parameter as _;
    let _: &String = &any::<tuner_proto::v1::Parameter>().name;
    let _: &Vec<tuner_proto::v1::parameter::Condition> = &any::<tuner_proto::v1::Parameter>().when;
    let _: &Option<tuner_proto::v1::Value> = &any::<tuner_proto::v1::Parameter>().default;
    let _: &Option<tuner_proto::v1::parameter::Domain> = &any::<tuner_proto::v1::Parameter>().domain;
    { fn implements() where tuner_proto::v1::Parameter: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::space::Parameter: TryFrom<tuner_proto::v1::Parameter> {} }
}

async fn tuner_proto__v1__PauseStudyRequest() {
    use tuner_proto::v1::PauseStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::PauseStudyRequest>().study;
    { fn implements() where tuner_proto::v1::PauseStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__PauseStudyResponse() {
    use tuner_proto::v1::PauseStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::PauseStudyResponse>().study;
    { fn implements() where tuner_proto::v1::PauseStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Point() {
    use tuner_proto::v1::Point as _;
    let _: &std::collections::BTreeMap<String, tuner_proto::v1::Value> = &any::<tuner_proto::v1::Point>().params;
    { fn implements() where tuner_proto::v1::Point: prost::Message + Clone + PartialEq + From<indexmap::IndexMap<String, tuner_core::Value>> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::Params: TryFrom<tuner_proto::v1::Point> {} }
}

async fn tuner_proto__v1__ReleaseWorkerRequest() {
    use tuner_proto::v1::ReleaseWorkerRequest as _;
    let _: &String = &any::<tuner_proto::v1::ReleaseWorkerRequest>().worker_id;
    { fn implements() where tuner_proto::v1::ReleaseWorkerRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ReleaseWorkerResponse() {
    use tuner_proto::v1::ReleaseWorkerResponse as _;
    { fn implements() where tuner_proto::v1::ReleaseWorkerResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__ReportExecutionRequest() {
    use tuner_proto::v1::ReportExecutionRequest as _;
    let _: &String = &any::<tuner_proto::v1::ReportExecutionRequest>().lease;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::v1::ReportExecutionRequest>().metrics;
    let _: &Option<tuner_proto::v1::Failure> = &any::<tuner_proto::v1::ReportExecutionRequest>().failure;
    let _: &bool = &any::<tuner_proto::v1::ReportExecutionRequest>().leaving;
    { fn implements() where tuner_proto::v1::ReportExecutionRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Report: TryFrom<tuner_proto::v1::ReportExecutionRequest> {} }
}

async fn tuner_proto__v1__ReportExecutionResponse() {
    use tuner_proto::v1::ReportExecutionResponse as _;
    let _: &Option<tuner_proto::v1::Assignment> = &any::<tuner_proto::v1::ReportExecutionResponse>().next;
    { fn implements() where tuner_proto::v1::ReportExecutionResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ReportStepRequest() {
    use tuner_proto::v1::ReportStepRequest as _;
    let _: &String = &any::<tuner_proto::v1::ReportStepRequest>().lease;
    let _: &Option<i64> = &any::<tuner_proto::v1::ReportStepRequest>().step;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::v1::ReportStepRequest>().metrics;
    let _: i64 = <tuner_proto::v1::ReportStepRequest>::step(any::<&tuner_proto::v1::ReportStepRequest>());
    { fn implements() where tuner_proto::v1::ReportStepRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__ReportStepResponse() {
    use tuner_proto::v1::ReportStepResponse as _;
    let _: &i32 = &any::<tuner_proto::v1::ReportStepResponse>().decision;
    let _: tuner_proto::v1::Decision = <tuner_proto::v1::ReportStepResponse>::decision(any::<&tuner_proto::v1::ReportStepResponse>());
    let _: () = <tuner_proto::v1::ReportStepResponse>::set_decision(any::<&mut tuner_proto::v1::ReportStepResponse>(), any::<tuner_proto::v1::Decision>());
    { fn implements() where tuner_proto::v1::ReportStepResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__ReportStepsRequest() {
    use tuner_proto::v1::ReportStepsRequest as _;
    let _: &String = &any::<tuner_proto::v1::ReportStepsRequest>().lease;
    let _: &Vec<tuner_proto::v1::Step> = &any::<tuner_proto::v1::ReportStepsRequest>().steps;
    let _: &Option<tuner_proto::v1::LogChunk> = &any::<tuner_proto::v1::ReportStepsRequest>().log;
    { fn implements() where tuner_proto::v1::ReportStepsRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Resume() {
    use tuner_proto::v1::Resume as _;
    let _: &Option<tuner_proto::v1::Snapshot> = &any::<tuner_proto::v1::Resume>().checkpoint;
    let _: &Option<tuner_proto::v1::resume::Progress> = &any::<tuner_proto::v1::Resume>().progress;
    { fn implements() where tuner_proto::v1::Resume: prost::Message + Clone + PartialEq + From<tuner_core::work::Resume> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Resume: TryFrom<tuner_proto::v1::Resume> {} }
}

async fn tuner_proto__v1__ResumeStudyRequest() {
    use tuner_proto::v1::ResumeStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::ResumeStudyRequest>().study;
    { fn implements() where tuner_proto::v1::ResumeStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__ResumeStudyResponse() {
    use tuner_proto::v1::ResumeStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::ResumeStudyResponse>().study;
    { fn implements() where tuner_proto::v1::ResumeStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__RetryTrialsRequest() {
    use tuner_proto::v1::RetryTrialsRequest as _;
    let _: &String = &any::<tuner_proto::v1::RetryTrialsRequest>().study;
    let _: &Vec<u32> = &any::<tuner_proto::v1::RetryTrialsRequest>().trials;
    { fn implements() where tuner_proto::v1::RetryTrialsRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__RetryTrialsResponse() {
    use tuner_proto::v1::RetryTrialsResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::RetryTrialsResponse>().study;
    { fn implements() where tuner_proto::v1::RetryTrialsResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Snapshot() {
    use tuner_proto::v1::Snapshot as _;
    let _: &i64 = &any::<tuner_proto::v1::Snapshot>().step;
    let _: &Option<tuner_proto::v1::Artifact> = &any::<tuner_proto::v1::Snapshot>().artifact;
    { fn implements() where tuner_proto::v1::Snapshot: prost::Message + Clone + Eq + PartialEq + From<tuner_core::Snapshot> + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
    { fn implements() where tuner_core::Snapshot: TryFrom<tuner_proto::v1::Snapshot> {} }
}

async fn tuner_proto__v1__Step() {
    use tuner_proto::v1::Step as _;
    let _: &Option<i64> = &any::<tuner_proto::v1::Step>().step;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::v1::Step>().metrics;
    let _: &Vec<String> = &any::<tuner_proto::v1::Step>().erase;
    let _: i64 = <tuner_proto::v1::Step>::step(any::<&tuner_proto::v1::Step>());
    { fn implements() where tuner_proto::v1::Step: prost::Message + Clone + PartialEq + From<tuner_core::work::Step> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Step: TryFrom<tuner_proto::v1::Step> {} }
}

async fn tuner_proto__v1__StepId() {
    use tuner_proto::v1::StepId as _;
    let _: &u32 = &any::<tuner_proto::v1::StepId>().trial;
    let _: &u32 = &any::<tuner_proto::v1::StepId>().execution;
    let _: &u64 = &any::<tuner_proto::v1::StepId>().step;
    { fn implements() where tuner_proto::v1::StepId: prost::Message + Clone + Eq + PartialEq + From<tuner_core::trace::StepId> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::trace::StepId: From<tuner_proto::v1::StepId> {} }
}

async fn tuner_proto__v1__Stopped() {
    use tuner_proto::v1::Stopped as _;
    let _: &String = &any::<tuner_proto::v1::Stopped>().reason;
    let _: &i32 = &any::<tuner_proto::v1::Stopped>().state;
    let _: tuner_proto::v1::StudyState = <tuner_proto::v1::Stopped>::state(any::<&tuner_proto::v1::Stopped>());
    let _: () = <tuner_proto::v1::Stopped>::set_state(any::<&mut tuner_proto::v1::Stopped>(), any::<tuner_proto::v1::StudyState>());
    { fn implements() where tuner_proto::v1::Stopped: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__Study() {
    use tuner_proto::v1::Study as _;
    let _: &String = &any::<tuner_proto::v1::Study>().name;
    let _: &i32 = &any::<tuner_proto::v1::Study>().state;
    let _: &String = &any::<tuner_proto::v1::Study>().reason;
    let _: &String = &any::<tuner_proto::v1::Study>().spec;
    let _: &Option<tuner_proto::v1::Tally> = &any::<tuner_proto::v1::Study>().tally;
    let _: &Option<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::Study>().best;
    let _: &f64 = &any::<tuner_proto::v1::Study>().kept_seconds;
    let _: &f64 = &any::<tuner_proto::v1::Study>().lost_seconds;
    let _: &f64 = &any::<tuner_proto::v1::Study>().elapsed_seconds;
    let _: tuner_proto::v1::StudyState = <tuner_proto::v1::Study>::state(any::<&tuner_proto::v1::Study>());
    let _: () = <tuner_proto::v1::Study>::set_state(any::<&mut tuner_proto::v1::Study>(), any::<tuner_proto::v1::StudyState>());
    { fn implements() where tuner_proto::v1::Study: prost::Message + Clone + PartialEq + From<tuner_core::Overview> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::Overview: TryFrom<tuner_proto::v1::Study> {} }
}

async fn tuner_proto__v1__StudyState() {
    use tuner_proto::v1::StudyState as _;
    let _ = tuner_proto::v1::StudyState::Unspecified;
    let _ = tuner_proto::v1::StudyState::Running;
    let _ = tuner_proto::v1::StudyState::Finished;
    let _ = tuner_proto::v1::StudyState::Halted;
    let _ = tuner_proto::v1::StudyState::Paused;
    let _: bool = <tuner_proto::v1::StudyState>::is_valid(any::<i32>());
    let _: Option<tuner_proto::v1::StudyState> = <tuner_proto::v1::StudyState>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::v1::StudyState>::as_str_name(any::<&tuner_proto::v1::StudyState>());
    let _: Option<tuner_proto::v1::StudyState> = <tuner_proto::v1::StudyState>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::v1::StudyState: Clone + Eq + Ord + PartialEq + PartialOrd + From<tuner_core::StudyState> + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::StudyState: TryFrom<tuner_proto::v1::StudyState> {} }
    { fn implements() where i32: From<tuner_proto::v1::StudyState> {} }
}

async fn tuner_proto__v1__Tally() {
    use tuner_proto::v1::Tally as _;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().trials;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().running;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().completed;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().failed;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().completed_executions;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().paused;
    let _: &u32 = &any::<tuner_proto::v1::Tally>().pruned;
    { fn implements() where tuner_proto::v1::Tally: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__TracedStep() {
    use tuner_proto::v1::TracedStep as _;
    let _: &Option<tuner_proto::v1::StepId> = &any::<tuner_proto::v1::TracedStep>().id;
    let _: &bool = &any::<tuner_proto::v1::TracedStep>().is_scored;
    let _: &std::collections::BTreeMap<String, f64> = &any::<tuner_proto::v1::TracedStep>().metrics;
    { fn implements() where tuner_proto::v1::TracedStep: prost::Message + Clone + PartialEq + From<tuner_core::trace::TracedStep> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::trace::TracedStep: From<tuner_proto::v1::TracedStep> {} }
}

async fn tuner_proto__v1__Trial() {
    use tuner_proto::v1::Trial as _;
    let _: &u32 = &any::<tuner_proto::v1::Trial>().number;
    let _: &i32 = &any::<tuner_proto::v1::Trial>().state;
    let _: &std::collections::BTreeMap<String, tuner_proto::v1::Value> = &any::<tuner_proto::v1::Trial>().params;
    let _: &Option<f64> = &any::<tuner_proto::v1::Trial>().score;
    let _: &Option<f64> = &any::<tuner_proto::v1::Trial>().stddev;
    let _: &String = &any::<tuner_proto::v1::Trial>().message;
    let _: &Vec<tuner_proto::v1::Execution> = &any::<tuner_proto::v1::Trial>().executions;
    let _: tuner_proto::v1::TrialState = <tuner_proto::v1::Trial>::state(any::<&tuner_proto::v1::Trial>());
    let _: () = <tuner_proto::v1::Trial>::set_state(any::<&mut tuner_proto::v1::Trial>(), any::<tuner_proto::v1::TrialState>());
    let _: f64 = <tuner_proto::v1::Trial>::score(any::<&tuner_proto::v1::Trial>());
    let _: f64 = <tuner_proto::v1::Trial>::stddev(any::<&tuner_proto::v1::Trial>());
    { fn implements() where tuner_proto::v1::Trial: prost::Message + Clone + PartialEq + From<tuner_core::Trial> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::Trial: TryFrom<tuner_proto::v1::Trial> {} }
}

async fn tuner_proto__v1__TrialState() {
    use tuner_proto::v1::TrialState as _;
    let _ = tuner_proto::v1::TrialState::Unspecified;
    let _ = tuner_proto::v1::TrialState::Pending;
    let _ = tuner_proto::v1::TrialState::Running;
    let _ = tuner_proto::v1::TrialState::Completed;
    let _ = tuner_proto::v1::TrialState::Failed;
    let _ = tuner_proto::v1::TrialState::Paused;
    let _ = tuner_proto::v1::TrialState::Pruned;
    let _: bool = <tuner_proto::v1::TrialState>::is_valid(any::<i32>());
    let _: Option<tuner_proto::v1::TrialState> = <tuner_proto::v1::TrialState>::from_i32(any::<i32>());
    let _: &'static str = <tuner_proto::v1::TrialState>::as_str_name(any::<&tuner_proto::v1::TrialState>());
    let _: Option<tuner_proto::v1::TrialState> = <tuner_proto::v1::TrialState>::from_str_name(any::<&str>());
    { fn implements() where tuner_proto::v1::TrialState: Clone + Eq + Ord + PartialEq + PartialOrd + From<tuner_core::TrialState> + TryFrom<i32> + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
    { fn implements() where tuner_core::TrialState: TryFrom<tuner_proto::v1::TrialState> {} }
    { fn implements() where i32: From<tuner_proto::v1::TrialState> {} }
}

async fn tuner_proto__v1__UpdateSpaceRequest() {
    use tuner_proto::v1::UpdateSpaceRequest as _;
    let _: &String = &any::<tuner_proto::v1::UpdateSpaceRequest>().study;
    let _: &Vec<tuner_proto::v1::Parameter> = &any::<tuner_proto::v1::UpdateSpaceRequest>().parameters;
    { fn implements() where tuner_proto::v1::UpdateSpaceRequest: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__UpdateSpaceResponse() {
    use tuner_proto::v1::UpdateSpaceResponse as _;
    let _: &Vec<tuner_proto::v1::Parameter> = &any::<tuner_proto::v1::UpdateSpaceResponse>().parameters;
    { fn implements() where tuner_proto::v1::UpdateSpaceResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__UpdateStudyRequest() {
    use tuner_proto::v1::UpdateStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::UpdateStudyRequest>().spec;
    let _: &bool = &any::<tuner_proto::v1::UpdateStudyRequest>().allow_missing;
    { fn implements() where tuner_proto::v1::UpdateStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__UpdateStudyResponse() {
    use tuner_proto::v1::UpdateStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::UpdateStudyResponse>().study;
    { fn implements() where tuner_proto::v1::UpdateStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__UploadArtifactRequest() {
    use tuner_proto::v1::UploadArtifactRequest as _;
    let _: &Option<tuner_proto::v1::upload_artifact_request::Part> = &any::<tuner_proto::v1::UploadArtifactRequest>().part;
    { fn implements() where tuner_proto::v1::UploadArtifactRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__UploadArtifactResponse() {
    use tuner_proto::v1::UploadArtifactResponse as _;
    let _: &Option<tuner_proto::v1::Artifact> = &any::<tuner_proto::v1::UploadArtifactResponse>().artifact;
    { fn implements() where tuner_proto::v1::UploadArtifactResponse: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__Value() {
    use tuner_proto::v1::Value as _;
    let _: &Option<tuner_proto::v1::value::Kind> = &any::<tuner_proto::v1::Value>().kind;
    { fn implements() where tuner_proto::v1::Value: prost::Message + Clone + PartialEq + From<tuner_core::Value> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::Value: TryFrom<tuner_proto::v1::Value> {} }
}

async fn tuner_proto__v1__WatchStudyRequest() {
    use tuner_proto::v1::WatchStudyRequest as _;
    let _: &String = &any::<tuner_proto::v1::WatchStudyRequest>().study;
    let _: &bool = &any::<tuner_proto::v1::WatchStudyRequest>().changes_only;
    { fn implements() where tuner_proto::v1::WatchStudyRequest: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__WatchStudyResponse() {
    use tuner_proto::v1::WatchStudyResponse as _;
    let _: &Option<tuner_proto::v1::Study> = &any::<tuner_proto::v1::WatchStudyResponse>().study;
    let _: &Vec<tuner_proto::v1::Trial> = &any::<tuner_proto::v1::WatchStudyResponse>().trials;
    let _: &bool = &any::<tuner_proto::v1::WatchStudyResponse>().more;
    { fn implements() where tuner_proto::v1::WatchStudyResponse: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__Work() {
    use tuner_proto::v1::Work as _;
    let _: &String = &any::<tuner_proto::v1::Work>().study;
    let _: &u32 = &any::<tuner_proto::v1::Work>().trial;
    let _: &u32 = &any::<tuner_proto::v1::Work>().execution;
    let _: &u32 = &any::<tuner_proto::v1::Work>().attempt;
    let _: &f64 = &any::<tuner_proto::v1::Work>().started_at;
    let _: &Option<u64> = &any::<tuner_proto::v1::Work>().step;
    let _: u64 = <tuner_proto::v1::Work>::step(any::<&tuner_proto::v1::Work>());
    { fn implements() where tuner_proto::v1::Work: prost::Message + Clone + PartialEq + From<tuner_core::activity::Work> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::activity::Work: From<tuner_proto::v1::Work> {} }
}

async fn tuner_proto__v1__WorkerView() {
    use tuner_proto::v1::WorkerView as _;
    let _: &String = &any::<tuner_proto::v1::WorkerView>().id;
    let _: &String = &any::<tuner_proto::v1::WorkerView>().host;
    let _: &String = &any::<tuner_proto::v1::WorkerView>().device;
    let _: &f64 = &any::<tuner_proto::v1::WorkerView>().seen_at;
    let _: &bool = &any::<tuner_proto::v1::WorkerView>().has_left;
    let _: &bool = &any::<tuner_proto::v1::WorkerView>().is_silent;
    let _: &Option<tuner_proto::v1::Work> = &any::<tuner_proto::v1::WorkerView>().work;
    { fn implements() where tuner_proto::v1::WorkerView: prost::Message + Clone + PartialEq + From<tuner_core::activity::WorkerView> + Default + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::activity::WorkerView: From<tuner_proto::v1::WorkerView> {} }
}

async fn tuner_proto__v1__backup_response() {
    use tuner_proto::v1::backup_response as _;
}

async fn tuner_proto__v1__backup_response__Piece() {
    use tuner_proto::v1::backup_response::Piece as _;
    let _ = tuner_proto::v1::backup_response::Piece::Chunk(any::<prost::bytes::Bytes>());
    let _ = tuner_proto::v1::backup_response::Piece::Sha256(any::<String>());
    let _ = tuner_proto::v1::backup_response::Piece::End(any::<bool>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::v1::backup_response::Piece>::encode(any::<&tuner_proto::v1::backup_response::Piece>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::v1::backup_response::Piece>::merge(any::<&mut Option<tuner_proto::v1::backup_response::Piece>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::v1::backup_response::Piece>::encoded_len(any::<&tuner_proto::v1::backup_response::Piece>());
    { fn implements() where tuner_proto::v1::backup_response::Piece: Clone + Eq + PartialEq + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__create_trial_response() {
    use tuner_proto::v1::create_trial_response as _;
}

async fn tuner_proto__v1__create_trial_response__Answer() {
    use tuner_proto::v1::create_trial_response::Answer as _;
    let _ = tuner_proto::v1::create_trial_response::Answer::Assignment(any::<tuner_proto::v1::Assignment>());
    let _ = tuner_proto::v1::create_trial_response::Answer::Idle(any::<tuner_proto::v1::Idle>());
    let _ = tuner_proto::v1::create_trial_response::Answer::Stopped(any::<tuner_proto::v1::Stopped>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::v1::create_trial_response::Answer>::encode(any::<&tuner_proto::v1::create_trial_response::Answer>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::v1::create_trial_response::Answer>::merge(any::<&mut Option<tuner_proto::v1::create_trial_response::Answer>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::v1::create_trial_response::Answer>::encoded_len(any::<&tuner_proto::v1::create_trial_response::Answer>());
    { fn implements() where tuner_proto::v1::create_trial_response::Answer: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::work::Answer: TryFrom<tuner_proto::v1::create_trial_response::Answer> {} }
}

async fn tuner_proto__v1__oracle_client() {
    use tuner_proto::v1::oracle_client as _;
}

async fn tuner_proto__v1__oracle_client__OracleClient() {
    use tuner_proto::v1::oracle_client::OracleClient as _;
    { async fn generic<D>() where D: 'static, D: TryInto<tonic::transport::Endpoint> + 'static, D::Error: Into<tonic::codegen::StdError> + 'static { let _: Result<tuner_proto::v1::oracle_client::OracleClient<tonic::transport::Channel>, tonic::transport::Error> = <tuner_proto::v1::oracle_client::OracleClient<tonic::transport::Channel>>::connect::<D>(any::<D>()).await; } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::new(any::<T>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::with_origin(any::<T>(), any::<tonic::codegen::http::Uri>()); } }
    { async fn generic<T, F>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, F: 'static, F: tonic::service::Interceptor + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: Default + 'static, T: tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>, Response = tonic::codegen::http::Response<<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody>> + 'static, <T as tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>>>::Error: Into<tonic::codegen::StdError> + Send + Sync + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<tonic::codegen::InterceptedService<T, F>> = <tuner_proto::v1::oracle_client::OracleClient<T>>::with_interceptor::<F>(any::<T>(), any::<F>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::send_compressed(any::<tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::accept_compressed(any::<tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::max_decoding_message_size(any::<tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<usize>()); } }
    { async fn generic<T>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static { let _: tuner_proto::v1::oracle_client::OracleClient<T> = <tuner_proto::v1::oracle_client::OracleClient<T>>::max_encoding_message_size(any::<tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<usize>()); } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::CreateTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::CreateTrialResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::create_trial(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::HeartbeatRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::HeartbeatResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::heartbeat(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ReportStepRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ReportStepResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::report_step(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ReportStepsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ReportStepResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::report_steps(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ReportExecutionRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ReportExecutionResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::report_execution(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::EndTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::EndTrialResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::end_trial(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ReleaseWorkerRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ReleaseWorkerResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::release_worker(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoStreamingRequest<Message = tuner_proto::v1::UploadArtifactRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::UploadArtifactResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::upload_artifact(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::DownloadArtifactRequest> + 'static { let _: Result<tonic::Response<tonic::Streaming<tuner_proto::v1::DownloadArtifactResponse>>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::download_artifact(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::DiscardCheckpointRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::DiscardCheckpointResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::discard_checkpoint(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetModelRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetModelResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_model(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetOracleRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetOracleResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_oracle(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetTrialRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetTrialResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_trial(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetLogsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetLogsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_logs(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListTrialsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListTrialsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_trials(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetBestTrialsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetBestTrialsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_best_trials(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListStepsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListStepsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_steps(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListMetricNamesRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListMetricNamesResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_metric_names(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListAttemptsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListAttemptsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_attempts(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListWorkersRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListWorkersResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_workers(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::CreateStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::CreateStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::create_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ListStudiesRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ListStudiesResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::list_studies(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::UpdateStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::UpdateStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::update_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::DeleteStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::DeleteStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::delete_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::PauseStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::PauseStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::pause_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::ResumeStudyRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::ResumeStudyResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::resume_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::RetryTrialsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::RetryTrialsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::retry_trials(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::AddPointsRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::AddPointsResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::add_points(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::GetSpaceRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::GetSpaceResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::get_space(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::UpdateSpaceRequest> + 'static { let _: Result<tonic::Response<tuner_proto::v1::UpdateSpaceResponse>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::update_space(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::WatchStudyRequest> + 'static { let _: Result<tonic::Response<tonic::Streaming<tuner_proto::v1::WatchStudyResponse>>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::watch_study(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
    { async fn generic<T, Impl1>() where T: 'static, T: tonic::client::GrpcService<tonic::body::Body> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: Into<tonic::codegen::StdError> + 'static, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = prost::bytes::Bytes> + Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: Into<tonic::codegen::StdError> + Send + 'static, Impl1: tonic::IntoRequest<tuner_proto::v1::BackupRequest> + 'static { let _: Result<tonic::Response<tonic::Streaming<tuner_proto::v1::BackupResponse>>, tonic::Status> = <tuner_proto::v1::oracle_client::OracleClient<T>>::backup(any::<&mut tuner_proto::v1::oracle_client::OracleClient<T>>(), any::<Impl1>()).await; } }
}

async fn tuner_proto__v1__oracle_server() {
    use tuner_proto::v1::oracle_server as _;
}

async fn tuner_proto__v1__oracle_server__Oracle() {
    use tuner_proto::v1::oracle_server::Oracle as _;
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::CreateTrialResponse>, tonic::Status>> + Send)>> = <This>::create_trial(any::<&This>(), any::<tonic::Request<tuner_proto::v1::CreateTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::HeartbeatResponse>, tonic::Status>> + Send)>> = <This>::heartbeat(any::<&This>(), any::<tonic::Request<tuner_proto::v1::HeartbeatRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ReportStepResponse>, tonic::Status>> + Send)>> = <This>::report_step(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ReportStepRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ReportStepResponse>, tonic::Status>> + Send)>> = <This>::report_steps(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ReportStepsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ReportExecutionResponse>, tonic::Status>> + Send)>> = <This>::report_execution(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ReportExecutionRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::EndTrialResponse>, tonic::Status>> + Send)>> = <This>::end_trial(any::<&This>(), any::<tonic::Request<tuner_proto::v1::EndTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ReleaseWorkerResponse>, tonic::Status>> + Send)>> = <This>::release_worker(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ReleaseWorkerRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::UploadArtifactResponse>, tonic::Status>> + Send)>> = <This>::upload_artifact(any::<&This>(), any::<tonic::Request<tonic::Streaming<tuner_proto::v1::UploadArtifactRequest>>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<This::DownloadArtifactStream>, tonic::Status>> + Send)>> = <This>::download_artifact(any::<&This>(), any::<tonic::Request<tuner_proto::v1::DownloadArtifactRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::DiscardCheckpointResponse>, tonic::Status>> + Send)>> = <This>::discard_checkpoint(any::<&This>(), any::<tonic::Request<tuner_proto::v1::DiscardCheckpointRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetModelResponse>, tonic::Status>> + Send)>> = <This>::get_model(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetModelRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetOracleResponse>, tonic::Status>> + Send)>> = <This>::get_oracle(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetOracleRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetTrialResponse>, tonic::Status>> + Send)>> = <This>::get_trial(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetTrialRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetLogsResponse>, tonic::Status>> + Send)>> = <This>::get_logs(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetLogsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListTrialsResponse>, tonic::Status>> + Send)>> = <This>::list_trials(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListTrialsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetBestTrialsResponse>, tonic::Status>> + Send)>> = <This>::get_best_trials(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetBestTrialsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListStepsResponse>, tonic::Status>> + Send)>> = <This>::list_steps(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListStepsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListMetricNamesResponse>, tonic::Status>> + Send)>> = <This>::list_metric_names(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListMetricNamesRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListAttemptsResponse>, tonic::Status>> + Send)>> = <This>::list_attempts(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListAttemptsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListWorkersResponse>, tonic::Status>> + Send)>> = <This>::list_workers(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListWorkersRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::CreateStudyResponse>, tonic::Status>> + Send)>> = <This>::create_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::CreateStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetStudyResponse>, tonic::Status>> + Send)>> = <This>::get_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ListStudiesResponse>, tonic::Status>> + Send)>> = <This>::list_studies(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ListStudiesRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::UpdateStudyResponse>, tonic::Status>> + Send)>> = <This>::update_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::UpdateStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::DeleteStudyResponse>, tonic::Status>> + Send)>> = <This>::delete_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::DeleteStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::PauseStudyResponse>, tonic::Status>> + Send)>> = <This>::pause_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::PauseStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::ResumeStudyResponse>, tonic::Status>> + Send)>> = <This>::resume_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::ResumeStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::RetryTrialsResponse>, tonic::Status>> + Send)>> = <This>::retry_trials(any::<&This>(), any::<tonic::Request<tuner_proto::v1::RetryTrialsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::AddPointsResponse>, tonic::Status>> + Send)>> = <This>::add_points(any::<&This>(), any::<tonic::Request<tuner_proto::v1::AddPointsRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::GetSpaceResponse>, tonic::Status>> + Send)>> = <This>::get_space(any::<&This>(), any::<tonic::Request<tuner_proto::v1::GetSpaceRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<tuner_proto::v1::UpdateSpaceResponse>, tonic::Status>> + Send)>> = <This>::update_space(any::<&This>(), any::<tonic::Request<tuner_proto::v1::UpdateSpaceRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<This::WatchStudyStream>, tonic::Status>> + Send)>> = <This>::watch_study(any::<&This>(), any::<tonic::Request<tuner_proto::v1::WatchStudyRequest>>()); } }
    { async fn generic<This>() where This: tuner_proto::v1::oracle_server::Oracle + 'static, This: 'static { let _: std::pin::Pin<Box<(dyn std::future::Future<Output = Result<tonic::Response<This::BackupStream>, tonic::Status>> + Send)>> = <This>::backup(any::<&This>(), any::<tonic::Request<tuner_proto::v1::BackupRequest>>()); } }
}

async fn tuner_proto__v1__oracle_server__OracleServer() {
    use tuner_proto::v1::oracle_server::OracleServer as _;
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::new(any::<T>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::from_arc(any::<std::sync::Arc<T>>()); } }
    { async fn generic<T, F>() where T: 'static, F: 'static, F: tonic::service::Interceptor + 'static { let _: tonic::codegen::InterceptedService<tuner_proto::v1::oracle_server::OracleServer<T>, F> = <tuner_proto::v1::oracle_server::OracleServer<T>>::with_interceptor::<F>(any::<T>(), any::<F>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::accept_compressed(any::<tuner_proto::v1::oracle_server::OracleServer<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::send_compressed(any::<tuner_proto::v1::oracle_server::OracleServer<T>>(), any::<tonic::codec::CompressionEncoding>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::max_decoding_message_size(any::<tuner_proto::v1::oracle_server::OracleServer<T>>(), any::<usize>()); } }
    { async fn generic<T>() where T: 'static { let _: tuner_proto::v1::oracle_server::OracleServer<T> = <tuner_proto::v1::oracle_server::OracleServer<T>>::max_encoding_message_size(any::<tuner_proto::v1::oracle_server::OracleServer<T>>(), any::<usize>()); } }
}

async fn tuner_proto__v1__oracle_server__SERVICE_NAME() {
    use tuner_proto::v1::oracle_server::SERVICE_NAME as _;
    let _: &&str = &tuner_proto::v1::oracle_server::SERVICE_NAME;
}

async fn tuner_proto__v1__parameter() {
    use tuner_proto::v1::parameter as _;
}

async fn tuner_proto__v1__parameter__Bool() {
    use tuner_proto::v1::parameter::Bool as _;
    { fn implements() where tuner_proto::v1::parameter::Bool: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__parameter__Choice() {
    use tuner_proto::v1::parameter::Choice as _;
    let _: &Vec<tuner_proto::v1::Value> = &any::<tuner_proto::v1::parameter::Choice>().values;
    { fn implements() where tuner_proto::v1::parameter::Choice: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__parameter__Condition() {
    use tuner_proto::v1::parameter::Condition as _;
    let _: &String = &any::<tuner_proto::v1::parameter::Condition>().parent;
    let _: &Vec<tuner_proto::v1::Value> = &any::<tuner_proto::v1::parameter::Condition>().values;
    { fn implements() where tuner_proto::v1::parameter::Condition: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_proto__v1__parameter__Domain() {
    use tuner_proto::v1::parameter::Domain as _;
    let _ = tuner_proto::v1::parameter::Domain::Float(any::<tuner_proto::v1::parameter::FloatRange>());
    let _ = tuner_proto::v1::parameter::Domain::Int(any::<tuner_proto::v1::parameter::IntRange>());
    let _ = tuner_proto::v1::parameter::Domain::Choice(any::<tuner_proto::v1::parameter::Choice>());
    let _ = tuner_proto::v1::parameter::Domain::Bool(any::<tuner_proto::v1::parameter::Bool>());
    let _ = tuner_proto::v1::parameter::Domain::Fixed(any::<tuner_proto::v1::Value>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::v1::parameter::Domain>::encode(any::<&tuner_proto::v1::parameter::Domain>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::v1::parameter::Domain>::merge(any::<&mut Option<tuner_proto::v1::parameter::Domain>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::v1::parameter::Domain>::encoded_len(any::<&tuner_proto::v1::parameter::Domain>());
    { fn implements() where tuner_proto::v1::parameter::Domain: Clone + PartialEq + From<tuner_core::space::Domain> + std::fmt::Debug + Send + Sync {} }
    { fn implements() where tuner_core::space::Domain: TryFrom<tuner_proto::v1::parameter::Domain> {} }
}

async fn tuner_proto__v1__parameter__FloatRange() {
    use tuner_proto::v1::parameter::FloatRange as _;
    let _: &f64 = &any::<tuner_proto::v1::parameter::FloatRange>().min;
    let _: &f64 = &any::<tuner_proto::v1::parameter::FloatRange>().max;
    let _: &Option<f64> = &any::<tuner_proto::v1::parameter::FloatRange>().step;
    let _: &bool = &any::<tuner_proto::v1::parameter::FloatRange>().log;
    let _: f64 = <tuner_proto::v1::parameter::FloatRange>::step(any::<&tuner_proto::v1::parameter::FloatRange>());
    { fn implements() where tuner_proto::v1::parameter::FloatRange: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__parameter__IntRange() {
    use tuner_proto::v1::parameter::IntRange as _;
    let _: &i64 = &any::<tuner_proto::v1::parameter::IntRange>().min;
    let _: &i64 = &any::<tuner_proto::v1::parameter::IntRange>().max;
    let _: &Option<i64> = &any::<tuner_proto::v1::parameter::IntRange>().step;
    let _: &bool = &any::<tuner_proto::v1::parameter::IntRange>().log;
    let _: i64 = <tuner_proto::v1::parameter::IntRange>::step(any::<&tuner_proto::v1::parameter::IntRange>());
    { fn implements() where tuner_proto::v1::parameter::IntRange: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__resume() {
    use tuner_proto::v1::resume as _;
}

async fn tuner_proto__v1__resume__Progress() {
    use tuner_proto::v1::resume::Progress as _;
    let _: &Option<i64> = &any::<tuner_proto::v1::resume::Progress>().last_step;
    let _: &Option<i64> = &any::<tuner_proto::v1::resume::Progress>().scored_step;
    let _: &Option<f64> = &any::<tuner_proto::v1::resume::Progress>().best_loss;
    let _: &Option<f64> = &any::<tuner_proto::v1::resume::Progress>().anchor_loss;
    let _: &u32 = &any::<tuner_proto::v1::resume::Progress>().reports_since_anchor;
    let _: i64 = <tuner_proto::v1::resume::Progress>::last_step(any::<&tuner_proto::v1::resume::Progress>());
    let _: i64 = <tuner_proto::v1::resume::Progress>::scored_step(any::<&tuner_proto::v1::resume::Progress>());
    let _: f64 = <tuner_proto::v1::resume::Progress>::best_loss(any::<&tuner_proto::v1::resume::Progress>());
    let _: f64 = <tuner_proto::v1::resume::Progress>::anchor_loss(any::<&tuner_proto::v1::resume::Progress>());
    { fn implements() where tuner_proto::v1::resume::Progress: prost::Message + Clone + PartialEq + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__upload_artifact_request() {
    use tuner_proto::v1::upload_artifact_request as _;
}

async fn tuner_proto__v1__upload_artifact_request__Data() {
    use tuner_proto::v1::upload_artifact_request::Data as _;
    { fn implements() where tuner_proto::v1::upload_artifact_request::Data: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Copy + Send + Sync {} }
}

async fn tuner_proto__v1__upload_artifact_request__Owner() {
    use tuner_proto::v1::upload_artifact_request::Owner as _;
    let _: &String = &any::<tuner_proto::v1::upload_artifact_request::Owner>().lease;
    let _: &i64 = &any::<tuner_proto::v1::upload_artifact_request::Owner>().step;
    { fn implements() where tuner_proto::v1::upload_artifact_request::Owner: prost::Message + Clone + Eq + PartialEq + Default + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__upload_artifact_request__Part() {
    use tuner_proto::v1::upload_artifact_request::Part as _;
    let _ = tuner_proto::v1::upload_artifact_request::Part::Checkpoint(any::<tuner_proto::v1::upload_artifact_request::Owner>());
    let _ = tuner_proto::v1::upload_artifact_request::Part::Model(any::<tuner_proto::v1::upload_artifact_request::Owner>());
    let _ = tuner_proto::v1::upload_artifact_request::Part::Data(any::<tuner_proto::v1::upload_artifact_request::Data>());
    let _ = tuner_proto::v1::upload_artifact_request::Part::Chunk(any::<prost::bytes::Bytes>());
    let _ = tuner_proto::v1::upload_artifact_request::Part::Sha256(any::<String>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::v1::upload_artifact_request::Part>::encode(any::<&tuner_proto::v1::upload_artifact_request::Part>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::v1::upload_artifact_request::Part>::merge(any::<&mut Option<tuner_proto::v1::upload_artifact_request::Part>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::v1::upload_artifact_request::Part>::encoded_len(any::<&tuner_proto::v1::upload_artifact_request::Part>());
    { fn implements() where tuner_proto::v1::upload_artifact_request::Part: Clone + Eq + PartialEq + std::fmt::Debug + std::hash::Hash + Send + Sync {} }
}

async fn tuner_proto__v1__value() {
    use tuner_proto::v1::value as _;
}

async fn tuner_proto__v1__value__Kind() {
    use tuner_proto::v1::value::Kind as _;
    let _ = tuner_proto::v1::value::Kind::FloatValue(any::<f64>());
    let _ = tuner_proto::v1::value::Kind::IntValue(any::<i64>());
    let _ = tuner_proto::v1::value::Kind::StringValue(any::<String>());
    let _ = tuner_proto::v1::value::Kind::BoolValue(any::<bool>());
    { async fn generic<Impl0>() where Impl0: prost::bytes::BufMut + 'static { let _: () = <tuner_proto::v1::value::Kind>::encode(any::<&tuner_proto::v1::value::Kind>(), any::<&mut Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: prost::bytes::Buf + 'static { let _: Result<(), prost::DecodeError> = <tuner_proto::v1::value::Kind>::merge(any::<&mut Option<tuner_proto::v1::value::Kind>>(), any::<u32>(), any::<prost::encoding::WireType>(), any::<&mut Impl0>(), any::<prost::encoding::DecodeContext>()); } }
    let _: usize = <tuner_proto::v1::value::Kind>::encoded_len(any::<&tuner_proto::v1::value::Kind>());
    { fn implements() where tuner_proto::v1::value::Kind: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Context() {
    use tuner_train::Context as _;
    let _: &tuner_core::Params = <tuner_train::Context>::params(any::<&tuner_train::Context>());
    let _: anyhow::Result<f64> = <tuner_train::Context>::float(any::<&tuner_train::Context>(), any::<&str>(), any::<f64>());
    { async fn generic<T>() where T: TryFrom<i64> + 'static { let _: anyhow::Result<T> = <tuner_train::Context>::int::<T>(any::<&tuner_train::Context>(), any::<&str>(), any::<T>()); } }
    let _: anyhow::Result<&str> = <tuner_train::Context>::text(any::<&tuner_train::Context>(), any::<&str>(), any::<&str>());
    let _: anyhow::Result<bool> = <tuner_train::Context>::flag(any::<&tuner_train::Context>(), any::<&str>(), any::<bool>());
    let _: u32 = <tuner_train::Context>::seed(any::<&tuner_train::Context>());
    let _: &tuner_train::candle_core::Device = <tuner_train::Context>::device(any::<&tuner_train::Context>());
    let _: &tuner_core::spec::StudySpec = <tuner_train::Context>::study(any::<&tuner_train::Context>());
    let _: &tuner_core::spec::Train = <tuner_train::Context>::train(any::<&tuner_train::Context>());
    let _: Result<&tuner_core::spec::Data, tuner_train::SetupError> = <tuner_train::Context>::data(any::<&tuner_train::Context>());
    { fn implements() where tuner_train::Context: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Generator() {
    use tuner_train::Generator as _;
    let _: tuner_train::Generator = <tuner_train::Generator>::new(any::<u64>());
    let _: u64 = <tuner_train::Generator>::bits(any::<&mut tuner_train::Generator>());
    let _: f32 = <tuner_train::Generator>::unit(any::<&mut tuner_train::Generator>());
    { async fn generic<T>() where T: 'static { let _: () = <tuner_train::Generator>::shuffle::<T>(any::<&mut tuner_train::Generator>(), any::<&mut [T]>()); } }
    let _: tuner_train::candle_core::Result<tuner_train::candle_core::Tensor> = <tuner_train::Generator>::permutation(any::<&mut tuner_train::Generator>(), any::<usize>(), any::<&tuner_train::candle_core::Device>());
    { async fn generic<Impl0>() where Impl0: Into<tuner_train::candle_core::Shape> + 'static { let _: tuner_train::candle_core::Result<tuner_train::candle_core::Tensor> = <tuner_train::Generator>::uniform(any::<&mut tuner_train::Generator>(), any::<f32>(), any::<Impl0>(), any::<&tuner_train::candle_core::Device>()); } }
    { async fn generic<Impl0>() where Impl0: Into<tuner_train::candle_core::Shape> + 'static { let _: tuner_train::candle_core::Result<tuner_train::candle_core::Tensor> = <tuner_train::Generator>::normal(any::<&mut tuner_train::Generator>(), any::<f32>(), any::<Impl0>(), any::<&tuner_train::candle_core::Device>()); } }
    { fn implements() where tuner_train::Generator: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__HAS_CUDA() {
    use tuner_train::HAS_CUDA as _;
    let _: &bool = &tuner_train::HAS_CUDA;
}

async fn tuner_train__Inspection() {
    use tuner_train::Inspection as _;
    let _: &_ = <tuner_train::Inspection>::data(any::<&tuner_train::Inspection>());
    { fn implements() where tuner_train::Inspection: serde::Serialize + Clone + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_train__Metrics() {
    use tuner_train::Metrics as _;
}

async fn tuner_train__Models() {
    use tuner_train::Models as _;
    let _: tuner_train::Models = <tuner_train::Models>::built_in();
    { async fn generic<T, Impl1>() where T: tuner_train::Trainable + 'static, Impl1: Into<String> + 'static { let _: tuner_train::Models = <tuner_train::Models>::with::<T>(any::<tuner_train::Models>(), any::<Impl1>()); } }
    let _: Vec<String> = <tuner_train::Models>::names(any::<&tuner_train::Models>());
    let _: Result<(), tuner_core::spec::SpecError> = <tuner_train::Models>::check(any::<&tuner_train::Models>(), any::<&tuner_core::spec::StudySpec>());
    { fn implements() where tuner_train::Models: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Optimizer() {
    use tuner_train::Optimizer as _;
    { async fn generic<Impl0>() where Impl0: std::iter::IntoIterator<Item = &'static tuner_train::candle_core::Var> + 'static { let _: tuner_train::candle_core::Result<tuner_train::Optimizer> = <tuner_train::Optimizer>::new(any::<Impl0>(), any::<tuner_train::Tuning>()); } }
    let _: tuner_train::candle_core::Result<()> = <tuner_train::Optimizer>::minimize(any::<&mut tuner_train::Optimizer>(), any::<&tuner_train::candle_core::Tensor>());
    let _: u64 = <tuner_train::Optimizer>::updates(any::<&tuner_train::Optimizer>());
    let _: f64 = <tuner_train::Optimizer>::lr(any::<&tuner_train::Optimizer>());
    let _: () = <tuner_train::Optimizer>::set_lr(any::<&mut tuner_train::Optimizer>(), any::<f64>());
    { fn implements() where tuner_train::Optimizer: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Params() {
    use tuner_train::Params as _;
}

async fn tuner_train__Predictions() {
    use tuner_train::Predictions as _;
    let _: &String = &any::<tuner_train::Predictions>().target;
    let _: &Vec<tuner_core::Value> = &any::<tuner_train::Predictions>().values;
    let _: &Option<Vec<f64>> = &any::<tuner_train::Predictions>().probabilities;
    let _: &Option<tuner_core::Metrics> = &any::<tuner_train::Predictions>().metrics;
    let _: &Vec<String> = &any::<tuner_train::Predictions>().warnings;
    { fn implements() where tuner_train::Predictions: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Predictor() {
    use tuner_train::Predictor as _;
    let _: anyhow::Result<tuner_train::Predictor> = <tuner_train::Predictor>::load(any::<&std::path::Path>());
    let _: anyhow::Result<tuner_train::Predictions> = <tuner_train::Predictor>::predict_file(any::<&tuner_train::Predictor>(), any::<&std::path::Path>());
    { fn implements() where tuner_train::Predictor: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__Rule() {
    use tuner_train::Rule as _;
    let _ = tuner_train::Rule::AdamW;
    let _ = tuner_train::Rule::Adam;
    let _ = tuner_train::Rule::Sgd;
    let _ = tuner_train::Rule::Adagrad;
    let _: &[(&str, tuner_train::Rule)] = <tuner_train::Rule>::NAMED;
    { fn implements() where tuner_train::Rule: Clone + PartialEq + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_train__SetupError() {
    use tuner_train::SetupError as _;
    { async fn generic<Impl0>() where Impl0: Into<Box<(dyn std::error::Error + Send + Sync)>> + 'static { let _: tuner_train::SetupError = <tuner_train::SetupError>::new(any::<Impl0>()); } }
    { fn implements() where tuner_train::SetupError: std::error::Error + std::fmt::Debug + std::fmt::Display + Send + Sync {} }
}

async fn tuner_train__SpecError() {
    use tuner_train::SpecError as _;
}

async fn tuner_train__State() {
    use tuner_train::State as _;
    let _: &tuner_train::Weights = &any::<tuner_train::State>().weights;
    let _: &tuner_train::Optimizer = &any::<tuner_train::State>().optimizer;
    let _: &tuner_train::Generator = &any::<tuner_train::State>().generator;
    let _: anyhow::Result<tuner_train::State> = <tuner_train::State>::new(any::<tuner_train::Weights>(), any::<tuner_train::Tuning>(), any::<tuner_train::Generator>());
    let _: anyhow::Result<()> = <tuner_train::State>::save(any::<&tuner_train::State>(), any::<&std::path::Path>());
    let _: anyhow::Result<()> = <tuner_train::State>::load(any::<&mut tuner_train::State>(), any::<&std::path::Path>());
    { fn implements() where tuner_train::State: std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__StudySpec() {
    use tuner_train::StudySpec as _;
}

async fn tuner_train__Trainable() {
    use tuner_train::Trainable as _;
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<(), tuner_core::spec::SpecError> = <This>::check(any::<&tuner_core::spec::StudySpec>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<This> = <This>::setup(any::<&tuner_train::Context>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<tuner_core::Metrics> = <This>::step(any::<&mut This>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<()> = <This>::save(any::<&This>(), any::<&std::path::Path>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<()> = <This>::load(any::<&mut This>(), any::<&std::path::Path>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<tuner_core::Metrics> = <This>::finish(any::<&mut This>()); } }
    { async fn generic<This>() where This: tuner_train::Trainable + 'static { let _: anyhow::Result<()> = <This>::export(any::<&This>(), any::<&std::path::Path>()); } }
}

async fn tuner_train__Tuning() {
    use tuner_train::Tuning as _;
    let _: &tuner_train::Rule = &any::<tuner_train::Tuning>().rule;
    let _: &f64 = &any::<tuner_train::Tuning>().lr;
    let _: &f64 = &any::<tuner_train::Tuning>().weight_decay;
    let _: &f64 = &any::<tuner_train::Tuning>().momentum;
    { fn implements() where tuner_train::Tuning: Clone + Default + std::fmt::Debug + Copy + Send + Sync {} }
}

async fn tuner_train__Value() {
    use tuner_train::Value as _;
}

async fn tuner_train__Weights() {
    use tuner_train::Weights as _;
    let _: tuner_train::Weights = <tuner_train::Weights>::new();
    { async fn generic<Impl0>() where Impl0: Into<String> + 'static { let _: tuner_train::candle_core::Result<tuner_train::candle_core::Tensor> = <tuner_train::Weights>::add(any::<&mut tuner_train::Weights>(), any::<Impl0>(), any::<tuner_train::candle_core::Tensor>()); } }
    let _: _ = <tuner_train::Weights>::iter(any::<&tuner_train::Weights>());
    let _: anyhow::Result<bool> = <tuner_train::Weights>::are_finite(any::<&tuner_train::Weights>());
    { async fn generic<Impl0>() where Impl0: AsRef<std::path::Path> + 'static { let _: anyhow::Result<()> = <tuner_train::Weights>::save(any::<&tuner_train::Weights>(), any::<Impl0>()); } }
    { async fn generic<Impl0>() where Impl0: AsRef<std::path::Path> + 'static { let _: anyhow::Result<()> = <tuner_train::Weights>::load(any::<&tuner_train::Weights>(), any::<Impl0>()); } }
    { fn implements() where tuner_train::Weights: Clone + Default + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__candle_core() {
    use tuner_train::candle_core as _;
}

async fn tuner_train__child() {
    use tuner_train::child as _;
}

async fn tuner_train__child__Event() {
    use tuner_train::child::Event as _;
    if let tuner_train::child::Event::Step { step: field, .. } = &any::<tuner_train::child::Event>() { let _: &u64 = field; }
    if let tuner_train::child::Event::Step { metrics: field, .. } = &any::<tuner_train::child::Event>() { let _: &tuner_core::Metrics = field; }
    if let tuner_train::child::Event::Checkpoint { step: field, .. } = &any::<tuner_train::child::Event>() { let _: &u64 = field; }
    if let tuner_train::child::Event::Checkpoint { path: field, .. } = &any::<tuner_train::child::Event>() { let _: &std::path::PathBuf = field; }
    if let tuner_train::child::Event::Finished { metrics: field, .. } = &any::<tuner_train::child::Event>() { let _: &tuner_core::Metrics = field; }
    if let tuner_train::child::Event::Finished { model: field, .. } = &any::<tuner_train::child::Event>() { let _: &std::path::PathBuf = field; }
    if let tuner_train::child::Event::Finished { step: field, .. } = &any::<tuner_train::child::Event>() { let _: &u64 = field; }
    let _ = tuner_train::child::Event::Interrupted;
    let _ = tuner_train::child::Event::Paused;
    let _ = tuner_train::child::Event::Failed(any::<tuner_core::Failure>());
    { fn implements() where tuner_train::child::Event: serde::Deserialize<'static> + serde::Serialize + Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__child__Job() {
    use tuner_train::child::Job as _;
    let _: &tuner_core::spec::StudySpec = &any::<tuner_train::child::Job>().study;
    let _: &tuner_core::Params = &any::<tuner_train::child::Job>().params;
    let _: &u32 = &any::<tuner_train::child::Job>().seed;
    let _: &bool = &any::<tuner_train::child::Job>().gpu;
    let _: &std::path::PathBuf = &any::<tuner_train::child::Job>().folder;
    let _: &Option<std::path::PathBuf> = &any::<tuner_train::child::Job>().resume;
    let _: &Option<u64> = &any::<tuner_train::child::Job>().pause_at;
    { fn implements() where tuner_train::child::Job: serde::Deserialize<'static> + serde::Serialize + Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_train__child__run() {
    use tuner_train::child::run as _;
    let _: std::process::ExitCode = tuner_train::child::run(any::<&tuner_train::Models>(), any::<&std::path::Path>());
}

async fn tuner_train__dropout() {
    use tuner_train::dropout as _;
    let _: tuner_train::candle_core::Result<tuner_train::candle_core::Tensor> = tuner_train::dropout(any::<&tuner_train::candle_core::Tensor>(), any::<f32>(), any::<&mut tuner_train::Generator>());
}

async fn tuner_train__inspect() {
    use tuner_train::inspect as _;
    let _: Result<Option<tuner_train::Inspection>, tuner_core::spec::SpecError> = tuner_train::inspect(any::<&tuner_core::spec::StudySpec>());
}

async fn tuner_worker__Commands() {
    use tuner_worker::Commands as _;
    let _ = tuner_worker::Commands::None;
    let _ = tuner_worker::Commands::Only(any::<tuner_core::spec::Command>());
    let _ = tuner_worker::Commands::Any;
    { fn implements() where tuner_worker::Commands: Clone + PartialEq + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_worker__Devices() {
    use tuner_worker::Devices as _;
    { fn implements() where tuner_worker::Devices: Clone + PartialEq + Default + std::fmt::Debug + Send + Sync + std::str::FromStr {} }
}

async fn tuner_worker__Execution() {
    use tuner_worker::Execution as _;
}

async fn tuner_worker__ExecutionState() {
    use tuner_worker::ExecutionState as _;
}

async fn tuner_worker__Hooks() {
    use tuner_worker::Hooks as _;
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::search_begin(any::<&This>(), any::<&tuner_core::spec::StudySpec>()); } }
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::trial_begin(any::<&This>(), any::<&tuner_worker::Work>()); } }
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::execution_begin(any::<&This>(), any::<&tuner_worker::Work>()); } }
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::execution_end(any::<&This>(), any::<&tuner_worker::Work>(), any::<Option<&tuner_core::Execution>>()); } }
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::trial_end(any::<&This>(), any::<&tuner_worker::Work>(), any::<Option<&tuner_core::Trial>>()); } }
    { async fn generic<This>() where This: tuner_worker::Hooks + 'static { let _: () = <This>::search_end(any::<&This>(), any::<&tuner_core::spec::StudySpec>(), any::<Option<&tuner_core::Trial>>()); } }
}

async fn tuner_worker__Pool() {
    use tuner_worker::Pool as _;
    let _: String = <tuner_worker::Pool>::devices(any::<&tuner_worker::Pool>());
    let _: anyhow::Result<()> = <tuner_worker::Pool>::run(any::<&tuner_worker::Pool>(), any::<&tokio_util::sync::CancellationToken>()).await;
    { fn implements() where tuner_worker::Pool: Send + Sync {} }
}

async fn tuner_worker__Settings() {
    use tuner_worker::Settings as _;
    let _: &tuner_proto::Address = &any::<tuner_worker::Settings>().oracle;
    let _: &Option<String> = &any::<tuner_worker::Settings>().study;
    let _: &std::path::PathBuf = &any::<tuner_worker::Settings>().dir;
    let _: &tuner_worker::Devices = &any::<tuner_worker::Settings>().devices;
    let _: &Option<std::num::NonZeroUsize> = &any::<tuner_worker::Settings>().slots;
    let _: &std::num::NonZeroUsize = &any::<tuner_worker::Settings>().cpu_slots;
    let _: &tuner_worker::Commands = &any::<tuner_worker::Settings>().commands;
    let _: &Option<std::path::PathBuf> = &any::<tuner_worker::Settings>().workdir;
    let _: tuner_worker::Settings = <tuner_worker::Settings>::new(any::<tuner_proto::Address>(), any::<std::path::PathBuf>());
    { fn implements() where tuner_worker::Settings: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_worker__Trial() {
    use tuner_worker::Trial as _;
}

async fn tuner_worker__TrialState() {
    use tuner_worker::TrialState as _;
}

async fn tuner_worker__Work() {
    use tuner_worker::Work as _;
    let _: &std::sync::Arc<tuner_core::spec::StudySpec> = &any::<tuner_worker::Work>().study;
    let _: &u32 = &any::<tuner_worker::Work>().trial;
    let _: &u32 = &any::<tuner_worker::Work>().execution;
    let _: &u32 = &any::<tuner_worker::Work>().attempt;
    let _: &tuner_core::Params = &any::<tuner_worker::Work>().params;
    let _: &u32 = &any::<tuner_worker::Work>().seed;
    let _: &String = &any::<tuner_worker::Work>().device;
    { fn implements() where tuner_worker::Work: Clone + std::fmt::Debug + Send + Sync {} }
}

async fn tuner_worker__Worker() {
    use tuner_worker::Worker as _;
    let _: tuner_worker::Worker = <tuner_worker::Worker>::new();
    { async fn generic<T>() where T: tuner_train::Trainable + 'static { let _: tuner_worker::Worker = <tuner_worker::Worker>::model::<T>(any::<tuner_worker::Worker>(), any::<&str>()); } }
    { async fn generic<Impl0>() where Impl0: tuner_worker::Hooks + 'static { let _: tuner_worker::Worker = <tuner_worker::Worker>::hooks(any::<tuner_worker::Worker>(), any::<Impl0>()); } }
    let _: std::process::ExitCode = <tuner_worker::Worker>::main(any::<tuner_worker::Worker>());
    let _: Option<std::process::ExitCode> = <tuner_worker::Worker>::run_if_child(any::<&tuner_worker::Worker>());
    let _: &tuner_train::Models = <tuner_worker::Worker>::models(any::<&tuner_worker::Worker>());
    let _: anyhow::Result<tuner_worker::Pool> = <tuner_worker::Worker>::pool(any::<&tuner_worker::Worker>(), any::<tuner_worker::Settings>());
    { fn implements() where tuner_worker::Worker: Clone + Default + Send + Sync {} }
}
