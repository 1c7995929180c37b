use callmem_domain::{EventType, WebhookId};
use callmem_seal::DataKey;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::bit;
use crate::{Result, Tx, sealed};

pub struct Webhook {
    pub id: WebhookId,
    pub events: Vec<EventType>,
    pub added_at: i64,
    pub target: Target,
}

/// It has no `Debug`, since an address may be as secret as the secret.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub url: String,
    pub secret: [u8; 32],
}

impl Tx {
    pub async fn add_webhook(&mut self, key: &DataKey, webhook: &Webhook) -> Result<()> {
        sqlx::query("INSERT INTO webhooks (tenant, webhook, events, added_at, sealed) VALUES ($1, $2, $3, $4, $5)")
            .bind(self.tenant.as_str())
            .bind(webhook.id.to_string())
            .bind(webhook.events.iter().fold(0, |bits, &event_type| bits | bit(event_type)))
            .bind(webhook.added_at)
            .bind(sealed::seal(key, &place(webhook.id), &webhook.target)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn webhooks(&mut self, key: &DataKey) -> Result<Vec<Webhook>> {
        let query = sqlx::query_as(
            "SELECT webhook, events, added_at, sealed FROM webhooks WHERE tenant = $1 ORDER BY added_at, webhook",
        );
        let rows: Vec<(String, i64, i64, Vec<u8>)> = query.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        rows.into_iter()
            .map(|(id, bits, added_at, target)| {
                let id = id.parse()?;
                let events = EventType::VARIANTS.iter().copied().filter(|&it| bits & bit(it) != 0).collect();
                Ok(Webhook { id, events, added_at, target: sealed::open(key, &place(id), &target)? })
            })
            .collect()
    }

    /// Removes what was yet to be delivered to it, too. Says whether there was such a webhook.
    pub async fn remove_webhook(&mut self, webhook: WebhookId) -> Result<bool> {
        let delete = |statement| sqlx::query(statement).bind(self.tenant.to_string()).bind(webhook.to_string());
        let (itself, its_deliveries) = (
            delete("DELETE FROM webhooks WHERE tenant = $1 AND webhook = $2"),
            delete("DELETE FROM deliveries WHERE tenant = $1 AND webhook = $2"),
        );
        let was_there = itself.execute(&mut *self.sql).await?.rows_affected() > 0;
        if was_there {
            its_deliveries.execute(&mut *self.sql).await?;
        }
        Ok(was_there)
    }
}

fn place(webhook: WebhookId) -> String {
    format!("webhooks/{webhook}")
}
