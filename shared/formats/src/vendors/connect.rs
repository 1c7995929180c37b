//! Amazon's Call Analytics and Contact Lens, which know each side's role: after a call, during one, and of a chat.

use std::collections::HashMap;

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, Grain, Voice},
    fields::Fields,
    limits::MAX_SPEAKERS,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::ContactLens, unit: Some(1e-3), recognise, read };

fn recognise(file: &Fields) -> Option<Extent> {
    let is_contact = file.has_list("transcript")
        && (file.has("content_metadata") || file.first("transcript").has(["participant_role", "participant_id"]));
    let is_live = file.first("segments").has(["utterance", "categories", "event", "post_contact_summary"])
        && !file.first("segments").has("speaker")
        || file.first("segments").object("transcript").has("content");
    extent(is_contact, is_live || utterance(file).has("participant_role") && utterance(file).has("is_partial"))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    // A live analysis gives each turn in drafts, and then in full. A subscriber may have kept only the drafts.
    let mut utterances = Vec::new();
    for part in parts {
        describe(&part, draft);
        let participants = part.list("participants").take(MAX_SPEAKERS);
        let roles =
            participants.filter_map(|it| it.label("participant_id").zip(it.label("participant_role"))).collect();
        let live = part.list("segments").map(|segment| segment.object("transcript")).filter(|it| it.has("content"));
        let streamed = Some(utterance(&part)).filter(|utterance| utterance.is("is_partial", "false"));
        for turn in part.list("transcript").chain(live).chain(streamed) {
            add(&turn, &roles, draft)?;
        }
        utterances.extend(part.json("segments").filter(|_| draft.is_empty()));
    }
    let are_needed = draft.is_empty();
    for segment in utterances.into_iter().filter(|_| are_needed).flat_map(|list| list.items()) {
        let utterance = Fields::of(segment).object("utterance");
        let span = draft.span(&utterance)?;
        let text = utterance.text("partial_content")?.unwrap_or_default();
        draft.add(Grain::Phrase, &voice(&utterance, &HashMap::new()), &text, span)?;
    }
    Ok(())
}

fn utterance<'a>(event: &Fields<'a>) -> Fields<'a> {
    event.inside("call_analytics_transcript_result_stream").inside("utterance_event")
}

fn describe(file: &Fields, draft: &mut Draft) {
    if file.has("job_name") || utterance(file).has("is_partial") {
        draft.format = Format::CallAnalytics;
    }
    let contact = file.object("customer_metadata").label("contact_id").or_else(|| file.label("contact_id"));
    draft.note("contact_id", contact);
    draft.note("job_id", file.label("job_name"));
    note_language(draft, file);
    draft.note_redacted(file.object("content_metadata").is("output", "redacted"));
}

fn add(turn: &Fields, roles: &HashMap<String, String>, draft: &mut Draft) -> Result<(), FormatError> {
    // A chat also lists who joined and left, and files and menus.
    let is_event = turn.has("type") && !turn.is("type", "message") && !turn.has("content");
    if is_event || turn.label("content_type").is_some_and(|media| !media.starts_with("text/")) {
        return Ok(());
    }
    let (text, span) = (turn.required_text(&["content", "transcript"])?, draft.span(turn)?);
    draft.add(Grain::Turn, &voice(turn, roles), &text, span)
}

fn voice(turn: &Fields, roles: &HashMap<String, String>) -> Voice {
    let id = turn.label("participant_id");
    let role = turn.label("participant_role").or_else(|| roles.get(id.as_ref()?).cloned());
    Voice { speaker: turn.label("display_name").or(role.as_deref().map(str::to_uppercase)).or(id), channel: None, role }
}
