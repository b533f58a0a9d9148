//! The connections that read, so that a query never delays a write.

use std::sync::Arc;

use sqlx::SqlitePool;

use super::orders::Orders;

/// Read-only access to an oracle's folder, whether or not an oracle is running there.
#[derive(Debug, Clone)]
pub struct Reader {
    pub(super) pool: SqlitePool,
    /// For the samplers alone, so that no worker waits for its trial behind watchers and reports.
    pub(super) reserve: SqlitePool,
    pub(super) orders: Arc<Orders>,
}

impl Reader {
    pub(super) fn new(pool: SqlitePool) -> Self {
        let reserve = pool.options().clone().connect_lazy_with(pool.connect_options().as_ref().clone());
        Self { pool, reserve, orders: Arc::default() }
    }

    pub(crate) async fn close(&self) {
        tokio::join!(self.pool.close(), self.reserve.close());
    }
}
