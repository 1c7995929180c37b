//! An ingested call as the stores hold it, to be stored again under other names.

use std::collections::BTreeMap;

use anyhow::Result;
use callmem_domain::{Header, MaskedTurn, Record, Revision, Stage, StagingId, Work};
use callmem_index::{Batch, Candidate, Index, Kind, Query, Vector};
use callmem_store::{Input, KeyName};
use jiff::Timestamp;
use serde_json::Value;

use crate::search::stores::Stores;

/// All that a hit is cited from.
pub struct Original {
    header: Header,
    input: Input,
    turns: Vec<MaskedTurn>,
    records: Vec<Record>,
    summary: Option<Value>,
    pub batches: Vec<Batch>,
}

impl Original {
    /// In order of time.
    pub async fn all_of(stores: &Stores, customers: &[String]) -> Result<Vec<Self>> {
        let Stores { tenant, hashes, keys, store, index } = stores;
        let customers = customers.iter().map(|id| hashes.customer(id)).collect();
        let everything = Query { customers, ..Query::new(Vector::quantise(&[]), Vec::new()) };
        let mut calls: BTreeMap<(i64, Revision), BTreeMap<Kind, Batch>> = BTreeMap::new();
        for Candidate { id, customer, at, entry, .. } in index.search(tenant, &everything, usize::MAX).await?.candidates
        {
            let empty =
                Batch { kind: id.kind, revision: id.revision, numbers: Batch::ALL, customer, at, entries: vec![] };
            calls.entry((at, id.revision)).or_default().entry(id.kind).or_insert(empty).entries.push(entry);
        }
        let (mut tx, mut originals) = (store.read(tenant).await?, Vec::new());
        for ((_, revision), batches) in calls {
            let key = keys.get(tenant, KeyName::Conversation(revision.conversation)).await?;
            originals.push(Self {
                header: tx.header(&key, revision).await?,
                input: tx.input(revision).await?,
                turns: tx.turns(&key, revision).await?,
                records: tx.records(&key, revision).await?,
                summary: tx.call_summary(&key, revision).await?,
                batches: batches.into_values().collect(),
            });
        }
        Ok(originals)
    }

    /// Stores a complete conversation under a key of its own, and gives its entries, which are yet to be put.
    pub async fn copy(&self, stores: &Stores, id: String, customer: &str, time: Timestamp) -> Result<Vec<Batch>> {
        let Stores { tenant, hashes, keys, store, .. } = stores;
        let (conversation, stage) = (hashes.conversation(&id), Stage::Extract);
        let started_at = Some(time.to_string().parse()?);
        let header = Header { id, customer: customer.into(), started_at, ..self.header.clone() };
        let input = Input { customer: hashes.customer(customer), staging: StagingId(conversation.0), ..self.input };
        let key = keys.get_or_create(tenant, KeyName::Conversation(conversation)).await?;
        let customer_key = keys.get_or_create(tenant, KeyName::Customer(input.customer)).await?;

        store.begin_upload(tenant, input.staging).await?;
        let mut tx = store.write(tenant, conversation).await?;
        let revision = tx.open_revision(&key, conversation, &header, input, stage).await?;
        tx.add_customer(&customer_key, input.customer, customer).await?;
        tx.put_turns(&key, revision, &self.turns).await?;
        tx.put_records(&key, revision, 0, &self.records).await?;
        let claimed = callmem_memory::entries(&header, &self.turns, &self.records, time, |text| hashes.term(text));
        tx.put_entries(&key, hashes, revision, &claimed).await?;
        if let Some(summary) = &self.summary {
            tx.put_call_summary(&key, revision, summary).await?;
        }
        tx.commit().await?;
        store.finish(&Work { tenant: tenant.clone(), revision, stage, part: 0 }).await?.commit().await?;

        let (customer, at) = (Some(input.customer), time.as_microsecond());
        Ok(self.batches.iter().map(|batch| Batch { revision, customer, at, ..batch.clone() }).collect())
    }
}
