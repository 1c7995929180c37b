//! Where conversations were sent from, and what tells them from others when they are sent again.

use callmem_domain::{ConversationKey, Fingerprint};
use callmem_seal::{DataKey, HashKey};

use crate::{Result, Tx, scoped, sealed};

const PLACE: &str = "origin";

impl Tx {
    pub async fn add_fingerprint(&mut self, conversation: ConversationKey, fingerprint: Fingerprint) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO fingerprints (tenant, conversation, fingerprint) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        scoped!(insert, self, conversation conversation).bind(fingerprint.to_string()).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn add_origin(
        &mut self,
        key: &DataKey,
        hashes: &HashKey,
        conversation: ConversationKey,
        origin: &str,
    ) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO origins (tenant, conversation, origin, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        scoped!(insert, self, conversation conversation)
            .bind(hashes.fingerprint(origin.as_bytes()).to_string())
            .bind(sealed::seal(key, PLACE, origin)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn origins(&mut self, key: &DataKey, conversation: ConversationKey) -> Result<Vec<String>> {
        let select =
            sqlx::query_scalar("SELECT sealed FROM origins WHERE tenant = $1 AND conversation = $2 ORDER BY origin");
        let rows: Vec<Vec<u8>> = scoped!(select, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|origin| sealed::open(key, PLACE, origin)).collect()
    }
}
