//! Databases that are not this program's to write.

use std::fs;

use oracle_server::{Config, Oracle, Reader};
use sqlx::{Connection, Executor};

use crate::database::Database;
use crate::support::{ENDLESS, Rig, assert_mentions};

const NEWER: &str = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                     VALUES (9999, 'later', true, x'00', 0)";

#[tokio::test]
async fn a_newer_or_foreign_database_is_refused_untouched() {
    for (change, words) in [
        (NEWER, "newer version of this program (schema 9999"),
        ("UPDATE _sqlx_migrations SET checksum = x'00'", "another schema"),
        ("DROP TABLE _sqlx_migrations", "not an oracle's database"),
    ] {
        // A crash leaves the last changes in the log alone.
        for is_in_log in [false, true] {
            let rig = Rig::in_folder(ENDLESS).await;
            // A start would sweep this away, since nothing uses it.
            let artifact = rig.folder().artifact(&rig.upload(vec![7]).await);
            let (folder, Database::Sqlite(mut database)) = (rig.folder(), rig.database().await) else { panic!() };
            let _kept = rig.stop().await;
            database.execute(change).await.unwrap();
            let paths = [folder.path().join("oracle.db"), folder.path().join("oracle.db-wal"), artifact];
            let contents = || paths.each_ref().map(|path| fs::read(path).ok());
            let crashed = contents();
            database.close().await.unwrap();
            for (path, bytes) in paths.iter().zip(crashed).filter(|_| is_in_log) {
                fs::write(path, bytes.unwrap()).unwrap();
            }

            let before = contents();
            assert_mentions(&Oracle::start(Config::new(folder.clone())).await.unwrap_err().to_string(), &[words]);
            assert_mentions(&Reader::open(&folder).await.unwrap_err().to_string(), &[words]);
            assert!(contents() == before, "{change}");
        }
    }
}
