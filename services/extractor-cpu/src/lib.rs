//! Masks secrets and points at spans: the one step from raw text to text that may be kept, or sent to an LLM.

mod first_reading;
mod task_pack;

use async_trait::async_trait;
use callmem_domain::{CallTime, Goal, LlmTier, MaskedText, RecordType, Role, Stage, Tenant, Turn, Work};
use callmem_extraction::{Extraction, Extractor, infer_roles};
use callmem_gateway::Gateway;
use callmem_inference::text::Pack;
use callmem_ladder::{Encoded, Reading, Tiers, route};
use callmem_runtime::{Failure, Handler, Item, Model, Ports, blocking};
use first_reading::FirstReading;
pub use first_reading::Recipes;
use strum::VariantArray;
use task_pack::Found;
pub use task_pack::TaskPack;

pub struct ExtractorCpu {
    pub pack: Model<Pack>,
    pub task_packs: Vec<TaskPack>,
    pub recipes: Recipes,
    /// In a replay, where the calls are stored.
    pub replaying: Option<(Ports, Tenant)>,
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
        let header = ports.store.read(&work.tenant).await?.header(&key, work.revision).await?;
        let reading = Reading { started_at: header.started_at, settings: staging.get(Item::Settings).await? };
        let rules = Extractor::new(&reading.settings).map_err(Failure::permanent)?;
        let earlier = match &self.replaying {
            Some((stored, tenant)) => {
                FirstReading::find(stored, tenant, &header.id).await?.map(|it| (it, turns.clone()))
            }
            None => None,
        };
        let (Extraction { mut turns, records, lost }, Found { failed, mut ungated, .. }) =
            self.extract(turns, rules.clone(), header.started_at).await?;

        let mut first = FirstReading { settings: reading.settings.clone(), recipes: self.recipes.clone(), records };
        first.recipes.retain(|task, _| !failed.contains_key(task));
        if let Some((earlier, stored)) = earlier {
            let same = earlier.carry_over(&mut first);
            if RecordType::VARIANTS.iter().all(|task| !rules.masks(*task) || same.contains(task)) {
                turns = stored.into_iter().map(|turn| turn.map_text(MaskedText::derived)).collect();
            }
        }
        let is_kept = self.goal == Goal::Memory && first.records.iter().any(|record| record.secret);
        let records = if is_kept { first.records.clone() } else { std::mem::take(&mut first.records) };

        ungated.retain(|task| !self.provisional.contains(task));
        let allows = |tier| self.gateway.allows(&work.tenant, tier);
        let tiers = Tiers { budget: allows(LlmTier::Budget), frontier: allows(LlmTier::Frontier) };
        let (turns, handover) = blocking(move || {
            let encoded = Encoded { is_call: !header.note, turns: &turns, records, lost, failed, ungated };
            route(encoded, reading, tiers).map(|handover| (turns, handover)).map_err(Failure::permanent)
        })
        .await??;

        let mut tx = ports.store.finish(work).await?;
        tx.put_turns(&key, work.revision, &turns).await?;
        if is_kept {
            tx.put_first_reading(&key, work, &first).await?;
        }
        tx.hand_over(&key, work, &handover).await?;
        tx.then(Stage::Shred, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

impl ExtractorCpu {
    /// Fails if any model that masking needs does.
    async fn extract(
        &self,
        turns: Vec<Turn>,
        rules: Extractor,
        started_at: Option<CallTime>,
    ) -> Result<(Extraction, Found), Failure> {
        let mut found = Found::default();
        let mut own_tasks = RecordType::VARIANTS.to_vec();
        for task_pack in &self.task_packs {
            found.extend(task_pack.read(&turns).await);
            own_tasks.retain(|task| !task_pack.tasks().contains(task));
        }
        let extract = move |pack: &Pack| -> Result<_, callmem_inference::Error> {
            let mut read = pack.read(&turns)?;
            found.extend(Found::of(pack, std::mem::take(&mut read.candidates), &own_tasks));
            if let Some((secret, why)) = found.failed.iter().find(|(task, _)| rules.masks(**task)) {
                return Ok(Err(Failure::NoModel(format!("{secret} cannot be masked, as its model failed: {why}"))));
            }
            let mut extraction = rules.extract(turns, &found.candidates, started_at);
            for record in extraction.records.iter_mut().filter(|record| !record.secret) {
                record.stance = read.stance(record.kind, record.span);
            }
            Ok(Ok((extraction, found)))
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
