//! Turns in a language that the pack cannot read are a gap, and not a call in which nothing was said.

use std::collections::BTreeMap;

use callmem_domain::{Gap, Languages, Record, RecordType, Tier};

/// Drops what the models made of those turns. Secrets stay, being better masked by chance than not at all, and so do a
/// tenant's own tasks, which may have been taught in that language.
pub fn set_aside(languages: &Languages, records: &mut Vec<Record>) -> Vec<Gap> {
    let stays = |it: &Record| it.secret || it.tier == Tier::Rule || !RecordType::BUILT_IN.contains(&it.kind);
    records.retain(|record| stays(record) || !languages.contains_key(&record.span.turn));
    let mut turns = BTreeMap::<&str, Vec<usize>>::new();
    languages.iter().for_each(|(&turn, language)| turns.entry(language).or_default().push(turn));
    let gap = |(language, turns)| Gap {
        turns,
        tasks: RecordType::BUILT_IN.to_vec(),
        reason: format!("{language} is spoken, which the pack cannot read; only what rules find is sure to be masked"),
    };
    turns.into_iter().map(gap).collect()
}
