//! The connections that read, so that a query never delays a write.

use std::sync::Arc;

use super::orders::Orders;
use crate::sql::Pool;

pub(super) const CONNECTIONS: u32 = 4;

/// Read-only access to an oracle's database, whether or not an oracle is running on it.
#[derive(Debug, Clone)]
pub struct Reader {
    pub(super) pool: Pool,
    /// For the samplers alone, so that no worker waits for its trial behind watchers and reports.
    pub(super) reserve: Pool,
    pub(super) orders: Arc<Orders>,
}

impl Reader {
    pub(super) fn new(pool: Pool) -> Self {
        Self { reserve: pool.another(), pool, orders: Arc::default() }
    }

    /// A reader of the same server with connections of its own, which belong to the runtime that first uses them.
    pub(crate) fn of_same_server(&self) -> Option<Self> {
        matches!(self.pool, Pool::Postgres(_)).then(|| Self::new(self.pool.another()))
    }

    pub(crate) async fn close(&self) {
        tokio::join!(self.pool.close(), self.reserve.close());
    }
}
