use callmem_domain::{CustomerKey, Revision};
use callmem_memory::{Mark, Verdict};
use callmem_seal::DataKey;
use callmem_sql::now;

use super::{IS_SHOWN, Locked};
use crate::{Result, Tx, scoped, sealed};

impl Tx {
    /// Leaves a verdict for the writer, which alone may let it count.
    pub async fn propose_verdict(&mut self, key: &DataKey, revision: Revision, verdict: &Verdict) -> Result<()> {
        let dispute = dispute(verdict.earlier, verdict.later);
        let insert = sqlx::query(
            "INSERT INTO verdicts (tenant, conversation, revision, dispute, customer, admitted_at, sealed)
             SELECT tenant, conversation, revision, $4, customer, 0, $5 FROM revisions
             WHERE tenant = $1 AND conversation = $2 AND revision = $3 ON CONFLICT DO NOTHING",
        );
        let sealed = sealed::seal(key, &place(revision.number.into(), &dispute), verdict)?;
        scoped!(insert, self, revision revision).bind(dispute).bind(sealed).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn proposed_verdicts(&mut self, key: &DataKey, revision: Revision) -> Result<Vec<Verdict>> {
        let query = sqlx::query_as(
            "SELECT dispute, sealed FROM verdicts
             WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND admitted_at = 0",
        );
        let rows: Vec<(String, Vec<u8>)> = scoped!(query, self, revision revision).fetch_all(&mut *self.sql).await?;
        rows.iter()
            .map(|(dispute, sealed)| sealed::open(key, &place(revision.number.into(), dispute), sealed))
            .collect()
    }

    /// Lets these of a revision's proposed verdicts count, and drops the rest.
    pub async fn admit_verdicts(&mut self, revision: Revision, admitted: &[Verdict]) -> Result<()> {
        for verdict in admitted {
            let update = sqlx::query(
                "UPDATE verdicts SET admitted_at = $5
                 WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND dispute = $4",
            );
            let update = scoped!(update, self, revision revision).bind(dispute(verdict.earlier, verdict.later));
            update.bind(now()).execute(&mut *self.sql).await?;
        }
        let delete = sqlx::query(
            "DELETE FROM verdicts WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND admitted_at = 0",
        );
        scoped!(delete, self, revision revision).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Whether a verdict on these two entries is stored or on its way.
    pub async fn has_verdict(&mut self, earlier: Mark, later: Mark) -> Result<bool> {
        let select = format!("SELECT revision FROM verdicts it WHERE tenant = $1 AND dispute = $2 AND {IS_SHOWN}");
        let query = sqlx::query(sqlx::AssertSqlSafe(select)).bind(self.tenant.as_str()).bind(dispute(earlier, later));
        Ok(query.fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// Up to `limit` of the verdicts that count for a customer, newest first.
    pub async fn verdicts(&mut self, customer: CustomerKey, limit: usize) -> Result<Vec<Locked<Verdict>>> {
        let select = format!(
            "SELECT conversation, revision, dispute, sealed FROM verdicts it
             WHERE tenant = $1 AND customer = $2 AND admitted_at > 0 AND {IS_SHOWN} ORDER BY admitted_at DESC LIMIT $3"
        );
        let query = self.of_customer(select, customer).bind(i64::try_from(limit).unwrap_or(i64::MAX));
        let rows: Vec<(String, i64, String, Vec<u8>)> = query.fetch_all(&mut *self.sql).await?;
        rows.into_iter()
            .map(|(conversation, revision, dispute, sealed)| {
                Locked::new(&conversation, place(revision, &dispute), sealed)
            })
            .collect()
    }
}

fn dispute(earlier: Mark, later: Mark) -> String {
    format!("{:016x}{:016x}", earlier.0, later.0)
}

fn place(revision: i64, dispute: &str) -> String {
    format!("verdicts/{revision}/{dispute}")
}
