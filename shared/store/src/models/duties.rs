//! Which pack does which task. Extractors read this for each call, so a change needs no restart.

use std::collections::BTreeMap;

use callmem_domain::{AssetId, RecordType, Trial};
use callmem_sql::now;

use crate::{Result, Store, StoreError, Tx, scoped};

const CANDIDATE: i64 = 0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duty {
    pub pack: String,
    pub asset: AssetId,
    pub since: i64,
    pub is_drifting: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Duties {
    pub serving: BTreeMap<RecordType, Duty>,
    pub candidates: BTreeMap<RecordType, Duty>,
}

impl Duties {
    /// The packs that are on this trial.
    pub fn on(&self, trial: Trial) -> &BTreeMap<RecordType, Duty> {
        match trial {
            Trial::Shadow => &self.candidates,
            Trial::Drift => &self.serving,
        }
    }
}

impl Store {
    /// How many tasks, over all tenants.
    pub async fn drifting_tasks(&self) -> Result<u64> {
        let select = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM duties WHERE is_drifting = 1");
        Ok(select.fetch_one(self.database.reader()).await? as u64)
    }
}

impl Tx {
    pub async fn duties(&mut self) -> Result<Duties> {
        let select = sqlx::query_as(
            "SELECT task, place, pack, asset, since, is_drifting FROM duties JOIN assets USING (tenant)
             WHERE tenant = $1 AND kind = 'pack' AND name = pack ORDER BY place",
        );
        let rows: Vec<(String, i64, String, String, i64, i64)> =
            select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        let mut duties = Duties::default();
        for (task, place, pack, asset, since, is_drifting) in rows {
            let of_place = if place == CANDIDATE { &mut duties.candidates } else { &mut duties.serving };
            let duty = Duty { pack, asset: asset.parse()?, since, is_drifting: is_drifting == 1 };
            of_place.insert(task.parse().map_err(|_| StoreError::Malformed("task"))?, duty);
        }
        Ok(duties)
    }

    /// In place of the task's candidate so far.
    pub async fn nominate(&mut self, task: RecordType, pack: &str) -> Result<()> {
        self.dismiss_candidate(task).await?;
        self.add_duty(task, CANDIDATE, pack).await
    }

    /// What it was seen to do goes with it.
    pub async fn dismiss_candidate(&mut self, task: RecordType) -> Result<()> {
        for delete in [
            "DELETE FROM duties WHERE tenant = $1 AND task = $2 AND place = 0",
            "DELETE FROM comparisons WHERE tenant = $1 AND task = $2 AND trial = 'shadow'",
        ] {
            scoped!(sqlx::query(delete), self, by task).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// The pack serves the task, and the one that did is next in line.
    pub async fn promote(&mut self, task: RecordType, pack: &str) -> Result<()> {
        self.withdraw(task, pack).await?;
        let calm = sqlx::query("UPDATE duties SET is_drifting = 0 WHERE tenant = $1 AND task = $2");
        scoped!(calm, self, by task).execute(&mut *self.sql).await?;
        let next = sqlx::query_scalar("SELECT COALESCE(MAX(place), 0) + 1 FROM duties WHERE tenant = $1 AND task = $2");
        let next = scoped!(next, self, by task).fetch_one(&mut *self.sql).await?;
        self.add_duty(task, next, pack).await
    }

    /// Takes the pack off the task, whether it serves, is in line or is the candidate.
    pub async fn withdraw(&mut self, task: RecordType, pack: &str) -> Result<()> {
        let served = self.duties().await?.serving.get(&task).is_some_and(|duty| duty.pack == pack);
        for delete in [
            "DELETE FROM duties WHERE tenant = $1 AND task = $2 AND pack = $3",
            "DELETE FROM comparisons WHERE tenant = $1 AND task = $2 AND pack = $3",
        ] {
            scoped!(sqlx::query(delete), self, by task).bind(pack).execute(&mut *self.sql).await?;
        }
        if served {
            let renew = sqlx::query("UPDATE duties SET since = $3 WHERE tenant = $1 AND task = $2 AND place > 0");
            scoped!(renew, self, by task).bind(now()).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Says whether that is news.
    pub async fn set_drifting(&mut self, task: RecordType, pack: &str, is_drifting: bool) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE duties SET is_drifting = $4 WHERE tenant = $1 AND task = $2 AND pack = $3 AND is_drifting <> $4",
        );
        let update = scoped!(update, self, by task).bind(pack).bind(i64::from(is_drifting));
        Ok(update.execute(&mut *self.sql).await?.rows_affected() > 0)
    }

    async fn add_duty(&mut self, task: RecordType, place: i64, pack: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO duties (tenant, task, place, pack, since, is_drifting) VALUES ($1, $2, $3, $4, $5, 0)",
        );
        scoped!(insert, self, by task).bind(place).bind(pack).bind(now()).execute(&mut *self.sql).await?;
        Ok(())
    }
}
