//! The gRPC service. Each handler converts its input, makes one call and converts the result.

mod page;
mod transfer;
mod watch;

use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use tuner_core::KeptModel;
use tuner_core::spec::StudySpec;
use tuner_proto::convert::{self, Invalid};
use tuner_proto::v1;

use crate::Error;
use crate::engine::{Engine, Put};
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

impl Engine {
    async fn decide(&self, text: &str, steps: Vec<v1::Step>) -> Result<i32, Status> {
        let steps = steps.into_iter().map(TryInto::try_into).collect::<Result<_, Invalid>>()?;
        Ok(v1::Decision::from(self.report_steps(lease(text)?, steps).await?).into())
    }
}

/// Serves an [`Engine`] over gRPC.
pub struct Service(pub Engine);

#[tonic::async_trait]
impl v1::oracle_server::Oracle for Service {
    async fn create_trial(&self, request: Request<v1::CreateTrialRequest>) -> Reply<v1::CreateTrialResponse> {
        reply(self.0.create_trial(request.into_inner().try_into()?).await?.into())
    }

    async fn heartbeat(&self, request: Request<v1::HeartbeatRequest>) -> Reply<v1::HeartbeatResponse> {
        reply(v1::HeartbeatResponse { decision: self.0.decide(&request.get_ref().lease, Vec::new()).await? })
    }

    async fn report_step(&self, request: Request<v1::ReportStepRequest>) -> Reply<v1::ReportStepResponse> {
        let v1::ReportStepRequest { lease, step, metrics } = request.into_inner();
        reply(v1::ReportStepResponse { decision: self.0.decide(&lease, vec![v1::Step { step, metrics }]).await? })
    }

    async fn report_steps(&self, request: Request<v1::ReportStepsRequest>) -> Reply<v1::ReportStepResponse> {
        let v1::ReportStepsRequest { lease, steps } = request.into_inner();
        reply(v1::ReportStepResponse { decision: self.0.decide(&lease, steps).await? })
    }

    async fn report_execution(
        &self,
        request: Request<v1::ReportExecutionRequest>,
    ) -> Reply<v1::ReportExecutionResponse> {
        let request = request.into_inner();
        let (lease, leaving) = (lease(&request.lease)?, request.leaving);
        let next = self.0.report_execution(lease, request.try_into()?, leaving).await?;
        reply(v1::ReportExecutionResponse { next: next.map(Into::into) })
    }

    async fn end_trial(&self, request: Request<v1::EndTrialRequest>) -> Reply<v1::EndTrialResponse> {
        reply(v1::EndTrialResponse { trial: Some(self.0.end_trial(lease(&request.get_ref().lease)?).await?.into()) })
    }

    async fn release_worker(&self, request: Request<v1::ReleaseWorkerRequest>) -> Reply<v1::ReleaseWorkerResponse> {
        self.0.release_worker(convert::name("worker_id", request.into_inner().worker_id)?).await?;
        reply(v1::ReleaseWorkerResponse {})
    }

    async fn upload_artifact(
        &self,
        request: Request<Streaming<v1::UploadArtifactRequest>>,
    ) -> Reply<v1::UploadArtifactResponse> {
        reply(v1::UploadArtifactResponse {
            artifact: Some(transfer::upload(&self.0, request.into_inner()).await?.into()),
        })
    }

    type DownloadArtifactStream = transfer::Chunks;

    async fn download_artifact(&self, request: Request<v1::DownloadArtifactRequest>) -> Reply<transfer::Chunks> {
        reply(transfer::download(&self.0, convert::digest(&request.get_ref().sha256)?).await?)
    }

    async fn discard_checkpoint(
        &self,
        request: Request<v1::DiscardCheckpointRequest>,
    ) -> Reply<v1::DiscardCheckpointResponse> {
        let request = request.into_inner();
        let resume = self.0.discard_checkpoint(lease(&request.lease)?, convert::step(request.step)?).await?;
        reply(v1::DiscardCheckpointResponse { resume: resume.map(Into::into) })
    }

    async fn get_model(&self, request: Request<v1::GetModelRequest>) -> Reply<v1::GetModelResponse> {
        let request = request.into_inner();
        let [trial, execution] = [request.trial, request.execution].map(|number| (number > 0).then_some(number));
        let KeptModel { trial, execution, snapshot } =
            self.0.reader.model(&study(request.study)?, trial, execution).await?;
        reply(v1::GetModelResponse { trial: Some(trial.into()), execution, model: Some(snapshot.into()) })
    }

