//! The gRPC service. Each handler converts its input, makes one call and converts the result.

mod access;
mod page;
mod transfer;
mod watch;

use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use tuner_core::KeptModel;
use tuner_core::spec::StudySpec;
use tuner_proto::convert::{self, Invalid};
use tuner_proto::v1;

pub use self::access::Access;
use crate::Error;
use crate::engine::{Engine, Put, Steering};
use crate::lease::Lease;

const DEFAULT_PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 1000;

type Reply<T> = Result<Response<T>, Status>;

fn reply<T>(message: T) -> Reply<T> {
    Ok(Response::new(message))
}

fn lease(text: &str) -> Result<Lease, Status> {
    if text.is_empty() {
        return Err(Invalid::new("lease", "expected the lease of an assignment, found none").into());
    }
    Ok(text.parse::<Lease>()?)
}

fn study(name: String) -> Result<String, Invalid> {
    convert::name("study", name)
}

fn spec(text: &str) -> Result<StudySpec, Error> {
    StudySpec::parse(text).map_err(Error::BadSpec)
}

fn count(field: &'static str, count: i32, default: u32) -> Result<u32, Invalid> {
    match u32::try_from(count) {
        Ok(0) => Ok(default),
        Ok(count) => Ok(count.min(LARGEST_PAGE)),
        Err(_) => Err(Invalid::new(field, format!("expected 0 or more, found {count}"))),
    }
}

fn trial_number(field: &'static str, number: i32) -> Result<u32, Invalid> {
    let not_positive = || Invalid::new(field, format!("trials count from 1, found {number}"));
    u32::try_from(number).ok().filter(|number| *number > 0).ok_or_else(not_positive)
}

/// Serves an [`Engine`] over gRPC. A handler gets at its message only through `access`.
pub struct Service {
    pub engine: Engine,
    pub access: Access,
}

impl Service {
    async fn steer(&self, name: String, steering: Steering) -> Result<Option<v1::Study>, Status> {
        Ok(Some(self.engine.steer(study(name)?, steering).await?.into()))
    }

    async fn decide(&self, text: &str, steps: Vec<v1::Step>, log: Option<v1::LogChunk>) -> Result<i32, Status> {
        let steps = steps.into_iter().map(TryInto::try_into).collect::<Result<_, Invalid>>()?;
        let log = log.map(TryInto::try_into).transpose()?;
        Ok(v1::Decision::from(self.engine.report_steps(lease(text)?, steps, log).await?).into())
    }
}

#[tonic::async_trait]
impl v1::oracle_server::Oracle for Service {
    async fn create_trial(&self, request: Request<v1::CreateTrialRequest>) -> Reply<v1::CreateTrialResponse> {
        reply(self.engine.create_trial(self.access.write(request)?.try_into()?).await?.into())
    }

    async fn heartbeat(&self, request: Request<v1::HeartbeatRequest>) -> Reply<v1::HeartbeatResponse> {
        reply(v1::HeartbeatResponse {
            decision: self.decide(&self.access.write(request)?.lease, Vec::new(), None).await?,
        })
    }

    async fn report_step(&self, request: Request<v1::ReportStepRequest>) -> Reply<v1::ReportStepResponse> {
        let v1::ReportStepRequest { lease, step, metrics } = self.access.write(request)?;
        reply(v1::ReportStepResponse {
            decision: self.decide(&lease, vec![v1::Step { step, metrics, erase: Vec::new() }], None).await?,
        })
    }

    async fn report_steps(&self, request: Request<v1::ReportStepsRequest>) -> Reply<v1::ReportStepResponse> {
        let v1::ReportStepsRequest { lease, steps, log } = self.access.write(request)?;
        reply(v1::ReportStepResponse { decision: self.decide(&lease, steps, log).await? })
    }

    async fn report_execution(
        &self,
        request: Request<v1::ReportExecutionRequest>,
    ) -> Reply<v1::ReportExecutionResponse> {
        let request = self.access.write(request)?;
        let (lease, leaving) = (lease(&request.lease)?, request.leaving);
        let next = self.engine.report_execution(lease, request.try_into()?, leaving).await?;
        reply(v1::ReportExecutionResponse { next: next.map(Into::into) })
    }

