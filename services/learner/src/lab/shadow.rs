use async_trait::async_trait;
use callmem_domain::{Stage, Trial, Work};
use callmem_runtime::{Failure, Handler, Ports};

use super::{
    Lab,
    trial::{Challenge, Served, spans_of},
};

/// Has the candidates read a call that is already complete. However they fail, that is only a figure of theirs.
pub struct Shadow(pub Lab);

#[async_trait]
impl Handler for Shadow {
    fn stage(&self) -> Stage {
        Stage::Shadow
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let Self(lab) = self;
        let Some(served) = Served::read(lab, work, Trial::Shadow).await? else {
            return Ok(ports.store.finish(work).await?.commit().await?);
        };
        let (rules, mut challenge) = (lab.rules()?, Challenge::new());
        for candidate in lab.shelf.packs((ports, &work.tenant), &served.duties, lab.patience).await? {
            let read = candidate.try_out(&rules, &served.turns).await;
            for &task in candidate.tasks() {
                let found = read.as_ref().map_err(Failure::to_string).and_then(|(records, failed)| {
                    failed.get(&task).cloned().map_or_else(|| Ok(spans_of(task, records)), Err)
                });
                challenge.insert(task, found);
            }
        }
        let mut tx = ports.store.finish(work).await?;
        served.compare(&mut tx, work, Trial::Shadow, challenge).await?;
        Ok(tx.commit().await?)
    }
}
