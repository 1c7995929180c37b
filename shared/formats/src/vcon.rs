//! vCon, the IETF's container for conversations, in all its drafts.

use std::collections::{HashMap, HashSet};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use callmem_domain::{Role, Turn};
use unicode_normalization::UnicodeNormalization;

use crate::{
    Format, FormatError, Reading,
    details::{Detail, Names, rank, restore_digits},
    draft::{Draft, Grain, Span, Voice},
    error::Problem,
    fields::Fields,
    inner::Context,
    json::Json,
    limits::MAX_SPEAKERS,
    roles, text,
};

const TRANSCRIPTS: Names = &["transcript", "transcription", "wtf_transcription", "diarized"];

pub(crate) fn recognises(vcon: &Fields) -> bool {
    let is_sealed = vcon.has("payload") && vcon.has("signatures") || vcon.has("ciphertext") && vcon.has("iv");
    is_sealed || vcon.label("vcon").is_some() || vcon.has_list("parties") && vcon.has(["dialog", "analysis", "uuid"])
}

pub(crate) fn read(vcon: &Fields, context: Context) -> Result<Reading, FormatError> {
    let as_vcon = |inner: Option<Reading>| Ok(Reading { format: Format::Vcon, ..inner.ok_or(Problem::NoTranscript)? });
    if vcon.has("ciphertext") {
        return Err(Problem::Encrypted.into());
    } else if let Some(payload) = vcon.text("payload")? {
        return as_vcon(context.read_inner(&from_base64(&payload)?)?);
    }
    let first_recording = vcon.list("dialog").position(|dialog| dialog.is("type", "recording")).unwrap_or(0);
    let (mut transcripts, mut transcribed) = (HashMap::<usize, Vec<Json>>::new(), HashSet::new());
    for json in ["analysis", "attachments"].into_iter().flat_map(|list| vcon.json(list)).flat_map(Json::items) {
        let entry = Fields::of(json);
        if entry.is("vendor", "callmem") && entry.is("type", "transcript") {
            return as_vcon(context.read_inner(&body(&entry)?)?);
        } else if entry.label(["type", "purpose"]).is_some_and(|kind| rank(TRANSCRIPTS, &kind).is_some()) {
            transcripts.entry(index(&entry, "dialog").unwrap_or(first_recording)).or_default().push(json);
            transcribed.extend(indexes(&entry, "dialog"));
        }
    }

    // Transcripts that name no dialog may be of them all.
    let is_covered = !transcripts.is_empty() && transcribed.is_empty();

    let mut call = Call::new(vcon, context)?;
    let is_only = vcon.list("dialog").nth(1).is_none();
    // A transcript may have outlived its recording's entry.
    let dialogs = vcon.list("dialog").chain(vcon.list("dialog").next().is_none().then(Fields::default));
    for (at, dialog) in dialogs.enumerate() {
        let span = call.draft.span(&dialog)?;
        if is_text(&dialog)? {
            call.add_text(&dialog, span, is_only)?;
        } else if let Some(entries) = transcripts.get(&at) {
            call.add_transcript(entries, &dialog, span)?;
        } else if dialog.is("type", "recording") && dialog.has("body") && !transcribed.contains(&at) && !is_covered {
            // Or the rest would pass for the whole of it.
            return Err(Problem::NoTranscript.into());
        }
    }
    if call.draft.is_empty() { Err(Problem::NoTranscript.into()) } else { call.draft.finish() }
}

struct Call<'o> {
    draft: Draft<'o>,
    parties: Vec<Voice>,
    context: Context<'o>,
}

impl<'o> Call<'o> {
    fn new(vcon: &Fields, context: Context<'o>) -> Result<Self, FormatError> {
        let mut draft = Draft::new(Format::Vcon, context.options);
        draft.unit = Some(1.0);
        Detail::Id.set(&mut draft.details, &vcon.label("uuid").unwrap_or_default(), context.options)?;
        draft.note("subject", vcon.label("subject"));
        draft.note_redacted(vcon.object("redacted").has(["uuid", "type"]));
        let (mut parties, mut customers) = (Vec::new(), Vec::new());
        for (number, party) in vcon.list("parties").take(MAX_SPEAKERS).enumerate() {
            let role = party.label("role").or_else(|| party.object("meta").label("role"));
            let speaker = party
                .label("name")
                .map(|name| name.nfc().collect::<String>())
                .or(role.is_none().then(|| number.to_string()));
            customers.extend((role.as_deref().and_then(roles::named) == Some(Role::Customer)).then_some(party));
            parties.push(Voice { speaker, role, channel: None });
        }
        if let [customer] = &customers[..] {
            for (detail, scheme) in [(Detail::Phone, "tel"), (Detail::Email, "mailto")] {
                let address = customer.label(scheme).unwrap_or_default();
                let address = address.trim_start_matches(scheme).trim_start_matches(':');
                detail.set(&mut draft.details, address, context.options)?;
            }
        }
        Ok(Self { draft, parties, context })
    }

    /// A message, or the whole conversation as a script.
    fn add_text(&mut self, dialog: &Fields, span: Span, is_only: bool) -> Result<(), FormatError> {
        let text = body(dialog)?;
        let script = is_only.then(|| self.context.read_inner(&text).ok()).flatten().flatten();
        if let Some(script) = script.filter(|script| script.transcript.turns.len() > 1) {
            return self.add_inner(script, dialog, span);
        }
        let party =
            index(dialog, "originator").or_else(|| index(dialog, "parties")).and_then(|at| self.parties.get(at));
        let span = Span { end: span.end.filter(|&end| Some(end) > span.start), ..span };
        self.draft.add(Grain::Turn, party.unwrap_or(&Voice::nobody()), &text, span)
    }

