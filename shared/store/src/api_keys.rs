//! The keys that requests bear.

use std::collections::BTreeSet;

use callmem_domain::{CustomerKey, Scope, Tenant};
use callmem_seal::DataKey;
use callmem_sql::now;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{Result, Store, StoreError, Tx, sealed};

const SELECT: &str = "SELECT tenant, id, name, scopes, limited_to, created_at, revoked_at FROM api_keys";

#[derive(Clone, Debug)]
pub struct ApiKey {
    pub id: String,
    pub scopes: BTreeSet<Scope>,
    pub limited_to: Option<CustomerKey>,
    pub created_at: i64,
    pub revoked_at: Option<i64>,
}

impl Store {
    /// The key with this hash, whoever's it is, unless it is revoked.
    pub async fn api_key_with(&self, hash: &str) -> Result<Option<(Tenant, ApiKey)>> {
        let query = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE hash = $1 AND revoked_at IS NULL"))).bind(hash);
        let Some(row) = query.fetch_optional(self.database.reader()).await? else { return Ok(None) };
        Ok(Some((row.try_get::<&str, _>("tenant")?.parse()?, api_key_from(&row)?)))
    }

    /// Whether any tenant ever had one.
    pub async fn has_api_keys(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT id FROM api_keys LIMIT 1").fetch_optional(self.database.reader()).await?.is_some())
    }

    /// Those who change one tenant's keys take turns.
    pub async fn write_api_keys(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("keys/{tenant}")).await
    }
}

impl Tx {
    pub async fn add_api_key(&mut self, sealing: &DataKey, key: &ApiKey, name: &str, hash: &str) -> Result<()> {
        sqlx::query(
            "INSERT INTO api_keys (tenant, id, hash, name, scopes, limited_to, created_at)
             VALUES ($1, $2, $3, $4, $5, NULLIF($6, ''), $7)",
        )
        .bind(self.tenant.as_str())
        .bind(&key.id)
        .bind(hash)
        .bind(sealed::seal(sealing, &place(&key.id), name)?)
        .bind(words(&key.scopes))
        .bind(key.limited_to.map(|customer| customer.to_string()).unwrap_or_default())
        .bind(key.created_at)
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    /// Keys and their names in order of id, from `first` on.
    pub async fn api_keys(&mut self, sealing: &DataKey, first: &str, limit: u32) -> Result<Vec<(ApiKey, String)>> {
        let query = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND id >= $2 ORDER BY id LIMIT $3")));
        let rows =
            query.bind(self.tenant.as_str()).bind(first).bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        let named = |row: &AnyRow| {
            let key = api_key_from(row)?;
            let name = sealed::open(sealing, &place(&key.id), row.try_get("name")?)?;
            Ok((key, name))
        };
        rows.iter().map(named).collect()
    }

    pub async fn api_key(&mut self, sealing: &DataKey, id: &str) -> Result<Option<(ApiKey, String)>> {
        Ok(self.api_keys(sealing, id, 1).await?.pop().filter(|(key, _)| key.id == id))
    }

    pub async fn revoked_api_keys(&mut self) -> Result<Vec<String>> {
        let select =
            sqlx::query_scalar("SELECT id FROM api_keys WHERE tenant = $1 AND revoked_at IS NOT NULL ORDER BY id");
        Ok(select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?)
    }

    /// If there is such a key, and it still works.
    pub async fn revoke_api_key(&mut self, id: &str) -> Result<()> {
        let update =
            sqlx::query("UPDATE api_keys SET revoked_at = $3 WHERE tenant = $1 AND id = $2 AND revoked_at IS NULL");
        update.bind(self.tenant.as_str()).bind(id).bind(now()).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn api_key_from(row: &AnyRow) -> Result<ApiKey> {
    Ok(ApiKey {
        id: row.try_get("id")?,
        scopes: scopes_from(row)?,
        limited_to: limit_from(row)?,
        created_at: row.try_get("created_at")?,
        revoked_at: row.try_get("revoked_at")?,
    })
}

pub(crate) fn words(scopes: &BTreeSet<Scope>) -> String {
    Vec::from_iter(scopes.iter().map(Scope::to_string)).join(" ")
}

pub(crate) fn scopes_from(row: &AnyRow) -> Result<BTreeSet<Scope>> {
    let scopes = row.try_get::<&str, _>("scopes")?.split_whitespace().map(str::parse).collect::<Result<_, _>>();
    scopes.map_err(|_| StoreError::Malformed("scope"))
}

pub(crate) fn limit_from(row: &AnyRow) -> Result<Option<CustomerKey>> {
    Ok(row.try_get::<Option<&str>, _>("limited_to")?.map(str::parse).transpose()?)
}

fn place(id: &str) -> String {
    format!("api-key/{id}")
}
