//! A tenant's packs and reference sets, which task each pack does, and how it has fared.

mod assets;
mod comparisons;
mod duties;
mod references;

pub use assets::{Asset, AssetKind, is_asset};
use callmem_domain::{RecordType, Tenant};
pub use comparisons::{Compared, Comparison, Samples};
pub use duties::{Duties, Duty};
pub use references::SealedCall;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, Store, StoreError, Tx, scoped};

impl Store {
    /// Those who change one tenant's models take turns.
    pub async fn write_models(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("models/{tenant}")).await
    }
}

impl Tx {
    /// In place of the one before.
    pub async fn put_gate_result(&mut self, pack: &str, task: RecordType, figures: &impl Serialize) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO gate_results (tenant, pack, task, figures) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, pack, task) DO UPDATE SET figures = $4",
        );
        scoped!(upsert, self, by pack).bind(task.to_string()).bind(to_json(figures)?).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn gate_result<T: DeserializeOwned>(&mut self, pack: &str, task: RecordType) -> Result<Option<T>> {
        let select =
            sqlx::query_scalar("SELECT figures FROM gate_results WHERE tenant = $1 AND pack = $2 AND task = $3");
        let figures: Option<String> =
            scoped!(select, self, by pack).bind(task.to_string()).fetch_optional(&mut *self.sql).await?;
        figures.as_deref().map(from_json).transpose()
    }

    /// Deletes what is known of how a pack fared, and takes it off every task.
    pub async fn forget_pack(&mut self, pack: &str) -> Result<()> {
        for delete in [
            "DELETE FROM gate_results WHERE tenant = $1 AND pack = $2",
            "DELETE FROM duties WHERE tenant = $1 AND pack = $2",
            "DELETE FROM comparisons WHERE tenant = $1 AND pack = $2",
        ] {
            scoped!(sqlx::query(delete), self, by pack).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|_| StoreError::Malformed("value"))
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|_| StoreError::Malformed("description of a model"))
}
