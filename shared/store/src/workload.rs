use std::{collections::HashMap, time::Duration};

use callmem_domain::Stage;
use callmem_sql::now;

use crate::{Result, Store};

/// The parts of one stage, over all tenants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Workload {
    pub open: u64,
    /// Of the oldest that is open.
    pub age: Duration,
    pub failed: u64,
}

impl Store {
    /// Of the stages that have any. It reads every part.
    pub async fn workloads(&self) -> Result<HashMap<Stage, Workload>> {
        let query = sqlx::query_as(
            "SELECT stage, COUNT(*), COUNT(failure), MIN(CASE WHEN failure IS NULL THEN opened_at ELSE $1 END)
             FROM parts GROUP BY stage",
        );
        let now = now();
        let rows: Vec<(String, i64, i64, i64)> = query.bind(now).fetch_all(self.database.reader()).await?;
        let workload = |(stage, all, failed, oldest): (String, i64, i64, i64)| {
            let age = Duration::from_micros((now - oldest).max(0) as u64);
            Some((stage.parse().ok()?, Workload { open: (all - failed) as u64, age, failed: failed as u64 }))
        };
        Ok(rows.into_iter().filter_map(workload).collect())
    }
}
