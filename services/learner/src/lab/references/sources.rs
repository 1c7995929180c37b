//! Where a reference set's calls come from.

use axum::body::Bytes;
use callmem_domain::{MaskedText, MaskedTurn, RecordType, Task, Tenant, Turn};
use callmem_extraction::Extractor;
use callmem_http::Problem;
use callmem_reading::Reader;
use callmem_runtime::{Ports, blocking};
use callmem_scoring::{
    Labelled,
    file::{items, shaped},
};
use callmem_store::{KeyName, StoreError};

use super::{Call, Lab, MOST_BYTES, MOST_CALLS, invalid};

const REVIEWS_AT_ONCE: u32 = 256;

/// Masked as any call is, and wherever a label says that there is a secret.
pub async fn from_file(lab: &Lab, tenant: &Tenant, file: Bytes) -> Result<Vec<Call>, Problem> {
    let (defined, hashes, rules) = (lab.ports.tasks(tenant).await?, lab.ports.keys.hashes(tenant).await?, lab.rules()?);
    let mut calls = Vec::new();
    for mut labels in blocking(move || read(&file, &defined)).await?.map_err(invalid)? {
        let (read, _) = Reader::new(&lab.main_pack, &rules).read(std::mem::take(&mut labels.turns)).await?;
        let turns = without_secrets(read.turns, &labels, &rules);
        let id = labels.id.as_str().map(String::from).or(labels.id.as_number().map(ToString::to_string));
        let conversation = id.map(|id| hashes.conversation(&id));
        calls.push(Call { conversation, labels: labels.with_turns(turns) });
    }
    Ok(calls)
}

/// The calls that are marked `reference`, each labelled for the types that a person checked throughout.
pub async fn from_reviews(ports: &Ports, tenant: &Tenant) -> Result<Vec<Call>, Problem> {
    let (mut calls, mut after, mut bytes) = (Vec::new(), None, 0);
    loop {
        let page = ports.store.read(tenant).await?.reviewed(after, REVIEWS_AT_ONCE).await?;
        let Some(last) = page.last() else { break };
        after = Some(last.conversation);
        for revision in page {
            let key = match ports.keys.get(tenant, KeyName::Conversation(revision.conversation)).await {
                Err(StoreError::Missing(_)) => continue,
                key => key?,
            };
            let mut tx = ports.store.read(tenant).await?;
            let review = tx.review_of(&key, revision).await?;
            let Some(review) = review.filter(|it| it.reference && !it.complete.is_empty()) else { continue };
            let turns = tx.turns(&key, revision).await?;
            bytes += size(&turns);
            check_size(calls.len() + 1, bytes).map_err(invalid)?;
            let labels = Labelled::from_records(turns, Vec::from_iter(review.complete), &review.confirmed);
            calls.push(Call { conversation: Some(revision.conversation), labels });
        }
    }
    match calls.is_empty() {
        true => Err(invalid("no reviewed call is marked `reference` and has a type that is `complete`")),
        false => Ok(calls),
    }
}

fn read(file: &[u8], defined: &[Task]) -> Result<Vec<Labelled<Turn>>, String> {
    let (mut calls, mut bytes) = (Vec::new(), 0);
    for (line, item) in items(file).map_err(|error| error.to_string())? {
        let mut call = Labelled::read(item, line).map_err(|error| format!("line {line}: {error}"))?;
        call.check_types(defined).map_err(|error| error.to_string())?;
        let turns = shaped::<Vec<Turn>>(std::mem::take(&mut call.turns).into());
        let turns = turns.map_err(|error| format!("line {line}: turns{error}"))?;
        bytes += size(&turns);
        calls.push(call.with_turns(turns));
        check_size(calls.len(), bytes)?;
    }
    Ok(calls)
}

fn size(turns: &[Turn<impl AsRef<str>>]) -> usize {
    turns.iter().map(|turn| turn.text.as_ref().len() + 1).sum()
}

fn check_size(calls: usize, bytes: usize) -> Result<(), String> {
    let too_large = || format!("a set can have at most {MOST_CALLS} calls, and {} MiB of text", MOST_BYTES >> 20);
    (calls <= MOST_CALLS && bytes <= MOST_BYTES).then_some(()).ok_or_else(too_large)
}

/// Of each turn, only its role and its words are kept.
fn without_secrets(turns: Vec<MaskedTurn>, labels: &Labelled<Turn>, rules: &Extractor) -> Vec<MaskedTurn> {
    let mut secrets = vec![Vec::new(); turns.len()];
    for span in RecordType::BUILT_IN.iter().filter(|&&kind| rules.masks(kind)).flat_map(|&kind| labels.marked(kind)) {
        secrets[span.turn].push(span.chars());
    }
    let mask = |(turn, secrets): (MaskedTurn, Vec<_>)| {
        Turn::new(turn.role, "").map_text(|_| MaskedText::mask(turn.text.as_str(), secrets))
    };
    turns.into_iter().zip(secrets).map(mask).collect()
}
