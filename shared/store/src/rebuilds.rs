//! Rebuilding a tenant's index: how far it has got, and the work that it asks for.

use callmem_domain::{ConversationKey, Revision, Stage, Tenant};
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use crate::{Result, Store, StoreError, Tx, literals, scoped};

/// Each of these leads on to indexing by itself.
const BEFORE_INDEXING: [Stage; 4] = [Stage::Residue, Stage::Fallback, Stage::Write, Stage::Fold];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Documents,
    Conversations,
    /// All has been asked for, and some of it is still to be done.
    Ending,
    Done,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rebuild {
    pub phase: Phase,
    /// How many documents and conversations there were at first, and how many have been taken up.
    pub total: u64,
    pub begun: u64,
    /// The documents, pages and summaries that could not be indexed.
    pub failed: u64,
    begun_at: i64,
    taken: String,
    taken_at: i64,
}

impl Store {
    /// Begins at the beginning, whatever was done before.
    pub async fn rebuild(&self, tenant: &Tenant) -> Result<()> {
        let mut tx = self.write_rebuild(tenant).await?;
        sqlx::query("DELETE FROM rebuilds WHERE tenant = $1").bind(tenant.as_str()).execute(&mut *tx.sql).await?;
        let begin = sqlx::query(
            "INSERT INTO rebuilds (tenant, begun_at, phase, taken, taken_at, total, begun, failed)
             VALUES ($1, $2, $3, '', 0, (SELECT COUNT(*) FROM conversations WHERE tenant = $1)
                                      + (SELECT COUNT(*) FROM document_texts WHERE tenant = $1), 0, 0)",
        );
        begin.bind(tenant.as_str()).bind(now()).bind(Phase::Documents.to_string()).execute(&mut *tx.sql).await?;
        tx.commit().await
    }

    pub async fn rebuild_all(&self) -> Result<()> {
        for tenant in self.tenants().await? {
            self.rebuild(&tenant).await?;
        }
        Ok(())
    }

    pub async fn tenants_rebuilding(&self) -> Result<Vec<Tenant>> {
        let select = sqlx::query_scalar("SELECT tenant FROM rebuilds WHERE phase <> $1").bind(Phase::Done.to_string());
        let names: Vec<String> = select.fetch_all(self.database.reader()).await?;
        names.iter().map(|name| Ok(name.parse()?)).collect()
    }

    /// Moves past what was `taken` or, if that is nothing, on to the next phase. Of several indexers that did the same
    /// step, the first counts.
    pub async fn advance(&self, tenant: &Tenant, from: &Rebuild, taken: &[ConversationKey], failed: u64) -> Result<()> {
        let phase = match (taken, from.phase) {
            ([_, ..], phase) => phase,
            ([], Phase::Documents) => Phase::Conversations,
            ([], Phase::Conversations) => Phase::Ending,
            ([], Phase::Ending | Phase::Done) => Phase::Done,
        };
        let mut tx = self.write_rebuild(tenant).await?;
        let update = sqlx::query(
            "UPDATE rebuilds SET phase = $5, taken = $6, taken_at = $7, begun = begun + $8, failed = failed + $9
             WHERE tenant = $1 AND begun_at = $2 AND phase = $3 AND taken = $4",
        );
        (update.bind(tenant.as_str()).bind(from.begun_at).bind(from.phase.to_string()).bind(&from.taken))
            .bind(phase.to_string())
            .bind(taken.last().map(ToString::to_string).unwrap_or_default())
            .bind(now())
            .bind(taken.len() as i64)
            .bind(failed as i64)
            .execute(&mut *tx.sql)
            .await?;
        tx.commit().await
    }

    async fn write_rebuild(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("rebuild/{tenant}")).await
    }
}

impl Tx {
    /// The one under way, or else the last.
    pub async fn rebuild(&mut self) -> Result<Option<Rebuild>> {
        let select = sqlx::query_as(
            "SELECT phase, total, begun, failed, begun_at, taken, taken_at FROM rebuilds WHERE tenant = $1",
        );
        let row: Option<(String, i64, i64, i64, i64, String, i64)> =
            select.bind(self.tenant.as_str()).fetch_optional(&mut *self.sql).await?;
        let Some((phase, total, begun, failed, begun_at, taken, taken_at)) = row else { return Ok(None) };
        let phase = phase.parse().map_err(|_| StoreError::Malformed("phase"))?;
        let [total, begun, failed] = [total, begun, failed].map(i64::cast_unsigned);
        Ok(Some(Rebuild { phase, total, begun, failed, begun_at, taken, taken_at }))
    }

    /// The next documents or conversations, as its phase has it.
    pub async fn next_to_rebuild(&mut self, rebuild: &Rebuild, limit: u32) -> Result<Vec<ConversationKey>> {
        let select = sqlx::query_scalar(match rebuild.phase {
            Phase::Documents => {
                "SELECT document FROM document_texts WHERE tenant = $1 AND document > $2 ORDER BY document LIMIT $3"
            }
            _ => "SELECT conversation FROM conversations WHERE tenant = $1 AND conversation > $2 ORDER BY 1 LIMIT $3",
        });
        let keys: Vec<String> =
            scoped!(select, self, by rebuild.taken).bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        keys.iter().map(|key| Ok(key.parse()?)).collect()
    }

    /// How many of the parts of these stages that a rebuild has asked for are open, and how many have failed.
    pub async fn rebuilding_parts(&mut self, rebuild: &Rebuild, stages: &[Stage]) -> Result<(u64, u64)> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT COUNT(*), COUNT(failure) FROM parts
             WHERE tenant = $1 AND background = 1 AND stage IN ({}) AND opened_at BETWEEN $2 AND $3",
            literals(stages)
        )));
        let select = select.bind(self.tenant.as_str()).bind(rebuild.begun_at).bind(rebuild.taken_at);
        let (all, failed): (i64, i64) = select.fetch_one(&mut *self.sql).await?;
        Ok(((all - failed) as u64, failed as u64))
    }

    /// Asks for a conversation to be indexed again, in the background, so that its status stays as it is.
    pub async fn ask_for_indexing(&mut self, conversation: ConversationKey) -> Result<()> {
        let Some(row) = self.conversation(conversation).await? else { return Ok(()) };
        let pages = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO parts (tenant, conversation, revision, stage, part, opened_at, background, announced_at)
             SELECT tenant, conversation, revision, $4, part, $5, 1, 0 FROM turn_pages
             WHERE tenant = $1 AND conversation = $2 AND revision >= $3 AND revision NOT IN (
                 SELECT revision FROM parts
                 WHERE tenant = $1 AND conversation = $2 AND failure IS NULL AND stage IN ({}))
             ON CONFLICT (tenant, conversation, revision, stage, part)
             DO UPDATE SET failure = NULL, announced_at = 0, opened_at = $5 WHERE parts.background = 1",
            literals(BEFORE_INDEXING)
        )));
        let pages = scoped!(pages, self, revision row.shown).bind(Stage::Index.to_string()).bind(now());
        pages.execute(&mut *self.sql).await?;

        let summarized = sqlx::query_scalar(
            "SELECT revision FROM call_summaries WHERE tenant = $1 AND conversation = $2 AND revision >= $3",
        );
        let summarized: Vec<i64> = scoped!(summarized, self, revision row.shown).fetch_all(&mut *self.sql).await?;
        for number in summarized {
            self.ask_for(Revision { conversation, number: number as u32 }, Stage::IndexSummary).await?;
        }
        Ok(())
    }
}
