//! Asks an LLM about the clashes that the rules left disputed.

mod question;

use async_trait::async_trait;
use callmem_domain::{LlmTier, Stage, Tenant, Tier, Work, languages_of, without_foreign};
use callmem_gateway::{Ask, Gateway};
use callmem_memory::{Dispute, Entry, Facts, Verdict};
use callmem_runtime::{
    Failure, Handler, Ports, Supervisor,
    memory::{Extent, Subject},
};
use callmem_store::TURNS_PER_PAGE;
use question::{Question, Snippet};

/// How many of one conversation's disputes are asked about. One with more is not a call with one customer.
const MAX_DISPUTES: usize = 8;

pub fn start(workers: &mut Supervisor, gateway: &Gateway) {
    // One, so that the two calls of a dispute do not both ask.
    workers.work(Judge { gateway: gateway.clone() }, 1);
}

struct Judge {
    gateway: Gateway,
}

#[async_trait]
impl Handler for Judge {
    fn stage(&self) -> Stage {
        Stage::Judge
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let verdicts = match self.gateway.first_of(&work.tenant, &[LlmTier::Frontier, LlmTier::Budget]) {
            Some(tier) => self.judge(ports, work, tier).await?,
            None => Vec::new(),
        };
        let mut tx = ports.store.finish(work).await?;
        if !verdicts.is_empty() {
            let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
            for verdict in &verdicts {
                tx.propose_verdict(&key, work.revision, verdict).await?;
            }
            tx.ask_for(work.revision, Stage::Settle).await?;
        }
        Ok(tx.commit().await?)
    }
}

impl Judge {
    async fn judge(&self, ports: &Ports, work: &Work, tier: LlmTier) -> Result<Vec<Verdict>, Failure> {
        let (tenant, own) = (&work.tenant, work.revision.conversation);
        let mut tx = ports.store.read(tenant).await?;
        let Some(row) = tx.conversation(own).await? else { return Ok(Vec::new()) };
        let family = tx.family(row.customer).await?.members;
        drop(tx);
        if row.shown != work.revision && !row.status.is_settled() {
            return Err(Failure::transient("the revision is not yet the one shown"));
        }
        let hashes = ports.keys.hashes(tenant).await?;
        let dossier = ports.dossier(tenant, &family, Subject::Facts, Extent::Bounded).await?;
        let sides = |it: &Dispute| [it.later, it.earlier].map(|entry| hashes.conversation(&entry.conversation));
        let disputes = Facts::of(&dossier).disputes();

        let mut verdicts = Vec::new();
        for dispute in disputes.into_iter().filter(|it| sides(it).contains(&own)).take(MAX_DISPUTES) {
            let (earlier, later) = (dispute.earlier.id, dispute.later.id);
            if ports.store.read(tenant).await?.has_verdict(earlier, later).await? {
                continue;
            }
            let snippets =
                (snippet(ports, tenant, dispute.earlier).await?, snippet(ports, tenant, dispute.later).await?);
            let (Some(first), Some(second)) = snippets else { continue };
            let question = Question::new(dispute, first, second);
            let sources = [own].into_iter().chain(sides(&dispute).into_iter().filter(|&it| it != own)).collect();
            let ask = Ask { tier, task: "verdict", sources, request: question.request() };
            match self.gateway.ask(ports, tenant, ask).await? {
                Ok(answer) => {
                    let tier = if tier == LlmTier::Frontier { Tier::Frontier } else { Tier::Residue };
                    verdicts.push(Verdict { earlier, later, outcome: question.outcome(&answer), tier });
                }
                Err(cause) => tracing::info!("a clash stays disputed: {cause}"),
            }
        }
        Ok(verdicts)
    }
}

/// The words around an entry, unless its conversation has gone or they are in another language.
async fn snippet(ports: &Ports, tenant: &Tenant, entry: &Entry) -> Result<Option<Snippet>, Failure> {
    let conversation = ports.keys.hashes(tenant).await?.conversation(&entry.conversation);
    let key = ports.keys.of_conversations(tenant, &[conversation]).await?.remove(&conversation);
    let mut tx = ports.store.read(tenant).await?;
    let (Some(key), Some(row)) = (key, tx.conversation(conversation).await?) else { return Ok(None) };
    let languages = languages_of(&tx.gaps(&key, row.shown).await?);
    if languages.contains_key(&entry.span().turn) {
        return Ok(None);
    }
    let page = entry.span().turn / TURNS_PER_PAGE;
    let (first, turns) = (page * TURNS_PER_PAGE, tx.turn_page(&key, row.shown, page as u32).await?);
    Ok(Snippet::of(entry, first, &without_foreign(&turns, first, &languages)))
}
