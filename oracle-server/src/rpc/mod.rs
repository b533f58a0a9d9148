//! The gRPC service. Each handler converts its input, makes one call and converts the result.

mod fields;
mod lists;
mod page;
mod transfer;
mod watch;

use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use tuner_core::{Annotation, KeptModel, Notes, limits};
use tuner_proto::convert::{self, Invalid};
use tuner_proto::v1;

use self::fields::{given, lease, spec, study, trial_number};
use crate::dashboard::Pages;
use crate::engine::{Engine, Put, Steering, Training};

type Reply<T> = Result<Response<T>, Status>;

fn reply<T>(message: T) -> Reply<T> {
    Ok(Response::new(message))
}

/// Serves an [`Engine`] over gRPC. The guard around the port has already let each call in.
pub struct Service {
    pub engine: Engine,
    pub pages: Pages,
}

impl Service {
    async fn steer(&self, name: String, steering: Steering) -> Result<Option<v1::Study>, Status> {
        Ok(Some(self.engine.steer(study(name)?, steering).await?.into()))
    }

    async fn decide(&self, request: v1::ReportStepsRequest) -> Result<i32, Status> {
        let (steps, log) = (convert::steps(request.steps)?, request.log.map(TryInto::try_into).transpose()?);
        let decision = self.engine.report_steps(lease(&request.lease, request.steps_before)?, steps, log).await?;
        Ok(v1::Decision::from(decision).into())
    }
}

#[tonic::async_trait]
impl v1::oracle_server::Oracle for Service {
    async fn create_trial(&self, request: Request<v1::CreateTrialRequest>) -> Reply<v1::CreateTrialResponse> {
        reply(self.engine.create_trial(request.into_inner().try_into()?).await?.into())
    }

    async fn heartbeat(&self, request: Request<v1::HeartbeatRequest>) -> Reply<v1::HeartbeatResponse> {
        let request = v1::ReportStepsRequest { lease: request.into_inner().lease, ..Default::default() };
        reply(v1::HeartbeatResponse { decision: self.decide(request).await? })
    }

    async fn report_step(&self, request: Request<v1::ReportStepRequest>) -> Reply<v1::ReportStepResponse> {
        let v1::ReportStepRequest { lease, step, metrics } = request.into_inner();
        let steps = vec![v1::Step { step, metrics, erase: Vec::new() }];
        self.report_steps(Request::new(v1::ReportStepsRequest { lease, steps, ..Default::default() })).await
    }

    async fn report_steps(&self, request: Request<v1::ReportStepsRequest>) -> Reply<v1::ReportStepResponse> {
        reply(v1::ReportStepResponse { decision: self.decide(request.into_inner()).await? })
    }

    async fn report_execution(
        &self,
        request: Request<v1::ReportExecutionRequest>,
    ) -> Reply<v1::ReportExecutionResponse> {
        let request = request.into_inner();
        let (lease, leaving) = (lease(&request.lease, request.steps_before)?, request.leaving);
        let next = self.engine.report_execution(lease, request.try_into()?, leaving).await?;
        reply(v1::ReportExecutionResponse { next: next.map(Into::into) })
    }

    async fn end_trial(&self, request: Request<v1::EndTrialRequest>) -> Reply<v1::EndTrialResponse> {
        reply(v1::EndTrialResponse {
            trial: Some(self.engine.end_trial(lease(&request.into_inner().lease, None)?.lease).await?.into()),
        })
    }

    async fn sync_gang(&self, request: Request<v1::SyncGangRequest>) -> Reply<v1::SyncGangResponse> {
        let request = request.into_inner();
        reply(self.engine.sync_gang(lease(&request.lease, None)?.lease, request.ending.map(Into::into)).await?.into())
    }

