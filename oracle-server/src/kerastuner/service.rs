//! The gRPC service. An error status ends a worker or loses its result, so calls wait or answer with nothing instead.

use std::sync::Arc;
use std::time::Duration;

use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tuner_proto::convert;
use tuner_proto::keras_tuner::{self as kt, TrialStatus};

use super::chief::Chief;
use super::lease_keeper::{ClosedAt, Timeouts};
use super::wire;
use crate::Error;
use crate::engine::Engine;
use crate::error::Result;

/// Between tries while the database fails, as it does on a full disk.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

type Reply<T> = std::result::Result<Response<T>, Status>;

/// Serves one study.
pub(crate) struct Service(Arc<Chief>);

impl Service {
    pub async fn start(engine: Engine, study: String, timeouts: Timeouts) -> Result<Self> {
        Ok(Self(Arc::new(Chief::start(engine, study, timeouts).await?)))
    }

    pub fn routes(&self) -> Routes {
        Routes::new(kt::oracle_server::OracleServer::new(Self(self.0.clone())))
    }

    /// Runs until the engine shuts down.
    pub async fn keep_leases(self) {
        self.0.engine.shutdown.run_until_cancelled(self.0.leases.run()).await;
    }

    /// Repeats a call until the database takes it, since the worker will not.
    async fn retry<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        loop {
            match call().await {
                Err(error @ (Error::Store(_) | Error::Disk(_))) => tracing::debug!("{error}; a KerasTuner call waits"),
                answer => return answer,
            }
            let pause = self.0.engine.shutdown.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE));
            pause.await.ok_or(Error::ShuttingDown)?;
        }
    }

    /// Answers with nothing where there is no such trial or study for this worker, or no longer.
    async fn or_empty<T: Default, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        match self.retry(call).await {
            // An empty answer would pass for an acknowledgement.
            Err(Error::ShuttingDown) => Err(Error::ShuttingDown),
            Err(error) => {
                tracing::debug!("a KerasTuner call is ignored: {error}");
                Ok(T::default())
            }
            answer => answer,
        }
    }
}

fn closed_at<T>(request: &Request<T>) -> ClosedAt {
    request.extensions().get().cloned().unwrap_or_default()
}

#[tonic::async_trait]
impl kt::oracle_server::Oracle for Service {
    async fn create_trial(&self, request: Request<kt::CreateTrialRequest>) -> Reply<kt::CreateTrialResponse> {
        let tuner_id = convert::name("tuner_id", request.get_ref().tuner_id.clone())?;
        let trial = match self.retry(|| self.0.create_trial(&tuner_id, closed_at(&request))).await {
            Ok(trial) => trial,
            // The worker asks again, and so waits for the next oracle, or for a study of that name.
            Err(Error::ShuttingDown | Error::NoStudy { .. }) => wire::only(TrialStatus::Idle),
            Err(_) => wire::only(TrialStatus::Stopped),
        };
        Ok(Response::new(kt::CreateTrialResponse { trial: Some(trial) }))
    }

    async fn update_trial(&self, request: Request<kt::UpdateTrialRequest>) -> Reply<kt::UpdateTrialResponse> {
        let trial = self.or_empty(|| self.0.update_trial(request.get_ref(), closed_at(&request))).await?;
        Ok(Response::new(kt::UpdateTrialResponse { trial: Some(trial) }))
    }

    async fn end_trial(&self, request: Request<kt::EndTrialRequest>) -> Reply<kt::EndTrialResponse> {
        let trial = request.into_inner().trial.unwrap_or_default();
        self.or_empty(|| self.0.end_trial(&trial)).await?;
        Ok(Response::new(kt::EndTrialResponse {}))
    }

    async fn get_trial(&self, request: Request<kt::GetTrialRequest>) -> Reply<kt::GetTrialResponse> {
        let trial = self.or_empty(|| self.0.get_trial(&request.get_ref().trial_id)).await?;
        Ok(Response::new(kt::GetTrialResponse { trial: Some(trial) }))
    }

    async fn get_best_trials(&self, request: Request<kt::GetBestTrialsRequest>) -> Reply<kt::GetBestTrialsResponse> {
        let trials = self.or_empty(|| self.0.best_trials(request.get_ref().num_trials)).await?;
        Ok(Response::new(kt::GetBestTrialsResponse { trials }))
    }

    async fn get_space(&self, _: Request<kt::GetSpaceRequest>) -> Reply<kt::GetSpaceResponse> {
        let space = self.or_empty(|| self.0.space()).await?;
        Ok(Response::new(kt::GetSpaceResponse { hyperparameters: Some(space) }))
    }

    async fn update_space(&self, request: Request<kt::UpdateSpaceRequest>) -> Reply<kt::UpdateSpaceResponse> {
        self.or_empty(|| self.0.update_space(request.get_ref().hyperparameters.as_ref())).await?;
        Ok(Response::new(kt::UpdateSpaceResponse {}))
    }
}
