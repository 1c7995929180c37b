//! Makes turns, facts, summaries and documents searchable.

mod probe;

use std::ops::Range;

use async_trait::async_trait;
use callmem_domain::{Header, MaskedTurn, Metadata, Record, Revision, Stage, Tenant, Work};
use callmem_index::{Batch, Entry, Kind};
use callmem_memory::{Claim, claims};
use callmem_recall::{Draft, Drafter, numbers_of_turns};
use callmem_runtime::{Failure, Handler, Ports, Supervisor};
use callmem_seal::DataKey;
use callmem_store::{TURNS_PER_PAGE, Tx, knowledge::Section};
use callmem_summary::CallSummary;
pub use probe::Finding;

use crate::Desk;

/// Bounds the memory that one document takes, and how long it holds the index.
const SECTIONS_AT_ONCE: usize = 64;

pub fn start(workers: &mut Supervisor, desk: &Desk, at_once: usize) {
    workers.work(PageIndexer(desk.clone()), at_once);
    workers.work(SummaryIndexer(desk.clone()), at_once);
}

impl Desk {
    /// Indexes one revision of a document, each section under its place in the list, until a later one is shown.
    pub async fn index_sections(
        &self,
        tenant: &Tenant,
        revision: Revision,
        at: i64,
        sections: &[Section],
    ) -> Result<(), Failure> {
        for (first, sections) in (0..).step_by(SECTIONS_AT_ONCE).zip(sections.chunks(SECTIONS_AT_ONCE)) {
            let (numbers, sections) = (first..first + sections.len(), sections.to_vec());
            let draft = move |drafter: &Drafter| {
                let numbered = (first..).zip(sections);
                [numbered.map(|(at, it)| drafter.section(at, &it.headings, it.chars, it.text.as_str())).collect()]
            };
            let [entries] = self.entries(tenant, &Metadata::new(), draft).await?;
            let batch = Batch { kind: Kind::Document, revision, numbers, customer: None, at, entries };
            let mut tx = self.ports.store.write(tenant, revision.conversation).await?;
            if tx.shown_document(revision.conversation).await?.is_some_and(|shown| shown > revision) {
                break;
            }
            self.ports.index.put(tenant, &batch).await?;
        }
        Ok(())
    }

    async fn entries<const KINDS: usize>(
        &self,
        tenant: &Tenant,
        metadata: &Metadata,
        draft: impl FnOnce(&Drafter) -> [Vec<Draft>; KINDS] + Send + 'static,
    ) -> Result<[Vec<Entry>; KINDS], Failure> {
        let drafter = Drafter::new(self.ports.keys.hashes(tenant).await?, self.rules.clone(), metadata);
        let embed = move |embedder: &callmem_inference::text::Embedder| {
            let drafts = draft(&drafter);
            let vectors = embedder.embed(&Vec::from_iter(drafts.iter().flatten().map(|draft| draft.text.as_str())))?;
            let mut vectors = vectors.iter();
            let embedded = |drafts: Vec<Draft>| {
                drafts.into_iter().zip(&mut vectors).map(|(it, vector)| it.embedded(vector)).collect()
            };
            Ok::<_, callmem_inference::Error>(drafts.map(embedded))
        };
        self.embedder.run(embed).await
    }
}

/// Indexes one page of turns, and the facts that it claims.
struct PageIndexer(Desk);

#[async_trait]
impl Handler for PageIndexer {
    fn stage(&self) -> Stage {
        Stage::Index
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (call, mut tx) = Call::open(ports, work).await?;
        let turns = tx.turn_page(&call.key, work.revision, work.part).await?;
        let records = tx.record_page(&call.key, work.revision, work.part).await?;
        drop(tx);
        let first = work.part as usize * TURNS_PER_PAGE;
        let claims = page_claims(&call.header, first, &turns, records.clone());
        let draft = move |drafter: &Drafter| drafter.page(first, &turns, &records, &claims);
        let [turns, facts] = self.0.entries(&work.tenant, &call.header.metadata, draft).await?;
        let page = first..first + TURNS_PER_PAGE;
        let facts = call.batch(Kind::Fact, numbers_of_turns(page.clone()), facts);
        call.finish([facts, call.batch(Kind::Turn, page, turns)]).await
    }
}

/// Reads the page as if it were the call. What that gets wrong at its edges does no harm: a fact that is missed is
/// still found as its turn, and one that the store does not hold is never a hit.
fn page_claims(header: &Header, first: usize, turns: &[MaskedTurn], mut records: Vec<Record>) -> Vec<Claim> {
    records.iter_mut().for_each(|record| record.span.turn -= first);
    let mut claims = claims(header, turns, &records);
    claims.iter_mut().for_each(|claim| claim.span.turn += first);
    claims
}

struct SummaryIndexer(Desk);

#[async_trait]
impl Handler for SummaryIndexer {
    fn stage(&self) -> Stage {
        Stage::IndexSummary
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (call, mut tx) = Call::open(ports, work).await?;
        let summary: Option<CallSummary> = tx.call_summary(&call.key, work.revision).await?;
        let mut records = tx.records(&call.key, work.revision).await?;
        drop(tx);
        records.sort_by_key(|record| record.span);
        let draft = move |drafter: &Drafter| {
            let sentences = summary.as_ref().map(CallSummary::sentences).unwrap_or_default();
            let cited = sentences.iter().map(|it| (&*it.text, it.citations.iter().map(|span| span.turn).collect()));
            [drafter.summary(cited, &records)]
        };
        let [entries] = self.0.entries(&work.tenant, &call.header.metadata, draft).await?;
        call.finish([call.batch(Kind::Summary, Batch::ALL, entries)]).await
    }
}

/// The revision that a part is for.
struct Call<'a> {
    ports: &'a Ports,
    work: &'a Work,
    key: DataKey,
    /// When it was said or, if it is undated, accepted.
    at: i64,
    header: Header,
}

impl<'a> Call<'a> {
    async fn open(ports: &'a Ports, work: &'a Work) -> Result<(Self, Tx), Failure> {
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let mut tx = ports.store.read(&work.tenant).await?;
        let (at, header) = (tx.happened_at(work.revision).await?, tx.header(&key, work.revision).await?);
        Ok((Self { ports, work, key, at, header }, tx))
    }

    fn batch(&self, kind: Kind, numbers: Range<usize>, entries: Vec<Entry>) -> Batch {
        Batch { kind, revision: self.work.revision, numbers, customer: None, at: self.at, entries }
    }

    /// Puts them within the finishing transaction, so that none lands after its revision was replaced or erased.
    /// They go to whoever has the call by then, as it can be assigned or replaced during a rebuild.
    async fn finish(&self, batches: impl IntoIterator<Item = Batch>) -> Result<(), Failure> {
        let (Work { tenant, revision, .. }, mut tx) = (self.work, self.ports.store.finish(self.work).await?);
        if tx.conversation(revision.conversation).await?.is_some_and(|row| row.shown <= *revision) {
            let customer = Some(tx.input(*revision).await?.customer);
            for batch in batches {
                self.ports.index.put(tenant, &Batch { customer, ..batch }).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}
