//! A look inside the data folder.

use std::{collections::BTreeMap, path::PathBuf};

use callmem_runtime::{Layout, Stores};
use callmem_store::registry::{HOLDINGS, Place};
use sqlx::AssertSqlSafe;
use walkdir::WalkDir;

use crate::harness::{Callmem, example};

impl Callmem {
    /// Every file under a folder.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    /// How many rows each table has, by `place/table`. The audit log is left out, as reading adds to it.
    pub fn rows(&self) -> BTreeMap<String, i64> {
        self.all_rows().into_iter().filter(|(table, _)| !table.starts_with("Audit/")).collect()
    }

    #[tokio::main(flavor = "current_thread")]
    async fn all_rows(&self) -> BTreeMap<String, i64> {
        let stores = Stores::open(&Layout::in_folder(&self.path("data"))).await.unwrap();
        let mut rows = BTreeMap::new();
        for (place, database) in &stores.databases {
            for table in database.tables().await.unwrap() {
                let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")));
                let count = count.fetch_one(database.reader()).await.unwrap();
                rows.insert(format!("{place:?}/{table}"), count);
            }
        }
        stores.close().await;
        rows
    }
}

#[test]
fn the_registry_names_every_table_and_blob_prefix() {
    let callmem = Callmem::new().with("CALLMEM_AUDIO_KEEP", "true");
    callmem.one(&["ingest", &example("lost-card.mp3")]);
    callmem.one(&["models", "add", "default"]);
    let blobs = std::fs::read_dir(callmem.path("data/blobs/default")).unwrap();
    let blobs = blobs.map(|prefix| format!("{:?}/{}", Place::Blobs, prefix.unwrap().file_name().display()));
    let mut found: Vec<String> = callmem.all_rows().into_keys().chain(blobs).collect();
    let mut registered: Vec<String> = HOLDINGS.iter().map(|it| format!("{:?}/{}", it.place, it.name)).collect();
    found.sort();
    registered.sort();
    assert_eq!(found, registered);
}
