mod point;
mod search;

use std::time::Duration;

use async_trait::async_trait;
use callmem_domain::Tenant;
use qdrant_client::{
    Qdrant, QdrantError,
    qdrant::{
        Condition, CountPointsBuilder, CreateCollectionBuilder, CreateFieldIndexCollectionBuilder, DeletePointsBuilder,
        Distance, FieldType, Filter, KeywordIndexParamsBuilder, PointsOperationResponse, Range,
        SparseVectorParamsBuilder, SparseVectorsConfigBuilder, UpdateStatus, UpsertPointsBuilder, VectorParamsBuilder,
        VectorsConfigBuilder,
    },
};
use tonic::Code;

use self::{
    point::{DENSE, SPARSE},
    search::Search,
};
use crate::{Batch, Found, Index, IndexError, Query, Result, Selection, passage::DIMENSIONS, shortlist};

const TIMEOUT: Duration = Duration::from_secs(60);
const POINTS_AT_ONCE: usize = 256;
/// When no more passages than this have a query's terms, all of them are read and scored.
const SCANNED_UP_TO: u64 = 2_000;

/// The index in one Qdrant collection, with a point for each passage: a dense vector, a sparse one of its hashed
/// terms, and a payload of ids and hashes.
///
/// A customer's search is exact. A tenant's asks the dense and the sparse index for shortlists.
#[derive(Clone)]
pub struct QdrantIndex {
    client: Qdrant,
    collection: String,
    scanned_up_to: u64,
}

impl QdrantIndex {
    /// `url` is that of the gRPC port, perhaps with the collection as its path. Creates whatever is missing.
    pub async fn open(url: &str, api_key: Option<&str>) -> Result<Self> {
        let wrong = IndexError::because("index.url must be http(s)://host:port, or that and /collection");
        let (server, collection) = split(url).ok_or(wrong)?;
        // The client's own complaint would quote it.
        if api_key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(IndexError::because("index.api_key must be printable ASCII"));
        }
        let config = Qdrant::from_url(server).api_key(api_key.map(String::from)).timeout(TIMEOUT);
        // That check would print to standard output.
        let client = config.skip_compatibility_check().build()?;
        let index = Self { client, collection: collection.into(), scanned_up_to: SCANNED_UP_TO };
        index.create_what_is_missing().await.map(|()| index)
    }

    /// Goes to the sparse index for any more, so that a test need not put so many.
    #[doc(hidden)]
    pub fn scanning_up_to(self, scanned_up_to: u64) -> Self {
        Self { scanned_up_to, ..self }
    }

    async fn create_what_is_missing(&self) -> Result<()> {
        let Self { client, collection, .. } = self;
        if !client.collection_exists(collection).await? {
            let (mut dense, mut sparse) = (VectorsConfigBuilder::default(), SparseVectorsConfigBuilder::default());
            dense.add_named_vector_params(DENSE, VectorParamsBuilder::new(DIMENSIONS as u64, Distance::Cosine));
            sparse.add_named_vector_params(SPARSE, SparseVectorParamsBuilder::default());
            let create = CreateCollectionBuilder::new(collection).vectors_config(dense).sparse_vectors_config(sparse);
            // Another process may have got there first.
            if let Err(error) = client.create_collection(create).await
                && !client.collection_exists(collection).await?
            {
                return Err(error.into());
            }
        }
        let indexed = client.collection_info(collection).await?.result.unwrap_or_default().payload_schema;
        let keywords = ["tenant", "customer", "conversation"].map(|field| (field, FieldType::Keyword));
        let integers =
            ["revision", "kind", "number", "at", "terms", "tags", "length"].map(|it| (it, FieldType::Integer));
        for (field, kind) in keywords.into_iter().chain(integers).filter(|(field, _)| !indexed.contains_key(*field)) {
            let mut create = CreateFieldIndexCollectionBuilder::new(collection, field, kind).wait(true);
            if field == "tenant" {
                create = create.field_index_params(KeywordIndexParamsBuilder::default().is_tenant(true));
            }
            applied(client.create_field_index(create).await?)?;
        }
        Ok(())
    }

    async fn delete(&self, filter: Filter) -> Result<()> {
        applied(self.client.delete_points(DeletePointsBuilder::new(&self.collection).points(filter).wait(true)).await?)
    }

    async fn count_where(&self, filter: Filter) -> Result<u64> {
        let counted = self.client.count(CountPointsBuilder::new(&self.collection).filter(filter).exact(true)).await?;
        Ok(counted.result.ok_or(IndexError::because("Qdrant gave no count"))?.count)
    }
}

