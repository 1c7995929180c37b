//! Turns in a language that the pack cannot read are a gap, and not a call in which nothing was said.

use std::collections::BTreeMap;

use callmem_domain::{
    Field, Gap, Handover, Languages, Record, RecordType, Tenant, Tier, languages_of, without_foreign,
};
use callmem_extraction::SettingsError;
use callmem_ladder::{Encoded, Errand, Reading, Tiers};
use callmem_runtime::{Failure, Ports};

/// Drops what the models made of those turns. Secrets stay, being better masked by chance than not at all, and so do a
/// tenant's own tasks, which may have been taught in that language. `undone` are those of them that no pack did.
pub fn set_aside(languages: &Languages, records: &mut Vec<Record>, undone: &[RecordType]) -> Vec<Gap> {
    let stays = |it: &Record| it.secret || it.tier == Tier::Rule || !RecordType::BUILT_IN.contains(&it.kind);
    records.retain(|record| stays(record) || !languages.contains_key(&record.span.turn));
    let mut turns = BTreeMap::<&str, Vec<usize>>::new();
    languages.iter().for_each(|(&turn, language)| turns.entry(language).or_default().push(turn));
    let gap = |(language, turns)| Gap {
        turns,
        tasks: RecordType::BUILT_IN.iter().chain(undone).copied().collect(),
        language: Some(String::from(language)),
        reason: format!("{language} is spoken, which the pack cannot read; only what rules find is sure to be masked"),
    };
    turns.into_iter().map(gap).collect()
}

/// Routes the rest of the call. The records of those turns go to the writer as they are.
pub fn route_around(
    languages: &Languages,
    mut encoded: Encoded,
    reading: Reading,
    tiers: Tiers,
) -> Result<Handover<Errand>, SettingsError> {
    if languages.is_empty() {
        return callmem_ladder::route(encoded, reading, tiers);
    }
    let mut kept_back = Vec::from_iter(encoded.records.extract_if(.., |it| languages.contains_key(&it.span.turn)));
    for record in &mut kept_back {
        let has_fields = reading.defined.iter().any(|task| task.kind() == record.kind && !task.fields.is_empty());
        record.unsettled.extend(has_fields.then_some(Field::Fields));
    }
    encoded.lost.retain(|candidate| !languages.contains_key(&candidate.span.turn));
    let turns = without_foreign(encoded.turns, 0, languages);
    let mut handover = callmem_ladder::route(Encoded { turns: &turns, ..encoded }, reading, tiers)?;
    handover.records.append(&mut kept_back);
    Ok(handover)
}

/// As they were told for the stored call with this id, whose sound a replay does not have.
pub async fn languages_of_stored(ports: &Ports, tenant: &Tenant, id: &str) -> Result<Languages, Failure> {
    let conversation = ports.keys.hashes(tenant).await?.conversation(id);
    let key = ports.conversation_key(tenant, conversation).await?;
    let mut tx = ports.store.read(tenant).await?;
    let Some(stored) = tx.conversation(conversation).await? else { return Ok(Languages::new()) };
    Ok(languages_of(&tx.gaps(&key, stored.shown).await?))
}
