//! Queries about attempts, for a client that names them by their leases.

use tuner_core::Metrics;
use tuner_core::lifecycle::AttemptId;

use super::{Reader, StoredAttempt, StoredStudy, StudyId, studies};
use crate::Error;
use crate::error::Result;
use crate::lease::Lease;
use crate::sql::query;

impl Reader {
    pub(crate) async fn stored_study(&self, name: &str) -> Result<StoredStudy> {
        studies::named(&mut self.pool.connection().await?, name).await
    }

    /// The attempt that was given this lease, whether or not it has ended.
    pub(crate) async fn attempt(&self, lease: Lease) -> Result<StoredAttempt> {
        let stored = self.numbered_attempt(lease.study, lease.attempt).await?;
        if stored.attempt.secret == lease.secret { Ok(stored) } else { Err(Error::NoLease) }
    }

    pub(crate) async fn lease(&self, study: StudyId, id: AttemptId) -> Result<Lease> {
        Ok(Lease::of(study, &self.numbered_attempt(study, id).await?.attempt))
    }

    pub(crate) async fn live_attempts(&self, study: &str) -> Result<Vec<StoredAttempt>> {
        let sql = "SELECT * FROM attempts WHERE study = (SELECT id FROM studies WHERE name = ?) AND outcome IS NULL";
        Ok(query(sql).bind(study).all(&mut self.pool.connection().await?).await?)
    }

    /// The value of each metric of a lease's execution at the highest step that has it.
    pub(crate) async fn latest_metrics(&self, lease: Lease) -> Result<Metrics> {
        Ok(super::metrics::latest(&mut self.pool.connection().await?, lease.study, lease.execution()).await?)
    }

    async fn numbered_attempt(&self, study: StudyId, id: AttemptId) -> Result<StoredAttempt> {
        super::attempts::numbered(&mut self.pool.connection().await?, study, id).await?.ok_or(Error::NoLease)
    }
}
