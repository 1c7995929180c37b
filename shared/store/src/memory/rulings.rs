use callmem_domain::CustomerKey;
use callmem_memory::{Ruling, Subject};
use callmem_seal::DataKey;

use crate::{Result, Tx, sealed};

impl Tx {
    /// `key` is the customer's own, since a ruling outlasts the calls that it is about.
    pub async fn add_ruling(&mut self, key: &DataKey, customer: CustomerKey, ruling: &Ruling) -> Result<()> {
        let made_at = ruling.made_at().as_microsecond();
        sqlx::query("INSERT INTO rulings (tenant, customer, on_fact, made_at, sealed) VALUES ($1, $2, $3, $4, $5)")
            .bind(self.tenant.as_str())
            .bind(customer.to_string())
            .bind(i64::from(ruling.subject() == Subject::Facts))
            .bind(made_at)
            .bind(sealed::seal(key, &place(made_at), ruling)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Up to `limit` of a customer's rulings, newest first.
    pub async fn rulings(
        &mut self,
        key: &DataKey,
        customer: CustomerKey,
        subject: Subject,
        limit: usize,
    ) -> Result<Vec<Ruling>> {
        let select = "SELECT made_at, sealed FROM rulings WHERE tenant = $1 AND customer = $2 AND on_fact = $3
                      ORDER BY made_at DESC LIMIT $4";
        let query = self.of_customer(select.into(), customer).bind(i64::from(subject == Subject::Facts));
        let query = query.bind(i64::try_from(limit).unwrap_or(i64::MAX));
        let rows: Vec<(i64, Vec<u8>)> = query.fetch_all(&mut *self.sql).await?;
        rows.iter().map(|(made_at, ruling)| sealed::open(key, &place(*made_at), ruling)).collect()
    }
}

fn place(made_at: i64) -> String {
    format!("rulings/{made_at}")
}
