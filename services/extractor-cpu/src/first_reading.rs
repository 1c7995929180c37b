//! What the encoder and the rules made of a call while its secrets could still be read.
//!
//! A replay has only the masked text, in which they find somewhat different things. So that its differences are those
//! of what was changed, a task that is set up as it was then takes its records from here. So does a call that is
//! reprocessed.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{MaskedText, MaskedTurn, Record, RecordType, Tenant, Turn, Work};
use callmem_extraction::{ExtractionSettings, Extractor};
use callmem_runtime::{Failure, Ports};
use callmem_seal::DataKey;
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

    /// If `turns` are the masked turns of the revision that `work`'s is to replace.
    pub async fn of_reprocessing(
        ports: &Ports,
        key: &DataKey,
        work: &Work,
        turns: &[Turn],
    ) -> Result<Option<Self>, Failure> {
        let mut tx = ports.store.read(&work.tenant).await?;
        let shown = tx.conversation(work.revision.conversation).await?.map(|row| row.shown);
        let Some(shown) = shown.filter(|&shown| shown < work.revision) else { return Ok(None) };
        let Some(first) = tx.first_reading(key, shown).await? else { return Ok(None) };
        let stored = tx.turns(key, shown).await?;
        let is_same = stored.iter().map(|turn| turn.text.as_str()).eq(turns.iter().map(|turn| &*turn.text));
        let turns = turns.iter().map(|turn| turn.clone().map_text(MaskedText::derived));
        Ok(is_same.then(|| Self { first, turns: turns.collect() }))
    }

    /// Puts the first reading's records in place of `again`'s, for each task that has not changed. If no task that
    /// masks has, its turns too stand.
    pub fn carry_over(self, rules: &Extractor, again: &mut FirstReading, turns: &mut Vec<MaskedTurn>) {
        let FirstReading { settings, recipes, records } = self.first;
        let is_same = |task: &RecordType| {
            settings == again.settings && recipes.get(task).is_some_and(|it| again.recipes.get(task) == Some(it))
        };
        // No model can find a secret again in its stars.
        let masked = BTreeSet::from_iter(records.iter().filter(|it| it.secret).map(|it| (it.span, it.kind)));
        again.records.retain(|record| !is_same(&record.kind) && !masked.contains(&(record.span, record.kind)));
        again.records.extend(records.into_iter().filter(|record| record.secret || is_same(&record.kind)));
        again.records.sort_by_key(|record| (record.span, record.kind));
        if RecordType::BUILT_IN.iter().all(|task| !rules.masks(*task) || is_same(task)) {
            *turns = self.turns;
        }
    }
}
