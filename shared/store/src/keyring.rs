mod masters;

use std::{collections::BTreeMap, fmt};

use callmem_domain::{AssetId, ConversationKey, CustomerKey, StagingId, Tenant};
use callmem_seal::{DataKey, HashKey, MasterKeys, Signer};
use callmem_sql::{Database, Location, Schema};
pub use masters::masters_in_use;
use sqlx::AssertSqlSafe;

use crate::{Boxed, Result, StoreError, literals};

const SCHEMA: Schema = Schema { name: "keys", migrations: &[include_str!("../migrations/keys/001_keys.sql")] };

const KEYS_AT_ONCE: usize = 256;

/// What a key protects.
#[derive(Clone, Copy, Debug)]
pub enum KeyName {
    Hashes,
    /// Keys the audit chain, and seals the names of API keys. It outlives its tenant, as they do.
    Access,
    /// Protects nothing, but says that the audit chain has entries.
    AuditBegun,
    /// The installation's, for receipts.
    Signing,
    Customer(CustomerKey),
    Conversation(ConversationKey),
    Staging(StagingId),
    /// The sound that is kept of what was staged under this id.
    Audio(StagingId),
    /// A pack or a reference set.
    Asset(AssetId),
}

impl fmt::Display for KeyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hashes => write!(f, "hashes"),
            Self::Signing => write!(f, "signing"),
            Self::Access => write!(f, "access"),
            Self::AuditBegun => write!(f, "audit-begun"),
            Self::Customer(key) => write!(f, "customer/{key}"),
            Self::Conversation(key) => write!(f, "conversation/{key}"),
            Self::Staging(id) => write!(f, "staging/{id}"),
            Self::Audio(id) => write!(f, "audio/{id}"),
            Self::Asset(id) => write!(f, "asset/{id}"),
        }
    }
}

/// The wrapped data keys. Nothing is cached, so a key that one process destroys is gone for all.
#[derive(Clone)]
pub struct Keyring {
    database: Database,
    masters: MasterKeys,
}

impl Keyring {
    pub async fn open(location: &Location, masters: impl Into<MasterKeys>) -> Result<Self> {
        let keyring = Self { masters: masters.into(), database: Database::open(location, SCHEMA).await? };
        keyring.masters_in_use().await?.iter().try_for_each(|id| keyring.master(id).map(drop))?;
        Ok(keyring)
    }

    pub fn masters(&self) -> &MasterKeys {
        &self.masters
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub async fn hashes(&self, tenant: &Tenant) -> Result<HashKey> {
        self.get_or_create(tenant, KeyName::Hashes).await.map(HashKey::from)
    }

    /// One for all tenants, so its public key also tells one installation from another.
    pub async fn signer(&self) -> Result<Signer> {
        self.get_or_create(&"default".parse()?, KeyName::Signing).await.map(Signer::from)
    }

    pub async fn get(&self, tenant: &Tenant, name: KeyName) -> Result<DataKey> {
        let select = sqlx::query_as("SELECT master, wrapped FROM data_keys WHERE tenant = $1 AND name = $2");
        let row = select.bind(tenant.as_str()).bind(name.to_string()).fetch_optional(self.database.reader()).await?;
        let (master, wrapped): (String, Vec<u8>) = row.ok_or(StoreError::Missing("a key"))?;
        self.unwrap(&master, &place(tenant, name), &wrapped)
    }

    /// The keys of as many of these conversations as still have one.
    pub fn of_conversations<'a>(
        &'a self,
        tenant: &'a Tenant,
        conversations: &'a [ConversationKey],
    ) -> Boxed<'a, Result<BTreeMap<ConversationKey, DataKey>>> {
        Box::pin(async move {
            let mut keys = BTreeMap::new();
            for batch in conversations.chunks(KEYS_AT_ONCE) {
                let wanted: BTreeMap<_, _> =
                    batch.iter().map(|&it| (KeyName::Conversation(it).to_string(), it)).collect();
                let names = crate::placeholders(2, wanted.len());
                let select =
                    format!("SELECT name, master, wrapped FROM data_keys WHERE tenant = $1 AND name IN ({names})");
                let query = sqlx::query_as(AssertSqlSafe(select)).bind(tenant.as_str());
                let rows: Vec<(String, String, Vec<u8>)> =
                    wanted.keys().fold(query, |query, name| query.bind(name)).fetch_all(self.database.reader()).await?;
                for (name, master, wrapped) in rows {
                    keys.insert(wanted[&name], self.unwrap(&master, &place(tenant, &name), &wrapped)?);
                }
            }
            Ok(keys)
        })
    }

    /// The key for text drawn from these conversations, in whatever order, unless one of them has lost its own.
    pub async fn joint(&self, tenant: &Tenant, sources: &[ConversationKey]) -> Result<Option<DataKey>> {
        let keys = self.of_conversations(tenant, sources).await?;
        let is_whole = !keys.is_empty() && sources.iter().all(|source| keys.contains_key(source));
        Ok(is_whole.then(|| DataKey::joint(keys.values())))
    }

    /// Those who create a key at the same time all get the same one.
    pub fn get_or_create<'a>(&'a self, tenant: &'a Tenant, name: KeyName) -> Boxed<'a, Result<DataKey>> {
        Box::pin(async move {
            match self.get(tenant, name).await {
                Err(StoreError::Missing(_)) => {}
                found => return found,
            }
            let (key, place) = (DataKey::generate(), place(tenant, name));
            let (mut tx, master) = self.wrapping(&place).await?;
            let inserted = sqlx::query(
                "INSERT INTO data_keys (tenant, name, master, wrapped) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            )
            .bind(tenant.as_str())
            .bind(name.to_string())
            .bind(master.id())
            .bind(master.wrap(&place, &key))
            .execute(&mut *tx)
            .await?;
            tx.commit().await?;
            if inserted.rows_affected() == 1 { Ok(key) } else { self.get(tenant, name).await }
        })
    }

    pub async fn destroy(&self, tenant: &Tenant, name: KeyName) -> Result<()> {
        self.destroy_all(tenant, &[name]).await
    }

    pub async fn destroy_all(&self, tenant: &Tenant, names: &[KeyName]) -> Result<()> {
        let delete = format!("DELETE FROM data_keys WHERE tenant = $1 AND name IN ({})", literals(names));
        let delete = sqlx::query(AssertSqlSafe(delete)).persistent(false).bind(tenant.as_str());
        delete.execute(self.database.writer()).await?;
        Ok(())
    }

    /// How many of these keys exist.
    pub async fn count(&self, tenant: &Tenant, names: &[KeyName]) -> Result<u64> {
        let select = format!("SELECT COUNT(*) FROM data_keys WHERE tenant = $1 AND name IN ({})", literals(names));
        let select = sqlx::query_scalar::<_, i64>(AssertSqlSafe(select)).persistent(false).bind(tenant.as_str());
        Ok(select.fetch_one(self.database.reader()).await? as u64)
    }
}

fn place(tenant: impl fmt::Display, name: impl fmt::Display) -> String {
    format!("{tenant}/{name}")
}
