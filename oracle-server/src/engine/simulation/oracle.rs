//! The real engine on a real database, which can be made to fail a commit and to crash.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use tempfile::TempDir;
use tokio::sync::OnceCell;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tuner_core::Annotation;
use tuner_core::gang::{GangStatus, PartEnding};
use tuner_core::spec::StudySpec;
use tuner_core::work::{AddedTrial, Answer, Assignment, Decision, Definition, Report, Request, SnapshotKind, Step};

use super::setting::{CLOCK, SOURCE, STUDY, TTL};
use crate::engine::{Engine, Put, Steering};
use crate::error::Result;
use crate::lease::{CountedLease, Lease};
use crate::store::Store;
use crate::{Folder, Reader};

#[derive(Debug, Clone)]
pub enum Call {
    Claim(Request),
    Steps(Lease, Option<u64>, Vec<Step>),
    Checkpoint(Lease, u64),
    Report(Lease, Report),
    End(Lease),
    Release(String),
    Sync(Lease, Option<PartEnding>),
    Steer(Steering),
    Edit(Box<StudySpec>),
    /// Tags a trial.
    Tag(u32),
}

#[derive(Debug, Clone)]
pub enum Reply {
    Claim(Answer),
    Steps(Decision),
    Gang(GangStatus),
    Report(Option<Box<Assignment>>),
    /// With the number of trials afterwards that count towards the budget.
    Steered(u32),
    Done,
}

pub struct Oracle {
    running: Option<(Engine, JoinHandle<Store>)>,
    /// The commits that will succeed before one fails. Below zero, all do.
    commits_left: Arc<AtomicI32>,
    folder: TempDir,
    /// Whether a restart also closes the database and opens it again, which takes longer than all else in a history.
    reopens: bool,
}

impl Oracle {
    pub async fn start(spec: StudySpec, reopens: bool) -> Self {
        // Syncs in memory are free, and the faults here do not depend on them.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        std::fs::write(Folder::new(folder.path()).database(), blank_database().await).unwrap();
        let mut oracle = Self { running: None, commits_left: Arc::new(AtomicI32::new(-1)), folder, reopens };
        oracle.restart().await;
        oracle.add_source().await;
        oracle.engine().put_study(spec, Put::Create).await.unwrap();
        oracle
    }

    async fn add_source(&self) {
        let file =
            format!("{{name: {SOURCE}, objective: {{metric: x, goal: min}}, max_trials: 3, space: {{x: [0, 1, 2]}}}}");
        self.engine().put_study(StudySpec::parse(&file).unwrap(), Put::Create).await.unwrap();
        let trial = |x: i32| {
            let mut trial = AddedTrial::default();
            trial.report.metrics.insert("x", x.into());
            trial.report.definition = Some(Definition::new([("x".to_owned(), i64::from(x).into())].into(), Vec::new()));
            trial
        };
        self.engine().add_trials(SOURCE.to_owned(), (0..3).map(trial).collect(), None).await.unwrap();
    }

    fn engine(&self) -> &Engine {
        &self.running.as_ref().unwrap().0
    }

    pub fn reader(&self) -> &Reader {
        &self.engine().reader
    }

    /// Ends the writer, and with it all that only memory held.
    pub async fn stop(&mut self) -> Option<(Store, Reader)> {
        let (engine, writer) = self.running.take()?;
        let reader = engine.reader.clone();
        drop(engine);
        Some((writer.await.unwrap().into_fresh(), reader))
    }

    pub async fn restart(&mut self) {
        let folder = Folder::new(self.folder.path());
        let (mut store, reader) = match self.stop().await.filter(|_| !self.reopens) {
            Some(open) => open,
            None => (Store::open(&folder.database()).await.unwrap(), Reader::open(&folder).await.unwrap()),
        };
        let commits_left = self.commits_left.clone();
        store.allow_commits(move || commits_left.fetch_sub(1, Ordering::SeqCst) != 0).await;
        let started = Engine::start(
            store,
            reader,
            folder.files().into(),
            TTL,
            CLOCK.with(Clone::clone),
            CancellationToken::new(),
        );
        let (mut engine, writer) = started.await.unwrap();
        engine.takes_on_end = true;
        self.running = Some((engine, tokio::spawn(writer)));
    }

