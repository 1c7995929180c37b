//! Masks secrets and points at spans: the one step from raw text to text that may be kept, or sent to an LLM.

mod task_pack;

use async_trait::async_trait;
use callmem_domain::{Goal, Handover, LlmTier, MaskedTurn, RecordType, Role, Stage, Turn, Work};
use callmem_extraction::{Extraction, Extractor, infer_roles};
use callmem_gateway::Gateway;
use callmem_inference::text::Pack;
use callmem_ladder::{Encoded, Errand, Reading, Tiers, route};
use callmem_runtime::{Failure, Handler, Item, Model, Ports};
use strum::VariantArray;
use task_pack::Found;
pub use task_pack::TaskPack;

pub struct ExtractorCpu {
    pub pack: Model<Pack>,
    pub task_packs: Vec<TaskPack>,
    /// The tasks that keep their provisional records even where there is a frontier to redo them.
    pub provisional: Vec<RecordType>,
    /// Asked only which tiers a tenant has.
    pub gateway: Gateway,
    pub goal: Goal,
}

#[async_trait]
impl Handler for ExtractorCpu {
    fn stage(&self) -> Stage {
        Stage::Extract
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging(&work.tenant, work.revision).await?;
        let turns = self.with_roles(staging.get(Item::Turns).await?).await?;
        if self.goal == Goal::Transcript {
            staging.put(Item::Turns, &turns).await?;
            return Ok(ports.store.finish(work).await?.commit().await?);
        }

        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let started_at = ports.store.read(&work.tenant).await?.header(&key, work.revision).await?.started_at;
        let reading = Reading { started_at, settings: staging.get(Item::Settings).await? };
        let allows = |tier| self.gateway.allows(&work.tenant, tier);
        let tiers = Tiers { budget: allows(LlmTier::Budget), frontier: allows(LlmTier::Frontier) };
        let (turns, handover) = self.extract(turns, reading, tiers).await?;

        let mut tx = ports.store.finish(work).await?;
        tx.put_turns(&key, work.revision, &turns).await?;
        tx.hand_over(&key, work, &handover).await?;
        tx.then(Stage::Shred, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

impl ExtractorCpu {
    async fn extract(
        &self,
        turns: Vec<Turn>,
        reading: Reading,
        tiers: Tiers,
    ) -> Result<(Vec<MaskedTurn>, Handover<Errand>), Failure> {
        let rules = Extractor::new(&reading.settings).map_err(Failure::permanent)?;
        let mut found = Found::default();
        let mut own_tasks = RecordType::VARIANTS.to_vec();
        for task_pack in &self.task_packs {
            found.extend(task_pack.read(&turns).await);
            own_tasks.retain(|task| !task_pack.tasks().contains(task));
        }
        let provisional = self.provisional.clone();
        let extract = move |pack: &Pack| -> Result<_, callmem_inference::Error> {
            let mut read = pack.read(&turns)?;
            found.extend(Found::of(pack, std::mem::take(&mut read.candidates), &own_tasks));
            let Found { candidates, failed, ungated } = found;
            if let Some((secret, why)) = failed.iter().find(|(task, _)| rules.masks(**task)) {
                return Ok(Err(Failure::NoModel(format!("{secret} cannot be masked, as its model failed: {why}"))));
            }
            let Extraction { turns, mut records, lost } = rules.extract(turns, &candidates, reading.started_at);
            for record in records.iter_mut().filter(|record| !record.secret) {
                record.stance = read.stance(record.kind, record.span);
            }
            let ungated = ungated.into_iter().filter(|task| !provisional.contains(task)).collect();
            let handover = route(Encoded { turns: &turns, records, lost, failed, ungated }, reading, tiers);
            Ok(handover.map(|handover| (turns, handover)).map_err(Failure::permanent))
        };
        self.pack.run(extract).await?
    }

    async fn with_roles(&self, mut turns: Vec<Turn>) -> Result<Vec<Turn>, Failure> {
        if turns.iter().all(|turn| turn.role != Role::Unknown) {
            return Ok(turns);
        }
        let infer = move |pack: &Pack| {
            let agent_probabilities = pack.agent_probabilities(&turns)?;
            infer_roles(&mut turns, &agent_probabilities);
            Ok::<_, callmem_inference::Error>(turns)
        };
        self.pack.run(infer).await
    }
}
