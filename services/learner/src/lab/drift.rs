use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use callmem_domain::{LlmTier, Notice, Record, RecordType, Stage, Trial, Work};
use callmem_gateway::Ask;
use callmem_ladder::{Encoded, Reading, Tiers, frontier, route};
use callmem_runtime::{Failure, Handler, Ports};
use callmem_store::models::Comparison;

use super::{
    Lab,
    trial::{Served, figures, spans_of},
};

/// What its calls are logged as.
const TASK: &str = "drift";
/// Fewer could disagree by chance.
const LEAST_SPANS: u64 = 20;

/// Has the frontier redo, on a call that is already complete, the tasks that promoted packs served.
pub struct Drift {
    pub lab: Lab,
    pub prompt: String,
}

#[async_trait]
impl Handler for Drift {
    fn stage(&self) -> Stage {
        Stage::Drift
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let served = Served::read(&self.lab, work, Trial::Drift).await?;
        let Some(served) = served.filter(|_| self.lab.gateway.allows(&work.tenant, LlmTier::Frontier)) else {
            return Ok(ports.store.finish(work).await?.commit().await?);
        };
        let (records, failed) = self.ask(ports, work, &served).await?;
        let found = |task| failed.get(&task).cloned().map_or_else(|| Ok(spans_of(task, &records)), Err);
        let challenge = served.duties.keys().map(|&task| (task, found(task))).collect();

        let mut tx = ports.store.finish(work).await?;
        served.compare(&mut tx, work, Trial::Drift, challenge).await?;
        for (&task, duty) in &served.duties {
            let recent = figures(&mut tx, Comparison { trial: Trial::Drift, task, pack: &duty.pack }).await?;
            let is_drifting =
                recent.spans() >= LEAST_SPANS && recent.agreement < Some(self.lab.settings.least_agreement);
            if tx.set_drifting(task, &duty.pack, is_drifting).await? && is_drifting {
                tracing::warn!(%task, "the frontier has come to disagree with a promoted pack");
                tx.notify(Notice::ModelDrifted(task, duty.pack.clone())).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}

impl Drift {
    /// Sets the gauge of tasks that are drifting.
    pub async fn measure(ports: Ports) -> Result<(), Failure> {
        metrics::gauge!("callmem_tasks_drifting").set(ports.store.drifting_tasks().await? as f64);
        Ok(())
    }

    /// Asks just as it would be asked with no pack. Gives the records, and why any task was not done.
    async fn ask(
        &self,
        ports: &Ports,
        work: &Work,
        served: &Served,
    ) -> Result<(Vec<Record>, BTreeMap<RecordType, String>), Failure> {
        let (settings, defined) = (self.lab.extraction.clone(), ports.tasks(&work.tenant).await?);
        let reading = Reading { started_at: served.header.started_at, settings, defined };
        let nothing = Encoded {
            is_call: false,
            turns: &served.turns,
            records: Vec::new(),
            lost: Vec::new(),
            failed: BTreeMap::new(),
            ungated: served.duties.keys().copied().collect(),
            unserved: BTreeSet::new(),
        };
        let errands =
            route(nothing, reading, Tiers { budget: false, frontier: true }).map_err(Failure::permanent)?.onward;
        let (mut records, mut failed) = (Vec::new(), BTreeMap::new());
        for (_, errand) in errands {
            let (sources, request) = (vec![work.revision.conversation], frontier::request(&errand, &self.prompt));
            let ask = Ask { tier: LlmTier::Frontier, task: TASK, sources, request };
            let reply = match self.lab.gateway.ask(ports, &work.tenant, ask).await? {
                Ok(reply) => reply,
                Err(why) => return Ok((records, served.duties.keys().map(|&task| (task, why.to_string())).collect())),
            };
            let done = frontier::conclude(errand, Ok(reply)).map_err(Failure::permanent)?;
            records.extend(done.records);
            let undone = done.unfinished.into_iter().flat_map(|(_, gaps)| gaps).flat_map(|gap| gap.tasks);
            failed.extend(undone.map(|task| (task, "the frontier's answer left it out, or quoted nothing".into())));
        }
        Ok((records, failed))
    }
}
