//! What the encoder and the rules made of a call while its secrets could still be read.
//!
//! A replay has only the masked text, in which they find somewhat different things. So that its differences are those
//! of what was changed, a task that is set up as it was then takes its records from here.

use std::collections::BTreeMap;

use callmem_domain::{MaskedText, MaskedTurn, Record, RecordType, Tenant, Turn};
use callmem_extraction::{ExtractionSettings, Extractor};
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

/// A stored call that is being read again.
pub struct Replay {
    first: FirstReading,
    /// As they were masked then.
    turns: Vec<MaskedTurn>,
}

impl Replay {
    /// Of the stored conversation with this id and these turns. A call without secrets has none, and needs none.
    pub async fn find(ports: &Ports, tenant: &Tenant, id: &str, turns: &[Turn]) -> Result<Option<Self>, Failure> {
        let conversation = ports.keys.hashes(tenant).await?.conversation(id);
        let key = ports.conversation_key(tenant, conversation).await?;
        let mut tx = ports.store.read(tenant).await?;
        let Some(stored) = tx.conversation(conversation).await? else { return Ok(None) };
        let turns = turns.iter().map(|turn| turn.clone().map_text(MaskedText::derived));
        Ok(tx.first_reading(&key, stored.shown).await?.map(|first| Self { first, turns: turns.collect() }))
    }

    /// Puts the first reading's records in place of `again`'s, for each task that has not changed. If no task that
    /// masks has, its turns too stand.
    pub fn carry_over(self, rules: &Extractor, again: &mut FirstReading, turns: &mut Vec<MaskedTurn>) {
        let FirstReading { settings, recipes, records } = self.first;
        let is_same = |task: &RecordType| {
            settings == again.settings && recipes.get(task).is_some_and(|it| again.recipes.get(task) == Some(it))
        };
        again.records.retain(|record| !is_same(&record.kind));
        again.records.extend(records.into_iter().filter(|record| is_same(&record.kind)));
        again.records.sort_by_key(|record| (record.span, record.kind));
        if RecordType::BUILT_IN.iter().all(|task| !rules.masks(*task) || is_same(task)) {
            *turns = self.turns;
        }
    }
}
