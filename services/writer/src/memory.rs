use async_trait::async_trait;
use axum::Router;
use callmem_domain::{Stage, Work};
use callmem_runtime::{Failure, Handler, Ports, Supervisor};
use callmem_store::TURNS_PER_PAGE;

use crate::Desk;

pub fn routes() -> Router<Desk> {
    Router::new()
}

pub fn start(workers: &mut Supervisor) {
    workers.work(Folder, 1);
}

struct Folder;

#[async_trait]
impl Handler for Folder {
    fn stage(&self) -> Stage {
        Stage::Fold
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let mut tx = ports.store.finish(work).await?;
        let pages = tx.turn_count(work.revision).await?.div_ceil(TURNS_PER_PAGE) as u32;
        tx.then(Stage::Index, 0..pages).await?;
        tx.ask_for(work.revision, Stage::Summarize).await?;
        Ok(tx.commit().await?)
    }
}
