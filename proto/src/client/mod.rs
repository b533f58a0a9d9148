//! A client of the oracle, in which every call has a deadline.

mod address;
mod artifacts;
mod error;
mod reports;
mod studies;
mod token;
mod work;

use std::time::Duration;

use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status};

pub use self::address::Address;
pub use self::error::Error;
pub use self::studies::{Update, Watch};
use self::token::Bearer;
pub use self::token::Token;
use crate::v1::oracle_client::OracleClient;

const DEADLINE: Duration = Duration::from_secs(30);
const LARGEST_ANSWER: usize = 256 * 1024 * 1024;

type Grpc = OracleClient<InterceptedService<Channel, Bearer>>;
type Result<T> = std::result::Result<T, Error>;

/// A client of one oracle. Clones share its connections, which are made, and made again, as needed.
#[derive(Debug, Clone)]
pub struct Client {
    address: Address,
    grpc: Grpc,
    /// Artifacts have a connection of their own, so that no heartbeat queues behind one.
    bulk: Grpc,
}

impl Client {
    /// Must be called within a Tokio runtime.
    pub fn new(address: &Address) -> Self {
        let endpoint = Endpoint::from(address.uri.clone())
            .connect_timeout(Duration::from_secs(5))
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20));
        let connection = || {
            OracleClient::with_interceptor(endpoint.connect_lazy(), Bearer::new(address.token.as_ref()))
                .max_decoding_message_size(LARGEST_ANSWER)
        };
        Self { address: address.clone(), grpc: connection(), bulk: connection() }
    }

    fn grpc(&self) -> Grpc {
        self.grpc.clone()
    }

    async fn call<T>(&self, call: impl Future<Output = std::result::Result<Response<T>, Status>>) -> Result<T> {
        self.within(DEADLINE, call).await.map(Response::into_inner)
    }

    async fn within<T>(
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
