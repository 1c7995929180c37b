//! A conversation as a vCon of draft 0.4.0.

use std::collections::HashMap;

use callmem_domain::{CallTime, MaskedTurn, Role};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Call;

impl Call<'_> {
    /// Each turn is a text dialog, which any reader understands. An analysis holds what dialogs cannot say, such as
    /// that a turn has no time, with the records.
    pub fn vcon(self, unique: [u8; 16], created_at: Timestamp) -> Value {
        let Self { header, turns, records } = self;
        let (mut parties, mut numbers) = (Vec::new(), HashMap::new());
        // A dialog must have a start, so an undated call has the one that stands for none.
        let began = header.started_at.unwrap_or(CallTime::utc(Timestamp::UNIX_EPOCH));
        let mut start = began;
        let dialog = |turn: &MaskedTurn| {
            let party = *numbers.entry((turn.speaker.clone(), turn.role)).or_insert_with(|| {
                parties.push(self.party(turn));
                parties.len() - 1
            });
            let since = turn.start_s.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
            let since = since.and_then(|since| since.round(jiff::Unit::Millisecond).ok());
            if let Some(instant) = since.and_then(|since| began.instant().checked_add(since).ok()) {
                start = CallTime::new(instant, began.offset());
            }
            let duration =
                turn.start_s.zip(turn.end_s).map(|(start, end)| ((end - start).max(0.0) * 1e3).round() / 1e3);
            without_nulls(json!({"type": "text", "start": start, "duration": duration, "parties": [party],
                "mediatype": "text/plain", "encoding": "none", "body": turn.text}))
        };
        let dialogs = Vec::from_iter(turns.iter().map(dialog));
        let body = json!({"id": header.id, "customer": header.customer, "identifiers": header.identifiers,
            "started_at": header.started_at, "metadata": header.metadata, "turns": turns, "records": records});
        json!({
            "vcon": "0.4.0",
            "uuid": uuid(unique),
            "created_at": created_at,
            "extensions": ["CC"],
            "redacted": {"type": "Secrets are masked with stars"},
            "parties": parties,
            "analysis": [{"type": "transcript", "dialog": Vec::from_iter(0..dialogs.len()), "vendor": "callmem",
                "mediatype": "application/json", "encoding": "json", "body": body}],
            "dialog": dialogs,
        })
    }

    fn party(self, turn: &MaskedTurn) -> Value {
        let role = Some(turn.role).filter(|&role| role != Role::Unknown);
        let known = Some(&self.header.identifiers).filter(|_| turn.role == Role::Customer);
        let (tel, mailto) = (known.map(|it| &it.phone), known.map(|it| &it.email));
        without_nulls(json!({"name": turn.speaker, "role": role, "tel": tel, "mailto": mailto}))
    }
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// Of version 8, whose other bits are free.
fn uuid(mut bytes: [u8; 16]) -> String {
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}
