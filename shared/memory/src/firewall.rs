//! Which records may become facts. A wrong write poisons every later read, so doubt keeps a record out.

mod channels;
mod context;
mod cues;
mod netting;
mod notes;
mod owners;
#[cfg(test)]
mod tests;

use callmem_domain::{
    ContactWish, Field, Header, MaskedText, MaskedTurn, Mode, Owner, Record, RecordType, Role, Span, Stance, Tier, Turn,
};
pub(crate) use context::Call;
use context::Reply;
use owners::Owners;

use crate::{Claim, Fact, Key, Label, words::Words};

/// What a conversation says of its customer: each value once, as it was left, in the order of the spans.
pub fn claims(header: &Header, turns: &[MaskedTurn], records: &[Record]) -> Vec<Claim> {
    let call = Call::new(turns, records);
    // A correction is a note too, but one that says in its record exactly what it means.
    let is_prose = header.note && records.iter().all(|record| record.tier != Tier::Human);
    let mut heard = Vec::new();
    let mut owners = Owners::default();
    for record in call.sound_records() {
        let (Some(key), Some(value)) = (key_of(record.kind), &record.value) else { continue };
        if record.unsettled.contains(&Field::Value) {
            continue;
        }
        let stance = match &record.stance {
            // The heads have learnt from speech, and a note speaks of the customer as "she".
            _ if is_prose => cues::stance(&call, record, true),
            Some(stance) => stance.clone(),
            None => cues::stance(&call, record, false),
        };
        if owners.decide(&call, key, value, record.span, stance.owner) == Owner::Customer {
            heard.extend(claims_in(&call, record, key, value, &stance));
        }
    }
    if is_prose {
        heard = notes::complete(&call, heard);
    } else if !header.note {
        // Whoever reviews a record vouches for its words, and not that they are true of the customer.
        heard.iter_mut().filter(|claim| claim.tier == Tier::Human).for_each(|claim| claim.tier = Tier::Span);
    }
    netting::net(&call, heard)
}

/// The turn and the record in which a person gives a fact another value, which must be masked and normalised.
pub fn correction(fact: &Fact, value: &MaskedText) -> (MaskedTurn, Record) {
    let value = value.as_str();
    let label = fact.qualifier.map(|label| format!("{label} ")).unwrap_or_default();
    let text = format!("Corrected {label}{}: {value}", fact.key);
    let end = text.chars().count();
    // An update also settles a dispute, and holds by itself if the call that it corrects is erased.
    let mode = if fact.key.is_list() { Mode::Correction } else { Mode::Update };
    let mut stance = Stance { owner: Owner::Customer, mode, qualifier: None, contact: Vec::new() };
    match fact.qualifier {
        Some(Label::Kind(qualifier)) => stance.qualifier = Some(qualifier),
        Some(Label::Channel(channel)) => stance.contact.push(ContactWish { channel, allowed: value == "yes" }),
        None => {}
    }
    let kind = RecordType::BUILT_IN.iter().copied().find(|&kind| key_of(kind) == Some(fact.key));
    let record = Record {
        kind: kind.unwrap_or(RecordType::Preference),
        span: Span { turn: 0, start: end - value.chars().count(), end },
        text: value.into(),
        value: Some(value.into()),
        topic: None,
        due: None,
        fields: Default::default(),
        score: 1.0,
        tier: Tier::Human,
        pack: None,
        unsettled: Vec::new(),
        provisional: false,
        secret: false,
        stance: Some(stance),
    };
    (Turn::new(Role::Agent, text).map_text(MaskedText::derived), record)
}

fn key_of(kind: RecordType) -> Option<Key> {
    Some(match kind {
        RecordType::PersonName => Key::Name,
        RecordType::Phone => Key::Phone,
        RecordType::Email => Key::Email,
        RecordType::Address => Key::Address,
        RecordType::Reference => Key::Reference,
        RecordType::Preference => Key::Preference,
        RecordType::PersonalDetail => Key::Detail,
        _ => return None,
    })
}

/// One claim, or one for each channel that a preference allows or rules out.
fn claims_in(call: &Call, record: &Record, key: Key, value: &str, stance: &Stance) -> Vec<Claim> {
    let Record { span, tier, .. } = *record;
    let by = call.role(span.turn);
    // What an agent reads back, the customer has the last word on.
    let mode = match (stance.mode, call.reply_to(span)) {
        _ if is_passing(call, record) => Mode::Supposed,
        (Mode::Supposed, Reply::Yes) if !record.kind.is_event() => Mode::Stated,
        (Mode::Stated | Mode::Update | Mode::Addition | Mode::Correction, Reply::No) => Mode::Supposed,
        (mode, _) => mode,
    };
    let qualifier = stance.qualifier.filter(|&it| cues::qualifiers(key).contains(&it)).map(Label::Kind);
    let claim = Claim { key, qualifier, value: value.into(), mode, span, text: record.text.clone(), by, tier };
    if key == Key::Preference && !stance.contact.is_empty() {
        return channels::claims(
            &claim,
            &channels::meant(call, record, &channels::checked(call, record, &stance.contact)),
        );
    }
    given_up(&claim).into_iter().chain([claim]).collect()
}

/// Where somebody is just now is not where they live.
fn is_passing(call: &Call, record: &Record) -> bool {
    let sentence = Words::of(&call.text(call.sentence(record.span)));
    record.kind == RecordType::Address
        && record.tier != Tier::Human
        && sentence.has("right now|at the moment|tonight|this weekend|on holiday|on vacation")
        && !sentence.has("live|living|lives|moved|address|home")
}

/// "I'm not pregnant any more" also says that "I'm pregnant" is past.
fn given_up(claim: &Claim) -> Option<Claim> {
    let said = claim.value.trim_end_matches(['.', '!']);
    let is_over = claim.key == Key::Detail && claim.affirms() && Words::of(said).has("any more|anymore|no longer");
    let (before, after) = [" no longer ", " not "].iter().find_map(|not| said.split_once(not)).filter(|_| is_over)?;
    let value = format!("{before} {}", after.trim_end_matches(" any more").trim_end_matches(" anymore"));
    Some(Claim { value, mode: Mode::Former, ..claim.clone() })
}
