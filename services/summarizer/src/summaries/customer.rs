use std::{collections::BTreeSet, ops::ControlFlow};

use async_trait::async_trait;
use callmem_domain::{CustomerKey, Fingerprint, LlmTier, Stage, Work};
use callmem_gateway::{Gateway, Unanswered};
use callmem_runtime::{Failure, Handler, Ports, summaries::Chronicle};
use callmem_store::summaries::{ProseHeading, Waiting};
use callmem_summary::{Grain, Period};
use jiff::Timestamp;

use super::{PROSE_TIERS, ask, report_refusal};

/// Has an LLM write a customer's narrative, and the months and years that new calls fell in.
pub struct Reflector {
    pub gateway: Gateway,
}

#[async_trait]
impl Handler for Reflector {
    fn stage(&self) -> Stage {
        Stage::Reflect
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let customer = ports.store.read(&work.tenant).await?.input(work.revision).await?.customer;
        let family = ports.family(&work.tenant, customer).await?;
        let waiting = due(ports, work, &family).await?;
        if let Some(tier) = self.gateway.first_of(&work.tenant, PROSE_TIERS).filter(|_| !waiting.is_empty()) {
            let read_at = Timestamp::now();
            let chronicle = Chronicle::open(ports, &work.tenant, &family, read_at).await?;
            let reflection = Reflection { gateway: &self.gateway, ports, work, customer, tier, read_at, chronicle };
            reflection.write_all(&waiting).await?;
        }
        // Also if the LLM failed, or each call of a burst would try it again. The next new call will.
        let mut tx = ports.store.finish(work).await?;
        for month in waiting {
            tx.end_wait(month).await?;
        }
        Ok(tx.commit().await?)
    }
}

/// The months to write now. While more calls are on their way there are none: the last of a burst does it all.
async fn due(ports: &Ports, work: &Work, family: &[CustomerKey]) -> Result<Vec<Waiting>, Failure> {
    let mut tx = ports.store.read(&work.tenant).await?;
    let waiting = tx.waiting_months(family).await?;
    Ok(if waiting.is_empty() || tx.expects_digests(family).await? { Vec::new() } else { waiting })
}

struct Reflection<'a> {
    gateway: &'a Gateway,
    ports: &'a Ports,
    work: &'a Work,
    customer: CustomerKey,
    tier: LlmTier,
    read_at: Timestamp,
    chronicle: Chronicle<'a>,
}

impl Reflection<'_> {
    /// The narrative first and then the latest periods, for as long as the tier answers.
    async fn write_all(&self, waiting: &[Waiting]) -> Result<(), Failure> {
        metrics::counter!("callmem_reflections_total").increment(1);
        let periods_of = |it: &Waiting| [Grain::Month, Grain::Year].map(|by| Period::numbered(it.month, by));
        let periods: BTreeSet<Period> = waiting.iter().flat_map(periods_of).collect();
        let mut asked = BTreeSet::new();
        for period in [None].into_iter().chain(periods.into_iter().rev().map(Some)) {
            if self.write(period, &mut asked).await?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Writes of a period or, with none, the narrative. A year of one month has that month's draft, and so its prose.
    async fn write(
        &self,
        period: Option<Period>,
        asked: &mut BTreeSet<Fingerprint>,
    ) -> Result<ControlFlow<()>, Failure> {
        let Self { ports, work: Work { tenant, revision, .. }, chronicle, .. } = self;
        let (task, subject, draft) = match period {
            Some(period) => ("period_summary", period.to_string(), chronicle.period(period).await?),
            None => ("narrative", "narrative".into(), chronicle.story().await?.1),
        };
        let (basis, mut sources) = (chronicle.basis(&draft), chronicle.sources(&draft));
        let is_new = asked.insert(basis) && chronicle.prose(&draft).await?.is_none();
        let Some(prompt) = draft.prompt().filter(|_| is_new) else { return Ok(ControlFlow::Continue(())) };
        // The first source bears the cost.
        sources.sort_by_key(|&source| source != revision.conversation);

        let answer = self.gateway.ask(ports, tenant, ask(self.tier, task, sources.clone(), prompt)).await?;
        match answer.map(|prose| draft.accept(&prose, self.tier)) {
            Ok(Ok(sentences)) => {
                let Some(key) = ports.keys.joint(tenant, &sources).await? else { return Ok(ControlFlow::Continue(())) };
                let read_at = self.read_at.as_microsecond();
                let heading = ProseHeading { customer: self.customer, subject, basis, read_at, sources };
                let mut tx = ports.store.claim(self.work).await?;
                if tx.has_sources(&heading.sources).await? {
                    tx.put_prose(&key, &heading, &sentences).await?;
                }
                tx.commit().await?;
            }
            Ok(Err(refusal)) => report_refusal(task, refusal),
            Err(unanswered) => {
                tracing::info!(task, "it stays extractive: {unanswered}");
                if !matches!(unanswered, Unanswered::Unusable(..) | Unanswered::Misshapen(_) | Unanswered::SourceGone) {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
