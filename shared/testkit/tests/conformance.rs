//! Every adapter against its port's suite.

mod brokers;
mod postgres;
#[cfg(feature = "qdrant")]
mod qdrant;

use callmem_blobs::Blobs;
use callmem_bus::SqliteBus;
use callmem_index::{PgvectorIndex, SqliteIndex};
use callmem_sql::{Durability, Location};
use callmem_store::Store;
use callmem_testkit::{bus::LEASE, conform, servers};
use tempfile::TempDir;

conform!(bus, sqlite_bus);
conform!(store, sqlite_store);
conform!(store, postgres_store, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(live, sqlite_live);
conform!(live, postgres_live, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(memory, sqlite_memory);
conform!(memory, postgres_memory, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(summaries, sqlite_summaries);
conform!(summaries, postgres_summaries, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(console, sqlite_console);
conform!(console, postgres_console, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(events, sqlite_events);
conform!(events, postgres_events, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(erasure, sqlite_erasure);
conform!(erasure, postgres_erasure, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(keys, sqlite_keys);
conform!(keys, postgres_keys, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(knowledge, sqlite_knowledge);
conform!(knowledge, postgres_knowledge, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(models, sqlite_models);
conform!(models, postgres_models, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(index, sqlite_index);
conform!(index, packed_sqlite_index);
conform!(index, pgvector_index, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(index, walked_pgvector_index, #[cfg_attr(not(postgres), ignore = "needs CALLMEM_TEST_POSTGRES_URL")]);
conform!(blobs, folder_blobs);
conform!(blobs, s3_blobs, #[cfg_attr(not(s3), ignore = "needs CALLMEM_TEST_S3_URL")]);
conform!(blobs, object_blobs);

async fn sqlite_bus() -> (SqliteBus, TempDir) {
    let folder = TempDir::new().unwrap();
    (SqliteBus::open(folder.path().join("bus.db"), Durability::Nothing, LEASE).await.unwrap(), folder)
}

async fn sqlite_store() -> (Store, TempDir) {
    let (location, folder) = sqlite_keys().await;
    (Store::open(&location).await.unwrap(), folder)
}

async fn postgres_store() -> (Store, ()) {
    (Store::open(&postgres_keys().await.0).await.unwrap(), ())
}

async fn sqlite_live() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_live() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_memory() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_memory() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_models() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_models() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_events() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_events() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_erasure() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_erasure() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_summaries() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_summaries() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_console() -> (Store, TempDir) {
    sqlite_store().await
}

async fn postgres_console() -> (Store, ()) {
    postgres_store().await
}

async fn sqlite_keys() -> (Location, TempDir) {
    let folder = TempDir::new().unwrap();
    (Location::Sqlite { file: folder.path().join("data.db"), durability: Durability::Nothing }, folder)
}

async fn postgres_keys() -> (Location, ()) {
    (Location::Postgres { url: servers::postgres().await, connections: 8 }, ())
}

async fn sqlite_knowledge() -> (Location, TempDir) {
    sqlite_keys().await
}

async fn postgres_knowledge() -> (Location, ()) {
    postgres_keys().await
}

async fn sqlite_index() -> (SqliteIndex, TempDir) {
    let folder = TempDir::new().unwrap();
    (SqliteIndex::open(folder.path().join("index.db"), Durability::Nothing).await.unwrap(), folder)
}

/// With segments so small that most entries are in packed ones.
async fn packed_sqlite_index() -> (SqliteIndex, TempDir) {
    let (index, folder) = sqlite_index().await;
    (index.with_segments_of(40), folder)
}

async fn pgvector_index() -> (PgvectorIndex, ()) {
    (PgvectorIndex::open(&postgres_keys().await.0).await.unwrap(), ())
}

/// With every search of a tenant going to the graph.
async fn walked_pgvector_index() -> (PgvectorIndex, ()) {
    (pgvector_index().await.0.scanning_up_to(0), ())
}

async fn s3_blobs() -> (Blobs, ()) {
    (Blobs::in_bucket(&servers::s3()).await.unwrap(), ())
}

async fn folder_blobs() -> (Blobs, TempDir) {
    let folder = TempDir::new().unwrap();
    (Blobs::in_folder(folder.path(), true).unwrap(), folder)
}

async fn object_blobs() -> (Blobs, ()) {
    (Blobs::in_memory(), ())
}
