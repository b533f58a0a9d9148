//! Sending each call to whichever of several oracles leads.
//!
//! The leader is the one that answers `GetOracle`. It is kept until a call finds it unavailable. That call fails as it
//! would with one address, and the next one looks again.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::error::Elapsed;
use tokio::time::{Instant, sleep, timeout};
use tonic::body::Body;
use tonic::codegen::http::{Request, Response};
use tonic::codegen::{BoxFuture, Service, StdError};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};

use super::token::Bearer;
use super::{Address, Error, STANDS_BY};
use crate::v1::oracle_client::OracleClient;
use crate::v1::{GetOracleRequest, GetOracleResponse};

/// A frozen oracle takes connections, and never answers. One that is slower than this to answer is asked again.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a call waits for a standby to take over. The server drops a silent leader after 10 s.
const TAKEOVER: Duration = Duration::from_secs(15);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// An oracle's place in the list, and its answer.
type Probe = (usize, Result<Result<tonic::Response<GetOracleResponse>, Status>, Elapsed>);

/// A connection to each oracle, which is made, and made again, as needed.
#[derive(Debug, Clone)]
pub(super) struct Route {
    channels: Arc<[Channel]>,
    oracles: Arc<Oracles>,
}

/// What all of a client's connections share.
#[derive(Debug)]
struct Oracles {
    address: Address,
    endpoints: Vec<Endpoint>,
    leader: watch::Sender<Option<usize>>,
    /// One search serves all the calls that wait.
    searching: Mutex<()>,
}

impl Route {
    pub fn new(address: &Address) -> Self {
        let (endpoints, (leader, searching)) = (address.endpoints(), Default::default());
        Self::to(Arc::new(Oracles { address: address.clone(), endpoints, leader, searching }))
    }

    /// The same way, on connections of its own.
    pub fn apart(&self) -> Self {
        Self::to(self.oracles.clone())
    }

    fn to(oracles: Arc<Oracles>) -> Self {
        Self { channels: oracles.endpoints.iter().map(Endpoint::connect_lazy).collect(), oracles }
    }

    async fn send(self, request: Request<Body>) -> Result<Response<Body>, StdError> {
        let leader = if self.channels.len() == 1 { 0 } else { self.leader().await? };
        let mut channel = self.channels[leader].clone();
        std::future::poll_fn(|context| channel.poll_ready(context)).await?;
        let answer = channel.call(request).await;
        let is_available = answer.as_ref().is_ok_and(|answer| {
            let code = answer.headers().get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()));
            answer.status().is_success() && code != Some(Code::Unavailable)
        });
        if !is_available {
            self.oracles.leader.send_if_modified(|known| known.take_if(|known| *known == leader).is_some());
        }
        Ok(answer?)
    }

    async fn leader(&self) -> Result<usize, Status> {
        let (deadline, mut pause) = (Instant::now() + TAKEOVER, SHORTEST_PAUSE);
        let _turn = self.oracles.searching.lock().await;
        loop {
            if let Some(leader) = *self.oracles.leader.borrow() {
                return Ok(leader);
            }
            match self.probe_all().await {
                Ok(leader) => drop(self.oracles.leader.send_replace(Some(leader))),
                Err(refusals) if Instant::now() < deadline && refusals.iter().any(|it| it.message() == STANDS_BY) => {
                    sleep(pause).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
                Err(refusals) => return Err(self.explain(refusals)),
            }
        }
    }

    /// The first that answers, or else what each has said.
    async fn probe_all(&self) -> Result<usize, Vec<Status>> {
        let mut probes = JoinSet::new();
        for (index, channel) in self.channels.iter().enumerate() {
            let bearer = Bearer(self.oracles.address.token.clone());
            let mut grpc = OracleClient::with_interceptor(channel.clone(), bearer);
            probes.spawn(async move { (index, timeout(PROBE_TIMEOUT, grpc.get_oracle(GetOracleRequest {})).await) });
        }
        let mut refusals = vec![Status::unavailable(format!("no answer in {PROBE_TIMEOUT:?}")); self.channels.len()];
        while let Some(Ok((index, answer))) = probes.join_next().await {
            match answer {
                Ok(Ok(first)) => {
                    tokio::spawn(warn_of_strangers(probes, first.into_inner().oracle_id, self.oracles.clone()));
                    return Ok(index);
                }
                Ok(Err(refusal)) => refusals[index] = refusal,
                Err(_) => {}
            }
        }
        Err(refusals)
    }

    /// A wrong token or certificate is told as it would be for one address.
    fn explain(&self, refusals: Vec<Status>) -> Status {
        let mut causes = Vec::new();
        for refusal in refusals {
            match Error::new(&self.oracles.address, &refusal) {
                Error::Unavailable { cause, .. } if cause == STANDS_BY => causes.push("a standby".to_owned()),
                Error::Unavailable { cause, .. } => causes.push(cause),
                _ => return refusal,
            }
        }
        Status::unavailable(format!("none leads. In their order: {}", causes.join("; ")))
    }
}

/// A list must name one oracle's nodes, since whichever answers first gets the calls.
async fn warn_of_strangers(mut probes: JoinSet<Probe>, id: String, oracles: Arc<Oracles>) {
    while let Some(Ok((_, answer))) = probes.join_next().await {
        if answer.is_ok_and(|answer| answer.is_ok_and(|other| other.get_ref().oracle_id != id)) {
            tracing::warn!(
                "{} are separate oracles, and either may be asked; give them one `--database`",
                oracles.address
            );
        }
    }
}

impl Service<Request<Body>> for Route {
    type Response = Response<Body>;
    type Error = StdError;
    type Future = BoxFuture<Self::Response, StdError>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), StdError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        Box::pin(self.clone().send(request))
    }
}
