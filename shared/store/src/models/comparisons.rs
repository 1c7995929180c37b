//! How what was served compares with a second reading, on a sample of calls.

use callmem_domain::{Agreement, ConversationKey, RecordType, Revision, Stage, Trial, Work};
use callmem_seal::DataKey;
use callmem_sql::now;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{Result, StoreError, Tx, parts::of_part, scoped, sealed};

const OF_TRIAL: &str = "FROM comparisons WHERE tenant = $1 AND task = $2 AND pack = $3 AND trial = $4";

/// The share of calls that each trial takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Samples {
    pub shadow: f64,
    pub drift: f64,
}

/// One trial of one pack on one task.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<'a> {
    pub trial: Trial,
    pub task: RecordType,
    pub pack: &'a str,
}

/// A call on which the readings differ.
pub struct Compared {
    pub conversation: ConversationKey,
    place: String,
    sealed: Vec<u8>,
}

impl Compared {
    pub fn disagreements<T: DeserializeOwned>(&self, key: &DataKey) -> Result<Vec<T>> {
        sealed::open(key, &self.place, &self.sealed)
    }
}

impl Comparison<'_> {
    fn place(&self) -> String {
        format!("comparisons/{}/{}/{}", self.task, self.pack, self.trial)
    }
}

/// Binds a comparison as `$1` to `$4`.
macro_rules! of_trial {
    ($query:expr, $tx:expr, $of:expr) => {
        scoped!($query, $tx, by $of.task).bind($of.pack).bind($of.trial.to_string())
    };
}

impl Tx {
    /// Asks for the trials whose samples have this call, if any pack is on trial.
    pub async fn ask_for_trials(&mut self, revision: Revision, samples: Samples) -> Result<()> {
        let [for_shadow, for_drift] = draws(revision.conversation);
        let (shadows, drifts) = (for_shadow < samples.shadow, for_drift < samples.drift);
        if !shadows && !drifts {
            return Ok(());
        }
        let duties = self.duties().await?;
        if shadows && !duties.candidates.is_empty() {
            self.open_parts(revision, Stage::Shadow, 0..1).await?;
        }
        if drifts && !duties.serving.is_empty() {
            self.open_parts(revision, Stage::Drift, 0..1).await?;
        }
        Ok(())
    }

    /// How many calls wait for a trial.
    pub async fn waiting_trials(&mut self) -> Result<u64> {
        let select = sqlx::query_scalar::<_, i64>(
            "SELECT COUNT(DISTINCT conversation) FROM parts WHERE tenant = $1 AND stage IN ($2, $3) AND failure IS NULL",
        );
        let select = scoped!(select, self, by Stage::Shadow).bind(Stage::Drift.to_string());
        Ok(select.fetch_one(&mut *self.sql).await? as u64)
    }

    pub async fn asked_at(&mut self, work: &Work) -> Result<i64> {
        let part = of_part!("SELECT opened_at FROM parts", work).fetch_optional(&mut *self.sql).await?;
        Ok(sqlx::Row::try_get(&part.ok_or(StoreError::Stale)?, 0)?)
    }

