//! Merges are a log. Nothing is moved, so undoing one gives each id back exactly what it had.

use callmem_domain::{CustomerKey, Tenant};
use callmem_sql::now;

use crate::{Result, Store, Tx};

/// Every read of a customer costs as much again for each id merged with them.
pub const MAX_FAMILY: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge {
    pub customer: CustomerKey,
    pub into: CustomerKey,
    made_at: i64,
}

/// The ids that are one customer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family {
    /// The one that the rest were merged into is first.
    pub members: Vec<CustomerKey>,
    /// Those in force, oldest first.
    pub merges: Vec<Merge>,
}

impl Store {
    /// Those who merge or rule on one tenant's customers take turns.
    pub async fn write_customers(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("customers/{tenant}")).await
    }
}

impl Tx {
    /// The same, whichever of its members is asked about.
    pub async fn family(&mut self, customer: CustomerKey) -> Result<Family> {
        let (mut members, mut merges, mut visited) = (vec![customer], Vec::new(), 0);
        while let Some(&member) = members.get(visited) {
            visited += 1;
            for merge in self.merges_of(member).await? {
                let other = if merge.customer == member { merge.into } else { merge.customer };
                if !members.contains(&other) {
                    members.push(other);
                    merges.push(merge);
                }
            }
        }
        merges.sort_by_key(|merge| merge.made_at);
        let onwards = |&id: &CustomerKey| merges.iter().rfind(|merge| merge.customer == id).map(|merge| merge.into);
        // The walk above keeps no merge that closes a loop, so this one ends.
        let head = std::iter::successors(merges.last().map(|merge| merge.into), onwards).last();
        members.sort_by_key(|&member| (Some(member) != head, member));
        Ok(Family { members, merges })
    }

    pub async fn merge(&mut self, customer: CustomerKey, into: CustomerKey) -> Result<()> {
        self.log_merge(customer, into, true).await
    }

    pub async fn unmerge(&mut self, merge: Merge) -> Result<()> {
        self.log_merge(merge.customer, merge.into, false).await
    }

    async fn log_merge(&mut self, customer: CustomerKey, into: CustomerKey, is_merged: bool) -> Result<()> {
        // Later than the pair's last row, whatever another machine's clock said.
        sqlx::query(
            "INSERT INTO merges (tenant, customer, target, made_at, merged)
             SELECT $1, $2, $3, COALESCE(MAX(made_at) + 1, $4), $5 FROM merges
             WHERE tenant = $1 AND customer = $2 AND target = $3 AND made_at >= $4",
        )
        .bind(self.tenant.as_str())
        .bind(customer.to_string())
        .bind(into.to_string())
        .bind(now())
        .bind(i64::from(is_merged))
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    /// Those in force that name this id.
    async fn merges_of(&mut self, member: CustomerKey) -> Result<Vec<Merge>> {
        let naming = |column| {
            format!(
                "SELECT customer, target, made_at FROM merges it WHERE tenant = $1 AND {column} = $2 AND merged = 1
                 AND made_at = (
                     SELECT MAX(made_at) FROM merges WHERE tenant = $1 AND customer = it.customer AND target = it.target)"
            )
        };
        let query = self.of_customer(format!("{} UNION ALL {}", naming("customer"), naming("target")), member);
        let rows: Vec<(String, String, i64)> = query.fetch_all(&mut *self.sql).await?;
        rows.into_iter()
            .map(|(customer, into, made_at)| Ok(Merge { customer: customer.parse()?, into: into.parse()?, made_at }))
            .collect()
    }
}
