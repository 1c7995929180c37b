//! Legal holds. One on any of a customer's ids covers them all.

use std::collections::BTreeSet;

use callmem_domain::CustomerKey;
use callmem_seal::DataKey;
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use crate::{Result, Tx, literals, scoped, sealed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hold {
    pub customer: CustomerKey,
    pub placed_at: i64,
    pub released_at: Option<i64>,
}

impl Hold {
    pub fn on(customer: CustomerKey) -> Self {
        Self { customer, placed_at: now(), released_at: None }
    }

    fn from_row((customer, placed_at, released_at): (String, i64, Option<i64>)) -> Result<Self> {
        Ok(Self { customer: customer.parse()?, placed_at, released_at })
    }

    fn place(self) -> String {
        format!("hold_reasons/{}", self.placed_at)
    }
}

impl Tx {
    /// Places or releases it. One that was released stays so.
    pub async fn put_hold(&mut self, hold: Hold) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO holds (tenant, customer, placed_at, released_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, customer, placed_at) DO UPDATE SET released_at = COALESCE(holds.released_at, $4)",
        );
        let insert = scoped!(insert, self, by hold.customer).bind(hold.placed_at).bind(hold.released_at);
        insert.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Released ones too, oldest first.
    pub async fn holds(&mut self) -> Result<Vec<Hold>> {
        let select = sqlx::query_as(
            "SELECT customer, placed_at, released_at FROM holds WHERE tenant = $1 ORDER BY placed_at, customer",
        );
        select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?.into_iter().map(Hold::from_row).collect()
    }

    /// Those on any of the customer's ids, or else on anybody, oldest first.
    pub async fn holds_in_force(
        &mut self,
        customer: Option<CustomerKey>,
        after: Option<(i64, CustomerKey)>,
        limit: u32,
    ) -> Result<Vec<Hold>> {
        let of_family = match customer {
            Some(customer) => format!("AND customer IN ({})", literals(self.family(customer).await?.members)),
            None => String::new(),
        };
        let select = format!(
            "SELECT customer, placed_at, released_at FROM holds WHERE tenant = $1 AND released_at IS NULL {of_family}
             AND (placed_at, customer) > ($3, $2) ORDER BY placed_at, customer LIMIT $4"
        );
        let (placed_at, last) = after.unwrap_or((i64::MIN, CustomerKey([0; 16])));
        let select = scoped!(sqlx::query_as(AssertSqlSafe(select)).persistent(false), self, by last);
        let rows = select.bind(placed_at).bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        rows.into_iter().map(Hold::from_row).collect()
    }

    pub async fn is_held(&mut self, customer: CustomerKey) -> Result<bool> {
        let family = literals(self.family(customer).await?.members);
        let select = "SELECT COUNT(*) FROM holds WHERE tenant = $1 AND released_at IS NULL AND customer IN";
        Ok(self.count_of(format!("{select} ({family})")).await? > 0)
    }

    /// With every id merged with them.
    pub async fn held_customers(&mut self) -> Result<Vec<CustomerKey>> {
        let mut held = BTreeSet::new();
        for hold in self.holds_in_force(None, None, u32::MAX).await? {
            held.extend(self.family(hold.customer).await?.members);
        }
        Ok(Vec::from_iter(held))
    }

    /// `key` is the customer's.
    pub async fn put_hold_reason(&mut self, key: &DataKey, hold: Hold, reason: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO hold_reasons (tenant, customer, placed_at, sealed) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, customer, placed_at) DO UPDATE SET sealed = $4",
        );
        let insert = scoped!(insert, self, by hold.customer).bind(hold.placed_at);
        insert.bind(sealed::seal(key, &hold.place(), reason)?).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn hold_reason(&mut self, key: &DataKey, hold: Hold) -> Result<Option<String>> {
        let select = sqlx::query_scalar(
            "SELECT sealed FROM hold_reasons WHERE tenant = $1 AND customer = $2 AND placed_at = $3",
        );
        let select = scoped!(select, self, by hold.customer).bind(hold.placed_at);
        let reason: Option<Vec<u8>> = select.fetch_optional(&mut *self.sql).await?;
        reason.map(|reason| sealed::open(key, &hold.place(), &reason)).transpose()
    }
}
