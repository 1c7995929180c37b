//! Hits as an LLM is shown them.

use std::collections::{BTreeSet, HashMap};

use callmem_domain::languages_of;
use callmem_http::Problem;
use callmem_index::Kind;

use super::{Cited, Scope};
use crate::search::deep::passage;

/// One for each hit, but none for a turn in another language, whose secrets may not be masked.
pub async fn to_show(Scope { api, tenant, .. }: &Scope<'_>, hits: &[Cited]) -> Result<Vec<Option<String>>, Problem> {
    let turn_in = |cited: &Cited| cited.id.filter(|id| id.kind == Kind::Turn);
    let revisions = BTreeSet::from_iter(hits.iter().filter_map(turn_in).map(|id| id.revision));
    let conversations = Vec::from_iter(revisions.iter().map(|revision| revision.conversation));
    let keys = api.ports.keys.of_conversations(tenant, &conversations).await?;
    let (mut tx, mut languages) = (api.ports.store.read(tenant).await?, HashMap::new());
    for revision in revisions {
        if let Some(key) = keys.get(&revision.conversation) {
            let gaps = tx.gaps(key, revision).await?;
            // A revision that was replaced since it was cited, as a live call's often is, has lost its gaps too.
            if tx.turn_count(revision).await? > 0 {
                languages.insert(revision, languages_of(&gaps));
            }
        }
    }
    let shown = |cited: &Cited| {
        let Some(turn) = turn_in(cited) else { return Some(dated(cited)) };
        let foreign = languages.get(&turn.revision)?;
        let before = cited.before.clone().filter(|_| !foreign.contains_key(&turn.number.saturating_sub(1)));
        (!foreign.contains_key(&turn.number)).then(|| dated(&Cited { before, ..cited.clone() }))
    };
    Ok(hits.iter().map(shown).collect())
}

pub fn dated(cited: &Cited) -> String {
    let started_at = cited.hit.caller().and_then(|(_, started_at)| started_at);
    let day = started_at.map(|time| time.date().strftime("Call of %-d %B %Y. ").to_string());
    format!("{}{}", day.unwrap_or_default(), passage(cited))
}
