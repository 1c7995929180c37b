//! The list of what each erasure covers.

use callmem_domain::{ConversationKey, ErasureId, Fingerprint};
use sqlx::AssertSqlSafe;
use strum::{Display, EnumString, VariantArray};

use crate::{Result, StoreError, Tx, literals, scoped};

/// How many tombstones are dealt with at once.
pub const PAGE: usize = 1000;

/// What a tombstone names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Customer,
    Conversation,
    Document,
    /// A phone number or e-mail address that came with an erased customer's call.
    Identifier,
    Fingerprint,
    /// Raw input, and the sound that was kept of it.
    Staging,
    /// That sound alone.
    Audio,
    /// What was asked and answered in one call to an LLM.
    LlmCall,
    /// A pack or a reference set.
    Asset,
}

impl Kind {
    /// Those that say what must not come back. The rest only say where to delete.
    pub const LASTING: [Self; 5] =
        [Self::Customer, Self::Conversation, Self::Document, Self::Identifier, Self::Fingerprint];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tombstone {
    /// An opaque id of whichever kind.
    pub name: [u8; 16],
    /// A conversation's or document's last.
    pub revision: u32,
}

impl Tombstone {
    pub(super) fn from_row((name, revision): (String, i64)) -> Result<Self> {
        Ok(Self { name: name.parse::<Fingerprint>()?.0, revision: revision as u32 })
    }

    /// For `IN`.
    pub(super) fn names(page: &[Self]) -> String {
        literals(page.iter().map(|it| Fingerprint(it.name)))
    }
}

/// Selects the names of an erasure's tombstones of one kind.
pub(super) fn named(erasure: ErasureId, kind: Kind) -> String {
    format!("SELECT name FROM tombstones WHERE tenant = $1 AND erasure = '{erasure}' AND kind = '{kind}'")
}

impl Tx {
    /// The next page of an erasure's tombstones of one kind.
    pub async fn tombstones(
        &mut self,
        erasure: ErasureId,
        kind: Kind,
        after: Option<Tombstone>,
    ) -> Result<Vec<Tombstone>> {
        let select = sqlx::query_as(
            "SELECT name, revision FROM tombstones WHERE tenant = $1 AND erasure = $2 AND kind = $3 AND name > $4
             ORDER BY name LIMIT $5",
        );
        let after = after.map(|last| Fingerprint(last.name).to_string()).unwrap_or_default();
        let select = scoped!(select, self, by erasure).bind(kind.to_string()).bind(after).bind(PAGE as i64);
        select.fetch_all(&mut *self.sql).await?.into_iter().map(Tombstone::from_row).collect()
    }

    pub async fn add_tombstones(&mut self, erasure: ErasureId, kind: Kind, page: &[Tombstone]) -> Result<()> {
        for Tombstone { name, revision } in page {
            let insert = sqlx::query(
                "INSERT INTO tombstones (tenant, erasure, kind, name, revision) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT DO NOTHING",
            );
            let insert = scoped!(insert, self, by erasure).bind(kind.to_string());
            insert.bind(Fingerprint(*name).to_string()).bind(i64::from(*revision)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    pub async fn tombstone_count(&mut self, erasure: ErasureId, kind: Kind) -> Result<u64> {
        self.count_of(format!("SELECT COUNT(*) FROM ({}) AS named", named(erasure, kind))).await
    }

    pub async fn keep_only_tombstones(&mut self, erasure: ErasureId, kinds: &[Kind]) -> Result<()> {
        let kinds = literals(kinds);
        self.run(format!(
            "DELETE FROM tombstones WHERE tenant = $1 AND erasure = '{erasure}' AND kind NOT IN ({kinds})"
        ))
        .await
        .map(drop)
    }

    /// The last erasure that covered this customer or conversation.
    pub async fn last_erasure_of(&mut self, kind: Kind, name: [u8; 16]) -> Result<Option<ErasureId>> {
        let select = sqlx::query_scalar(
            "SELECT erasure FROM tombstones it WHERE tenant = $1 AND name = $2 AND kind = $3
             ORDER BY (SELECT erased_at FROM erasures WHERE tenant = $1 AND id = it.erasure) DESC LIMIT 1",
        );
        let select = scoped!(select, self, by Fingerprint(name)).bind(kind.to_string());
        let found: Option<String> = select.fetch_optional(&mut *self.sql).await?;
        found.map(|id| id.parse().map_err(StoreError::from)).transpose()
    }

    /// 0 unless a conversation with this id was erased.
    pub(crate) async fn last_erased_revision(&mut self, conversation: ConversationKey) -> Result<i64> {
        let select =
            sqlx::query_scalar("SELECT COALESCE(MAX(revision), 0) FROM tombstones WHERE tenant = $1 AND name = $2");
        Ok(scoped!(select, self, conversation conversation).fetch_one(&mut *self.sql).await?)
    }

    /// Runs a statement that is made for the occasion, with the tenant as `$1`. Gives how many rows it changed.
    pub(crate) async fn run(&mut self, statement: String) -> Result<u64> {
        let query = sqlx::query(AssertSqlSafe(statement)).persistent(false).bind(self.tenant.as_str());
        Ok(query.execute(&mut *self.sql).await?.rows_affected())
    }

    /// Likewise, for one that gives a count.
    pub(super) async fn count_of(&mut self, select: String) -> Result<u64> {
        let query = sqlx::query_scalar::<_, i64>(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        Ok(query.fetch_one(&mut *self.sql).await? as u64)
    }
}
