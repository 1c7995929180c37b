//! PostgreSQL's row-level security, as a second wall between tenants.
//!
//! A table with a `tenant` column shows the rows of the tenant in `callmem.tenant`, or all of them if that is `*`.
//! A session that says neither, such as a person's, sees none.

use callmem_domain::Tenant;
use sqlx::{AssertSqlSafe, Executor};

use crate::{Database, Dialect, SqlError, Transaction};

/// For a whole session: lone statements are the sweepers' and the keyring's, which serve every tenant.
pub const SPAN_ALL_TENANTS: &str = "SET callmem.tenant = '*'";

/// For one transaction. A tenant's name has no quote in it, and is never `*`.
pub fn confine(tenant: &Tenant) -> String {
    format!("SET LOCAL callmem.tenant = '{tenant}'")
}

/// The tables that have a `tenant` column and no wall.
pub async fn exposed(transaction: &mut Transaction) -> Result<Vec<String>, SqlError> {
    let select = sqlx::query_scalar(
        "SELECT quote_ident(relname) FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
         WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
         AND relkind = 'r' AND attname = 'tenant' AND NOT relforcerowsecurity",
    );
    Ok(select.fetch_all(&mut **transaction).await?)
}

pub async fn build(transaction: &mut Transaction, table: &str) -> Result<(), SqlError> {
    // As a subquery, the setting is read once a statement and not once a row.
    let setting = "(SELECT current_setting('callmem.tenant', true))";
    let build = format!(
        "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
         CREATE POLICY tenant_wall ON {table} USING ({setting} IN (tenant, '*'))"
    );
    transaction.execute(AssertSqlSafe(build)).await?;
    Ok(())
}

impl Database {
    /// Whether it is reached as a PostgreSQL role to which row-level security does not apply.
    pub async fn bypasses_wall(&self) -> Result<bool, SqlError> {
        let select = sqlx::query_scalar("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user");
        Ok(self.dialect == Dialect::Postgres && select.fetch_one(&self.readers).await?)
    }
}
