//! Opening a folder's database. It is first looked at read-only, so that one which we cannot use stays as it is.

use std::path::Path;

use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

use super::reader::CONNECTIONS;
use super::schema::{self, SQLITE, Schema};
use super::{Reader, Store, pending};
use crate::sql::sqlite::{self, Mode, Options};
use crate::sql::{Connection, Pool, query};
use crate::{Folder, StartError, Unusable};

type Result<T> = std::result::Result<T, StartError>;

/// A larger database would hold up the start, so damage in one shows only when a query meets it.
const LARGEST_CHECKED: u64 = 64 << 20;
/// What the write-ahead log shrinks back to, after a large write or a long query has made it grow.
const LOG_BYTES_KEPT: u64 = 16 << 20;

impl Store {
    /// Opens the database, creating it or bringing it up to date.
    pub async fn open(path: &Path) -> Result<Self> {
        warn_if_shared(path);
        let open = async {
            let schema = inspect(path).await?;
            if schema != Schema::Blank {
                check_pages(path).await?;
            }
            let mut connection = connect(path, Mode::Write).await?;
            // Anything less than FULL would let a power cut take back what was acknowledged.
            connection.run(format!("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {LOG_BYTES_KEPT}")).await?;
            // A backup, of any release, is the only database of ours that does not use a write-ahead log yet.
            let journal: String = query("PRAGMA journal_mode").one(&mut connection).await?;
            // Only a read opens the log.
            connection.run("PRAGMA journal_mode = WAL; PRAGMA schema_version".to_owned()).await?;
            if schema != Schema::Latest {
                migrate(path).await?;
            }
            if journal != "wal" {
                query("UPDATE attempts SET is_restored = 1 WHERE outcome IS NULL").execute(&mut connection).await?;
            }
            Ok(connection)
        };
        let connection = open.await.map_err(|cause| StartError::Database { path: path.to_owned(), cause })?;
        Ok(Self::new(connection))
    }
}

impl Reader {
    /// Checks that a folder has a database which this program can read.
    pub(crate) async fn check(folder: &Folder) -> Result<()> {
        let unusable = |cause| StartError::Database { path: folder.database(), cause };
        match inspect(&folder.database()).await.map_err(unusable)? {
            Schema::Blank => Err(StartError::Empty { path: folder.path().to_owned() }),
            Schema::Older => Err(unusable(Unusable::Older)),
            Schema::Readable | Schema::Latest => Ok(()),
        }
    }

    pub async fn open(folder: &Folder) -> Result<Self> {
        Self::check(folder).await?;
        Ok(Self::new(Pool::Sqlite(sqlite::Pool::new(options(&folder.database(), Mode::Read), CONNECTIONS))))
    }

    /// A reader for a moment, which leaves the folder as it is.
    pub(crate) fn glance(folder: &Folder) -> Self {
        Self::new(Pool::Sqlite(sqlite::Pool::new(options(&folder.database(), least_mode(folder)), 1)))
    }
}

/// Without a log, nobody is writing, and SQLite would create one just to read. An oracle that starts meanwhile
/// writes to its new log, not to the file that is being read.
fn least_mode(folder: &Folder) -> Mode {
    if folder.database_log().exists() { Mode::Read } else { Mode::Immutable }
}

fn options(path: &Path, mode: Mode) -> Options {
    Options { path: path.to_owned(), mode, statements: pending::STATEMENTS }
}

pub(super) async fn connect(path: &Path, mode: Mode) -> sqlx::Result<Connection> {
    Ok(options(path, mode).connect().await?.into())
}

/// Gives a file, which may be empty, the latest schema.
pub(super) async fn migrate(path: &Path) -> sqlx::Result<()> {
    let options = SqliteConnectOptions::new().filename(path).synchronous(SqliteSynchronous::Full);
    // On a bare connection, the migrator's future is not `Send`.
    let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options.disable_statement_logging()).await?;
    let migrated = SQLITE.run(&pool).await;
    pool.close().await;
    Ok(migrated?)
}

/// A database in memory that has the latest tables.
pub(super) async fn blank() -> sqlx::Result<Connection> {
    let mut connection = connect(Path::new(":memory:"), Mode::Write).await?;
    connection.run(SQLITE.iter().map(|migration| migration.sql.as_str()).collect()).await?;
    Ok(connection)
}

async fn inspect(path: &Path) -> std::result::Result<Schema, Unusable> {
    let folder = Folder::new(path.parent().unwrap_or(path));
    let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
    // The log first: by the time it has content, so has the database.
    let (log, database) = (size(&folder.database_log()), size(path));
    match database {
        None if folder.unfinished_backup().exists() => return Err(Unusable::UnfinishedBackup),
        None => return folder.server().map_or(Ok(Schema::Blank), |server| Err(Unusable::OnServer(server))),
        // Taking it for a new one would delete the log, and sweep away the artifacts.
        Some(0) if log > Some(0) || folder.files().bytes() > 0 => {
            return Err(Unusable::Damaged("the file is empty".to_owned()));
        }
        // SQLite would take so short a file for an empty one, and write over it.
        Some(1) => return Err(Unusable::Foreign),
        Some(_) => {}
    }
    let mut connection = look_at(path).await?;
    // In one transaction, since an oracle may be migrating it.
    query("BEGIN").execute(&mut connection).await?;
    let schema = schema::inspect(&mut connection).await;
    connection.close().await?;
    schema
}

async fn check_pages(path: &Path) -> std::result::Result<(), Unusable> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_CHECKED) {
        return Ok(());
    }
    let mut connection = look_at(path).await?;
    let verdict: sqlx::Result<String> = query("PRAGMA quick_check(1)").one(&mut connection).await;
    connection.close().await?;
    match verdict?.lines().last().unwrap_or_default() {
        "ok" => Ok(()),
        problem => Err(Unusable::Damaged(problem.to_owned())),
    }
}

async fn look_at(path: &Path) -> sqlx::Result<Connection> {
    connect(path, least_mode(&Folder::new(path.parent().unwrap_or(path)))).await
}

/// Comes before the database is opened, since that may be the first thing to fail there.
fn warn_if_shared(path: &Path) {
    let found = rustix::fs::statfs(path).or_else(|_| rustix::fs::statfs(path.parent().unwrap_or(path)));
    if let Some(kind) = found.ok().and_then(|found| network_file_system(found.f_type as u32)) {
        // Under a target of its own, since `tuner run` hides the oracle's other warnings.
        tracing::warn!(
            target: "storage",
            "{} is on a network file system ({kind}), where SQLite can lose or damage data; use a local disk or `--database`",
            path.display()
        );
    }
}

/// The name of a file system that other machines share, by the number that `statfs` gives it.
fn network_file_system(magic: u32) -> Option<&'static str> {
    Some(match magic {
        0x0000_6969 => "NFS",
        0x0000_517b | 0xff53_4d42 | 0xfe53_4d42 => "SMB",
        0x0bd0_0bd0 => "Lustre",
        0x4750_4653 => "GPFS",
        0x1983_0326 => "BeeGFS",
        0x00c3_6400 => "CephFS",
        0x5346_414f | 0x6b41_4653 => "AFS",
        0x0102_1997 => "9P",
        0x0116_1970 => "GFS2",
        0x7461_636f => "OCFS2",
        0x6573_5546 => "FUSE, as of sshfs or a bucket",
        _ => return None,
    })
}
