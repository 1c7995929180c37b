use async_trait::async_trait;
use callmem_domain::{MaskedTurn, Stage, Work};
use callmem_index::{Batch, Entry, Kind, Selection, Vector};
use callmem_inference::text::Embedder;
use callmem_recall::{entry_terms, passages};
use callmem_runtime::{Failure, Handler, Model, Ports, Supervisor};
use callmem_seal::HashKey;
use callmem_store::{StoreError, TURNS_PER_PAGE};
use jiff::Timestamp;

pub fn start(workers: &mut Supervisor, embedder: &Model<Embedder>, at_once: usize) {
    workers.work(Indexer { embedder: embedder.clone() }, at_once);
}

/// Makes one page of turns searchable.
pub struct Indexer {
    pub embedder: Model<Embedder>,
}

#[async_trait]
impl Handler for Indexer {
    fn stage(&self) -> Stage {
        Stage::Index
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let Work { tenant, revision, part, .. } = work;
        let (key, hashes) =
            (ports.conversation_key(tenant, revision.conversation).await?, ports.keys.hashes(tenant).await?);
        let (customer, header, turns) = {
            let mut tx = ports.store.read(tenant).await?;
            let customer = tx.input(*revision).await?.customer;
            (customer, tx.header(&key, *revision).await?, tx.turn_page(&key, *revision, *part).await?)
        };
        let first = *part as usize * TURNS_PER_PAGE;
        let entries = self.embedder.run(move |embedder| entries(embedder, &hashes, first, &turns)).await?;
        let at = header.started_at.map_or_else(Timestamp::now, |time| time.instant()).as_microsecond();
        let numbers = first..first + TURNS_PER_PAGE;
        let batch = Batch { kind: Kind::Turn, revision: *revision, numbers, customer: Some(customer), at, entries };
        ports.index.put(tenant, &batch).await?;

        match ports.store.finish(work).await {
            Err(StoreError::Stale) => {
                // The revision may have been replaced and retired while its entries were on their way.
                let conversation = ports.store.read(tenant).await?.conversation(revision.conversation).await?;
                if let Some(conversation) = conversation {
                    ports.index.remove(tenant, Selection::Before(conversation.shown)).await?;
                }
                Err(Failure::Stale)
            }
            finishing => Ok(finishing?.commit().await?),
        }
    }
}

fn entries(
    embedder: &Embedder,
    hashes: &HashKey,
    first: usize,
    turns: &[MaskedTurn],
) -> Result<Vec<Entry>, callmem_inference::Error> {
    let numbered = (first..).zip(turns);
    let passages: Vec<_> =
        numbered.flat_map(|(id, turn)| passages(turn).into_iter().map(move |passage| (id, passage))).collect();
    let vectors = embedder.embed(&passages.iter().map(|(_, passage)| passage.text.as_str()).collect::<Vec<_>>())?;
    let entries = passages.into_iter().zip(vectors).map(|((number, passage), vector)| Entry {
        number,
        tags: Vec::new(),
        terms: entry_terms(hashes, &passage.text),
        chars: passage.chars,
        vector: Vector::quantise(&vector),
    });
    Ok(entries.collect())
}
