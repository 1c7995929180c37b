//! Which master key wraps, and changing it while others work.
//!
//! The database names the one that wraps, so a process never wraps with a key that another has yet to be given, or
//! with one that a rotation has finished with.

use callmem_seal::{DataKey, MasterKey};
use callmem_sql::Transaction;

use super::Keyring;
use crate::{Result, StoreError};

/// Those who wrap take turns with the one who changes the key that wraps.
const MASTERS: &str = "master keys";
const REWRAPPED_AT_ONCE: i64 = 256;

impl Keyring {
    /// The ids of the master keys that may be wrapping something. The first is that of the one that wraps new keys.
    pub async fn masters_in_use(&self) -> Result<Vec<String>> {
        masters_in_use(&mut self.database.read().await?).await
    }

    /// Wraps every key with the first master key, and gives how many were not yet. When it returns, no other master
    /// key opens anything in the database. If it is cut short, repeat it.
    ///
    /// Master keys that are in a file get a new first one, unless the last rotation has yet to finish.
    pub async fn rotate(&self) -> Result<u64> {
        let _alone = self.database.raise("rotation").await?.ok_or(StoreError::Rotating)?;
        self.masters.reload();
        if self.masters_in_use().await?.iter().all(|id| *id == self.masters.first().id()) {
            self.masters.add_new()?;
        }
        let master = &self.masters.first();
        let mut tx = self.database.write(MASTERS).await?;
        sqlx::query("UPDATE master_keys SET wraps = 0").execute(&mut *tx).await?;
        let name =
            sqlx::query("INSERT INTO master_keys (id, wraps) VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET wraps = 1");
        name.bind(master.id()).execute(&mut *tx).await?;
        tx.commit().await?;

        let (mut rewrapped, mut after) = (0, Default::default());
        while let count @ 1.. = self.rewrap_some(master, &mut after).await? {
            rewrapped += count;
        }
        self.database.scrub().await?;
        sqlx::query("DELETE FROM master_keys WHERE wraps = 0").execute(self.database.writer()).await?;
        Ok(rewrapped)
    }

    /// Goes on from the tenant and name in `after`, and moves that on.
    async fn rewrap_some(&self, master: &MasterKey, after: &mut (String, String)) -> Result<u64> {
        let select = sqlx::query_as(
            "SELECT tenant, name, master, wrapped FROM data_keys
             WHERE (tenant, name) > ($1, $2) AND master <> $3 ORDER BY tenant, name LIMIT $4",
        );
        let select = select.bind(&after.0).bind(&after.1).bind(master.id()).bind(REWRAPPED_AT_ONCE);
        let rows: Vec<(String, String, String, Vec<u8>)> = select.fetch_all(self.database.reader()).await?;
        let mut tx = self.database.write("rewrapping").await?;
        for (tenant, name, old, wrapped) in &rows {
            let place = super::place(tenant, name);
            // A key that was destroyed meanwhile stays so, and one made anew under its name is not this one.
            sqlx::query(
                "UPDATE data_keys SET master = $4, wrapped = $5 WHERE tenant = $1 AND name = $2 AND master = $3",
            )
            .bind(tenant)
            .bind(name)
            .bind(old)
            .bind(master.id())
            .bind(master.wrap(&place, &self.unwrap(old, &place, wrapped)?))
            .execute(&mut *tx)
            .await?;
            *after = (tenant.clone(), name.clone());
        }
        tx.commit().await?;
        Ok(rows.len() as u64)
    }

    /// A transaction in which to store the key at `place`, and the master key to wrap it with.
    pub(super) async fn wrapping(&self, place: &str) -> Result<(Transaction, MasterKey)> {
        loop {
            let mut tx = self.database.of_all().write_within(MASTERS, place).await?;
            if let Some(id) = masters_in_use(&mut tx).await?.first() {
                return Ok((tx, self.master(id)?));
            }
            tx.commit().await?;
            let mut tx = self.database.write(MASTERS).await?;
            let name = "INSERT INTO master_keys (id, wraps) SELECT $1, 1 WHERE NOT EXISTS (SELECT 1 FROM master_keys)";
            sqlx::query(name).bind(self.masters.first().id()).execute(&mut *tx).await?;
            tx.commit().await?;
        }
    }

    pub(super) fn unwrap(&self, master: &str, place: &str, wrapped: &[u8]) -> Result<DataKey> {
        Ok(self.master(master)?.unwrap(place, wrapped)?)
    }

    pub(super) fn master(&self, id: &str) -> Result<MasterKey> {
        self.masters.with_id(id).ok_or_else(|| StoreError::WrongMasterKey(id.into()))
    }
}

/// As [`Keyring::masters_in_use`], at the transaction's moment.
pub async fn masters_in_use(tx: &mut Transaction) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT id FROM master_keys ORDER BY wraps DESC, id").fetch_all(&mut **tx).await?)
}
