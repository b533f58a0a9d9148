//! The `objects` table, and where its objects are.

use std::collections::HashSet;

use tuner_core::{Artifact, Digest};

use super::{Reader, Result, Store, added};
use crate::sql::{Connection, Row, Value, query};

/// Where a database's artifacts are, if not in its own folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub location: String,
    /// The name of its own folder there.
    pub id: String,
    /// The folder of the oracle that last used them.
    pub user: String,
}

pub(super) async fn placement(connection: &mut Connection) -> Result<Option<Placement>> {
    let row: Row = query("SELECT * FROM oracle").one(connection).await?;
    let both = Option::zip(added(&row, "artifacts")?, added(&row, "artifacts_id")?);
    let user = added::<Option<String>>(&row, "artifacts_user")?.unwrap_or_default();
    Ok(both.map(|(location, id)| Placement { location, id, user }))
}

async fn name(connection: &mut Connection, digest: &Digest) -> Result<Option<String>> {
    query("SELECT name FROM objects WHERE sha256 = ?").bind(digest.as_str()).optional(connection).await
}

impl Reader {
    pub(crate) async fn placement(&self) -> Result<Option<Placement>> {
        placement(&mut self.pool.connection().await?).await
    }

    /// Whether the artifacts are in a bucket or a shared folder, which the oracle may reach and others not.
    #[doc(hidden)]
    pub async fn has_artifacts_elsewhere(&self) -> bool {
        matches!(self.placement().await, Ok(Some(_)))
    }

    pub(crate) async fn object_name(&self, digest: &Digest) -> Result<Option<String>> {
        name(&mut self.reserve.connection().await?, digest).await
    }

    pub(crate) async fn object_bytes(&self) -> Result<i64> {
        let sql = "SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM objects";
        query(sql).one(&mut self.pool.connection().await?).await
    }
}

impl Store {
    pub async fn placement(&mut self) -> Result<Option<Placement>> {
        placement(self.reading().await?).await
    }

    pub async fn set_placement(&mut self, placement: Option<Placement>) -> Result<()> {
        let query = query("UPDATE oracle SET artifacts = ?, artifacts_id = ?, artifacts_user = ?");
        let column = |of: fn(&Placement) -> &String| placement.as_ref().map(of);
        let query = query.bind(column(|it| &it.location)).bind(column(|it| &it.id)).bind(column(|it| &it.user));
        query.execute(self.writing().await?).await
    }

    pub async fn object_name(&mut self, digest: &Digest) -> Result<Option<String>> {
        name(self.reading().await?, digest).await
    }

    /// Names an artifact's object, in place of any other copy, which may be damaged.
    pub async fn put_object(&mut self, artifact: &Artifact, name: &str) -> Result<()> {
        let replaced = self.object_name(&artifact.sha256).await?.filter(|old| old != name);
        self.pending.unnamed.extend(replaced);
        let query = query(
            "INSERT INTO objects (sha256, name, bytes) VALUES (?, ?, ?)
             ON CONFLICT (sha256) DO UPDATE SET name = excluded.name",
        );
        let query = query.bind(artifact.sha256.as_str()).bind(name).bind(artifact.bytes.cast_signed());
        query.execute(self.writing().await?).await
    }

    /// Forgets the objects of these artifacts. Gives their names and those of the replaced ones, once that is committed.
    pub async fn forget_objects(&mut self, digests: Vec<Digest>) -> Result<Vec<String>> {
        let mut names = std::mem::take(&mut self.pending.unnamed);
        if !digests.is_empty() {
            let query = query("DELETE FROM objects WHERE sha256 IN (SELECT value FROM json_each(?)) RETURNING name");
            names.extend(query.bind(Value::texts(digests)).all::<String>(self.writing().await?).await?);
            self.commit().await?;
        }
        Ok(names)
    }

    /// Forgets the objects that nothing uses, and gives the names of the others, once that is committed.
    pub async fn keep_used_objects(&mut self) -> Result<HashSet<String>> {
        let sql =
            "DELETE FROM objects WHERE NOT EXISTS (SELECT 1 FROM snapshots WHERE snapshots.sha256 = objects.sha256)
                       AND NOT EXISTS (SELECT 1 FROM study_data WHERE study_data.sha256 = objects.sha256)";
        query(sql).execute(self.writing().await?).await?;
        let names = query("SELECT name FROM objects").all(self.reading().await?).await?;
        self.commit().await.map(|_| names.into_iter().collect())
    }
}
