//! An asset's row is committed before its key and blobs are made, and deleted after they are gone. So whatever a crash
//! leaves, an erasure finds.

use callmem_domain::{AssetId, Tenant};
use callmem_seal::random;
use callmem_sql::{Transaction, now};
use serde::{Serialize, de::DeserializeOwned};
use strum::Display;

use super::{from_json, to_json};
use crate::{Result, StoreError, Tx, scoped};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum AssetKind {
    Pack,
    Reference,
}

/// One that is whole.
#[derive(Clone, Debug)]
pub struct Asset<T> {
    pub id: AssetId,
    pub name: String,
    pub added_at: i64,
    pub about: T,
}

impl Tx {
    /// The id of what has this name, whole or not, or else a new one.
    pub async fn reserve_asset(&mut self, kind: AssetKind, name: &str) -> Result<AssetId> {
        let insert = sqlx::query(
            "INSERT INTO assets (tenant, kind, name, asset, added_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        );
        let insert = scoped!(insert, self, by kind).bind(name).bind(AssetId(random()).to_string());
        insert.bind(now()).execute(&mut *self.sql).await?;
        self.asset_id(kind, name).await?.ok_or(StoreError::Missing("an asset"))
    }

    /// Of what has this name, whole or not.
    async fn asset_id(&mut self, kind: AssetKind, name: &str) -> Result<Option<AssetId>> {
        let select = sqlx::query_scalar("SELECT asset FROM assets WHERE tenant = $1 AND kind = $2 AND name = $3");
        let id: Option<String> = scoped!(select, self, by kind).bind(name).fetch_optional(&mut *self.sql).await?;
        Ok(id.map(|id| id.parse()).transpose()?)
    }

    /// With that it is whole, and is seen.
    pub async fn describe_asset(&mut self, id: AssetId, about: &impl Serialize) -> Result<()> {
        let update = sqlx::query("UPDATE assets SET about = $3 WHERE tenant = $1 AND asset = $2");
        scoped!(update, self, by id).bind(to_json(about)?).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn assets<T: DeserializeOwned>(&mut self, kind: AssetKind) -> Result<Vec<Asset<T>>> {
        let select = sqlx::query_as(
            "SELECT asset, name, added_at, about FROM assets WHERE tenant = $1 AND kind = $2 AND about IS NOT NULL
             ORDER BY added_at, name",
        );
        let rows: Vec<(String, String, i64, String)> = scoped!(select, self, by kind).fetch_all(&mut *self.sql).await?;
        let asset = |(id, name, added_at, about): (String, String, i64, String)| {
            Ok(Asset { id: id.parse()?, name, added_at, about: from_json(&about)? })
        };
        rows.into_iter().map(asset).collect()
    }

    pub async fn remove_asset(&mut self, id: AssetId) -> Result<()> {
        for delete in [
            "DELETE FROM reference_calls WHERE tenant = $1 AND asset = $2",
            "DELETE FROM assets WHERE tenant = $1 AND asset = $2",
        ] {
            scoped!(sqlx::query(delete), self, by id).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

/// Whether the tenant had this asset at the moment of `snapshot`.
pub async fn is_asset(snapshot: &mut Transaction, tenant: &Tenant, id: AssetId) -> Result<bool> {
    let select = sqlx::query("SELECT asset FROM assets WHERE tenant = $1 AND asset = $2");
    Ok(select.bind(tenant.as_str()).bind(id.to_string()).fetch_optional(&mut **snapshot).await?.is_some())
}