    /// Answers calls that arrive together. The commit after the first `failing` ones fails, if it comes to that.
    pub async fn answer(&self, calls: impl Iterator<Item = &Call>, failing: Option<i32>) -> Vec<Result<Reply>> {
        self.commits_left.store(failing.unwrap_or(-1), Ordering::SeqCst);
        let (checkpoints, others): (Vec<_>, Vec<_>) = calls.partition(|call| matches!(call, Call::Checkpoint(..)));
        let mut answers = Vec::new();
        // A checkpoint comes last, and waits for the others, since its file is written on another thread.
        for calls in [others, checkpoints] {
            let spawn = |call: &Call| tokio::spawn(answer(self.engine().clone(), call.clone()));
            for task in calls.into_iter().map(spawn).collect::<Vec<_>>() {
                answers.push(task.await.unwrap());
            }
        }
        self.commits_left.store(-1, Ordering::SeqCst);
        answers
    }
}

/// Made once, since the migrations take longer than many a history.
async fn blank_database() -> &'static [u8] {
    static CONTENT: OnceCell<Vec<u8>> = OnceCell::const_new();
    let migrate = async || {
        let folder = tempfile::tempdir().unwrap();
        let path = Folder::new(folder.path()).database();
        Store::open(&path).await.unwrap().close().await.unwrap();
        std::fs::read(path).unwrap()
    };
    CONTENT.get_or_init(migrate).await
}

async fn answer(engine: Engine, call: Call) -> Result<Reply> {
    match call {
        Call::Claim(request) => engine.create_trial(request).await.map(Reply::Claim),
        Call::Steps(lease, steps_before, steps) => {
            engine.report_steps(CountedLease { lease, steps_before }, steps, None).await.map(Reply::Steps)
        }
        Call::Checkpoint(lease, step) => {
            let mut file = engine.artifacts.receive()?;
            file.write(format!("{:?} {step}", lease.attempt).as_bytes()).await?;
            engine
                .add_snapshot(lease.into(), SnapshotKind::Checkpoint, step, file.finish().await?)
                .await
                .map(|()| Reply::Done)
        }
        Call::Report(lease, report) => {
            engine.report_execution(lease, report, false).await.map(|next| Reply::Report(next.map(Box::new)))
        }
        Call::End(lease) => engine.end_trial(lease).await.map(|_| Reply::Done),
        Call::Release(worker) => engine.release_worker(worker, None).await.map(|()| Reply::Done),
        Call::Sync(lease, ending) => engine.sync_gang(lease, ending).await.map(Reply::Gang),
        Call::Steer(steering) => {
            let tally = engine.steer(STUDY.to_owned(), steering).await?.status.tally;
            Ok(Reply::Steered(tally.trials - tally.derived))
        }
        Call::Tag(trial) => {
            let annotation = Annotation::new(None, vec!["seen".to_owned()], Vec::new());
            engine.annotate(STUDY.to_owned(), Some(trial), annotation).await.map(|_| Reply::Done)
        }
        Call::Edit(spec) => engine.put_study(*spec, Put::Update).await.map(|_| Reply::Done),
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Claim(request) => write!(f, "{} claims with {:?}", request.worker.id, request.id),
            Self::Steps(lease, _, steps) => write!(f, "{lease} steps {:?}", steps.first().and_then(|step| step.step)),
            Self::Checkpoint(lease, step) => write!(f, "{lease} saves {step}"),
            Self::Report(lease, report) => write!(f, "{lease} reports {:?}", report.failure),
            Self::End(lease) => write!(f, "{lease} ends"),
            Self::Release(worker) => write!(f, "{worker} leaves"),
            Self::Sync(lease, ending) => write!(f, "{lease} syncs {ending:?}"),
            Self::Steer(steering) => write!(f, "the operator asks for {steering:?}"),
            Self::Edit(spec) => write!(f, "the operator applies {}", spec.to_json()),
            Self::Tag(trial) => write!(f, "the operator tags trial {trial}"),
        }
    }
}

pub fn describe(answer: &Result<Reply>) -> String {
    match answer {
        Ok(Reply::Claim(Answer::Work(work))) => work.lease.clone(),
        Ok(Reply::Report(Some(work))) => work.lease.clone(),
        Ok(reply) => format!("{reply:?}"),
        Err(error) => error.to_string(),
    }
}
