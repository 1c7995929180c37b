//! The audit log: a chain of entries for each tenant, in a database of its own so that it waits for no other writer.

mod chain;
#[cfg(test)]
mod tests;

use callmem_domain::{CustomerKey, Deed, Tenant};
use callmem_sql::{Database, Location, Schema, Transaction, now};
use chain::{Chain, Row};
pub use chain::{Fault, Head};
use sqlx::AssertSqlSafe;

use crate::{KeyName, Keyring, Result, StoreError, placeholders};

const SCHEMA: Schema = Schema { name: "audit", migrations: &[include_str!("../migrations/audit/001_audit.sql")] };
const COLUMNS: &str = "number, at, actor, action, operation, outcome, customer, conversation, link";
const ROWS_AT_ONCE: u32 = 2000;

#[derive(Clone)]
pub struct AuditLog {
    database: Database,
    keys: Keyring,
}

pub struct Entry {
    pub number: u64,
    pub at: i64,
    pub deed: Deed,
}

/// From which entry, and which way.
#[derive(Clone, Copy, Debug)]
pub enum Walk {
    After(i64),
    Before(i64),
}

impl AuditLog {
    pub async fn open(location: &Location, keys: Keyring) -> Result<Self> {
        Ok(Self { database: Database::open(location, SCHEMA).await?, keys })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// Adds the entries in one transaction. A chain that is broken takes them too, and stays broken.
    pub async fn append(&self, tenant: &Tenant, deeds: &[Deed]) -> Result<()> {
        let key = self.keys.get_or_create(tenant, KeyName::Access).await?;
        let mut tx = self.database.of(tenant).write(&format!("audit/{tenant}")).await?;
        let head = stored_head(&mut tx, tenant).await?;
        let last: Option<i64> = sqlx::query_scalar("SELECT MAX(number) FROM audit_entries WHERE tenant = $1")
            .bind(tenant.as_str())
            .fetch_one(&mut *tx)
            .await?;
        let is_begun = self.is_begun(tenant).await?;
        let (number, seal) = head.unwrap_or_else(|| (0, if is_begun { "lost" } else { "" }.into()));
        let mut chain = Chain::resume(key, number.max(last.unwrap_or(0)), seal);

        let insert = format!("INSERT INTO audit_entries (tenant, {COLUMNS}) VALUES ({})", placeholders(1, 10));
        for deed in deeds {
            let Row { number, at, fields, link } = chain.extend(now(), deed);
            let query = sqlx::query(AssertSqlSafe(&*insert)).bind(tenant.as_str()).bind(number).bind(at);
            fields.iter().fold(query, |query, field| query.bind(field)).bind(link).execute(&mut *tx).await?;
        }
        sqlx::query(
            "INSERT INTO audit_heads (tenant, number, seal) VALUES ($1, $2, $3)
             ON CONFLICT (tenant) DO UPDATE SET number = $2, seal = $3",
        )
        .bind(tenant.as_str())
        .bind(chain.number)
        .bind(&chain.seal)
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        if !is_begun {
            self.keys.get_or_create(tenant, KeyName::AuditBegun).await?;
        }
        Ok(())
    }

    /// The entries after a number, oldest first: about any of `customers` or, with none, all.
    pub async fn entries(
        &self,
        tenant: &Tenant,
        customers: &[CustomerKey],
        walk: Walk,
        limit: u32,
    ) -> Result<Vec<Entry>> {
        let mut tx = self.database.of(tenant).read().await?;
        rows(&mut tx, tenant, customers, walk, limit).await?.into_iter().map(Row::read).collect()
    }

    /// Walks the whole chain, which must also pass through `known`. An empty one has no head.
    pub async fn verify(&self, tenant: &Tenant, known: Option<&Head>) -> Result<Result<Option<Head>, Fault>> {
        let is_begun = self.is_begun(tenant).await?;
        let mut chain = Chain::resume(self.keys.get_or_create(tenant, KeyName::Access).await?, 0, String::new());
        let mut tx = self.database.of(tenant).read().await?;
        let (mut head, mut is_known_seen, mut after) = (None, known.is_none(), i64::MIN);
        while let page @ [.., last] = &rows(&mut tx, tenant, &[], Walk::After(after), ROWS_AT_ONCE).await?[..] {
            after = last.number;
            for row in page {
                match chain.check(row) {
                    Ok(reached) => head = Some(reached),
                    Err(fault) => return Ok(Err(fault)),
                }
                is_known_seen |= head.as_ref() == known;
            }
        }
        Ok(match stored_head(&mut tx, tenant).await? {
            None if is_begun || head.is_some() => Err(Fault::CutOff(chain.number)),
            Some((number, seal)) if (number, &seal) != (chain.number, &chain.seal) => Err(Fault::CutOff(chain.number)),
            _ if !is_known_seen => Err(Fault::NotThrough),
            _ => Ok(head),
        })
    }

    /// The keyring remembers that there was a chain, so that a wiped log is not taken for a new one.
    async fn is_begun(&self, tenant: &Tenant) -> Result<bool> {
        match self.keys.get(tenant, KeyName::AuditBegun).await {
            Err(StoreError::Missing(_)) => Ok(false),
            found => found.map(|_| true),
        }
    }
}

async fn stored_head(tx: &mut Transaction, tenant: &Tenant) -> Result<Option<(i64, String)>> {
    let query = sqlx::query_as("SELECT number, seal FROM audit_heads WHERE tenant = $1").bind(tenant.as_str());
    Ok(query.fetch_optional(&mut **tx).await?)
}

async fn rows(
    tx: &mut Transaction,
    tenant: &Tenant,
    customers: &[CustomerKey],
    walk: Walk,
    limit: u32,
) -> Result<Vec<Row>> {
    let (beyond, order, number) = match walk {
        Walk::After(number) => (">", "ASC", number),
        Walk::Before(number) => ("<", "DESC", number),
    };
    let about = match customers.len() {
        0 => String::new(),
        count => format!("AND customer IN ({})", placeholders(4, count)),
    };
    let select = format!(
        "SELECT {COLUMNS} FROM audit_entries WHERE tenant = $1 AND number {beyond} $2 {about} ORDER BY number {order} LIMIT $3"
    );
    let query = sqlx::query_as(AssertSqlSafe(select)).bind(tenant.as_str()).bind(number).bind(i64::from(limit));
    let rows = customers.iter().fold(query, |query, it| query.bind(it.to_string())).fetch_all(&mut **tx).await?;
    let row = |(number, at, a, b, c, d, e, f, link)| Row { number, at, fields: [a, b, c, d, e, f], link };
    Ok(rows.into_iter().map(row).collect())
}