    async fn end_trial(&self, request: Request<v1::EndTrialRequest>) -> Reply<v1::EndTrialResponse> {
        reply(v1::EndTrialResponse {
            trial: Some(self.engine.end_trial(lease(&self.access.write(request)?.lease)?).await?.into()),
        })
    }

    async fn release_worker(&self, request: Request<v1::ReleaseWorkerRequest>) -> Reply<v1::ReleaseWorkerResponse> {
        self.engine.release_worker(convert::name("worker_id", self.access.write(request)?.worker_id)?).await?;
        reply(v1::ReleaseWorkerResponse {})
    }

    async fn upload_artifact(
        &self,
        request: Request<Streaming<v1::UploadArtifactRequest>>,
    ) -> Reply<v1::UploadArtifactResponse> {
        reply(v1::UploadArtifactResponse {
            artifact: Some(transfer::upload(&self.engine, self.access.write(request)?).await?.into()),
        })
    }

    type DownloadArtifactStream = transfer::Chunks;

    async fn download_artifact(&self, request: Request<v1::DownloadArtifactRequest>) -> Reply<transfer::Chunks> {
        reply(transfer::download(&self.engine, convert::digest(&self.access.read(request)?.sha256)?).await?)
    }

    async fn discard_checkpoint(
        &self,
        request: Request<v1::DiscardCheckpointRequest>,
    ) -> Reply<v1::DiscardCheckpointResponse> {
        let request = self.access.write(request)?;
        let resume = self.engine.discard_checkpoint(lease(&request.lease)?, convert::step(request.step)?).await?;
        reply(v1::DiscardCheckpointResponse { resume: resume.map(Into::into) })
    }

    async fn get_model(&self, request: Request<v1::GetModelRequest>) -> Reply<v1::GetModelResponse> {
        let request = self.access.read(request)?;
        let [trial, execution] = [request.trial, request.execution].map(|number| (number > 0).then_some(number));
        let KeptModel { trial, execution, snapshot } =
            self.engine.reader.model(&study(request.study)?, trial, execution).await?;
        reply(v1::GetModelResponse { trial: Some(trial.into()), execution, model: Some(snapshot.into()) })
    }

    async fn get_oracle(&self, request: Request<v1::GetOracleRequest>) -> Reply<v1::GetOracleResponse> {
        self.access.read(request)?;
        reply(v1::GetOracleResponse {
            oracle_id: self.engine.oracle_id.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
        })
    }

    async fn get_trial(&self, request: Request<v1::GetTrialRequest>) -> Reply<v1::GetTrialResponse> {
        let v1::GetTrialRequest { study: name, number } = self.access.read(request)?;
        let number = trial_number("number", number)?;
        reply(v1::GetTrialResponse { trial: Some(self.engine.reader.trial(&study(name)?, number).await?.into()) })
    }

    async fn get_logs(&self, request: Request<v1::GetLogsRequest>) -> Reply<v1::GetLogsResponse> {
        let v1::GetLogsRequest { study: name, trial, execution } = self.access.read(request)?;
        let execution = (execution > 0).then_some(execution);
        let logs = self.engine.reader.logs(&study(name)?, trial_number("trial", trial)?, execution).await?;
        reply(v1::GetLogsResponse { attempts: logs.into_iter().map(Into::into).collect() })
    }

    async fn list_trials(&self, request: Request<v1::ListTrialsRequest>) -> Reply<v1::ListTrialsResponse> {
        let request = self.access.read(request)?;
        let size = count("page_size", request.page_size, DEFAULT_PAGE)?;
        let after = match request.page_token.as_str() {
            "" => 0,
            token => token.parse().map_err(|_| Invalid::new("page_token", "expected an earlier `next_page_token`"))?,
        };
        // One more than fits tells whether there is another page.
        let found = self.engine.reader.trials(&study(request.study)?, after, size + 1).await?;
        let total = found.len();
        let mut trials: Vec<v1::Trial> = found.into_iter().take(size as usize).map(Into::into).collect();
        trials.truncate(page::fitting(&trials, 0));
        let last = trials.last().filter(|_| trials.len() < total);
        reply(v1::ListTrialsResponse {
            next_page_token: last.map(|trial| trial.number.to_string()).unwrap_or_default(),
            trials,
        })
    }