    async fn release_worker(&self, request: Request<v1::ReleaseWorkerRequest>) -> Reply<v1::ReleaseWorkerResponse> {
        let v1::ReleaseWorkerRequest { worker_id, problem } = request.into_inner();
        let problem = convert::present(limits::clip(&problem));
        self.engine.release_worker(convert::name("worker_id", worker_id)?, problem).await?;
        reply(v1::ReleaseWorkerResponse {})
    }

    async fn upload_artifact(
        &self,
        request: Request<Streaming<v1::UploadArtifactRequest>>,
    ) -> Reply<v1::UploadArtifactResponse> {
        reply(v1::UploadArtifactResponse {
            artifact: Some(transfer::upload(&self.engine, request.into_inner()).await?.into()),
        })
    }

    type DownloadArtifactStream = transfer::Chunks;

    async fn download_artifact(&self, request: Request<v1::DownloadArtifactRequest>) -> Reply<transfer::Chunks> {
        reply(transfer::download(&self.engine, convert::digest(&request.into_inner().sha256)?).await?)
    }

    async fn discard_checkpoint(
        &self,
        request: Request<v1::DiscardCheckpointRequest>,
    ) -> Reply<v1::DiscardCheckpointResponse> {
        let request = request.into_inner();
        let resume =
            self.engine.discard_checkpoint(lease(&request.lease, None)?.lease, convert::step(request.step)?).await?;
        reply(v1::DiscardCheckpointResponse { resume: resume.map(Into::into) })
    }

    async fn get_model(&self, request: Request<v1::GetModelRequest>) -> Reply<v1::GetModelResponse> {
        let request = request.into_inner();
        let [trial, execution] = [request.trial, request.execution].map(given);
        let KeptModel { trial, execution, snapshot } =
            self.engine.reader.model(&study(request.study)?, trial, execution).await?;
        reply(v1::GetModelResponse { trial: Some(trial.into()), execution, model: Some(snapshot.into()) })
    }

    async fn get_oracle(&self, _: Request<v1::GetOracleRequest>) -> Reply<v1::GetOracleResponse> {
        reply(v1::GetOracleResponse {
            oracle_id: self.engine.oracle_id.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            problem: self.engine.problem().unwrap_or_default(),
        })
    }

    async fn get_trial(&self, request: Request<v1::GetTrialRequest>) -> Reply<v1::GetTrialResponse> {
        let v1::GetTrialRequest { study: name, number } = request.into_inner();
        let number = trial_number("number", number)?;
        reply(v1::GetTrialResponse { trial: Some(self.engine.reader.trial(&study(name)?, number).await?.into()) })
    }

