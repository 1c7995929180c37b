use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    thread::sleep,
    time::Duration,
};

use callmem_domain::Tenant;
use callmem_index::{Batch, Query, Selection, Vector};
use callmem_runtime::{Layout, Stores};
use callmem_store::KeyName;
use serde_json::json;

use super::{KEY, begin_long_ingest, fill, keyed, neighbours};
use crate::{
    harness::{Callmem, call, each},
    server::{ADMIN_KEY, Server},
};

#[tokio::main(flavor = "current_thread")]
async fn inside<T>(callmem: &Callmem, look: impl AsyncFnOnce(&Stores, &Tenant) -> T) -> T {
    let stores = Stores::open(&Layout::in_folder(&callmem.path("data"))).await.unwrap();
    let seen = look(&stores, &"default".parse().unwrap()).await;
    stores.close().await;
    seen
}

fn entries(callmem: &Callmem) -> u64 {
    inside(callmem, async |stores, tenant| stores.ports.index.count(tenant, Selection::Tenant).await.unwrap())
}

fn doctor_on_index(callmem: &Callmem) -> String {
    let checks = callmem.run(&["doctor", "--json"]).lines();
    checks.iter().find(|check| check["check"] == "index").unwrap()["detail"].as_str().unwrap().into()
}

/// Gives every entry the vector that some other model might have.
async fn embed_otherwise(stores: &Stores, tenant: &Tenant) {
    let (index, other) = (&stores.ports.index, Vector::quantise(&[1.0; 384]));
    let mut batches = BTreeMap::new();
    for mut found in index.search(tenant, &Query::new(other.clone(), vec![]), 999).await.unwrap().candidates {
        let (kind, revision, customer, at) = (found.id.kind, found.id.revision, found.customer, found.at);
        let empty = Batch { kind, revision, numbers: Batch::ALL, customer, at, entries: vec![] };
        found.entry.vector = other.clone();
        batches.entry((kind, revision)).or_insert(empty).entries.push(found.entry);
    }
    for batch in batches.values() {
        index.put(tenant, batch).await.unwrap();
    }
}

