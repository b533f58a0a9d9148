//! An oracle on PostgreSQL, which stands by until it can lead, and again whenever it loses the lead.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{any, get};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic_health::server::HealthReporter;
use tuner_proto::STANDS_BY;

use crate::artifacts::{self, Artifacts};
use crate::metrics::Metrics;
use crate::port::Site;
use crate::schema::CALLS;
use crate::store::{Candidate, Lead, Placement, Store};
use crate::term::{Node, SHUTDOWN_GRACE, Term};
use crate::{ArtifactPlace, Error, Postgres, StartError, Unusable, health, metrics_page};

const TRY_EVERY: Duration = Duration::from_millis(250);
/// How long a leader waits for its session before it asks on another whether it still has the lock.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Standby {
    database: Postgres,
    candidate: Candidate,
    place: Option<ArtifactPlace>,
    /// Once they were found, a bucket that is away keeps nobody from leading.
    has_found_artifacts: bool,
}

impl Standby {
    /// Fails now for whatever would keep this oracle from taking over later.
    pub async fn new(node: &Node, database: Postgres) -> Result<Self, StartError> {
        let (placement, place) = (database.check().await?, node.config.artifacts.clone());
        let mut standby =
            Self { candidate: Candidate::new(database.clone()), database, place, has_found_artifacts: false };
        standby.find_artifacts(placement).await?;
        Ok(standby)
    }

    /// A database has no place for them until its first leader has begun.
    async fn find_artifacts(&mut self, placement: Option<Placement>) -> Result<(), StartError> {
        if let Some(placement) = placement.filter(|_| !self.has_found_artifacts) {
            artifacts::check_place(placement, self.place.as_ref()).await?;
            self.has_found_artifacts = true;
        }
        Ok(())
    }

    /// Leads, unless another oracle does.
    pub async fn try_to_lead(&mut self, node: &Node) -> Result<Option<(Term, Lead)>, StartError> {
        match self.candidate.try_lock().await.map_err(|error| self.database.unusable(error))? {
            Some((store, lead)) => self.take_over(node, store, lead).await.map(Some),
            None => Ok(None),
        }
    }

    /// Turns calls away until this oracle leads, or until `stop`. Fails only if it never could lead.
    pub async fn wait(&mut self, node: &Node, stop: &CancellationToken) -> Result<Option<(Term, Lead)>, StartError> {
        let closing = stop.child_token();
        let mut server = tokio::spawn(node.port.clone().serve(site().await, closing.clone()));
        let led = stop.run_until_cancelled(self.lead_when_free(node)).await;
        // Only now, so that clients go on waiting through a slow takeover. The term is next in line for the port.
        closing.cancel();
        if led.is_none() && tokio::time::timeout(SHUTDOWN_GRACE, &mut server).await.is_err() {
            server.abort();
        }
        led.transpose()
    }

    async fn lead_when_free(&mut self, node: &Node) -> Result<(Term, Lead), StartError> {
        let mut outage = None;
        loop {
            match self.try_to_lead(node).await {
                Ok(Some(led)) => return Ok(led),
                Ok(None) if outage.take().is_some() => tracing::info!("the database answers, and another oracle leads"),
                Ok(None) if self.has_found_artifacts => {}
                Ok(None) => self.find_artifacts(self.database.check().await.unwrap_or_default()).await?,
                Err(error) if is_passing(&error) => note(&mut outage, error),
                Err(error) => return Err(error),
            }
            sleep(TRY_EVERY).await;
        }
    }

    async fn take_over(&mut self, node: &Node, mut store: Store, lead: Lead) -> Result<(Term, Lead), StartError> {
        let begin = async {
            store.begin_term().await.map_err(|cause| self.database.unusable(cause))?;
            let placement = store.placement().await.map_err(Error::from)?;
            let mut place = self.place.clone();
            if placement.is_none() && place.is_none() {
                let own = std::path::absolute(node.config.folder.artifacts_path()).map_err(Error::from)?;
                tracing::warn!("without `--artifacts`, checkpoints and models are lost with this node");
                place = Some(ArtifactPlace::Folder(own));
            }
            self.find_artifacts(placement).await?;
            let artifacts = Artifacts::open(&node.config.folder, place.as_ref(), &mut store).await?;
            self.has_found_artifacts = true;
            Term::begin(node, store, self.database.reader().map_err(Error::from)?, artifacts).await
        };
        let term = tokio::select! {
            term = begin => term?,
            () = lost(&lead, || true) => {
                let cause = io::Error::other("the session has ended during the takeover");
                return Err(self.database.unusable(sqlx::Error::from(cause)));
            }
        };
        tracing::info!(database = %self.database, "leading");
        Ok((term, lead))
    }

    /// Completes when a term's session has ended, or can no longer be reached.
    pub async fn deposed(&self, term: &Term, lead: &Lead) {
        let follow_password = async {
            loop {
                sleep(Lead::RENEW_EVERY).await;
                self.database.renew(&term.engine.reader);
            }
        };
        tokio::select! {
            () = term.engine.writer_gone() => {}
            () = lost(lead, || term.engine.busy_for() >= PATIENCE) => {}
            () = follow_password => {}
        }
    }
}

/// A slow query and a cut cable look alike to the session that waits, so only another can tell them apart.
async fn lost(lead: &Lead, is_waiting: impl Fn() -> bool) {
    loop {
        sleep(Lead::RENEW_EVERY).await;
        if is_waiting() && !lead.is_held().await {
            return;
        }
    }
}

fn is_passing(error: &StartError) -> bool {
    matches!(
        error,
        StartError::Postgres { cause: Unusable::Disk(_) | Unusable::Other(_), .. }
            | StartError::Load(Error::Store(_) | Error::ShuttingDown)
    )
}

/// Logs each cause once.
fn note(outage: &mut Option<String>, error: StartError) {
    if outage.replace(error.to_string()) != Some(error.to_string()) {
        tracing::warn!("{error}; trying again until it works");
    }
}

/// What the port serves meanwhile. Each answer is one that makes a client or a load balancer try another address.
async fn site() -> Site {
    let (reporter, metrics) = (HealthReporter::new(), Arc::<Metrics>::default());
    health::announce(&reporter, false).await;
    let refusal = async || Status::unavailable(STANDS_BY).into_http::<axum::body::Body>();
    let calls = health::service(&reporter).into_axum_router().route(&format!("{CALLS}{{*method}}"), any(refusal));
    let pages = Router::new()
        .route("/healthz", get((StatusCode::SERVICE_UNAVAILABLE, "standby\n")))
        .merge(metrics_page::page_of_standby(metrics.clone()))
        .fallback(any((StatusCode::SERVICE_UNAVAILABLE, format!("{STANDS_BY}\n"))));
    Site { calls: calls.into(), pages, metrics }
}
