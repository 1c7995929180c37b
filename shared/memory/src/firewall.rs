//! Which records may become facts.

use callmem_domain::{Header, MaskedTurn, Mode, Record, RecordType, Role};

use crate::{Claim, Key};

/// What a conversation says of its customer, in the order of the spans.
pub fn claims(_header: &Header, turns: &[MaskedTurn], records: &[Record]) -> Vec<Claim> {
    let claim = |record: &Record| {
        let key = match record.kind {
            RecordType::PersonName => Key::Name,
            RecordType::Phone => Key::Phone,
            RecordType::Email => Key::Email,
            RecordType::Address => Key::Address,
            RecordType::Reference => Key::Reference,
            RecordType::Preference => Key::Preference,
            RecordType::PersonalDetail => Key::Detail,
            _ => return None,
        };
        let Record { span, tier, .. } = *record;
        let value = record.value.clone().filter(|_| record.unsettled.is_empty())?;
        let claim = Claim { key, qualifier: None, value, mode: Mode::Stated, span, text: record.text.clone(), tier };
        (turns.get(span.turn)?.role == Role::Customer).then_some(claim)
    };
    records.iter().filter_map(claim).collect()
}