    async fn get_oracle(&self, _: Request<v1::GetOracleRequest>) -> Reply<v1::GetOracleResponse> {
        reply(v1::GetOracleResponse { oracle_id: self.0.oracle_id.clone(), version: env!("CARGO_PKG_VERSION").into() })
    }

    async fn get_trial(&self, request: Request<v1::GetTrialRequest>) -> Reply<v1::GetTrialResponse> {
        let v1::GetTrialRequest { study: name, number } = request.into_inner();
        let not_positive = || Invalid::new("number", format!("trials count from 1, found {number}"));
        let number = u32::try_from(number).ok().filter(|number| *number > 0).ok_or_else(not_positive)?;
        reply(v1::GetTrialResponse { trial: Some(self.0.reader.trial(&study(name)?, number).await?.into()) })
    }

    async fn list_trials(&self, request: Request<v1::ListTrialsRequest>) -> Reply<v1::ListTrialsResponse> {
        let request = request.into_inner();
        let size = count("page_size", request.page_size, DEFAULT_PAGE)?;
        let after = match request.page_token.as_str() {
            "" => 0,
            token => token.parse().map_err(|_| Invalid::new("page_token", "expected an earlier `next_page_token`"))?,
        };
        // One more than fits tells whether there is another page.
        let found = self.0.reader.trials(&study(request.study)?, after, size + 1).await?;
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
        let request = request.into_inner();
        let trials = self.0.reader.best_trials(&study(request.study)?, count("count", request.count, 1)?).await?;
        reply(v1::GetBestTrialsResponse { trials: trials.into_iter().map(Into::into).collect() })
    }

    async fn create_study(&self, request: Request<v1::CreateStudyRequest>) -> Reply<v1::CreateStudyResponse> {
        let study = self.0.put_study(spec(&request.get_ref().spec)?, Put::Create).await?;
        reply(v1::CreateStudyResponse { study: Some(study.into()) })
    }

    async fn get_study(&self, request: Request<v1::GetStudyRequest>) -> Reply<v1::GetStudyResponse> {
        let study = self.0.reader.study(&study(request.into_inner().study)?).await?;
        reply(v1::GetStudyResponse { study: Some(study.into()) })
    }

    async fn list_studies(&self, _: Request<v1::ListStudiesRequest>) -> Reply<v1::ListStudiesResponse> {
        reply(v1::ListStudiesResponse { studies: self.0.reader.studies().await?.into_iter().map(Into::into).collect() })
    }

    async fn update_study(&self, request: Request<v1::UpdateStudyRequest>) -> Reply<v1::UpdateStudyResponse> {
        let request = request.into_inner();
        let put = if request.allow_missing { Put::CreateOrUpdate } else { Put::Update };
        reply(v1::UpdateStudyResponse { study: Some(self.0.put_study(spec(&request.spec)?, put).await?.into()) })
    }

    async fn delete_study(&self, request: Request<v1::DeleteStudyRequest>) -> Reply<v1::DeleteStudyResponse> {
        self.0.delete_study(study(request.into_inner().study)?).await?;
        reply(v1::DeleteStudyResponse {})
    }

    async fn get_space(&self, request: Request<v1::GetSpaceRequest>) -> Reply<v1::GetSpaceResponse> {
        let study = self.0.reader.study(&study(request.into_inner().study)?).await?;
        reply(v1::GetSpaceResponse { parameters: convert::parameters(&study.spec.space) })
    }

    async fn update_space(&self, request: Request<v1::UpdateSpaceRequest>) -> Reply<v1::UpdateSpaceResponse> {
        let request = request.into_inner();
        let named = |parameter: v1::Parameter| Ok((parameter.name.clone(), parameter.try_into()?));
        let parameters = request.parameters.into_iter().map(named).collect::<Result<_, Invalid>>()?;
        let spec = self.0.update_space(study(request.study)?, parameters).await?;
        reply(v1::UpdateSpaceResponse { parameters: convert::parameters(&spec.space) })
    }

    type WatchStudyStream = ReceiverStream<Result<v1::WatchStudyResponse, Status>>;

    async fn watch_study(&self, request: Request<v1::WatchStudyRequest>) -> Reply<Self::WatchStudyStream> {
        let request = request.into_inner();
        reply(watch::start(&self.0, study(request.study)?, request.changes_only).await?.into())
    }
}
