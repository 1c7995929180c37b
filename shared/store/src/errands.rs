//! Work for the LLM tiers, and the gaps that it leaves.
//!
//! An errand shares its number with the proposal that it ends in. The encoder's own proposal is number 0, and the
//! row of that number keeps its first reading, and what it could not read.

use callmem_domain::{ConversationKey, Gap, Handover, Revision, Stage, Work};
use callmem_seal::DataKey;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{Finishing, Result, StoreError, Tx, batches::OF_REVISION, scoped, sealed};

const OF_LATEST_WITH_GAPS: &str = "FROM errands WHERE tenant = $1 AND conversation = $2 AND gaps IS NOT NULL
    AND revision = (SELECT latest FROM conversations WHERE tenant = $1 AND conversation = $2)";

impl Finishing {
    /// Sends the records to the writer and the errands to their tiers, and keeps what is unfinished for a retry.
    pub async fn hand_over<E: Serialize>(&mut self, key: &DataKey, work: &Work, handover: &Handover<E>) -> Result<()> {
        let Work { revision, part, .. } = *work;
        self.propose(key, revision, part, &handover.records).await?;
        self.then(Stage::Write, part..part + 1).await?;
        if work.stage != Stage::Extract {
            self.leave(key, work, handover.unfinished.as_ref()).await?;
        }
        if !handover.onward.is_empty() {
            for (part, (stage, errand)) in (self.next_errand(revision).await?..).zip(&handover.onward) {
                self.add_errand(key, &Work { stage: *stage, part, ..work.clone() }, errand).await?;
                self.then(*stage, part..part + 1).await?;
            }
        }
        self.add_tally(&handover.tally).await
    }
}

impl Tx {
    pub async fn errand<E: DeserializeOwned>(&mut self, key: &DataKey, work: &Work) -> Result<E> {
        self.errand_numbered(key, work.revision, work.part).await?.ok_or(StoreError::Missing("an errand"))
    }

    /// Keeps what the encoder found in the unmasked call, for replays.
    pub async fn put_first_reading(&mut self, key: &DataKey, work: &Work, reading: &impl Serialize) -> Result<()> {
        self.add_errand(key, work, reading).await
    }

    /// Keeps the encoder's own gaps, which no retry can mend.
    pub async fn leave_unread(&mut self, key: &DataKey, work: &Work, gaps: &[Gap]) -> Result<()> {
        if gaps.is_empty() {
            return Ok(());
        }
        let upsert = sqlx::query(
            "INSERT INTO errands (tenant, conversation, revision, part, stage, gaps) VALUES ($1, $2, $3, 0, $4, $5)
             ON CONFLICT (tenant, conversation, revision, part) DO UPDATE SET gaps = $5",
        );
        scoped!(upsert, self, revision work.revision)
            .bind(work.stage.to_string())
            .bind(sealed::seal(key, &place("gaps", work.revision, 0), &gaps)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn first_reading<R: DeserializeOwned>(&mut self, key: &DataKey, revision: Revision) -> Result<Option<R>> {
        self.errand_numbered(key, revision, 0).await
    }

    /// In the order of their turns.
    pub async fn gaps(&mut self, key: &DataKey, revision: Revision) -> Result<Vec<Gap>> {
        let select = format!("SELECT part, gaps FROM errands WHERE {OF_REVISION} AND gaps IS NOT NULL");
        let rows: Vec<(i64, Vec<u8>)> =
            scoped!(sqlx::query_as(AssertSqlSafe(select)), self, revision revision).fetch_all(&mut *self.sql).await?;
        let mut gaps: Vec<Gap> = Vec::new();
        for (part, sealed) in rows {
            gaps.append(&mut sealed::open(key, &place("gaps", revision, part as u32), &sealed)?);
        }
        gaps.sort_by(|a, b| (&a.turns, &a.tasks).cmp(&(&b.turns, &b.tasks)));
        Ok(gaps)
    }

    pub(crate) async fn has_gaps(&mut self, conversation: ConversationKey) -> Result<bool> {
        let select = sqlx::query(AssertSqlSafe(format!("SELECT part {OF_LATEST_WITH_GAPS} LIMIT 1")));
        Ok(scoped!(select, self, conversation conversation).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// Sends each errand that left a gap to its tier again.
    pub(crate) async fn reopen_gaps(&mut self, conversation: ConversationKey) -> Result<()> {
        let select =
            sqlx::query_as(AssertSqlSafe(format!("SELECT revision, stage, part {OF_LATEST_WITH_GAPS} AND part > 0")));
        let rows: Vec<(i64, String, i64)> =
            scoped!(select, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        for (number, stage, part) in rows {
            // A later version's errand stays a gap until that version retries it.
            let (Ok(stage), part) = (stage.parse(), part as u32) else { continue };
            self.open_parts(Revision { conversation, number: number as u32 }, stage, part..part + 1).await?;
        }
        Ok(())
    }

    async fn errand_numbered<E: DeserializeOwned>(
        &mut self,
        key: &DataKey,
        revision: Revision,
        part: u32,
    ) -> Result<Option<E>> {
        let select = format!("SELECT sealed FROM errands WHERE {OF_REVISION} AND part = $4 AND sealed IS NOT NULL");
        let errand: Option<Vec<u8>> = scoped!(sqlx::query_scalar(AssertSqlSafe(select)), self, revision revision)
            .bind(i64::from(part))
            .fetch_optional(&mut *self.sql)
            .await?;
        errand.map(|errand| sealed::open(key, &place("errands", revision, part), &errand)).transpose()
    }

    async fn next_errand(&mut self, revision: Revision) -> Result<u32> {
        let select = format!("SELECT COALESCE(MAX(part), 0) + 1 FROM errands WHERE {OF_REVISION}");
        let next: i64 = scoped!(sqlx::query_scalar(AssertSqlSafe(select)), self, revision revision)
            .fetch_one(&mut *self.sql)
            .await?;
        Ok(next as u32)
    }

    async fn add_errand(&mut self, key: &DataKey, work: &Work, errand: &impl Serialize) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO errands (tenant, conversation, revision, part, stage, sealed) VALUES ($1, $2, $3, $4, $5, $6)",
        );
        scoped!(insert, self, revision work.revision)
            .bind(i64::from(work.part))
            .bind(work.stage.to_string())
            .bind(sealed::seal(key, &place("errands", work.revision, work.part), errand)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    async fn leave<E: Serialize>(&mut self, key: &DataKey, work: &Work, left: Option<&(E, Vec<Gap>)>) -> Result<()> {
        let at = |column| place(column, work.revision, work.part);
        let update = format!("UPDATE errands SET sealed = $5, gaps = $6 WHERE {OF_REVISION} AND part = $4");
        scoped!(sqlx::query(AssertSqlSafe(update)), self, revision work.revision)
            .bind(i64::from(work.part))
            .bind(left.map(|(errand, _)| sealed::seal(key, &at("errands"), errand)).transpose()?)
            .bind(left.map(|(_, gaps)| sealed::seal(key, &at("gaps"), gaps)).transpose()?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }
}

fn place(column: &str, revision: Revision, part: u32) -> String {
    format!("{column}/{}/{part}", revision.number)
}
