//! Whether the index holds what this indexer would put there.

use callmem_domain::{Status, Tenant};
use callmem_index::{Kind, Query, Selection};
use callmem_recall::Drafter;
use callmem_runtime::Failure;
use callmem_store::{Conversation, rebuilds::Phase};

use crate::Desk;

const SAMPLE: u32 = 8;
/// One embedder gives a text nearly the same vector on any processor, and two give it unrelated ones.
const SAME_VECTOR: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    NoCalls,
    Sound,
    Rebuilding,
    LacksCalls,
    OfAnotherEmbedder,
}

impl Desk {
    /// Looks for the first turn of a few of the tenant's calls, old and new alike.
    pub async fn probe_index(&self, tenant: &Tenant) -> Result<Finding, Failure> {
        let mut tx = self.ports.store.read(tenant).await?;
        if tx.rebuild().await?.is_some_and(|rebuild| rebuild.phase != Phase::Done) {
            return Ok(Finding::Rebuilding);
        }
        let sample = tx.sample_of_conversations(SAMPLE).await?;
        drop(tx);
        let mut finding = Finding::NoCalls;
        for call in sample.iter().filter(|call| matches!(call.status, Status::Complete | Status::Partial)) {
            match self.probe_call(tenant, call).await? {
                Finding::NoCalls => {}
                Finding::Sound => finding = Finding::Sound,
                fault => return Ok(fault),
            }
        }
        Ok(finding)
    }

    async fn probe_call(&self, tenant: &Tenant, call: &Conversation) -> Result<Finding, Failure> {
        let (ports, id) = (&self.ports, call.shown.conversation);
        let mut tx = ports.store.read(tenant).await?;
        if tx.turn_count(call.shown).await? == 0 {
            return Ok(Finding::NoCalls);
        }
        let turns = tx.turn_page(&ports.conversation_key(tenant, id).await?, call.shown, 0).await?;
        drop(tx);
        let first = move |drafter: &Drafter| {
            let [passages, _] = drafter.page(0, &turns, &[], &[]);
            [passages.into_iter().take(1).collect()]
        };
        let [mut entries] = self.entries(tenant, &Default::default(), first).await?;
        let Some(entry) = entries.pop() else { return Ok(Finding::NoCalls) };
        if ports.index.count(tenant, Selection::Erased { conversations: &[id], through: u32::MAX }).await? == 0 {
            return Ok(Finding::LacksCalls);
        }
        let query =
            Query { customers: vec![call.customer], kinds: vec![Kind::Turn], ..Query::new(entry.vector, Vec::new()) };
        let found = ports.index.search(tenant, &query, 1).await?.candidates;
        Ok(if found.iter().any(|it| it.similarity >= SAME_VECTOR) {
            Finding::Sound
        } else {
            Finding::OfAnotherEmbedder
        })
    }
}
