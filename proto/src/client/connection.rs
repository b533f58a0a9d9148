//! The connection, and the deadline of every call.

use std::time::Duration;

use tonic::service::interceptor::InterceptedService;
use tonic::{Response, Status};

use super::route::Route;
use super::token::Bearer;
use super::{Address, Error};
use crate::v1::oracle_client::OracleClient;

pub(super) const DEADLINE: Duration = Duration::from_secs(30);
/// The most that protobuf allows: one trial alone may hold a thousand metrics for each of a thousand executions.
const LARGEST_ANSWER: usize = i32::MAX as usize;

pub(super) type Grpc = OracleClient<InterceptedService<Route, Bearer>>;
pub(super) type Result<T> = std::result::Result<T, Error>;

/// A client of one oracle, or of whichever of several leads. Clones share its connection, which is made, and made
/// again, as needed.
#[derive(Debug, Clone)]
pub struct Client {
    pub(super) address: Address,
    route: Route,
    pub(super) steps_before: Option<u64>,
}

impl Client {
    /// Must be called within a Tokio runtime.
    pub fn new(address: &Address) -> Self {
        Self { address: address.clone(), route: Route::new(address), steps_before: None }
    }

    /// A client for one transfer. No heartbeat queues behind its connection, which the oracle need not keep afterwards.
    pub(super) fn apart(&self) -> Self {
        Self { address: self.address.clone(), route: self.route.apart(), steps_before: None }
    }

    /// A client whose steps, snapshots and results say how many steps of their attempt the oracle has acknowledged.
    pub fn after_steps(&self, steps_before: Option<u64>) -> Self {
        Self { steps_before, ..self.clone() }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub(super) fn grpc(&self) -> Grpc {
        let grpc = OracleClient::with_interceptor(self.route.clone(), Bearer(self.address.token.clone()));
        grpc.max_decoding_message_size(LARGEST_ANSWER)
    }

    pub(super) async fn call<T>(
        &self,
        call: impl Future<Output = std::result::Result<Response<T>, Status>>,
    ) -> Result<T> {
        self.within(DEADLINE, call).await.map(Response::into_inner)
    }

    pub(super) async fn within<T>(
        &self,
        limit: Duration,
        call: impl Future<Output = std::result::Result<T, Status>>,
    ) -> Result<T> {
        tokio::time::timeout(limit, call)
            .await
            .unwrap_or_else(|_| Err(Status::deadline_exceeded(format!("no answer in {limit:?}"))))
            .map_err(|status| Error::new(&self.address, &status))
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use tuner_core::limits;

    use crate::v1;

    #[test]
    fn an_answer_may_hold_several_trials_that_are_at_every_limit() {
        let name = |number: usize| format!("{number:width$}", width = limits::NAME_BYTES);
        let execution = v1::Execution {
            metrics: (0..2 * limits::METRICS_PER_REPORT).map(|number| (name(number), 1.0)).collect(),
            failure: Some(v1::Failure { message: "x".repeat(limits::MESSAGE_BYTES), ..Default::default() }),
            ..Default::default()
        };
        // The metrics of a step and the final ones make two reports.
        let trial = limits::SPEC_BYTES + execution.encoded_len() * limits::EXECUTIONS as usize;
        assert!(3 * trial < super::LARGEST_ANSWER, "{trial}");
    }
}
