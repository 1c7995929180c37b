//! What the embedded adapter promises beyond the port's suite.

use std::{collections::BTreeSet, fs};

use callmem_domain::{ConversationKey, CustomerKey, Revision, Tenant};
use callmem_index::{Batch, Entry, Index, Kind, Query, Selection, SqliteIndex, Vector};
use callmem_sql::Durability;
use fastrand::Rng;
use tempfile::TempDir;

async fn open(folder: &TempDir) -> SqliteIndex {
    SqliteIndex::open(folder.path().join("index.db"), Durability::Nothing).await.unwrap().with_segments_of(100)
}

fn tenant() -> Tenant {
    "acme".parse().unwrap()
}

/// A call whose terms and tags are its own.
fn call(random: &mut Rng, customer: u8, turns: usize, terms: usize) -> Batch {
    let revision = Revision { conversation: ConversationKey(random.u128(..).to_le_bytes()), number: 1 };
    let entry = |number| Entry {
        number,
        chars: 0..5,
        vector: Vector::quantise(&[(); 32].map(|()| random.f32() - 0.5)),
        terms: vec![random.u64(..); terms],
        tags: vec![random.u64(..)],
    };
    let (customer, entries) = (Some(CustomerKey([customer; 16])), (0..turns).map(entry).collect());
    Batch { kind: Kind::Turn, revision, numbers: Batch::ALL, customer, at: 0, entries }
}

async fn erase(index: &SqliteIndex, calls: &[Batch], customer: u8) {
    let theirs = calls.iter().filter(|call| call.customer == Some(CustomerKey([customer; 16])));
    let conversations = &Vec::from_iter(theirs.map(|call| call.revision.conversation));
    index.remove(&tenant(), Selection::Erased { conversations, through: 1 }).await.unwrap();
}

/// How many of the calls' terms and tags are in these bytes, and how many they have.
fn traces(bytes: &[u8], calls: &[&Batch]) -> (usize, usize) {
    let entries = calls.iter().flat_map(|call| &call.entries);
    let mut marks = BTreeSet::from_iter(entries.flat_map(|entry| [entry.terms[0], entry.tags[0]]));
    let all = marks.len();
    bytes.array_windows().for_each(|&eight| _ = marks.remove(&u64::from_le_bytes(eight)));
    (all - marks.len(), all)
}

#[tokio::test]
async fn a_removal_leaves_no_bytes_and_another_process_sees_it() {
    let (folder, mut random) = (TempDir::new().unwrap(), Rng::with_seed(1));
    let (index, other) = (open(&folder).await.with_segments_of(600), open(&folder).await);
    let calls = Vec::from_iter((0..200).map(|number| call(&mut random, (number % 10) as u8, 1 + number % 13, 1)));
    for call in &calls {
        index.put(&tenant(), call).await.unwrap();
    }
    let query = Query::new(calls[0].entries[0].vector.clone(), calls[0].entries[0].terms.clone());
    let with_term = async || other.search(&tenant(), &query, 1).await.unwrap().statistics.entries_with_term;
    assert_eq!(with_term().await, [1]);

    for customer in 0..9 {
        erase(&index, &calls, customer).await;
    }
    assert_eq!(with_term().await, [0]);
    let (kept, removed): (Vec<_>, Vec<_>) = calls.iter().partition(|call| call.customer == Some(CustomerKey([9; 16])));
    let files = fs::read_dir(folder.path()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    let bytes = Vec::from_iter(files.flatten());
    assert_eq!(traces(&bytes, &removed).0, 0);
    // A b-tree page leaves a copy behind too seldom to be caught here, so nothing may be in one. It starts with its type.
    let file = fs::read(folder.path().join("index.db")).unwrap();
    assert_eq!(traces(&Vec::from_iter(file.chunks(4096).filter(|page| page[0] != 0)).concat(), &kept).0, 0);
    let (kept, all) = traces(&bytes, &kept);
    assert!(kept * 100 > all * 99, "only a mark that is cut by the end of a page can be overlooked");
}

#[tokio::test]
async fn segments_that_shrink_are_merged_and_none_outlives_its_entries() {
    let (folder, mut random) = (TempDir::new().unwrap(), Rng::with_seed(2));
    let index = open(&folder).await.with_segments_of(200);
    let calls = Vec::from_iter((0..100).map(|number| call(&mut random, u8::from(number % 10 == 0), 20, 1)));
    for call in &calls {
        index.put(&tenant(), call).await.unwrap();
    }
    let count = async |sql| sqlx::query_scalar::<_, i64>(sql).fetch_one(index.database().reader()).await.unwrap();
    assert_eq!(count("SELECT COUNT(*) FROM segments").await, 10);
    erase(&index, &calls, 0).await;
    assert_eq!(count("SELECT COUNT(*) FROM segments").await, 1);
    erase(&index, &calls, 1).await;
    assert_eq!(count("SELECT (SELECT COUNT(*) FROM segments) + (SELECT COUNT(*) FROM postings)").await, 0);
}

#[tokio::test]
async fn a_customer_too_large_to_hold_still_gets_neighbours() {
    let (folder, mut random) = (TempDir::new().unwrap(), Rng::with_seed(3));
    let index = open(&folder).await.with_segments_of(1000);
    let call = call(&mut random, 1, 128, 25_000);
    index.put(&tenant(), &call).await.unwrap();
    let query = Query { customers: vec![CustomerKey([1; 16])], ..Query::new(call.entries[95].vector.clone(), vec![]) };
    let found = index.search(&tenant(), &query, 1).await.unwrap();
    assert_eq!(Vec::from_iter(found.candidates.iter().map(|it| it.id.number)), [94, 95, 96]);
}

#[tokio::test]
async fn a_row_that_is_cut_short_is_called_damaged() {
    for cut in [
        "UPDATE blocks SET data = substr(data, 1, length(data) - 1)",
        "UPDATE segments SET data = substr(data, 1, length(data) - 1)",
        "UPDATE postings SET data = substr(data, 1, 9)",
    ] {
        let folder = TempDir::new().unwrap();
        let (index, call) = (open(&folder).await, call(&mut Rng::with_seed(4), 1, 128, 1));
        index.put(&tenant(), &call).await.unwrap();
        sqlx::query(cut).execute(index.database().writer()).await.unwrap();
        let query = Query::new(call.entries[0].vector.clone(), call.entries[0].terms.clone());
        assert!(index.search(&tenant(), &query, 1).await.unwrap_err().to_string().contains("damaged"), "{cut}");
    }
}