#[async_trait]
impl Index for QdrantIndex {
    async fn put(&self, tenant: &Tenant, batch: &Batch) -> Result<()> {
        batch.check()?;
        let points = point::all_of(tenant, batch)?;
        for points in points.chunks(POINTS_AT_ONCE) {
            let upsert = UpsertPointsBuilder::new(&self.collection, points.to_vec()).wait(true);
            applied(self.client.upsert_points(upsert).await?)?;
        }
        // Afterwards, since there are no transactions and a search should not find the range empty.
        let Batch { kind, revision, numbers, .. } = batch;
        let range = Range { gte: Some(numbers.start as f64), lt: Some(numbers.end as f64), ..Range::default() };
        let mut replaced = Filter::must([
            Condition::matches("tenant", tenant.to_string()),
            Condition::matches("conversation", revision.conversation.to_string()),
            Condition::matches("revision", i64::from(revision.number)),
            Condition::matches("kind", *kind as i64),
            Condition::range("number", range),
        ]);
        if !points.is_empty() {
            replaced.must_not.push(Condition::has_id(points.into_iter().filter_map(|point| point.id)));
        }
        self.delete(replaced).await
    }

    async fn remove(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<()> {
        let Some(filter) = selected(tenant, selection) else { return Ok(()) };
        self.delete(filter).await
    }

    async fn count(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<u64> {
        let Some(filter) = selected(tenant, selection) else { return Ok(0) };
        self.count_where(filter).await
    }

    async fn search(&self, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found> {
        shortlist::search(Search::new(self, tenant, query), query, limit).await
    }
}

/// Nothing, if it selects nothing: no filter is sent with an empty list in it.
fn selected(tenant: &Tenant, selection: Selection<'_>) -> Option<Filter> {
    let mut filter = Filter::must([Condition::matches("tenant", tenant.to_string())]);
    let (conversations, below) = match &selection {
        Selection::Tenant => return Some(filter),
        Selection::Erased { conversations: [], .. } => return None,
        Selection::Erased { conversations, through } => (*conversations, f64::from(*through) + 1.0),
        Selection::Before(kept) => (std::slice::from_ref(&kept.conversation), kept.number.into()),
    };
    filter.must.push(Condition::matches("conversation", Vec::from_iter(conversations.iter().map(ToString::to_string))));
    filter.must.push(Condition::range("revision", Range { lt: Some(below), ..Range::default() }));
    Some(filter)
}

/// A write that Qdrant stopped waiting for is answered as a success, with another status.
fn applied(response: PointsOperationResponse) -> Result<()> {
    match response.result {
        Some(result) if result.status() == UpdateStatus::Completed => Ok(()),
        _ => Err(IndexError { is_outage: true, ..IndexError::because("Qdrant has not applied a write in time") }),
    }
}

fn split(url: &str) -> Option<(&str, &str)> {
    let place = url.strip_prefix("http://").or(url.strip_prefix("https://"))?;
    let (host, path) = place.split_once('/').unwrap_or((place, ""));
    let collection = Some(path.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("callmem");
    let is_name = collection.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let server = &url[..url.len() - place.len() + host.len()];
    (is_name && !host.is_empty() && !host.contains(['@', '?'])).then_some((server, collection))
}

impl From<QdrantError> for IndexError {
    fn from(error: QdrantError) -> Self {
        use Code::*;
        let (QdrantError::ResponseError { status } | QdrantError::ResourceExhaustedError { status, .. }) = &error
        else {
            return Self { is_outage: false, cause: error.to_string().into() };
        };
        // The client reports a refused connection as `Internal`, and its own timeout as `Cancelled`.
        let is_outage = matches!(
            status.code(),
            Unavailable | Internal | Unknown | Cancelled | DeadlineExceeded | ResourceExhausted
        );
        Self { is_outage, cause: format!("Qdrant: {:?}: {}", status.code(), status.message()).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_a_server_and_perhaps_a_collection() {
        assert_eq!(split("http://qdrant:6334/"), Some(("http://qdrant:6334", "callmem")));
        assert_eq!(split("https://qdrant:6334/eu-calls"), Some(("https://qdrant:6334", "eu-calls")));
        for wrong in ["qdrant:6334", "http://", "http://ann:secret@qdrant", "http://qdrant/a/b"] {
            assert_eq!(split(wrong), None, "{wrong}");
        }
    }
}
