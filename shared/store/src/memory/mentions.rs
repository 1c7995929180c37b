use callmem_domain::{ConversationKey, CustomerKey, Revision};
use callmem_memory::Mention;
use callmem_seal::HashKey;
use sqlx::AssertSqlSafe;

use super::{IS_SHOWN, hashed};
use crate::{Result, Tx, literals, scoped};

/// How many of a conversation's references and amounts are followed.
const MAX_FOLLOWED: i64 = 16;

/// What two conversations have in common, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    Reference,
    Commitment,
    Amount,
}

impl Tx {
    /// Replaces a revision's mentions.
    pub async fn put_mentions(
        &mut self,
        hashes: &HashKey,
        revision: Revision,
        mentions: impl IntoIterator<Item = Mention>,
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM mentions WHERE tenant = $1 AND conversation = $2 AND revision = $3");
        scoped!(delete, self, revision revision).execute(&mut *self.sql).await?;
        for mention in mentions {
            let strength: i64 = match mention {
                Mention::Reference(_) => 0,
                Mention::Amount(_) => 1,
                Mention::Claimed(..) | Mention::Said(..) => 2,
            };
            let insert = sqlx::query(
                "INSERT INTO mentions (tenant, conversation, revision, mention, strength, customer, happened_at)
                 SELECT tenant, conversation, revision, $4, $5, customer, happened_at FROM revisions
                 WHERE tenant = $1 AND conversation = $2 AND revision = $3 ON CONFLICT DO NOTHING",
            );
            let insert = scoped!(insert, self, revision revision).bind(hashed(hashes, mention)).bind(strength);
            insert.execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// For each reference and amount in a revision, the customer's newest `limit` other conversations that have it.
    pub async fn linked(
        &mut self,
        revision: Revision,
        customer: CustomerKey,
        limit: usize,
    ) -> Result<Vec<(Shared, Revision)>> {
        let query = sqlx::query_as(
            "SELECT mention, strength FROM mentions
             WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND strength < 2 ORDER BY strength LIMIT $4",
        );
        let own: Vec<(i64, i64)> =
            scoped!(query, self, revision revision).bind(MAX_FOLLOWED).fetch_all(&mut *self.sql).await?;
        let mut links = Vec::new();
        for (mention, strength) in own {
            let select = format!(
                "SELECT conversation, revision FROM mentions it
                 WHERE tenant = $1 AND customer = $2 AND mention = $3 AND conversation <> $4 AND {IS_SHOWN}
                 ORDER BY happened_at DESC LIMIT $5"
            );
            let query = self.of_customer(select, customer).bind(mention).bind(revision.conversation.to_string());
            let rows: Vec<(String, i64)> = query.bind(limit as i64).fetch_all(&mut *self.sql).await?;
            let shared = if strength == 0 { Shared::Reference } else { Shared::Amount };
            for (conversation, number) in rows {
                links.push((shared, Revision { conversation: conversation.parse()?, number: number as u32 }));
            }
        }
        Ok(links)
    }

    /// Up to `limit` of the conversations in which something is mentioned, but for those of `except`.
    pub async fn conversations_mentioning(
        &mut self,
        hashes: &HashKey,
        mention: &Mention,
        except: &[CustomerKey],
        limit: usize,
    ) -> Result<Vec<ConversationKey>> {
        let select = format!(
            "SELECT conversation FROM mentions it
             WHERE tenant = $1 AND mention = $2 AND customer NOT IN ({}) AND {IS_SHOWN} ORDER BY customer LIMIT $3",
            literals(except)
        );
        let select = sqlx::query_scalar(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        let rows: Vec<String> =
            select.bind(hashed(hashes, mention)).bind(limit as i64).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|conversation| Ok(conversation.parse()?)).collect()
    }

    /// The newest `limit` of one customer's conversations in which something is mentioned.
    pub async fn mentioning_among(
        &mut self,
        hashes: &HashKey,
        mention: &Mention,
        customer: CustomerKey,
        limit: usize,
    ) -> Result<Vec<ConversationKey>> {
        let select = format!(
            "SELECT conversation FROM mentions it WHERE tenant = $1 AND customer = $2 AND mention = $3 AND {IS_SHOWN}
             ORDER BY happened_at DESC LIMIT $4"
        );
        let select = self.of_customer(select, customer).bind(hashed(hashes, mention)).bind(limit as i64);
        let rows: Vec<(String,)> = select.fetch_all(&mut *self.sql).await?;
        rows.iter().map(|(conversation,)| Ok(conversation.parse()?)).collect()
    }

    /// Up to `limit` of the customers in whose conversations something is mentioned.
    pub async fn customers_mentioning(
        &mut self,
        hashes: &HashKey,
        mention: &Mention,
        limit: usize,
    ) -> Result<Vec<CustomerKey>> {
        let next = "SELECT MIN(customer) FROM mentions WHERE tenant = $1 AND customer > $2 AND mention = $3";
        self.step_through_customers(limit, |query| query.bind(hashed(hashes, mention)), next).await
    }
}
