//! The calls that a worker makes.

use tuner_core::gang::{GangStatus, PartEnding};
use tuner_core::limits;
use tuner_core::work::{Answer, Assignment, Decision, LogChunk, Report, Request, Step};

use super::{Client, DEADLINE, Result};
use crate::convert::{present, required};
use crate::v1;

impl Client {
    pub async fn oracle_id(&self) -> Result<String> {
        Ok(self.call(self.grpc().get_oracle(v1::GetOracleRequest {})).await?.oracle_id)
    }

    /// Why the oracle cannot store writes at the moment, if that is so.
    pub async fn oracle_problem(&self) -> Result<Option<String>> {
        Ok(present(self.call(self.grpc().get_oracle(v1::GetOracleRequest {})).await?.problem))
    }

    pub async fn create_trial(&self, request: Request) -> Result<Answer> {
        let limit = request.wait + DEADLINE;
        let response = self.within(limit, self.grpc().create_trial(v1::CreateTrialRequest::from(request))).await?;
        Ok(required("answer", response.into_inner().answer)?)
    }

    pub async fn heartbeat(&self, lease: &str) -> Result<Decision> {
        let response = self.call(self.grpc().heartbeat(v1::HeartbeatRequest { lease: lease.to_owned() })).await?;
        Ok(response.decision().try_into()?)
    }

    pub async fn report_steps(&self, lease: &str, steps: &[Step], log: Option<&LogChunk>) -> Result<Decision> {
        let steps = steps.iter().cloned().map(Into::into).collect();
        let request = v1::ReportStepsRequest {
            lease: lease.to_owned(),
            steps,
            log: log.cloned().map(Into::into),
            steps_before: self.steps_before,
        };
        Ok(self.call(self.grpc().report_steps(request)).await?.decision().try_into()?)
    }

    /// Gives the worker's next assignment in the same trial, unless it is `leaving`.
    pub async fn report_execution(&self, lease: &str, report: Report, leaving: bool) -> Result<Option<Assignment>> {
        let request = v1::ReportExecutionRequest {
            lease: lease.to_owned(),
            warnings: limits::clip_warnings(&report.warnings),
            unclear: report.unclear.as_deref().map(limits::clip).unwrap_or_default(),
            leaving,
            steps_before: self.steps_before,
            ..report.into()
        };
        Ok(self.call(self.grpc().report_execution(request)).await?.next.map(TryInto::try_into).transpose()?)
    }

    pub async fn end_trial(&self, lease: &str) -> Result<tuner_core::Trial> {
        let response = self.call(self.grpc().end_trial(v1::EndTrialRequest { lease: lease.to_owned() })).await?;
        Ok(required("trial", response.trial)?)
    }

    #[doc(hidden)]
    pub async fn sync_gang(&self, lease: &str, ending: Option<PartEnding>) -> Result<GangStatus> {
        let request = v1::SyncGangRequest { lease: lease.to_owned(), ending: ending.map(Into::into) };
        Ok(self.call(self.grpc().sync_gang(request)).await?.try_into()?)
    }

    pub async fn release_worker(&self, worker: &str) -> Result<()> {
        self.report_blocked(worker, "").await
    }

    /// Releases a worker that stays, and says why it can take no work.
    pub async fn report_blocked(&self, worker: &str, problem: &str) -> Result<()> {
        let request = v1::ReleaseWorkerRequest { worker_id: worker.to_owned(), problem: problem.to_owned() };
        self.call(self.grpc().release_worker(request)).await.map(drop)
    }
}
