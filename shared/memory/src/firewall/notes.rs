//! A note is a person's word, and none of it may be lost for want of a record.

use callmem_domain::{Mode, RecordType, Role, Span, Tier};

use super::{Call, channels};
use crate::{Claim, Key, words::Words};

/// The claims in a note's records, and one for each sentence that gave neither a value nor a promise.
pub(super) fn complete(call: &Call, mut claims: Vec<Claim>) -> Vec<Claim> {
    // The model cuts clauses as they are cut in speech. Here the whole sentence is meant.
    claims.retain(|claim| {
        claim.mode != Mode::Supposed && !matches!(claim.key, Key::Detail | Key::Preference | Key::ContactBy)
    });
    let records = call.sound_records();
    for span in call.sentences(0).into_iter().filter(|&span| !call.has_secret(span)) {
        let has = |kind| records.iter().any(|record| record.kind == kind && record.span.overlaps(span));
        let gives_value = claims.iter().any(|claim| claim.span.overlaps(span) && claim.key != Key::Reference);
        let said = whole(call, span);
        let wishes = channels::wishes(&said.text);
        if !wishes.is_empty() {
            claims.extend(channels::claims(&said, &wishes));
        } else if has(RecordType::Preference) || Words::of(&said.text).has("prefers|prefer") {
            claims.push(Claim { key: Key::Preference, ..said });
        } else if !gives_value && !has(RecordType::Commitment) {
            claims.push(said);
        }
    }
    for claim in &mut claims {
        (claim.by, claim.tier) = (Role::Agent, Tier::Human);
        if claim.mode == Mode::Stated && !claim.key.is_list() {
            claim.mode = Mode::Update;
        }
    }
    claims.sort_by_key(|claim| claim.span);
    claims
}

fn whole(call: &Call, span: Span) -> Claim {
    let text = call.text(span);
    let (key, mode, value) = (Key::Detail, Mode::Stated, text.clone());
    Claim { key, qualifier: None, value, mode, span, text, by: Role::Agent, tier: Tier::Human }
}
