//! Pages of many calls in one trip, for citing a search's hits.

use std::collections::BTreeMap;

use callmem_domain::{ConversationKey, MaskedTurn, Revision};
use callmem_seal::DataKey;
use sqlx::AssertSqlSafe;

use super::Batches;
use crate::{Result, Tx, sealed};

const PAGES_AT_ONCE: usize = 64;

impl Tx {
    /// As many of the `wanted` pages as are there and have a key.
    pub async fn turn_pages(
        &mut self,
        keys: &BTreeMap<ConversationKey, DataKey>,
        wanted: &[(Revision, u32)],
    ) -> Result<Vec<((Revision, u32), Vec<MaskedTurn>)>> {
        let select = |at: usize| {
            let [conversation, revision, part] = [2, 3, 4].map(|number| number + 3 * at);
            format!(
                "SELECT conversation, revision, part, sealed FROM turn_pages
                 WHERE tenant = $1 AND conversation = ${conversation} AND revision = ${revision} AND part = ${part}"
            )
        };
        let mut pages = Vec::new();
        for wanted in wanted.chunks(PAGES_AT_ONCE) {
            let selects = Vec::from_iter((0..wanted.len()).map(select)).join(" UNION ALL ");
            let mut query = sqlx::query_as(AssertSqlSafe(selects)).bind(self.tenant.as_str());
            for &(Revision { conversation, number }, page) in wanted {
                query = query.bind(conversation.to_string()).bind(i64::from(number)).bind(i64::from(page));
            }
            let rows: Vec<(String, i64, i64, Vec<u8>)> = query.fetch_all(&mut *self.sql).await?;
            for (conversation, number, page, turns) in rows {
                let revision = Revision { conversation: conversation.parse()?, number: number as u32 };
                let Some(key) = keys.get(&revision.conversation) else { continue };
                pages
                    .push(((revision, page as u32), sealed::open(key, &Batches::Turns.place(revision, page), &turns)?));
            }
        }
        Ok(pages)
    }
}
