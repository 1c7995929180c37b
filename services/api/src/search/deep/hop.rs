//! Follows what the best hits mention into the same customer's other calls.

use callmem_http::Problem;
use callmem_index::{Kind, Query};
use callmem_recall::{Hop, rank, turn_of};
use jiff::Timestamp;

use super::{Asked, Cited, Deep, Scope};
use crate::search::cite::page_of;

const SEEDS: usize = 2;
const MOST_REACHED: usize = 2;
/// What a hop reaches does not look like an answer, or the first search would have found it. So it is not reranked,
/// and is placed behind this many hits that do.
const PLACED_BEHIND: usize = 4;

impl Deep<'_> {
    pub(super) async fn hop(&mut self, asked: &Asked) -> Result<(), Problem> {
        if !self.scope.kinds.contains(&Kind::Turn) {
            return Ok(());
        }
        let mut reached = Vec::new();
        for seed in Vec::from_iter(self.pool.iter().take(SEEDS).cloned()) {
            reached.extend(self.hop_from(&seed, asked).await?);
        }
        reached.retain(|it| !self.pool.iter().take(PLACED_BEHIND).any(|known| it.repeats(known)));
        reached.truncate(MOST_REACHED);
        self.promote(reached, PLACED_BEHIND);
        Ok(())
    }

    async fn hop_from(&mut self, seed: &Cited, asked: &Asked) -> Result<Vec<Cited>, Problem> {
        let scope @ Scope { api, tenant, hashes, .. } = self.scope;
        let opened = seed.id.and_then(turn_of).and_then(|turn| Some((turn, self.citer.key(turn.revision)?)));
        let (Some((turn, key)), Some((customer, _))) = (opened, seed.hit.caller()) else { return Ok(Vec::new()) };
        let (_, page) = page_of(turn);
        let mut records = api.ports.store.read(tenant).await?.record_page(key, turn.revision, page).await?;
        records.retain(|record| record.span.turn == turn.number);
        let links = api.ports.links(tenant, turn.revision.conversation, Timestamp::now()).await?;
        let hop =
            Hop::new(&asked.question, hashes, turn.revision, &records, links.iter().map(|it| it.revision).collect());
        if hop.leads_nowhere() {
            return Ok(Vec::new());
        }

        let wider = Asked { question: hop.widen(&asked.question), vector: asked.vector.clone() };
        let customers = api.ports.family(tenant, hashes.customer(customer)).await?;
        let found = scope.search(&Query { customers, ..scope.query(&wider, &[Kind::Turn]) }).await?;
        self.citer.best(hop.reach(rank(&wider.question, found)), MOST_REACHED).await
    }
}
