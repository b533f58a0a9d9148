//! The gRPC service. An error status ends a worker or loses its result, so calls wait or answer with nothing instead.

use std::sync::Arc;
use std::time::Duration;

use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tuner_proto::convert;
use tuner_proto::keras_tuner::{self as kt, TrialStatus};

use super::chief::Chief;
use super::lease_keeper::ClosedAt;
use super::wire;
use crate::Error;
use crate::error::Result;

/// Between tries while the database fails, as it does on a full disk.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

type Reply<T> = std::result::Result<Response<T>, Status>;

impl Chief {
    pub fn routes(self: Arc<Self>) -> Routes {
        Routes::new(kt::oracle_server::OracleServer::from_arc(self))
    }

    /// Repeats a call until the database takes it, since the worker will not.
    async fn retry<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        loop {
            match call().await {
                Err(error @ (Error::Store(_) | Error::Disk(_))) => tracing::debug!("{error}; a KerasTuner call waits"),
                answer => return answer,
            }
            let pause = self.engine.shutdown.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE));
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
impl kt::oracle_server::Oracle for Chief {
    async fn create_trial(&self, request: Request<kt::CreateTrialRequest>) -> Reply<kt::CreateTrialResponse> {
        let tuner_id = convert::name("tuner_id", request.get_ref().tuner_id.clone())?;
        let trial = match self.retry(|| self.claim(&tuner_id, closed_at(&request))).await {
            Ok(trial) => trial,
            // The worker asks again, and so waits for the next oracle, or for a study of that name.
            Err(Error::ShuttingDown | Error::NoStudy { .. }) => wire::only(TrialStatus::Idle),
            Err(_) => wire::only(TrialStatus::Stopped),
        };
        Ok(Response::new(kt::CreateTrialResponse { trial: Some(trial) }))
    }

    async fn update_trial(&self, request: Request<kt::UpdateTrialRequest>) -> Reply<kt::UpdateTrialResponse> {
        let trial = self.or_empty(|| self.report_step(request.get_ref(), closed_at(&request))).await?;
        Ok(Response::new(kt::UpdateTrialResponse { trial: Some(trial) }))
    }

    async fn end_trial(&self, request: Request<kt::EndTrialRequest>) -> Reply<kt::EndTrialResponse> {
        let trial = request.into_inner().trial.unwrap_or_default();
        self.or_empty(|| self.report_end(&trial)).await?;
        Ok(Response::new(kt::EndTrialResponse {}))
    }

    async fn get_trial(&self, request: Request<kt::GetTrialRequest>) -> Reply<kt::GetTrialResponse> {
        let trial = self.or_empty(|| self.trial(&request.get_ref().trial_id)).await?;
        Ok(Response::new(kt::GetTrialResponse { trial: Some(trial) }))
    }

    async fn get_best_trials(&self, request: Request<kt::GetBestTrialsRequest>) -> Reply<kt::GetBestTrialsResponse> {
        let trials = self.or_empty(|| self.best_trials(request.get_ref().num_trials)).await?;
        Ok(Response::new(kt::GetBestTrialsResponse { trials }))
    }

    async fn get_space(&self, _: Request<kt::GetSpaceRequest>) -> Reply<kt::GetSpaceResponse> {
        let space = self.or_empty(|| self.space()).await?;
        Ok(Response::new(kt::GetSpaceResponse { hyperparameters: Some(space) }))
    }

    async fn update_space(&self, request: Request<kt::UpdateSpaceRequest>) -> Reply<kt::UpdateSpaceResponse> {
        self.or_empty(|| self.declare(request.get_ref().hyperparameters.as_ref())).await?;
        Ok(Response::new(kt::UpdateSpaceResponse {}))
    }
}
