//! Who is signed in to the console.

use std::collections::BTreeSet;

use callmem_domain::{CustomerKey, Scope, Tenant};
use callmem_seal::DataKey;
use callmem_sql::now;
use sqlx::Row;

use crate::{
    Result, Store, Tx,
    api_keys::{limit_from, scopes_from, words},
    scoped, sealed,
};

#[derive(Clone, Debug)]
pub struct Session {
    pub hash: String,
    pub actor: String,
    pub voucher: String,
    pub scopes: BTreeSet<Scope>,
    pub limited_to: Option<CustomerKey>,
    pub expires_at: i64,
}

impl Store {
    /// The session with this hash, whoever's it is, unless it has expired or its key is revoked.
    pub async fn session_with(&self, hash: &str) -> Result<Option<(Tenant, Session)>> {
        let select = sqlx::query(
            "SELECT tenant, actor, voucher, scopes, limited_to, expires_at FROM sessions s
             WHERE hash = $1 AND expires_at > $2 AND NOT EXISTS
             (SELECT 1 FROM api_keys k WHERE k.tenant = s.tenant AND k.id = s.actor AND k.revoked_at IS NOT NULL)",
        );
        let Some(row) = select.bind(hash).bind(now()).fetch_optional(self.database.reader()).await? else {
            return Ok(None);
        };
        let session = Session {
            hash: hash.into(),
            actor: row.try_get("actor")?,
            voucher: row.try_get("voucher")?,
            scopes: scopes_from(&row)?,
            limited_to: limit_from(&row)?,
            expires_at: row.try_get("expires_at")?,
        };
        Ok(Some((row.try_get::<&str, _>("tenant")?.parse()?, session)))
    }
}

impl Tx {
    /// It also clears away those that have expired.
    pub async fn add_session(&mut self, sealing: &DataKey, session: &Session, name: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM sessions WHERE tenant = $1 AND expires_at <= $2");
        delete.bind(self.tenant.as_str()).bind(now()).execute(&mut *self.sql).await?;
        let insert = sqlx::query(
            "INSERT INTO sessions (tenant, hash, actor, voucher, name, scopes, limited_to, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, NULLIF($7, ''), $8)",
        );
        scoped!(insert, self, by session.hash)
            .bind(&session.actor)
            .bind(&session.voucher)
            .bind(sealed::seal(sealing, &place(&session.hash), name)?)
            .bind(words(&session.scopes))
            .bind(session.limited_to.map(|customer| customer.to_string()).unwrap_or_default())
            .bind(session.expires_at)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn session_name(&mut self, sealing: &DataKey, hash: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT name FROM sessions WHERE tenant = $1 AND hash = $2");
        let name: Option<Vec<u8>> = scoped!(select, self, by hash).fetch_optional(&mut *self.sql).await?;
        name.map(|name| sealed::open(sealing, &place(hash), &name)).transpose()
    }

    pub async fn end_session(&mut self, hash: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM sessions WHERE tenant = $1 AND hash = $2");
        scoped!(delete, self, by hash).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn place(hash: &str) -> String {
    format!("session/{hash}")
}
