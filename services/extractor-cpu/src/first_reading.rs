//! What the encoder and the rules made of a call while its secrets could still be read.
//!
//! A replay has only the masked text, in which they find somewhat different things. So that its differences are those
//! of what was changed, a task that is set up as it was then takes its records from here.

use std::collections::BTreeMap;

use callmem_domain::{Record, RecordType, Tenant};
use callmem_extraction::ExtractionSettings;
use callmem_runtime::{Failure, Ports};
use serde::{Deserialize, Serialize};

/// For each task, any text that changes when its model or thresholds do.
pub type Recipes = BTreeMap<RecordType, String>;

#[derive(Serialize, Deserialize)]
pub struct FirstReading {
    pub settings: ExtractionSettings,
    /// Of the tasks that worked.
    pub recipes: Recipes,
    pub records: Vec<Record>,
}

impl FirstReading {
    /// Of the stored conversation with this id. A call without secrets has none, and needs none.
    pub async fn find(ports: &Ports, tenant: &Tenant, id: &str) -> Result<Option<Self>, Failure> {
        let conversation = ports.keys.hashes(tenant).await?.conversation(id);
        let key = ports.conversation_key(tenant, conversation).await?;
        let mut tx = ports.store.read(tenant).await?;
        let Some(stored) = tx.conversation(conversation).await? else { return Ok(None) };
        Ok(tx.first_reading(&key, stored.shown).await?)
    }

    /// Puts its records in place of `again`'s, for each task that has not changed. Says which those are.
    pub fn carry_over(self, again: &mut Self) -> Vec<RecordType> {
        let is_same = |(task, recipe): &(&RecordType, &String)| again.recipes.get(task) == Some(recipe);
        let same = self.recipes.iter().filter(is_same).filter(|_| self.settings == again.settings);
        let same: Vec<RecordType> = same.map(|(&task, _)| task).collect();
        again.records.retain(|record| !same.contains(&record.kind));
        again.records.extend(self.records.into_iter().filter(|record| same.contains(&record.kind)));
        again.records.sort_by_key(|record| (record.span, record.kind));
        same
    }
}
