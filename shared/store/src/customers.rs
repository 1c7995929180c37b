use callmem_domain::{CustomerKey, IdentifierKey, Revision, UNASSIGNED};
use callmem_seal::DataKey;
use sqlx::{Any, any::AnyArguments, query::QueryScalar};

use crate::{Result, StoreError, Tx, scoped, sealed};

const PLACE: &str = "customer";

type Step = QueryScalar<'static, Any, Option<String>, AnyArguments>;

/// How a call came to join an identifier to a customer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// It gave the identifier alone, and callmem found or made up the customer.
    Inferred = 0,
    /// It gave both.
    Stated = 1,
}

impl Tx {
    /// Makes the customer known, if they are not.
    pub async fn add_customer(&mut self, key: &DataKey, customer: CustomerKey, id: &str) -> Result<()> {
        sqlx::query(
            "INSERT INTO customers (tenant, customer, stand_in, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        )
        .bind(self.tenant.as_str())
        .bind(customer.to_string())
        .bind(i64::from(id.starts_with(UNASSIGNED)))
        .bind(sealed::seal(key, PLACE, id)?)
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    pub async fn has_customer(&mut self, customer: CustomerKey) -> Result<bool> {
        let query = sqlx::query("SELECT customer FROM customers WHERE tenant = $1 AND customer = $2");
        let query = query.bind(self.tenant.as_str()).bind(customer.to_string());
        Ok(query.fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// Lets the identifier find the revision's customer, for as long as the revision lasts.
    pub async fn add_identifier(&mut self, revision: Revision, identifier: IdentifierKey, link: Link) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO identifiers (tenant, conversation, revision, identifier, customer, stated)
             SELECT tenant, conversation, revision, $4, customer, $5 FROM revisions
             WHERE tenant = $1 AND conversation = $2 AND revision = $3",
        );
        scoped!(query, self, revision revision)
            .bind(identifier.to_string())
            .bind(link as i64)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Gives a revision the identifiers of the one before it.
    pub async fn carry_identifiers(&mut self, revision: Revision) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO identifiers (tenant, conversation, revision, identifier, customer, stated)
             SELECT tenant, conversation, revision + 1, identifier, customer, stated FROM identifiers
             WHERE tenant = $1 AND conversation = $2 AND revision + 1 = $3",
        );
        scoped!(query, self, revision revision).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn customer_id(&mut self, key: &DataKey, customer: CustomerKey) -> Result<String> {
        let found: Option<Vec<u8>> =
            sqlx::query_scalar("SELECT sealed FROM customers WHERE tenant = $1 AND customer = $2")
                .bind(self.tenant.as_str())
                .bind(customer.to_string())
                .fetch_optional(&mut *self.sql)
                .await?;
        sealed::open(key, PLACE, &found.ok_or(StoreError::Missing("a customer"))?)
    }

    /// Up to `limit` of the customers who share an identifier.
    pub async fn customers_with(
        &mut self,
        identifier: IdentifierKey,
        link: Link,
        limit: usize,
    ) -> Result<Vec<CustomerKey>> {
        let next = "SELECT MIN(customer) FROM identifiers
                    WHERE tenant = $1 AND customer > $2 AND identifier = $3 AND stated = $4";
        self.step_through_customers(limit, |query| query.bind(identifier.to_string()).bind(link as i64), next).await
    }

    /// A conversation of the customer's that came with the identifier.
    pub async fn conversation_with(
        &mut self,
        identifier: IdentifierKey,
        link: Link,
        customer: CustomerKey,
    ) -> Result<Option<Revision>> {
        let row: Option<(String, i64)> = sqlx::query_as(
            "SELECT conversation, revision FROM identifiers
             WHERE tenant = $1 AND identifier = $2 AND stated = $3 AND customer = $4 LIMIT 1",
        )
        .bind(self.tenant.as_str())
        .bind(identifier.to_string())
        .bind(link as i64)
        .bind(customer.to_string())
        .fetch_optional(&mut *self.sql)
        .await?;
        row.map(|(conversation, number)| Ok(Revision { conversation: conversation.parse()?, number: number as u32 }))
            .transpose()
    }

    /// A look-up a customer, since DISTINCT would read a row for every call that they ever made. `next` selects the
    /// first customer after `$2`, and `bind` gives it the rest of its values.
    pub(crate) async fn step_through_customers(
        &mut self,
        limit: usize,
        bind: impl Fn(Step) -> Step,
        next: &'static str,
    ) -> Result<Vec<CustomerKey>> {
        let mut found: Vec<CustomerKey> = Vec::new();
        while found.len() < limit {
            let after = found.last().map(ToString::to_string).unwrap_or_default();
            let query = bind(sqlx::query_scalar(next).bind(self.tenant.to_string()).bind(after));
            let Some(customer) = query.fetch_one(&mut *self.sql).await? else { break };
            found.push(customer.parse()?);
        }
        Ok(found)
    }
}
