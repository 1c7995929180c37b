//! What only PostgreSQL has to promise.

use std::time::Duration;

use callmem_domain::Tenant;
use callmem_index::PgvectorIndex;
use callmem_seal::MasterKey;
use callmem_sql::{Database, Location, Schema, SqlError};
use callmem_store::{Keyring, Store};
use callmem_testkit::servers;
use sqlx::{Connection, Executor, PgConnection};
use tokio::time::{sleep, timeout};

const CREATE: &str = "CREATE TABLE notes (tenant TEXT NOT NULL, body TEXT NOT NULL);
                      INSERT INTO notes VALUES ('acme', 'ours'), ('acme-2', 'theirs')";
const EXTEND: &str = "-- Usable from version 1.
                      ALTER TABLE notes ADD COLUMN stars BIGINT NOT NULL DEFAULT 3";
const RENAME: &str = "ALTER TABLE notes RENAME COLUMN body TO words";
const BODIES: &str = "SELECT body FROM notes ORDER BY body";

fn at(url: &str) -> Location {
    Location::Postgres { url: url.into(), connections: 2 }
}

async fn open(url: &str, migrations: &'static [&'static str]) -> Result<Database, SqlError> {
    Database::open(&at(url), Schema { name: "notes", migrations }).await
}

async fn bodies(executor: impl Executor<'_, Database = sqlx::Any>) -> Vec<String> {
    sqlx::query_scalar(BODIES).fetch_all(executor).await.unwrap()
}

fn acme() -> Tenant {
    "acme".parse().unwrap()
}

#[tokio::test]
#[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]
async fn a_query_that_forgets_its_tenant_reaches_no_other() {
    let url = servers::postgres().await;
    let database = open(&url, &[CREATE]).await.unwrap();
    assert!(!database.bypasses_wall().await.unwrap());
    assert_eq!(bodies(&mut *database.of(&acme()).read().await.unwrap()).await, ["ours"]);
    for trespass in ["INSERT INTO notes VALUES ('acme-2', 'planted')", "UPDATE notes SET tenant = 'acme-2'"] {
        let refused = database.of(&acme()).write("notes").await.unwrap().execute(trespass).await.unwrap_err();
        assert!(refused.to_string().contains("row-level security"), "{refused}");
    }
    let mut tx = database.of(&acme()).write("notes").await.unwrap();
    assert_eq!(tx.execute("UPDATE notes SET body = 'changed'").await.unwrap().rows_affected(), 1);
    assert_eq!(tx.execute("DELETE FROM notes").await.unwrap().rows_affected(), 1);
    tx.commit().await.unwrap();

    // Each pool has one connection, so these are the ones that were confined.
    assert_eq!([bodies(database.reader()).await, bodies(database.writer()).await], [["theirs"]; 2]);
    let mut stranger = PgConnection::connect(&url).await.unwrap();
    assert!(stranger.fetch_all(BODIES).await.unwrap().is_empty());
}

#[tokio::test]
#[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]
async fn every_table_of_ours_with_a_tenant_is_walled_and_no_other() {
    let url = servers::postgres().await;
    let mut session = PgConnection::connect(&url).await.unwrap();
    session.execute("CREATE TABLE anothers (tenant TEXT)").await.unwrap();
    let store = Store::open(&at(&url)).await.unwrap();
    Keyring::open(&at(&url), MasterKey::generate()).await.unwrap();
    PgvectorIndex::open(&at(&url)).await.unwrap();
    let select = sqlx::query_scalar(
        "SELECT table_name::TEXT FROM information_schema.columns
         WHERE column_name = 'tenant' AND NOT row_security_active(table_name::TEXT)",
    );
    let exposed: Vec<String> = select.fetch_all(&mut session).await.unwrap();
    assert_eq!(exposed, ["anothers"]);

    let (superuser, _) = url.split_once("&user=").unwrap();
    assert!(!store.database().bypasses_wall().await.unwrap());
    assert!(Store::open(&at(superuser)).await.unwrap().database().bypasses_wall().await.unwrap());
}

#[tokio::test]
#[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]
async fn an_old_version_works_through_a_migration_and_after_it_unless_shut_out() {
    let url = servers::postgres().await;
    let old = open(&url, &[CREATE]).await.unwrap();
    let mut long_read = old.read().await.unwrap();
    bodies(&mut *long_read).await;
    let migration = tokio::spawn({
        let url = url.clone();
        async move { open(&url, &[CREATE, EXTEND]).await }
    });
    let waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'notes'::regclass
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    while old.writer().fetch_all(waiting).await.unwrap().is_empty() {
        sleep(Duration::from_millis(10)).await;
    }
    let write = timeout(Duration::from_secs(60), old.writer().execute("INSERT INTO notes VALUES ('acme', 'new')"));
    write.await.expect("the migration holds up traffic for as long as it is held up itself").unwrap();
    assert!(!migration.is_finished());
    drop(long_read);
    migration.await.unwrap().unwrap();

    let restarted = open(&url, &[CREATE]).await.unwrap();
    assert_eq!([bodies(old.reader()).await, bodies(restarted.reader()).await], [["new", "ours", "theirs"]; 2]);
    open(&url, &[CREATE, EXTEND, RENAME]).await.unwrap();
    assert!(open(&url, &[CREATE, EXTEND]).await.unwrap_err().to_string().ends_with("upgrade callmem"));
}

#[tokio::test]
#[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]
async fn losing_every_connection_is_an_outage_and_new_ones_are_made() {
    let url = servers::postgres().await;
    let database = open(&url, &[CREATE]).await.unwrap();
    let flag = database.raise("flag").await.unwrap();
    assert!(flag.is_some() && database.is_raised("flag").await.unwrap());
    let mut in_hand = database.of(&acme()).write("notes").await.unwrap();
    let end_all = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                   WHERE usename = current_user AND pid <> pg_backend_pid()";
    PgConnection::connect(&url).await.unwrap().execute(end_all).await.unwrap();

    assert!(SqlError::from(in_hand.execute(BODIES).await.unwrap_err()).is_outage());
    assert!(SqlError::from(in_hand.commit().await.unwrap_err()).is_outage());
    assert_eq!(bodies(database.reader()).await, ["ours", "theirs"]);
    assert_eq!(bodies(&mut *database.of(&acme()).write("notes").await.unwrap()).await, ["ours"]);
    assert!(!database.is_raised("flag").await.unwrap());
}
