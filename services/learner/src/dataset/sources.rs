//! Where labels come from: the log, reviews, and rulings on facts.

use std::collections::{BTreeMap, HashMap, HashSet};

use callmem_domain::{ConversationKey, LlmTier, RecordType, Revision, Span, Tenant, languages_of, without_foreign};
use callmem_gateway::{Request, logged_answer};
use callmem_ladder::frontier::{Lessons, Reply};
use callmem_memory::{FactStatus, Facts};
use callmem_runtime::{
    Failure, Ports, blocking,
    memory::{Extent, Subject},
};
use callmem_seal::HashKey;
use callmem_store::StoredTask;

use super::labels::Labels;

pub struct Sources {
    pub ports: Ports,
    pub tenant: Tenant,
    /// Each with the time from which answers count, since a name that was removed may since mean something else.
    tasks: BTreeMap<RecordType, i64>,
    /// The words behind the facts that people have corrected or rejected.
    distrusted: HashMap<ConversationKey, Vec<Span>>,
}

impl Sources {
    /// With no task wanted, all are.
    pub async fn new(ports: Ports, tenant: Tenant, wanted: &[RecordType]) -> Result<Self, Failure> {
        let hashes = ports.keys.hashes(&tenant).await?;
        let own = ports.store.read(&tenant).await?.tasks(&hashes).await?;
        let own = own.into_iter().map(|StoredTask { task, added_at }| (task.kind(), added_at));
        let built_in = RecordType::BUILT_IN.iter().filter(|task| !task.is_secret_by_default()).map(|&task| (task, 0));
        let tasks: BTreeMap<_, _> =
            built_in.chain(own).filter(|(it, _)| wanted.is_empty() || wanted.contains(it)).collect();
        let gives_facts = tasks.keys().any(|task| task.has_stance());
        let distrusted = if gives_facts { distrusted(&ports, &tenant, &hashes).await? } else { HashMap::new() };
        Ok(Self { ports, tenant, tasks, distrusted })
    }

    /// None if the call teaches nothing, is kept for reference sets, or has gone meanwhile.
    pub async fn labels(&self, call: Revision) -> Result<Option<Labels>, Failure> {
        let Self { ports, tenant, .. } = self;
        let Some(key) = ports.keys.of_conversations(tenant, &[call.conversation]).await?.into_values().next() else {
            return Ok(None);
        };
        let Some(log_key) = ports.keys.joint(tenant, &[call.conversation]).await? else { return Ok(None) };
        let mut tx = ports.store.read(tenant).await?;
        let review = tx.review_of(&key, call).await?.unwrap_or_default();
        if review.reference {
            return Ok(None);
        }
        let (turns, languages) = (tx.turns(&key, call).await?, languages_of(&tx.gaps(&key, call).await?));
        let mut answers: Vec<(i64, (Request, Reply))> = Vec::new();
        for logged in tx.exchanges(call.conversation).await? {
            if logged.call.tier == LlmTier::Frontier && logged.sources == [call.conversation] {
                answers.extend(logged_answer(&logged, &log_key)?.map(|it| (logged.call.at.as_microsecond(), it)));
            }
        }
        drop(tx);

        let (tasks, distrusted) = (self.tasks.clone(), self.distrusted.get(&call.conversation).cloned());
        blocking(move || {
            let mut lessons = Lessons::new(&without_foreign(&turns, 0, &languages)).map_err(Failure::permanent)?;
            for (at, (request, reply)) in &answers {
                lessons.hear(request, reply, |task| tasks.get(&task).is_some_and(|since| since <= at));
            }
            let mut labels = Labels::taught(turns, lessons.finish());
            labels.distrust(&distrusted.unwrap_or_default());
            labels.overrule(review, |task| tasks.contains_key(&task));
            Ok(Some(labels).filter(|labels| !labels.is_empty()))
        })
        .await?
    }
}

async fn distrusted(
    ports: &Ports,
    tenant: &Tenant,
    hashes: &HashKey,
) -> Result<HashMap<ConversationKey, Vec<Span>>, Failure> {
    let customers = ports.store.read(tenant).await?.corrected_customers().await?;
    let (mut spans, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    for customer in customers {
        let family = ports.family(tenant, customer).await?;
        if !seen.insert(family[0]) {
            continue;
        }
        let facts = Facts::of(&ports.dossier(tenant, &family, Subject::Facts, Extent::Whole).await?).history();
        let overruled =
            facts.into_iter().filter(|fact| fact.status == FactStatus::Retracted && fact.ruled_at.is_some());
        for citation in overruled.flat_map(|fact| fact.evidence) {
            spans.entry(hashes.conversation(&citation.conversation)).or_default().push(citation.span);
        }
    }
    Ok(spans)
}
