//! Which records may become facts. A wrong write poisons every later read, so doubt keeps a record out.

mod channels;
mod context;
mod cues;
mod netting;
mod notes;
#[cfg(test)]
mod tests;

use callmem_domain::{Field, Header, MaskedTurn, Mode, Owner, Record, RecordType, Role, Span, Stance, Tier};
pub(crate) use context::Call;
use context::Reply;

use crate::{Claim, Key, Label, form::Form};

/// What a conversation says of its customer: each value once, as it was left, in the order of the spans.
pub fn claims(header: &Header, turns: &[MaskedTurn], records: &[Record]) -> Vec<Claim> {
    let call = Call::new(turns, records);
    let mut heard = Vec::new();
    let mut staff: Vec<Form> = Vec::new();
    for record in call.sound_records() {
        let (Some(key), Some(value)) = (key_of(record.kind), &record.value) else { continue };
        if record.unsettled.contains(&Field::Value) {
            continue;
        }
        if key == Key::Name && call.is_staff_name(record.span) {
            staff.push(Form::of(key, value));
            continue;
        }
        let stance = match &record.stance {
            // The heads have learnt from speech, and a note speaks of the customer as "she".
            _ if header.note => cues::stance(&call, record, true),
            Some(stance) => stance.clone(),
            None => cues::stance(&call, record, false),
        };
        let is_staff = key == Key::Name && !call.is_introduction(record.span) && {
            let name = Form::of(key, value);
            staff.iter().rev().take(netting::REACH).any(|known| known.agrees_with(&name))
        };
        if stance.owner == Owner::Customer && !is_staff {
            heard.extend(claims_in(&call, record, key, value, &stance));
        }
    }
    if header.note {
        heard = notes::complete(&call, heard);
    }
    netting::net(&call, heard)
}

/// What a person claims by giving a fact another value. `text` is the whole of the note that records it.
pub fn correction(key: Key, qualifier: Option<Label>, value: String, text: &str) -> Claim {
    let span = Span { turn: 0, start: 0, end: text.chars().count() };
    Claim { key, qualifier, value, mode: Mode::Update, span, text: text.into(), by: Role::Agent, tier: Tier::Human }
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
        (Mode::Supposed, Reply::Yes) if !record.kind.is_event() => Mode::Stated,
        (Mode::Stated | Mode::Update | Mode::Addition | Mode::Correction, Reply::No) => Mode::Supposed,
        (mode, _) => mode,
    };
    let qualifier = stance.qualifier.filter(|&it| cues::qualifiers(key).contains(&it)).map(Label::Kind);
    let claim = Claim { key, qualifier, value: value.into(), mode, span, text: record.text.clone(), by, tier };
    if key == Key::Preference && !stance.contact.is_empty() {
        return channels::claims(&claim, &stance.contact);
    }
    vec![claim]
}