#[test]
fn an_index_that_is_lost_emptied_or_another_embedders_is_noticed_and_rebuilt() {
    let callmem = fill(Callmem::new());
    let before = (neighbours(&callmem), entries(&callmem));
    fs::remove_file(callmem.path("data/index.db")).unwrap();
    assert!(callmem.error(&["list"]).contains("`callmem reindex`"));

    // Killed once it has begun, it goes on for every tenant.
    let mut killed = callmem.command(&["reindex"]).stdout(Stdio::null()).spawn().unwrap();
    while !callmem.path("data/index.db").metadata().is_ok_and(|file| file.len() > 0) {
        assert!(killed.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(5));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert_eq!(each(&callmem.lines(&["list"]), "status"), ["complete"; 2]);
    let rebuilt = [("default", 3), ("other", 2)].map(|(it, all)| json!({"tenant": it, "reindexed": all, "failed": 0}));
    assert_eq!(callmem.lines(&["reindex", "--all-tenants"]), rebuilt);
    assert_eq!((neighbours(&callmem), entries(&callmem)), before);

    inside(&callmem, embed_otherwise);
    assert!(doctor_on_index(&callmem).contains("another embedder"));
    inside(&callmem, async |stores, tenant| stores.ports.index.remove(tenant, Selection::Tenant).await.unwrap());
    assert!(doctor_on_index(&callmem).contains("lacks"));
    let server = Server::start(&callmem);
    assert_eq!(server.remote(ADMIN_KEY).one(&["reindex"]), json!({"reindexed": 3, "failed": 0}));
    assert_eq!((neighbours(&callmem), entries(&callmem)), before);
}

#[test]
fn the_master_key_is_rotated_beside_an_ingest_and_the_old_one_then_opens_nothing() {
    let callmem = Callmem::new();
    callmem.ingest(call("a1", "ann", &["Hello.", "My email is ann@example.com."]));
    let old = fs::read_to_string(callmem.path("data/master.key")).unwrap();
    let wrapped: Vec<Vec<u8>> = inside(&callmem, async |stores, _| {
        let select = sqlx::query_scalar("SELECT wrapped FROM data_keys");
        select.fetch_all(stores.ports.keys.database().reader()).await.unwrap()
    });
    let left = || {
        let files = ["data/keys.db", "data/keys.db-wal"].map(|file| fs::read(callmem.path(file)).unwrap_or_default());
        wrapped.iter().filter(|key| files.concat().windows(key.len()).any(|bytes| bytes == *key)).count()
    };
    assert_eq!(left(), wrapped.len());

    let mut ingest = begin_long_ingest(&callmem);
    assert!(callmem.one(&["master-key", "rotate"])["rewrapped"].as_u64().unwrap() > wrapped.len() as u64);
    assert_eq!(left(), 0);
    assert!(ingest.wait().unwrap().success());

    let both = fs::read_to_string(callmem.path("data/master.key")).unwrap();
    callmem.write("data/master.key", &old);
    assert!(callmem.error(&["list"]).contains("another master key"));
    callmem.write("data/master.key", both.strip_suffix(&old).unwrap());
    assert_eq!(each(&callmem.lines(&["list"]), "status"), ["complete"; 41]);
    assert_eq!(callmem.one(&["facts", "ann"])["value"], "ann@example.com");
}

#[test]
fn a_key_from_the_environment_is_rotated_to_the_one_put_before_it() {
    let (callmem, new) = (keyed(), "e".repeat(64));
    callmem.ingest(call("a1", "ann", &["Hello."]));
    assert!(callmem.error(&["master-key", "rotate"]).contains("NEW,OLD"));
    let callmem = callmem.with("CALLMEM_MASTER_KEY", &format!("{new},{KEY}"));
    assert_ne!(callmem.one(&["master-key", "rotate"])["rewrapped"], 0);
    assert_eq!(callmem.one(&["master-key", "rotate"])["rewrapped"], 0);
    assert_eq!(callmem.with("CALLMEM_MASTER_KEY", &new).one(&["show", "a1"])["id"], "a1");
}

#[test]
fn raw_input_is_not_shredded_while_a_backup_is_copying_it() {
    let callmem = Callmem::new();
    callmem.run(&["migrate"]);
    callmem.write_calls("call.json", [call("a1", "ann", &["Hello."])]);
    let copying = inside(&callmem, async |stores, _| stores.ports.store.keep_input().await.unwrap().unwrap());
    let mut ingest = callmem.command(&["ingest", "call.json"]);
    let mut ingest = ingest.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(ingest.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("a backup is copying")));
    assert!(!callmem.files("data/blobs").is_empty());
    drop(copying);
    assert!(ingest.wait().unwrap().success());
    assert!(callmem.files("data/blobs").is_empty());
}

#[test]
fn a_live_call_that_closes_during_a_backup_keeps_its_key_until_that_is_over() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let turns = server.open(&call("a1", "ann", &["Hello."]));
    server.append("a1", &turns[0]).ok();
    let (key, copying) = inside(&callmem, async |Stores { ports, .. }, tenant| {
        let id = ports.keys.hashes(tenant).await.unwrap().conversation("a1");
        let live = ports.store.read(tenant).await.unwrap().live_call(id).await.unwrap().unwrap();
        // It cannot be had while the shredder is looking.
        loop {
            if let Some(copying) = ports.store.keep_input().await.unwrap() {
                break (KeyName::Staging(live.staging), copying);
            }
        }
    });
    let has_key = || inside(&callmem, async |stores, tenant| stores.ports.keys.get(tenant, key).await.is_ok());
    server.post("/v1/conversations/a1/close", &json!({})).ok();
    assert!(has_key());
    drop(copying);
    assert_eq!(server.settled("a1")["status"], "complete");
    drop(server);
    callmem.ingest(call("a2", "ann", &["Hello again."]));
    assert!(!has_key());
}

#[test]
fn a_call_keeps_its_status_while_it_waits_to_be_indexed_again() {
    let callmem = Callmem::new();
    callmem.ingest(call("a1", "ann", &["Hello.", "I want a refund for the zebra lamp."]));
    inside(&callmem, async |Stores { ports, .. }, tenant| {
        let id = ports.keys.hashes(tenant).await.unwrap().conversation("a1");
        let mut tx = ports.store.write(tenant, id).await.unwrap();
        tx.ask_for_indexing(id).await.unwrap();
        tx.review(id).await.unwrap();
        assert!(tx.has_work(id).await.unwrap());
        tx.commit().await.unwrap();
    });
    assert_eq!(callmem.one(&["list"])["status"], "complete");
    callmem.one(&["assign", "a1", "--customer", "bob"]);
    assert_eq!(callmem.lines(&["search", "zebra lamp", "--customer", "bob"])[0]["conversation"], "a1");
}
