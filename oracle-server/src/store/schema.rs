//! The migrations of both databases, and how far a database has come in them.

use sqlx::migrate::Migrator;

use crate::Unusable;
use crate::sql::{Connection, Dialect, query};

/// The schema of release 0.1.0. From it on, a reader needs no migration.
const OLDEST_READABLE: i64 = 3;

pub(super) static SQLITE: Migrator = sqlx::migrate!("../migrations");
/// Each has the number of the migration of SQLite that leads to the same tables.
pub(super) static POSTGRES: Migrator = sqlx::migrate!("../migrations/postgres");

/// How far a database of ours has been migrated.
#[derive(Debug, PartialEq)]
pub(super) enum Schema {
    Blank,
    Older,
    Readable,
    Latest,
}

pub(super) async fn inspect(connection: &mut Connection) -> Result<Schema, Unusable> {
    let (migrator, tables) = match connection.dialect() {
        Dialect::Sqlite => (&SQLITE, "SELECT name FROM sqlite_schema WHERE type = 'table'"),
        Dialect::Postgres => (&POSTGRES, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'tuner'"),
    };
    let tables: Vec<String> = query(tables).all(connection).await?;
    let has = |name| tables.iter().any(|table| table == name);
    if tables.iter().all(|table| table == "_sqlx_migrations") {
        return Ok(Schema::Blank);
    } else if !has("_sqlx_migrations") || !has("oracle") {
        return Err(Unusable::Foreign);
    }
    let applied = query("SELECT version, checksum FROM _sqlx_migrations ORDER BY version");
    let applied: Vec<(i64, Vec<u8>)> = applied.all(connection).await?;
    let (found, known) = (applied.last().map_or(0, |last| last.0), migrator.iter().last().map_or(0, |it| it.version));
    if found > known {
        Err(Unusable::Newer { found, known })
    } else if applied.iter().zip(migrator.iter()).any(|((_, checksum), ours)| **checksum != *ours.checksum) {
        Err(Unusable::OtherSchema)
    } else if found == known {
        Ok(Schema::Latest)
    } else {
        Ok(if found < OLDEST_READABLE { Schema::Older } else { Schema::Readable })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_databases_end_at_the_same_migration() {
        let last = |migrator: &Migrator| migrator.iter().last().unwrap().version;
        assert_eq!(last(&SQLITE), last(&POSTGRES));
    }
}
