//! Lineage: which conversations each export of training data held. An erasure deletes their rows, and so shows.

use callmem_domain::{ConversationKey, CustomerKey, DatasetId, Revision, Tenant};
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use crate::{Result, Store, Tx, literals, scoped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dataset {
    pub made_at: i64,
    /// How many it was made from,
    pub conversations: u64,
    /// and how many of those have since been erased or have expired.
    pub erased: u64,
}

impl Store {
    pub async fn write_dataset(&self, tenant: &Tenant, id: DatasetId) -> Result<Tx> {
        self.write_under(tenant, &format!("dataset/{id}")).await
    }
}

impl Tx {
    /// Up to `limit` of the calls that the frontier has read or people have reviewed, in the order of their keys.
    pub async fn taught(&mut self, after: Option<ConversationKey>, limit: u32) -> Result<Vec<Revision>> {
        let select = sqlx::query_as(
            "SELECT conversation, shown FROM conversations AS c WHERE tenant = $1 AND conversation > $2 AND note = 0
             AND (EXISTS (SELECT 1 FROM reviews WHERE tenant = $1 AND conversation = c.conversation)
                  OR EXISTS (SELECT 1 FROM llm_calls WHERE tenant = $1 AND conversation = c.conversation
                             AND tier = 'frontier' AND sealed IS NOT NULL))
             ORDER BY conversation LIMIT $3",
        );
        let select = scoped!(select, self, by after.map(|key| key.to_string()).unwrap_or_default());
        let rows: Vec<(String, i64)> = select.bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|(key, number)| Ok(Revision { conversation: key.parse()?, number: *number as u32 })).collect()
    }

    /// The customers of whom a person has corrected or rejected a fact.
    pub async fn corrected_customers(&mut self) -> Result<Vec<CustomerKey>> {
        let select = sqlx::query_scalar("SELECT DISTINCT customer FROM rulings WHERE tenant = $1 AND on_fact = 1");
        let keys: Vec<String> = select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        Ok(keys.iter().map(|key| key.parse()).collect::<Result<_, _>>()?)
    }

    /// Adds to a dataset, which may be new, those of the conversations that are still there, and says which they are.
    pub async fn add_to_dataset(&mut self, id: DatasetId, sources: &[ConversationKey]) -> Result<Vec<ConversationKey>> {
        let insert = format!(
            "INSERT INTO dataset_sources (tenant, dataset, conversation)
             SELECT tenant, $2, conversation FROM conversations WHERE tenant = $1 AND conversation IN ({})
             ON CONFLICT DO NOTHING RETURNING conversation",
            literals(sources)
        );
        let insert = sqlx::query_scalar(AssertSqlSafe(insert));
        let added: Vec<String> = scoped!(insert, self, by id).fetch_all(&mut *self.sql).await?;
        let count = sqlx::query(
            "INSERT INTO datasets (tenant, dataset, made_at, conversations) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, dataset) DO UPDATE SET conversations = datasets.conversations + excluded.conversations",
        );
        scoped!(count, self, by id).bind(now()).bind(added.len() as i64).execute(&mut *self.sql).await?;
        Ok(added.iter().map(|key| key.parse()).collect::<Result<_, _>>()?)
    }

    /// None if it was not made here.
    pub async fn dataset(&mut self, id: DatasetId) -> Result<Option<Dataset>> {
        let select = sqlx::query_as(
            "SELECT made_at, conversations, (SELECT COUNT(*) FROM dataset_sources WHERE tenant = $1 AND dataset = $2)
             FROM datasets WHERE tenant = $1 AND dataset = $2",
        );
        let row: Option<(i64, i64, i64)> = scoped!(select, self, by id).fetch_optional(&mut *self.sql).await?;
        Ok(row.map(|(made_at, all, left)| Dataset { made_at, conversations: all as u64, erased: (all - left) as u64 }))
    }

    /// Those that survive.
    pub async fn dataset_conversations(&mut self, id: DatasetId) -> Result<Vec<ConversationKey>> {
        let select = sqlx::query_scalar("SELECT conversation FROM dataset_sources WHERE tenant = $1 AND dataset = $2");
        let keys: Vec<String> = scoped!(select, self, by id).fetch_all(&mut *self.sql).await?;
        Ok(keys.iter().map(|key| key.parse()).collect::<Result<_, _>>()?)
    }
}
