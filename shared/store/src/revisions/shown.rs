//! The headers of many calls in one trip, for citing a search's hits.

use std::collections::BTreeMap;

use callmem_domain::{ConversationKey, Header, Revision};
use callmem_seal::DataKey;
use sqlx::AssertSqlSafe;

use crate::{Result, Tx, placeholders, sealed};

const HEADERS_AT_ONCE: usize = 256;

impl Tx {
    /// The revision that readers see of each of these conversations, and its header.
    pub async fn shown_headers(
        &mut self,
        keys: &BTreeMap<ConversationKey, DataKey>,
    ) -> Result<Vec<(Revision, Header)>> {
        let mut headers = Vec::new();
        for wanted in Vec::from_iter(keys.keys()).chunks(HEADERS_AT_ONCE) {
            let select = format!(
                "SELECT conversation, shown, sealed FROM conversations JOIN revisions USING (tenant, conversation)
                 WHERE tenant = $1 AND revision = shown AND conversation IN ({})",
                placeholders(2, wanted.len())
            );
            let query = sqlx::query_as(AssertSqlSafe(select)).bind(self.tenant.as_str());
            let query = wanted.iter().fold(query, |query, conversation| query.bind(conversation.to_string()));
            let rows: Vec<(String, i64, Vec<u8>)> = query.fetch_all(&mut *self.sql).await?;
            for (conversation, shown, header) in rows {
                let revision = Revision { conversation: conversation.parse()?, number: shown as u32 };
                headers
                    .push((revision, sealed::open(&keys[&revision.conversation], &super::place(revision), &header)?));
            }
        }
        Ok(headers)
    }
}
