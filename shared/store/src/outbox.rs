use std::sync::LazyLock;

use callmem_domain::{ConversationKey, Revision, Stage, Tenant, Work};
use callmem_sql::now;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};
use strum::VariantArray;

use crate::{Result, Store, StoreError, literals, parts::of_part};

const SELECT: &str = "SELECT tenant, conversation, revision, stage, part, opened_at,
    (SELECT COUNT(*) FROM live_calls WHERE tenant = parts.tenant AND conversation = parts.conversation) AS live
    FROM parts";
/// A stage that a later version has opened is left to that version's processes.
static IS_TO_DO: LazyLock<String> =
    LazyLock::new(|| format!("failure IS NULL AND stage IN ({})", literals(Stage::VARIANTS)));

/// A part whose event should go on the bus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Announcement {
    pub work: Work,
    /// Tells this opening of the part from an earlier one, which a bus would take it for a copy of.
    pub opened_at: i64,
    /// It is a part of a live call.
    pub is_live: bool,
}

impl Announcement {
    /// The most that are read at once.
    pub const BATCH: usize = 256;
}

impl Store {
    /// A batch of the conversation's parts that were never announced.
    pub async fn unannounced(&self, tenant: &Tenant, conversation: ConversationKey) -> Result<Vec<Announcement>> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "{SELECT} WHERE tenant = $1 AND conversation = $2 AND announced_at = 0 AND {} LIMIT {}",
            *IS_TO_DO,
            Announcement::BATCH
        )));
        let query = query.bind(tenant.as_str()).bind(conversation.to_string());
        query.fetch_all(self.database.reader()).await?.iter().map(announcement_from).collect()
    }

    /// A batch of any tenant's parts that are still open and were not announced since `time`.
    pub async fn overdue(&self, time: i64) -> Result<Vec<Announcement>> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "{SELECT} WHERE announced_at < $1 AND {} ORDER BY announced_at LIMIT {}",
            *IS_TO_DO,
            Announcement::BATCH
        )));
        query.bind(time).fetch_all(self.database.reader()).await?.iter().map(announcement_from).collect()
    }

    /// The same for one stage, and no more than `most`.
    pub async fn overdue_at(&self, stage: Stage, time: i64, most: u64) -> Result<Vec<Announcement>> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "{SELECT} WHERE announced_at < $1 AND failure IS NULL AND stage = $2 ORDER BY announced_at LIMIT $3"
        )));
        let query = query.bind(time).bind(stage.to_string()).bind(most.min(Announcement::BATCH as u64) as i64);
        query.fetch_all(self.database.reader()).await?.iter().map(announcement_from).collect()
    }

    pub async fn mark_announced(&self, announced: &[Announcement]) -> Result<()> {
        for of_conversation in announced.chunk_by(|a, b| a.work.revision == b.work.revision) {
            let first = &of_conversation[0].work;
            let mut tx = self.write(&first.tenant, first.revision.conversation).await?;
            for Announcement { work, opened_at, .. } in of_conversation {
                // A part that was opened again meanwhile has an event of its own still to go.
                of_part!("UPDATE parts SET announced_at = CASE opened_at WHEN $6 THEN $7 ELSE announced_at END", work)
                    .bind(opened_at)
                    .bind(now())
                    .execute(&mut *tx.sql)
                    .await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}

fn announcement_from(row: &AnyRow) -> Result<Announcement> {
    let text = |column| row.try_get::<&str, _>(column);
    let number = |column| row.try_get::<i64, _>(column);
    let work = Work {
        tenant: text("tenant")?.parse()?,
        revision: Revision { conversation: text("conversation")?.parse()?, number: number("revision")? as u32 },
        stage: text("stage")?.parse().map_err(|_| StoreError::Malformed("stage"))?,
        part: number("part")? as u32,
    };
    Ok(Announcement { work, opened_at: number("opened_at")?, is_live: number("live")? > 0 })
}