    async fn get_best_trials(&self, request: Request<v1::GetBestTrialsRequest>) -> Reply<v1::GetBestTrialsResponse> {
        let request = self.access.read(request)?;
        let trials = self.engine.reader.best_trials(&study(request.study)?, count("count", request.count, 1)?).await?;
        reply(v1::GetBestTrialsResponse { trials: trials.into_iter().map(Into::into).collect() })
    }

    async fn create_study(&self, request: Request<v1::CreateStudyRequest>) -> Reply<v1::CreateStudyResponse> {
        let study = self.engine.put_study(spec(&self.access.write(request)?.spec)?, Put::Create).await?;
        reply(v1::CreateStudyResponse { study: Some(study.into()) })
    }

    async fn get_study(&self, request: Request<v1::GetStudyRequest>) -> Reply<v1::GetStudyResponse> {
        let study = self.engine.reader.study(&study(self.access.read(request)?.study)?).await?;
        reply(v1::GetStudyResponse { study: Some(study.into()) })
    }

    async fn list_studies(&self, request: Request<v1::ListStudiesRequest>) -> Reply<v1::ListStudiesResponse> {
        self.access.read(request)?;
        reply(v1::ListStudiesResponse {
            studies: self.engine.reader.studies().await?.into_iter().map(Into::into).collect(),
        })
    }

    async fn update_study(&self, request: Request<v1::UpdateStudyRequest>) -> Reply<v1::UpdateStudyResponse> {
        let request = self.access.write(request)?;
        let put = if request.allow_missing { Put::CreateOrUpdate } else { Put::Update };
        reply(v1::UpdateStudyResponse { study: Some(self.engine.put_study(spec(&request.spec)?, put).await?.into()) })
    }

    async fn delete_study(&self, request: Request<v1::DeleteStudyRequest>) -> Reply<v1::DeleteStudyResponse> {
        self.engine.delete_study(study(self.access.write(request)?.study)?).await?;
        reply(v1::DeleteStudyResponse {})
    }

    async fn pause_study(&self, request: Request<v1::PauseStudyRequest>) -> Reply<v1::PauseStudyResponse> {
        reply(v1::PauseStudyResponse { study: self.steer(self.access.write(request)?.study, Steering::Pause).await? })
    }

    async fn resume_study(&self, request: Request<v1::ResumeStudyRequest>) -> Reply<v1::ResumeStudyResponse> {
        reply(v1::ResumeStudyResponse { study: self.steer(self.access.write(request)?.study, Steering::Resume).await? })
    }

    async fn retry_trials(&self, request: Request<v1::RetryTrialsRequest>) -> Reply<v1::RetryTrialsResponse> {
        let v1::RetryTrialsRequest { study, trials } = self.access.write(request)?;
        reply(v1::RetryTrialsResponse { study: self.steer(study, Steering::Retry(trials)).await? })
    }

    async fn add_points(&self, request: Request<v1::AddPointsRequest>) -> Reply<v1::AddPointsResponse> {
        let v1::AddPointsRequest { study, points } = self.access.write(request)?;
        let points = points.into_iter().map(TryInto::try_into).collect::<Result<_, Invalid>>()?;
        reply(v1::AddPointsResponse { study: self.steer(study, Steering::AddPoints(points)).await? })
    }

    async fn get_space(&self, request: Request<v1::GetSpaceRequest>) -> Reply<v1::GetSpaceResponse> {
        let study = self.engine.reader.study(&study(self.access.read(request)?.study)?).await?;
        reply(v1::GetSpaceResponse { parameters: convert::parameters(&study.spec.space) })
    }

    async fn update_space(&self, request: Request<v1::UpdateSpaceRequest>) -> Reply<v1::UpdateSpaceResponse> {
        let request = self.access.write(request)?;
        let named = |parameter: v1::Parameter| Ok((parameter.name.clone(), parameter.try_into()?));
        let parameters = request.parameters.into_iter().map(named).collect::<Result<_, Invalid>>()?;
        let spec = self.engine.update_space(study(request.study)?, parameters).await?;
        reply(v1::UpdateSpaceResponse { parameters: convert::parameters(&spec.space) })
    }

    type WatchStudyStream = ReceiverStream<Result<v1::WatchStudyResponse, Status>>;

    async fn watch_study(&self, request: Request<v1::WatchStudyRequest>) -> Reply<Self::WatchStudyStream> {
        let request = self.access.read(request)?;
        reply(watch::start(&self.engine, study(request.study)?, request.changes_only).await?.into())
    }
}
