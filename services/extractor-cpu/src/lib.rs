//! Masks secrets and points at spans: the one step from raw text to text that may be kept.

use async_trait::async_trait;
use callmem_domain::{Goal, Role, Stage, Turn, Work};
use callmem_extraction::{Extraction, Extractor, infer_roles};
use callmem_inference::text::Pack;
use callmem_runtime::{Failure, Handler, Item, Model, Ports};

pub struct ExtractorCpu {
    pub pack: Model<Pack>,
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
        let rules = Extractor::new(&staging.get(Item::Settings).await?).map_err(Failure::permanent)?;
        let extract =
            move |pack: &Pack| pack.read(&turns).map(|found| rules.extract(turns, &found.candidates, started_at));
        let Extraction { turns, records } = self.pack.run(extract).await?;

        let mut tx = ports.store.finish(work).await?;
        tx.put_turns(&key, work.revision, &turns).await?;
        tx.propose(&key, work.revision, 0, &records).await?;
        tx.then(Stage::Write, 0..1).await?;
        tx.then(Stage::Shred, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

impl ExtractorCpu {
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