    pub async fn was_compared(&mut self, of: Comparison<'_>, revision: Revision) -> Result<bool> {
        let select = format!("SELECT task {OF_TRIAL} AND conversation = $5 AND revision = $6 AND failure IS NULL");
        let select = of_trial!(sqlx::query(AssertSqlSafe(select)), self, of).bind(revision.conversation.to_string());
        Ok(select.bind(i64::from(revision.number)).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// In place of any earlier one of the conversation. `counts` is of this call alone.
    pub async fn put_comparison<T: Serialize>(
        &mut self,
        key: &DataKey,
        (of, revision): (Comparison<'_>, Revision),
        counts: &Agreement,
        disagreements: &[T],
    ) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO comparisons (tenant, task, pack, trial, conversation, revision, compared_at, agreed,
                 only_served, only_challenger, failure, sealed)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
             ON CONFLICT (tenant, task, pack, trial, conversation) DO UPDATE SET revision = $6, compared_at = $7,
                 agreed = $8, only_served = $9, only_challenger = $10, failure = $11, sealed = $12",
        );
        let sealed = (!disagreements.is_empty()).then(|| sealed::seal(key, &of.place(), disagreements));
        of_trial!(upsert, self, of)
            .bind(revision.conversation.to_string())
            .bind(i64::from(revision.number))
            .bind(now())
            .bind(counts.agreed as i64)
            .bind(counts.only_served as i64)
            .bind(counts.only_challenger as i64)
            .bind(counts.failure.as_deref())
            .bind(sealed.transpose()?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Over all the calls so far.
    pub async fn agreement(&mut self, of: Comparison<'_>) -> Result<Agreement> {
        let select = format!("SELECT failure {OF_TRIAL} AND failure IS NOT NULL ORDER BY compared_at DESC LIMIT 1");
        let failure = of_trial!(sqlx::query_scalar(AssertSqlSafe(select)), self, of);
        let failure = failure.fetch_optional(&mut *self.sql).await?;
        Ok(Agreement { failure, ..self.sum(of, "").await? })
    }

    /// Over the latest `calls` in which either reading has a record.
    pub async fn recent_agreement(&mut self, of: Comparison<'_>, calls: u32) -> Result<Agreement> {
        let latest = format!("AND agreed + only_served + only_challenger > 0 ORDER BY compared_at DESC LIMIT {calls}");
        self.sum(of, &latest).await
    }

    /// Newest first.
    pub async fn disagreeing(&mut self, of: Comparison<'_>, calls: u32) -> Result<Vec<Compared>> {
        let select = format!(
            "SELECT conversation, sealed {OF_TRIAL} AND sealed IS NOT NULL
             ORDER BY compared_at DESC LIMIT $5"
        );
        let select = of_trial!(sqlx::query_as(AssertSqlSafe(select)), self, of).bind(i64::from(calls));
        let rows: Vec<(String, Vec<u8>)> = select.fetch_all(&mut *self.sql).await?;
        let compared =
            |(key, sealed): (String, _)| Ok(Compared { conversation: key.parse()?, place: of.place(), sealed });
        rows.into_iter().map(compared).collect()
    }

    async fn sum(&mut self, of: Comparison<'_>, which: &str) -> Result<Agreement> {
        let sums =
            ["agreed", "only_served", "only_challenger"].map(|it| format!("CAST(COALESCE(SUM({it}), 0) AS BIGINT)"));
        let select = format!(
            "SELECT COUNT(*), COUNT(failure), {} FROM (
                 SELECT agreed, only_served, only_challenger, failure {OF_TRIAL} {which}) AS calls",
            sums.join(", ")
        );
        let select = of_trial!(sqlx::query_as(AssertSqlSafe(select)), self, of);
        let (all, failed, agreed, served, challenger): (i64, i64, i64, i64, i64) =
            select.fetch_one(&mut *self.sql).await?;
        let counted = Agreement::of(agreed as u64, served as u64, challenger as u64);
        Ok(Agreement { calls: (all - failed) as u64, failed: failed as u64, ..counted })
    }
}

/// Two numbers from 0 up to 1. A key is a hash, so they are as good as drawn by chance, and the same every time.
fn draws(ConversationKey(key): ConversationKey) -> [f64; 2] {
    [0, 32].map(|shift| f64::from((u128::from_be_bytes(key) >> shift) as u32) / 2f64.powi(32))
}

#[cfg(test)]
mod tests {
    use callmem_seal::HashKey;

    use super::*;

    #[test]
    fn a_sample_has_its_share_of_calls_and_the_two_are_independent() {
        let hashes = HashKey::from(DataKey::generate());
        let drawn = Vec::from_iter((0..20_000).map(|number| draws(hashes.conversation(&number.to_string()))));
        let taken = |below: [f64; 2]| drawn.iter().filter(|it| it[0] < below[0] && it[1] < below[1]).count();
        assert_eq!([taken([0.0, 1.0]), taken([1.0, 1.0])], [0, 20_000]);
        assert!((1700..2300).contains(&taken([0.1, 1.0])) && (100..300).contains(&taken([0.1, 0.1])));
    }
}
