//! The Qdrant adapter, on the server at `QDRANT_URL` (its gRPC port) or else on a stand-in.

mod collection;
mod stand_in;

use callmem_index::{Index, QdrantIndex, Selection};
use callmem_testkit::{conform, servers::unique_name};

use self::stand_in::{API_KEY, StandIn};

conform!(index, qdrant_index);
conform!(index, sparse_qdrant_index);

async fn qdrant_index() -> (QdrantIndex, Option<StandIn>) {
    let (url, key, stand_in) = match std::env::var("QDRANT_URL").ok().filter(|url| !url.is_empty()) {
        Some(url) => (url, std::env::var("QDRANT_API_KEY").ok(), None),
        None => {
            let stand_in = StandIn::start().await;
            (stand_in.url.clone(), Some(API_KEY.into()), Some(stand_in))
        }
    };
    let url = format!("{}/{}", url.trim_end_matches('/'), unique_name());
    let open = || QdrantIndex::open(&url, key.as_deref());
    (tokio::try_join!(open(), open()).unwrap().0, stand_in)
}

/// With every search of a tenant going to the sparse index.
async fn sparse_qdrant_index() -> (QdrantIndex, Option<StandIn>) {
    let (index, stand_in) = qdrant_index().await;
    (index.scanning_up_to(0), stand_in)
}

#[tokio::test]
async fn a_wrong_key_is_a_fault_and_a_lost_server_is_an_outage() {
    let stand_in = StandIn::start().await;
    for key in ["hunter2", "hunter2\n"] {
        let refused = QdrantIndex::open(&stand_in.url, Some(key)).await.err().unwrap();
        assert!(!refused.is_outage && !refused.to_string().contains("hunter2"), "{refused}");
    }
    let index = QdrantIndex::open(&stand_in.url, Some(API_KEY)).await.unwrap();
    stand_in.stop().await;
    assert!(index.remove(&"acme".parse().unwrap(), Selection::Tenant).await.unwrap_err().is_outage);
}
