//! How many of the whole tenant's calls have each mark, day by day, so that no reader counts the calls themselves.

use std::ops::Range;

use jiff::Timestamp;

use crate::{Result, Tx, time};

const DAY: i64 = 24 * 60 * 60 * 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DayCount {
    /// The start of a UTC day.
    pub day: Timestamp,
    pub mark: u64,
    pub calls: u64,
}

impl Tx {
    /// Of the days that begin within these microseconds, which are from one midnight to another.
    pub async fn day_counts(&mut self, during: Range<i64>) -> Result<Vec<DayCount>> {
        let query = sqlx::query_as(
            "SELECT day, mark, calls FROM day_counts WHERE tenant = $1 AND day >= $2 AND day < $3 AND calls > 0
             ORDER BY day, mark",
        );
        let query = query.bind(self.tenant.as_str()).bind(during.start / DAY).bind(during.end / DAY);
        let rows: Vec<(i64, i64, i64)> = query.fetch_all(&mut *self.sql).await?;
        let count = |(day, mark, calls): (i64, i64, i64)| DayCount {
            day: time(day * DAY),
            mark: mark as u64,
            calls: calls as u64,
        };
        Ok(rows.into_iter().map(count).collect())
    }

    pub(super) async fn count_on_day(&mut self, happened_at: i64, mark: u64, calls: i64) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO day_counts (tenant, day, mark, calls) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, day, mark) DO UPDATE SET calls = day_counts.calls + $4",
        );
        let query = query.bind(self.tenant.as_str()).bind(happened_at / DAY).bind(mark as i64).bind(calls);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Takes out the conversations that this query names, whose marks are about to be deleted.
    pub(crate) async fn uncount_days(&mut self, conversations: &str) -> Result<()> {
        // Asked for a mark's own time, SQLite would read all the tenant's marks from the index that has it.
        let update = format!(
            "UPDATE day_counts SET calls = day_counts.calls - gone.calls FROM (
                 SELECT digests.happened_at / {DAY} AS day, mark, COUNT(*) AS calls
                 FROM digests JOIN marks USING (tenant, conversation)
                 WHERE tenant = $1 AND conversation IN ({conversations}) GROUP BY 1, 2) AS gone
             WHERE day_counts.tenant = $1 AND day_counts.day = gone.day AND day_counts.mark = gone.mark"
        );
        self.run(update).await?;
        // Even a count of none would say that there was once such a call on that day.
        self.run("DELETE FROM day_counts WHERE tenant = $1 AND calls = 0".into()).await.map(drop)
    }
}