    /// The first of a dialog's transcripts that names speakers, or else the first that can be read.
    fn add_transcript(&mut self, entries: &[Json], dialog: &Fields, span: Span) -> Result<(), FormatError> {
        let merit = |read: &Result<Reading, _>| {
            read.as_ref().ok().map(|call| call.transcript.turns.iter().any(|turn| turn.speaker.is_some()))
        };
        let readings = entries.iter().map(|&entry| self.transcript(&Fields::of(entry)));
        let best = readings.reduce(|best, next| if merit(&next) > merit(&best) { next } else { best });
        self.add_inner(best.ok_or(Problem::NoTranscript)??, dialog, span)
    }

    fn transcript(&self, entry: &Fields) -> Result<Reading, FormatError> {
        let (mut draft, mut text) = (Draft::new(Format::Text, self.context.options), body(entry)?);
        let fields = entry.object("body");
        if let Some(words) = fields.json("transcript").filter(|words| words.is_string() && !fields.has("segments")) {
            draft.note("language", fields.label(["detected_language", "language"]));
            text = words.string().map_err(|problem| problem.of("transcript"))?;
        }
        if let Some(mut call) = self.context.read_inner(&text)? {
            draft.lend(&mut call);
            return Ok(call);
        }
        if text.trim().contains("\n\n") {
            text.split("\n\n").try_for_each(|said| draft.add(Grain::Turn, &Voice::default(), said, Span::default()))?;
        } else {
            draft.add_prose(&text, Span::default())?;
        }
        draft.finish()
    }

    fn add_inner(&mut self, inner: Reading, dialog: &Fields, span: Span) -> Result<(), FormatError> {
        let channels =
            dialog.json("parties").map(|list| Vec::from_iter(list.items().take(MAX_SPEAKERS))).unwrap_or_default();
        // A recording lists its parties in the order of its channels.
        let first_channel = usize::from(matches!(inner.format, Format::Google | Format::AssemblyAi));
        let by_channel = |label: &str| {
            let number: usize = label.strip_prefix("Channel ").or(label.strip_prefix("ch_"))?.parse().ok()?;
            self.parties.get(as_index(*channels.get(number.checked_sub(first_channel)?)?)?)
        };
        let by_name = |label: &str| self.parties.iter().find(|party| party.speaker.as_deref() == Some(label));
        self.draft.details = std::mem::take(&mut self.draft.details).or(inner.transcript.details);
        for Turn { speaker, role, text, start_s, end_s, .. } in inner.transcript.turns {
            let party = speaker.as_deref().and_then(|label| by_channel(label).or_else(|| by_name(label)));
            let own = Voice { speaker, role: Some(role.to_string()), channel: None };
            let [start, end] = [start_s, end_s].map(|time| time.map(|time| time + span.start.unwrap_or(0.0)));
            let voice = party.cloned().unwrap_or_default().or(&own);
            self.draft.add(Grain::Turn, &voice, &text, Span { start, end })?;
        }
        Ok(())
    }
}

/// A number, or the first of a list of them.
fn index(entry: &Fields, name: &'static str) -> Option<usize> {
    indexes(entry, name).next()
}

fn indexes<'a>(entry: &Fields<'a>, name: &'static str) -> impl Iterator<Item = usize> + use<'a> {
    let numbers = entry.json(name).into_iter().flat_map(|json| json.items().chain([json]));
    numbers.filter_map(as_index)
}

fn as_index(json: Json) -> Option<usize> {
    restore_digits(json.source().trim_matches('"')).ok()?.parse().ok()
}

fn is_text(dialog: &Fields) -> Result<bool, FormatError> {
    let media = dialog.label(["mediatype", "mimetype"]).unwrap_or("text/plain".into()).to_lowercase();
    let is_message = dialog.is("type", "text") && dialog.has(["body", "url"]);
    if is_message && (media.starts_with("multipart/") || media.starts_with("message/")) {
        return Err(Problem::Expected("plain text, not a MIME message").of("body"));
    }
    Ok(is_message && media.starts_with("text/"))
}

fn body(entry: &Fields) -> Result<String, FormatError> {
    let json =
        entry.json("body").ok_or(if entry.has("url") { Problem::NotInline } else { Problem::Missing }.of("body"))?;
    let text =
        if json.is_string() { json.string().map_err(|problem| problem.of("body"))? } else { json.source().into() };
    if entry.is("encoding", "base64url") || entry.is("encoding", "base64") { from_base64(&text) } else { Ok(text) }
}

/// In either alphabet, padded or not.
fn from_base64(encoded: &str) -> Result<String, FormatError> {
    let digits = encoded.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    let digits = Vec::from_iter(digits.map(|digit| match digit {
        b'+' => b'-',
        b'/' => b'_',
        _ => digit,
    }));
    let bytes = URL_SAFE_NO_PAD.decode(digits).map_err(|_| Problem::Expected("base64url, as it says").of("body"))?;
    Ok(if bytes.trim_ascii().is_empty() { String::new() } else { text::decode(&bytes)?.into() })
}
