use callmem_domain::{ConversationKey, CustomerKey, Header, Revision};
use callmem_seal::DataKey;
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use super::OF_REVISIONS;
use crate::{Result, Tx, scoped};

impl Tx {
    /// Gives a conversation to the customer whom `header` now names. Its identifiers are the caller's to add again.
    pub async fn assign(
        &mut self,
        key: &DataKey,
        revision: Revision,
        header: &Header,
        customer: CustomerKey,
    ) -> Result<()> {
        let conversation = revision.conversation;
        let log = sqlx::query(
            "INSERT INTO assignments (tenant, conversation, made_at, previous, customer)
             SELECT tenant, conversation, $3, customer, $4 FROM conversations WHERE tenant = $1 AND conversation = $2",
        );
        scoped!(log, self, conversation conversation)
            .bind(now())
            .bind(customer.to_string())
            .execute(&mut *self.sql)
            .await?;
        for table in [OF_REVISIONS, &["revisions", "conversations"]].concat() {
            let update = format!("UPDATE {table} SET customer = $3 WHERE tenant = $1 AND conversation = $2");
            let update = scoped!(sqlx::query(AssertSqlSafe(update)), self, conversation conversation);
            update.bind(customer.to_string()).execute(&mut *self.sql).await?;
        }
        let delete = sqlx::query("DELETE FROM identifiers WHERE tenant = $1 AND conversation = $2");
        scoped!(delete, self, conversation conversation).execute(&mut *self.sql).await?;
        self.replace_header(key, revision, header).await
    }

    /// The conversations that people took from customers who have since been erased.
    pub async fn taken_from_the_erased(&mut self) -> Result<Vec<ConversationKey>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT conversation FROM assignments it WHERE tenant = $1
             AND EXISTS (SELECT 1 FROM tombstones WHERE tenant = $1 AND name = it.previous)
             AND EXISTS (SELECT 1 FROM conversations WHERE tenant = $1 AND conversation = it.conversation)",
        );
        let rows: Vec<String> = query.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|conversation| Ok(conversation.parse()?)).collect()
    }

    /// The customers from whom people have taken a conversation.
    pub async fn taken_from(&mut self, conversation: ConversationKey) -> Result<Vec<CustomerKey>> {
        let query = sqlx::query_scalar("SELECT previous FROM assignments WHERE tenant = $1 AND conversation = $2");
        let rows: Vec<String> = scoped!(query, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|customer| Ok(customer.parse()?)).collect()
    }
}