    async fn get_logs(&self, request: Request<v1::GetLogsRequest>) -> Reply<v1::GetLogsResponse> {
        reply(lists::logs(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_trials(&self, request: Request<v1::ListTrialsRequest>) -> Reply<v1::ListTrialsResponse> {
        reply(lists::trials(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_trial_columns(
        &self,
        request: Request<v1::ListTrialColumnsRequest>,
    ) -> Reply<v1::ListTrialColumnsResponse> {
        reply(lists::columns(&self.engine.reader, request.into_inner()).await?)
    }

    async fn get_best_trials(&self, request: Request<v1::GetBestTrialsRequest>) -> Reply<v1::GetBestTrialsResponse> {
        reply(lists::best(&self.engine.reader, request.into_inner()).await?)
    }

    async fn get_advice(&self, request: Request<v1::GetAdviceRequest>) -> Reply<v1::GetAdviceResponse> {
        reply(lists::advice(&self.engine.reader, request.into_inner()).await?)
    }

    async fn get_lineage(&self, request: Request<v1::GetLineageRequest>) -> Reply<v1::GetLineageResponse> {
        reply(lists::lineage(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_steps(&self, request: Request<v1::ListStepsRequest>) -> Reply<v1::ListStepsResponse> {
        reply(lists::steps(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_metric_names(
        &self,
        request: Request<v1::ListMetricNamesRequest>,
    ) -> Reply<v1::ListMetricNamesResponse> {
        reply(lists::metric_names(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_durations(&self, request: Request<v1::ListDurationsRequest>) -> Reply<v1::ListDurationsResponse> {
        reply(lists::durations(&self.engine.reader, request.into_inner()).await?)
    }

    async fn get_records(&self, request: Request<v1::GetRecordsRequest>) -> Reply<v1::GetRecordsResponse> {
        reply(self.engine.reader.records(&study(request.into_inner().study)?).await?.into())
    }

    async fn get_report(&self, request: Request<v1::GetReportRequest>) -> Reply<v1::GetReportResponse> {
        reply(v1::GetReportResponse { html: self.pages.report(study(request.into_inner().study)?).await? })
    }

    async fn list_attempts(&self, request: Request<v1::ListAttemptsRequest>) -> Reply<v1::ListAttemptsResponse> {
        reply(lists::attempts(&self.engine.reader, request.into_inner()).await?)
    }

    async fn list_workers(&self, request: Request<v1::ListWorkersRequest>) -> Reply<v1::ListWorkersResponse> {
        reply(lists::workers(&self.engine.reader, request.into_inner()).await?)
    }

    async fn create_study(&self, request: Request<v1::CreateStudyRequest>) -> Reply<v1::CreateStudyResponse> {
        let study = self.engine.put_study(spec(&request.into_inner().spec)?, Put::Create).await?;
        reply(v1::CreateStudyResponse { study: Some(study.into()) })
    }

    async fn get_study(&self, request: Request<v1::GetStudyRequest>) -> Reply<v1::GetStudyResponse> {
        let study = self.engine.reader.study(&study(request.into_inner().study)?).await?;
        reply(v1::GetStudyResponse { study: Some(study.into()) })
    }

    async fn list_studies(&self, request: Request<v1::ListStudiesRequest>) -> Reply<v1::ListStudiesResponse> {
        reply(lists::studies(&self.engine.reader, request.into_inner()).await?)
    }

    async fn update_study(&self, request: Request<v1::UpdateStudyRequest>) -> Reply<v1::UpdateStudyResponse> {
        let request = request.into_inner();
        let put = if request.allow_missing { Put::CreateOrUpdate } else { Put::Update };
        let spec = convert::with_scripts(spec(&request.spec)?, &request.scripts)?;
        let training = if request.same_training { Training::Same } else { Training::MayDiffer };
        reply(v1::UpdateStudyResponse { study: Some(self.engine.put_study_as(spec, put, training).await?.into()) })
    }

    async fn delete_study(&self, request: Request<v1::DeleteStudyRequest>) -> Reply<v1::DeleteStudyResponse> {
        self.engine.delete_study(study(request.into_inner().study)?).await?;
        reply(v1::DeleteStudyResponse {})
    }

    async fn pause_study(&self, request: Request<v1::PauseStudyRequest>) -> Reply<v1::PauseStudyResponse> {
        reply(v1::PauseStudyResponse { study: self.steer(request.into_inner().study, Steering::Pause).await? })
    }

    async fn resume_study(&self, request: Request<v1::ResumeStudyRequest>) -> Reply<v1::ResumeStudyResponse> {
        reply(v1::ResumeStudyResponse { study: self.steer(request.into_inner().study, Steering::Resume).await? })
    }

    async fn retry_trials(&self, request: Request<v1::RetryTrialsRequest>) -> Reply<v1::RetryTrialsResponse> {
        let v1::RetryTrialsRequest { study, trials } = request.into_inner();
        reply(v1::RetryTrialsResponse { study: self.steer(study, Steering::Retry(trials)).await? })
    }

    async fn add_points(&self, request: Request<v1::AddPointsRequest>) -> Reply<v1::AddPointsResponse> {
        let v1::AddPointsRequest { study: name, points, again } = request.into_inner();
        let points = points.into_iter().map(TryInto::try_into).collect::<Result<_, Invalid>>()?;
        let (study, tried) = self.engine.add_points(study(name)?, points, again).await?;
        let tried_by = tried.into_iter().map(Option::unwrap_or_default).collect();
        reply(v1::AddPointsResponse { study: Some(study.into()), tried_by })
    }

    async fn stop_trial(&self, request: Request<v1::StopTrialRequest>) -> Reply<v1::StopTrialResponse> {
        let v1::StopTrialRequest { study, trial } = request.into_inner();
        let trial = given(trial).ok_or_else(|| Invalid::new("trial", "trials count from 1, found 0"))?;
        self.steer(study.clone(), Steering::Stop(trial)).await?;
        reply(v1::StopTrialResponse { trial: Some(self.engine.reader.trial(&study, trial).await?.into()) })
    }

    async fn set_trials_aside(&self, request: Request<v1::SetTrialsAsideRequest>) -> Reply<v1::SetTrialsAsideResponse> {
        let v1::SetTrialsAsideRequest { study, trials, reason, undo } = request.into_inner();
        let reason = convert::present(limits::clip(reason.trim())).unwrap_or_else(|| "no reason given".to_owned());
        let steering = match undo {
            true => Steering::BringBack(trials),
            false if trials.is_empty() => return Err(Invalid::new("trials", "expected some, found none").into()),
            false => Steering::SetAside(trials, reason),
        };
        reply(v1::SetTrialsAsideResponse { study: self.steer(study, steering).await? })
    }

    async fn annotate(&self, request: Request<v1::AnnotateRequest>) -> Reply<v1::AnnotateResponse> {
        let v1::AnnotateRequest { study: name, trial, note, add_tags, remove_tags } = request.into_inner();
        let annotation = Annotation::new(note, add_tags, remove_tags);
        let Notes { note, tags, .. } = self.engine.annotate(study(name)?, given(trial), annotation).await?;
        reply(v1::AnnotateResponse { note: note.unwrap_or_default(), tags: tags.into_iter().collect() })
    }

    async fn add_trials(&self, request: Request<v1::AddTrialsRequest>) -> Reply<v1::AddTrialsResponse> {
        let request = request.into_inner();
        let trials = request.trials.into_iter().map(TryInto::try_into).collect::<Result<_, Invalid>>()?;
        let first = self.engine.add_trials(study(request.study)?, trials, request.trials_before).await?;
        reply(v1::AddTrialsResponse { first })
    }

    async fn get_space(&self, request: Request<v1::GetSpaceRequest>) -> Reply<v1::GetSpaceResponse> {
        let study = self.engine.reader.study(&study(request.into_inner().study)?).await?;
        reply(v1::GetSpaceResponse { parameters: convert::parameters(&study.spec.space) })
    }

    async fn update_space(&self, request: Request<v1::UpdateSpaceRequest>) -> Reply<v1::UpdateSpaceResponse> {
        let request = request.into_inner();
        let named = |parameter: v1::Parameter| Ok((parameter.name.clone(), parameter.try_into()?));
        let parameters = request.parameters.into_iter().map(named).collect::<Result<_, Invalid>>()?;
        let spec = self.engine.update_space(study(request.study)?, parameters).await?;
        reply(v1::UpdateSpaceResponse { parameters: convert::parameters(&spec.space) })
    }

    type BackupStream = transfer::Pieces;

    async fn backup(&self, _: Request<v1::BackupRequest>) -> Reply<transfer::Pieces> {
        reply(transfer::backup(&self.engine))
    }

    type WatchStudyStream = ReceiverStream<Result<v1::WatchStudyResponse, Status>>;

    async fn watch_study(&self, request: Request<v1::WatchStudyRequest>) -> Reply<Self::WatchStudyStream> {
        let request = request.into_inner();
        reply(watch::start(&self.engine, study(request.study)?, request.changes_only).await?.into())
    }
}
