//! The transaction that begins an erasure.

use callmem_domain::{ConversationKey, ErasureId, Stage};
use sqlx::AssertSqlSafe;
use strum::VariantArray;

use super::{Counts, Kind, PAGE, Reach, Tombstone, rows::Rows, tombstones::named};
use crate::{Result, Tx};

/// The tables through which a conversation is read, found, worked on or counted. The rest can wait for their tombstone.
const GONE_AT_ONCE: &[&str] =
    &["conversations", "parts", "identifiers", "digests", "marks", "reference_calls", "comparisons"];

impl Tx {
    /// Makes all that `reach` covers unreadable, drops its work, and asks each store to delete it. The transaction
    /// is one of [`Store::write_alone`](crate::Store::write_alone).
    pub async fn bury(&mut self, erasure: ErasureId, reach: &Reach) -> Result<()> {
        for &kind in Kind::VARIANTS {
            let Some(select) = reach.select(kind) else { continue };
            self.run(format!(
                "INSERT INTO tombstones (tenant, erasure, kind, name, revision)
                 SELECT $1, '{erasure}', '{kind}', name, revision FROM ({select}) AS covered WHERE TRUE
                 ON CONFLICT DO NOTHING"
            ))
            .await?;
        }
        let mut removed = self.uncount(erasure).await?;
        let rows = |kind| Rows::of(kind, &named(erasure, kind));
        let mut at_once = rows(Kind::Conversation);
        at_once.retain(|rows| GONE_AT_ONCE.contains(&rows.table));
        at_once.extend([Kind::Customer, Kind::Document, Kind::Audio, Kind::LlmCall].into_iter().flat_map(rows));
        if *reach == Reach::Tenant {
            at_once.extend(Rows::of_tenant());
            // So that no revision can claim what is still arriving.
            self.run("UPDATE uploads SET begun_at = 0 WHERE tenant = $1".into()).await?;
        } else {
            self.uncount_days(&named(erasure, Kind::Conversation)).await?;
        }
        removed += self.remove(at_once).await?;
        // Overtakes an edition that is being indexed.
        self.run(format!(
            "UPDATE documents SET latest = latest + 1, shown = latest + 1 WHERE tenant = $1 AND document IN ({})",
            named(erasure, Kind::Document)
        ))
        .await?;
        self.record_burial(erasure, &removed).await?;
        // Retention bars nothing, so it is no answer to a request.
        if !matches!(reach, Reach::Expired { .. }) {
            self.answer_waiting(erasure).await?;
        }
        let conversations = named(erasure, Kind::Conversation);
        self.run(format!("UPDATE erasures SET spoken_in = NULL WHERE tenant = $1 AND spoken_in IN ({conversations})"))
            .await?;
        for stage in Stage::TOMBSTONES {
            self.open_parts(erasure.revision(), stage, 0..1).await?;
        }
        Ok(())
    }

    /// Takes the conversations out of the summaries of those customers who stay.
    async fn uncount(&mut self, erasure: ErasureId) -> Result<Counts> {
        let select = format!(
            "SELECT conversation FROM digests WHERE tenant = $1 AND conversation IN ({}) AND customer NOT IN ({})
             LIMIT {PAGE}",
            named(erasure, Kind::Conversation),
            named(erasure, Kind::Customer),
        );
        let mut removed = Counts::default();
        loop {
            let query = sqlx::query_scalar(AssertSqlSafe(select.clone())).persistent(false);
            let page: Vec<String> = query.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
            let page = page.into_iter().map(|name| Tombstone::from_row((name, 0))).collect::<Result<Vec<_>>>()?;
            if page.is_empty() {
                return Ok(removed);
            }
            let before = self.count_rows(Kind::Conversation, &page).await?;
            for conversation in &page {
                self.remove_digest(ConversationKey(conversation.name)).await?;
            }
            removed += before.less(&self.count_rows(Kind::Conversation, &page).await?);
        }
    }
}
